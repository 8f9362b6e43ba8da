"""The figures beside the picture: the pixel under the cursor, the two frames' scores, and the scopes."""

from contextlib import suppress

from yuvkit.analysis.difference import scaled
from yuvkit.analysis.metrics import FrameScores, score_frames
from yuvkit.analysis.probe import upright_size
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.content import Region, ViewChoices, within
from yuvkit.app.inspector.readout import PixelTable, ScoreTable
from yuvkit.app.inspector.scope_views import Histogram, ScopeData, Vectorscope, Waveform, measure
from yuvkit.errors import FrameError
from yuvkit.integrations.qt.binding import Qt, QtWidgets
from yuvkit.picture.frame import Frame

_Findings = tuple[ScopeData | None, FrameScores | None]


class AnalysisPanel(QtWidgets.QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.pixel, self.scores = PixelTable(), ScoreTable()
        self.scopes = {"Histogram": Histogram(), "Waveform": Waveform(), "Vectorscope": Vectorscope()}
        self.jobs = BackgroundJobs(self)
        self._score_heading = theme.heading("A against B, this frame")
        self._headings = {title: theme.heading(title) for title in self.scopes}
        page = QtWidgets.QWidget()
        column = QtWidgets.QVBoxLayout(page)
        column.setContentsMargins(10, 4, 10, 8)
        column.setSpacing(4)
        for widget in (theme.heading("Under the cursor"), self.pixel, self._score_heading, self.scores):
            column.addWidget(widget)
        for (title, scope), share in zip(self.scopes.items(), (4, 3, 5), strict=True):
            column.addWidget(self._headings[title])
            column.addWidget(scope, stretch=share)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._display((None, None))

    def examine(self, frames: dict[str, Frame], choices: ViewChoices, region: Region | None) -> None:
        """Scopes of the chosen clip's frame, and its encode's scores, within the region if there is one."""
        side, encode = choices.side, choices.encode

        def work() -> _Findings:
            data = scores = None
            with suppress(FrameError):  # the clip's panel says why
                data = measure(within(region, frames[side]), choices.component) if side in frames else None
                if "A" in frames and encode in frames:
                    b = scaled(frames[encode], upright_size(frames["A"]))
                    scores = score_frames(within(region, frames["A"]), within(region, b))
            return data, scores

        in_region = region is not None
        for title, heading in self._headings.items():
            heading.setText(title + f" of {side}" * (len(frames) > 1) + ", in the region" * in_region)
        self._score_heading.setText(f"A against {encode}, {'in the region' if in_region else 'this frame'}")
        if not self.isHidden():
            self.jobs.run(work, self._display)

    def _display(self, findings: _Findings) -> None:
        data, scores = findings
        for scope in self.scopes.values():
            scope.display(data)
        self.scores.score(scores)
        for widget in (self._score_heading, self.scores):
            widget.setVisible(scores is not None)
