"""`Polyline`: a track or an outline, and the paths that it shares with `Polygon`."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yuvkit.errors import OptionError
from yuvkit.options import number, switch
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import Color, parse_color
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.placing import (
    check_coordinates,
    check_opacity,
    check_space,
    device_length,
    mapping,
)
from yuvkit.scene.overlays.raster import Atlas, raster_quads
from yuvkit.scene.overlays.strokes import Strokes, draw_atlas, strokes_between
from yuvkit.scene.quad import Quad
from yuvkit.scene.tensors import numeric_array

Path = NDArray[np.float64]  # (count, 2), with a pair of NaN at each gap

THICKEST = 256
_SUBPIXELS = 64  # positions are rounded to these, so that a line which only moves is seen to be the same
_SIZE_STEP = 32


class Polyline(Overlay):
    """Smooth straight lines through `points`, with round ends and joints. One point makes a dot.

    `points` holds (x, y) pairs; OpenCV's contours do too. A pair of NaN leaves a gap. `thickness`
    is in logical pixels at any zoom.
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
        pairs = check_path(points)
        self._points = _with_dots(np.vstack([pairs, pairs[:1]]) if switch("closed", closed) else pairs)
        self._color = parse_color(color)
        self._thickness = number("thickness", thickness, 0, THICKEST)
        self._opacity = check_opacity(opacity)
        self._space = check_space(space)

    def __repr__(self) -> str:
        return "<Polyline>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        thickness = device_length(self._thickness, tile.density, 4 * THICKEST)
        if not thickness or (placed := place_path(self._points, tile, self._space, thickness)) is None:
            return []
        rect, points = placed

        def draw(part: Rect) -> Atlas:
            return draw_atlas(path_strokes(points, thickness, part), part[2:])

        content = (Polyline, hash(points.tobytes()), thickness)
        return raster_quads(content, rect, tile.clip, draw, self._color, self._opacity)


def check_path(points: Any) -> Path:
    array = numeric_array("points", points, "(x, y) pairs").astype(np.float64)
    if array.size and (array.ndim < 2 or array.shape[-1] != 2 or array.size != 2 * len(array)):
        raise OptionError(
            f"points must be a list of (x, y) pairs, or an array of the shape (count, 2); got {array.shape}"
        )
    path = array.reshape(-1, 2)
    check_coordinates(path)
    gaps = np.isnan(path).any(axis=1)
    path[gaps] = np.nan
    return path[:0] if gaps.all() else path


def place_path(path: Path, tile: TileGeometry, space: str, thickness: int) -> tuple[Rect, Path] | None:
    """A device rectangle around the path, and its points in device pixels from that rectangle's corner."""
    if (found := mapping(tile, space)) is None or not len(path):
        return None
    points = np.rint(path * found[2:] * _SUBPIXELS) / _SUBPIXELS
    margin = thickness // 2 + 2
    corner = np.floor(np.fmin.reduce(points)) - margin
    points -= corner
    # Back ends prepare something for each size of raster, so sizes are kept few.
    width, height = (_SIZE_STEP * math.ceil((n + margin) / _SIZE_STEP) for n in np.fmax.reduce(points))
    return (found[0] + int(corner[0]), found[1] + int(corner[1]), width, height), points


def path_strokes(path: Path, thickness: int, part: Rect) -> Strokes:
    """The path's segments, measured from the corner of `part`."""
    points = _on_pixel_grid(path, thickness) - part[:2]
    strokes = strokes_between(points[:-1], points[1:], thickness)
    return strokes.compress(~np.isnan(strokes[:, 0] + strokes[:, 2]), axis=0)


def _with_dots(points: Path) -> Path:
    """A point with no neighbour is doubled, to make a segment of no length."""
    around = np.concatenate([[True], np.isnan(points[:, 0]), [True]])
    return points.repeat(1 + (around[:-2] & around[2:]), axis=0)


def _on_pixel_grid(points: Path, thickness: int) -> Path:
    """Move level and upright segments by under a pixel, to where their edges are sharp."""
    steps = np.abs(points[1:] - points[:-1])
    straight = (steps == 0) & (steps[:, ::-1] >= 2)
    ends = np.zeros(points.shape, bool)
    ends[1:] = straight
    ends[:-1] |= straight
    gaps = np.flatnonzero(np.isnan(points[:, 0]))
    first, last = np.append(0, gaps + 1).clip(max=len(points) - 1), np.append(gaps, len(points)) - 1
    closed = (points[first] == points[last]).all(axis=1)  # a ring's two ends must move together
    first, last = first[closed], last[closed]
    ends[first] = ends[last] = ends[first] | ends[last]
    return np.where(ends, np.floor(points) + 0.5 if thickness % 2 else np.floor(points + 0.5), points)
