"""`LiveView`: a cell that shows what is submitted to it."""

import threading
import time
from collections.abc import Hashable, Iterable
from types import TracebackType
from typing import Any, Self

import numpy as np

from yuvkit.backends.host import host
from yuvkit.backends.interface import GLApi, GLContext, Image, NativeWindow
from yuvkit.display.mailbox import StreamLayout
from yuvkit.display.presenter import Presenter
from yuvkit.errors import BackendUnavailableError
from yuvkit.integrations.jupyter.images import EMPTY_SIZE, USUAL_VIEW, fitting_size, jpeg, png, render_effects
from yuvkit.integrations.jupyter.widget import PictureWidget
from yuvkit.options import number
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect, check_size
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.view import View

_AT_REST_S = 0.3  # with no new frame for this long, the picture is sent again without loss


class _MemoryDrawable:
    """A `Drawable` whose picture is read and sent, and that has whatever size it is given."""

    density, refresh_rate, visible = 1.0, 60.0, True
    damaged = composited = on_x11 = False

    def __init__(self) -> None:
        self.pixel_size = EMPTY_SIZE
        self.bgra: Image = np.empty((0, 0, 4), np.uint8)

    def open_native(self) -> NativeWindow:
        raise BackendUnavailableError("a notebook has no window")

    def open_gl(self, api: GLApi, vsync: bool) -> GLContext:
        raise BackendUnavailableError("a notebook has no window")

    def open_pixels(self) -> Self:
        return self

    def exists(self) -> bool:
        return True

    def acquire(self, size: Size) -> tuple[Image, bool]:
        intact = self.bgra.shape[1::-1] == size
        if not intact:
            self.bgra = np.empty((size[1], size[0], 4), np.uint8)
        return self.bgra, intact

    def show(self, areas: list[Rect]) -> None:
        pass

    def close(self) -> None:
        pass


class LiveView:
    """Shows the newest frame of each stream, at most `fps` times a second. Every method is for any thread.

    A thread of its own draws and sends, so the picture moves while a cell is running. With no `size` it
    follows the frames, up to 1280 pixels a side.
    """

    def __init__(self, size: Size | None = None, *, fps: float = 30) -> None:
        self._size = None if size is None else check_size(size)
        self._interval = 1 / number("fps", fps, 0.1)
        self._widget = PictureWidget()
        self._submitted = threading.Event()
        self._memory = _MemoryDrawable()
        self._presenter = Presenter(self._memory, self._wake, host().NAME, vsync=False, view=USUAL_VIEW)
        self._mailbox = self._presenter.mailbox
        self._sender_lock = threading.Lock()
        self._sender: threading.Thread | None = None
        self._sending = threading.RLock()  # held from taking frames to having sent their picture
        self._bgra = self._memory.bgra  # the newest picture
        self._needs_png = False  # the browser has the picture only as JPEG, or not at all

    def submit(
        self,
        frame: Any,
        stream: Hashable = 0,
        *,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
        copy: bool = True,
    ) -> bool:
        """As `Window.submit`: it never waits, None keeps the stream's last, and it is False once closed."""
        return not self.closed and self._mailbox.submit(frame, stream, view, overlays, copy)

    def remove(self, stream: Hashable = 0) -> None:
        self._mailbox.remove(stream)

    def clear(self, stream: Hashable = 0) -> None:
        self._mailbox.clear(stream)

    @property
    def layout(self) -> StreamLayout:
        """A rectangle for each stream that is not to be in the grid. Assign a dict to change it."""
        return self._mailbox.layout

    @layout.setter
    def layout(self, layout: StreamLayout | None) -> None:
        self._mailbox.layout = layout

    @property
    def widget(self) -> Any:
        """The ipywidgets widget, to put in an `HBox` or another layout."""
        return self._widget

    @property
    def closed(self) -> bool:
        return self._mailbox.closed or self._widget.comm is None

    def close(self) -> None:
        """Take no more frames. The last one stays in the cell."""
        with self._sending:
            self._send(at_rest=True)
            self._presenter.close()
        self._submitted.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self._widget.bundle(repr(self))

    def __repr__(self) -> str:
        return "<LiveView, closed>" if self.closed else "<LiveView>"

    def _wake(self) -> None:
        with self._sender_lock:
            self._submitted.set()
            if self._sender is None:
                self._sender = threading.Thread(
                    target=self._keep_sending, name="yuvkit live view", daemon=True
                )
                self._sender.start()

    def _keep_sending(self) -> None:
        """Ends when the frames do: notebooks are full of views that nobody closes."""
        while True:
            moving = self._submitted.wait(_AT_REST_S)
            self._submitted.clear()
            start = time.perf_counter()
            self._send(at_rest=not moving)
            with self._sender_lock:
                if self.closed or not (moving or self._submitted.is_set()):
                    self._sender = None
                    return
            time.sleep(max(0, start + self._interval - time.perf_counter()))

    def _draw_submitted(self) -> Image:
        presenter = self._presenter
        presenter.collect()
        tiles = presenter.scene.tiles
        self._memory.pixel_size = self._size or fitting_size(tiles)
        if any(tile.frame and tile.view and tile.view.effect for tile in tiles):
            return render_effects(presenter.plan(presenter.scene), "bgra")
        presenter.present_if_stale()
        return self._memory.bgra

    def _send(self, at_rest: bool) -> None:
        with self._sending:
            if self.closed:
                return
            try:
                if self._mailbox.changed:
                    self._bgra, self._needs_png = self._draw_submitted(), True
                if self._needs_png:
                    self._widget.picture = (png if at_rest else jpeg)(self._bgra, "BGRX")
                    self._widget.caption = ""
                    self._needs_png = not at_rest
            except Exception as why:  # raised on this thread, it would freeze the picture and tell nobody
                self._widget.show_error(why)
