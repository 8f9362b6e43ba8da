"""The figures beside the picture: the pixel under the cursor, the two frames' scores, and the scopes."""

from yuvkit.analysis.compare import Comparison, compare
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.readout import PixelTable, ScoreTable
from yuvkit.app.inspector.scope_views import Histogram, ScopeData, Vectorscope, Waveform, measure
from yuvkit.errors import FrameError
from yuvkit.integrations.qt.binding import Qt, QtWidgets
from yuvkit.picture.frame import Frame

_Findings = tuple[ScopeData | None, Comparison | None]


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

    def examine(self, frames: dict[str, Frame], side: str, component: int | None) -> None:
        """Scopes of the frame on `side`, and scores if there are two."""

        def work() -> _Findings:
            data = measure(frames[side], component) if side in frames else None
            try:
                return data, compare(*frames.values()) if len(frames) == 2 else None
            except FrameError:  # the difference view says why
                return data, None

        for title, heading in self._headings.items():
            heading.setText(f"{title} of {side}" if len(frames) == 2 else title)
        if not self.isHidden():
            self.jobs.run(work, self._display)

    def _display(self, findings: _Findings) -> None:
        data, comparison = findings
        for scope in self.scopes.values():
            scope.display(data)
        self.scores.score(comparison)
        for widget in (self._score_heading, self.scores):
            widget.setVisible(comparison is not None)
