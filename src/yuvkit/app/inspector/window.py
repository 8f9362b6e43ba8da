"""The inspector's window: two documents, a timeline, and the panels that show the current frames."""

import os
import textwrap
import threading
from collections.abc import Callable
from functools import partial

from yuvkit.analysis.compare import Mismatch
from yuvkit.app import terminal
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.analysis_panel import AnalysisPanel
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.canvas import Canvas
from yuvkit.app.inspector.content import arrange
from yuvkit.app.inspector.description_panel import DescriptionPanel
from yuvkit.app.inspector.document import Document
from yuvkit.app.inspector.exports import Exports, Selection
from yuvkit.app.inspector.menus import Menus
from yuvkit.app.inspector.search import next_difference
from yuvkit.app.inspector.timeline import Timeline
from yuvkit.app.playback.clip_group import FrameSet
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import QtCore, QtGui, QtWidgets
from yuvkit.picture.frame import Frame

_SIZE, _PANEL_WIDTHS = (1360, 840), (280, 280)
_EMPTY_TEXT = "Drop a raw dump, a Y4M file or a video here,\nor two to compare them."
_MESSAGE_MS = 8000


class Inspector(QtWidgets.QMainWindow):
    def __init__(self, *, backend: str = "auto", adapter: str | int | None = None) -> None:
        super().__init__()
        self.canvas = Canvas(backend=backend, adapter=adapter)
        self.panels = {side: DescriptionPanel() for side in "AB"}
        self.timeline, self.analysis = Timeline(self._frame_set), AnalysisPanel()
        self.tabs = QtWidgets.QTabWidget()
        self._frames: dict[str, Frame] = {}
        self._was_alone = True
        self._searcher, self._search_cancelled = BackgroundJobs(self), threading.Event()
        self._searched_to: int | None = None
        self._zoom = theme.label(color=theme.FAINT)
        self._lay_out()
        self.exports = Exports(self, self.selection, self.canvas.read_pixels)
        self.menus = Menus(self, self._commands())
        self.menus.keep_vertical_keys_to(self.canvas)

        for panel in self.panels.values():
            panel.changed.connect(self._documents_changed)
        for source in (self.canvas, self.analysis.jobs, self._searcher, self.exports):
            source.failed.connect(self.show_error)
        self.exports.done.connect(self.show_message)
        self.timeline.moved.connect(self.refresh)
        self.menus.changed.connect(self.refresh)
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
        """The clip that the scopes, saving and copying are about: the open tab."""
        return "AB"[self.tabs.currentIndex()]

    @property
    def document(self) -> Document | None:
        return self.documents.get(self.side)

    def selection(self) -> Selection | None:
        if (document := self.document) is None:
            return None
        contents = self.canvas.contents
        content = contents[-1 if self.side == "B" else 0] if contents else None
        return Selection(document, self.timeline.index, content, self.paths)

    def load(self, side: str, document: Document | None) -> None:
        was_alone = len(self.documents) < 2
        self.panels[side].load(document)
        if was_alone and len(self.documents) == 2:
            self.menus.actions["side_by_side"].setChecked(True)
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
            self.show_error(str(why))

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
        """Bring everything in line with the documents, the timeline and the menus."""
        menus, index = self.menus, self.timeline.index
        frames, message = self._read_frames(index)
        self._frames, documents = frames, self.documents
        lead = frames.get(self.side) or next(iter(frames.values()), None)
        menus.offer([part.name for part in lead.format.components] if lead else [], len(documents))
        self.tabs.setVisible(menus.is_on("description_panel"))
        self.analysis.setVisible(menus.is_on("analysis_panel"))

        canvas = self.canvas
        canvas.hexadecimal, canvas.grid = menus.is_on("hexadecimal"), menus.is_on("pixel_grid")
        canvas.wipe = None if menus.mode != "wipe" else 0.5 if canvas.wipe is None else canvas.wipe
        self._was_alone = menus.mode == "alone"
        names = {side: document.name for side, document in documents.items()}
        contents, why_not = arrange(menus.mode, self.side, frames, names, menus.component, menus.gain)
        canvas.display(contents, message or why_not)
        self.analysis.examine(frames, self.side, menus.component)
        for side, panel in self.panels.items():
            panel.examine(None if self.timeline.playing else frames.get(side))

    def find_difference(self) -> None:
        """From the current frame, or past it if the last search stopped there."""
        sources = [(document.path, document.options_in_force()) for document in self.documents.values()]
        start = self.timeline.index + (self._searched_to == self.timeline.index)
        self.timeline.set_playing(False)
        self._search_cancelled.set()
        self._search_cancelled = cancelled = threading.Event()
        self.show_message("Looking for a difference…")
        self._searcher.run(
            lambda: next_difference(sources, start, cancelled),
            lambda found: None if cancelled.is_set() else self._show_difference(found, start),
        )

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ QtCore.Qt.WindowState.WindowFullScreen)

    def show_message(self, message: str, color: str = theme.TEXT) -> None:
        self.statusBar().setStyleSheet(f"color: {color}")
        self.statusBar().showMessage(terminal.plain(message), _MESSAGE_MS)

    def show_error(self, message: str) -> None:
        self.show_message(message, theme.WRONG)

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
        self._search_cancelled.set()
        for document in self.documents.values():
            document.close()
        self.timeline.stop()
        for jobs in self.findChildren(BackgroundJobs):
            jobs.stop()

    def _commands(self) -> dict[str, Callable[[], object]]:
        """What each command of `keys.py` does here."""
        timeline, canvas, exports = self.timeline, self.canvas, self.exports
        return {
            "open": partial(self.ask_for_file, "A"),
            "open_encode": partial(self.ask_for_file, "B"),
            "reload": self.reload,
            "close_encode": partial(self.load, "B", None),
            "save_frame": exports.ask_to_save_frame,
            "save_view": exports.ask_to_save_view,
            "copy_command": exports.copy_command,
            "copy_python": exports.copy_python,
            "copy_frame": exports.copy_frame,
            "quit": self.close,
            "fit": canvas.fit,
            "actual_size": partial(canvas.zoom_to, 1),
            "zoom_to_values": canvas.zoom_to_values,
            "zoom_in": partial(canvas.zoom_by, 1),
            "zoom_out": partial(canvas.zoom_by, -1),
            "filter": lambda: self.show_message(f"Filter {canvas.next_filter()}"),
            "fullscreen": self.toggle_full_screen,
            "swap_uv": lambda: self.panels[self.side].form.swap.click(),
            **{
                name: partial(self._cycle, name) for name in ("matrix", "range", "mirror", "flip", "rotation")
            },
            "reset": self._reset,
            "alone": self._show_alone,
            "next_difference": self.find_difference,
            "play": timeline.play.trigger,
            "previous": partial(timeline.step, -1),
            "next": partial(timeline.step, 1),
            "back_10": partial(timeline.step, -10),
            "forward_10": partial(timeline.step, 10),
            "back_1s": partial(timeline.skip, -1),
            "forward_1s": partial(timeline.skip, 1),
            "back_10s": partial(timeline.skip, -10),
            "forward_10s": partial(timeline.skip, 10),
            "first": partial(timeline.seek, 0),
            "last": lambda: timeline.seek(timeline.last),
            "slower": lambda: timeline.set_speed(timeline.speed / 2),
            "faster": lambda: timeline.set_speed(timeline.speed * 2),
            "loop": lambda: timeline.set_loop(not timeline.loop),
            "leave": canvas.setFocus,
        }

    def _cycle(self, option: str) -> None:
        self.panels[self.side].form.cycle(option)

    def _show_alone(self) -> None:
        """The open tab's clip, or the next if one is alone already."""
        if self._was_alone:
            sides = list(self.documents)
            self.tabs.setCurrentWidget(self.panels[sides[(sides.index(self.side) + 1) % len(sides)]])
        self.refresh()

    def _reset(self) -> None:
        self.canvas.filter = "auto"
        self.canvas.fit()
        self.timeline.set_speed(1)
        self.menus.actions["all_components"].setChecked(True)
        if document := self.document:
            self.panels[self.side].replace_options(document.first_options)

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
        self._search_cancelled.set()
        self._searched_to = None
        self.tabs.setTabVisible(1, "B" in documents)
        self.tabs.tabBar().setVisible("B" in documents)
        names = " and ".join(document.name for document in documents.values())
        # Qt takes "[*]" for the place of an asterisk, unless it is doubled.
        self.setWindowTitle(f"{names.replace('[*]', '[*][*]')} - yuvkit" if names else "yuvkit")
        length = max((document.length for document in documents.values()), default=0)
        self.timeline.set_length(length, clips[0].fps if clips else 25)
        self.refresh()

    def _frame_set(self, index: int) -> FrameSet:
        """For the timeline, on any thread. The first clip that has the frame gives the time."""
        frames = tuple(self._read_frames(index)[0].values())
        return FrameSet(index, frames[0].time if frames else None, frames)

    def _read_frames(self, index: int) -> tuple[dict[str, Frame], str]:
        """The frames at `index`, and the reason for any that is missing."""
        frames, message = {}, "" if self.documents else _EMPTY_TEXT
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
            self.show_message(f"No difference from frame {start} on")
            return
        self._searched_to, (component, (x, y), a, b) = found
        self.timeline.seek(self._searched_to)
        if frame := self._frames.get("A"):
            width, height = frame.crop[2:][:: -1 if frame.rotation % 180 else 1]
            self.canvas.look_at(((x + 0.5) / width, (y + 0.5) / height))
        self.show_message(
            f"Frame {found[0]} first differs at ({x}, {y}): {component.upper()} is {a} in A and {b} in B"
        )
