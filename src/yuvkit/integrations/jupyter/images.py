"""Drawing for a browser: sizes that suit a cell, and the image files that travel to it."""

import io
from typing import Any

import numpy as np
import PIL.Image

from yuvkit.backends.host import host
from yuvkit.backends.interface import Image
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.plan import plan
from yuvkit.scene.rects import round_half_up
from yuvkit.scene.view import View

MOVING_SIDE = 1280  # the longest side of a widget that is given no size
USUAL_VIEW = View(filter="auto")


def reduced(size: Size, longest: int) -> Size:
    """The same shape, with no side over `longest`."""
    scale = min(1, longest / max(size))
    return max(1, round_half_up(size[0] * scale)), max(1, round_half_up(size[1] * scale))


def draw(content: Any, size: Size, view: View | None = None, overlays: Any = None) -> Image:
    image = np.empty((size[1], size[0], 3), np.uint8)
    host().paint(plan(content, size, view or USUAL_VIEW, overlays).quads, image, "rgb", None)
    return image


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
