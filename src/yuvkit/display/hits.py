"""Which tile lies under a point, and where in its picture. It knows no toolkit, and reads no pixels."""

from collections.abc import Sequence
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
