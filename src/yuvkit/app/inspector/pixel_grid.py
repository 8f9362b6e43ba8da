"""The lines between enlarged pixels with the stored values inside them, and those between blocks."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.probe import Cells, cell_colors, site_of, stored_axes, upright_size
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import PaneContent, code_text
from yuvkit.backends.interface import Image
from yuvkit.integrations.qt.binding import QtCore, QtGui
from yuvkit.picture.frame import Frame
from yuvkit.picture.spec import Rect
from yuvkit.scene.look import Look
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays import Box
from yuvkit.scene.overlays.raster import raster_shading
from yuvkit.scene.quad import Pixels, Quad
from yuvkit.scene.rects import intersect
from yuvkit.scene.view import Placement

_LINES_FROM = 12  # logical pixels to a cell
_BLOCK_LINE = (255, 214, 0, 130)
_LEAST_BLOCK = 5  # logical pixels; closer lines would hide the picture
_LINE = (88, 88, 88, 150)
_SMALLEST_FONT, _LARGEST_FONT = 10, 13
_LETTER_WIDTH, _LINE_HEIGHT = 0.62, 1.2  # of the font's size


class PixelGrid(Overlay):
    """Draws nothing until the cells are large enough. It is for the GUI thread."""

    __slots__ = ("_content", "_hexadecimal", "_look", "_slot")

    def __init__(self, content: PaneContent, hexadecimal: bool, look: Look, pane: int) -> None:
        self._look = look
        self._content, self._hexadecimal, self._slot = content, hexadecimal, (PixelGrid, pane)

    def _quads(self, tile: TileGeometry) -> Iterable[Quad]:
        place, picture = tile.picture, self._content.picture
        if place is None or (visible := intersect(place.rect, tile.clip)) is None:
            return []
        counts = upright_size(picture)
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
            red, green, blue = (
                cell_colors(picture, place.rect, visible, self._look).codes_under(found).values()
            )
            bright = (0.3 * red + 0.59 * green + 0.11 * blue > 140).tolist()  # these need dark text
            self._write(bitmap, found, _centers(xs, side), _centers(ys, side), bright, int(font_size))
        pixels = Pixels((bitmap.reshape(len(bitmap), -1),), self._slot)
        return [Quad(visible, visible[:2], raster_shading(visible[2:], None, 1.0), pixels)]

    def _as_text(self, name: str, code: float) -> str:
        content = self._content
        text = partial(
            code_text, depth=content.depth, hexadecimal=self._hexadecimal, signed=bool(content.minus)
        )
        widest = -0.012345 if content.frame.format.sample_type == "float" else 2**content.depth - 1
        return f"{name.upper()} {text(code):>{len(text(widest))}}"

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
        image, as_text = theme.image_over(bitmap), cache(self._as_text)
        stored_columns, stored_rows = found.columns.tolist(), found.rows.tolist()
        with QtGui.QPainter(image) as painter:
            painter.setFont(font)
            for line, (name, codes) in enumerate(found.codes.items()):
                rows = codes.tolist()
                for (row, y), (column, x) in itertools.product(enumerate(ys), enumerate(xs)):
                    if not self._content.shows_row(stored_rows[row][column]):
                        continue
                    site = site_of(self._content.frame, stored_columns[row][column], stored_rows[row][column])
                    painter.setPen(pens[bright[row][column]])
                    at = QtCore.QPoint(round(x - left), round(y + first_baseline + line * pitch))
                    painter.drawText(at, as_text(site or name, rows[row][column]))


def _centers(edges: NDArray[np.intp], side: float) -> list[float]:
    """The cells at each end may be cut off, and their text then slides out with them."""
    ends = edges.astype(float).tolist()
    if len(ends) > 2:
        side = ends[2] - ends[1] if len(ends) > 3 else side
        ends[0], ends[-1] = min(ends[0], ends[1] - side), max(ends[-1], ends[-2] + side)
    return [(low + high) / 2 for low, high in itertools.pairwise(ends)]


def block_lines(
    frame: Frame, block: int, placement: Placement, area: Rect, density: float
) -> Iterator[Overlay]:
    """For a tile that covers `area`. Blocks count from the first stored sample, as a codec's do."""
    if (visible := intersect(placement.rect, area)) is None:
        return
    for axis, stored in enumerate(stored_axes(frame)):
        pitch = placement.rect[2 + axis] / len(stored)
        edges = placement.rect[axis] + np.round((np.flatnonzero(np.diff(stored // block)) + 1) * pitch)
        edges = edges[(edges >= visible[axis]) & (edges < visible[axis] + visible[2 + axis])]
        for edge in edges.tolist() if block * pitch >= _LEAST_BLOCK * density else ():
            line = [visible[0] - area[0], visible[1] - area[1], *visible[2:]]
            line[axis], line[2 + axis] = edge - area[axis], max(1, round(density))
            yield Box([n / density for n in line], thickness=0, fill=_BLOCK_LINE, space="view")
