"""PSNR and SSIM of an encode over the whole clip, worked out in the background."""

import math
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.compare import ClipScorer, ClipScores, as_compared
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.document import ClipAddress
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import QtCore
from yuvkit.picture.spec import Rect


class Measurement(NamedTuple):
    source: ClipAddress
    encode: ClipAddress
    region: Rect | None


class _Measuring:
    """What the thread and the GUI share."""

    def __init__(self, what: Measurement) -> None:
        self.what = what
        self.scores: ClipScores | None = None
        self.problem = ""
        self.done = False
        self.cancelled = threading.Event()

    def measure(self) -> None:
        source, encode, region = self.what
        try:
            with source.open() as a, encode.open() as b:
                clips = as_compared(a, "A"), [as_compared(b, "B")]
                scorer = ClipScorer(
                    *clips, encode.frame_offset, region=region, threads=1, to_source_size=True
                )
                self.scores = scorer.results[0]
                for _ in scorer.run():
                    if self.cancelled.is_set():
                        return
        except Error as why:
            self.problem = str(why)
        self.done = True


class ClipQuality(QtCore.QObject):
    """The figures are of all components together. `collect` takes in those that have come since."""

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.jobs = BackgroundJobs(self)
        self.done = False  # all figures are collected
        self._run: _Measuring | None = None
        self._figures: NDArray[np.float64] = np.empty((0, 4))  # each frame's number, PSNR, SSIM and MSE

    def follow(self, what: Measurement | None) -> None:
        """Start afresh, unless that is what is being measured."""
        if what == (self._run and self._run.what):
            return
        if self._run:
            self._run.cancelled.set()
        self._run, self._figures, self.done = what and _Measuring(what), self._figures[:0], False
        if self._run:
            self.jobs.run(self._run.measure, lambda _: None)

    def collect(self) -> None:
        self.done = self._run is not None and self._run.done  # first, so that no figure comes after it
        new = self.scores.frames[len(self._figures) :] if self.scores else []
        totals = [(number, frame.scores["all"]) for number, frame in new]
        rows = np.array([(n, each.psnr, each.ssim, each.mse) for n, each in totals], np.float64)
        self._figures = np.concatenate([self._figures, rows.reshape(-1, 4)])

    @property
    def scores(self) -> ClipScores | None:
        return self._run.scores if self._run else None

    @property
    def problem(self) -> str:
        return self._run.problem if self._run else ""

    def curve(self, figure: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The frame numbers, and "PSNR" or "SSIM" at each."""
        return self._figures[:, 0], self._figures[:, 1 if figure == "PSNR" else 2]

    @property
    def worst_frame(self) -> int | None:
        differs = len(self._figures) and self._figures[:, 3].any()
        return int(self._figures[self._figures[:, 1].argmin(), 0]) if differs else None

    def summary(self) -> str:
        """PSNR comes from the mean squared error, as `yuvkit compare` gives it."""
        if self.problem or not (self.scores and len(self._figures)):
            return "cannot be compared" if self.problem else "measuring…"
        scores, (_, _, ssim, mse) = self.scores, self._figures.mean(axis=0)
        psnr = scores.frames[0][1].scores["all"]._replace(mse=mse).psnr
        parts = [f"{psnr:.2f} dB" if mse else "no difference"]
        parts += [f"SSIM {ssim:.4f}"] if mse and not math.isnan(ssim) else []
        parts += ["luma only"] * scores.luma_only + ["scaled"] * (scores.scale is not None)
        parts += [] if self.done else [f"{len(self._figures) / (scores.a.frames or 1):.0%} done"]
        return "  ".join(parts)
