"""Colours as callers write them."""

from collections.abc import Sequence

from yuvkit.errors import OptionError
from yuvkit.options import integer, remembered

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


def _css_color(text: str) -> tuple[int, ...]:
    from PIL import ImageColor

    return ImageColor.getrgb(text.strip())
