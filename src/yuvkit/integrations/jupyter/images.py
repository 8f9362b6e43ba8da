"""Drawing for a browser: sizes that suit a cell, and the image files that travel to it."""

import io
from contextlib import closing
from typing import Any

import numpy as np
import PIL.Image

from yuvkit.backends.host import host
from yuvkit.backends.interface import Image
from yuvkit.backends.supervisor import Supervisor
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import check_size
from yuvkit.scene.plan import natural_size, plan
from yuvkit.scene.quad import Plan
from yuvkit.scene.rects import round_half_up
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View

MOVING_SIDE = 1280  # the longest side of a widget that is given no size
EMPTY_SIZE = (640, 360)
USUAL_VIEW = View(filter="auto")


def reduced(size: Size, longest: int) -> Size:
    """The same shape, with no side over `longest`."""
    scale = min(1, longest / max(size))
    return max(1, round_half_up(size[0] * scale)), max(1, round_half_up(size[1] * scale))


def fitting_size(tiles: list[Tile], longest: int = MOVING_SIDE) -> Size:
    if any(tile.rect for tile in tiles):  # these are in pixels of the view, so it cannot be reduced
        return check_size(natural_size(tiles))
    return reduced(natural_size(tiles), longest) if any(tile.frame for tile in tiles) else EMPTY_SIZE


def draw(content: Any, size: Size, view: View | None = None, overlays: Any = None) -> Image:
    planned = plan(content, size, view or USUAL_VIEW, overlays)
    if planned.effects:
        return render_effects(planned, "rgb")
    image = np.empty((size[1], size[0], 3), np.uint8)
    host().paint(planned.quads, image, "rgb", None)
    return image


def render_effects(planned: Plan, order: str) -> Image:
    """On a GPU back end that lasts for this one picture, since the next may be drawn by another thread."""
    with closing(Supervisor("auto")) as supervisor:
        return supervisor.render(planned, None, order)


def png(image: Image, order: str | None = None) -> bytes:
    """`order` is Pillow's raw mode, for an opaque image that is not RGB."""
    return _encoded(image, order, "PNG", compress_level=1)


def jpeg(image: Image, order: str | None = None) -> bytes:
    """For pictures that are soon replaced: many times faster to make than PNG, and smaller."""
    return _encoded(image, order, "JPEG", quality=90, subsampling="4:4:4")


def _encoded(image: Image, order: str | None, format: str, **options: Any) -> bytes:
    file, (height, width) = io.BytesIO(), image.shape[:2]
    picture = (
        PIL.Image.frombytes("RGB", (width, height), image, "raw", order)
        if order
        else PIL.Image.fromarray(image)
    )
    picture.save(file, format, **options)
    return file.getvalue()
