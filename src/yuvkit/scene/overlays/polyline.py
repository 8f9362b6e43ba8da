"""`Polyline`: a track, a zone or a skeleton's limb."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yuvkit.errors import OptionError
from yuvkit.options import number, switch
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import Color, parse_color
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.placing import FAR, check_opacity, check_space, device_length, mapping
from yuvkit.scene.overlays.raster import Bitmap, raster_quads
from yuvkit.scene.quad import Quad

Points = NDArray[np.float64]  # (count, 2)

_MOST_POINTS = 100_000
_THICKEST = 256
_SUBPIXELS = 64  # positions are rounded to these, so that a line which only moves is seen to be the same
_SIZE_STEP = 32
_BATCH_PIXELS = 1 << 17


class Polyline(Overlay):
    """Smooth straight lines through `points`, with round ends and joints. One point makes a dot.

    `points` holds (x, y) pairs; OpenCV's contours do too. A pair of NaN leaves a gap, so one polyline can be
    a whole skeleton. `thickness` is in logical pixels at any zoom.
    """

    __slots__ = ("_color", "_opacity", "_points", "_space", "_thickness")

    def __init__(
        self,
        points: ArrayLike,
        *,
        color: Color = (0, 255, 0),
        thickness: float = 2,
        closed: bool = False,
        opacity: float = 1.0,
        space: str = "picture",
    ) -> None:
        pairs = _check_points(points)
        self._points = _with_dots(np.vstack([pairs, pairs[:1]]) if switch("closed", closed) else pairs)
        self._color = parse_color(color)
        self._thickness = number("thickness", thickness, 0, _THICKEST)
        self._opacity = check_opacity(opacity)
        self._space = check_space(space)

    def __repr__(self) -> str:
        return "<Polyline>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        found = mapping(tile, self._space)
        thickness = device_length(self._thickness, tile.density, 4 * _THICKEST)
        if found is None or not thickness or not len(self._points):
            return []
        points = np.rint(self._points * found[2:] * _SUBPIXELS) / _SUBPIXELS
        margin = thickness // 2 + 2
        corner = np.floor(np.fmin.reduce(points)) - margin
        points -= corner
        # Back ends prepare something for each size of raster, so sizes are kept few.
        width, height = (_SIZE_STEP * math.ceil((n + margin) / _SIZE_STEP) for n in np.fmax.reduce(points))
        rect = (found[0] + int(corner[0]), found[1] + int(corner[1]), width, height)

        def draw(part: Rect) -> Bitmap:
            return _draw_lines(_on_pixel_grid(points, thickness) - part[:2], thickness, *part[2:])

        content = (Polyline, hash(points.tobytes()), thickness)
        return raster_quads(content, rect, tile.clip, draw, self._color, self._opacity)


def _check_points(points: Any) -> Points:
    try:
        array = np.array(points, np.float64)
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(())
    if array.size and (array.ndim < 2 or array.shape[-1] != 2 or array.size != 2 * len(array)):
        raise OptionError("points must be a list of (x, y) pairs, or an array of the shape (count, 2)")
    if array.size > 2 * _MOST_POINTS:
        raise OptionError(f"{len(array):,} points are past the limit of {_MOST_POINTS:,}; thin them out")
    if (np.abs(array) > FAR).any():
        raise OptionError(
            f"points must be finite and no larger than {FAR:g}; use NaN for one that is missing"
        )
    return array.reshape(-1, 2)


def _with_dots(points: Points) -> Points:
    """A point with no neighbour is doubled, to make a segment of no length. Gaps alone are no points."""
    gaps = np.isnan(points).any(axis=1)
    points[gaps] = np.nan
    around = np.concatenate([[True], gaps, [True]])
    return points[:0] if gaps.all() else points.repeat(1 + (around[:-2] & around[2:]), axis=0)


def _on_pixel_grid(points: Points, thickness: int) -> Points:
    """Move level and upright segments by under a pixel, to where their edges are sharp."""
    steps = np.abs(points[1:] - points[:-1])
    straight = (steps == 0) & (steps[:, ::-1] >= 2)
    ends = np.zeros(points.shape, bool)
    ends[1:] = straight
    ends[:-1] |= straight
    if (points[0] == points[-1]).all():
        ends[0] = ends[-1] = ends[0] | ends[-1]
    return np.where(ends, np.floor(points) + 0.5 if thickness % 2 else np.floor(points + 0.5), points)


def _draw_lines(points: Points, thickness: int, width: int, height: int) -> Bitmap:
    """Each pixel's coverage follows from its distance to the nearest segment, so joints count once.

    Segments are cut into short pieces, and only the small square around each piece is worked out.
    """
    reach, length = thickness / 2 + 0.5, max(8, thickness)
    side = length + thickness + 2
    across, down = (np.arange(min(side, limit)) for limit in (width, height))
    coverage = np.zeros(height * width, np.uint8)
    segments = _clipped(points, -reach, np.array([width, height]) + reach)
    for start, step in _pieces(*segments, length, max(1, _BATCH_PIXELS // side**2)):
        corner = np.floor(np.minimum(start, start + step) - reach + 0.5)
        corner = np.clip(corner, 0, (width - len(across), height - len(down))).astype(np.intp)
        (from_x, from_y), (step_x, step_y) = (
            pairs.astype(np.float32).T[..., None, None] for pairs in (corner + 0.5 - start, step)
        )
        x, y = from_x + across.astype(np.float32), from_y + down.astype(np.float32)[:, None]
        scale = 1 / np.maximum(step_x * step_x + step_y * step_y, 1e-9)
        along = np.clip(x * (step_x * scale) + y * (step_y * scale), 0, 1)
        distance = np.sqrt(np.square(x - along * step_x) + np.square(y - along * step_y))
        levels = (np.clip(reach - distance, 0, 1) * 255 + 0.5).astype(np.uint8)
        index = (corner[:, 1] * width + corner[:, 0])[:, None] + (down[:, None] * width + across).ravel()
        np.maximum.at(coverage, index.ravel(), levels.ravel())
    return coverage.reshape(height, width)


def _clipped(points: Points, low: float, high: Points) -> tuple[Points, Points]:
    """The start and extent of the part of each segment that lies between two corners."""
    start, step = points[:-1], points[1:] - points[:-1]
    safe_step = np.where(step == 0, 1e-30, step)
    crossings = (low - start) / safe_step, (high - start) / safe_step
    enter = np.maximum(np.minimum(*crossings).max(axis=1), 0)
    leave = np.minimum(np.maximum(*crossings).min(axis=1), 1)
    inside = enter <= leave  # never, beside a gap
    return (start + step * enter[:, None])[inside], (step * (leave - enter)[:, None])[inside]


def _pieces(start: Points, step: Points, length: int, batch: int) -> Iterator[tuple[Points, Points]]:
    """The segments as pieces that span at most `length` along either axis, `batch` of them at a time."""
    counts = np.maximum(1, np.ceil(np.abs(step).max(axis=1) / length)).astype(np.intp)
    firsts, total, step = np.cumsum(counts) - counts, int(counts.sum()), step / counts[:, None]
    for low in range(0, total, batch):
        piece = np.arange(low, min(total, low + batch))
        segment = np.searchsorted(firsts, piece, "right") - 1
        yield start[segment] + step[segment] * (piece - firsts[segment])[:, None], step[segment]
