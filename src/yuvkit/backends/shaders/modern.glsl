// One pass of scene/lowering.py, for wgpu, OpenGL 3 and Direct3D 11. modern.py defines the switches, and each
// API's header the textures, `constants`, `Texture`, LOAD, LOOP and BRANCH.
//
// Direct3D's compiler reads this too, through macros. So write neither `vec4(x)` nor `matrix * vector`, which
// HLSL takes differently, and after a change run: tools/wine-python tools/compile_hlsl.py

#define NEAREST 0
#define BICUBIC 2
#define PI 3.14159265
#define HUGE_SAMPLE 1e30
#define NEAREST_BIAS (1.0 / 128.0)

// The kinds of scene/stages.py.
#define AFFINE 0
#define CURVE 1
#define ROOT_CURVE 2
#define GAIN 3
#define ROLL_OFF 4

#if LANES_3 > 0
#define TABLES texture_4
#elif LANES_2 > 0
#define TABLES texture_3
#elif LANES_1 > 0
#define TABLES texture_2
#else
#define TABLES texture_1
#endif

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

uvec4 load_words(Texture source, Fetch fetch, ivec2 index) {
    ivec2 inside = clamp(index, fetch.first, fetch.last);
    ivec2 texel = ivec2(fetch.offset + inside.x * fetch.stride, inside.y);
#if WHOLE_BUFFER != 0
    if (fetch.whole_buffer) {
        // The width is a power of two, so its exponent as a float saves a division.
        int number = texel.x + texel.y * fetch.pitch, width = textureSize(source, 0).x;
        texel = ivec2(number & (width - 1), number >> ((floatBitsToInt(float(width)) >> 23) - 127));
    }
#endif
    return LOAD(source, texel);
}

vec4 load(Texture source, Fetch fetch, ivec2 index) {
    uvec4 words = load_words(source, fetch, index);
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

#if FLOATS == 1
// All ones in each lane that is not NaN. The bits are tested, since a compiler may assume that no float is NaN.
uvec4 known_mask(uvec4 words) {
    return (((0x7f800000u - (words & 0x7fffffffu)) >> 31u) - 1u);
}

// Zero if the pixel's nearest sample is NaN in any lane.
uint nearest_known(Texture source, int index, vec2 pixel) {
    Fetch fetch = read_fetch(index);
    vec2 at = fetch.start + pixel * fetch.step + NEAREST_BIAS * float(fetch.blurs);
    uvec4 known = known_mask(load_words(source, fetch, ivec2(floor(at))));
    return known.x & known.y & known.z & known.w;
}
#endif

// No branch, not even a `?:`, depends on the constants alone. Lavapipe 22 would compile afresh for every draw,
// and keep the memory.
vec4 filtered(Texture source, Fetch fetch, vec2 pixel) {
    vec2 at = fetch.start + pixel * fetch.step;
#if FLOATS == 1
    float blurs = float(fetch.blurs);
    at -= 0.5 * blurs;
    vec2 part = (at - floor(at)) * blurs;
    vec4 sum = vec4(0.0, 0.0, 0.0, 0.0), total = sum;
    for (int tap = 0; tap < 4; tap++) {
        ivec2 side = ivec2(tap & 1, tap >> 1);
        vec2 shares = mix(1.0 - part, part, vec2(side));
        uvec4 words = load_words(source, fetch, ivec2(floor(at)) + side), known = known_mask(words);
        sum += shares.x * shares.y * clamp(uintBitsToFloat(words & known), -HUGE_SAMPLE, HUGE_SAMPLE);
        total += shares.x * shares.y * vec4(known & 1u);
    }
    return sum / max(total, 1e-6);
#elif WIDE != 0
    vec2 along = vec2(float(PREPASS), float(1 - PREPASS));
    float center = dot(at, along), total = 0.0;
    vec4 sum = vec4(0.0, 0.0, 0.0, 0.0);
    LOOP for (float tap = floor(center - fetch.reach + 0.5); tap <= center + fetch.reach - 0.5; tap += 1.0) {
        float weight = mix(1.0, wide_weight(abs(tap + 0.5 - center) / fetch.reach), float(fetch.blurs));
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

// `stage` is its kind, then its table's start and last index.
uint look_up(ivec4 stage, float x) {
    uint index = uint(stage.y) + uint(clamp(x, 0.0, 1.0) * float(stage.z) + 0.5);
    return LOAD(TABLES, ivec2(index % uint(TABLE_WIDTH), index / uint(TABLE_WIDTH))).x;
}

float largest(vec3 rgb) {
    return max(max(rgb.x, rgb.y), rgb.z);
}

// One loop serves any stages, so that no change of colour compiles another shader.
vec3 staged(vec3 start) {
    vec3 rgb = start;
    LOOP for (int at = MISSING_AT + 1; constants[at].x >= 0; at += 4) {
        ivec4 stage = constants[at];
        vec4 numbers = intBitsToFloat(constants[at + 1]);
        BRANCH if (stage.x == AFFINE) {
            vec4 with_one = vec4(rgb, 1.0);
            rgb = vec3(dot(numbers, with_one), dot(intBitsToFloat(constants[at + 2]), with_one),
                       dot(intBitsToFloat(constants[at + 3]), with_one));
        } else if (stage.x == CURVE || stage.x == ROOT_CURVE) {
            vec3 x = stage.x == CURVE ? rgb : sqrt(clamp(rgb, 0.0, 1.0));
            rgb = uintBitsToFloat(uvec3(look_up(stage, x.x), look_up(stage, x.y), look_up(stage, x.z)));
        } else if (stage.x == GAIN) {
            rgb *= uintBitsToFloat(look_up(stage, sqrt(clamp(dot(numbers.xyz, rgb), 0.0, 1.0))));
        } else if (stage.x == ROLL_OFF) {
            vec3 over = clamp(rgb - numbers.x, 0.0, numbers.y);
            float straight = intBitsToFloat(constants[at + 2].x);
            vec3 own = min(rgb, numbers.x) + over * (straight + (1.0 - straight) / (1.0 + numbers.z * over));
            rgb = mix(rgb * (largest(own) / max(largest(rgb), 1e-20)), own, numbers.w);
        } else {
            uint color = look_up(stage, dot(numbers.xyz, clamp(rgb, 0.0, 1.0)));
            rgb = vec3(uvec3(color, color >> 8u, color >> 16u) & 255u) / 255.0;
        }
    }
    return rgb;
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
#if LANES_0 > 0 && STAGES == 1
    sum = vec4(staged(sum.xyz), sum.w);
#endif
#if FLOATS == 1
    uint known = nearest_known(texture_0, 0, pixel);
#if LANES_1 > 0
    known &= nearest_known(texture_1, 1, pixel);
#endif
#if LANES_2 > 0
    known &= nearest_known(texture_2, 2, pixel);
#endif
#if LANES_3 > 0
    known &= nearest_known(texture_3, 3, pixel);
#endif
    if (known == 0u) sum = intBitsToFloat(constants[MISSING_AT]);
#endif
    return clamp(sum, 0.0, 1.0);
#endif
}
