"""The pixel rules of docs/pixels.md in plain float64. It is slow, and shares no code with the planner."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

KR_KB = {
    "bt601": (0.299, 0.114),
    "bt709": (0.2126, 0.0722),
    "bt2020": (0.2627, 0.0593),
    "smpte240m": (0.212, 0.087),
    "fcc": (0.30, 0.11),
}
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


def decode(picture, codes):
    """R, G, B and A from 0 to 1."""
    depths = {component.name: component.depth for component in picture.format.components}
    untagged = "limited" if "u" in codes and not picture.format.name.startswith("yuvj") else "full"
    full = picture.options.get("range", untagged) == "full"

    def level(name):
        n = depths[name]
        return codes[name] / (2**n - 1) if full else (codes[name] - 16 * 2 ** (n - 8)) / (219 * 2 ** (n - 8))

    def difference(name):
        n = depths[name]
        return (codes[name] - 2 ** (n - 1)) / (2**n - 1 if full else 224 * 2 ** (n - 8))

    if "r" in codes:
        red, green, blue = level("r"), level("g"), level("b")
    elif "u" in codes:
        high_definition = max(picture.size) >= 1280 or min(picture.size) > 576
        kr, kb = KR_KB[picture.options.get("matrix", "bt709" if high_definition else "bt601")]
        red = level("y") + 2 * (1 - kr) * difference("v")
        blue = level("y") + 2 * (1 - kb) * difference("u")
        green = (level("y") - kr * red - kb * blue) / (1 - kr - kb)
    else:
        red = green = blue = level("y")
    alpha = codes["a"] / (2 ** depths["a"] - 1) if "a" in codes else np.ones_like(red)
    return np.clip(np.stack([red, green, blue, alpha], axis=-1), 0, 1)


def render(picture, size=None, *, filter="bilinear", background=(0, 0, 0), opaque=True, bias=None, **view):
    """Rounded RGBA. `view` is fit, zoom and pan; unless `opaque`, alpha passes through."""
    size = size or picture.display_size
    rect = picture_rect(picture.display_size, size, **view)
    columns, rows = (np.arange(max(0, rect[i]), min(size[i], rect[i] + rect[i + 2])) for i in (0, 1))
    out = np.empty((size[1], size[0], 4))
    out[...] = (*background, 255)
    if len(columns) and len(rows):
        codes = {
            component.name: sample(
                picture, component, rect, columns, rows, filter, bias or (1 / 128, 1 / 128)
            )
            for component in picture.format.components
        }
        rgba = 255 * decode(picture, codes)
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
