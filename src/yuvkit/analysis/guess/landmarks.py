"""The edges that show when a dump is cut into rows of one pitch: where frames and planes may start."""

from functools import cached_property

import numpy as np

from yuvkit.analysis.guess import edges
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.filler import PAGE, divisors
from yuvkit.analysis.guess.padding import column_profile
from yuvkit.analysis.guess.priors import filler_odds
from yuvkit.analysis.guess.texture import Floats, scattered, unlikeness
from yuvkit.picture.spec import MAX_SIDE

_LONGEST_HEADER = 1 << 16
_MOST_OFFSETS = 5
_HEADER_END = 6.0  # the odds that a header ends where its bytes suggest


class Landmarks:
    def __init__(self, dump: Dump, pitch: int) -> None:
        self.dump, self.pitch = dump, pitch
        self.most_rows = min(MAX_SIDE, max(6 * pitch, 512), dump.length // pitch + 1)
        # So many rows are mostly in the first plane of the first frame, even after a header.
        self._first_rows = max(2, min(pitch // 3 + 2 * PAGE // pitch, dump.length // pitch // 2))
        self._strengths: dict[int, Floats] = {}
        self._marks: dict[int, list[int]] = {}
        self._periods: dict[int, list[int]] = {}
        self._offsets: dict[int, dict[int, float]] = {}

    def strengths(self, offset: int) -> Floats:
        """Of the edge above each row, counted from `offset`."""
        start = offset % self.pitch if offset <= _LONGEST_HEADER + 2 * self.pitch else offset
        if start not in self._strengths:
            self._strengths[start] = edges.row_edges(self.dump, start, self.pitch, self.most_rows)
        return self._strengths[start][(offset - start) // self.pitch :]

    def marks(self, offset: int) -> list[int]:
        """The rows from `offset` at which another plane or frame seems to start."""
        if offset not in self._marks:
            self._marks[offset] = self._find_marks(self.strengths(offset).copy())
        return self._marks[offset]

    def _find_marks(self, strengths: Floats) -> list[int]:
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
            for offset in self.header_ends:
                seen[offset] = max(seen.get(offset, 0.0) + _HEADER_END / 2, _HEADER_END)
            promise = {offset: odds + filler_odds(offset) for offset, odds in seen.items()}
            ranked = sorted(seen, key=lambda offset: (offset > 0, -promise[offset]))
            least = max(promise.values()) - 13
            likely = {0, *self.header_ends, *(at for at in ranked[:_MOST_OFFSETS] if promise[at] > least)}
            self._offsets[step] = {at: seen[at] for at in ranked if at in likely}
        return self._offsets[step]

    @cached_property
    def header_ends(self) -> set[int]:
        """Where the opening zeros end, and the stretch that the next row predicts worse than it should."""
        count = min(2 * PAGE, self.dump.length // 3, self.dump.length - 2 * self.pitch)
        if count < 16:
            return set()
        first, second, third = self.dump.take(np.arange(3) * self.pitch, count)
        ends = {int(np.argmax(first != first[0]))} if first[0] in (0, 255) else set()
        for lag in (3, 4):  # and where noise first turns smooth
            smooth = np.convolve(unlikeness(first[lag:], first[:-lag]) < 2.2, np.ones(6), "valid") == 6
            ends.add(int(np.argmax(smooth)))
        costs = unlikeness(first, second)
        for evidence in (costs - unlikeness(second, third) - 1, costs - 3):
            sums = np.r_[0, np.cumsum(evidence)]
            rises = sums - np.minimum.accumulate(sums)
            # A header has one such stretch, at its end; the picture may have many.
            if len(clear := np.flatnonzero(rises > max(8, 0.5 * rises.max()))):
                stop = clear[0] + int(np.argmax(np.r_[rises[clear[0] :], 0] == 0))
                ends.add(int(rises[:stop].argmax()))
        return {end for end in ends if end >= 4}

    def periods(self, offset: int) -> list[int]:
        """The shortest distances that divide the dump evenly and lead from `offset` to a top edge."""
        if offset not in self._periods:
            length = self.dump.length
            even = sorted({*divisors(length), *divisors(length - offset)})
            even = [p for p in even if max(12, self.pitch // 24) * self.pitch <= p <= (length - offset) // 2][
                :48
            ]
            strengths = (
                edges.top_strengths(self.dump, offset + np.array(even, np.int64), self.pitch) if even else []
            )
            self._periods[offset] = [
                p for p, strength in zip(even, strengths, strict=True) if strength > 0.25
            ][:3]
        return self._periods[offset]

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
            ends = sorted(column_profile(top, 1).ends, key=lambda end: -end.odds)
            widths |= {end.lines for end in ends[:2] if end.odds > 1}
            widths |= self._android_widths(offset)
        return widths

    def _android_widths(self, offset: int) -> set[int]:
        """Each of three overlapping buffers ends with its last sample, so their length gives the width."""
        widths = set()
        for period in (self.dump.length - offset, *self.periods(offset)):
            for rows in self.marks(offset):
                last_rows = period - self.pitch * (rows + rows % 2 + rows - 3)
                width, odd = divmod(last_rows + 2, 3)
                if odd != 1 and max(0, self.pitch - 256) < width < self.pitch:
                    widths.add(width)
        return widths
