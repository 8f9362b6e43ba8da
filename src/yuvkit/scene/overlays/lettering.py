"""Colouring text: letters over an outline over a plate, flattened so that each pixel is blended once."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.overlays.raster import Bitmap
from yuvkit.scene.overlays.typesetting import Block, draw_coverage

_CLEAR = (0, 0, 0, 0)


def padding(size: int) -> tuple[int, int]:
    """How far a plate reaches past its text, across and down."""
    return (size + 2) // 4, (size + 4) // 10


def draw_lettering(
    block: Block, part: Rect, color: RGBA, plate: RGBA | None, outline: RGBA | None = None, stroke: int = 0
) -> Bitmap:
    """`part` of the block as RGBA. A plate fills all of it."""
    letters = draw_coverage(block, part)
    if outline is None:
        return _paint(letters, color, plate or _CLEAR)
    below = _paint(draw_coverage(block, part, stroke), outline, plate or _CLEAR)
    above = _paint(letters, color, _CLEAR)
    return np.asarray(Image.alpha_composite(Image.fromarray(below), Image.fromarray(above)))


def _paint(coverage: Bitmap, color: RGBA, below: RGBA) -> Bitmap:
    return _ramp(color, below).take(coverage).view(np.uint8).reshape(*coverage.shape, 4)


@lru_cache(maxsize=256)
def _ramp(color: RGBA, below: RGBA) -> NDArray[np.uint32]:
    """`color` over `below` at each level of coverage, as one RGBA word."""
    upper = np.linspace(0, color[3] / 255, 256)[:, None]
    lower = (1 - upper) * below[3] / 255
    rgb = (upper * color[:3] + lower * below[:3]) / np.maximum(upper + lower, 1e-9)
    levels = np.hstack([rgb, 255 * (upper + lower)]) + 0.5
    return levels.astype(np.uint8).view(np.uint32).ravel()
