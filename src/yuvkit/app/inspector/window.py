"""The inspector's window: two documents, a timeline, and the panels that show the current frames."""

import os
import textwrap
import threading

from yuvkit.analysis.compare import Mismatch
from yuvkit.app import terminal
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.analysis_panel import AnalysisPanel
from yuvkit.app.inspector.canvas import Canvas
from yuvkit.app.inspector.controls import Controls
from yuvkit.app.inspector.description_panel import DescriptionPanel
from yuvkit.app.inspector.document import Document
from yuvkit.app.inspector.search import next_difference
from yuvkit.app.inspector.subject import Subject, arrange
from yuvkit.app.inspector.timeline import Timeline
from yuvkit.app.inspector.worker import Worker
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import QtCore, QtGui, QtWidgets
from yuvkit.picture.frame import Frame

_SIZE, _PANEL_WIDTHS = (1360, 840), (280, 280)
_INVITATION = "Drop a raw dump, a Y4M file or a video here,\nor two to compare them."
_MESSAGE_MS = 8000


class Inspector(QtWidgets.QMainWindow):
    def __init__(self, *, backend: str = "auto", adapter: str | int | None = None) -> None:
        super().__init__()
        self.canvas = Canvas(backend=backend, adapter=adapter)
        self.timeline, self.analysis = Timeline(), AnalysisPanel()
        self.panels = {side: DescriptionPanel() for side in "AB"}
        self.tabs = QtWidgets.QTabWidget()
        self._frames: dict[str, Frame] = {}
        self._searcher, self._search_given_up = Worker(self), threading.Event()
        self._searched_to: int | None = None
        self._zoom = theme.label(color=theme.FAINT)
        self._lay_out()
        self.controls = Controls(self)

        for panel in self.panels.values():
            panel.changed.connect(self._documents_changed)
        for source in (self.canvas, self.analysis.worker, self._searcher):
            source.failed.connect(self.complain)
        self.timeline.moved.connect(self.refresh)
        self.tabs.currentChanged.connect(lambda: self.refresh())
        self.canvas.pointed.connect(self._read_out)
        self.canvas.zoomed.connect(lambda zoom: self._zoom.setText(f"{zoom:.0%}" if zoom else ""))
        self.setAcceptDrops(True)
        self.canvas.setFocus()
        self._documents_changed()

    @property
    def documents(self) -> dict[str, Document]:
        return {side: panel.document for side, panel in self.panels.items() if panel.document is not None}

    @property
    def paths(self) -> list[str]:
        return [document.path for document in self.documents.values()]

    @property
    def side(self) -> str:
        """The clip that the scopes, saving and copying are about: the one alone on show, or the open tab."""
        return self.controls.mode if self.controls.mode in self.panels else "AB"[self.tabs.currentIndex()]

    @property
    def document(self) -> Document | None:
        return self.documents.get(self.side)

    @property
    def subject(self) -> Subject | None:
        subjects = self.canvas.subjects
        return subjects[-1 if self.side == "B" else 0] if subjects else None

    def load(self, side: str, document: Document | None) -> None:
        was_alone = len(self.documents) < 2
        self.panels[side].load(document)
        if was_alone and len(self.documents) == 2:
            self.controls.actions["Side by side"].setChecked(True)
        if side == "A":
            self.canvas.fit()
        self._documents_changed()

    def open(self, side: str, path: str) -> None:
        """A file that cannot be read leaves the open ones as they were."""
        side, first = side if self.documents else "A", self.documents.get("A")
        try:
            self.load(side, Document(path, {}, beside=first if side == "B" else None))
            self.tabs.setCurrentWidget(self.panels[side])
        except Error as why:
            self.complain(str(why))

    def ask_for_file(self, side: str) -> None:
        folder = os.path.dirname(self.paths[0]) if self.paths else ""
        path, _ = QtWidgets.QFileDialog.getOpenFileName(self, f"Open as {side}", folder)
        if path:
            self.open(side, path)

    def reload(self) -> None:
        for side, document in self.documents.items():
            document.forget_count()
            self.panels[side].replace_options(document.options)

    def refresh(self) -> None:
        """Bring everything in line with the documents, the timeline and the controls."""
        controls, index = self.controls, self.timeline.index
        frames, message = self._read_frames(index)
        self._frames, documents = frames, self.documents
        lead = frames.get(self.side) or next(iter(frames.values()), None)
        controls.offer([part.name for part in lead.format.components] if lead else [], len(documents))
        chosen = {name for name, action in controls.actions.items() if action.isChecked()}
        self.tabs.setVisible("Description panel" in chosen)
        self.analysis.setVisible("Analysis panel" in chosen)

        canvas = self.canvas
        canvas.hexadecimal, canvas.grid = "Hex" in chosen, "Pixel grid" in chosen
        canvas.smooth = "Smooth when enlarged" in chosen
        wipe = canvas.viewport.wipe
        canvas.viewport.wipe = None if controls.mode != "Wipe" else 0.5 if wipe is None else wipe
        names = {side: document.name for side, document in documents.items()}
        subjects, why_not = arrange(controls.mode, frames, names, controls.component, controls.gain)
        canvas.display(subjects, message or why_not)
        self.analysis.examine(frames, self.side, controls.component)
        for side, panel in self.panels.items():
            panel.examine(None if self.timeline.playing else frames.get(side))

    def find_difference(self) -> None:
        """From the current frame, or past it if the last search stopped there."""
        sources = [(document.path, document.settled()) for document in self.documents.values()]
        start = self.timeline.index + (self._searched_to == self.timeline.index)
        self.timeline.set_playing(False)
        self._search_given_up.set()
        self._search_given_up = given_up = threading.Event()
        self.tell("Looking for a difference…")
        self._searcher.run(
            lambda: next_difference(sources, start, given_up),
            lambda found: None if given_up.is_set() else self._show_difference(found, start),
        )

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ QtCore.Qt.WindowState.WindowFullScreen)

    def tell(self, message: str, color: str = theme.TEXT) -> None:
        self.statusBar().setStyleSheet(f"color: {color}")
        self.statusBar().showMessage(terminal.plain(message), _MESSAGE_MS)

    def complain(self, message: str) -> None:
        self.tell(message, theme.WRONG)

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        """Two files are A and B. One replaces A, or B with Shift held."""
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        shifted = event.modifiers() & QtCore.Qt.KeyboardModifier.ShiftModifier
        event.acceptProposedAction()
        for side, path in zip("B" if shifted and len(paths) == 1 else "AB", paths, strict=False):
            self.open(side, path)

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        self.timeline.set_playing(False)
        self._search_given_up.set()
        for document in self.documents.values():
            document.close()
        for worker in self.findChildren(Worker):
            worker.stop()

    def _lay_out(self) -> None:
        for side, panel in self.panels.items():
            self.tabs.addTab(panel, f"Clip {side}")
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setFocusPolicy(QtCore.Qt.FocusPolicy.NoFocus)
        middle, splitter = QtWidgets.QWidget(), QtWidgets.QSplitter()
        column = QtWidgets.QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.canvas, stretch=1)
        column.addWidget(self.timeline)
        for part in (self.tabs, middle, self.analysis):
            splitter.addWidget(part)
        for side_panel, width in zip((self.tabs, self.analysis), _PANEL_WIDTHS, strict=True):
            side_panel.setMinimumWidth(width)
        splitter.setStretchFactor(1, 1)
        splitter.setChildrenCollapsible(False)
        splitter.setHandleWidth(1)
        splitter.setSizes([1, _SIZE[0], 1])
        self.setCentralWidget(splitter)
        self.statusBar().setSizeGripEnabled(False)
        for label in (self._zoom, theme.label(f"  {self.canvas.backend.name}  ", theme.FAINT)):
            self.statusBar().addPermanentWidget(label)
        self.resize(QtCore.QSize(*_SIZE).boundedTo(self.screen().availableSize()))

    def _documents_changed(self) -> None:
        documents = self.documents
        clips = [document.clip for document in documents.values() if document.clip is not None]
        self._search_given_up.set()
        self._searched_to = None
        self.tabs.setTabVisible(1, "B" in documents)
        self.tabs.tabBar().setVisible("B" in documents)
        names = " and ".join(document.name for document in documents.values())
        # Qt takes "[*]" for the place of an asterisk, unless it is doubled.
        self.setWindowTitle(f"{names.replace('[*]', '[*][*]')} - yuvkit" if names else "yuvkit")
        length = max((document.length for document in documents.values()), default=0)
        self.timeline.set_length(length, clips[0].fps if clips else 25)
        self.refresh()

    def _read_frames(self, index: int) -> tuple[dict[str, Frame], str]:
        """The frames at `index`, and the reason for any that is missing."""
        frames, message = {}, "" if self.documents else _INVITATION
        for side, document in self.documents.items():
            try:
                frames[side] = document.frame(index)
            except Error as why:
                cause = terminal.plain(str(why).replace(repr(document.path), "it"))
                message = textwrap.fill(f"{document.name}: {cause}", 60)
        return frames, message

    def _read_out(self) -> None:
        self.analysis.pixel.read(self._frames, self.canvas.pointer, self.canvas.hexadecimal)

    def _show_difference(self, found: tuple[int, Mismatch] | None, start: int) -> None:
        if found is None:
            self.tell(f"No difference from frame {start} on")
            return
        self._searched_to, (component, (x, y), a, b) = found
        self.timeline.seek(self._searched_to)
        if frame := self._frames.get("A"):
            width, height = frame.crop[2:][:: -1 if frame.rotation % 180 else 1]
            self.canvas.look_at(((x + 0.5) / width, (y + 0.5) / height))
        self.tell(
            f"Frame {found[0]} first differs at ({x}, {y}): {component.upper()} is {a} in A and {b} in B"
        )
