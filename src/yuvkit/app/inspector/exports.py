"""Saving and copying what the inspector shows."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from yuvkit.app import outputs
from yuvkit.app.baking import baked
from yuvkit.app.inspector import theme
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import QtWidgets
from yuvkit.render import to_rgb

if TYPE_CHECKING:
    from yuvkit.app.inspector.window import Inspector

_IMAGES = "Image (*.png *.jpg *.bmp *.tiff *.webp)"
_RAW = (".yuv", ".raw", ".bin")


def ask_to_save_frame(window: "Inspector") -> None:
    _ask(window, "Save the frame", f"{_IMAGES};;Tightly packed samples (*{' *'.join(_RAW)})", save_frame)


def ask_to_save_view(window: "Inspector") -> None:
    _ask(window, "Save the view", _IMAGES, save_view)


def save_frame(window: "Inspector", path: str) -> None:
    """An image is the picture as chosen, at its own size. A raw file is the clip's own samples."""
    subject = window.subject
    if subject is None:
        return
    if not path.lower().endswith(_RAW):
        outputs.save_image(to_rgb(subject.picture), path, window.paths)
        return
    with outputs.replacing(path, window.paths) as file:
        for plane in baked(subject.frame).planes:
            file.write(plane.tobytes())


def save_view(window: "Inspector", path: str) -> None:
    outputs.save_image(window.canvas.read_pixels(), path, window.paths)


def copy_command(window: "Inspector") -> None:
    if document := window.document:
        QtWidgets.QApplication.clipboard().setText(document.as_command())
        window.tell(f"Copied: {document.as_command()}")


def copy_python(window: "Inspector") -> None:
    if document := window.document:
        QtWidgets.QApplication.clipboard().setText(document.as_python(window.timeline.index))
        window.tell("Copied the Python that opens this frame")


def copy_frame(window: "Inspector") -> None:
    if subject := window.subject:
        rgb = to_rgb(subject.picture)
        QtWidgets.QApplication.clipboard().setImage(theme.image_over(rgb).copy())
        window.tell("Copied the frame")


def _ask(window: "Inspector", title: str, kinds: str, save: Callable[["Inspector", str], None]) -> None:
    if window.document is None or window.subject is None:
        return
    window.timeline.set_playing(False)
    name = f"{os.path.splitext(window.document.path)[0]}_{window.timeline.index:04}.png"
    path, _ = QtWidgets.QFileDialog.getSaveFileName(window, title, name, kinds)
    if not path:
        return
    try:
        save(window, path)
        window.tell(f"Saved {path}")
    except Error as why:
        window.complain(str(why))
