// One pass of scene/lowering.py, for shader model 4. The macros are those of `Variant.switches` in modern.py.
// After a change, run: tools/wine-python tools/compile_hlsl.py

static const int NEAREST = 0;
static const int BICUBIC = 2;
static const float PI = 3.14159265;

#if PREPASS
typedef uint4 Output;
#else
typedef float4 Output;
#endif

struct Fetch {
    float2 start;
    float2 step;
    int2 first;
    int2 last;
    int stride;
    int offset;
    int pitch;  // only for a whole buffer in one texture, which this back end never makes
    int kind;
    uint shift;
    uint mask;
    uint swap;
    float reach;
    float4 weights[4];
};

cbuffer Constants : register(b0) {
    Fetch fetches[4];
};
Texture2D<uint4> texture_0 : register(t0);
Texture2D<uint4> texture_1 : register(t1);
Texture2D<uint4> texture_2 : register(t2);
Texture2D<uint4> texture_3 : register(t3);

struct Corner {
    float4 position : SV_Position;
    float2 from_anchor : FROM_ANCHOR;
    nointerpolation float4 base : BASE;
};

Corner place(float2 position : POSITION, float2 from_anchor : FROM_ANCHOR, float4 base : BASE) {
    Corner corner = {float4(position, 0.0, 1.0), from_anchor, base};
    return corner;
}

float4 load(Texture2D<uint4> source, Fetch fetch, int2 index) {
    int2 inside = clamp(index, fetch.first, fetch.last);
    uint4 words = source.Load(int3(fetch.offset + inside.x * fetch.stride, inside.y, 0));
    if (FIELDS) {
        uint4 swapped = (words >> 8) | ((words & 255) << 8);
        words = ((fetch.swap ? swapped : words) >> fetch.shift) & fetch.mask;
    }
    return float4(int4(words));
}

// The weight of a sample at a distance of x, in units of the kernel's radius.
float wide_weight(float x) {
    float d = 2.0 * min(x, 1.0);
    float cubic = d < 1.0 ? (1.5 * d - 2.5) * d * d + 1.0 : ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0;
    // Near zero a series, since a GPU's sine is only accurate in absolute terms.
    float angle = PI * clamp(x, 1e-6, 1.0);
    float lobes = sin(3.0 * angle) * sin(angle) / (3.0 * angle * angle);
    return WIDE == BICUBIC ? cubic : angle < 0.1 ? 1.0 - angle * angle * (5.0 / 3.0) : lobes;
}

// No branch depends on the constant block alone: under Wine, Mesa would compile afresh for every draw.
float4 filtered(Texture2D<uint4> source, Fetch fetch, float2 pixel) {
    float2 at = fetch.start + pixel * fetch.step;
    bool blurs = fetch.kind != NEAREST;
#if WIDE
    float2 along = float2(PREPASS, 1 - PREPASS);
    float center = dot(at, along);
    float4 sum = 0.0;
    float total = 0.0;
    [loop] for (float tap = floor(center - fetch.reach + 0.5); tap <= center + fetch.reach - 0.5; tap += 1.0) {
        float weight = blurs ? wide_weight(abs(tap + 0.5 - center) / fetch.reach) : 1.0;
        sum += weight * load(source, fetch, int2(floor(at) * along.yx + tap * along));
        total += weight;
    }
    return sum / total;
#else
    float2 from_center = blurs ? at - 0.5 : floor(at);
    int2 index = int2(floor(from_center));
    float2 part = frac(from_center);
    float4 codes = load(source, fetch, index);
    [branch] if (part.x + part.y > 0.0) {
        float4 above = lerp(codes, load(source, fetch, index + int2(1, 0)), part.x);
        float4 below = lerp(load(source, fetch, index + int2(0, 1)), load(source, fetch, index + 1), part.x);
        codes = lerp(above, below, part.y);
    }
    return codes;
#endif
}

// `lanes` is a constant, so the compiler drops the work on lanes that the texture lacks.
float4 share(Texture2D<uint4> source, Fetch fetch, int lanes, float2 pixel) {
    float4 codes = filtered(source, fetch, pixel);
    float4 sum = fetch.weights[0] * codes.x;
    if (lanes > 1) {
        sum += fetch.weights[1] * codes.y;
    }
    if (lanes > 2) {
        sum += fetch.weights[2] * codes.z + fetch.weights[3] * codes.w;
    }
    return sum;
}

Output shade(Corner corner) : SV_Target {
    float2 pixel = floor(corner.from_anchor);
    float4 sum = corner.base;
    if (LANES_0 > 0) {
        sum += share(texture_0, fetches[0], LANES_0, pixel);
    }
    if (LANES_1 > 0) {
        sum += share(texture_1, fetches[1], LANES_1, pixel);
    }
    if (LANES_2 > 0) {
        sum += share(texture_2, fetches[2], LANES_2, pixel);
    }
    if (LANES_3 > 0) {
        sum += share(texture_3, fetches[3], LANES_3, pixel);
    }
    return (Output)(PREPASS ? clamp(sum + 0.5, 0.0, 65535.0) : saturate(sum));
}
