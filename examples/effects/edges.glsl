// The magnitude of luma's Sobel gradient.
uniform float gain = 1.0;

float luma(vec2 position) {
    return dot(texture(iChannel0, position / iResolution.xy).rgb, vec3(0.2126, 0.7152, 0.0722));
}

void mainImage(out vec4 color, in vec2 position) {
    vec2 gradient = vec2(0.0);
    for (float i = -1.0; i <= 1.0; i += 1.0) {
        float across = luma(position + vec2(1.0, i)) - luma(position + vec2(-1.0, i));
        float up = luma(position + vec2(i, 1.0)) - luma(position + vec2(i, -1.0));
        gradient += (2.0 - abs(i)) * vec2(across, up);
    }
    color = vec4(vec3(gain * length(gradient) / 4.0), 1.0);
}
