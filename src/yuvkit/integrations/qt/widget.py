"""`VideoWidget`: what `Window` shows, as a QWidget."""

import logging
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from yuvkit.backends.interface import Backend, Image, Stats
from yuvkit.display.events import Event, Point
from yuvkit.display.mailbox import StreamLayout
from yuvkit.display.retained import RetainedScene
from yuvkit.display.wall import Hit
from yuvkit.errors import DisplayError, Error
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal
from yuvkit.integrations.qt.lifetime import WidgetState
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.view import View

if TYPE_CHECKING:
    from yuvkit.output.recording import Recording

_log = logging.getLogger("yuvkit")

ANGLE_PER_NOTCH = 120  # eighths of a degree


class VideoWidget(QtWidgets.QWidget):
    """Shows frames from any thread, where `submit`, `remove`, `clear`, `solo` and `closed` are always safe.

    Each signal ends with the stream, which for `draw` is the tile's index; a slot may leave it out.
    `vsync` is off by default, since widgets that wait for it take turns on the one GUI thread.
    With `zoomable`, the wheel zooms a tile about the pointer, a drag pans it, and a double click solos it.
    """

    first_frame = Signal(object)
    size_changed = Signal(int, int, object)  # the frame's `display_size`; also sent for the first frame
    clicked = Signal(float, float, object)  # the left button went down here, in pixels of `to_rgb(frame)`
    failed = Signal(str)  # a submitted frame could not be drawn, and why

    def __init__(
        self,
        parent: QtWidgets.QWidget | None = None,
        *,
        backend: str = "auto",
        adapter: str | int | None = None,
        vsync: bool = False,
        zoomable: bool = False,
    ) -> None:
        application = QtWidgets.QApplication.instance()
        if not isinstance(application, QtWidgets.QApplication):  # Qt would abort
            raise DisplayError("a VideoWidget needs a QApplication; make one first")
        if QtCore.QThread.currentThread() != application.thread():
            raise DisplayError("make the VideoWidget on the GUI thread; other threads may then submit to it")
        super().__init__(parent)
        self._gui_thread = threading.get_ident()
        self._sizes: dict[Hashable, Size] = {}
        self._failure = ""
        self._stopped = False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(*[QtWidgets.QSizePolicy.Policy.Expanding] * 2)
        try:
            self._state = WidgetState(
                self, self._refresh, backend, adapter=adapter, vsync=vsync, zoomable=zoomable
            )
        except BaseException:
            self.setParent(None)
            raise
        self._presenter, self._surface = self._state.presenter, self._state.surface
        application.aboutToQuit.connect(self._stop_taking_frames)

    def submit(
        self,
        frame: Any,
        stream: Hashable = 0,
        *,
        view: View | None = None,
        overlays: Iterable[Overlay] | None = None,
        copy: bool = True,
    ) -> bool:
        """Hand over a stream's newest frame from any thread. None keeps its last; False once closed."""
        return not self._stopped and self._presenter.mailbox.submit(frame, stream, view, overlays, copy)

    def remove(self, stream: Hashable) -> None:
        self._presenter.mailbox.remove(stream)

    def clear(self, stream: Hashable = 0) -> None:
        """Blank a stream's tile of its frame and overlays. It keeps its place."""
        self._presenter.mailbox.clear(stream)

    @property
    def solo(self) -> Hashable | None:
        """The stream that is shown alone, over the whole widget; None shows them all."""
        return self._presenter.solo

    @solo.setter
    def solo(self, stream: Hashable | None) -> None:
        self._presenter.solo = stream

    def hit(self, position: Point | QtCore.QPoint | QtCore.QPointF) -> Hit | None:
        """The stream, tile, rectangle and picture position at a logical position, or None between tiles."""
        self._check_usable("hit")
        self._presenter.collect()
        if isinstance(position, QtCore.QPoint | QtCore.QPointF):
            position = (position.x(), position.y())
        return self._presenter.hit(position)

    @property
    def stream_layout(self) -> StreamLayout:
        """`Window.layout`, by a name that QWidget has not taken: each stream's rectangle."""
        return self._presenter.mailbox.layout

    @stream_layout.setter
    def stream_layout(self, layout: StreamLayout | None) -> None:
        self._presenter.mailbox.layout = layout

    def draw(
        self, frame: Any, *, view: View | None = None, overlays: Iterable[Overlay] | None = None
    ) -> bool:
        """Show a frame, or a list of frames and tiles, from the GUI thread. False once closed."""
        if self.closed:
            return False
        self._check_usable("draw")
        scene = RetainedScene(frame, view, overlays)
        scene.keep_copies()  # Qt decides when to paint, and may replace the window at any time
        self._presenter.draw(scene)
        if self._presenter.refused:
            self._state.wake()
        self._emit_frame_signals()
        return True

    def read_pixels(self) -> Image:
        """The newest picture as RGBA of (height, width, 4) in device pixels, even while hidden."""
        self._check_usable("read_pixels")
        pixels = self._presenter.read_pixels()
        self._emit_frame_signals()
        return pixels

    def record(
        self,
        path: str | os.PathLike[str],
        fps: float = 25,
        *,
        size: Size | None = None,
        format: str | None = None,
        codec: str | None = None,
        codec_options: Mapping[str, Any] | None = None,
    ) -> "Recording":
        """Write what is shown to a file, until the result is closed or the widget deleted."""
        options = {"size": size, "format": format, "codec": codec, "codec_options": codec_options}
        self._check_usable("record")
        return self._presenter.record(path, fps, **options)

    @property
    def closed(self) -> bool:
        """True once deleted, and from `close` or the application's end until it is shown again."""
        return self._stopped or self._presenter.mailbox.closed

    @property
    def backend(self) -> Backend:
        """The back end now in use: its `name`, and its `caps`."""
        self._check_usable("backend")
        return self._presenter.supervisor.backend

    @property
    def skipped(self) -> dict[str, str]:
        """Each back end that `auto` passed over, with the reason."""
        self._check_usable("skipped")
        return dict(self._presenter.supervisor.skipped)

    @property
    def stats(self) -> Stats:
        return self._presenter.stats

    def sizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(640, 360)

    def showEvent(self, event: QtGui.QShowEvent) -> None:
        self._stopped = False
        self._surface.damage()

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        self._stop_taking_frames()

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        self._surface.follow_size()
        self._surface.damage()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        surface = self._surface
        if not surface.is_native and not self._presenter.mailbox.closed:
            surface.painting = True
            try:
                self._reporting_failure(self._presenter.present_if_stale)
            finally:
                surface.painting = False
        with QtGui.QPainter(self) as painter:
            surface.paint(painter, event.rect())

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        """Qt passes the second press of a double click here too."""
        hit = self._presenter.hit(_position(event))
        self._pass_on_mouse(event, "press", event.button())
        if hit and hit.picture_position and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*hit.picture_position, hit.stream)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        self._pass_on_mouse(event, "move", event.buttons())

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        self._pass_on_mouse(event, "release", event.button())

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        event.setAccepted(self._presenter.zoomable)
        notches = event.angleDelta().y() / ANGLE_PER_NOTCH
        self._presenter.handle(Event(type="wheel", delta=(0, notches), position=_position(event)))

    def _pass_on_mouse(self, event: QtGui.QMouseEvent, action: str, buttons: Qt.MouseButton) -> None:
        left = bool(buttons & Qt.MouseButton.LeftButton)
        event.setAccepted(left and self._presenter.zoomable)  # the host's own handlers see the rest
        clicks = 2 if event.type() == QtCore.QEvent.Type.MouseButtonDblClick else 1
        button = "left" if left else None
        self._presenter.handle(
            Event(type="mouse", action=action, button=button, clicks=clicks, position=_position(event))
        )

    def _stop_taking_frames(self) -> None:
        self._stopped = True

    def _check_usable(self, what: str) -> None:
        if self._presenter.mailbox.closed:
            raise DisplayError(f"this VideoWidget was deleted, so {what} has nothing to use; check `closed`")
        if threading.get_ident() != self._gui_thread:
            raise DisplayError(f"{what} belongs to the GUI thread; from other threads, use submit")

    def _refresh(self) -> None:
        presenter = self._presenter
        if not presenter.mailbox.closed:
            presenter.collect()  # even while hidden, for the signals
            self._reporting_failure(presenter.refresh)
            if not (presenter.refused and self._surface.visible):
                self._state.stop_retrying()
            self._emit_frame_signals()

    def _reporting_failure(self, present: Callable[[], object]) -> None:
        """For slots and events, where PyQt6 answers an exception by aborting."""
        try:
            present()
            self._failure = ""
        except Error as why:
            if str(why) != self._failure:
                self._failure = str(why)
                _log.error("a VideoWidget cannot draw: %s", why)
                self.failed.emit(self._failure)

    def _emit_frame_signals(self) -> None:
        scene, before = self._presenter.scene, self._sizes
        tiles = scene.tiles
        self._sizes = sizes = {
            stream: tile.frame.display_size
            for stream, tile in zip(scene.streams or range(len(tiles)), tiles, strict=True)
            if tile.frame is not None
        }
        for stream, size in sizes.items():
            if stream not in before:
                self.first_frame.emit(stream)
            if size != before.get(stream):
                self.size_changed.emit(*size, stream)


def _position(event: QtGui.QSinglePointEvent) -> Point:
    return event.position().x(), event.position().y()
