"""From a Bayer mosaic to RGB: black level, white balance, and the filters of Malvar, He and Cutler (2004).

The arithmetic is that of core/decode/loops.h, and the NumPy form gives the same bits.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.c_core import c_core
from yuvkit.picture.format_names import find_format
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import MOST_GAIN, FrameSpec

_WHITE = 16383
_MEASURED_SIDE = 96  # groups of 2x2 pixels across and down, for automatic white balance
_CLIPPED = 0.98  # of full scale

Words = NDArray[np.uint16]


def demosaiced_format(spec: FrameSpec) -> PixelFormat:
    """Bytes where nothing will magnify their rounding, and otherwise words with fraction bits."""
    if spec.format.depth == 8 and spec.transfer is None and spec.primaries is None and spec.range == "full":
        return find_format("bgr0")
    words, depth = find_format("gbrp16le"), spec.format.depth
    if depth == 16:
        return words
    return replace(words, name=f"{words}:from{depth}", aliases=(), code_scale=65535 / (2**depth - 1))


def demosaic(planes: Planes, spec: FrameSpec, format: PixelFormat, threads: int | None) -> Planes:
    source, raw, order = planes[0], spec.format.components[0], str(spec.format.mosaic)
    if not source.dtype.isnative or source.strides[1] != source.itemsize:
        (source,) = reused_planes(find_format("gray16le" if source.itemsize == 2 else "gray"), spec.size)
        source[...] = planes[0]
    gains = white_balance(planes[0], spec)
    balances = _balances(
        order, raw.depth, _black_levels(spec), gains, 255 << 6 if format.depth == 8 else _WHITE
    )
    targets, (red_y, red_x) = reused_planes(format, spec.size), divmod(order.index("r"), 2)
    rgb = targets if len(targets) == 1 else tuple(targets[component.plane] for component in format.components)
    if core := c_core():
        where = (raw.depth, raw.places[0][1]), (red_x, red_y)
        core._core.demosaic(rgb, source, *where, balances.tobytes(), core.thread_count(threads))
    else:
        codes = read_codes(source, raw, spec.size[0]).astype(np.uint16) << 16 - raw.depth
        _interpolate(rgb, _balanced(codes, balances), order)
    return targets


def white_balance(plane: NDArray[Any], spec: FrameSpec) -> tuple[float, ...]:
    """Gains for red, green and blue. "auto" makes the mean of what is not clipped gray.

    None of its gains is below 1, so that clipped highlights stay white.
    """
    if not isinstance(spec.white_balance, str):
        return spec.white_balance or (1, 1, 1)
    raw, order = spec.format.components[0], str(spec.format.mosaic)
    black = np.array(_black_levels(spec))[:, None]
    across, down = (2 * max(1, side // 2 // _MEASURED_SIDE) for side in spec.size)
    words = [
        plane[y : spec.size[1] - 1 + y : down, x : spec.size[0] - 1 + x : across]
        for y in (0, 1)
        for x in (0, 1)
    ]
    codes = np.array([read_codes(each, raw, each.shape[1]).ravel() for each in words])
    levels = (codes - black) / (2**raw.depth - 1 - black)
    sums = levels[:, levels.max(axis=0) < _CLIPPED].sum(axis=1)
    means = np.array([sums[[each == color for each in order]].mean() for color in "rgb"])
    return tuple(np.minimum(means.max() / means, MOST_GAIN).tolist()) if means.min() > 0 else (1, 1, 1)


def _black_levels(spec: FrameSpec) -> tuple[float, ...]:
    return spec.black_level if isinstance(spec.black_level, tuple) else (spec.black_level or 0,) * 4


@lru_cache(maxsize=16)
def _balances(
    order: str, depth: int, black_levels: tuple[float, ...], gains: tuple[float, ...], full: int
) -> Words:
    """The C core's `Balance` for each of the first four pixels. Full scale becomes the sample `full`."""
    unit, rows = 1 << 16 - depth, []
    for color, black in zip(order, black_levels, strict=True):
        white = max(1, (2**depth - 1 - black) * unit / gains["rgb".index(color)])
        limit = min(math.ceil(white), 0xFFFF)
        scale = 1 << 16 - limit.bit_length()
        rows.append((round(black * unit), limit, scale, min(math.ceil((full << 16) / white / scale), 0xFFFF)))
    return np.array(rows, np.uint16)


def _balanced(codes: NDArray[Any], balances: Words) -> NDArray[np.int32]:
    samples = codes.astype(np.int32)
    for index, (black, limit, scale, gain) in enumerate(balances.tolist()):
        these = samples[index // 2 :: 2, index % 2 :: 2]
        these[...] = np.minimum(
            np.clip(these - black, 0, limit).astype(np.int64) * scale * gain >> 16, _WHITE
        )
    return samples


def _interpolate(targets: Planes, samples: NDArray[np.int32], order: str) -> None:
    (height, width), padded = samples.shape, np.pad(samples, 2, "reflect")
    for index, color in enumerate(order):
        y, x = divmod(index, 2)

        def at(*steps: tuple[int, int], y: int = y, x: int = x) -> Any:
            return sum(
                padded[2 + y + dy : 2 + height + dy : 2, 2 + x + dx : 2 + width + dx : 2] for dx, dy in steps
            )

        own, diagonal = at((0, 0)), at((-1, -1), (1, -1), (-1, 1), (1, 1))
        across1, across2, down1, down2 = (
            at((-dx, -dy), (dx, dy)) for dx, dy in ((1, 0), (2, 0), (0, 1), (0, 2))
        )
        if color == "g":
            common = own + (own >> 2) - (diagonal >> 2)
            others = {
                order[index ^ 1]: common + across1 + (down2 >> 3) - (across2 >> 2),
                order[index ^ 2]: common + down1 + (across2 >> 3) - (down2 >> 2),
            }
        else:
            far = across2 + down2
            others = {
                "g": own + (across1 + down1 >> 1) - (far >> 2),
                order[index ^ 3]: own + (own >> 1) + (diagonal >> 1) - (far >> 2) - (far >> 3),
            }
        for name, doubled in {color: 2 * own, **others}.items():
            if len(targets) == 1:
                targets[0][y::2, 4 * x + "bgr".index(name) :: 8] = np.clip(doubled + 64 >> 7, 0, 255)
            else:
                doubled = np.clip(doubled, 0, 2 * _WHITE)
                targets["rgb".index(name)][y::2, x::2] = 2 * doubled + (doubled >> 13)
    if len(targets) == 1:
        targets[0][:, 3::4] = 255
