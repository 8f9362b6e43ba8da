"""The guessed descriptions of a raw file, as thumbnails to click."""

import html
from dataclasses import replace
from typing import Any, NamedTuple

from yuvkit import opening
from yuvkit.analysis.guess import Candidate, guess
from yuvkit.app.flags import option_flags
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.document import Document, simplified
from yuvkit.backends.interface import Image
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal
from yuvkit.render import to_rgb
from yuvkit.sources.description import STORAGE_OPTIONS, only

_THUMBNAIL = (96, 60)


class _Guess(NamedTuple):
    candidate: Candidate
    thumbnail: Image


class Guesses(QtWidgets.QWidget):
    chosen = Signal(object)  # the options of `open`

    def __init__(self) -> None:
        super().__init__()
        self._document: Document | None = None
        self._guesses: list[_Guess] = []
        self.jobs = BackgroundJobs(self)
        self._state = theme.label(color=theme.FAINT, wrap=True)
        self.list = QtWidgets.QListWidget()
        self.list.setIconSize(QtCore.QSize(*_THUMBNAIL))
        self.list.setWordWrap(True)
        self.list.setMinimumHeight(_THUMBNAIL[1] + 12)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QtWidgets.QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Ignored)
        column = QtWidgets.QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (theme.heading("Guesses from the pixels"), self._state, self.list):
            column.addWidget(widget, stretch=int(widget is self.list))
        self.list.currentRowChanged.connect(self._choose)
        self.jobs.failed.connect(self._say)

    def search(self, document: Document) -> None:
        self._document, scale = document, self.devicePixelRatioF()
        self._list([])
        self._say("Reading the file…")
        self.jobs.run(
            lambda: _guess(document.path, document.stated, scale),
            lambda found: self._list(found) if document is self._document else None,
        )

    def mark(self) -> None:
        """Select the guess that the document now follows, if any."""
        options = only(self._document.options, STORAGE_OPTIONS) if self._document else None
        rows = (
            n
            for n, found in enumerate(self._guesses)
            if only(found.candidate.options, STORAGE_OPTIONS) == options
        )
        with QtCore.QSignalBlocker(self.list):
            self.list.setCurrentRow(next(rows, -1))

    def _say(self, text: str) -> None:
        self._state.setText(text)
        self._state.setVisible(bool(text))

    def _list(self, guesses: list[_Guess]) -> None:
        self._guesses = guesses
        self._say("" if guesses else "No reading of it looks like a picture.")
        with QtCore.QSignalBlocker(self.list):
            self.list.clear()
        for candidate, rgb in guesses:
            options = dict(candidate.options)
            format, (width, height) = options.pop("format"), options.pop("size")
            details = " ".join(option_flags(options)).replace(" --", ", ").removeprefix("--")
            text = f"{format}  {candidate.confidence:.0%}\n{width}x{height}\n{details}".strip()
            pixmap, icon = QtGui.QPixmap.fromImage(theme.image_over(rgb).copy()), QtGui.QIcon()
            for mode in (QtGui.QIcon.Mode.Normal, QtGui.QIcon.Mode.Selected):  # or selecting it would tint it
                icon.addPixmap(pixmap, mode)
            item = QtWidgets.QListWidgetItem(icon, text)
            item.setToolTip("".join(f"<p>{html.escape(line)}</p>" for line in (text, *candidate.evidence)))
            self.list.addItem(item)
        self.mark()

    def _choose(self, row: int) -> None:
        if row >= 0 and self._document is not None:
            kept = {
                name: value for name, value in self._document.options.items() if name not in STORAGE_OPTIONS
            }
            self.chosen.emit(kept | self._guesses[row].candidate.options)


def _guess(path: str, stated: dict[str, Any], scale: float) -> list[_Guess]:
    size, guesses = (round(_THUMBNAIL[0] * scale), round(_THUMBNAIL[1] * scale)), []
    for candidate in (stated and guess(path, **stated)) or guess(path):
        with opening.open(path, **candidate.options) as clip:
            thumbnail = to_rgb(clip[0], size, fit="contain", filter="bicubic", background=theme.SUNKEN)
        guesses.append(_Guess(replace(candidate, options=simplified(candidate.options)), thumbnail))
    return guesses
