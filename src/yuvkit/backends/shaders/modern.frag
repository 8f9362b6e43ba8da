// quad.wgsl in GLSL ES 3.00 and GLSL 3.30. Ahead of this go the definitions of `Variant.switches` in
// modern.py. GATHER needs GLSL ES 3.10 or GLSL 4.00.

precision highp float;
precision highp int;
precision highp usampler2D;

const int NEAREST = 0;
const int BICUBIC = 2;
const float PI = 3.14159265;

struct Fetch {
    vec2 start, step;
    ivec2 first, last;
    int stride, offset, pitch, kind;
    uint shift, mask, swap;
    float reach;
    bool whole_buffer;
};

// The constant block as plain uniforms, which need no buffer and no binding point in a host's context.
const int VECTORS_IN_FETCH = 8;
uniform ivec4 constants[4 * VECTORS_IN_FETCH];
uniform usampler2D texture_0, texture_1, texture_2, texture_3;

in vec2 from_anchor;
flat in vec4 base;

#if PREPASS == 1
out uvec4 color;
#else
out vec4 color;
#endif

Fetch read_fetch(int index) {
    int at = index * VECTORS_IN_FETCH;
    vec4 walk = intBitsToFloat(constants[at]);
    ivec4 bounds = constants[at + 1], address = constants[at + 2], field = constants[at + 3];
    return Fetch(
        walk.xy, walk.zw, bounds.xy, bounds.zw, address.x, address.y, address.z, address.w,
        uint(field.x), uint(field.y), uint(field.z), intBitsToFloat(field.w), (WHOLE_BUFFER >> index & 1) == 1
    );
}

vec4 weights(int index, int lane) {
    return intBitsToFloat(constants[index * VECTORS_IN_FETCH + 4 + lane]);
}

vec4 codes_in(uvec4 words, Fetch fetch) {
#if FIELDS == 1
    uvec4 swapped = (words >> 8u) | ((words & 255u) << 8u);
    words = ((fetch.swap != 0u ? swapped : words) >> fetch.shift) & fetch.mask;
#endif
    return vec4(ivec4(words));
}

vec4 load(usampler2D source, Fetch fetch, ivec2 index) {
    ivec2 inside = clamp(index, fetch.first, fetch.last);
    ivec2 texel = ivec2(fetch.offset + inside.x * fetch.stride, inside.y);
#if WHOLE_BUFFER != 0
    if (fetch.whole_buffer) {
        // The width is a power of two, so its exponent as a float saves a division.
        int number = texel.x + texel.y * fetch.pitch, width = textureSize(source, 0).x;
        texel = ivec2(number & (width - 1), number >> ((floatBitsToInt(float(width)) >> 23) - 127));
    }
#endif
    return codes_in(texelFetch(source, texel, 0), fetch);
}

#if WIDE != 0
// The weight of a sample at a distance of x, in units of the kernel's radius.
float wide_weight(float x) {
    if (WIDE == BICUBIC) {
        float d = 2.0 * min(x, 1.0);
        return d < 1.0 ? (1.5 * d - 2.5) * d * d + 1.0 : ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0;
    }
    // Near zero a series, since a GPU's sine is only accurate in absolute terms.
    float angle = PI * clamp(x, 1e-6, 1.0);
    float lobes = sin(3.0 * angle) * sin(angle) / (3.0 * angle * angle);
    return angle < 0.1 ? 1.0 - angle * angle * (5.0 / 3.0) : lobes;
}
#endif

vec4 filtered(usampler2D source, Fetch fetch, vec2 pixel) {
    vec2 at = fetch.start + pixel * fetch.step;
    bool blurs = fetch.kind != NEAREST;
#if WIDE != 0
    vec2 along = vec2(PREPASS, 1 - PREPASS);
    float center = dot(at, along);
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (float tap = floor(center - fetch.reach + 0.5); tap <= center + fetch.reach - 0.5; tap += 1.0) {
        float weight = blurs ? wide_weight(abs(tap + 0.5 - center) / fetch.reach) : 1.0;
        sum += weight * load(source, fetch, ivec2(floor(at) * along.yx + tap * along));
        total += weight;
    }
    return sum / total;
#else
    vec2 from_center = blurs ? at - 0.5 : floor(at);
    ivec2 index = ivec2(floor(from_center));
    vec2 part = fract(from_center);
    vec4 codes = load(source, fetch, index);
    if (part.x + part.y > 0.0) {
        vec4 above = mix(codes, load(source, fetch, index + ivec2(1, 0)), part.x);
        vec4 below = mix(load(source, fetch, index + ivec2(0, 1)), load(source, fetch, index + 1), part.x);
        codes = mix(above, below, part.y);
    }
    return codes;
#endif
}

#if GATHER != 0
// What `filtered` gives, where samples lie side by side, with one read for a lane's four taps.
vec4 gathered(usampler2D source, Fetch fetch, int lanes, vec2 pixel) {
    vec2 at = fetch.start + pixel * fetch.step;
    vec2 from_center = clamp(fetch.kind != NEAREST ? at - 0.5 : floor(at), vec2(fetch.first), vec2(fetch.last));
    vec2 corner = floor(from_center), part = from_center - corner, rest = 1.0 - part;
    vec2 between = (corner + 1.0) / vec2(textureSize(source, 0));
    vec4 taps = vec4(rest.x * part.y, part.x * part.y, part.x * rest.y, rest.x * rest.y);
    vec4 codes = vec4(dot(taps, codes_in(textureGather(source, between, 0), fetch)), 0.0, 0.0, 0.0);
    if (lanes > 1) codes.y = dot(taps, codes_in(textureGather(source, between, 1), fetch));
    return codes;
}
#endif

// `lanes` is a constant, so the compiler drops the work on lanes that the texture lacks.
vec4 share(usampler2D source, int index, int lanes, vec2 pixel) {
    Fetch fetch = read_fetch(index);
#if GATHER != 0
    bool gathers = (GATHER >> index & 1) == 1;
    vec4 codes = gathers ? gathered(source, fetch, lanes, pixel) : filtered(source, fetch, pixel);
#else
    vec4 codes = filtered(source, fetch, pixel);
#endif
    vec4 sum = weights(index, 0) * codes.x;
    if (lanes > 1) sum += weights(index, 1) * codes.y;
    if (lanes > 2) sum += weights(index, 2) * codes.z + weights(index, 3) * codes.w;
    return sum;
}

void main() {
    vec2 pixel = floor(from_anchor);
    vec4 sum = base;
#if LANES_0 > 0
    sum += share(texture_0, 0, LANES_0, pixel);
#endif
#if LANES_1 > 0
    sum += share(texture_1, 1, LANES_1, pixel);
#endif
#if LANES_2 > 0
    sum += share(texture_2, 2, LANES_2, pixel);
#endif
#if LANES_3 > 0
    sum += share(texture_3, 3, LANES_3, pixel);
#endif
#if PREPASS == 1
    color = uvec4(clamp(sum + 0.5, 0.0, 65535.0));
#else
    color = clamp(sum, 0.0, 1.0);
#endif
}
