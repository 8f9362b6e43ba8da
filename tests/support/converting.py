"""The rules of docs/output.md in plain float64, on top of the reference. It shares no code with yuvkit."""

import numpy as np

from support import reference
from support.reference import CO_SITED, KR_KB


def scale_of(name, depth, full):
    """The code of zero, and the codes from there to one."""
    if full:
        return 2 ** (depth - 1) * (name in "uv"), 2**depth - 1
    return (128 if name in "uv" else 16) * 2 ** (depth - 8), (224 if name in "uv" else 219) * 2 ** (depth - 8)


def to_rgb(values, matrix):
    if "r" in values:
        return values["r"], values["g"], values["b"]
    if "u" not in values:
        return (values["y"],) * 3
    kr, kb = KR_KB[matrix]
    red, blue = values["y"] + 2 * (1 - kr) * values["v"], values["y"] + 2 * (1 - kb) * values["u"]
    return red, (values["y"] - kr * red - kb * blue) / (1 - kr - kb), blue


def from_rgb(name, rgb, matrix):
    if name in "rgb":
        return rgb["rgb".index(name)]
    kr, kb = KR_KB[matrix]
    luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2]
    return {"y": luma, "u": (rgb[2] - luma) / (2 - 2 * kb), "v": (rgb[0] - luma) / (2 - 2 * kr)}[name]


def reduced(rows, ratio, offset):
    """Every `ratio` rows into one that lies `offset` rows below the first of them."""
    total = 0
    for tap in range(-ratio, 2 * ratio):
        weight = max(0, 1 - abs(tap - offset) / ratio) / ratio
        total = total + weight * rows[np.clip(np.arange(0, len(rows), ratio) + tap, 0, len(rows) - 1)]
    return total


def on_grid(picture, component, size, subsampling, siting, filter):
    """A component of a picture that is stretched to `size`, on a grid with this subsampling."""
    own = component.subsampling[:: -1 if picture.options.get("rotation", 0) % 180 else 1]
    scaled = [min(pair) for pair in zip(own, subsampling, strict=True)]
    centred = [axis not in CO_SITED[siting] for axis in "xy"]
    # In units of the grid's own samples, so that wide filters widen by its step.
    rect = (0, 0, *(side / n for side, n in zip(size, scaled, strict=True)))
    columns, rows = (
        np.arange(-(-side // n)) + (0 if middle else 0.5 / n - 0.5)
        for side, n, middle in zip(size, scaled, centred, strict=True)
    )
    codes = reference.sample(picture, component, rect, columns, rows, filter, (1 / 128, 1 / 128))
    for axis in (0, 1):
        ratio = subsampling[axis] // scaled[axis]
        codes = reduced(codes.T, ratio, (ratio - 1) / 2 * centred[axis])
    return codes


def expected(picture, source, result, filter="bilinear"):
    """The unrounded codes of `result`, from an opaque picture. The two frames give only their tags."""
    codes = {}
    for component in result.format.components:
        values = {}
        for part in picture.format.components:
            zero, span = scale_of(part.name, part.depth, source.range == "full" or part.name == "a")
            sampled = on_grid(picture, part, result.size, component.subsampling, result.siting, filter)
            values[part.name] = (sampled - zero) / span
        if component.name == "a":
            value = values.get("a", np.ones(result.size[::-1]))
        else:
            matrix = result.matrix or source.matrix or "bt601"
            value = from_rgb(component.name, to_rgb(values, source.matrix), matrix)
        zero, span = scale_of(
            component.name, component.depth, result.range == "full" or component.name == "a"
        )
        codes[component.name] = np.clip(zero + span * value, 0, 2**component.depth - 1)
    return codes


def worst_error(result, codes):
    """In codes, from the unrounded values: 0.5 is perfect."""
    return max(np.abs(result.component(name) - values).max() for name, values in codes.items())
