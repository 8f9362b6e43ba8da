// An entry point around a Shadertoy-style effect. effects.py fills in the marks, and puts `yk_` before the
// built-in names that have stand-ins here. The effect's macros may have any other name, so as much as possible
// stands before its code.

#if YK_WGPU == 1
layout(binding = 0) uniform YkConstants { vec4 yk_constants[YK_VECTORS]; };
layout(binding = 1) uniform texture2D yk_image;
layout(binding = 2) uniform sampler yk_sampler;
layout(location = 0) in vec2 yk_from_anchor;
layout(location = 0) out vec4 yk_color;

// naga cannot pass a sampler to a function. There is only one, so any value may stand for it.
#define YK_PICTURE sampler2D(yk_image, yk_sampler)
ivec2 yk_textureSize(int unused, int level) { return textureSize(YK_PICTURE, 0); }
vec4 yk_texelFetch(int unused, ivec2 at, int level) { return texelFetch(YK_PICTURE, at, 0); }
vec4 yk_texelFetchOffset(int unused, ivec2 at, int level, ivec2 by) { return yk_texelFetch(0, at + by, 0); }
vec4 yk_texture(int unused, vec2 at) { return textureLod(YK_PICTURE, at, 0.0); }
vec4 yk_texture(int unused, vec2 at, float level) { return yk_texture(0, at); }
vec4 yk_textureGrad(int unused, vec2 at, vec2 across, vec2 down) { return yk_texture(0, at); }
vec4 yk_textureProj(int unused, vec3 at) { return yk_texture(0, at.xy / at.z); }
vec4 yk_textureProj(int unused, vec4 at) { return yk_texture(0, at.xy / at.w); }
vec4 yk_textureOffset(int unused, vec2 at, ivec2 by) { return yk_texture(0, at + vec2(by) / yk_constants[0].xy); }
vec4 yk_textureLodOffset(int unused, vec2 at, float level, ivec2 by) { return yk_textureOffset(0, at, by); }
#define sampler2D int
#define iChannel0 0
#define textureSize yk_textureSize
#define texelFetch yk_texelFetch
#define texelFetchOffset yk_texelFetchOffset
#define texture yk_texture
#define textureLod yk_texture
#define textureGrad yk_textureGrad
#define textureProj yk_textureProj
#define textureOffset yk_textureOffset
#define textureLodOffset yk_textureLodOffset

// naga lacks mat2(vec4), which is how many effects rotate.
mat2 yk_mat2(vec4 columns) { return mat2(columns.xy, columns.zw); }
mat2 yk_mat2(float diagonal) { return mat2(diagonal); }
mat2 yk_mat2(mat2 same) { return same; }
mat2 yk_mat2(mat3 larger) { return mat2(larger); }
mat2 yk_mat2(mat4 larger) { return mat2(larger); }
#else
precision highp float;
precision highp int;
precision highp sampler2D;
uniform vec4 yk_constants[YK_VECTORS];
uniform sampler2D iChannel0;
in vec2 yk_from_anchor;
out vec4 yk_color;
#define yk_mat2 mat2
#endif
#define texture2D texture
#define iChannelResolution vec3[4](iResolution, vec3(0.0), vec3(0.0), vec3(0.0))
#define HW_PERFORMANCE 1

// The API's own gl_FragCoord and dFdy follow the target's corner and the order of its rows, not the picture's.
vec4 yk_gl_FragCoord;
float yk_upward;
#define yk_dFdy(value) (yk_upward * dFdy(value))

// Where a branch depends on uniforms alone, lavapipe 22 compiles afresh for every draw, and keeps the memory.
// So on a software driver they gain a zero that the compiler cannot foresee.
#if YK_SOFTWARE == 1
#define YK_VECTOR(index) (yk_constants[index] + min(yk_from_anchor.x + 65536.0, 0.0))
#else
#define YK_VECTOR(index) yk_constants[index]
#endif

// A global that one of the effect's macros declares may start from these, on desktop OpenGL at least.
#if defined(GL_ES) || YK_WGPU == 1
#define YK_GLOBAL(type, name, value) type name;
#else
#define YK_GLOBAL(type, name, value) type name = value;
#endif
@GLOBALS@
#undef YK_GLOBAL
#define YK_GLOBAL(type, name, value) name = value;

vec2 yk_position;
vec4 yk_result;

void yk_begin() {
    @GLOBALS@
    vec2 yk_pixel = vec2(floor(yk_from_anchor.x) + 0.5, iResolution.y - floor(yk_from_anchor.y) - 0.5);
    yk_position = yk_pixel;
    yk_gl_FragCoord = vec4(yk_pixel, 0.0, 1.0);
    yk_upward = -sign(dFdy(yk_from_anchor.y));
    yk_result = vec4(0.0, 0.0, 0.0, 1.0);
    yk_color = texelFetch(iChannel0, ivec2(yk_pixel), 0);
}

void yk_end() {
    yk_color = vec4(clamp(yk_result.rgb, 0.0, 1.0), yk_color.a);
}
@CODE@
void main() {
    yk_begin();
@CALL@
    mainImage(yk_result, yk_position);
    yk_end();
}
