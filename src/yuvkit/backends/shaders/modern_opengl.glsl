// modern.glsl as GLSL ES 3.00 and GLSL 3.30.

precision highp float;
precision highp int;
precision highp usampler2D;

#if VERTEX == 1
in vec4 corner;  // the position in clip space, then from the anchor
in vec4 constant;
uniform float upward;  // -1 puts the picture's top in the target's first row
out vec2 from_anchor;
flat out vec4 base;

void main() {
    gl_Position = vec4(corner.x, corner.y * upward, 0.0, 1.0);
    from_anchor = corner.zw;
    base = constant;
}
#else
#define Texture usampler2D
#define LOAD(source, texel) texelFetch(source, texel, 0)
#define LOOP
#define BRANCH

uniform ivec4 constants[VECTORS];  // not a block, which would need a binding point in a host's context
uniform Texture texture_0, texture_1, texture_2, texture_3, texture_4;

#include "modern.glsl"

in vec2 from_anchor;
flat in vec4 base;
out Output color;

void main() {
    color = shade_pixel(from_anchor, base);
}
#endif
