"""The player's view and its mouse: zoom on the wheel, pan and seek by dragging, fullscreen on two clicks."""

from collections.abc import Callable
from dataclasses import replace

from yuvkit.app.player.state import PlayerState
from yuvkit.display.events import Event
from yuvkit.display.wall import Hit, TileLayout
from yuvkit.display.window import Window
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.plan import tile_areas
from yuvkit.scene.tiles import as_tiles
from yuvkit.scene.view import FILTERS, View
from yuvkit.scene.viewport import ZOOM_PER_NOTCH, Point, Viewport

_NEAREST_FROM = 6  # device pixels per pixel: whoever zooms in so far wants to see the pixels
_MOST_NOTCHES = 16
_TIMELINE_REACH = 20  # logical pixels up from the window's bottom edge


class Navigation:
    """One view serves every picture, so that they zoom and pan together.

    `seek` takes a fraction of the clip, and is None for a source that cannot seek.
    """

    def __init__(
        self,
        window: Window,
        view: View,
        state: PlayerState,
        frames: Callable[[], list[Frame]],
        seek: Callable[[float], None] | None,
    ) -> None:
        self.viewport = Viewport(view)
        self._window, self._state, self._frames, self._seek = window, state, frames, seek
        self._pointer: Point | None = None  # in logical pixels
        self._scrubbing = False
        window.on("mouse", self._on_mouse)
        window.on("wheel", self._on_wheel)

    @property
    def view(self) -> View:
        view = self.viewport.view
        if view.filter == "auto" and view.zoom > 1 and self._magnification() >= _NEAREST_FROM:
            return replace(view, filter="nearest")
        return view

    def hit(self) -> Hit | None:
        window, tiles, view = self._window, as_tiles(self._frames()), self.viewport.view
        layout = TileLayout(tiles, range(len(tiles)), view, window.pixel_size, window.density)
        return self._pointer and layout.hit(self._pointer)

    def zoom(self, factor: float, about: Point | None = None) -> None:
        self.viewport.zoom_by(factor, *self._pointed_at(), about and self._in_device_pixels(about))
        self._show_zoom()

    def fit(self) -> None:
        self.viewport.fit()
        self._show_zoom()

    def actual_size(self) -> None:
        self.viewport.zoom_to(1, *self._pointed_at())
        self._show_zoom()

    def next_filter(self) -> None:
        filter = FILTERS[(FILTERS.index(self.viewport.view.filter) + 1) % len(FILTERS)]
        self.viewport.view = replace(self.viewport.view, filter=filter)
        self._state.show_message(f"Filter {filter}")

    def toggle_fullscreen(self) -> None:
        self._window.fullscreen = not self._window.fullscreen

    def _on_wheel(self, event: Event) -> None:
        if event.delta and event.delta[1]:
            self._pointer, notches = event.position, min(max(event.delta[1], -_MOST_NOTCHES), _MOST_NOTCHES)
            self.zoom(ZOOM_PER_NOTCH**notches, about=event.position)

    def _on_mouse(self, event: Event) -> None:
        assert event.position is not None
        before, self._pointer, state = self._pointer, event.position, self._state
        (x, y), (width, height) = event.position, self._window.size
        on_timeline = self._seek is not None and y >= height - _TIMELINE_REACH
        state.stale |= "values" in state.open_panels
        if event.button != "left" or event.action == "release":
            self._scrubbing = False
            if on_timeline and event.action == "move":
                state.show_message(None)
        elif self._seek and (self._scrubbing or (event.action == "press" and on_timeline)):
            self._scrubbing = True
            self._seek(x / width)
        elif event.action == "move" and before is not None:
            self.viewport.drag(self._in_device_pixels((x - before[0], y - before[1])), *self._pointed_at())
            state.stale = True
        elif event.clicks == 2:
            self.toggle_fullscreen()

    def _in_device_pixels(self, point: Point) -> Point:
        return point[0] * self._window.density, point[1] * self._window.density

    def _show_zoom(self) -> None:
        self._state.show_message(f"Zoom {self._magnification():.0%}")

    def _magnification(self) -> float:
        return self.viewport.magnification(*self._pointed_at())

    def _pointed_at(self) -> tuple[Size, Rect]:
        """The size of the picture under the pointer, or of the first, and its tile in device pixels."""
        frames, hit = self._frames(), self.hit()
        areas = tile_areas((None,) * len(frames), self._window.pixel_size, self._window.density)
        index = hit.tile if hit else 0
        return frames[index].display_size, areas[index]
