"""Where the canvas puts its pictures: alone, side by side or under a wipe. In device pixels, with no Qt."""

from dataclasses import replace
from typing import NamedTuple

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.tiles import grid_cells
from yuvkit.scene.view import Placement, View, place
from yuvkit.scene.viewport import Point

_GAP = 4


class Pane(NamedTuple):
    area: Rect  # the part of the canvas that it may draw on
    room: Rect  # what its picture is centred in: under a wipe, the whole canvas
    placement: Placement
    zoom: float

    def view(self, base: View) -> View:
        """`base`, set to put the picture at `placement` in a tile that covers `area`."""
        (x, y, width, height), area = self.placement.rect, self.area
        pan = ((area[0] + area[2] / 2 - x) / width, (area[1] + area[3] / 2 - y) / height)
        return replace(base, fit="none", zoom=self.zoom, pan=pan)


def lay_out(pictures: list[Size], canvas: Size, view: View, wipe: float | None) -> list[Pane]:
    """`view` zooms and pans the first picture, and the others are shown as wide as it.

    `wipe` is how far across the second of two pictures takes over.
    """
    if not pictures:
        return []
    (width, height), lead = canvas, pictures[0]
    if wipe is not None and len(pictures) == 2:
        cut = round(wipe * width)
        areas, rooms = [(0, 0, cut, height), (cut, 0, width - cut, height)], [(0, 0, width, height)] * 2
    else:
        cells = grid_cells(len(pictures), canvas, None, _GAP)
        across, down = (max(1, min(cell[side] for cell in cells)) for side in (2, 3))
        areas = rooms = [(x, y, across, down) for x, y, _, _ in cells]  # all alike, so that pixels line up
    scale = view.zoom if view.fit == "none" else min(rooms[0][2] / lead[0], rooms[0][3] / lead[1])
    panes = []
    for picture, area, room in zip(pictures, areas, rooms, strict=True):
        zoom = min(max(scale * lead[0] / picture[0], 1 / 4096), 4096)
        panes.append(Pane(area, room, place(picture, room, View(fit="none", zoom=zoom, pan=view.pan)), zoom))
    return panes


def pane_at(panes: list[Pane], point: Point) -> Pane:
    return next((p for p in panes[::-1] if point[0] >= p.area[0] and point[1] >= p.area[1]), panes[0])
