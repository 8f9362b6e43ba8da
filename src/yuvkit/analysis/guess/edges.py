"""Finding where planes, frames and rows start.

Each starts at an edge: a row or column that the one before does not predict, but that predicts the next.
The strength of such an edge is near 0 inside a picture, and 1 to 3 where a plane or a row truly starts.
"""

from functools import cached_property

import numpy as np

from yuvkit.analysis.guess.dump import MOST_AT_ONCE, PAGE, Bytes, Dump, Offsets, divisors
from yuvkit.analysis.guess.padding import column_profile
from yuvkit.analysis.guess.residuals import Floats, log_difference, spread_indices
from yuvkit.analysis.guess.scoring import Clues, filler_odds
from yuvkit.picture.spec import MAX_SIDE

TOP_ODDS = (0, 0.1, 0.3, 0.9, 2.5), (-3.5, -1.5, 1.5, 5, 7)  # strengths, and the odds at each
BLACK_BYTES = {0, 1, 2, 8, 16, 64, 128, 255}  # all that black is made of, in whole bytes or words

_SAMPLES = 160
_LINES = 6  # looked at around an edge: the one before it, and those after
_FLAT = 0.03  # an edge that cannot be seen because both sides are plain says nothing either way


_LONGEST_HEADER = 1 << 16
_MOST_OFFSETS = 5
_HEADER_END = 6.0  # the odds that a header ends where its bytes suggest


def top_odds(strength: float) -> float:
    return float(np.interp(strength, *TOP_ODDS))


def left_odds(strength: float) -> float:
    return float(np.interp(strength, (0, 0.2, 0.5, 1.2, 4), (-2.5, -0.5, 3, 6.5, 10)))


def some_columns(rows: Bytes) -> Bytes:
    return rows if rows.shape[-1] <= _SAMPLES else rows[..., spread_indices(_SAMPLES, rows.shape[-1])]


def _strength(costs: list[float]) -> float | None:
    """From the cost of crossing the edge and those of the lines after it; None where all is plain."""
    over, *after = costs
    # In a picture enlarged by repeating its pixels, every block starts with a line that predicts the next.
    under = next((cost for cost in after if cost > 0), 0.0)
    return over - under if over > _FLAT else None


def _lines_around(dump: Dump, starts: Offsets, stride: int) -> tuple[Bytes, Floats]:
    """Samples of the row before each start and of those after, and the cost of each step between them."""
    rows = dump.take((starts[:, None] + np.arange(-1, _LINES - 1) * stride).ravel(), stride)
    rows = some_columns(rows).reshape(len(starts), _LINES, -1)
    return rows, log_difference(rows[:, 1:], rows[:, :-1]).mean(axis=2)


def top_strengths(dump: Dump, starts: Offsets, stride: int) -> list[float]:
    return [_strength(costs) or 0.0 for costs in _lines_around(dump, starts, stride)[1].tolist()]


def top_clues(dump: Dump, starts: Offsets, stride: int) -> Clues:
    """Whether planes start at `starts`: on average, and where that is least clear."""
    rows, costs = _lines_around(dump, starts, stride)
    strengths = map(_strength, costs.tolist())
    odds = sum(-1.0 if strength is None else top_odds(strength) for strength in strengths) / len(starts)
    # Rows of different pictures are no more alike in the same column than in different ones.
    unrelated = float(log_difference(rows[:, 0], rows[:, 1, ::-1]).mean())
    if unrelated < _FLAT:
        return {"top edge": odds, "plain top": 1.0}
    return {"top edge": odds, "top break": float(costs[:, 0].min()) / unrelated}


def left_strength(dump: Dump, starts: Offsets, step: int) -> float | None:
    """Of the edge before rows that start at `starts`, where pixels are `step` bytes apart."""
    wider = dump.take(starts - 2 * step, (_LINES + 1) * step).reshape(len(starts), _LINES + 1, step)
    pixels = wider[:, 1:]
    plain = (pixels[:, :3] == pixels[0, 0]).all(axis=(1, 2))
    if plain.mean() > 0.75:  # but for rows of padding
        return None
    strength = _strength(log_difference(pixels[:, 1:], pixels[:, :-1]).mean(axis=(0, 2)).tolist())
    if not strength:
        return strength
    fill = set(pixels[0, 1].tolist())
    if fill <= BLACK_BYTES and min(fill) <= 16 and (pixels[:, 1:] == pixels[0, 1]).mean() > 0.9:
        # Black begins: a bar on the left if padding came before it, or else a bar or padding on the right.
        noise = log_difference(wider[:, 0], wider[:, 1]).mean() > 3.3
        before = set(pixels[0, 0].tolist())
        filled = len(before) == 1 and fill != {0} and (wider[:, :2] == pixels[0, 0]).mean() > 0.97
        return min(strength, 1.0 if noise or filled else 0.33)
    if len(starts) > 1 and (pixels[1:, 0] == pixels[:-1, 0]).mean() > 0.7:  # after padding or a black bar
        return min(strength, 0.9 + strength / 12)
    if (pixels[:, 1] == pixels[:, -1]).mean() > 0.95:  # where padding or a plain margin begins
        return min(strength, 0.5)
    return strength


def row_edges(dump: Dump, start: int, pitch: int, most_rows: int) -> Floats:
    """The strength of the edge above each row from `start` on."""
    count = min(most_rows, (dump.length - start) // pitch, MOST_AT_ONCE // pitch)
    strengths = np.zeros(max(count, 0), np.float32)
    if count > 2:
        rows = some_columns(dump.read(start, count * pitch).reshape(count, pitch))
        costs = log_difference(rows[1:], rows[:-1]).mean(axis=1)
        strengths[1:-1] = _drops(costs, 1)
        # A plane of another pitch is rough all the way down, so it starts with no drop in cost: only a rise.
        rises = (rows[:-2] == rows[:-2, :1]).all(axis=1) & (costs[:-1] > 0.3)
        rises[2:] |= np.minimum(costs[2:-1], costs[3:]) > np.maximum(costs[:-3], costs[1:-2]) + 0.7
        strengths[1:-1][rises] = np.maximum(strengths[1:-1][rises], 0.35)
    return strengths


def ends_picture(dump: Dump, end: int, pitch: int) -> bool:
    """Whether the rows before `end` resemble one another as a picture's do, and a header's do not."""
    count = min(end // pitch, 12)
    if count < 3:
        return False
    rows = some_columns(dump.read(end - count * pitch, count * pitch).reshape(count, pitch))
    return bool(rows.any()) and float(log_difference(rows[1:], rows[:-1]).mean()) < 2


def column_edges(dump: Dump, pitch: int, step: int, rows: int, samples: int = _SAMPLES) -> Floats:
    """The strength of the edge before each byte of a row, over the first `rows` rows."""
    starts = (1 + spread_indices(samples, rows)) * pitch - step
    lines = dump.take(starts, pitch + _LINES * step)
    costs = log_difference(lines[:, step:], lines[:, :-step]).mean(axis=0)
    pixels = np.convolve(costs, np.ones(step) / step, "valid")
    return _drops(pixels, step)[:pitch]


def _drops(costs: Floats, step: int) -> Floats:
    """`_strength` at every place but the last `step`."""
    under = costs[step:].copy()
    for ahead in range(2 * step, (_LINES - 1) * step, step):
        later = costs[ahead:]
        np.copyto(under[: len(later)], later, where=under[: len(later)] == 0)
    drops: Floats = costs[:-step] - under
    return drops


def strongest(strengths: Floats, count: int, least: float) -> list[int]:
    places = np.flatnonzero(strengths > least)
    return [int(place) for place in places[np.argsort(-strengths[places], kind="stable")[:count]]]


class EdgeMap:
    """The edges that show when a dump is cut into rows of one pitch."""

    def __init__(self, dump: Dump, pitch: int) -> None:
        self.dump, self.pitch = dump, pitch
        self.most_rows = min(MAX_SIDE, max(6 * pitch, 512), dump.length // pitch + 1)
        # So many rows are mostly in the first plane of the first frame, even after a header.
        self._first_rows = max(2, min(pitch // 3 + 2 * PAGE // pitch, dump.length // pitch // 2))
        self._strengths: dict[int, Floats] = {}
        self._boundaries: dict[int, list[int]] = {}
        self._periods: dict[int, list[int]] = {}
        self._offsets: dict[int, dict[int, float]] = {}

    def strengths(self, offset: int) -> Floats:
        """Of the edge above each row, counted from `offset`."""
        start = offset % self.pitch if offset <= _LONGEST_HEADER + 2 * self.pitch else offset
        if start not in self._strengths:
            self._strengths[start] = row_edges(self.dump, start, self.pitch, self.most_rows)
        return self._strengths[start][(offset - start) // self.pitch :]

    def boundaries(self, offset: int) -> list[int]:
        """The rows from `offset` at which another plane or frame seems to start."""
        if offset not in self._boundaries:
            self._boundaries[offset] = self._find_boundaries(self.strengths(offset).copy())
        return self._boundaries[offset]

    def _find_boundaries(self, strengths: Floats) -> list[int]:
        strengths[: max(2, self.pitch // 32)] = 0
        first = np.flatnonzero(strengths > max(0.4, 0.35 * strengths.max(initial=0)))[:3].tolist()
        # Later frames have the same edges as the first, so the further down one is, the less it counts.
        depths = np.maximum(np.arange(len(strengths)) / (0.6 * self.pitch), 1)
        upper = strongest(np.where(strengths > 0.2, np.sqrt(abs(strengths)) / depths, 0), 6, 0)
        return sorted({*strongest(strengths, 2, 0.2), *upper, *first})

    def tops(self, phase: int) -> set[int]:
        """The rows from `phase` at which the first frame may start."""
        upper = self.strengths(phase)[: min(self._first_rows, _LONGEST_HEADER // self.pitch + 2)]
        return {0, 1, *strongest(upper, 2, 0.4)}

    def offsets(self, step: int) -> dict[int, float]:
        """Where the first frame may start, with the odds of the edges seen there: 0, then the likeliest."""
        if step not in self._offsets:
            seams = self._seams(step)
            seen = {0: max(0.0, left_odds(seams[0]))}
            for phase, seam in seams.items():
                strengths = self.strengths(phase)
                for row in self.tops(phase):
                    if offset := phase + row * self.pitch:
                        top = max(0.0, top_odds(strengths[row]) - 2) if row < len(strengths) else 0
                        top *= not ends_picture(self.dump, offset, self.pitch)
                        seen[offset] = left_odds(seam) + top
            for offset in self.header_ends:
                seen[offset] = max(seen.get(offset, 0.0) + _HEADER_END / 2, _HEADER_END)
            priority = {offset: odds + filler_odds(offset) for offset, odds in seen.items()}
            ranked = sorted(seen, key=lambda offset: (offset > 0, -priority[offset]))
            least = max(priority.values()) - 13
            likely = {0, *self.header_ends, *(at for at in ranked[:_MOST_OFFSETS] if priority[at] > least)}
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
            smooth = np.convolve(log_difference(first[lag:], first[:-lag]) < 2.2, np.ones(6), "valid") == 6
            ends.add(int(np.argmax(smooth)))
        costs = log_difference(first, second)
        for evidence in (costs - log_difference(second, third) - 1, costs - 3):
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
                top_strengths(self.dump, offset + np.array(even, np.int64), self.pitch) if even else []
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
            columns = column_edges(self.dump, self.pitch, step, rows)
            starts = (1 + spread_indices(48, rows)) * self.pitch
            for phase in (0, *strongest(columns, 4, 0.25)):
                strength = float(columns[phase])
                if (closer := left_strength(self.dump, starts + phase, step)) is not None:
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
            for rows in self.boundaries(offset):
                last_rows = period - self.pitch * (rows + rows % 2 + rows - 3)
                width, odd = divmod(last_rows + 2, 3)
                if odd != 1 and max(0, self.pitch - 256) < width < self.pitch:
                    widths.add(width)
        return widths
