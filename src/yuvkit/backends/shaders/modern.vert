// GLSL ES 3.00 and GLSL 3.30. Ahead of this goes modern.glsl.

in vec4 corner;  // the position in clip space, then from the anchor
in vec4 constant;
uniform float upward;  // -1 puts the picture's top in the target's first row

out vec2 from_anchor;
flat out vec4 base;
#if CARRIED == 1
flat out Sampling sampling_0, sampling_1, sampling_2, sampling_3;
#endif

void main() {
    gl_Position = vec4(corner.x, corner.y * upward, 0.0, 1.0);
    from_anchor = corner.zw;
    base = constant;
#if CARRIED == 1
    sampling_0 = read_sampling(0);
    sampling_1 = read_sampling(1);
    sampling_2 = read_sampling(2);
    sampling_3 = read_sampling(3);
#endif
}
