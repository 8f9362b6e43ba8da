"""What `Window.on` hands to its callbacks, and which tile lies under a point. It knows no toolkit."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.plan import tile_areas, tile_view
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View, place

Point = tuple[float, float]


class Hit(NamedTuple):
    tile: int  # its index
    picture_position: Point | None  # in pixels of `to_rgb(frame)`; None beside the picture


def hit_test(
    tiles: Sequence[Tile], position: Point, size: Size, view: View | None = None, density: float = 1.0
) -> Hit | None:
    """The topmost tile at `position`, which is in logical pixels. The other arguments are those of `plan`.

    The position stands for the centre of the device pixel that starts there, so `int` of the picture position
    is the pixel that shows under the pointer.
    """
    point = (int(position[0] * density // 1) + 0.5, int(position[1] * density // 1) + 0.5)
    if not _contains((0, 0, *size), point):
        return None
    areas = tile_areas(tuple(tile.rect for tile in tiles), size, density)
    for index in reversed(range(len(tiles))):
        if not _contains(areas[index], point):
            continue
        tile = tiles[index]
        if tile.frame is not None:
            placement = place(tile.frame.display_size, areas[index], tile_view(tile, view, len(tiles)))
            if _contains(placement.rect, point):
                x, y = placement.to_picture(point).tolist()
                return Hit(index, (x, y))
        return Hit(index, None)
    return None


def _contains(rect: Rect, point: Point) -> bool:
    return 0 <= point[0] - rect[0] < rect[2] and 0 <= point[1] - rect[1] < rect[3]


EVENT_TYPES = ("key", "text", "mouse", "wheel", "resize", "close")


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Event:
    """Something that happened in a window. Fields that do not apply to its `type` keep their default."""

    type: str
    modifiers: frozenset[str] = frozenset()  # of "shift", "ctrl", "alt" and "meta"

    key: str | None = None  # unshifted and in lower case: "a", "/", "space", "escape", "left", "pageup", "f1"
    repeat: bool = False  # the key is being held
    text: str | None = None  # what was typed, after the keyboard layout and input method

    action: str | None = None  # "press", "release" or "move"
    button: str | None = None  # "left", "middle", "right", "back" or "forward"; in a move, the one held
    clicks: int = 0  # 2 in a double click
    delta: Point | None = None  # notches of the wheel: to the right, and away from the user
    position: Point | None = None  # logical pixels from the window's top left
    tile: int | None = None  # the index of the tile under the pointer; a lone frame is tile 0
    stream: Hashable | None = None  # that tile's stream, if it was submitted
    picture_position: Point | None = None  # in pixels of `to_rgb(frame)`; None beside the picture

    size: Size | None = None  # the window's new size in logical pixels

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self.__slots__}
        set_fields = (f"{n}={v!r}" for n, v in values.items() if v != self.__dataclass_fields__[n].default)
        return f"Event({', '.join(set_fields)})"
