"""Saving and copying what the inspector shows."""

import os
from collections.abc import Callable
from typing import NamedTuple

from yuvkit.app import outputs
from yuvkit.app.baking import baked
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import PaneContent
from yuvkit.app.inspector.document import Document
from yuvkit.backends.interface import Image
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import QtCore, QtWidgets, Signal
from yuvkit.render import to_rgb

_IMAGES = "Image (*.png *.jpg *.bmp *.tiff *.webp)"
_RAW = (".yuv", ".raw", ".bin")


class Selection(NamedTuple):
    """The frame that saving and copying are about."""

    document: Document
    number: int
    content: PaneContent | None  # None if the frame cannot be read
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

    def save_frame(self, path: str, chosen: Selection) -> None:
        """An image is the picture as shown, at its own size. A raw file is the clip's own samples."""
        assert chosen.content is not None
        if not path.lower().endswith(_RAW):
            outputs.save_image(to_rgb(chosen.content.picture), path, chosen.inputs)
            return
        with outputs.replacing(path, chosen.inputs) as file:
            for plane in baked(chosen.content.frame).planes:
                file.write(plane.tobytes())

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
            rgb = to_rgb(chosen.content.picture)
            QtWidgets.QApplication.clipboard().setImage(theme.image_over(rgb).copy())
            self.done.emit("Copied the frame")

    def _ask(self, title: str, kinds: str, save: Callable[[str, Selection], None]) -> None:
        if (chosen := self._selection()) is None or chosen.content is None:
            return
        name = f"{os.path.splitext(chosen.document.path)[0]}_{chosen.number:04}.png"
        path, _ = QtWidgets.QFileDialog.getSaveFileName(self._dialog_parent, title, name, kinds)
        if not path:
            return
        try:
            save(path, chosen)
            self.done.emit(f"Saved {path}")
        except Error as why:
            self.failed.emit(str(why))
