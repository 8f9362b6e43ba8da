// quad.wgsl in GLSL ES 3.00 and GLSL 3.30. Ahead of this goes modern.glsl. GATHER needs GLSL ES 3.10 or
// GLSL 4.00.

precision highp usampler2D;

const int BICUBIC = 2;
const float PI = 3.14159265;

// The rest of a fetch, which only some formats and filters need.
struct Storage {
    int stride, offset, pitch;
    uint shift, mask, swap;
    float reach;
    bool whole_buffer, paired;
};

uniform usampler2D texture_0, texture_1, texture_2, texture_3;

in vec2 from_anchor;
flat in vec4 base;
#if CARRIED == 1
flat in Sampling sampling_0, sampling_1, sampling_2, sampling_3;
#else
#define sampling_0 read_sampling(0)
#define sampling_1 read_sampling(1)
#define sampling_2 read_sampling(2)
#define sampling_3 read_sampling(3)
#endif

#if PREPASS == 1
out uvec4 color;
#else
out vec4 color;
#endif

Storage read_storage(int index) {
    ivec4 address = constants[index * VECTORS_IN_FETCH + 2], field = constants[index * VECTORS_IN_FETCH + 3];
    return Storage(
        address.x, address.y, address.z, uint(field.x), uint(field.y), uint(field.z), intBitsToFloat(field.w),
        (WHOLE_BUFFER >> index & 1) == 1, (PAIRED >> index & 1) == 1
    );
}

vec4 codes_in(uvec4 words, Storage storage) {
#if FIELDS == 1
    uvec4 swapped = (words >> 8u) | ((words & 255u) << 8u);
    words = ((storage.swap != 0u ? swapped : words) >> storage.shift) & storage.mask;
#endif
    return vec4(ivec4(words));
}

vec4 lanes_in(uvec4 texel, Storage storage) {
    return codes_in(storage.paired ? uvec4(texel.x & 255u, texel.x >> 8u, 0u, 0u) : texel, storage);
}

vec4 load(usampler2D source, Sampling sampling, Storage storage, vec2 index) {
    ivec2 inside = ivec2(clamp(index, sampling.bounds.xy, sampling.bounds.zw));
    ivec2 texel = ivec2(storage.offset + inside.x * storage.stride, inside.y);
#if WHOLE_BUFFER != 0
    if (storage.whole_buffer) {
        // The width is a power of two, so its exponent as a float saves a division.
        int number = texel.x + texel.y * storage.pitch, width = textureSize(source, 0).x;
        texel = ivec2(number & (width - 1), number >> ((floatBitsToInt(float(width)) >> 23) - 127));
    }
#endif
    return lanes_in(texelFetch(source, texel, 0), storage);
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

vec4 filtered(usampler2D source, Sampling sampling, Storage storage, vec2 at) {
    float blurs = sampling.texel.z;
#if WIDE != 0
    vec2 along = vec2(PREPASS, 1 - PREPASS);
    at += 0.5 * blurs;
    float center = dot(at, along), reach = storage.reach;
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (float tap = floor(center - reach + 0.5); tap <= center + reach - 0.5; tap += 1.0) {
        float weight = blurs > 0.0 ? wide_weight(abs(tap + 0.5 - center) / reach) : 1.0;
        sum += weight * load(source, sampling, storage, floor(at) * along.yx + tap * along);
        total += weight;
    }
    return sum / total;
#else
    vec2 corner = floor(at), part = (at - corner) * blurs;
    vec4 codes = load(source, sampling, storage, corner);
    if (part.x + part.y > 0.0) {
        vec4 right = load(source, sampling, storage, corner + vec2(1.0, 0.0));
        vec4 below = load(source, sampling, storage, corner + vec2(0.0, 1.0));
        vec4 opposite = load(source, sampling, storage, corner + 1.0);
        codes = mix(mix(codes, right, part.x), mix(below, opposite, part.x), part.y);
    }
    return codes;
#endif
}

#if GATHER != 0
float blended(vec4 taps, vec2 part) {
    vec2 rows = taps.wx + (taps.zy - taps.wx) * part.x;
    return rows.x + (rows.y - rows.x) * part.y;
}

// What `filtered` gives, where samples lie side by side, with one read for a lane's four taps.
vec4 gathered(usampler2D source, Sampling sampling, Storage storage, vec2 at, int lanes, bool unfiltered) {
    at = clamp(at, sampling.bounds.xy, sampling.bounds.zw);
    vec2 corner = floor(at), part = (at - corner) * sampling.texel.z;
    if (unfiltered) return lanes_in(texture(source, (corner + 0.5) * sampling.texel.xy), storage);
    vec2 between = (corner + 1.0) * sampling.texel.xy;
    uvec4 taps = textureGather(source, between, 0);
    vec4 codes = vec4(blended(codes_in(storage.paired ? taps & 255u : taps, storage), part), 0.0, 0.0, 0.0);
    if (lanes > 1) {
        taps = storage.paired ? taps >> 8u : textureGather(source, between, 1);
        codes.y = blended(codes_in(taps, storage), part);
    }
    return codes;
}
#endif

// `index` and `lanes` are constants, so the compiler drops the work that this fetch does not need.
vec4 share(usampler2D source, Sampling sampling, int index, int lanes, vec2 pixel) {
    Storage storage = read_storage(index);
    vec2 at = sampling.walk.xy + pixel * sampling.walk.zw;
#if GATHER != 0
    vec4 codes = (GATHER >> index & 1) == 1
        ? gathered(source, sampling, storage, at, lanes, UNFILTERED == 1 && index == 0)
        : filtered(source, sampling, storage, at);
#else
    vec4 codes = filtered(source, sampling, storage, at);
#endif
    vec4 sum = sampling.weights[0] * codes.x;
    if (lanes > 1) sum += sampling.weights[1] * codes.y;
    if (lanes > 2) sum += sampling.weights[2] * codes.z + sampling.weights[3] * codes.w;
    return sum;
}

void main() {
    vec2 pixel = floor(from_anchor);
    vec4 sum = base;
#if LANES_0 > 0
    sum += share(texture_0, sampling_0, 0, LANES_0, pixel);
#endif
#if LANES_1 > 0
    sum += share(texture_1, sampling_1, 1, LANES_1, pixel);
#endif
#if LANES_2 > 0
    Sampling third = TWINS == 1 ? sampling_1 : sampling_2;
    third.weights = sampling_2.weights;
    sum += share(texture_2, third, 2, LANES_2, pixel);
#endif
#if LANES_3 > 0
    sum += share(texture_3, sampling_3, 3, LANES_3, pixel);
#endif
#if PREPASS == 1
    color = uvec4(clamp(sum + 0.5, 0.0, 65535.0));
#else
    color = clamp(sum, 0.0, 1.0);
#endif
}
