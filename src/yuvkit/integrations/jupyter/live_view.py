"""`LiveView`: a cell that shows what is submitted to it."""

import threading
import time
from collections.abc import Hashable, Iterable
from types import TracebackType
from typing import Any, Self

from yuvkit.backends.interface import Image
from yuvkit.display.mailbox import Layout, Mailbox
from yuvkit.integrations.jupyter.pictures import MOVING_SIDE, draw, jpeg, png, reduced
from yuvkit.integrations.jupyter.screen import Screen
from yuvkit.options import number
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import check_size
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.plan import natural_size
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import View

_EMPTY_SIZE = (640, 360)
_AT_REST_S = 0.3  # with no new frame for this long, the picture is sent again without loss


class LiveView:
    """Shows the newest frame of each stream, at most `fps` times a second. Every method is for any thread.

    A thread of its own draws and sends, so the picture moves while a cell is running. With no `size` it
    follows the frames, up to 1280 pixels a side.
    """

    def __init__(self, size: Size | None = None, *, fps: float = 30) -> None:
        self._size = None if size is None else check_size(size)
        self._interval = 1 / number("fps", fps, 0.1)
        self._screen = Screen()
        self._news = threading.Event()
        self._mailbox = Mailbox(self._wake)
        self._sender_lock = threading.Lock()
        self._sender: threading.Thread | None = None
        self._sending = threading.RLock()  # held from taking frames to having sent their picture
        self._unsettled: Image | None = None  # the picture, while the browser has it only as JPEG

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

    @property
    def layout(self) -> Layout:
        """A rectangle for each stream that is not to be in the grid. Assign a dict to change it."""
        return self._mailbox.layout

    @layout.setter
    def layout(self, layout: Layout | None) -> None:
        self._mailbox.layout = layout

    @property
    def widget(self) -> Any:
        """The ipywidgets widget, to put in an `HBox` or another layout."""
        return self._screen

    @property
    def closed(self) -> bool:
        return self._mailbox.closed or self._screen.comm is None

    def close(self) -> None:
        """Take no more frames. The last one stays in the cell."""
        with self._sending:
            self._send(at_rest=True)
            self._mailbox.close()
        self._news.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self._screen.bundle(repr(self))

    def __repr__(self) -> str:
        return "<LiveView, closed>" if self.closed else "<LiveView>"

    def _wake(self) -> None:
        with self._sender_lock:
            self._news.set()
            if self._sender is None:
                self._sender = threading.Thread(
                    target=self._keep_sending, name="yuvkit live view", daemon=True
                )
                self._sender.start()

    def _keep_sending(self) -> None:
        """Ends when the frames do: notebooks are full of views that nobody closes."""
        while True:
            moving = self._news.wait(_AT_REST_S)
            self._news.clear()
            start = time.monotonic()
            self._send(at_rest=not moving)
            with self._sender_lock:
                if self.closed or not (moving or self._news.is_set()):
                    self._sender = None
                    return
            time.sleep(max(0, start + self._interval - time.monotonic()))

    def _send(self, at_rest: bool) -> None:
        with self._sending:
            if self.closed:
                return
            try:
                if self._mailbox.changed:
                    tiles = self._mailbox.take().tiles
                    self._unsettled = draw(tiles, self._size or _fitting_size(tiles))
                if (image := self._unsettled) is not None:
                    self._screen.picture, self._screen.caption = png(image) if at_rest else jpeg(image), ""
                    self._unsettled = None if at_rest else image
            except Exception as why:  # raised on this thread, it would freeze the picture and tell nobody
                self._screen.complain(why)


def _fitting_size(tiles: list[Tile]) -> Size:
    if any(tile.rect for tile in tiles):  # these are in pixels of the view, so it cannot be reduced
        return check_size(natural_size(tiles))
    return reduced(natural_size(tiles), MOVING_SIDE) if any(tile.frame for tile in tiles) else _EMPTY_SIZE
