// One pass of scene/lowering.py. wgsl.py puts ahead of this the switches of `programs` in modern.py, the type
// `Output`, and the type `Corner` with the two functions that make and read it.

const NEAREST = 0;
const BICUBIC = 2;
const PI = 3.14159265;

struct Fetch {
    walk: vec4f,  // the start, then the step
    bounds: vec4i,  // the first sample, then the last
    stride: i32,
    offset: i32,
    pitch: i32,  // only for a whole buffer in one texture, which this back end never makes
    kind: i32,
    shift: u32,
    mask: u32,
    swap: u32,
    reach: f32,
    weights: mat4x4f,
}

struct Constants {
    fetches: array<Fetch, 4>,
    texel_sizes: array<vec4f, 4>,
}

// The part of a fetch that every pixel needs.
struct Sampling {
    walk: vec4f,  // where samples blur, the start counts from a sample's centre
    bounds: vec4f,
    texel: vec4f,  // its size, then 1 if samples blur
    weights: mat4x4f,
}

@group(0) @binding(0) var<uniform> constants: Constants;
@group(0) @binding(1) var texture_0: texture_2d<u32>;
@group(0) @binding(2) var texture_1: texture_2d<u32>;
@group(0) @binding(3) var texture_2: texture_2d<u32>;
@group(0) @binding(4) var texture_3: texture_2d<u32>;
@group(0) @binding(5) var plain: sampler;

fn read_sampling(index: u32) -> Sampling {
    let fetch = constants.fetches[index];
    let blurs = f32(fetch.kind != NEAREST);
    let walk = fetch.walk - blurs * vec4f(0.5, 0.5, 0.0, 0.0);
    return Sampling(walk, vec4f(fetch.bounds), vec4f(constants.texel_sizes[index].xy, blurs, 0.0), fetch.weights);
}

@vertex
fn place(@location(0) position: vec2f, @location(1) from_anchor: vec2f, @location(2) base: vec4f) -> Corner {
    return make_corner(vec4f(position, 0.0, 1.0), from_anchor, base);
}

fn codes_in(stored: vec4u, fetch: Fetch) -> vec4f {
    var words = stored;
    if FIELDS == 1 {
        let swapped = (words >> vec4u(8u)) | ((words & vec4u(255u)) << vec4u(8u));
        words = (select(words, swapped, fetch.swap != 0u) >> vec4u(fetch.shift)) & vec4u(fetch.mask);
    }
    return vec4f(vec4i(words));
}

fn lanes_in(texel: vec4u, fetch: Fetch, paired: bool) -> vec4f {
    return codes_in(select(texel, vec4u(texel.x & 255u, texel.x >> 8u, 0u, 0u), paired), fetch);
}

fn load(source: texture_2d<u32>, sampling: Sampling, fetch: Fetch, paired: bool, index: vec2f) -> vec4f {
    let inside = vec2i(clamp(index, sampling.bounds.xy, sampling.bounds.zw));
    let texel = vec2i(fetch.offset + inside.x * fetch.stride, inside.y);
    return lanes_in(textureLoad(source, texel, 0), fetch, paired);
}

// The weight of a sample at a distance of x, in units of the kernel's radius.
fn wide_weight(x: f32) -> f32 {
    if WIDE == BICUBIC {
        let d = 2.0 * min(x, 1.0);
        return select(((2.5 - 0.5 * d) * d - 4.0) * d + 2.0, (1.5 * d - 2.5) * d * d + 1.0, d < 1.0);
    }
    // Near zero a series, since a GPU's sine is only accurate in absolute terms.
    let angle = PI * clamp(x, 1e-6, 1.0);
    let lobes = sin(3.0 * angle) * sin(angle) / (3.0 * angle * angle);
    return select(lobes, 1.0 - angle * angle * (5.0 / 3.0), angle < 0.1);
}

// No branch depends on the constant block alone: Mesa's lavapipe would compile afresh for every draw.
fn filtered(source: texture_2d<u32>, sampling: Sampling, fetch: Fetch, paired: bool, at: vec2f) -> vec4f {
    let blurs = sampling.texel.z;
    if WIDE != 0 {
        let along = vec2f(f32(PREPASS), f32(1 - PREPASS));
        let position = at + 0.5 * blurs;
        let center = dot(position, along);
        var sum = vec4f(0.0);
        var total = 0.0;
        for (var tap = floor(center - fetch.reach + 0.5); tap <= center + fetch.reach - 0.5; tap += 1.0) {
            let weight = select(1.0, wide_weight(abs(tap + 0.5 - center) / fetch.reach), blurs > 0.0);
            sum += weight * load(source, sampling, fetch, paired, floor(position) * along.yx + tap * along);
            total += weight;
        }
        return sum / total;
    }
    let corner = floor(at);
    let part = (at - corner) * blurs;
    var codes = load(source, sampling, fetch, paired, corner);
    if part.x + part.y > 0.0 {
        let right = load(source, sampling, fetch, paired, corner + vec2f(1.0, 0.0));
        let below = load(source, sampling, fetch, paired, corner + vec2f(0.0, 1.0));
        let opposite = load(source, sampling, fetch, paired, corner + 1.0);
        codes = mix(mix(codes, right, part.x), mix(below, opposite, part.x), part.y);
    }
    return codes;
}

fn blended(taps: vec4f, part: vec2f) -> f32 {
    let rows = taps.wx + (taps.zy - taps.wx) * part.x;
    return rows.x + (rows.y - rows.x) * part.y;
}

// What `filtered` gives, where samples lie side by side, with one read for a lane's four taps.
fn gathered(
    source: texture_2d<u32>, sampling: Sampling, fetch: Fetch, paired: bool,
    at: vec2f, lanes: i32, unfiltered: bool,
) -> vec4f {
    let inside = clamp(at, sampling.bounds.xy, sampling.bounds.zw);
    if unfiltered {
        return lanes_in(textureLoad(source, vec2i(inside), 0), fetch, paired);
    }
    let corner = floor(inside);
    let part = (inside - corner) * sampling.texel.z;
    let between = (corner + 1.0) * sampling.texel.xy;
    let taps = textureGather(0, source, plain, between);
    var codes = vec4f(blended(codes_in(select(taps, taps & vec4u(255u), paired), fetch), part), 0.0, 0.0, 0.0);
    if paired {
        codes.y = blended(codes_in(taps >> vec4u(8u), fetch), part);
    } else if lanes > 1 {
        codes.y = blended(codes_in(textureGather(1, source, plain, between), fetch), part);
    }
    return codes;
}

// `index` and `lanes` are constants, so the compiler drops the work that this fetch does not need.
fn share(source: texture_2d<u32>, corner: Corner, index: u32, lanes: i32) -> vec4f {
    let fetch = constants.fetches[index];
    let sampling = sampling_at(corner, select(index, 1u, TWINS == 1 && index == 2u));
    let weights = sampling_at(corner, index).weights;
    let at = sampling.walk.xy + floor(corner.from_anchor) * sampling.walk.zw;
    let paired = ((u32(PAIRED) >> index) & 1u) == 1u;
    var codes: vec4f;
    if ((u32(GATHER) >> index) & 1u) == 1u {
        codes = gathered(source, sampling, fetch, paired, at, lanes, UNFILTERED == 1 && index == 0u);
    } else {
        codes = filtered(source, sampling, fetch, paired, at);
    }
    var sum = weights[0] * codes.x;
    if lanes > 1 {
        sum += weights[1] * codes.y;
    }
    if lanes > 2 {
        sum += weights[2] * codes.z + weights[3] * codes.w;
    }
    return sum;
}

@fragment
fn shade(corner: Corner) -> @location(0) Output {
    var sum = corner.base;
    if LANES_0 > 0 {
        sum += share(texture_0, corner, 0u, LANES_0);
    }
    if LANES_1 > 0 {
        sum += share(texture_1, corner, 1u, LANES_1);
    }
    if LANES_2 > 0 {
        sum += share(texture_2, corner, 2u, LANES_2);
    }
    if LANES_3 > 0 {
        sum += share(texture_3, corner, 3u, LANES_3);
    }
    if PREPASS == 1 {
        return Output(clamp(sum + 0.5, vec4f(0.0), vec4f(65535.0)));
    }
    return Output(saturate(sum));
}
