"""The ways in which planes of a given pitch could fill the dump, each with its odds before a closer look."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import Places
from yuvkit.analysis.guess.edges import TOP_ODDS
from yuvkit.analysis.guess.families import Family
from yuvkit.analysis.guess.filler import PAGE, Sequence, divisors, given_sequence, sequences
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.landmarks import Landmarks
from yuvkit.analysis.guess.priors import family_odds, filler_odds, shape_odds, side_odds
from yuvkit.analysis.guess.storage import Option, Storage, storages

_BEAM = 19  # how far below the best so far a geometry may fall and still be proposed
_LEAST_FOR_HEADERS = -5  # the odds of a storage under which no unseen header is looked for
_SLIP = 3  # bytes by which the end of a header may be misjudged
_EDGED_PERIOD = 3.0  # the odds in a top edge where the second frame would start
_MOST_SEEN = 7.0  # in the edge at the end of a plane
_AT_THE_END = 2.0  # the odds of a plane's end that has nothing after it to show an edge


class Geometry(NamedTuple):
    """Where every row of every frame lies, though not yet how much of it shows."""

    odds: float  # as far as it has been judged
    prior: float  # of its headers, gaps and strides alone
    storage: Storage
    rows: int
    offset: int
    frame_bytes: int
    frames: int


class Proposer:
    """Proposes geometries for one pitch of the first plane, whose own odds are `odds`."""

    def __init__(self, landmarks: Landmarks, odds: float, other_pitches: list[int], fixed: Fixed) -> None:
        self._landmarks, self._odds, self._others, self._fixed = landmarks, odds, other_pitches, fixed
        self._length, self._pitch = landmarks.dump.length, landmarks.pitch
        least = fixed.rows or (fixed.size[1] if fixed.size else 2)
        self._counts = np.arange(least, (fixed.rows or max(least, landmarks.most_rows)) + 1)
        self._seen: dict[int, tuple[list[int], list[float]]] = {}
        self._faint: dict[int, Places] = {}
        self._best = -math.inf
        # These need no edge: round lengths, and those near where a header seems to end.
        near = {end + slip for end in landmarks.header_ends for slip in range(-_SLIP, _SLIP + 1)}
        self._usual_headers = np.array(sorted(near | {1 << bits for bits in range(3, 13)}))
        self._is_usual_header = np.isin(np.arange(self._usual_headers[-1] + 2), self._usual_headers)
        self._periods = [
            p for p in divisors(self._length)[:-1] if 16 <= p // self._pitch <= 4 * landmarks.most_rows
        ]
        self._rests = np.array(self._periods, np.int64)[:, None] - self._usual_headers

    def propose(self, family: Family) -> Iterator[Geometry]:
        """The less usual a storage is, the fewer other oddities it is allowed."""
        given = self._fixed.offset
        offsets = {given: 0.0} if given is not None else self._landmarks.offsets(family.patterns[0].length)
        for option in storages(family, self._landmarks, self._others, self._fixed):
            lengths = option.storage.bounds(self._counts)[-1]
            rare = option.odds < 0 or family_odds(family) < -3
            for offset, left in list(offsets.items())[: 2 if rare and not option.storage.cuts else None]:
                yield from self._geometries(option, offset, lengths, left + family_odds(family))
            if given is None and option.odds + family_odds(family) > _LEAST_FOR_HEADERS:
                yield from self._unseen_headers(option, lengths, family_odds(family))

    def _edges(self, offset: int) -> tuple[list[int], list[float]]:
        """The marked rows, and the odds of a plane's starting at each row."""
        if offset not in self._seen:
            odds = np.interp(self._landmarks.strengths(offset)[:-1], *TOP_ODDS)
            self._seen[offset] = self._landmarks.marks(offset), odds.tolist()
            self._faint[offset] = np.intersect1d(np.flatnonzero(odds > 1.5), self._counts, assume_unique=True)
        return self._seen[offset]

    def _shape_odds(self, family: Family, rows: int) -> float:
        if size := self._fixed.size:
            return -4.0 * (1 - size[1] / rows)
        return shape_odds(max(1, family.width(0, self._pitch)), rows)

    def _geometries(self, option: Option, offset: int, lengths: Places, hint: float) -> Iterator[Geometry]:
        """`hint` is a first look at the evidence, which serves only to choose what gets a closer one."""
        storage, fixed, rest, least = option.storage, self._fixed, self._length - offset, int(self._counts[0])
        prior = self._odds + option.odds + (filler_odds(offset) if fixed.offset is None else 0)
        marks, top_odds = self._edges(offset)
        if prior + hint + _MOST_SEEN < self._best - _BEAM:
            return
        counts = set(self._counts[(fixed.frame_bytes or rest) % lengths == 0].tolist())
        if offset:  # the header may come before every frame
            counts.update(self._counts[self._length % (lengths + offset) == 0].tolist())
        periods = self._landmarks.periods(offset)
        if not option.exact or family_odds(storage.family) > -1:
            counts.update(self._nearly_fitting(offset, lengths, top_odds))
        if not option.exact:
            counts.update(marks, (least - 1 + np.searchsorted(lengths, periods, "right")).tolist())
            counts |= {least} if fixed.size or fixed.rows else set()
            counts |= {rest // self._pitch} if len(storage.strides) == 1 else set()
        for rows in counts:
            if not 0 <= rows - least < len(lengths):
                continue
            seen = hint + (top_odds[rows] if rows < len(top_odds) else _AT_THE_END)
            seen += self._shape_odds(storage.family, rows)
            if prior + seen < self._best - _BEAM:
                continue
            for frame_bytes, frames, odds in self._sequences(
                storage, offset, rows, int(lengths[rows - least])
            ):
                if (
                    total := prior + odds + seen + _EDGED_PERIOD * (frame_bytes in periods)
                ) > self._best - _BEAM:
                    self._best = max(self._best, total)
                    yield Geometry(total, prior + odds, storage, rows, offset, frame_bytes, frames)

    def _nearly_fitting(self, offset: int, lengths: Places, top_odds: list[float]) -> list[int]:
        """Rows that end at an edge, however faint, and leave no more than a page after each frame."""
        rest, counts = self._length - offset, self._faint[offset]
        lengths = lengths[counts - self._counts[0]]
        frames = np.maximum(rest // lengths, 1)
        edged: list[int] = counts[(rest % frames == 0) & (rest // frames - lengths <= PAGE)].tolist()
        return sorted(edged, key=lambda rows: top_odds[rows] + side_odds(rows))[-4:]

    def _sequences(self, storage: Storage, offset: int, rows: int, stored: int) -> Iterator[Sequence]:
        if self._fixed.frame_bytes:
            return given_sequence(self._length - offset, stored, self._fixed.frame_bytes)
        # The last row may lack its padding, and the last of several planes its padded rows.
        stride = storage.strides[-1]
        lacking = max(min(stride // 2, 256), stride * min(32, rows // 8) * (len(storage.strides) > 1))
        return sequences(self._length, offset, stored, stride, lacking)

    def _unseen_headers(self, option: Option, lengths: Places, hint: float) -> Iterator[Geometry]:
        """Headers that only the length gives away, before a picture with no clear left edge."""
        (marks, top_odds), tops = self._edges(0), self._landmarks.tops(0)
        ends, storage = self._landmarks.header_ends, option.storage
        frames, offsets = np.divmod(self._length, lengths)
        shallow = (offsets > 0) & (offsets < (max(tops) + 1.5) * self._pitch)
        usual = self._is_usual_header[np.minimum(offsets, len(self._is_usual_header) - 1)]
        once = np.flatnonzero((frames > 0) & (usual | shallow))
        found = [(index, int(offsets[index]), int(lengths[index])) for index in once]
        indices = np.minimum(np.searchsorted(lengths, self._rests), len(lengths) - 1)
        for row, column in np.argwhere(lengths[indices] == self._rests):  # one before every frame
            found.append((indices[row, column], int(self._usual_headers[column]), self._periods[row]))
        for index, offset, period in found:
            rows, top = int(self._counts[index]), offset / self._pitch
            near = [top_odds[mark] for mark in marks if abs(top + rows - mark) < 1.5]
            near += [_AT_THE_END] * (period + offset == self._length and len(storage.strides) == 1)
            edged = near and any(abs(top - row) < 1.5 for row in tops)
            if (edged or offset in self._usual_headers) and self._fixed.frame_bytes in (None, period):
                prior = self._odds + option.odds + filler_odds(offset) - 0.5 * (period > lengths[index])
                seen = hint + max(near, default=-2.0) + self._shape_odds(storage.family, rows) + 2
                seen += 4 * any(abs(offset - end) <= _SLIP for end in ends)
                yield Geometry(prior + seen, prior, storage, rows, offset, period, self._length // period)
