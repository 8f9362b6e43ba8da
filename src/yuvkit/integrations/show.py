"""`show`: one call from a frame, a file or an iterable to a window, or to a notebook's cell."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from yuvkit.display.show import check_display, show_in_window
from yuvkit.errors import DisplayError
from yuvkit.options import switch
from yuvkit.picture.coerce import as_frame, is_frame_like
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View, check_view

_NO_SHIMMER = View(filter="auto")


def show(
    source: Any,
    *,
    fps: float | None = None,
    overlays: Iterable[Overlay] | None = None,
    view: View | None = None,
    title: str | None = None,
    backend: str = "auto",
    inline: bool | None = None,
) -> None:
    """Show a frame, or play a path or any iterable of frames, and return when the window is closed.

    The last frame stays on screen. Esc closes the window too, and D turns deinterlacing off and on. In a
    notebook it shows in the cell instead, if `inline` is true or no window can open.
    """
    overlays, view = check_overlays(overlays), check_view(view) or _NO_SHIMMER
    in_cell = _wants_cell(inline)
    with ExitStack() as stack:
        frames = _frames_of(source, stack)
        if not in_cell:
            show_in_window(frames, fps, overlays, view, title, backend)
            return
        from yuvkit.integrations.jupyter.cells import show_in_cell

        if show_in_cell(frames, fps, overlays, view):
            stack.pop_all()  # the cell's player goes on reading the clip


def _wants_cell(inline: Any) -> bool:
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    if inline is not None:
        if switch("inline", inline) and not in_notebook:
            raise DisplayError(
                "inline=True needs a notebook; leave it out for a window, or use yuvkit.Renderer"
            )
        return bool(inline)
    try:
        if in_notebook:
            check_display()
    except DisplayError:
        return True
    return False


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
