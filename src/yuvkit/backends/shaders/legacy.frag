// One pass of scene/lowering.py in GLSL ES 1.00 and GLSL 1.20. Ahead of this go the definitions of
// `Variant.switches` in legacy.py, which describes the constants, and two more. HIGHP: fragment shaders have
// that precision. DIRECT: positions need neither clamping nor snapping.

#if defined GL_ES && HIGHP == 1
precision highp float;
precision highp sampler2D;
#elif defined GL_ES
precision mediump float;
precision mediump sampler2D;
#endif

varying vec4 base;

#if VECTORS > 0
uniform vec4 constants[VECTORS];
uniform sampler2D texture_0, texture_1, texture_2, texture_3;

#if DIRECT == 0
varying vec2 from_anchor;

vec4 texels(sampler2D source, vec4 walk, vec4 bounds, vec4 texel) {
    vec2 at = walk.xy + floor(from_anchor) * walk.zw;
    at += texel.z * (0.5 - fract(at));
    return texture2D(source, clamp(at, bounds.xy, bounds.zw) * texel.xy);
}

#define TEXELS(source, spot, at) texels(source, constants[at], constants[at + 1], constants[at + 2])
#else
// Old GPUs fetch sooner, and with more bits, from a varying that goes straight to the sampler.
varying vec2 spot_0, spot_1, spot_2, spot_3;

#define TEXELS(source, spot, at) texture2D(source, spot)
#endif

// `lanes` is a constant, so the compiler drops the rest. Two lanes are luminance and alpha.
vec4 weigh(vec4 lane, int lanes, vec4 first, vec4 second, vec4 third, vec4 fourth) {
    vec4 sum = lane.r * first;
    if (lanes == 2) sum += lane.a * second;
    if (lanes > 2) sum += lane.g * second + lane.b * third;
    if (lanes > 3) sum += lane.a * fourth;
    return sum;
}

// Macros, since a fragment shader may index uniforms with constants only, and never past the end.
#define WEIGHT(at, lanes, lane) constants[at + 3 + (lane < lanes ? lane : 0)]
#define WEIGHTS(at, lanes) WEIGHT(at, lanes, 0), WEIGHT(at, lanes, 1), WEIGHT(at, lanes, 2), WEIGHT(at, lanes, 3)
#endif

void main() {
    vec4 sum = base;
#if LANES_0 > 0
    sum += weigh(TEXELS(texture_0, spot_0, AT_0), LANES_0, WEIGHTS(AT_0, LANES_0));
#endif
#if LANES_1 > 0
    sum += weigh(TEXELS(texture_1, spot_1, AT_1), LANES_1, WEIGHTS(AT_1, LANES_1));
#endif
#if LANES_2 > 0
    sum += weigh(TEXELS(texture_2, spot_2, AT_2), LANES_2, WEIGHTS(AT_2, LANES_2));
#endif
#if LANES_3 > 0
    sum += weigh(TEXELS(texture_3, spot_3, AT_3), LANES_3, WEIGHTS(AT_3, LANES_3));
#endif
    gl_FragColor = clamp(sum, 0.0, 1.0);
}
