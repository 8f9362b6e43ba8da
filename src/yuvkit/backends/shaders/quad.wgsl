// One pass of scene/lowering.py. Ahead of this go the constants of `Variant.switches` in modern.py, and the
// type `Output`: vec4u in a prepass, else vec4f.

const NEAREST = 0;
const BICUBIC = 2;
const PI = 3.14159265;

struct Fetch {
    start: vec2f,
    step: vec2f,
    first: vec2i,
    last: vec2i,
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

@group(0) @binding(0) var<uniform> fetches: array<Fetch, 4>;
@group(0) @binding(1) var texture_0: texture_2d<u32>;
@group(0) @binding(2) var texture_1: texture_2d<u32>;
@group(0) @binding(3) var texture_2: texture_2d<u32>;
@group(0) @binding(4) var texture_3: texture_2d<u32>;
@group(0) @binding(5) var unfiltered: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) from_anchor: vec2f,
    @location(1) @interpolate(flat) base: vec4f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) from_anchor: vec2f, @location(2) base: vec4f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), from_anchor, base);
}

fn codes_in(stored: vec4u, fetch: Fetch) -> vec4f {
    var words = stored;
    if FIELDS == 1 {
        let swapped = (words >> vec4u(8u)) | ((words & vec4u(255u)) << vec4u(8u));
        words = (select(words, swapped, fetch.swap != 0u) >> vec4u(fetch.shift)) & vec4u(fetch.mask);
    }
    return vec4f(vec4i(words));
}

fn load(source: texture_2d<u32>, fetch: Fetch, index: vec2i) -> vec4f {
    let inside = clamp(index, fetch.first, fetch.last);
    return codes_in(textureLoad(source, vec2i(fetch.offset + inside.x * fetch.stride, inside.y), 0), fetch);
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
fn filtered(source: texture_2d<u32>, fetch: Fetch, pixel: vec2f) -> vec4f {
    let at = fetch.start + pixel * fetch.step;
    let blurs = fetch.kind != NEAREST;
    if WIDE != 0 {
        let along = vec2f(f32(PREPASS), f32(1 - PREPASS));
        let center = dot(at, along);
        var sum = vec4f(0.0);
        var total = 0.0;
        for (var tap = floor(center - fetch.reach + 0.5); tap <= center + fetch.reach - 0.5; tap += 1.0) {
            let weight = select(1.0, wide_weight(abs(tap + 0.5 - center) / fetch.reach), blurs);
            sum += weight * load(source, fetch, vec2i(floor(at) * along.yx + tap * along));
            total += weight;
        }
        return sum / total;
    }
    let from_center = select(floor(at), at - 0.5, blurs);
    let index = vec2i(floor(from_center));
    let part = fract(from_center);
    var codes = load(source, fetch, index);
    if part.x + part.y > 0.0 {
        let above = mix(codes, load(source, fetch, index + vec2i(1, 0)), part.x);
        let below = mix(load(source, fetch, index + vec2i(0, 1)), load(source, fetch, index + 1), part.x);
        codes = mix(above, below, part.y);
    }
    return codes;
}

// What `filtered` gives, where samples lie side by side, with one read for a lane's four taps.
fn gathered(source: texture_2d<u32>, fetch: Fetch, lanes: i32, pixel: vec2f) -> vec4f {
    let at = fetch.start + pixel * fetch.step;
    let from_center = clamp(select(floor(at), at - 0.5, fetch.kind != NEAREST), vec2f(fetch.first), vec2f(fetch.last));
    let part = fract(from_center);
    let rest = 1.0 - part;
    let between = (floor(from_center) + 1.0) / vec2f(textureDimensions(source));
    let taps = vec4f(rest.x * part.y, part.x * part.y, part.x * rest.y, rest.x * rest.y);
    var codes = vec4f(dot(taps, codes_in(textureGather(0, source, unfiltered, between), fetch)), 0.0, 0.0, 0.0);
    if lanes > 1 {
        codes.y = dot(taps, codes_in(textureGather(1, source, unfiltered, between), fetch));
    }
    return codes;
}

// `index` and `lanes` are constants, so the compiler drops the work that this fetch does not need.
fn share(source: texture_2d<u32>, index: u32, lanes: i32, pixel: vec2f) -> vec4f {
    let fetch = fetches[index];
    var codes: vec4f;
    if ((u32(GATHER) >> index) & 1u) == 1u {
        codes = gathered(source, fetch, lanes, pixel);
    } else {
        codes = filtered(source, fetch, pixel);
    }
    var sum = fetch.weights[0] * codes.x;
    if lanes > 1 {
        sum += fetch.weights[1] * codes.y;
    }
    if lanes > 2 {
        sum += fetch.weights[2] * codes.z + fetch.weights[3] * codes.w;
    }
    return sum;
}

@fragment
fn shade(corner: Corner) -> @location(0) Output {
    let pixel = floor(corner.from_anchor);
    var sum = corner.base;
    if LANES_0 > 0 {
        sum += share(texture_0, 0u, LANES_0, pixel);
    }
    if LANES_1 > 0 {
        sum += share(texture_1, 1u, LANES_1, pixel);
    }
    if LANES_2 > 0 {
        sum += share(texture_2, 2u, LANES_2, pixel);
    }
    if LANES_3 > 0 {
        sum += share(texture_3, 3u, LANES_3, pixel);
    }
    if PREPASS == 1 {
        return Output(clamp(sum + 0.5, vec4f(0.0), vec4f(65535.0)));
    }
    return Output(saturate(sum));
}
