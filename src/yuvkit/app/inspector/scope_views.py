"""Histogram, waveform and vectorscope on screen. `measure` needs no GUI thread."""

from typing import NamedTuple

import numpy as np

from yuvkit.analysis import scopes
from yuvkit.app.inspector import theme
from yuvkit.backends.interface import Image
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Component

_TRACE = (140, 255, 180)
_BINS = 256


class ScopeData(NamedTuple):
    components: tuple[Component, ...]
    limited: bool
    counts: dict[str, scopes.Counts]
    statistics: dict[str, tuple[float, float, float] | None]
    span: tuple[float, float]  # of the waveform
    waveform: Image
    waveform_of: Component
    vectors: Image
    targets: dict[str, tuple[float, float]]


def measure(frame: Frame, component: int | None) -> ScopeData:
    """The waveform is of the component on show, or else of luma or green."""
    parts = frame.format.components
    traced = parts[min(int(frame.format.model == "rgb") if component is None else component, len(parts) - 1)]
    return ScopeData(
        frame.format.color,
        frame.range == "limited" and not frame.format.limits,
        scopes.histogram(frame),
        scopes.statistics(frame),
        scopes.code_span(frame) if frame.format.limits else (0, 2**traced.depth - 1),
        _trace_image(scopes.waveform(frame, traced.name)),
        traced,
        _trace_image(scopes.vectorscope(frame), thicken=True),
        scopes.bar_targets(frame),
    )


def _trace_image(counts: scopes.Counts, thicken: bool = False) -> Image:
    """RGBA in which a single sample still shows."""
    level = np.log1p(counts) / np.log1p(max(1, np.percentile(counts[counts > 0], 98)))
    level = np.where(counts > 0, 0.15 + 0.85 * np.minimum(level, 1), 0)
    if thicken:  # a flat colour is one point, which would vanish when the image is reduced
        level[1:] = np.maximum(level[1:], level[:-1])
        level[:, 1:] = np.maximum(level[:, 1:], level[:, :-1])
    image = np.empty((*counts.shape, 4), np.uint8)
    image[..., :3], image[..., 3] = _TRACE, 255 * level
    return image


class Scope(QtWidgets.QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.data: ScopeData | None = None
        self.setMinimumHeight(90)
        self.setFont(theme.digits_font(10))

    def display(self, data: ScopeData | None) -> None:
        self.data = data
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        with QtGui.QPainter(self) as painter:
            painter.fillRect(self.rect(), QtGui.QColor(theme.BACKDROP))
            painter.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
            if self.data is not None:
                self._paint(painter, QtCore.QRectF(self.rect()).adjusted(6, 6, -6, -6), self.data)

    def _paint(self, painter: QtGui.QPainter, area: QtCore.QRectF, data: ScopeData) -> None:
        raise NotImplementedError


class Histogram(Scope):
    """A strip for each component, with its range of codes. Outside limited range is shaded."""

    def _paint(self, painter: QtGui.QPainter, area: QtCore.QRectF, data: ScopeData) -> None:
        pitch = (area.height() + 4) / len(data.components)
        for index, component in enumerate(data.components):
            strip = QtCore.QRectF(area.left(), area.top() + index * pitch, area.width(), pitch - 4)
            counts, pen = data.counts[component.name], QtGui.QColor(theme.COMPONENT_COLORS[component.name])
            if data.limited:
                low, high = (code * strip.width() / len(counts) for code in scopes.legal_codes(component))
                for outside in (strip.adjusted(0, 0, low - strip.width(), 0), strip.adjusted(high, 0, 0, 0)):
                    painter.fillRect(outside, QtGui.QColor(theme.PANEL))
            bins = counts.reshape(min(len(counts), _BINS), -1).sum(axis=1)
            heights = np.sqrt(bins / bins.max()) * (strip.height() - 11)  # the root keeps rare codes visible
            edges = np.linspace(strip.left(), strip.right(), len(bins) + 1).astype(int).tolist()
            floor, bar = int(strip.bottom()), pen.darker(125)
            for step, height in enumerate(np.ceil(heights).astype(int).tolist()):
                painter.fillRect(
                    edges[step], floor - height, max(1, edges[step + 1] - edges[step]), height, bar
                )
            painter.setPen(pen)
            painter.drawText(strip.adjusted(3, -1, 0, 0), Qt.AlignmentFlag.AlignLeft, component.name.upper())
            painter.setPen(QtGui.QColor(theme.FAINT))
            found = data.statistics[component.name]
            figures = "{:.6g} to {:.6g}, mean {:.5g}".format(*found) if found else "no finite sample"
            painter.drawText(strip.adjusted(0, -1, -20, 0), Qt.AlignmentFlag.AlignRight, figures)


class Waveform(Scope):
    def _paint(self, painter: QtGui.QPainter, area: QtCore.QRectF, data: ScopeData) -> None:
        component = data.waveform_of
        bottom, top = data.span
        low, high = scopes.legal_codes(component) if data.limited else data.span
        marks = (low, (bottom + top + 1) // 2 if isinstance(top, int) else (bottom + top) / 2, high)
        margin = max(painter.fontMetrics().horizontalAdvance(f"{code:.5g} ") for code in marks)
        area.adjust(margin, 2, 0, -2)
        for code in marks:
            y = round(area.bottom() - area.height() * (code - bottom) / (top - bottom))
            painter.setPen(QtGui.QColor(theme.RULE))
            painter.drawLine(QtCore.QLineF(area.left(), y, area.right(), y))
            painter.setPen(QtGui.QColor(theme.FAINT))
            painter.drawText(
                QtCore.QRectF(0, y - 7, margin + 2, 14), Qt.AlignmentFlag.AlignRight, f"{code:.5g}"
            )
        _draw_array(painter, area, data.waveform)
        painter.setPen(QtGui.QColor(theme.COMPONENT_COLORS[component.name]))
        painter.drawText(QtCore.QPointF(4, area.top() + area.height() / 4 + 8), component.name.upper())


class Vectorscope(Scope):
    """U grows to the right and V upwards. The boxes are where 75% colour bars belong."""

    def _paint(self, painter: QtGui.QPainter, area: QtCore.QRectF, data: ScopeData) -> None:
        side, middle = min(area.width(), area.height()), area.center()
        square = QtCore.QRectF(middle.x() - side / 2, middle.y() - side / 2, side, side)
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        painter.setPen(QtGui.QColor(theme.RULE))
        painter.drawEllipse(square)
        for reach in (QtCore.QPointF(side / 2, 0), QtCore.QPointF(0, side / 2)):
            painter.drawLine(middle - reach, middle + reach)
        painter.setPen(QtGui.QColor(theme.FAINT))
        for name, (u, v) in data.targets.items():
            out = QtCore.QPointF(u - 127.5, 127.5 - v) * (side / 256)
            painter.drawRect(QtCore.QRectF(-4, -4, 8, 8).translated(middle + out))
            beside = middle + out + QtCore.QPointF(12 if out.x() > 0 else -12, 0)
            painter.drawText(
                QtCore.QRectF(-8, -8, 16, 16).translated(beside), Qt.AlignmentFlag.AlignCenter, name
            )
        _draw_array(painter, square, data.vectors)


def _draw_array(painter: QtGui.QPainter, area: QtCore.QRectF, rgba: Image) -> None:
    image = theme.image_over(rgba)
    # Drawn smaller with two taps, a flat picture's one-pixel trace could fall between them.
    size = (area.size() * painter.device().devicePixelRatioF()).toSize()
    smooth = Qt.TransformationMode.SmoothTransformation
    painter.drawImage(area, image.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, smooth))
