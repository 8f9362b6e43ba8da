"""The edges that show when a dump is cut into rows of one pitch: where frames and planes may start."""

from functools import cached_property

import numpy as np

from yuvkit.analysis.guess import edges
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.filler import PAGE
from yuvkit.analysis.guess.padding import column_ends
from yuvkit.analysis.guess.priors import filler_odds
from yuvkit.analysis.guess.texture import Floats, scattered
from yuvkit.picture.spec import MAX_SIDE

_LONGEST_HEADER = 1 << 16
_MOST_OFFSETS = 5


class Landmarks:
    def __init__(self, dump: Dump, pitch: int) -> None:
        self.dump, self.pitch = dump, pitch
        self.most_rows = min(MAX_SIDE, max(6 * pitch, 512), dump.length // pitch + 1)
        # So many rows are mostly in the first plane of the first frame, even after a header.
        self._first_rows = max(2, min(pitch // 3 + 2 * PAGE // pitch, dump.length // pitch // 2))
        self._strengths: dict[int, Floats] = {}
        self._offsets: dict[int, dict[int, float]] = {}

    def strengths(self, offset: int) -> Floats:
        """Of the edge above each row, counted from `offset`."""
        start = offset % self.pitch if offset <= _LONGEST_HEADER + 2 * self.pitch else offset
        if start not in self._strengths:
            self._strengths[start] = edges.row_edges(self.dump, start, self.pitch, self.most_rows)
        return self._strengths[start][(offset - start) // self.pitch :]

    def marks(self, offset: int) -> list[int]:
        """The rows from `offset` at which another plane or frame seems to start."""
        strengths = self.strengths(offset).copy()
        strengths[: max(2, self.pitch // 32)] = 0
        first = np.flatnonzero(strengths > max(0.4, 0.35 * strengths.max(initial=0)))[:3].tolist()
        # Later frames have the same edges as the first, so the further down one is, the less it counts.
        depths = np.maximum(np.arange(len(strengths)) / (0.6 * self.pitch), 1)
        upper = edges.strongest(np.where(strengths > 0.2, np.sqrt(abs(strengths)) / depths, 0), 6, 0)
        return sorted({*edges.strongest(strengths, 2, 0.2), *upper, *first})

    def tops(self, phase: int) -> set[int]:
        """The rows from `phase` at which the first frame may start."""
        upper = self.strengths(phase)[: min(self._first_rows, _LONGEST_HEADER // self.pitch + 2)]
        return {0, 1, *edges.strongest(upper, 2, 0.4)}

    def offsets(self, step: int) -> dict[int, float]:
        """Where the first frame may start, with the odds of the edges seen there: 0, then the likeliest."""
        if step not in self._offsets:
            seams = self._seams(step)
            seen = {0: max(0.0, edges.left_odds(seams[0]))}
            for phase, seam in seams.items():
                strengths = self.strengths(phase)
                for row in self.tops(phase):
                    if offset := phase + row * self.pitch:
                        top = max(0.0, edges.top_odds(strengths[row]) - 2) if row < len(strengths) else 0
                        top *= not edges.ends_picture(self.dump, offset, self.pitch)
                        seen[offset] = edges.left_odds(seam) + top
            promise = {offset: odds + filler_odds(offset) for offset, odds in seen.items()}
            likely = sorted(seen, key=lambda offset: (offset > 0, -promise[offset]))[:_MOST_OFFSETS]
            least = max(promise.values()) - 13
            self._offsets[step] = {at: seen[at] for at in likely if not at or promise[at] > least}
        return self._offsets[step]

    def _seams(self, step: int) -> dict[int, float]:
        """The strength of the edge before a row's first byte, and before those where it is as strong."""
        seams: dict[int, float] = {}
        # The fewer rows are all in the first frame, however small, and the more reach past a long header.
        upper = self._upper_rows(step)
        for rows in (upper, self._first_rows)[: 1 if upper > 256 else 2]:
            columns = edges.column_edges(self.dump, self.pitch, step, rows)
            starts = (1 + scattered(48, rows)) * self.pitch
            for phase in (0, *edges.strongest(columns, 4, 0.25)):
                strength = float(columns[phase])
                if (closer := edges.left_strength(self.dump, starts + phase, step)) is not None:
                    strength = min(strength, max(0.0, 2 * closer))
                seams[phase] = max(strength, seams.get(phase, strength))
        rivals = sorted(
            (at for at in seams if at and seams[at] > max(0.25, 0.9 * seams[0])), key=lambda at: -seams[at]
        )
        return {phase: seams[phase] for phase in (0, *rivals[:3])}

    def _upper_rows(self, step: int) -> int:
        return min(self._first_rows, max(12, self.pitch // step // 3))

    @cached_property
    def widths(self) -> set[int]:
        """The likeliest counts of a row's bytes that are picture, with and without a header."""
        widths = {self.pitch}
        for offset in list(self.offsets(1))[:3]:
            rows = min(self._first_rows, 2 * self._upper_rows(1))
            top = self.dump.read(offset, rows * self.pitch).reshape(-1, self.pitch)
            ends = sorted(column_ends(top, 1), key=lambda end: -end.odds)
            widths |= {end.lines for end in ends[:2] if end.odds > 1}
        return widths
