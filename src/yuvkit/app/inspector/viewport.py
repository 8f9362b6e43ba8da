"""Zoom and pan, and where they put one picture or two. All in device pixels, and no Qt here."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.view import Placement, View, place

Point = tuple[float, float]

_LEAST_SCALE, _MOST_SCALE = 1 / 64, 256.0
_GAP = 4


class Pane(NamedTuple):
    area: Rect  # the part of the canvas that it may draw on
    room: Rect  # what its picture is centred in: under a wipe, the whole canvas
    placement: Placement
    zoom: float

    def view(self, filter: str, background: str) -> View:
        """The view that puts the picture at `placement` in a tile that covers `area`."""
        (x, y, width, height), area = self.placement.rect, self.area
        pan = ((area[0] + area[2] / 2 - x) / width, (area[1] + area[3] / 2 - y) / height)
        return View(fit="none", zoom=self.zoom, pan=pan, filter=filter, background=background)


@dataclass
class Viewport:
    scale: float | None = None  # device pixels to a pixel of the first picture; None fits it
    center: Point = (0.5, 0.5)
    wipe: float | None = None  # how far across the second picture takes over; None: side by side
    _pinned: tuple[Point, Point, Point, Rect] | None = None  # the last zoom's point, cursor, centre and room

    def panes(self, pictures: list[Size], canvas: Size) -> list[Pane]:
        """A second picture of another size is shown as wide as the first."""
        (width, height), whole = canvas, (0, 0, *canvas)
        if len(pictures) < 2:
            areas = rooms = [whole]
        elif self.wipe is None:
            half = max(1, (width - _GAP) // 2)
            areas = rooms = [(0, 0, half, height), (width - half, 0, half, height)]
        else:
            cut = round(self.wipe * width)
            areas, rooms = [(0, 0, cut, height), (cut, 0, width - cut, height)], [whole, whole]
        panes = []
        for picture, area, room in zip(pictures, areas, rooms, strict=False):
            lead = pictures[0]
            scale = self.scale or min(room[2] / lead[0], room[3] / lead[1])
            zoom = _clamp(scale * lead[0] / picture[0], 1 / 4096, 4096)
            panes.append(
                Pane(area, room, place(picture, room, View(fit="none", zoom=zoom, pan=self.center)), zoom)
            )
        return panes

    def zoom(self, scale: float, panes: list[Pane], about: Point) -> None:
        """Set the scale, keeping the picture point that is at `about` there."""
        pane = pane_at(panes, about)
        rect, room = pane.placement.rect, pane.room
        point = (about[0] - rect[0]) / rect[2], (about[1] - rect[1]) / rect[3]
        # Placements are rounded, so finding the point afresh at every step would let it drift.
        if self._pinned and self._pinned[1:] == (about, self.center, room):
            point = self._pinned[0]
        self.scale = _clamp(scale, _LEAST_SCALE, _MOST_SCALE)
        sides = [side * self.scale * pane.zoom / panes[0].zoom for side in pane.placement.picture_size]
        self._look_at(*(point[i] - (about[i] - room[i] - room[i + 2] / 2) / sides[i] for i in (0, 1)))
        self._pinned = point, about, self.center, room

    def drag(self, by: Point, panes: list[Pane]) -> None:
        self.scale = panes[0].zoom
        self._look_at(*(self.center[i] - by[i] / panes[0].placement.rect[i + 2] for i in (0, 1)))

    def fit(self) -> None:
        self.scale, self.center = None, (0.5, 0.5)

    def _look_at(self, x: float, y: float) -> None:
        self.center = _clamp(x, 0, 1), _clamp(y, 0, 1)


def pane_at(panes: list[Pane], point: Point) -> Pane:
    return panes[-1] if point[0] >= panes[-1].area[0] else panes[0]


def stepped(scale: float, steps: int) -> float:
    """The scale so many stops on. Stops are 1, 1.5, 2, 3, 4, 6 and so on, so that pixels stay even."""
    stops = [factor * 2.0**power for power in range(-6, 9) for factor in (1, 1.5)]
    others = [stop for stop in stops if not math.isclose(stop, scale) and (stop > scale) == (steps > 0)]
    ahead = (others if steps > 0 else others[::-1])[: abs(steps)]
    return ahead[-1] if ahead else scale


def _clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
