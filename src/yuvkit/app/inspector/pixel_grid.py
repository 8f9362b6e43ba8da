"""The lines between enlarged pixels, and the stored values inside them, as an overlay."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.probe import Cells, cells
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import PaneContent, code_text
from yuvkit.backends.interface import Image
from yuvkit.integrations.qt.binding import QtCore, QtGui
from yuvkit.picture.color import decode_transform
from yuvkit.picture.frame import Frame
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.raster import raster_shading
from yuvkit.scene.quad import Pixels, Quad
from yuvkit.scene.rects import intersect

_LINES_FROM = 12  # logical pixels to a cell
_LINE = (88, 88, 88, 150)
_SMALLEST_FONT, _LARGEST_FONT = 10, 13
_LETTER_WIDTH, _LINE_HEIGHT = 0.62, 1.2  # of the font's size


class PixelGrid(Overlay):
    """Draws nothing until the cells are large enough. It is for the GUI thread."""

    __slots__ = ("_content", "_hexadecimal", "_slot")

    def __init__(self, content: PaneContent, hexadecimal: bool, pane: int) -> None:
        self._content, self._hexadecimal, self._slot = content, hexadecimal, (PixelGrid, pane)

    def _quads(self, tile: TileGeometry) -> Iterable[Quad]:
        place, picture = tile.picture, self._content.picture
        if place is None or (visible := intersect(place.rect, tile.clip)) is None:
            return []
        counts = picture.crop[2:][:: -1 if picture.rotation % 180 else 1]
        side = min(length / count for length, count in zip(place.rect[2:], counts, strict=True))
        side *= min(picture.format.components[0].subsampling)
        if side < _LINES_FROM * tile.density:
            return []
        found = self._content.values(place.rect, visible)
        xs, ys = found.x_edges - visible[0], found.y_edges - visible[1]
        bitmap = np.zeros((visible[3], visible[2], 4), np.uint8)
        bitmap[:, xs[1:-1]] = bitmap[ys[1:-1]] = _LINE
        if (font_size := min(self._font_size(found, side), _LARGEST_FONT * tile.density)) >= (
            _SMALLEST_FONT * tile.density
        ):
            bright = _bright(picture, cells(picture, place.rect, visible))
            self._write(bitmap, found, _centers(xs, side), _centers(ys, side), bright, int(font_size))
        pixels = Pixels((bitmap.reshape(len(bitmap), -1),), self._slot)
        return [Quad(visible, visible[:2], raster_shading(visible[2:], None, 1.0), pixels)]

    def _as_text(self, name: str, code: int) -> str:
        content = self._content
        depth, signed = content.frame.format.depth, content.minus is not None
        digits = len(code_text(2**depth - 1, depth, hexadecimal=self._hexadecimal, signed=signed))
        return (
            f"{name.upper()} {code_text(code, depth, hexadecimal=self._hexadecimal, signed=signed):>{digits}}"
        )

    def _font_size(self, found: Cells, side: float) -> float:
        letters, lines = len(self._as_text("y", 0)), len(found.codes)
        return 0.85 * side / max(letters * _LETTER_WIDTH, lines * _LINE_HEIGHT)

    def _write(
        self,
        bitmap: Image,
        found: Cells,
        xs: list[float],
        ys: list[float],
        bright: list[list[bool]],
        size: int,
    ) -> None:
        font, pitch = theme.digits_font(size), round(size * _LINE_HEIGHT)
        metrics = QtGui.QFontMetricsF(font)
        left = metrics.horizontalAdvance(self._as_text("y", 0)) / 2
        first_baseline = metrics.capHeight() / 2 - pitch * (len(found.codes) - 1) / 2
        pens = {True: QtGui.QColor("#101010"), False: QtGui.QColor("#ffffff")}
        image = theme.image_over(bitmap)
        with QtGui.QPainter(image) as painter:
            painter.setFont(font)
            for line, (name, codes) in enumerate(found.codes.items()):
                texts = {code: self._as_text(name, code) for code in np.unique(codes).tolist()}
                rows = codes.tolist()
                for (row, y), (column, x) in itertools.product(enumerate(ys), enumerate(xs)):
                    painter.setPen(pens[bright[row][column]])
                    at = QtCore.QPoint(round(x - left), round(y + first_baseline + line * pitch))
                    painter.drawText(at, texts[rows[row][column]])


def _centers(edges: NDArray[np.intp], side: float) -> list[float]:
    """The cells at each end may be cut off, and their text then slides out with them."""
    ends = edges.astype(float).tolist()
    if len(ends) > 2:
        side = ends[2] - ends[1] if len(ends) > 3 else side
        ends[0], ends[-1] = min(ends[0], ends[1] - side), max(ends[-1], ends[-2] + side)
    return [(low + high) / 2 for low, high in itertools.pairwise(ends)]


def _bright(picture: Frame, shown: Cells) -> list[list[bool]]:
    """Whether each cell needs dark text."""
    transform = np.array(decode_transform(picture.format, picture.matrix, picture.range))
    codes = np.stack([shown.codes[component.name] for component in picture.format.color], axis=-1)
    rgb = np.clip(codes @ transform[:, : codes.shape[-1]].T + transform[:, 3], 0, 1)
    bright: list[list[bool]] = (rgb @ (0.3, 0.59, 0.11) > 0.55).tolist()
    return bright
