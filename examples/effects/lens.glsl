// Undoes radial distortion. The radius is 1 at the corners, and a negative k1 corrects a barrel.
uniform float k1 = -0.2;
uniform float k2 = 0.0;

void mainImage(out vec4 color, in vec2 position) {
    vec2 centre = iResolution.xy / 2.0, offset = position - centre;
    float r2 = dot(offset, offset) / dot(centre, centre);
    color = texture(iChannel0, (centre + offset * (1.0 + k1 * r2 + k2 * r2 * r2)) / iResolution.xy);
}
