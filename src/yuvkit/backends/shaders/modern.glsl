// One pass of scene/lowering.py, for wgpu, OpenGL 3 and Direct3D 11. modern.py defines the switches, and each
// API's header the textures, `constants`, `Texture`, LOAD, LOOP and BRANCH.
//
// Direct3D's compiler reads this too, through macros. So write neither `vec4(x)` nor `matrix * vector`, which
// HLSL takes differently, and after a change run: tools/wine-python tools/compile_hlsl.py

#define NEAREST 0
#define BICUBIC 2
#define PI 3.14159265

#if PREPASS == 1
#define Output uvec4
#else
#define Output vec4
#endif

struct Fetch {
    vec2 start;
    vec2 step;
    ivec2 first;
    ivec2 last;
    int stride;
    int offset;
    int pitch;
    bool whole_buffer;
    bool blurs;
    uint shift;
    uint mask;
    bool swap;
    float reach;
};

Fetch read_fetch(int index) {
    int at = index * FETCH_VECTORS;
    vec4 walk = intBitsToFloat(constants[at]);
    ivec4 bounds = constants[at + 1], address = constants[at + 2], field = constants[at + 3];
    Fetch fetch;
    fetch.start = walk.xy;
    fetch.step = walk.zw;
    fetch.first = bounds.xy;
    fetch.last = bounds.zw;
    fetch.stride = address.x;
    fetch.offset = address.y;
    fetch.pitch = address.z;
    fetch.whole_buffer = (WHOLE_BUFFER >> index & 1) == 1;
    fetch.blurs = address.w != NEAREST;
    fetch.shift = uint(field.x);
    fetch.mask = uint(field.y);
    fetch.swap = field.z != 0;
    fetch.reach = intBitsToFloat(field.w);
    return fetch;
}

// What one code in a lane of a fetch adds to R, G, B and A.
vec4 lane_weights(int index, int lane) {
    return intBitsToFloat(constants[index * FETCH_VECTORS + 4 + lane]);
}

vec4 load(Texture source, Fetch fetch, ivec2 index) {
    ivec2 inside = clamp(index, fetch.first, fetch.last);
    ivec2 texel = ivec2(fetch.offset + inside.x * fetch.stride, inside.y);
#if WHOLE_BUFFER != 0
    if (fetch.whole_buffer) {
        // The width is a power of two, so its exponent as a float saves a division.
        int number = texel.x + texel.y * fetch.pitch, width = textureSize(source, 0).x;
        texel = ivec2(number & (width - 1), number >> ((floatBitsToInt(float(width)) >> 23) - 127));
    }
#endif
    uvec4 words = LOAD(source, texel);
#if FIELDS == 1
    uvec4 swapped = (words >> 8u) | ((words & 255u) << 8u);
    words = ((fetch.swap ? swapped : words) >> fetch.shift) & fetch.mask;
#endif
    return vec4(ivec4(words));
}

// The weight of a sample at a distance of x, in units of the kernel's radius.
float wide_weight(float x) {
#if WIDE == BICUBIC
    float d = 2.0 * min(x, 1.0);
    return d < 1.0 ? (1.5 * d - 2.5) * d * d + 1.0 : ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0;
#else
    // Near zero a series, since a GPU's sine is only accurate in absolute terms.
    float angle = PI * clamp(x, 1e-6, 1.0);
    float lobes = sin(3.0 * angle) * sin(angle) / (3.0 * angle * angle);
    return angle < 0.1 ? 1.0 - angle * angle * (5.0 / 3.0) : lobes;
#endif
}

// No branch depends on the constants alone: Mesa would compile afresh for every draw.
vec4 filtered(Texture source, Fetch fetch, vec2 pixel) {
    vec2 at = fetch.start + pixel * fetch.step;
#if WIDE != 0
    vec2 along = vec2(float(PREPASS), float(1 - PREPASS));
    float center = dot(at, along), total = 0.0;
    vec4 sum = vec4(0.0, 0.0, 0.0, 0.0);
    LOOP for (float tap = floor(center - fetch.reach + 0.5); tap <= center + fetch.reach - 0.5; tap += 1.0) {
        float weight = fetch.blurs ? wide_weight(abs(tap + 0.5 - center) / fetch.reach) : 1.0;
        sum += weight * load(source, fetch, ivec2(floor(at) * along.yx + tap * along));
        total += weight;
    }
    return sum / total;
#else
    float blurs = float(fetch.blurs);
    at -= 0.5 * blurs;
    ivec2 corner = ivec2(floor(at));
    vec2 part = (at - floor(at)) * blurs;
    vec4 codes = load(source, fetch, corner);
    BRANCH if (part.x + part.y > 0.0) {
        vec4 right = load(source, fetch, corner + ivec2(1, 0));
        vec4 below = load(source, fetch, corner + ivec2(0, 1));
        vec4 opposite = load(source, fetch, corner + ivec2(1, 1));
        codes = mix(mix(codes, right, part.x), mix(below, opposite, part.x), part.y);
    }
    return codes;
#endif
}

// `index` and `lanes` are constants, so the compiler drops the work that this fetch does not need.
vec4 weighed(Texture source, int index, int lanes, vec2 pixel) {
    vec4 codes = filtered(source, read_fetch(index), pixel);
    vec4 sum = lane_weights(index, 0) * codes.x;
    if (lanes > 1) sum += lane_weights(index, 1) * codes.y;
    if (lanes > 2) sum += lane_weights(index, 2) * codes.z + lane_weights(index, 3) * codes.w;
    return sum;
}

Output shade_pixel(vec2 from_anchor, vec4 base) {
    vec2 pixel = floor(from_anchor);
    vec4 sum = base;
#if LANES_0 > 0
    sum += weighed(texture_0, 0, LANES_0, pixel);
#endif
#if LANES_1 > 0
    sum += weighed(texture_1, 1, LANES_1, pixel);
#endif
#if LANES_2 > 0
    sum += weighed(texture_2, 2, LANES_2, pixel);
#endif
#if LANES_3 > 0
    sum += weighed(texture_3, 3, LANES_3, pixel);
#endif
#if PREPASS == 1
    return uvec4(clamp(sum + 0.5, 0.0, 65535.0));
#else
    return clamp(sum, 0.0, 1.0);
#endif
}
