"""Anti-aliased segments with round ends, of which lines and dots are made.

A stroke is a row of x1, y1, x2, y2 and its reach, which is half its thickness plus a half. It covers
reach - d of a pixel whose centre is d away, clipped to 0..1. core/raster/ draws them, or NumPy without it.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Size, round_up
from yuvkit.scene.overlays.raster import Atlas, Bitmap

try:
    from yuvkit.core import _core
except ImportError:
    _core = None  # type: ignore[assignment]

Strokes = NDArray[np.float64]  # (count, 5)
Colors = NDArray[np.uint8]  # (count, 4), straight RGBA

_ATLAS_STEP = 64
_SKEW = 16  # rows whose length is a power of two would all share a few lines of the processor's cache
_ROWS_AT_ONCE = 64


def strokes_between(starts: NDArray[np.float64], ends: NDArray[np.float64], thickness: float) -> Strokes:
    strokes = np.empty((len(starts), 5))
    strokes[:, :2], strokes[:, 2:4], strokes[:, 4] = starts, ends, thickness / 2 + 0.5
    return strokes


def draw_atlas(strokes: Strokes, size: Size, colors: Colors | None = None) -> Atlas:
    """Only the parts of `size` that the strokes touch.

    With no colours the result is coverage, in which overlaps count once. With them it is RGBA, and each
    stroke lies over those before it.
    """
    if _core is None:
        return Atlas(_draw_with_numpy(strokes, size, colors), [[0, 0, *size, 0, 0]])
    runs = _find_runs(strokes, size)
    width, height = (runs[:, 4:] + runs[:, 2:4]).max(axis=0, initial=1).tolist()
    bitmap = _blank((_rounded_up(width + _SKEW) - _SKEW, _rounded_up(height)), colors)
    _core.draw_strokes(bitmap, runs, strokes, colors)
    return Atlas(bitmap, runs.tolist())


def draw_coverage(strokes: Strokes, size: Size) -> Bitmap:
    if _core is None:
        return _draw_with_numpy(strokes, size, None)
    runs, bitmap = _find_runs(strokes, size), _blank(size, None)
    _core.draw_strokes(bitmap, np.hstack([runs[:, :4], runs[:, :2]]), strokes, None)
    return bitmap


def _find_runs(strokes: Strokes, size: Size) -> NDArray[np.int32]:
    return np.frombuffer(_core.find_runs(strokes, *size), np.int32).reshape(-1, 6)


def _rounded_up(side: int) -> int:
    """Back ends prepare something for each size of raster, so sizes are kept few."""
    step = max(_ATLAS_STEP, 1 << side.bit_length() >> 3)
    return round_up(side, step)


def _blank(size: Size, colors: Colors | None) -> Bitmap:
    return np.zeros(size[::-1] if colors is None else (*size[::-1], 4), np.uint8)


def _draw_with_numpy(strokes: Strokes, size: Size, colors: Colors | None) -> Bitmap:
    bitmap = _blank(size, colors)
    for index, stroke in enumerate(strokes.tolist()):
        for window, coverage in _coverage_in_pieces(stroke, size):
            below = bitmap[window]
            if colors is None:
                np.maximum(below, (255 * coverage + 0.5).astype(np.uint8), out=below)
                continue
            upper = np.floor(coverage * colors[index, 3] + 0.5)[..., None]
            lower = (1 - upper / 255) * below[..., 3:]
            both = upper + lower
            below[..., :3] = (upper * colors[index, :3] + lower * below[..., :3]) / np.maximum(both, 1) + 0.5
            below[..., 3:] = both + 0.5
    return bitmap


def _coverage_in_pieces(
    stroke: list[float], size: Size
) -> Iterator[tuple[tuple[slice, slice], NDArray[np.float64]]]:
    """A few rows at a time, so that a long diagonal does not cost its whole bounding box."""
    x1, y1, x2, y2, reach = stroke
    dx, dy = x2 - x1, y2 - y1

    def touched(ends: list[float], length: int) -> range:
        return range(max(0, math.floor(min(ends) - reach)), min(length, math.ceil(max(ends) + reach)))

    all_rows = touched([y1, y2], size[1])
    for rows in (all_rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(all_rows), _ROWS_AT_ONCE)):
        shares = [(y - y1) / dy for y in (rows.start - reach, rows.stop + reach)] if dy else [0, 1]
        if columns := touched([x1 + dx * min(max(share, 0), 1) for share in shares], size[0]):
            x, y = np.array(columns) + 0.5 - x1, np.array(rows)[:, None] + 0.5 - y1
            along = np.clip((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-12), 0, 1)
            window = slice(rows.start, rows.stop), slice(columns.start, columns.stop)
            yield window, np.clip(reach - np.hypot(x - along * dx, y - along * dy), 0, 1)
