"""Colours as callers write them."""

import colorsys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import OptionError
from yuvkit.options import integer, remembered
from yuvkit.scene.tensors import numeric_array

Color = str | int | Sequence[int]  # a CSS colour, a gray level, or (r, g, b) with an optional alpha
RGBA = tuple[int, int, int, int]

# The defaults, so that they do not load Pillow.
_BASIC = {"black": (0, 0, 0), "white": (255, 255, 255), "transparent": (0, 0, 0, 0)}


@remembered
def parse_color(color: Color, what: str = "color") -> RGBA:
    try:
        if isinstance(color, str):
            levels = list(_BASIC.get(color.lower()) or _css_color(color))
        elif isinstance(color, Sequence) or getattr(color, "ndim", 0) > 0:
            levels = [integer(what, level) for level in color]  # type: ignore[union-attr]
        else:
            levels = [integer(what, color)] * 3
    except ValueError:
        levels = []
    if len(levels) not in (3, 4) or not all(0 <= level <= 255 for level in levels):
        raise OptionError(
            f"{what} must be a name, '#rrggbb', or (r, g, b) in whole levels from 0 to 255, got {color!r}"
        )
    red, green, blue, alpha = (*levels, 255)[:4]
    return red, green, blue, alpha


def parse_colors(what: str, colors: Any) -> NDArray[np.uint8]:
    """One colour, or lists or an array of them, as RGBA along a last axis."""
    try:
        levels = numeric_array(what, colors)
    except OptionError:  # names, or tuples with and without alpha
        if isinstance(colors, str) or not isinstance(colors, Sequence | np.ndarray):
            return np.array(parse_color(colors, what), np.uint8)
        parts = [
            parse_colors(what, color) if isinstance(color, list | np.ndarray) else parse_color(color, what)
            for color in colors
        ]
        return numeric_array(what, parts).astype(np.uint8)
    if not levels.size:
        return np.empty((0, 4), np.uint8)
    if levels.ndim < 2:
        return np.array(parse_color(levels.tolist(), what), np.uint8)
    rgba = np.full((*levels.shape[:-1], 4), 255, np.uint8)
    given = rgba[..., : levels.shape[-1]]
    with np.errstate(invalid="ignore"):
        given[...] = levels[..., :4]
    if levels.shape[-1] not in (3, 4) or (given != levels).any():
        raise OptionError(
            f"{what} must be (r, g, b) or (r, g, b, a) in whole levels from 0 to 255, as in the shape "
            f"(count, 3); got {levels.dtype} {levels.shape} from {levels.min()} to {levels.max()}"
        )
    return rgba


@cache
def usual_palette() -> NDArray[np.uint8]:
    """Bright colours for things that are given none. Hues step by the golden angle, so neighbours differ."""
    rgb = [colorsys.hsv_to_rgb(0.55 + 0.381966 * n, (0.9, 0.7, 1.0)[n % 3], 1.0) for n in range(64)]
    return parse_colors("colors", np.rint(255 * np.array(rgb)))


def _css_color(text: str) -> tuple[int, ...]:
    from PIL import ImageColor

    return ImageColor.getrgb(text.strip())
