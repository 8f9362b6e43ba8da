// What modern.vert and modern.frag both start with. Ahead of this go the switches of `programs` in modern.py.

precision highp float;
precision highp int;

const int NEAREST = 0;

// The constant block as plain uniforms, which need no buffer and no binding point in a host's context.
const int VECTORS_IN_FETCH = 8, TEXEL_SIZES = 4 * VECTORS_IN_FETCH;
uniform ivec4 constants[TEXEL_SIZES + 4];

// The part of a fetch that every pixel needs.
struct Sampling {
    vec4 walk;  // the start and the step; where samples blur, the start counts from a sample's centre
    vec4 bounds;  // the first and the last sample
    vec3 texel;  // its size, then 1 if samples blur
    mat4 weights;
};

Sampling read_sampling(int index) {
    int at = index * VECTORS_IN_FETCH;
    float blurs = float(constants[at + 2].w != NEAREST);
    return Sampling(
        intBitsToFloat(constants[at]) - blurs * vec4(0.5, 0.5, 0.0, 0.0),
        vec4(constants[at + 1]),
        vec3(intBitsToFloat(constants[TEXEL_SIZES + index].xy), blurs),
        mat4(
            intBitsToFloat(constants[at + 4]), intBitsToFloat(constants[at + 5]),
            intBitsToFloat(constants[at + 6]), intBitsToFloat(constants[at + 7])
        )
    );
}
