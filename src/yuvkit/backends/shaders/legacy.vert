// GLSL ES 1.00 and GLSL 1.20. Ahead of this go the same definitions as ahead of legacy.frag.

attribute vec4 corner;  // the position in clip space, then from the anchor
attribute vec4 constant;
uniform float upward;  // -1 puts the picture's top in the target's first row

varying vec4 base;

#if DIRECT == 0
varying vec2 from_anchor;
#elif VECTORS > 0
uniform vec4 placing[VECTORS];  // the constants again: one uniform cannot have a precision for each stage
varying vec2 spot_0, spot_1, spot_2, spot_3;

#define SPOT(at) (placing[at].xy + (corner.zw - 0.5) * placing[at].zw) * placing[at + 2].xy
#endif

void main() {
    gl_Position = vec4(corner.x, corner.y * upward, 0.0, 1.0);
    base = constant;
#if DIRECT == 0
    from_anchor = corner.zw;
#else
#if LANES_0 > 0
    spot_0 = SPOT(AT_0);
#endif
#if LANES_1 > 0
    spot_1 = SPOT(AT_1);
#endif
#if LANES_2 > 0
    spot_2 = SPOT(AT_2);
#endif
#if LANES_3 > 0
    spot_3 = SPOT(AT_3);
#endif
#endif
}
