// Adds the difference between each pixel and the mean of its four neighbours.
uniform float amount = 1.0;

vec3 picture(vec2 position) {
    return texture(iChannel0, position / iResolution.xy).rgb;
}

void mainImage(out vec4 color, in vec2 position) {
    vec3 around = picture(position + vec2(1, 0)) + picture(position - vec2(1, 0))
                + picture(position + vec2(0, 1)) + picture(position - vec2(0, 1));
    color = vec4(picture(position) + amount * (picture(position) - around / 4.0), 1.0);
}
