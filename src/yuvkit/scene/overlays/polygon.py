"""`Polygon`: a zone, or the outline of a segmented object."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yuvkit.options import number
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA, Color, parse_color
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.placing import check_opacity, check_space, device_length
from yuvkit.scene.overlays.polyline import THICKEST, Path, check_path, path_strokes, place_path
from yuvkit.scene.overlays.raster import Bitmap, raster_quads
from yuvkit.scene.overlays.strokes import Strokes, draw_coverage
from yuvkit.scene.quad import Quad

_CLEAR = (0, 0, 0, 0)
_CROSSINGS_AT_ONCE = 1 << 20


class Polygon(Overlay):
    """The area inside `points`, in the colour `fill`, with a border if `color` is given.

    A pair of NaN starts another ring, and a ring inside another is a hole. The border is centred on the
    edge, and its `thickness` is in logical pixels at any zoom.
    """

    __slots__ = ("_color", "_fill", "_opacity", "_points", "_space", "_thickness")

    def __init__(
        self,
        points: ArrayLike,
        fill: Color | None = "#ffff0040",
        *,
        color: Color | None = None,
        thickness: float = 2,
        opacity: float = 1.0,
        space: str = "picture",
    ) -> None:
        self._points = _closed_rings(check_path(points))
        self._fill = _CLEAR if fill is None else parse_color(fill, "fill")
        self._color = _CLEAR if color is None else parse_color(color)
        self._thickness = number("thickness", thickness, 0, THICKEST) * (color is not None)
        self._opacity = check_opacity(opacity)
        self._space = check_space(space)

    def __repr__(self) -> str:
        return "<Polygon>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        thickness = device_length(self._thickness, tile.density, 4 * THICKEST)
        if (placed := place_path(self._points, tile, self._space, thickness)) is None:
            return []
        rect, points = placed

        def draw(part: Rect) -> Bitmap:
            strokes = path_strokes(points, thickness, part)
            edge, inside = draw_coverage(strokes, part[2:]), _inside(strokes, part[2:])
            if not thickness:  # an edge of no thickness covers half of a pixel that it halves
                return edge ^ inside
            index = edge.astype(np.uint16) + (inside & 1).astype(np.uint16) * 256
            return _border_over_fill(self._color, self._fill).take(index)[..., None].view(np.uint8)

        colors = (self._color, self._fill) if thickness else None
        content = (Polygon, hash(points.tobytes()), thickness, colors)
        return raster_quads(content, rect, tile.clip, draw, None if thickness else self._fill, self._opacity)


def _closed_rings(points: Path) -> Path:
    """Each ring with its first point again at its end."""
    present = np.concatenate([[False], ~np.isnan(points[:, 0]), [False]])
    starts, ends = np.flatnonzero(present[1:] != present[:-1]).reshape(-1, 2).T
    return np.insert(points, ends, points[starts], axis=0)


def _inside(edges: Strokes, size: Size) -> Bitmap:
    """255 where an odd number of edges pass to the left of a pixel's centre, and 0 elsewhere."""
    width, height = size
    flips = np.zeros((height, width + 1), np.uint8)
    rows = np.clip(np.ceil(np.sort(edges[:, [1, 3]]) - 0.5), 0, height).astype(np.intp)
    batch = max(1, _CROSSINGS_AT_ONCE // height)
    for at in range(0, len(edges), batch):
        first, end = rows[at : at + batch].T
        counts = end - first
        x1, y1, x2, y2, _ = edges[at : at + batch].repeat(counts, axis=0).T
        row = np.arange(len(x1)) + (end - counts.cumsum()).repeat(counts)
        crossing = x1 + (row + 0.5 - y1) * (x2 - x1) / (y2 - y1)
        np.bitwise_xor.at(flips, (row, np.clip(np.ceil(crossing - 0.5), 0, width).astype(np.intp)), 255)
    return np.bitwise_xor.accumulate(flips[:, :width], axis=1)


@lru_cache(maxsize=256)
def _border_over_fill(border: RGBA, fill: RGBA) -> NDArray[np.uint32]:
    """RGBA words for each level of the border's coverage: 256 outside the polygon, then 256 inside."""
    coverage, inside = np.tile(np.linspace(0, 1, 256), 2)[:, None], np.repeat([0, 1], 256)[:, None]
    upper, lower = coverage * border[3], (1 - coverage) * inside * fill[3]
    rgb = (upper * border[:3] + lower * fill[:3]) / np.maximum(upper + lower, 1e-9)
    return np.asarray(np.hstack([rgb, upper + lower]) + 0.5, np.uint8).view(np.uint32).ravel()
