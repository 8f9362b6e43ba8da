"""`show`: one call from a frame, a file or an iterable to a window."""

import os
import time
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from yuvkit.display.loop import loop
from yuvkit.display.native import desktop
from yuvkit.display.pacing import Paced
from yuvkit.display.window import Window
from yuvkit.errors import OptionError
from yuvkit.picture.coerce import as_frame, is_frame_like
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.plan import natural_size
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View

_SMALLEST_SIDE = 320  # of the longer two
_SHARE_OF_SCREEN = 0.9
_NO_SHIMMER = View(filter="auto")


def show(
    source: Any,
    *,
    fps: float | None = None,
    overlays: Iterable[Overlay] | None = None,
    view: View | None = None,
    title: str | None = None,
    backend: str = "auto",
) -> None:
    """Show a frame, or play a path or any iterable of frames, and return when the window is closed.

    The last frame stays on screen. Esc closes the window too.
    """
    overlays, view = check_overlays(overlays), view or _NO_SHIMMER
    with ExitStack() as stack:
        frames = _frames_of(source, stack)
        due = Paced(frames, fps, 1, True, time.perf_counter, lambda seconds: _stay_open(window, seconds))
        if (first := next(due, None)) is None:
            raise OptionError("there is nothing to show: the source has no frames")
        window = stack.enter_context(_open_window(first, title or _title_of(frames), backend))
        window.draw(first, view=view, overlays=overlays)
        due._start_now()  # opening the window must not cost the opening frames
        for frame in due:
            if not window.draw(frame, view=view, overlays=overlays):
                return
        window.run()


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


def _frames_of(source: Any, stack: ExitStack) -> Iterable[Any]:
    if isinstance(source, str | os.PathLike):
        from yuvkit.sources.clip import open_clip

        return stack.enter_context(open_clip(source))
    if isinstance(source, Tile) or (isinstance(source, list) and source and isinstance(source[0], Tile)):
        return [source]
    if is_frame_like(source) or isinstance(source, bytes | bytearray | memoryview):
        frame = as_frame(source)
        return [Frame(spec_of(frame), frame.planes, None, True)]  # it is ours until we return
    return source  # type: ignore[no-any-return]


def _open_window(first: Any, title: str, backend: str) -> Window:
    size = natural_size(first)
    loop.claim()  # before SDL starts, which on the wrong thread ends a Mac process
    window = Window(title, window_size_for(size), backend=backend)
    window.on("key", lambda event: window.close() if event.key == "escape" else None)
    return window
