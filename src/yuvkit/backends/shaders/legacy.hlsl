// One pass of scene/lowering.py, for shader model 2. The macros are those of `Variant.switches` in legacy.py,
// which describes the constants. After a change, run: tools/wine-python tools/compile_hlsl.py

// Direct3D 9 has a pixel's centre on whole coordinates. This moves a vertex half a pixel left and up.
float2 half_pixel : register(vs, c0);

struct Corner {
    float4 position : POSITION;
    float2 from_anchor : TEXCOORD0;
    float4 base : TEXCOORD1;  // not COLOR, which is clamped to 0..1 and has few bits
};

Corner place(float2 position : POSITION, float2 from_anchor : TEXCOORD0, float4 base : TEXCOORD1) {
    Corner corner = {float4(position + half_pixel, 0.0, 1.0), from_anchor, base};
    return corner;
}

#if VECTORS > 0
float4 constants[VECTORS] : register(ps, c0);
sampler2D texture_0 : register(s0);
sampler2D texture_1 : register(s1);
sampler2D texture_2 : register(s2);
sampler2D texture_3 : register(s3);

float4 texels(sampler2D source, float2 pixel, float4 walk, float4 bounds, float4 texel) {
    float2 at = walk.xy + pixel * walk.zw;
    at += texel.z * (0.5 - frac(at));
    return tex2D(source, clamp(at, bounds.xy, bounds.zw) * texel.xy);
}

// `lanes` is a constant, so the compiler drops the rest. Two lanes are luminance and alpha; four lie in memory
// as B, G, R, A.
float4 weigh(float4 sum, float4 lane, int lanes, float4 first, float4 second, float4 third, float4 fourth) {
    sum += lane.b * first;
    if (lanes == 2) sum += lane.a * second;
    if (lanes > 2) sum = sum + lane.g * second + lane.r * third + lane.a * fourth;
    return sum;
}

// Macros, since constants may be indexed by constants only, and never past the end.
#define TEXELS(source, at) texels(source, floor(from_anchor), constants[at], constants[at + 1], constants[at + 2])
#define WEIGHT(at, lanes, lane) constants[at + 3 + (lane < lanes ? lane : 0)]
#define WEIGHTS(at, lanes) WEIGHT(at, lanes, 0), WEIGHT(at, lanes, 1), WEIGHT(at, lanes, 2), WEIGHT(at, lanes, 3)
#endif

float4 shade(float2 from_anchor : TEXCOORD0, float4 base : TEXCOORD1) : COLOR {
    float4 sum = base;
#if LANES_0 > 0
    sum = weigh(sum, TEXELS(texture_0, AT_0), LANES_0, WEIGHTS(AT_0, LANES_0));
#endif
#if LANES_1 > 0
    sum = weigh(sum, TEXELS(texture_1, AT_1), LANES_1, WEIGHTS(AT_1, LANES_1));
#endif
#if LANES_2 > 0
    sum = weigh(sum, TEXELS(texture_2, AT_2), LANES_2, WEIGHTS(AT_2, LANES_2));
#endif
#if LANES_3 > 0
    sum = weigh(sum, TEXELS(texture_3, AT_3), LANES_3, WEIGHTS(AT_3, LANES_3));
#endif
    return saturate(sum);
}
