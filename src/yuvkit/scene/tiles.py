"""Several frames in one target: `Tile`, and the grid that they form by default."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.options import fields, integer, number
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.picture.spec import MAX_SIDE, Rect, check_size
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.view import View, check_view

LogicalRect = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True, init=False)
class Tile:
    """A frame in a rectangle of logical pixels.

    Tiles with no `rect` share the target as a grid. One with no `view` takes the view of the call that draws
    it, and one with no frame shows its background and overlays.
    """

    frame: Frame | None
    rect: LogicalRect | None
    view: View | None
    overlays: tuple[Overlay, ...]

    def __init__(
        self,
        frame: Any,
        rect: LogicalRect | None = None,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
    ) -> None:
        object.__setattr__(self, "frame", None if frame is None else as_frame(frame))
        object.__setattr__(self, "rect", None if rect is None else check_tile_rect(rect))
        object.__setattr__(self, "view", check_view(view))
        object.__setattr__(self, "overlays", check_overlays(overlays))


def check_tile_rect(rect: Any) -> LogicalRect:
    x, y, width, height = (
        number("a tile's rect", n, -MAX_SIDE, MAX_SIDE)
        for n in fields("rect", rect, "x", "y", "width", "height")
    )
    if width < 0 or height < 0:
        raise OptionError(f"a tile's rect is (x, y, width, height) and has no negative side, got {rect!r}")
    return x, y, width, height


Content = Frame | list[Tile]


def as_tiles(items: Iterable[Any]) -> list[Tile]:
    if not isinstance(items, Iterable):
        raise ArgumentTypeError(f"expected a list of frames or tiles, got {type(items).__name__}")
    return [item if isinstance(item, Tile) else Tile(item) for item in items]


def as_content(content: Any) -> Content:
    """What callers pass to be drawn: a picture, a tile, or a list of either."""
    if isinstance(content, (list, tuple, Tile)):
        return as_tiles([content] if isinstance(content, Tile) else content)
    return as_frame(content)


def grid_shape(count: int, columns: int | None = None) -> Size:
    """Columns and rows: as near to a square as can be, unless `columns` is given."""
    columns = columns or math.isqrt(max(0, count - 1)) + 1
    return columns, max(1, divide_up(count, columns))


@lru_cache(maxsize=64)
def grid_cells(count: int, size: Size, columns: int | None = None, gap: int = 0) -> tuple[Rect, ...]:
    """`count` cells in reading order, on a grid that fills `size`."""
    columns, rows = grid_shape(count, columns)

    def cuts(length: int, parts: int) -> list[tuple[int, int]]:
        edges = [(length + gap) * part // parts for part in range(parts + 1)]
        return [(edges[part], max(0, edges[part + 1] - edges[part] - gap)) for part in range(parts)]

    across, down = cuts(size[0], columns), cuts(size[1], rows)
    return tuple((x, y, width, height) for y, height in down for x, width in across)[:count]


def grid(frames: Iterable[Any], size: Size, *, columns: int | None = None, gap: int = 0) -> list[Tile]:
    """Lay frames or tiles out in rows over `size`, with `gap` logical pixels between them."""
    tiles = as_tiles(frames)
    columns = None if columns is None else min(integer("columns", columns, least=1), MAX_SIDE)
    cells = grid_cells(len(tiles), check_size(size), columns, integer("gap", gap, least=0))
    return [Tile(tile.frame, cell, tile.view, tile.overlays) for tile, cell in zip(tiles, cells, strict=True)]
