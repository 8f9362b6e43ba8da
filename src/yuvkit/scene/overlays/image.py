"""`Image`: a logo, a watermark, or a heat or depth map."""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
import PIL.Image

from yuvkit.errors import ArgumentTypeError, OptionError, SourceError
from yuvkit.options import choice, fields, number
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.filters import RADIUS
from yuvkit.scene.look import PLAIN, Look, check_look
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.heat_map import HeatMap
from yuvkit.scene.overlays.placing import FAR, check_opacity, check_position, mapping
from yuvkit.scene.overlays.raster import (
    Bitmap,
    ByteCache,
    cached_raster,
    pad_colors,
    raster_quads,
    scaled_quads,
)
from yuvkit.scene.quad import Quad
from yuvkit.scene.rects import round_half_up
from yuvkit.scene.tensors import numeric_array

_FILTERS = ("nearest", "bilinear", "bicubic", "lanczos")
_LARGEST_TEXTURE = 2048  # every GPU has textures of this side
_UNSEEN_FRINGE = 2  # levels

_fringes: ByteCache[float] = ByteCache(budget=1 << 20, ceiling=1 << 20)  # by the images' digests


class Image(Overlay):
    """A picture with straight alpha: a file, a Pillow image, or a `uint8` array of gray, RGB or RGBA.

    A 2-D array of any number type is a heat or depth map: `levels` and `colormap` are as for `View`, and NaN
    is clear. Pixels are copied. `size` is in the units of `space`, and defaults to the picture's own; give
    None for one side to keep its shape. `position` and `anchor` are as for `Text`.
    """

    __slots__ = ("_digest", "_filter", "_opacity", "_position", "_size", "_source")

    def __init__(
        self,
        image: Any,
        position: tuple[float, float] | None = None,
        *,
        size: tuple[float | None, float | None] | None = None,
        opacity: float = 1.0,
        anchor: str = "topleft",
        filter: str = "bicubic",
        space: str = "view",
        levels: tuple[float, float] | str | None = None,
        colormap: Any = None,
    ) -> None:
        self._position = check_position(position, anchor, space)
        self._opacity = check_opacity(opacity)
        self._filter = choice("filter", filter, _FILTERS)
        look = PLAIN if levels is None and colormap is None else check_look(levels=levels, colormap=colormap)
        self._source = source = _read(image, look)
        self._size = _check_size(size, *self._own_size)
        self._digest = (
            hash((source.size, source.tobytes())) if isinstance(source, PIL.Image.Image) else object()
        )

    def __repr__(self) -> str:
        return "<Image {}x{}>".format(*self._own_size)

    @property
    def _own_size(self) -> Size:
        return (0, 0) if self._source is None else self._source.size

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        source = self._source
        if source is None or (found := mapping(tile, self._position.space)) is None:
            return []
        width, height = (max(1, round_half_up(n * k)) for n, k in zip(self._size, found[2:], strict=True))
        corner = self._position.corner((width, height), tile)
        assert corner is not None
        rect, (columns, rows) = (*corner, width, height), self._own_size
        if isinstance(source, HeatMap):
            times = source.refinement((width, height), self._filter)
            return self._scaled(rect, tile, lambda: source.colored(times, self._filter), source.opaque, times)
        enlarged = columns <= width and rows <= height and source.size != (width, height)
        if enlarged and max(columns, rows) <= _LARGEST_TEXTURE and not self._would_fringe(source):
            return self._scaled(rect, tile, lambda: np.array(source), opaque=False)

        def draw(part: Rect) -> Bitmap:
            x, y, part_width, part_height = part
            if (width, height) == (columns, rows):
                return np.asarray(source.crop((x, y, x + part_width, y + part_height)))
            left, right = x * columns / width, (x + part_width) * columns / width
            top, bottom = y * rows / height, (y + part_height) * rows / height
            # Pillow weighs colours by their alpha, so those of transparent pixels do not bleed.
            filter = PIL.Image.Resampling[self._filter.upper()]
            return np.asarray(source.resize(part[2:], filter, (left, top, right, bottom)))

        content = (Image, self._digest, width, height, self._filter)
        return raster_quads(content, rect, tile.clip, draw, None, self._opacity)

    def _would_fringe(self, source: PIL.Image.Image) -> bool:
        if self._filter == "nearest":
            return False
        if (fringe := _fringes.get(self._digest)) is None:
            fringe = _fringes.put(self._digest, _fringe(np.array(source)), 0)
        return fringe > _UNSEEN_FRINGE

    def _scaled(
        self, rect: Rect, tile: TileGeometry, draw: Callable[[], Bitmap], opaque: bool, variant: int = 0
    ) -> list[Quad]:
        """Scaled by the back end, so that a small picture which is new on every frame costs little."""

        def padded() -> Bitmap:
            rgba = draw()
            if not opaque:
                pad_colors(rgba, math.floor(RADIUS[self._filter]))
            return rgba

        raster = cached_raster((Image, self._digest, self._filter, variant), padded)
        return scaled_quads(raster, opaque, rect, tile.clip, self._filter, self._opacity)


def _fringe(rgba: Bitmap) -> float:
    """About how many levels a back end would be off, since it filters colour and alpha apart.

    Halfway between two pixels, that is a quarter of their step in colour times their step in alpha.
    """
    if np.ptp(rgba[..., 3]) == 0:
        return 0
    pad_colors(rgba, 1)
    planes = np.moveaxis(rgba, 2, 0).astype(np.int16, order="C")
    steps = (np.abs(np.diff(planes, axis=axis)).view(np.uint16) for axis in (1, 2))
    return max(int((step[:3].max(axis=0) * step[3]).max(initial=0)) for step in steps) / (4 * 255)


def _read(source: Any, look: Look) -> PIL.Image.Image | HeatMap | None:
    """RGBA, a map, or for an empty array None."""
    if isinstance(source, str | os.PathLike):
        try:
            with PIL.Image.open(source) as opened:
                opened.load()
        except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as why:
            raise SourceError(
                f"cannot read the image {os.fsdecode(source)!r} ({why}); pass a PNG, JPEG or similar file"
            ) from None
        source = opened
    if isinstance(source, PIL.Image.Image):
        if look == PLAIN:
            return _as_rgba(source)
    elif not (hasattr(source, "__array__") or hasattr(source, "__dlpack__")) or isinstance(source, Frame):
        raise ArgumentTypeError(
            f"an Image takes a path, a Pillow image or an array, got {type(source).__name__}; "
            "for a frame, pass yuvkit.to_rgb(frame, order='rgba')"
        )
    array = numeric_array("an Image's array", source)
    if not array.size:
        return None
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    elif array.ndim > 2 and set(array.shape[:-2]) == {1} and array.shape[-1] > 4:  # a batch or channel of one
        array = array.reshape(array.shape[-2:])
    if array.ndim == 2 and (array.dtype != np.uint8 or look != PLAIN):
        return HeatMap(array, look)
    if look != PLAIN:
        raise OptionError(f"levels and colormap need an array of (height, width), got {array.shape}")
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise OptionError(
            "an Image's array must be numbers of the shape (height, width), or uint8 of (height, width, 3) "
            f"for RGB or (height, width, 4) for RGBA; got {array.dtype} {array.shape}"
        )
    return _as_rgba(PIL.Image.fromarray(np.ascontiguousarray(array)))


def _as_rgba(image: PIL.Image.Image) -> PIL.Image.Image:
    if 0 in image.size:
        raise OptionError(f"the image is empty, {image.width}x{image.height}; pass one with pixels")
    if image.mode.startswith("I;16"):  # Pillow would clip these to 255, not scale them
        image = PIL.Image.fromarray((np.asarray(image) / 257 + 0.5).astype(np.uint8))
    return image.convert("RGBA")


def _check_size(size: Any, columns: int, rows: int) -> tuple[float, float]:
    given = (None, None) if size is None else fields("size", size, "width", "height")
    width, height = (None if side is None else number("size", side, 1e-3, FAR) for side in given)
    scale = width / max(1, columns) if width else height / max(1, rows) if height else 1.0
    return width or columns * scale, height or rows * scale
