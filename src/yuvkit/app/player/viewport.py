"""The player's `View`, and how zooming and dragging change it."""

from collections.abc import Callable
from dataclasses import replace

from yuvkit.display.events import Hit, Point, hit_test
from yuvkit.display.window import Window
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.plan import tile_areas
from yuvkit.scene.tiles import as_tiles
from yuvkit.scene.view import FILTERS, View, place

_LEAST_ZOOM, _MOST_ZOOM = 1 / 16, 1024
_BLOCKS_FROM = 6  # device pixels per pixel: whoever zooms in so far wants to see the pixels


class Viewport:
    """One view serves every picture, so that they zoom and pan together. Changes return words to show."""

    def __init__(self, window: Window, view: View, frames: Callable[[], list[Frame]]) -> None:
        self.pointer: Point | None = None  # in logical pixels
        self._window = window
        self._view = self._first_view = view
        self._frames = frames

    @property
    def view(self) -> View:
        if self._view.filter == "auto" and self._view.zoom > 1 and self._magnification() >= _BLOCKS_FROM:
            return replace(self._view, filter="nearest")
        return self._view

    def hit(self) -> Hit | None:
        window, tiles = self._window, as_tiles(self._frames())
        return self.pointer and hit_test(tiles, self.pointer, window.pixel_size, self._view, window.density)

    def zoom(self, factor: float, about: Point | None = None) -> str:
        """The picture point at `about`, or at the centre, stays where it is."""
        (picture, area), density = self._pointed_at(), self._window.density
        before = place(picture, area, self._view).rect
        self._view = replace(self._view, zoom=min(max(self._view.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM))
        after = place(picture, area, self._view).rect

        def drift(axis: int) -> float:
            from_centre = about[axis] - (area[axis] + area[2 + axis] / 2) / density if about else 0
            return from_centre * (after[2 + axis] / before[2 + axis] - 1)

        self.drag((-drift(0), -drift(1)))
        return f"Zoom {self._magnification():.0%}"

    def drag(self, by: Point) -> None:
        """An edge of the picture stops at the edge of its tile, and a picture that fits stays centred."""
        picture, area = self._pointed_at()
        sides = place(picture, area, self._view).rect[2:]

        def pan(axis: int) -> float:
            margin = min(0.5, area[2 + axis] / 2 / sides[axis])
            moved = self._view.pan[axis] - by[axis] * self._window.density / sides[axis]
            return min(max(moved, margin), 1 - margin)

        self._view = replace(self._view, pan=(pan(0), pan(1)))

    def fit(self) -> str:
        first = self._first_view.fit
        self._view = replace(self._view, fit="contain" if first == "none" else first, zoom=1, pan=(0.5, 0.5))
        return self.zoom(1)

    def actual_size(self) -> str:
        self._view = replace(self._view, fit="none", zoom=1)
        return self.zoom(1)

    def next_filter(self) -> str:
        self._view = replace(
            self._view, filter=FILTERS[(FILTERS.index(self._view.filter) + 1) % len(FILTERS)]
        )
        return f"Filter {self._view.filter}"

    def reset(self) -> None:
        self._view = self._first_view

    def _magnification(self) -> float:
        picture, area = self._pointed_at()
        return place(picture, area, self._view).rect[2] / picture[0]

    def _pointed_at(self) -> tuple[Size, Rect]:
        """The size of the picture under the pointer, or of the first, and its tile in device pixels."""
        frames, hit = self._frames(), self.hit()
        areas = tile_areas((None,) * len(frames), self._window.pixel_size, self._window.density)
        index = hit.tile if hit else 0
        return frames[index].display_size, areas[index]
