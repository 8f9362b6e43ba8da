"""Play, step and seek."""

import math
import time
from collections.abc import Callable
from functools import partial

from yuvkit.app.inspector import theme
from yuvkit.app.playback.clip_group import FrameSet
from yuvkit.app.playback.transport import FASTEST, SLOWEST, ThreadedFeed, Transport, frames_in
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal

_HALF_HANDLE = 7
_MOST_FRAMES = 2**31 - 1  # what Qt's controls count to


class _Slider(QtWidgets.QSlider):
    """Jumps to where it is pressed, instead of paging towards it."""

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.buttons():
            x, span = round(event.position().x()) - _HALF_HANDLE, self.width() - 2 * _HALF_HANDLE
            self.setValue(QtWidgets.QStyle.sliderValueFromPosition(0, self.maximum(), x, span))


class Timeline(QtWidgets.QWidget):
    """`read` gives the frames of a number. While playing it is also called ahead, on another thread."""

    moved = Signal()
    _arrived = Signal()

    def __init__(self, read: Callable[[int], FrameSet]) -> None:
        super().__init__()
        self.last = 0
        self.speed, self.loop = 1.0, True
        self._fps = 25.0
        self._read: Callable[[int], FrameSet] = lambda number: read(min(number, self.last))
        self._feed = ThreadedFeed(self._read, self._arrived.emit)
        self._transport: Transport | None = None  # while playing
        self._timer = QtCore.QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._advance)
        self._arrived.connect(self._advance, Qt.ConnectionType.QueuedConnection)
        bar = [(3, 3), (5, 3), (5, 13), (3, 13)]
        self._icons = {
            False: theme.icon([(4, 2), (14, 8), (4, 14)]),
            True: theme.icon([(x + 1, y) for x, y in bar], [(x + 7, y) for x, y in bar]),
        }
        back = [bar, [(13, 3), (6, 8), (13, 13)]]
        self.previous = QtGui.QAction(theme.icon(*back), "Previous frame", self)
        self.play = QtGui.QAction(self._icons[False], "Play or pause", self)
        self.next = QtGui.QAction(
            theme.icon(*([(16 - x, y) for x, y in s] for s in back)), "Next frame", self
        )
        self.previous.triggered.connect(lambda: self.step(-1))
        self.play.triggered.connect(lambda: self.set_playing(not self.playing))
        self.next.triggered.connect(lambda: self.step(1))

        self._slider, self._number = _Slider(Qt.Orientation.Horizontal), QtWidgets.QSpinBox()
        self._slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._number.setButtonSymbols(QtWidgets.QSpinBox.ButtonSymbols.NoButtons)
        self._number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._number.setMinimumWidth(56)
        self._number.setToolTip("The frame, counted from 0")
        self._clock = theme.label(color=theme.FAINT)
        self._clock.setFont(theme.digits_font())
        row = QtWidgets.QHBoxLayout(self)
        row.setContentsMargins(8, 5, 10, 5)
        for action in (self.previous, self.play, self.next):
            button = QtWidgets.QToolButton()
            button.setDefaultAction(action)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            row.addWidget(button)
        for widget in (self._slider, self._number, self._clock):
            row.addWidget(widget, stretch=int(widget is self._slider))
        self._number.valueChanged.connect(self._slider.setValue)
        self._slider.valueChanged.connect(self._on_move)
        self.set_length(0, self._fps)

    def commands(self) -> dict[str, Callable[[], object]]:
        """Those of `keys.py` that it carries out."""
        return {
            "play": self.play.trigger,
            "previous": partial(self.step, -1),
            "next": partial(self.step, 1),
            "back_10": partial(self.step, -10),
            "forward_10": partial(self.step, 10),
            "back_1s": partial(self.skip, -1),
            "forward_1s": partial(self.skip, 1),
            "back_10s": partial(self.skip, -10),
            "forward_10s": partial(self.skip, 10),
            "first": partial(self.seek, 0),
            "last": lambda: self.seek(self.last),
            "slower": lambda: self.set_speed(self.speed / 2),
            "faster": lambda: self.set_speed(self.speed * 2),
            "loop": lambda: self.set_loop(not self.loop),
        }

    def track(self) -> tuple[float, float]:
        """Where the middle of the slider's handle is, across, at the first frame and at the last."""
        return self._slider.x() + _HALF_HANDLE, self._slider.x() + self._slider.width() - _HALF_HANDLE

    @property
    def index(self) -> int:
        return self._slider.value()

    @property
    def playing(self) -> bool:
        return self._transport is not None

    def set_length(self, frames: int, fps: float) -> None:
        """Silent: the caller shows the frame that this leaves current."""
        self.last, self._fps = min(max(0, frames - 1), _MOST_FRAMES), fps
        for control in (self._slider, self._number):
            with QtCore.QSignalBlocker(control):
                control.setRange(0, self.last)
        self.setEnabled(frames > 1)
        self._restart(self.playing and frames > 1)
        self._show_time()

    def seek(self, index: int) -> None:
        self._slider.setValue(min(index, self.last))

    def step(self, frames: int) -> None:
        self.set_playing(False)
        self.seek(self.index + frames)

    def skip(self, seconds: float) -> None:
        self.seek(self.index + frames_in(seconds, self._fps))

    def set_playing(self, playing: bool) -> None:
        if playing == self.playing or not self.last:
            return
        if playing and not self.loop and self.index == self.last:
            self.seek(0)
        self._restart(playing)
        if not playing:
            self.moved.emit()  # for the analysis that waits for a pause

    def set_speed(self, speed: float) -> None:
        self.speed = min(max(speed, SLOWEST), FASTEST)
        self._restart(self.playing)
        self._show_time()

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        self._restart(self.playing)

    def stop(self) -> None:
        self._restart(False)
        self._feed.stop(wait=True)

    def _restart(self, playing: bool) -> None:
        """Stop the clock, or start it afresh from the current frame."""
        self._transport = None
        self.play.setIcon(self._icons[playing])
        if playing:
            first, now = self._read(self.index), time.perf_counter()
            self._transport = Transport(first, self._feed, self._fps, seekable=True, paced=True, now=now)
            self._transport.loop = self.loop
            self._transport.set_speed(self.speed, now)
            self._transport.start(now)

    def _advance(self) -> None:
        if (transport := self._transport) is None:
            return
        if transport.advance(time.perf_counter()):
            self._slider.setValue(transport.current.number)
        if transport.finished:
            self.set_playing(False)
        elif (due := transport.next_due()) < math.inf:
            self._timer.start(math.ceil(1000 * max(0.0, due - time.perf_counter())))

    def _on_move(self, index: int) -> None:
        if self._transport is not None and index != self._transport.current.number:
            self._restart(True)
        if self._number.value() != index:
            self._number.setValue(index)
        self._show_time()
        self.moved.emit()

    def _show_time(self) -> None:
        stamp = self._read(self.index).time
        minutes, seconds = divmod(round(self.index / self._fps if stamp is None else max(0.0, stamp), 3), 60)
        speed = "" if self.speed == 1 else f"  {self.speed:g}x"
        self._clock.setText(f"/ {self.last}   {minutes:.0f}:{seconds:06.3f}{speed}")
