"""`Mask`: a segmentation, as class ids or as a stack of instances."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yuvkit.errors import OptionError
from yuvkit.options import choice, fields, integer, number
from yuvkit.picture.spec import MAX_SIDE, Rect
from yuvkit.scene.colors import parse_color, parse_colors, usual_palette
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.placing import FAR, check_opacity, mapping
from yuvkit.scene.overlays.raster import Raster, new_raster, pad_colors, scaled_quads
from yuvkit.scene.quad import Quad
from yuvkit.scene.rects import intersect, round_half_up
from yuvkit.scene.tensors import numeric_array

_Words = NDArray[np.uint32]  # an RGBA pixel in each

_LARGEST_TABLE = 1 << 16
_SHAPES = "a mask must have the shape (height, width), or (instances, height, width) for a stack"


class Mask(Overlay):
    """Tints the picture by `ids`: booleans or class ids of (height, width), or a stack of instance masks.

    It may have any resolution. Floats are probabilities, and count from above 0.5. `colors` is one colour,
    a palette that repeats, or a dict, and is indexed by class id or instance. Id 0 is background, unless a
    dict names it. The mask covers the picture, or `rect` in picture pixels, and is cut off at its edges.
    """

    __slots__ = ("_filter", "_opacity", "_raster", "_rect", "_tinted")

    def __init__(
        self,
        ids: ArrayLike,
        colors: Any = None,
        rect: ArrayLike | None = None,
        opacity: float = 0.5,
        *,
        filter: str = "bilinear",
    ) -> None:
        self._rect = None if rect is None else _check_rect(rect)
        self._opacity = check_opacity(opacity)
        self._filter = choice("filter", filter, ("nearest", "bilinear"))
        rgba = _colored(_check_ids(ids), colors)[..., None].view(np.uint8)
        tinted = rgba[..., 3] != 0
        rows, columns = np.flatnonzero(tinted.any(axis=1)), np.flatnonzero(tinted.any(axis=0))
        self._raster: Raster | None = None
        if len(rows):
            pad_colors(rgba, 1)
            self._raster = new_raster(rgba)
            # As parts of its width and height, with room for the filter's reach.
            corners = (columns[0] - 1, rows[0] - 1, columns[-1] + 2, rows[-1] + 2)
            self._tinted = np.divide(corners, 2 * tinted.shape[::-1]).tolist()

    def __repr__(self) -> str:
        return "<Mask>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        if tile.picture is None or self._raster is None:
            return []
        rect, clip = self._device_rect(tile), intersect(tile.picture.rect, tile.clip)
        if clip is None:
            return []
        left, top, right, bottom = (
            int(share * side) for share, side in zip(self._tinted, 2 * rect[2:], strict=True)
        )
        tinted = (rect[0] + left, rect[1] + top, right - left + 1, bottom - top + 1)
        # The shading serves the whole mask, so that it stays the same as objects move.
        quads = scaled_quads(self._raster, False, rect, clip, self._filter, self._opacity)
        return [quad._replace(rect=part) for quad in quads if (part := intersect(quad.rect, tinted))]

    def _device_rect(self, tile: TileGeometry) -> Rect:
        found = mapping(tile, "picture")
        assert found is not None and tile.picture is not None
        origin_x, origin_y, across, down = found
        x, y, width, height = self._rect or (0, 0, *tile.picture.picture_size)
        left, top, right, bottom = map(
            round_half_up, (x * across, y * down, (x + width) * across, (y + height) * down)
        )
        return origin_x + left, origin_y + top, right - left, bottom - top


def _check_rect(rect: Any) -> tuple[float, ...]:
    sides = tuple(
        number("a mask's rect", n, -FAR, FAR) for n in fields("rect", rect, "x", "y", "width", "height")
    )
    if min(sides[2:]) < 0:
        raise OptionError(f"a mask's rect is (x, y, width, height) and has no negative side, got {rect!r}")
    return sides


def _check_ids(ids: Any) -> NDArray[Any]:
    """Integer class ids of (height, width), or booleans of (instances, height, width)."""
    array = numeric_array("a mask", ids)
    if not array.size:
        return np.empty((0, 1, 1), bool)
    shape = array.shape
    if array.ndim == 4 and 1 in shape[:2]:  # Mask R-CNN's channel, or a batch of one
        array = array.reshape(-1, *shape[2:])
    elif array.ndim == 3 and shape[2] <= 4 < min(shape[:2]):
        if shape[2] > 1:
            raise OptionError(f"{_SHAPES}; got {shape}, which looks like a colour image: use yuvkit.Image")
        array = array[..., 0]
    if array.ndim not in (2, 3):
        raise OptionError(f"{_SHAPES}; got {shape}")
    if max(array.shape[-2:]) > MAX_SIDE:
        raise OptionError(f"a mask has at most {MAX_SIDE:,} pixels a side, got {shape}; reduce it")

    lone = array.ndim == 2 or len(array) == 1
    if array.dtype.kind == "f":
        # A float map of whole numbers is class ids that went through a resize or an image file.
        whole = lone and 1 < array.max() < 1 << 31 and array.min() > -(1 << 31) and not (array % 1).any()
        array = array.astype(np.int32) if whole else array > 0.5
    if array.dtype != bool and lone and (array.ndim == 2 or array.max() > 1):
        return array.reshape(array.shape[-2:])
    return array.reshape(-1, *array.shape[-2:]).astype(bool, copy=False)


def _colored(ids: NDArray[Any], colors: Any) -> _Words:
    if ids.ndim == 3:
        words = np.zeros(ids.shape[1:], np.uint32)
        for instance, word in zip(ids, _look_up(np.arange(len(ids)), colors, 0), strict=True):
            if word:
                np.copyto(words, word, where=instance)
        return words
    least, most = int(ids.min()), int(ids.max())
    if least >= 0 and most < _LARGEST_TABLE:
        return _look_up(np.arange(most + 1), colors, 1).take(ids.astype(np.intp, order="C"))
    present, index = np.unique(ids, return_inverse=True)
    return _look_up(present, colors, 1).take(index.reshape(ids.shape))


def _look_up(ids: NDArray[Any], colors: Any, first: int) -> _Words:
    """The colour of each of these sorted ids. A palette leaves those below `first` clear."""
    if isinstance(colors, Mapping):
        rgba = np.zeros((len(ids), 4), np.uint8)
        for key, color in colors.items():
            rgba[ids == integer("a key of colors", key)] = parse_color(color, "colors")
    else:
        palette = usual_palette() if colors is None else parse_colors("colors", colors)
        if palette.ndim > 2 or (len(ids) and not palette.size):
            raise OptionError("colors must be one colour, a list of at least one, or a dict of id: colour")
        palette = palette.reshape(-1, 4)
        rgba = palette[ids.astype(np.int64) % max(1, len(palette))]
        rgba[ids < first] = 0
    rgba[rgba[:, 3] == 0] = 0
    return rgba.view(np.uint32).ravel()
