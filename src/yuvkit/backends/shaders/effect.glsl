// An entry point around a Shadertoy-style effect. effects.py fills in the marks.

#if YK_WGPU == 1
layout(binding = 0) uniform YkConstants { vec4 yk_constants[YK_VECTORS]; };
layout(binding = 1) uniform texture2D yk_texture;
layout(binding = 2) uniform sampler yk_sampler;
layout(location = 0) in vec2 yk_from_anchor;
layout(location = 0) out vec4 yk_color;

// naga cannot pass a sampler to a function. There is only one, so any value may stand for it.
#define YK_PICTURE sampler2D(yk_texture, yk_sampler)
ivec2 yk_size(int unused, int level) { return textureSize(YK_PICTURE, 0); }
vec4 yk_fetch(int unused, ivec2 at, int level) { return texelFetch(YK_PICTURE, at, 0); }
vec4 yk_sample(int unused, vec2 at) { return textureLod(YK_PICTURE, at, 0.0); }
vec4 yk_sample(int unused, vec2 at, float level) { return yk_sample(0, at); }
vec4 yk_sample(int unused, vec2 at, vec2 across, vec2 down) { return yk_sample(0, at); }
vec4 yk_sample_beside(int unused, vec2 at, ivec2 by) { return yk_sample(0, at + vec2(by) / yk_constants[0].xy); }
#define sampler2D int
#define iChannel0 0
#define textureSize yk_size
#define texelFetch yk_fetch
#define texture yk_sample
#define textureLod yk_sample
#define textureGrad yk_sample
#define textureOffset yk_sample_beside
#else
precision highp float;
precision highp int;
precision highp sampler2D;
uniform vec4 yk_constants[YK_VECTORS];
uniform sampler2D iChannel0;
in vec2 yk_from_anchor;
out vec4 yk_color;
#endif
#define texture2D texture
#define iChannelResolution vec3[4](iResolution, vec3(0.0), vec3(0.0), vec3(0.0))

// Other globals may start from these, except on OpenGL ES, where a global starts only from constants.
#ifdef GL_ES
#define YK_GLOBAL(type, name, value) type name;
#else
#define YK_GLOBAL(type, name, value) type name = value;
#endif
@GLOBALS@
@CODE@
#undef YK_GLOBAL
#define YK_GLOBAL(type, name, value) name = value;

void main() {
    @GLOBALS@
    vec2 yk_position = vec2(floor(yk_from_anchor.x) + 0.5, iResolution.y - floor(yk_from_anchor.y) - 0.5);
    vec4 yk_result = vec4(0.0, 0.0, 0.0, 1.0);
    mainImage(yk_result, yk_position);
    yk_color = vec4(clamp(yk_result.rgb, 0.0, 1.0), texelFetch(iChannel0, ivec2(yk_position), 0).a);
}
