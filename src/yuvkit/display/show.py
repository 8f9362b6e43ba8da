"""Playing frames in a window that is opened to suit them."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from yuvkit.display.loop import loop
from yuvkit.display.native import desktop
from yuvkit.display.pacing import Paced
from yuvkit.display.window import Window
from yuvkit.errors import OptionError
from yuvkit.picture.coerce import as_frame, is_frame_like
from yuvkit.picture.deinterlace import Deinterlacer
from yuvkit.picture.frame import Frame, owns_memory, spec_of
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.plan import natural_size
from yuvkit.scene.view import View

_SMALLEST_SIDE = 320  # of the longer two
_SHARE_OF_SCREEN = 0.9


def show_in_window(
    frames: Iterable[Any],
    fps: float | None,
    overlays: Iterable[Overlay],
    view: View,
    title: str | None,
    backend: str,
) -> None:
    due = Paced(frames, fps, 1, True, time.perf_counter, lambda seconds: _stay_open(window, seconds))
    first = first_frame(due)
    with _open_window(first, title or _title_of(frames), backend) as window:
        playback = _Playback(window, view, overlays)
        playback.draw(first)
        due._start_now()  # opening the window must not cost the opening frames
        playback.draw_later_field(due.interval / 2)
        for frame in due:
            halfway = time.perf_counter() + due.interval / 2
            if not playback.draw(frame):
                return
            playback.draw_later_field(halfway - time.perf_counter())
        window.run()


class _Playback:
    """Draws what it is given, and an interlaced frame one field after the other."""

    def __init__(self, window: Window, view: View, overlays: Iterable[Overlay] | None) -> None:
        self._window, self._draw = window, partial(window.draw, view=view, overlays=overlays)
        self._deinterlacer: Deinterlacer | None = Deinterlacer()
        self._woven: Frame | None = None
        self._later_fields: list[Frame] = []
        window.on("key", lambda event: self._toggle() if event.key == "d" else None)

    def draw(self, content: Any) -> bool:
        content = as_frame(content) if is_frame_like(content) else content
        self._woven, self._later_fields = None, []
        if isinstance(content, Frame) and spec_of(content).interlaced:
            self._woven = content if owns_memory(content) else content.copy()
            if self._deinterlacer:
                content, *self._later_fields = self._deinterlacer.fields(self._woven)
        return self._draw(content)

    def draw_later_field(self, wait: float) -> None:
        if self._later_fields and wait > 0:
            _stay_open(self._window, wait)
            if self._later_fields:
                self._draw(self._later_fields.pop())

    def _toggle(self) -> None:
        self._deinterlacer = None if self._deinterlacer else Deinterlacer()
        if self._woven:
            self.draw(self._woven)


def first_frame(frames: Iterator[Any]) -> Any:
    if (first := next(frames, None)) is None:
        raise OptionError("there is nothing to show: the source has no frames")
    return first


def check_display() -> None:
    """Raises `DisplayError` if this thread can open no window."""
    loop.claim()  # before SDL starts, which on the wrong thread ends a Mac process
    desktop.connect()


def window_size_for(picture: Size) -> Size:
    """The picture's own size where that suits the screen; else a whole multiple of it, or what fits."""
    scale: float = divide_up(_SMALLEST_SIDE, max(picture))
    if screen := desktop.connect().usable_size():
        room = min(screen[0] / picture[0], screen[1] / picture[1])
        if scale > room:
            scale = room * _SHARE_OF_SCREEN
    return max(1, round(picture[0] * scale)), max(1, round(picture[1] * scale))


def _stay_open(window: Window, seconds: float) -> None:
    until = time.perf_counter() + seconds
    while (left := until - time.perf_counter()) > 0 and window.poll(left):
        pass


def _title_of(frames: object) -> str:
    name = getattr(frames, "name", None)
    return (os.path.basename(name) if isinstance(name, str) else "") or "yuvkit"


def _open_window(first: Any, title: str, backend: str) -> Window:
    size = natural_size(first)
    check_display()
    window = Window(title, window_size_for(size), backend=backend)
    window.on("key", lambda event: window.close() if event.key == "escape" else None)
    return window
