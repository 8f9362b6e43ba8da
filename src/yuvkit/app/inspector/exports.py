"""Saving and copying what the inspector shows."""

import os
from collections.abc import Callable
from typing import NamedTuple

from yuvkit.analysis.compare import ClipScores
from yuvkit.app import outputs
from yuvkit.app.comparison import report
from yuvkit.app.drawing import at_own_size
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import PaneContent, Region, within
from yuvkit.app.inspector.document import Document
from yuvkit.backends.interface import Image
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import QtCore, QtWidgets, Signal
from yuvkit.output.convert import convert, moved
from yuvkit.picture.frame import stored_bytes
from yuvkit.scene.view import View

_IMAGES = "Image (*.png *.jpg *.bmp *.tiff *.webp)"
_RAW = (".yuv", ".raw", ".bin")


class Selection(NamedTuple):
    """The frame that saving and copying are about."""

    document: Document
    number: int
    content: PaneContent | None  # None if the frame cannot be read
    colors: View
    region: Region | None
    scores: dict[str, ClipScores] | None  # of each encode; None until all are measured
    inputs: list[str]  # the open files, which must not be overwritten


class Exports(QtCore.QObject):
    done = Signal(str)
    failed = Signal(str)

    def __init__(
        self,
        parent: QtWidgets.QWidget,
        selection: Callable[[], Selection | None],
        read_view: Callable[[], Image],
    ) -> None:
        super().__init__(parent)
        self._dialog_parent, self._selection, self._read_view = parent, selection, read_view

    def ask_to_save_frame(self) -> None:
        self._ask(
            "Save the frame", f"{_IMAGES};;Tightly packed samples (*{' *'.join(_RAW)})", self.save_frame
        )

    def ask_to_save_view(self) -> None:
        self._ask("Save the view", _IMAGES, self.save_view)

    def ask_to_save_figures(self) -> None:
        if (chosen := self._selection()) and chosen.scores:
            self._ask("Save the figures", "A row for each frame (*.csv)", self.save_figures, "figures.csv")
        else:
            self.failed.emit("The figures can be saved once every encode is measured to its end")

    def save_frame(self, path: str, chosen: Selection) -> None:
        """An image is the picture as shown, at its own size. A raw file is the clip's own samples.

        Either holds only the region, if one is chosen.
        """
        assert chosen.content is not None
        if not path.lower().endswith(_RAW):
            outputs.save_image(_image(chosen.content, chosen), path, chosen.inputs)
            return
        frame = within(chosen.region, chosen.content.frame)
        packed = moved(frame) or convert(frame, frame.format, tonemap=False)
        with outputs.replacing(path, chosen.inputs) as file:
            file.write(stored_bytes(packed))

    def save_figures(self, path: str, chosen: Selection) -> None:
        """A row for each frame, as `yuvkit compare --csv` writes."""
        assert chosen.scores is not None
        with outputs.replacing(path, chosen.inputs) as file:
            file.write(report.as_csv(list(chosen.scores.values()), list(chosen.scores)).encode())

    def save_view(self, path: str, chosen: Selection) -> None:
        outputs.save_image(self._read_view(), path, chosen.inputs)

    def copy_command(self) -> None:
        if chosen := self._selection():
            QtWidgets.QApplication.clipboard().setText(chosen.document.as_command())
            self.done.emit(f"Copied: {chosen.document.as_command()}")

    def copy_python(self) -> None:
        if chosen := self._selection():
            QtWidgets.QApplication.clipboard().setText(chosen.document.as_python(chosen.number))
            self.done.emit("Copied the Python that opens this frame")

    def copy_frame(self) -> None:
        if (chosen := self._selection()) and chosen.content:
            rgb = _image(chosen.content, chosen)
            QtWidgets.QApplication.clipboard().setImage(theme.image_over(rgb).copy())
            self.done.emit("Copied the frame")

    def _ask(self, title: str, kinds: str, save: Callable[[str, Selection], None], ending: str = "") -> None:
        if (chosen := self._selection()) is None or chosen.content is None:
            return
        name = f"{os.path.splitext(chosen.document.path)[0]}_{ending or f'{chosen.number:04}.png'}"
        path, _ = QtWidgets.QFileDialog.getSaveFileName(self._dialog_parent, title, name, kinds)
        if not path:
            return
        try:
            save(path, chosen)
            self.done.emit(f"Saved {path}")
        except Error as why:
            self.failed.emit(str(why))


def _image(content: PaneContent, chosen: Selection) -> Image:
    return at_own_size(within(chosen.region, content.picture), content.view(chosen.colors))
