"""`Image`: a logo, a watermark or a segmentation mask."""

import os
from typing import Any

import numpy as np
import PIL.Image

from yuvkit.errors import ArgumentTypeError, OptionError, SourceError
from yuvkit.options import choice, fields, number
from yuvkit.picture.spec import Rect, describe
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.placing import FAR, check_opacity, check_position, mapping
from yuvkit.scene.overlays.raster import Bitmap, cached_raster, raster_quads
from yuvkit.scene.quad import Quad
from yuvkit.scene.rects import intersect, round_half_up
from yuvkit.scene.shading import picture_shading

_FILTERS = ("nearest", "bilinear", "bicubic", "lanczos")
_LARGEST_MASK = 2048


class Image(Overlay):
    """A picture with straight alpha: a file, a Pillow image, or a `uint8` array of gray, RGB or RGBA.

    Its pixels are copied. `size` is in the units of `space`, and defaults to the picture's own; give None for
    one side to keep its shape. `position` and `anchor` are as for `Text`.
    """

    __slots__ = ("_digest", "_filter", "_image", "_opacity", "_position", "_size")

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
    ) -> None:
        self._position = check_position(position, anchor, space)
        self._opacity = check_opacity(opacity)
        self._filter = choice("filter", filter, _FILTERS)
        self._image = _as_rgba(image)
        self._size = _check_size(size, *self._image.size)
        self._digest = hash((self._image.size, self._image.tobytes()))

    def __repr__(self) -> str:
        return f"<Image {self._image.width}x{self._image.height}>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        if (found := mapping(tile, self._position.space)) is None:
            return []
        width, height = (max(1, round_half_up(n * k)) for n, k in zip(self._size, found[2:], strict=True))
        corner = self._position.corner((width, height), tile)
        assert corner is not None
        if self._filter == "nearest" and self._image.width < width and max(self._image.size) <= _LARGEST_MASK:
            return self._enlarged_by_back_end((*corner, width, height), tile.clip)

        def draw(part: Rect) -> Bitmap:
            (x, y, part_width, part_height), (columns, rows) = part, self._image.size
            if (width, height) == (columns, rows):
                return np.asarray(self._image.crop((x, y, x + part_width, y + part_height)))
            left, right = x * columns / width, (x + part_width) * columns / width
            top, bottom = y * rows / height, (y + part_height) * rows / height
            # Pillow weighs colours by their alpha, so those of transparent pixels do not bleed.
            filter = PIL.Image.Resampling[self._filter.upper()]
            return np.asarray(self._image.resize(part[2:], filter, (left, top, right, bottom)))

        content = (Image, self._digest, width, height, self._filter)
        return raster_quads(content, (*corner, width, height), tile.clip, draw, None, self._opacity)

    def _enlarged_by_back_end(self, rect: Rect, clip: Rect) -> list[Quad]:
        """For a mask that is new on every frame. Other filters would mix in transparent pixels' colours."""
        visible = intersect(rect, clip)
        if visible is None:
            return []
        raster = cached_raster((Image, self._digest), lambda: np.asarray(self._image))
        part = (visible[0] - rect[0], visible[1] - rect[1], *visible[2:])
        shading = picture_shading(
            describe("rgba", raster.size), (0, 0, *rect[2:]), part, "nearest", self._opacity, True
        )
        return [Quad(visible, visible[:2], shading, raster.pixels)]


def _as_rgba(source: Any) -> PIL.Image.Image:
    if isinstance(source, str | os.PathLike):
        try:
            with PIL.Image.open(source) as opened:
                return _as_rgba(opened)
        except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as why:
            raise SourceError(
                f"cannot read the image {os.fsdecode(source)!r} ({why}); pass a PNG, JPEG or similar file"
            ) from None
    if not isinstance(source, PIL.Image.Image):
        source = _from_array(source)
    if 0 in source.size:
        raise OptionError(f"the image is empty, {source.width}x{source.height}; pass one with pixels")
    if source.mode.startswith("I;16"):  # Pillow would clip these to 255, not scale them
        source = PIL.Image.fromarray((np.asarray(source) / 257 + 0.5).astype(np.uint8))
    image: PIL.Image.Image = source.convert("RGBA")
    return image


def _from_array(source: Any) -> PIL.Image.Image:
    if not hasattr(source, "__array__"):
        raise ArgumentTypeError(
            f"an Image takes a path, a Pillow image or an array, got {type(source).__name__}; "
            "for a frame, pass yuvkit.to_rgb(frame, order='rgba')"
        )
    array = np.asarray(source)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype != np.uint8 or not array.size or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise OptionError(
            "an Image's array must be uint8 of the shape (height, width), with 3 or 4 channels for RGB or "
            f"RGBA; got {array.dtype} {array.shape}"
        )
    return PIL.Image.fromarray(np.ascontiguousarray(array))


def _check_size(size: Any, columns: int, rows: int) -> tuple[float, float]:
    given = (None, None) if size is None else fields("size", size, "width", "height")
    width, height = (None if side is None else number("size", side, 1e-3, FAR) for side in given)
    scale = width / columns if width else height / rows if height else 1.0
    return width or columns * scale, height or rows * scale
