// GLSL ES 3.00 and GLSL 3.30.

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
