"""Looking ahead for the next frame in which two clips differ."""

import threading

from yuvkit.analysis.difference import scaled
from yuvkit.analysis.metrics import Mismatch, score_frames
from yuvkit.analysis.probe import upright_size
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.document import ClipAddress
from yuvkit.integrations.qt.binding import QtCore, Signal


class DifferenceSearch(QtCore.QObject):
    found = Signal(int, object)  # A's frame, and the `Mismatch`
    ended = Signal(str)

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.jobs = BackgroundJobs(self)
        self._cancelled = threading.Event()
        self._stopped_at: int | None = None

    def start(self, a: ClipAddress, b: ClipAddress, index: int) -> None:
        """From that frame, or past it if the last search stopped there."""
        start = max(index + (self._stopped_at == index), -b.frame_offset)
        self.cancel()
        self._cancelled = cancelled = threading.Event()

        def report(outcome: tuple[int, Mismatch] | None) -> None:
            if cancelled.is_set():
                return
            if outcome is None:
                self._stopped_at = index if start > index else None
                self.ended.emit(f"No difference from frame {start} on")
            else:
                self._stopped_at = outcome[0]
                self.found.emit(*outcome)

        self.jobs.run(lambda: _next_difference(a, b, start, cancelled), report)

    def cancel(self) -> None:
        self._cancelled.set()
        self._stopped_at = None


def _next_difference(
    source: ClipAddress, encode: ClipAddress, start: int, cancelled: threading.Event
) -> tuple[int, Mismatch] | None:
    with source.open() as a, encode.open() as b:
        pairs = zip(a[start:], b[start + encode.frame_offset :], strict=False)
        for index, (ours, theirs) in enumerate(pairs, start):
            if cancelled.is_set():
                break
            if first := score_frames(ours, scaled(theirs, upright_size(ours))).first:
                return index, first
    return None
