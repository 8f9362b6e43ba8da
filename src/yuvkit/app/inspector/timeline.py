"""Play, step and seek."""

import time

from yuvkit.app.inspector import theme
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal

_MOST_FRAMES = 2**31 - 1  # what Qt's controls count to


class _Slider(QtWidgets.QSlider):
    """Jumps to where it is pressed, instead of paging towards it."""

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.buttons():
            margin = 7  # half the handle
            x, span = round(event.position().x()) - margin, self.width() - 2 * margin
            self.setValue(QtWidgets.QStyle.sliderValueFromPosition(0, self.maximum(), x, span))


class Timeline(QtWidgets.QWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._fps = 25.0
        self._since = (0.0, 0)  # when playing began, and from which frame
        self._timer = QtCore.QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)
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

    @property
    def index(self) -> int:
        return self._slider.value()

    @property
    def last(self) -> int:
        return self._slider.maximum()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_length(self, frames: int, fps: float) -> None:
        """Silent: the caller shows the frame that this leaves current."""
        for control in (self._slider, self._number):
            with QtCore.QSignalBlocker(control):
                control.setRange(0, min(max(0, frames - 1), _MOST_FRAMES))
        self._fps, self._since = fps, (time.perf_counter(), self.index)
        self._timer.setInterval(int(min(max(500 / fps, 4), 100)))
        self.setEnabled(frames > 1)
        if frames < 2:
            self._timer.stop()
            self.play.setIcon(self._icons[False])
        self._show_time()

    def seek(self, index: int) -> None:
        self._slider.setValue(min(index, self.last))

    def step(self, frames: int) -> None:
        self.set_playing(False)
        self.seek(self.index + frames)

    def set_playing(self, playing: bool) -> None:
        if playing == self.playing or not self.last:
            return
        self._since = (time.perf_counter(), self.index)
        self.play.setIcon(self._icons[playing])
        if playing:
            self._timer.start()
        else:
            self._timer.stop()
            self.moved.emit()  # for the analysis that waits for a pause

    def _advance(self) -> None:
        """By the clock, so that a slow machine skips frames instead of drifting."""
        since = began, first = self._since
        self.seek((first + int((time.perf_counter() - began) * self._fps)) % (self.last + 1))
        self._since = since

    def _on_move(self, index: int) -> None:
        self._since = (time.perf_counter(), index)
        if self._number.value() != index:
            self._number.setValue(index)
        self._show_time()
        self.moved.emit()

    def _show_time(self) -> None:
        minutes, seconds = divmod(round(self.index / self._fps, 3), 60)
        self._clock.setText(f"/ {self.last}   {minutes:.0f}:{seconds:06.3f}")
