"""Each encode's PSNR and SSIM, and one clip's frame sizes, drawn along the timeline."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from yuvkit.app.inspector import theme
from yuvkit.app.inspector.coded_frames import CodedFrame
from yuvkit.app.inspector.quality import ClipQuality
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal

_LEGEND, _STRIP, _SIZES, _GAP = 20, 52, 30, 5
_TYPE_COLORS = {"I": "#e6e6e6", "P": "#8a8a8a"}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter

Values = NDArray[np.float64]


class QualityGraph(QtWidgets.QWidget):
    """`track` gives where the timeline's first and last frames are, across."""

    sought = Signal(int)

    def __init__(self, track: Callable[[], tuple[float, float]]) -> None:
        super().__init__()
        self._track = track
        self._qualities: Mapping[str, ClipQuality] = {}
        self._coded: Sequence[CodedFrame] = ()
        self._coded_side, self._coded_offset, self._scope = "", 0, ""
        self._index = self._last = 0
        self.setFont(theme.digits_font(11))
        self.setToolTip(
            "PSNR and SSIM are of all components together, and a dot marks the worst frame.\n"
            "Sizes are on a square-root scale: I frames white, P gray and B dark."
        )
        self.hide()

    def set_clips(
        self,
        qualities: Mapping[str, ClipQuality],
        scope: str,
        side: str,
        coded: Sequence[CodedFrame],
        offset: int,
    ) -> None:
        """`scope` says what was measured. `coded` is of the clip `side`, whose frame `offset` it has."""
        self._qualities, self._scope = qualities, scope
        self._coded_side, self._coded, self._coded_offset = side, coded, offset
        height = bool(qualities) * (_LEGEND + 2 * (_STRIP + _GAP)) + bool(coded) * (_SIZES + _GAP)
        self.setFixedHeight(height + _GAP)
        self.setVisible(height > 0)
        self.update()

    def set_position(self, index: int, last: int) -> None:
        self._index, self._last = index, last
        self.update()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.buttons():
            self.sought.emit(round(float(np.interp(event.position().x(), self._track(), (0, self._last)))))

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        (left, right), top = self._track(), _GAP
        with QtGui.QPainter(self) as painter:
            if self._qualities:
                self._paint_legend(painter, QtCore.QRectF(10, 2, self.width() - 20, _LEGEND))
                top += _LEGEND
                for figure in ("PSNR", "SSIM"):
                    self._paint_curves(painter, QtCore.QRectF(left, top, right - left, _STRIP), figure)
                    top += _STRIP + _GAP
            if self._coded:
                self._paint_sizes(painter, QtCore.QRectF(left, top, right - left, _SIZES))

    def _across(self, numbers: Values | int) -> Values:
        return np.asarray(np.interp(numbers, (0, max(1, self._last)), self._track()))

    def _paint_legend(self, painter: QtGui.QPainter, area: QtCore.QRectF) -> None:
        parts = [(self._scope, theme.FAINT)]
        parts += [
            (f"{side} {each.summary()}", theme.CLIP_COLORS[side]) for side, each in self._qualities.items()
        ]
        for text, color in parts:
            painter.setPen(QtGui.QColor(color))
            painter.drawText(area, _LEFT, text)
            area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(f"{text}   "))

    def _paint_frame(
        self, painter: QtGui.QPainter, area: QtCore.QRectF, title: str, high: str, low: str
    ) -> None:
        painter.fillRect(area.adjusted(-4, 0, 4, 0), QtGui.QColor(theme.BACKDROP))
        painter.setPen(QtGui.QColor(theme.ACCENT))
        x = float(self._across(self._index))
        painter.drawLine(QtCore.QLineF(x, area.top(), x, area.bottom() - 1))
        painter.setPen(QtGui.QColor(theme.FAINT))
        painter.drawText(QtCore.QRectF(10, area.top(), area.left(), area.height()), _LEFT, title)
        scale = QtCore.QRectF(area.right() + 10, area.top(), self.width(), area.height())
        painter.drawText(scale, Qt.AlignmentFlag.AlignTop, high)
        painter.drawText(scale, Qt.AlignmentFlag.AlignBottom, low)

    def _paint_curves(self, painter: QtGui.QPainter, area: QtCore.QRectF, figure: str) -> None:
        """An equal frame, whose PSNR is infinite, lies on the top edge."""
        curves = {side: quality.curve(figure) for side, quality in self._qualities.items()}
        known = np.concatenate([values[np.isfinite(values)] for _, values in curves.values()])
        low, high = (known.min(), known.max()) if known.size else (0, 0)
        labels = (
            [f"{v:.1f} dB" if figure == "PSNR" else f"{v:.4f}" for v in (high, low)]
            if known.size
            else [""] * 2
        )
        self._paint_frame(painter, area, figure, *labels)
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        for side, (numbers, values) in curves.items():
            numbers, values = numbers[~np.isnan(values)], values[~np.isnan(values)]
            if not len(values):
                continue
            xs = self._across(numbers)
            ys = np.interp(values, (low, high), (area.bottom() - 4, area.top() + 6))
            ys[np.isinf(values)] = area.top() + 1
            # A long clip has many frames to a column of pixels, and it is the worst that must show.
            starts = np.flatnonzero(np.diff(xs.astype(int), prepend=-1))
            points = map(QtCore.QPointF, xs[starts].tolist(), np.maximum.reduceat(ys, starts).tolist())
            color = QtGui.QColor(theme.CLIP_COLORS[side])
            painter.setPen(color)
            painter.drawPolyline(QtGui.QPolygonF(list(points)))
            if figure == "PSNR" and np.isfinite(values.min()):
                painter.setBrush(color)
                painter.drawEllipse(QtCore.QPointF(xs[values.argmin()], ys[values.argmin()]), 2.5, 2.5)
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing, False)

    def _paint_sizes(self, painter: QtGui.QPainter, area: QtCore.QRectF) -> None:
        first = max(0, self._coded_offset)
        coded = self._coded[first : self._last + 1 + self._coded_offset]
        sizes = np.array([frame.size for frame in coded], np.float64)
        largest = sizes.max(initial=1)
        self._paint_frame(painter, area, f"Bytes of {self._coded_side}", f"{largest:,.0f}", "0")
        xs = self._across(np.arange(len(coded), dtype=np.float64) + first - self._coded_offset).astype(int)
        width = max(1, min(8, int(area.width() / max(1, self._last)) - 1))
        by_column = np.lexsort((-sizes, xs))  # the largest of each comes first
        for index in by_column[np.flatnonzero(np.diff(xs[by_column], prepend=-1))].tolist():
            height = max(1, round(area.height() * (sizes[index] / largest) ** 0.5))
            color = QtGui.QColor(_TYPE_COLORS.get(coded[index].type, "#555555"))
            painter.fillRect(int(xs[index]) - width // 2, int(area.bottom()) - height, width, height, color)
