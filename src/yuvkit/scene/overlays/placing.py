"""Where an overlay stands: its space, and for text and images, its position and anchor."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import OptionError
from yuvkit.options import choice, fields, number, remembered
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.overlay import TileGeometry
from yuvkit.scene.rects import round_half_up

FAR = 1e9  # no coordinate is larger, so that arithmetic on one stays finite

_ANCHORS = {
    row + column or "center": (across, down)
    for row, down in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for column, across in (("left", 0.0), ("", 0.5), ("right", 1.0))
}
_ANCHOR_ALIASES = {
    "centre": "center",
    "middle": "center",
    **{f"{side}center": side for side in ("top", "bottom")},
    **{f"center{side}": side for side in ("left", "right")},
}
_MOST_POINTS = 100_000
_MARGIN = 12  # logical pixels between an edge and an overlay that has no position


def check_space(space: Any) -> str:
    return choice("space", space, ("view", "picture"))


def check_opacity(opacity: Any) -> float:
    return number("opacity", opacity, 0, 1)


def check_coordinates(pairs: NDArray[np.float64]) -> None:
    if (count := pairs.size // 2) > _MOST_POINTS:
        raise OptionError(f"{count:,} points are past the limit of {_MOST_POINTS:,}; thin them out")
    if (np.abs(pairs) > FAR).any():
        raise OptionError(
            f"points must be finite and no larger than {FAR:g}; use NaN for one that is missing"
        )


def mapping(tile: TileGeometry, space: str) -> tuple[int, int, float, float] | None:
    """The device position of the space's origin, and its scale across and down. None if it has no picture."""
    if space == "view":
        return tile.area[0], tile.area[1], tile.density, tile.density
    if tile.picture is None:
        return None
    (x, y, width, height), (across, down) = tile.picture.rect, tile.picture.picture_size
    return x, y, width / across, height / down


def device_length(logical: float, density: float, most: int) -> int:
    """In whole device pixels; what is there at all takes at least one."""
    return min(most, max(math.ceil(min(logical, 1)), round_half_up(logical * density)))


class Position(NamedTuple):
    position: tuple[float, float] | None
    anchor: tuple[float, float]  # the point of the overlay that is placed, as parts of its width and height
    space: str

    def corner(self, size: Size, tile: TileGeometry) -> tuple[int, int] | None:
        """The top left of an overlay of `size` device pixels."""
        if (found := mapping(tile, self.space)) is None:
            return None
        (left, top, across, down), (anchor_x, anchor_y) = found, self.anchor
        if self.position is not None:
            x, y = self.position[0] * across, self.position[1] * down
        else:
            room = tile.picture.rect if tile.picture and self.space == "picture" else tile.area
            margin = _MARGIN * tile.density
            x, y = margin + anchor_x * (room[2] - 2 * margin), margin + anchor_y * (room[3] - 2 * margin)
        return left + round_half_up(x - anchor_x * size[0]), top + round_half_up(y - anchor_y * size[1])


@remembered
def check_position(position: Any, anchor: Any, space: Any) -> Position:
    if position is not None:
        x, y = (number("position", n, -FAR, FAR) for n in fields("position", position, "x", "y"))
        position = (x, y)
    return Position(
        position, _ANCHORS[choice("anchor", anchor, _ANCHORS, _ANCHOR_ALIASES)], check_space(space)
    )
