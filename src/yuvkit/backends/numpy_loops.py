"""The `Host` pixel loops in NumPy: slow but exact, for installs where no C compiler was at hand."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.interface import Image
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Component
from yuvkit.picture.samples import read_codes
from yuvkit.scene.filters import Taps, taps
from yuvkit.scene.quad import HUGE_SAMPLE, Channel, Quad, Shading
from yuvkit.scene.stages import apply_stages

NAME = "numpy"
_STRIP_PIXELS = 1 << 16  # keeps the floating-point temporaries small


def description() -> str:
    return f"NumPy {np.__version__}"


def paint(quads: list[Quad], image: Image, order: str, threads: int | None) -> None:
    for (x, y, width, height), anchor, shading, pixels in quads:
        target = image[y : y + height, x : x + width]
        left, top = x - anchor[0], y - anchor[1]
        if shading.transposed:
            target, left, top = target.transpose(1, 0, 2), top, left
        columns = slice(left, left + target.shape[1])
        strip = max(1, _STRIP_PIXELS // target.shape[1])
        for row in range(0, len(target), strip):
            part = target[row : row + strip]
            rows = slice(top + row, top + row + len(part))
            rgb, alpha = shade(shading, pixels.planes if pixels else (), columns, rows)
            _store(rgb, alpha, shading.blend, part, order)


def shade(shading: Shading, planes: Planes, columns: slice, rows: slice) -> tuple[NDArray[Any], Any]:
    """R, G and B along the first axis, and alpha, all from 0 to 1, before any transposing."""
    rgb, alpha = _colors(shading, _sample(shading, planes, columns, rows))
    if shading.color and shading.color[0].floats:
        missing = _missing(shading, planes, columns, rows)
        rgb = np.where(missing, np.reshape(shading.missing[:3], (3, 1, 1)) / 255, rgb)
        alpha = np.where(missing, shading.missing[3] / 255, alpha)
    return rgb, alpha


def _taps(shading: Shading) -> list[tuple[Taps, Taps]]:
    across, down = shading.size[::-1] if shading.transposed else shading.size
    return [(taps(shading.filter, c.x, across), taps(shading.filter, c.y, down)) for c in shading.channels]


def _sample(shading: Shading, planes: Planes, columns: slice, rows: slice) -> list[NDArray[Any]]:
    return [
        _resample(
            planes, channel, Taps(x.first[columns], x.weights[columns]), Taps(y.first[rows], y.weights[rows])
        )
        for channel, (x, y) in zip(shading.channels, shading.derive(_taps), strict=True)
    ]


def _resample(planes: Planes, channel: Channel, x: Taps, y: Taps) -> NDArray[Any]:
    top, bottom = y.first.min(), y.first.max() + y.weights.shape[1]
    codes = read_codes(planes[channel.component.plane][top:bottom], channel.component, channel.x.last + 1)

    def filtered(values: NDArray[Any]) -> NDArray[Any]:
        return weigh(weigh(values, y.first - top, y.weights, axis=0), x.first, x.weights, axis=1)

    if not channel.floats:
        return filtered(codes)
    known = ~np.isnan(codes)
    sums = filtered(np.where(known, codes.clip(-HUGE_SAMPLE, HUGE_SAMPLE), 0))
    return sums if known.all() else np.asarray(sums / np.maximum(filtered(known), 1e-6))


def _missing(shading: Shading, planes: Planes, columns: slice, rows: slice) -> NDArray[np.bool_]:
    _, x, y = shading.color[0]
    across = taps("nearest", shading.nearest(x), columns.stop).first[columns]
    down = taps("nearest", shading.nearest(y), rows.stop).first[rows]
    nearest = [
        read_codes(planes[c.component.plane][down], c.component, x.last + 1)[:, across]
        for c in shading.channels
    ]
    return np.asarray(np.isnan(nearest).any(axis=0))


def weigh(codes: NDArray[Any], first: NDArray[np.intp], weights: NDArray[Any], axis: int) -> NDArray[Any]:
    if weights.shape[1] == 1:
        return codes.take(first, axis)
    total: NDArray[Any] = np.zeros((), np.float32)
    for tap, weight in enumerate(weights.T.astype(np.float32)):
        total = total + codes.take(first + tap, axis) * np.expand_dims(weight, 1 - axis)
    return total


def _colors(shading: Shading, codes: list[NDArray[Any]]) -> tuple[NDArray[Any], Any]:
    codes = [code.astype(np.float32, copy=False) for code in codes]
    alpha: Any = shading.opacity
    if shading.alpha is not None:
        alpha = alpha * np.clip(codes.pop() / shading.alpha.largest_code, 0, 1)
    rgb = np.empty((3, *(codes[0].shape if codes else (1, 1))), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):  # floats may be huge; the stages clip them
        for plane, row in zip(rgb, shading.transform, strict=True):
            plane[...] = sum((gain * code for gain, code in zip(row, codes, strict=False) if gain), row[3])
        return apply_stages(rgb, shading.stages), alpha


def _store(rgb: NDArray[Any], alpha: Any, blend: bool, target: Image, order: str) -> None:
    for name, plane in zip("rgb", rgb, strict=True):
        below, level = target[..., order.index(name)], 255 * plane
        below[...] = (alpha * level + (1 - alpha) * below if blend else level) + 0.5
    if "a" in order and not blend:
        target[..., 3] = 255 * alpha + 0.5


def address(array: NDArray[Any]) -> int:
    return array.ctypes.data


def copy_plane(target: NDArray[Any], source: NDArray[Any]) -> None:
    target[...] = source


def stage(memory: memoryview, places: list[tuple[NDArray[Any], int, int]]) -> None:
    for words, offset, pitch in places:
        np.ndarray(words.shape, words.dtype, memory, offset, (pitch, words.itemsize))[...] = words


def unpack(target: NDArray[Any], plane: NDArray[Any], component: Component) -> None:
    target[...] = read_codes(plane, component, target.shape[1])
