"""The inspector's window: a source and up to three encodes, a timeline, and the panels beside the picture."""

import os
from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from yuvkit.analysis.difference import scaled, suitable_gain
from yuvkit.analysis.metrics import Mismatch
from yuvkit.analysis.probe import upright_position, upright_size
from yuvkit.app import color_keys, terminal, values
from yuvkit.app.effect_file import EffectFile
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.analysis_panel import AnalysisPanel
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.canvas import Canvas
from yuvkit.app.inspector.color_bar import ColorBar
from yuvkit.app.inspector.content import ViewChoices, arrange
from yuvkit.app.inspector.description_panel import DescriptionPanel
from yuvkit.app.inspector.document import SIDES, Document, read_frames
from yuvkit.app.inspector.exports import Exports, Selection
from yuvkit.app.inspector.menus import Menus
from yuvkit.app.inspector.quality import ClipQuality, Measurement
from yuvkit.app.inspector.quality_graph import QualityGraph
from yuvkit.app.inspector.search import DifferenceSearch
from yuvkit.app.inspector.timeline import Timeline
from yuvkit.app.playback.clip_group import FrameSet
from yuvkit.errors import Error, FrameError
from yuvkit.integrations.qt.binding import QtCore, QtGui, QtWidgets
from yuvkit.picture.color import HDR_TRANSFERS
from yuvkit.picture.frame import Frame
from yuvkit.scene.view import View, look_of

_SIZE, _PANEL_WIDTHS = (1360, 840), (280, 280)
_EMPTY_TEXT = "Drop a raw dump, a Y4M file or a video here,\nor a source and its encodes to compare them."
_MESSAGE_MS, _PROGRESS_MS = 8000, 200
_LONGEST_NAME = 40


class Inspector(QtWidgets.QMainWindow):
    """`colors` gives the colour options to start with."""

    def __init__(
        self,
        *,
        backend: str = "auto",
        adapter: str | int | None = None,
        colors: View | None = None,
        effect: EffectFile | None = None,
    ) -> None:
        super().__init__()
        self.canvas = Canvas(effect, backend=backend, adapter=adapter)
        self.panels = {side: DescriptionPanel(side) for side in SIDES}
        self.qualities = {side: ClipQuality(self) for side in SIDES[1:]}
        self.timeline, self.analysis = Timeline(self._frame_set), AnalysisPanel()
        self.graph, self.color_bar = QualityGraph(self.timeline.track), ColorBar(colors or View())
        self.tabs = QtWidgets.QTabWidget()
        self._frames: dict[str, Frame] = {}
        self._captions: dict[str, str] = {}
        self._last_encode, self._was_alone = "B", True
        self._gain_chosen_for: list[tuple[Document, int]] = []  # the clips, with their offsets
        self._search, self._progress = DifferenceSearch(self), QtCore.QTimer(self)
        self._status = theme.label(color=theme.FAINT)
        self._lay_out()
        self.exports = Exports(self, self.selection, self.canvas.read_pixels)
        self.menus = Menus(self, self._commands())
        self.menus.keep_vertical_keys_to(self.canvas)
        self.menus.actions["color_bar"].setChecked(self.color_bar.view != View())
        self._connect()
        self.setAcceptDrops(True)
        self.canvas.setFocus()
        self._documents_changed()

    @property
    def documents(self) -> dict[str, Document]:
        return {side: panel.document for side, panel in self.panels.items() if panel.document is not None}

    @property
    def side(self) -> str:
        """The clip that the scopes, saving and copying are about: the open tab."""
        return SIDES[self.tabs.currentIndex()]

    @property
    def encode(self) -> str | None:
        """The clip that is set against A: the encode whose tab was open last."""
        encodes = [side for side in self.documents if side != "A"]
        return next((side for side in (self.side, self._last_encode, *encodes) if side in encodes), None)

    @property
    def document(self) -> Document | None:
        return self.documents.get(self.side)

    def selection(self) -> Selection | None:
        if (document := self.document) is None:
            return None
        canvas, documents = self.canvas, self.documents
        content = next((c for c in canvas.contents if c.side == self.side or c.minus), None)
        scores = {side: each.scores for side, each in self.qualities.items() if each.done and each.scores}
        number, paths = self.timeline.index + document.frame_offset, [d.path for d in documents.values()]
        measured = scores if len(scores) == len(documents) - 1 else None
        return Selection(document, number, content, canvas.colors_with_effect, canvas.region, measured, paths)

    def load(self, side: str, document: Document | None) -> None:
        was_alone = len(self.documents) < 2
        self.panels[side].load(document)
        if was_alone and len(self.documents) == 2:
            self.menus.actions["side_by_side"].setChecked(True)
        if side == "A":
            self.canvas.fit()
            self.canvas.region = None
        spec = document.clip._description.spec if document and document.clip else None
        if spec and (spec.transfer in HDR_TRANSFERS or spec.interlaced or spec.format.limits):
            self.menus.actions["color_bar"].setChecked(True)
        self._documents_changed()

    def open(self, side: str, path: str) -> None:
        """A file that cannot be read leaves the open ones as they were."""
        side, first = side if self.documents else "A", self.documents.get("A")
        try:
            self.load(side, Document(path, {}, beside=None if side == "A" else first))
            self.tabs.setCurrentWidget(self.panels[side])
        except Error as why:
            self.show_error(str(why))

    def refresh(self) -> None:
        """Bring everything in line with the documents, the timeline and the menus."""
        menus, canvas, documents = self.menus, self.canvas, self.documents
        frames, message = read_frames(documents, self.timeline.index)
        self._frames, self._captions = frames, self._current_captions()
        self._last_encode = self.encode or "B"
        lead = frames.get(self.side) or next(iter(frames.values()), None)
        menus.offer([part.name for part in lead.format.components] if lead else [], list(documents))
        self._was_alone = menus.mode == "alone"
        self.tabs.setVisible(menus.is_on("description_panel"))
        self.analysis.setVisible(menus.is_on("analysis_panel"))
        self.color_bar.setVisible(menus.is_on("color_bar"))
        if menus.mode == "difference":
            self._choose_gain()

        canvas.hexadecimal, canvas.grid = menus.is_on("hexadecimal"), menus.is_on("pixel_grid")
        canvas.wipe = None if menus.mode != "wipe" else 0.5 if canvas.wipe is None else canvas.wipe
        canvas.colors = self.color_bar.view
        canvas.source_size = upright_size(frames["A"]) if "A" in frames else None
        choices = ViewChoices(
            menus.mode, self.side, self.encode, menus.component, self.color_bar.field, menus.gain
        )
        contents, why_not = arrange(choices, frames, self._captions)
        canvas.display(contents, (message or why_not) if documents else _EMPTY_TEXT)
        self.analysis.examine(frames, choices, canvas.region)
        for side, panel in self.panels.items():
            panel.show_frame(frames.get(side), diagnose=not self.timeline.playing)
        self._follow_progress()

    def show_message(self, message: str, color: str = theme.TEXT) -> None:
        self.statusBar().setStyleSheet(f"color: {color}")
        self.statusBar().showMessage(terminal.plain(message), _MESSAGE_MS)

    def show_error(self, message: str) -> None:
        self.show_message(message, theme.WRONG)

    def go_to_pixel(self, text: str) -> None:
        """`text` is the column and row as stored, as the readout gives them."""
        if (frame := self._frames.get(self.side)) is None:
            return
        try:
            x, y = map(values.integer, text.strip("()[] ").replace(",", " ").split())
        except (ValueError, ArgumentTypeError):
            self.show_error(f"{text[:60]!r} is not a pixel; write its column and row, such as 640,360")
            return
        if position := upright_position(frame, (x, y)):
            self.canvas.look_at(position, upright_size(frame))
        else:
            self.show_error(
                "The pixel ({}, {}) is not in the picture, which is {}x{}".format(x, y, *frame.size)
            )

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        """Files become A, B and so on. With Shift held they are added as encodes."""
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        shifted = event.modifiers() & QtCore.Qt.KeyboardModifier.ShiftModifier
        event.acceptProposedAction()
        for side, path in zip(SIDES, paths, strict=False):
            self.open(self._free_side() if shifted else side, path)
        if len(paths) > len(SIDES):
            self.show_error(f"Only the first {len(SIDES)} files are open: a source and three encodes")

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        self._search.cancel()
        self._progress.stop()
        for quality in self.qualities.values():
            quality.follow(None)
        for document in self.documents.values():
            document.close()
        self.timeline.stop()
        for jobs in self.findChildren(BackgroundJobs):
            jobs.stop()

    def _connect(self) -> None:
        for panel in self.panels.values():
            panel.changed.connect(self._documents_changed)
        for source in (self.canvas, self.analysis.jobs, self._search.jobs, self.exports, self.color_bar):
            source.failed.connect(self.show_error)
        for signal in (self.exports.done, self.color_bar.said, self.canvas.said, self._search.ended):
            signal.connect(self.show_message)
        for signal in (self.timeline.moved, self.menus.changed, self.color_bar.changed, self.canvas.selected):
            signal.connect(self.refresh)
        self.tabs.currentChanged.connect(lambda: self.refresh())
        self.canvas.pointed.connect(self._read_out)
        self.canvas.zoomed.connect(self._show_status)
        self.graph.sought.connect(self.timeline.seek)
        self._search.found.connect(self._show_difference)
        self._progress.timeout.connect(self._on_progress)

    def _commands(self) -> dict[str, Callable[[], object]]:
        """What each command of `keys.py` does here."""
        timeline, canvas, exports = self.timeline, self.canvas, self.exports
        return {
            "open": lambda: self._ask_for_file("A"),
            "open_encode": lambda: self._ask_for_file(self._free_side()),
            "reload": self._reload,
            "close_encode": lambda: self.load(self._last_encode, None),
            "save_frame": exports.ask_to_save_frame,
            "save_view": exports.ask_to_save_view,
            "save_figures": exports.ask_to_save_figures,
            "copy_command": exports.copy_command,
            "copy_python": exports.copy_python,
            "copy_frame": exports.copy_frame,
            "quit": self.close,
            "fit": canvas.fit,
            "actual_size": partial(canvas.zoom_to, 1),
            "zoom_to_values": canvas.zoom_to_values,
            "zoom_in": partial(canvas.zoom_by, 1),
            "zoom_out": partial(canvas.zoom_by, -1),
            "filter": canvas.next_filter,
            "block_grid": canvas.next_block_grid,
            "effect": canvas.toggle_effect,
            "fullscreen": self._toggle_full_screen,
            "swap_uv": lambda: self.panels[self.side].form.swap.click(),
            **{
                name: partial(self._cycle, name) for name in ("matrix", "range", "mirror", "flip", "rotation")
            },
            **{command: partial(self.color_bar.adjust, command) for command in color_keys.COMMANDS},
            "fields": self.color_bar.next_field,
            "reset": self._reset,
            **{f"clip_{side}": partial(self.tabs.setCurrentIndex, n) for n, side in enumerate(SIDES)},
            "alone": self._show_alone,
            "next_difference": self._find_difference,
            "worst_frame": self._show_worst_frame,
            "go_to_pixel": self._ask_for_pixel,
            "leave": lambda: canvas.select(None) if canvas.hasFocus() else canvas.setFocus(),
            **timeline.commands(),
        }

    def _free_side(self) -> str:
        """For another encode. With all taken, it replaces the one that is set against A."""
        return next((side for side in SIDES if side not in self.documents), self._last_encode)

    def _ask_for_file(self, side: str) -> None:
        folder = os.path.dirname(self.document.path) if self.document else ""
        path, _ = QtWidgets.QFileDialog.getOpenFileName(self, f"Open as {side}", folder)
        if path:
            self.open(side, path)

    def _ask_for_pixel(self) -> None:
        text, accepted = QtWidgets.QInputDialog.getText(self, "Go to pixel", "Column and row, as stored:")
        if accepted:
            self.go_to_pixel(text)

    def _reload(self) -> None:
        for panel in self.panels.values():
            panel.reload()

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ QtCore.Qt.WindowState.WindowFullScreen)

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
        self.color_bar.reset()
        if document := self.document:
            self.panels[self.side].replace_options(document.first_options)

    def _choose_gain(self) -> None:
        """From the first frame that differs; after that it is the user's."""
        clips = [(document, document.frame_offset) for document in self.documents.values()]
        if clips == self._gain_chosen_for:
            return
        a, b = self._frames.get("A"), self._frames.get(self._last_encode)
        with suppress(FrameError):  # the view says why
            if a and b and (gain := suitable_gain(a, scaled(b, upright_size(a)))):
                self.menus.set_gain(gain)
                self._gain_chosen_for = clips

    def _find_difference(self) -> None:
        self.timeline.set_playing(False)
        self.show_message("Looking for a difference…")
        source, encode = (self.documents[side].address() for side in ("A", self._last_encode))
        self._search.start(source, encode, self.timeline.index)

    def _show_difference(self, index: int, mismatch: Mismatch) -> None:
        component, (x, y), a, b = mismatch
        self.timeline.seek(index)
        if frame := self._frames.get("A"):
            self.canvas.look_at((x, y), upright_size(frame))
        self.show_message(
            f"Frame {index} first differs at ({x}, {y}): {component.upper()} is {a:.10g} in A and "
            f"{b:.10g} in {self._last_encode}"
        )

    def _show_worst_frame(self) -> None:
        quality, so_far = self.qualities[self._last_encode], " so far"
        quality.collect()
        if (index := quality.worst_frame) is None:
            self.show_message(quality.problem or f"No frame differs{so_far * (not quality.done)}")
            return
        self.timeline.set_playing(False)
        self.timeline.seek(index)
        self.show_message(f"Frame {index} is the worst of {self._last_encode}{so_far * (not quality.done)}")

    def _lay_out(self) -> None:
        for side, panel in self.panels.items():
            self.tabs.addTab(panel, side)
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setExpanding(True)
        self.tabs.tabBar().setFocusPolicy(QtCore.Qt.FocusPolicy.NoFocus)
        middle, splitter = QtWidgets.QWidget(), QtWidgets.QSplitter()
        column = QtWidgets.QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for row in (self.color_bar, self.canvas, self.graph, self.timeline):
            column.addWidget(row, stretch=int(row is self.canvas))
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
        self.statusBar().addPermanentWidget(self._status)
        self.resize(QtCore.QSize(*_SIZE).boundedTo(self.screen().availableSize()))

    def _documents_changed(self) -> None:
        documents = self.documents
        clips = [document.clip for document in documents.values() if document.clip is not None]
        self._search.cancel()
        with QtCore.QSignalBlocker(self.tabs):
            if self.side not in documents:
                self.tabs.setCurrentIndex(0)
            for index, side in enumerate(SIDES[1:], 1):
                self.tabs.setTabVisible(index, side in documents)
        self.tabs.tabBar().setVisible(len(documents) > 1)
        names = ", ".join(document.name for document in documents.values())
        # Qt takes "[*]" for the place of an asterisk, unless it is doubled.
        self.setWindowTitle(f"{names.replace('[*]', '[*][*]')} - yuvkit" if names else "yuvkit")
        length = max((each.length - each.frame_offset for each in documents.values()), default=0)
        self.timeline.set_length(length, clips[0].fps if clips else 25)
        self.refresh()

    def _frame_set(self, index: int) -> FrameSet:
        """For the timeline, on any thread. The first clip that has the frame gives the time."""
        frames = tuple(read_frames(self.documents, index)[0].values())
        return FrameSet(index, frames[0].time if frames else None, frames)

    def _current_captions(self) -> dict[str, str]:
        captions, documents = {}, self.documents
        for side, document in documents.items():
            number = self.timeline.index + document.frame_offset
            parts = [side, document.name[:_LONGEST_NAME]] if len(documents) > 1 else []
            parts += [f"#{number}"] if document.frame_offset else []
            parts += [str(document.coded[number])] if 0 <= number < len(document.coded) else []
            captions[side] = "  ".join(parts)
        return captions

    def _follow_progress(self) -> None:
        """Keep the whole-clip figures to the open clips and the region, and show how far they have come."""
        documents, region = self.documents, self.canvas.region
        ready = {side: each.address() for side, each in documents.items() if each.clip}
        for side, quality in self.qualities.items():
            quality.follow(
                Measurement(ready["A"], ready[side], region and region.rect)
                if {"A", side} <= ready.keys()
                else None
            )
            quality.collect()
            self.panels[side].show_scores(quality.scores if quality.done else None, quality.problem)
        measured = {side: each for side, each in self.qualities.items() if {"A", side} <= ready.keys()}
        scope = f"Region {region}" if region else "Whole clip"
        side = next((s for s in (self.side, self._last_encode) if s in documents and documents[s].coded), "")
        coded, offset = (documents[side].coded, documents[side].frame_offset) if side else ([], 0)
        self.graph.set_clips(measured, scope, side, coded, offset)
        self.graph.set_position(self.timeline.index, self.timeline.last)
        if not self._progress.isActive():
            self._progress.start(_PROGRESS_MS)

    def _on_progress(self) -> None:
        busy = any(jobs.busy for jobs in self.findChildren(BackgroundJobs))
        if self._captions != self._current_captions():
            self.refresh()
        self._follow_progress()
        if not busy:
            self._progress.stop()

    def _show_status(self, zoom: float) -> None:
        """An effect may move the canvas to another back end."""
        if not self.canvas.closed:
            self._status.setText(f"{zoom:.0%}   " * bool(zoom) + f"{self.canvas.backend.name}  ")

    def _read_out(self) -> None:
        sides = ("A", self._last_encode)
        frames = {side: frame for side, frame in self._frames.items() if side in sides}
        self.analysis.pixel.read(
            frames, self.canvas.pointer, self.canvas.hexadecimal, look_of(self.canvas.colors)
        )
