"""One file's panel: its description to edit, what looks wrong with that, and the guesses."""

import html
import os
import re
from typing import Any

from yuvkit.analysis.compare import MOST_OFFSET, ClipScores, offset_in_words
from yuvkit.analysis.diagnose import Finding, diagnose
from yuvkit.app.flags import in_flag_words
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.document import Document, simplified
from yuvkit.app.inspector.form import Form
from yuvkit.app.inspector.guesses import Guesses
from yuvkit.integrations.qt.binding import Qt, QtCore, QtWidgets, Signal
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.spec import FrameSpec


class DescriptionPanel(QtWidgets.QScrollArea):
    changed = Signal()

    def __init__(self, side: str) -> None:
        super().__init__()
        self.document: Document | None = None
        self._side = side
        self._spec: FrameSpec | None = None  # of the frame that the form follows
        self.form, self.guesses = Form(), Guesses()
        self.name, self.summary = theme.label(), theme.label(color=theme.FAINT)
        self.name.setStyleSheet("font-weight: 600")
        for label in (self.name, self.summary):  # one line each, so that the fields below never move
            label.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed)
        self.problem = theme.label(color=theme.WRONG, wrap=True)
        self.misfit = theme.label("The file ends in a partial frame.", theme.WARNING)
        self.advice = theme.label(color=theme.WARNING, wrap=True)
        self.apply_fix = QtWidgets.QPushButton("Apply the fix")
        self.offset, self.line_up = QtWidgets.QSpinBox(), QtWidgets.QPushButton()
        self.offset.setRange(-MOST_OFFSET, MOST_OFFSET)
        self.offset.setKeyboardTracking(False)
        self.offset.setToolTip("A's frame n is shown with this clip's frame n + offset")
        self.caveats = theme.label(color=theme.WARNING, wrap=True)
        self._offset_row = QtWidgets.QWidget()
        row = QtWidgets.QHBoxLayout(self._offset_row)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(theme.label("Frame offset", theme.FAINT))
        row.addWidget(self.offset, stretch=1)
        self._diagnoser, self._counter, self._lister = (BackgroundJobs(self) for _ in range(3))
        self._found_offset = 0
        self._fix: dict[str, Any] = {}
        self._diagnosed: Frame | None = None

        page = QtWidgets.QWidget()
        column = QtWidgets.QVBoxLayout(page)
        column.setContentsMargins(10, 8, 10, 8)
        for widget in (
            self.name,
            self.summary,
            self._offset_row,
            self.caveats,
            self.line_up,
            self.form,
            self.problem,
            self.misfit,
            self.advice,
            self.apply_fix,
        ):
            column.addWidget(widget)
        column.addWidget(self.guesses, stretch=1000)
        column.addStretch(1)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.form.edited.connect(self._describe)
        self.form.mistyped.connect(lambda why: _say(self.problem, why))
        self.guesses.chosen.connect(self.replace_options)
        self.apply_fix.clicked.connect(lambda: self.replace_options(simplified(self._options() | self._fix)))
        self.offset.valueChanged.connect(self._set_offset)
        self.line_up.clicked.connect(lambda: self.offset.setValue(self._found_offset))
        self._offset_row.setVisible(side != "A")
        self.show_scores(None, "")
        self.load(None)

    def load(self, document: Document | None) -> None:
        if self.document is not None and self.document is not document:
            self.document.close()
        self.document = document
        self.form.setEnabled(document is not None)
        self.guesses.setVisible(document is not None and document.is_raw)
        self._show_state()
        if document is not None:
            self.form.fill(document)
            with QtCore.QSignalBlocker(self.offset):
                self.offset.setValue(document.frame_offset)
            self._lister.run(document.list_coded_frames, lambda _: None)
            if document.is_raw:
                self.guesses.search(document)

    def replace_options(self, options: dict[str, Any]) -> None:
        self._describe(options)
        if self.document is not None:
            self.form.fill(self.document)

    def reload(self) -> None:
        if (document := self.document) is not None:
            document.forget_contents()
            self.replace_options(document.options)
            self._lister.run(document.list_coded_frames, lambda _: None)

    def show_scores(self, scores: ClipScores | None, problem: str) -> None:
        """What measuring the whole clip against A has brought to light."""
        notes = [problem] if problem else list(scores.notes if scores else ())
        is_out_of_step = scores is not None and scores.found_offset != scores.frame_offset
        if scores and is_out_of_step:
            self._found_offset = scores.found_offset
            notes[-1] = f"Out of step: {offset_in_words(scores.found_offset, scores)}."
            self.line_up.setText(f"Set the offset to {scores.found_offset}")
        text = "\n\n".join(notes)
        for facts, letter in zip((scores.a, scores.b), ("A", self._side), strict=True) if scores else ():
            text = text.replace(repr(facts.name), letter)
        _say(self.caveats, _for_the_panel(text))
        self.line_up.setVisible(is_out_of_step)

    def show_frame(self, frame: Frame | None, diagnose: bool) -> None:
        """A stream's size, format and tags may change from frame to frame."""
        if self.document is not None and frame is not None and spec_of(frame) is not self._spec:
            self._spec = spec_of(frame)
            self.form.follow(self.document, self._spec)
        self._look_for_fault(frame if diagnose else None)

    def _set_offset(self, offset: int) -> None:
        if self.document is not None:
            self.document.frame_offset = offset
            self.changed.emit()

    def _look_for_fault(self, frame: Frame | None) -> None:
        if frame is not self._diagnosed:
            self._diagnosed = frame
            if frame is not None:
                self._diagnoser.run(
                    lambda: diagnose(frame),
                    lambda found: self._advise(found) if frame is self._diagnosed else None,
                )

    def _options(self) -> dict[str, Any]:
        return self.document.options if self.document else {}

    def _describe(self, options: dict[str, Any]) -> None:
        if self.document is not None:
            self.document.describe(options)
            self.form.follow(self.document)
            self.guesses.mark()
            self._show_state()
            self.changed.emit()

    def _counted(self) -> None:
        if self.document is not None:
            self.summary.setText(_summary(self.document))
            self.changed.emit()

    def _show_state(self) -> None:
        document = self.document
        if document is not None and document.uncounted:
            self._counter.run(document.count, lambda _: self._counted())
        self._diagnosed = self._spec = None
        self._advise([])
        self.name.setText(document.name if document else "No file")
        tip = [document.name, *map(_for_the_panel, document.notes)] if document else []
        for label in (self.name, self.summary):
            label.setToolTip("".join(f"<p>{html.escape(line)}</p>" for line in tip))
        self.summary.setText(_summary(document) if document else "")
        self.misfit.setVisible(document is not None and document.misfit)
        _say(
            self.problem,
            _for_the_panel(document.problem.replace(repr(document.path), "this file")) if document else "",
        )

    def _advise(self, findings: list[Finding]) -> None:
        self._fix = {name: value for finding in findings for name, value in finding.fix.items()}
        if "strides" in self._fix:
            self._fix.setdefault("align", None)  # the two cannot be given together
        stored_as_is = self._fix.keys() <= {"range", "format"}
        fixable = self.document is not None and (self.document.is_raw or stored_as_is)
        _say(self.advice, "\n\n".join(_for_the_panel(finding.message) for finding in findings))
        self.apply_fix.setVisible(bool(self._fix) and fixable)


def _summary(document: Document) -> str:
    clip = document.clip
    if clip is None:
        return ""
    description, count = clip._description, document.length
    frames = "counting frames" if document.uncounted else f"{count:,} frame{'s' * (count != 1)}"
    parts = [frames, f"{clip.format.depth}-bit"]
    if not document.is_raw:
        parts.append(description.kind)
    elif os.path.isfile(document.path):
        parts.append(QtCore.QLocale.c().formattedDataSize(os.path.getsize(document.path), 1))
    if "size" in clip.assumed:
        parts.append("guessed")
    return " · ".join(parts)


def _for_the_panel(message: str) -> str:
    """The fields are named as the flags are: 'pass size=' becomes 'set size'."""
    text = in_flag_words(message).replace("pass --", "set --").replace("Pass --", "Set --")
    return re.sub(r"(?<!\S)--(?=[a-z])", "", text)


def _say(label: QtWidgets.QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))
