"""Small tables of figures: the pixel under the cursor, and how far apart two frames are."""

from collections.abc import Sequence

from yuvkit.analysis.difference import subtract
from yuvkit.analysis.metrics import SSIM_VARIANT, FrameScores
from yuvkit.analysis.probe import PixelValues, probe
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import code_text
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets
from yuvkit.picture.frame import Frame
from yuvkit.scene.look import Look
from yuvkit.scene.viewport import Point

_ROW, _MARGIN, _FIRST_COLUMN = 18, 6, 40


class FigureTable(QtWidgets.QWidget):
    """Painted, so that new figures on every mouse move cost no layout. Each row starts with its label."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Sequence[str]] = []
        self.setFont(theme.digits_font())

    def set_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.rows = rows
        self.setFixedHeight(len(rows) * _ROW + 2 * _MARGIN)
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        with QtGui.QPainter(self) as painter:
            painter.fillRect(self.rect(), QtGui.QColor(theme.SUNKEN))
            for line, (name, *cells) in enumerate(self.rows):
                top, pen = _MARGIN + line * _ROW, theme.COMPONENT_COLORS.get(name.lower(), theme.FAINT)
                painter.setPen(QtGui.QColor(pen))
                painter.drawText(QtCore.QRectF(8, top, _FIRST_COLUMN, _ROW), Qt.AlignmentFlag.AlignLeft, name)
                painter.setPen(QtGui.QColor(theme.TEXT if name else theme.FAINT))
                width = (self.width() - _FIRST_COLUMN - 8) / max(1, len(cells))
                for column, cell in enumerate(cells):
                    # Right-aligned in a box that reaches back to the edge, so that nothing is cut off.
                    box = QtCore.QRectF(0, top, _FIRST_COLUMN + (column + 1) * width, _ROW)
                    painter.drawText(box, Qt.AlignmentFlag.AlignRight, cell)


class PixelTable(FigureTable):
    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("x and y are the column and row as stored, before flip, crop and rotation")

    def read(self, frames: dict[str, Frame], pointer: Point | None, hexadecimal: bool, look: Look) -> None:
        """`frames` are A and at most one encode."""
        readings = {
            side: pointer and probe(f, (pointer[0] * f.display_size[0], pointer[1] * f.display_size[1]), look)
            for side, f in frames.items()
        }
        columns = {side: _column(frames[side], reading, hexadecimal) for side, reading in readings.items()}
        names = dict.fromkeys(c.name.upper() for frame in frames.values() for c in frame.format.components)
        if len(frames) == 2:
            columns["-".join(frames)] = gaps = {}
            (a, b), (here, there) = frames.values(), readings.values()
            if here and there:
                depth = max(a.format.depth, b.format.depth)
                for name, gap in subtract(a, b, here.codes, there.codes).items():
                    gaps[name.upper()] = code_text(gap.item(), depth, hexadecimal=hexadecimal, signed=True)
        labels = ["x,y", *(names or "YUV"), "RGB"]
        rows = [[label, *(column.get(label, "") for column in columns.values())] for label in labels]
        self.set_rows([["", *columns], *rows] if len(frames) == 2 else rows)


class ScoreTable(FigureTable):
    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(f"SSIM: {SSIM_VARIANT}. Max is the largest difference of one sample.")

    def score(self, comparison: FrameScores | None) -> None:
        rows = [["", "PSNR", "SSIM", "max"]]
        for name, score in comparison.scores.items() if comparison else ():
            psnr = f"{score.psnr:.2f}" if score.differing else "equal"
            ssim = "" if score.ssim is None else f"{score.ssim:.4f}"
            rows.append([name if name == "all" else name.upper(), psnr, ssim, f"{score.largest:.5g}"])
        self.set_rows(rows)


def _column(frame: Frame, reading: PixelValues | None, hexadecimal: bool) -> dict[str, str]:
    if reading is None:
        return {}
    site = reading.site and f"{reading.site.upper()} "
    codes = {
        name.upper(): site + code_text(code, frame.format.depth, hexadecimal=hexadecimal)
        for name, code in reading.codes.items()
    }
    return {
        "x,y": "{},{}".format(*reading.position),
        **codes,
        "RGB": "#{:02X}{:02X}{:02X}".format(*reading.rgb),
    }
