"""`Points`: keypoints, and the skeletons that join them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yuvkit.errors import OptionError
from yuvkit.options import number
from yuvkit.scene.colors import parse_colors, usual_palette
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.placing import check_coordinates, check_opacity, check_space, mapping
from yuvkit.scene.overlays.raster import Raster, new_raster, placed
from yuvkit.scene.overlays.strokes import Colors, draw_atlas, strokes_between
from yuvkit.scene.quad import Quad
from yuvkit.scene.tensors import numeric_array

_MOST_EDGES = 100_000
_LARGEST_RADIUS = 128


class Points(Overlay):
    """Dots at `points`, which is (joints, 2) or (people, joints, 2). A third column is a confidence.

    A point that is NaN, or whose confidence is below `threshold`, is left out with its edges. `edges` are
    pairs of joint numbers, from 0. `colors` is one colour, or one for each joint, person or point. An edge
    has the colour of its second joint, unless `edge_colors` gives one, or one for each edge or person.
    `radius` and `thickness` are logical pixels at any zoom.
    """

    __slots__ = (
        "_colors",
        "_edge_count",
        "_ends",
        "_last",
        "_opacity",
        "_radius",
        "_space",
        "_starts",
        "_thickness",
    )

    def __init__(
        self,
        points: ArrayLike,
        colors: Any = None,
        radius: float = 3,
        edges: ArrayLike | None = None,
        *,
        thickness: float = 2,
        edge_colors: Any = None,
        threshold: float = 0.5,
        opacity: float = 1.0,
        space: str = "picture",
    ) -> None:
        self._radius = number("radius", radius, 0, _LARGEST_RADIUS)
        self._thickness = number("thickness", thickness, 0, 2 * _LARGEST_RADIUS)
        self._opacity = check_opacity(opacity)
        self._space = check_space(space)
        xy, present = _check_points(points, number("threshold", threshold))
        people, joints = present.shape
        pairs = _check_edges(edges, people, joints)
        if colors is None:
            colors = usual_palette().take(range(joints), axis=0, mode="wrap")
        rgba = _for_each("colors", colors, people, joints, "joint")

        # The two points and the colour of each stroke: edges first, then dots, which have no length.
        first = second = np.flatnonzero(present) if self._radius else np.empty(0, np.intp)
        self._colors, self._edge_count = rgba.take(first, axis=0), 0
        if len(pairs) and self._thickness:
            ends = (joints * np.arange(people)[:, None, None] + pairs).reshape(-1, 2)
            if edge_colors is None:
                rgba = rgba.take(ends[:, 1], axis=0)
            else:
                rgba = _for_each("edge_colors", edge_colors, people, len(pairs), "edge")
            drawn = np.flatnonzero(present.take(ends[:, 0]) & present.take(ends[:, 1]))
            first, second = np.concatenate([ends[drawn, 0], first]), np.concatenate([ends[drawn, 1], second])
            self._colors = np.concatenate([rgba.take(drawn, axis=0), self._colors])
            self._edge_count = len(drawn)
        self._starts, self._ends = (xy.reshape(-1, 2).take(index, axis=0) for index in (first, second))
        self._last: tuple[object, Raster] | None = None

    def __repr__(self) -> str:
        return f"<Points: {len(self._starts) - self._edge_count} dots, {self._edge_count} edges>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        if (found := mapping(tile, self._space)) is None or not (len(self._starts) and self._opacity):
            return []
        scale, origin = found[2:], (found[0] - tile.clip[0], found[1] - tile.clip[1])
        geometry, last = (scale, origin, tile.clip[2:], tile.density), self._last
        # Keypoints seldom repeat, so they are kept here, where they do not crowd the shared cache.
        if last is None or last[0] != geometry:
            starts, ends = self._starts * scale + origin, self._ends * scale + origin
            strokes = strokes_between(starts, ends, self._thickness * tile.density)
            strokes[self._edge_count :, 4] = self._radius * tile.density + 0.5
            last = self._last = geometry, new_raster(draw_atlas(strokes, tile.clip[2:], self._colors))
        return placed(last[1], tile.clip[:2], None, self._opacity)


def _check_points(points: Any, threshold: float) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Positions as (people, joints, 2), and which of them are drawn."""
    array = numeric_array("points", points).astype(np.float64)
    if not array.size:
        return np.empty((0, 0, 2)), np.empty((0, 0), bool)
    if array.ndim not in (2, 3) or array.shape[-1] not in (2, 3):
        raise OptionError(
            "points must have the shape (joints, 2) or (people, joints, 2), or 3 in place of 2 with a "
            f"confidence; got {array.shape}"
        )
    array = array.reshape(-1, *array.shape[-2:])
    xy = array[..., :2]
    if array.shape[2] == 3:
        xy[~(array[..., 2] >= threshold)] = np.nan
    check_coordinates(xy)
    return xy, ~np.isnan(xy[..., 0] + xy[..., 1])


def _check_edges(edges: Any, people: int, joints: int) -> NDArray[np.intp]:
    pairs = numeric_array("edges", () if edges is None else edges)
    if pairs.size and (pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu"):
        raise OptionError(
            "edges must be pairs of joint numbers, as integers of the shape (count, 2); "
            f"got {pairs.dtype} {pairs.shape}"
        )
    if not pairs.size or not people:
        return np.empty((0, 2), np.intp)
    if pairs.min() < 0 or pairs.max() >= joints:
        raise OptionError(
            f"edges name joints from {pairs.min()} to {pairs.max()}, but these run from 0 to {joints - 1}; "
            "subtract 1 from a skeleton that counts from 1, as COCO's does"
        )
    if people * len(pairs) > _MOST_EDGES:
        raise OptionError(f"{people * len(pairs):,} edges are past the limit of {_MOST_EDGES:,}; draw fewer")
    return pairs.astype(np.intp)


def _for_each(what: str, colors: Any, people: int, count: int, part: str) -> Colors:
    """Colours as (people * count, 4)."""
    given, shape = parse_colors(what, colors), (people, count, 4)
    if not people * count:
        return np.empty((0, 4), np.uint8)
    if given.ndim == 2 and len(given) not in (1, count) and len(given) in (people, people * count):
        given = given.reshape(people, -1, 4)
    try:
        return np.broadcast_to(given, shape).reshape(-1, 4)
    except ValueError:
        raise OptionError(
            f"{what} must be one colour, or one for each {part} ({count}), person ({people}) or both "
            f"({people}, {count}); got {' by '.join(map(str, given.shape[:-1]))}"
        ) from None
