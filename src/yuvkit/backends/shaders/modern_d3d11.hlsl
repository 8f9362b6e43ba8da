// modern.glsl as HLSL, for shader model 4.

#define vec2 float2
#define vec3 float3
#define vec4 float4
#define ivec2 int2
#define ivec4 int4
#define uvec3 uint3
#define uvec4 uint4
#define mix lerp
#define intBitsToFloat asfloat
#define uintBitsToFloat asfloat

#define Texture Texture2D<uint4>
#define LOAD(source, texel) source.Load(int3(texel, 0))
#define LOOP [loop]
#define BRANCH [branch]

cbuffer Constants : register(b0) { int4 constants[VECTORS]; };
Texture texture_0 : register(t0);
Texture texture_1 : register(t1);
Texture texture_2 : register(t2);
Texture texture_3 : register(t3);
Texture texture_4 : register(t4);

#include "modern.glsl"

struct Corner {
    float4 position : SV_Position;
    float2 from_anchor : FROM_ANCHOR;
    nointerpolation float4 base : BASE;
};

Corner place(float2 position : POSITION, float2 from_anchor : FROM_ANCHOR, float4 base : BASE) {
    Corner corner = {float4(position, 0.0, 1.0), from_anchor, base};
    return corner;
}

Output shade(Corner corner) : SV_Target {
    return shade_pixel(corner.from_anchor, corner.base);
}
