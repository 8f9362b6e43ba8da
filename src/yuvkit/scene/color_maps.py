"""Colour maps, by name or as a list of colours."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import OptionError
from yuvkit.picture.pixel_format import round_up
from yuvkit.scene.stages import Table

ColorMap = str | tuple[tuple[int, int, int], ...]

MAX_COLORS = 4096
_STEPS = 255 * 16  # at the least; 8-bit codes then fall exactly on entries
_EXAMPLES = "'viridis', 'inferno', 'turbo' or 'gray_r'"


def check_color_map(value: Any) -> ColorMap:
    """A name, or (N, 3) colours as whole numbers from 0 to 255 or floats from 0 to 1, in a hashable form."""
    if isinstance(value, str):
        color_map_table(value)
        return value
    try:
        colors = np.asarray(value)
    except (TypeError, ValueError):
        colors = np.empty(0)
    white = 1 if colors.dtype.kind == "f" else 255
    if colors.ndim == 2 and colors.shape[1] == 4 and (colors[:, 3] == white).all():
        colors = colors[:, :3]
    if colors.dtype.kind not in "iuf" or colors.shape[1:] != (3,) or not 2 <= len(colors) <= MAX_COLORS:
        got = f"an array of shape {colors.shape}" if colors.size > 1 else repr(value)
        raise OptionError(
            f"colormap must be a name such as {_EXAMPLES}, or an (N, 3) array of 2 to {MAX_COLORS} RGB "
            f"colours, got {got}"
        )
    if not ((colors >= 0) & (colors <= white)).all():
        raise OptionError("a colour map's values must be whole numbers from 0 to 255, or floats from 0 to 1")
    return tuple(map(tuple, np.rint(colors * (255 / white)).astype(int).tolist()))


@lru_cache(maxsize=32)
def color_map_table(color_map: ColorMap) -> Table:
    if isinstance(color_map, str):
        colors = 255 * _named(color_map)
    else:
        gaps = len(color_map) - 1
        positions = np.linspace(0, gaps, round_up(_STEPS, gaps) + 1)
        channels = [np.interp(positions, np.arange(gaps + 1), known) for known in np.transpose(color_map)]
        colors = np.stack(channels, axis=1)
    pixels = np.full((len(colors), 4), 255, np.uint8)
    pixels[:, :3] = np.rint(colors)
    return Table(pixels.view("<u4").ravel())


def _named(name: str) -> NDArray[np.float64]:
    from difflib import get_close_matches

    import cmap

    catalog = cmap.Catalog()
    plain = name.removesuffix("_r")
    try:
        qualified = catalog.resolve(plain)
    except KeyError:
        similar = get_close_matches(plain.lower(), catalog.short_keys(), 3)
        hint = " or ".join(map(repr, similar)) or _EXAMPLES
        raise OptionError(f"unknown colour map {name!r}; try {hint}, or pass an (N, 3) array") from None
    colors = np.asarray(cmap.Colormap(qualified).lut(_STEPS + 1), np.float64)[:, :3]
    return colors if plain == name else colors[::-1]
