"""The pixel rules of docs/pixels.md in plain float64. It is slow, and shares no code with the planner."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

KR_KB = {
    "bt601": (0.299, 0.114),
    "bt709": (0.2126, 0.0722),
    "bt2020": (0.2627, 0.0593),
    "smpte240m": (0.212, 0.087),
    "fcc": (0.30, 0.11),
}
PRIMARIES = {  # x and y of red, green, blue and white
    "bt709": ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06), (0.3127, 0.329)),
    "bt2020": ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046), (0.3127, 0.329)),
    "p3": ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06), (0.3127, 0.329)),
    "dcip3": ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06), (0.314, 0.351)),
}
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
BT709_LUMA = (0.2126, 0.7152, 0.0722)
LOOK = ("tonemap", "levels", "colormap", "brightness", "contrast", "saturation", "gamma")
CO_SITED = {"left": "x", "center": "", "topleft": "xy", "top": "y"}


@dataclass
class Picture:
    """Known codes for each component of a row of the format table, and the frame options to read them by."""

    format: object
    size: tuple
    codes: dict
    options: dict = field(default_factory=dict)

    @property
    def crop(self):
        return self.options.get("crop", (0, 0, *self.size))

    @property
    def display_size(self):
        width = max(1, half_up(self.crop[2] * Fraction(self.options.get("pixel_aspect", 1))))
        return (self.crop[3], width) if self.options.get("rotation", 0) % 180 else (width, self.crop[3])


def half_up(value):
    return math.floor(value + Fraction(1, 2))


def picture_rect(shown, target, fit="contain", zoom=1, pan=(0.5, 0.5)):
    ratios = [Fraction(room, side) for room, side in zip(target, shown, strict=True)]
    scales = {"contain": [min(ratios)] * 2, "cover": [max(ratios)] * 2, "stretch": ratios, "none": [1, 1]}[
        fit
    ]
    fitted = [max(1, half_up(side * scale)) for side, scale in zip(shown, scales, strict=True)]
    sides = [max(1, half_up(side * Fraction(str(zoom)))) for side in fitted]
    corner = [math.floor(Fraction(target[i], 2) - Fraction(str(pan[i])) * sides[i]) for i in (0, 1)]
    return (*corner, *sides)


def kernel(filter, x):
    x = np.abs(x)
    if filter == "bilinear":
        return np.maximum(0, 1 - x)
    if filter == "bicubic":
        inner, outer = 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2
        return np.select([x <= 1, x < 2], [inner, outer])
    return np.where(x < 3, np.sinc(x) * np.sinc(x / 3), 0)


def resample_rows(codes, positions, per_pixel, low, length, subsampling, co_sited, filter, bias):
    """The rows of `codes` at these picture positions."""
    if filter == "nearest":
        luma = np.clip(np.floor(positions + bias).astype(int), low, low + length - 1)
        return codes[luma // subsampling]
    centres = (positions - 0.5) / subsampling + 0.5 if co_sited else positions / subsampling
    widening = 1 if filter == "bilinear" else max(1, per_pixel / subsampling)
    reach = math.ceil({"bilinear": 1, "bicubic": 2, "lanczos": 3}[filter] * widening)
    total, weight_sum = 0, 0
    for tap in range(-reach, reach + 1):
        index = np.floor(centres).astype(int) + tap
        weight = kernel(filter, (index + 0.5 - centres) / widening)[:, None]
        total = total + weight * codes[np.clip(index, low // subsampling, (low + length - 1) // subsampling)]
        weight_sum = weight_sum + weight
    return total / weight_sum


def sample(picture, component, rect, columns, rows, filter, bias):
    """One component's codes at the centres of these output columns and rows."""
    options = picture.options
    codes = picture.codes[component.name].astype(np.float64)
    if options.get("flip"):
        codes = codes[::-1]
    # As fractions of the shown picture; then undo the mirror, and the rotation a quarter turn at a time.
    u, v = (columns + 0.5 - rect[0]) / rect[2], (rows + 0.5 - rect[1]) / rect[3]
    u_pixels, v_pixels = rect[2:]
    if options.get("mirror"):
        u = 1 - u
    turns = options.get("rotation", 0) // 90
    for _ in range(turns):
        u, v, u_pixels, v_pixels = v, 1 - u, v_pixels, u_pixels
    x, y, width, height = picture.crop
    sited = CO_SITED[options.get("siting", "center" if picture.format.name.startswith("yuvj") else "left")]
    across, down = component.subsampling
    codes = resample_rows(
        codes, y + v * height, height / v_pixels, y, height, down, "y" in sited, filter, bias[1]
    )
    codes = resample_rows(
        codes.T, x + u * width, width / u_pixels, x, width, across, "x" in sited, filter, bias[0]
    )
    return codes if turns % 2 else codes.T


def to_xyz(primaries):
    red, green, blue, white = (np.array([x, y, 1 - x - y]) / y for x, y in PRIMARIES[primaries])
    columns = np.stack([red, green, blue], axis=1)
    return columns @ np.diag(np.linalg.inv(columns) @ white)


def to_bt709(light, primaries):
    cones = [BRADFORD @ to_xyz(name) @ np.ones(3) for name in (primaries, "bt709")]
    adaptation = np.linalg.inv(BRADFORD) @ np.diag(cones[1] / cones[0]) @ BRADFORD
    return light @ (np.linalg.inv(to_xyz("bt709")) @ adaptation @ to_xyz(primaries)).T


def pq_to_nits(signal):
    power = signal ** (1 / 78.84375)
    return 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (
        1 / 0.1593017578125
    )


def nits_to_pq(nits):
    power = (nits / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg_to_nits(signal, primaries):
    a = 0.17883277
    b, c = 1 - 4 * a, 0.5 - a * math.log(4 * a)
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
    return 1000 * scene * (scene @ to_xyz(primaries)[1])[..., None] ** 0.2


def knee_nits(peak):
    return pq_to_nits(1.5 * nits_to_pq(203) - 0.5 * nits_to_pq(peak))


def rolled_off(nits, peak):
    knee = knee_nits(peak)

    def shoulder(x):
        part, slope = (np.clip(x, knee, peak) - knee) / (peak - knee), (peak - knee) / (203 - knee)
        mobius = part / (part + (1 - part) * 0.7 / (slope - 0.3))
        return np.minimum(x, knee) + (203 - knee) * (0.3 * part + 0.7 * mobius)

    largest = np.maximum(nits.max(axis=-1, keepdims=True), 1e-9)
    return (shoulder(nits) + nits * shoulder(largest) / largest) / 2


def tone_mapped(rgb, options):
    transfer = options.get("transfer")
    hdr = transfer in ("pq", "hlg")
    primaries, signal = options.get("primaries", "bt2020" if hdr else "bt709"), np.clip(rgb, 0, 1)
    primaries = primaries if primaries in PRIMARIES else "bt709"
    if hdr:
        nits = pq_to_nits(signal) if transfer == "pq" else hlg_to_nits(signal, primaries)
        peak = options.get("peak") or 1000
        light = (rolled_off(nits, peak) if peak > 203 else np.minimum(nits, 203)) / 203
    elif transfer == "linear":
        light = rgb
    elif primaries != "bt709":
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    else:
        return rgb
    light = np.clip(to_bt709(light, primaries), 0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def matrixed(picture, codes, levels=None):
    """R'G'B' before any clipping."""
    options = picture.options
    depths = {component.name: component.depth for component in picture.format.components}
    untagged = "limited" if "u" in codes and not picture.format.name.startswith("yuvj") else "full"
    full = options.get("range", untagged) == "full"

    def black_and_white(name):
        n = depths[name]
        return (0, 1) if n == 32 else (0, 2**n - 1) if full else (16 * 2 ** (n - 8), 235 * 2 ** (n - 8))

    def level(name):
        # Levels count in the codes of green, where the channels differ in depth.
        share = (2 ** depths[name] - 1) / (2 ** depths.get("g", depths[name]) - 1)
        low, high = (levels[0] * share, levels[1] * share) if levels else black_and_white(name)
        return (codes[name] - low) / (high - low)

    def difference(name):
        n, (black, white) = depths[name], black_and_white("y")
        gain = (white - black) / (levels[1] - levels[0]) if levels else 1
        return gain * (codes[name] - 2 ** (n - 1)) / (2**n - 1 if full else 224 * 2 ** (n - 8))

    if "r" in codes:
        return np.stack([level("r"), level("g"), level("b")], axis=-1)
    if "u" not in codes:
        return np.stack([level("y")] * 3, axis=-1)
    hdr = options.get("transfer") in ("pq", "hlg")
    high_definition = max(picture.size) >= 1280 or min(picture.size) > 576
    matrix = options.get("matrix", "bt2020" if hdr else "bt709" if high_definition else "bt601")
    y, u, v = level("y"), difference("u"), difference("v")
    if matrix == "ycgco":
        return np.stack([y - u + v, y + u, y - u - v], axis=-1)
    if matrix == "derived":
        kr, _, kb = to_xyz(options.get("primaries", "bt2020" if hdr else "bt709"))[1]
    else:
        kr, kb = KR_KB[matrix]
    red, blue = y + 2 * (1 - kr) * v, y + 2 * (1 - kb) * u
    return np.stack([red, (y - kr * red - kb * blue) / (1 - kr - kb), blue], axis=-1)


def decode(
    picture, codes, tonemap=True, levels=None, colormap=None, brightness=0, contrast=1, saturation=1, gamma=1
):
    """R, G, B and A from 0 to 1. `colormap` is (N, 3) colours from 0 to 255."""
    rgb = matrixed(picture, codes, levels)
    if tonemap:
        rgb = tone_mapped(rgb, picture.options)
    rgb = (rgb - 0.5) * contrast + 0.5 + brightness
    luma = (rgb @ BT709_LUMA)[..., None]
    rgb = np.clip(luma + saturation * (rgb - luma), 0, 1) ** (1 / gamma)
    if colormap is not None:
        steps = np.linspace(0, 1, len(colormap))
        rgb = np.stack([np.interp(rgb @ BT709_LUMA, steps, c) / 255 for c in np.transpose(colormap)], axis=-1)
    alpha = np.ones(rgb.shape[:-1])
    if "a" in codes:
        depth = picture.format.alpha.depth
        alpha = np.clip(codes["a"] / (1 if depth == 32 else 2**depth - 1), 0, 1)
    return np.concatenate([rgb, alpha[..., None]], axis=-1)


def sample_known(picture, component, *where):
    """As `sample`, with NaN taps dropped; NaN where the nearest sample is."""
    codes = picture.codes[component.name]
    if codes.dtype.kind != "f":
        return sample(picture, component, *where)

    def of(values, *where):
        return sample(replace(picture, codes={component.name: values}), component, *where)

    known = ~np.isnan(codes)
    means = of(np.where(known, codes.clip(-1e30, 1e30), 0), *where) / np.maximum(of(known, *where), 1e-6)
    return np.where(of(known, *where[:3], "nearest", where[4]), means, np.nan)


def render(picture, size=None, *, filter="bilinear", background=(0, 0, 0), opaque=True, bias=None, **view):
    """Rounded RGBA. `view` is fit, zoom, pan and those of `LOOK`; unless `opaque`, alpha passes through."""
    size = size or picture.display_size
    look = {name: view.pop(name) for name in LOOK if name in view}
    rect = picture_rect(picture.display_size, size, **view)
    columns, rows = (np.arange(max(0, rect[i]), min(size[i], rect[i] + rect[i + 2])) for i in (0, 1))
    out = np.empty((size[1], size[0], 4))
    out[...] = (*background, 255)
    if len(columns) and len(rows):
        where = (rect, columns, rows, filter, bias or (1 / 128, 1 / 128))
        codes = {c.name: sample_known(picture, c, *where) for c in picture.format.components}
        rgba = 255 * decode(picture, codes, **look)
        rgba[np.isnan(list(codes.values())).any(axis=0)] = (*background, 255)
        area = out[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if opaque:
            alpha = rgba[..., 3:] / 255
            area[..., :3] = alpha * rgba[..., :3] + (1 - alpha) * area[..., :3]
        else:
            area[...] = rgba
    return np.floor(out + 0.5).astype(np.uint8)


def errors(drawn, picture, size=None, **how):
    """Each value's distance from the reference, in levels. `drawn` is RGB or RGBA."""

    def distance(bias):
        expected = render(picture, size, bias=bias, **how)[..., : drawn.shape[2]]
        assert drawn.shape == expected.shape
        return np.abs(drawn.astype(int) - expected)

    found = distance(None)
    if how.get("filter") == "nearest" and found.max() > 1:  # within 1/256 of a step either sample passes
        near = (1 / 128 - 1 / 256, 1 / 128 + 1 / 256)
        for other in (distance((x, y)) for x in near for y in near):
            found = np.where(
                other.max(axis=2, keepdims=True) < found.max(axis=2, keepdims=True), other, found
            )
    return found
