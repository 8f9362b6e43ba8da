"""Proposing geometries: the strides, stored rows, header and frame length that could fill a dump."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import PAGE, Offsets, divisors
from yuvkit.analysis.guess.edges import TOP_ODDS, EdgeMap
from yuvkit.analysis.guess.scoring import USUAL_SIZES, family_odds, filler_odds, shape_odds, side_odds
from yuvkit.analysis.guess.search_space import Family, FixedOptions, WordLayout
from yuvkit.errors import FrameError
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size, round_up
from yuvkit.picture.spec import MAX_SIDE

_BEAM = 19  # how far below the best so far a geometry may fall and still be proposed
_LEAST_FOR_HEADERS = -3.2  # the odds of a storage under which no unseen header is looked for
_LEAST_PART = 0.55  # of a frame, in a partial dump
_USUAL = 6.0  # in place of the edges, which are not looked at for a usual size
_LEAST_STORAGE = -10  # the odds of a pitch, a family and an unusual storage together
_SLIP = 3  # bytes by which the end of a header may be misjudged
_EDGED_PERIOD = 3.0  # the odds in a top edge where the second frame would start
_MOST_SEEN = 7.0  # in the edge at the end of a plane
_AT_THE_END = 2.0  # the odds of a plane's end that has nothing after it to show an edge


class Storage(NamedTuple):
    """How a frame's planes follow one another, for any number of rows."""

    family: Family
    strides: tuple[int, ...]
    pixel_strides: tuple[int, ...] | None = None
    cuts: tuple[int, ...] | None = None  # bytes missing from each plane's last row
    alignment: int = 1  # of each plane's start
    fixed_starts: tuple[int, ...] | None = None

    @property
    def packings(self) -> tuple[WordLayout, ...]:
        """The family's, but for gaps between samples."""
        if self.pixel_strides is None:
            return self.family.packings
        pairs = zip(self.family.packings, self.pixel_strides, strict=True)
        return tuple(p._replace(words=step // p.word.itemsize) if p.words == 1 else p for p, step in pairs)

    @property
    def pitches(self) -> tuple[int, ...]:
        """In each plane, the distance to the next row that has the same components."""
        return tuple(stride * self.family.lines for stride in self.strides)

    def lengths(self, rows: Any) -> list[Any]:
        """Of each plane, for a number of rows or an array of them."""
        planes, cuts = self.family.shape.planes, self.cuts or (0,) * len(self.strides)
        return [s * plane.rows(rows) - cut for s, plane, cut in zip(self.strides, planes, cuts, strict=True)]

    def bounds(self, rows: Any) -> list[Any]:
        """Where each plane starts, and then where the frame ends."""
        lengths = self.lengths(rows)
        if self.fixed_starts is not None:
            last = self.fixed_starts.index(max(self.fixed_starts))
            return [*self.fixed_starts, self.fixed_starts[last] + lengths[last]]
        return [0, *accumulate(round_up(length, self.alignment) for length in lengths)]


class StorageChoice(NamedTuple):
    """A storage with its prior odds."""

    storage: Storage
    odds: float
    exact: bool  # believable only if it fills the dump, or nearly


def storages(
    family: Family, edge_map: EdgeMap, other_pitches: list[int], fixed: FixedOptions
) -> Iterator[StorageChoice]:
    pitch, shape, given = edge_map.pitch // family.lines, family.shape, fixed.per_plane()
    widest = 1 if "strides" in given else max(1, min(MAX_SIDE, family.width(0, pitch)))
    try:
        spans = buffer_layout(
            shape, (fixed.size[0] if fixed.size else widest, 1), **{"strides": pitch, **given}
        ).spans
    except FrameError:
        return
    strides = tuple(abs(span.strides[0]) for span in spans)
    if strides[0] != pitch or pitch % shape.word.itemsize:
        return
    steps = tuple(span.strides[1] for span in spans) if "pixel_strides" in given else None
    starts = tuple(span.start for span in spans) if "plane_offsets" in given else None
    usual = Storage(family, strides, steps, fixed_starts=starts)
    yield StorageChoice(usual, 0.0, False)
    if len(strides) == 1 or starts is not None:
        return
    if family_odds(family) > -1:
        yield StorageChoice(usual._replace(alignment=PAGE), -6.0, True)
    if family_odds(family) > -1.5:
        widths = {fixed.size[0]} if fixed.size else {family.width(0, used) for used in edge_map.widths}
        yield from _short_last_rows(usual, widths - {0}, given.get("strides"))
    if not hasattr(given.get("strides"), "__len__") or len(given["strides"]) == 1:
        yield from _other_chroma_strides(usual, other_pitches, fixed.size)


def _other_chroma_strides(usual: Storage, others: list[int], size: Size | None) -> Iterator[StorageChoice]:
    """Those that were seen, and those of a writer that aligns the rows of each plane on their own."""
    family, (pitch, chroma) = usual.family, usual.strides[:2]
    found = {other for other in others if chroma * 0.55 < other <= max(pitch, 1.5 * chroma)}
    odds = dict.fromkeys(found, -3.5)
    if family_odds(family) > -2.5:
        odds |= dict.fromkeys((max(pitch, chroma), chroma - pitch % 2), -3.5)
        odds |= {round_up(chroma, unit): -3.5 for unit in (16, 32, 64, 128, 256)}
        for width in [size[0]] if size else {family.width(0, pitch - spare) for spare in range(4)}:
            if round_up(family.shape.planes[0].row_bytes(width), 4) == pitch:  # GStreamer's rule
                odds[round_up(family.shape.planes[1].row_bytes(width), 4)] = -1.0
    for other in sorted(odds.keys() - {chroma, 0}):
        if other % family.shape.word.itemsize == 0:
            strides = tuple(other if 0 < plane < 3 else stride for plane, stride in enumerate(usual.strides))
            seen = other in found or 2 * other in others
            yield StorageChoice(usual._replace(strides=strides), odds[other], not seen)


def _short_last_rows(usual: Storage, widths: set[int], strides: Any) -> Iterator[StorageChoice]:
    """Planes that each end with their last sample, as Android's do. Its U and V may also overlap."""
    pitch, family = usual.strides[0], usual.family
    may_overlap = len(usual.strides) == 3 and family.shape.subsampling == (2, 2) and family.shape.depth == 8
    for steps in [None, (1, 2, 2)] if may_overlap and not usual.pixel_strides else [usual.pixel_strides]:
        for width in widths:
            try:
                spans = buffer_layout(family.shape, (width, 1), strides or pitch, pixel_strides=steps).spans
            except FrameError:
                continue
            storage = Storage(family, tuple(abs(span.strides[0]) for span in spans), steps)
            if any(cuts := tuple(abs(span.strides[0]) - span.length for span in spans)):
                yield StorageChoice(storage._replace(cuts=cuts), -3.0 - 4 * (pitch % 2), steps is None)
            if steps and storage != usual:
                yield StorageChoice(storage, -9.0, True)


class FrameSpacing(NamedTuple):
    """How whole frames, and the gaps between them, account for a dump's length."""

    frame_bytes: int
    frames: int
    odds: float


def given_spacing(rest: int, stored: int, frame_bytes: int) -> Iterator[FrameSpacing]:
    """Frames of `stored` bytes in the `rest` of a dump, where the caller has said how far apart they are."""
    needed = min(stored, frame_bytes)
    if rest >= needed and frame_bytes >= stored * 0.9:
        yield FrameSpacing(
            frame_bytes, (rest - needed) // frame_bytes + 1, filler_odds(abs(frame_bytes - stored)) / 2
        )


def frame_spacings(
    length: int, offset: int, stored: int, stride: int, lacking: int
) -> Iterator[FrameSpacing]:
    """The ways to lay frames of `stored` bytes from `offset` to the end.

    A frame may lack up to `lacking` bytes of padding at the end of its last plane, whose stride is `stride`.
    """
    rest = length - offset
    frames, spare = divmod(rest, stored)
    if frames > 0 and not spare:
        yield FrameSpacing(stored, frames, 0.0)
        if not offset:
            return
    elif frames > 0:
        yield FrameSpacing(stored, frames, min(-11.0, filler_odds(spare) - 1))  # the last frame is cut short
        if frames > 1 and spare % (frames - 1) == 0:  # gaps between frames, and none after the last
            gap = spare // (frames - 1)
            yield FrameSpacing(stored + gap, frames, filler_odds(gap) - 1.5)
    longest = stored + max(stored // 4, PAGE)
    for period in _divisors_between(rest, stored - lacking, longest):
        if (gap := period - stored) > 0:
            yield FrameSpacing(
                period, rest // period, -4.5 if _rounds_up(stored, period) else filler_odds(gap)
            )
        elif gap < 0:
            yield FrameSpacing(period, rest // period, -6.0 if gap % stride == 0 else filler_odds(-gap) - 2)
    if offset:  # the header may come before every frame
        for period in _divisors_between(length, stored + offset, min(longest, length // 2)):
            yield FrameSpacing(period, length // period, filler_odds(period - stored - offset) - 0.5)


def _rounds_up(stored: int, period: int) -> bool:
    unit = min(period & -period, 1 << 16)
    return unit >= 64 and period - stored < unit


def _divisors_between(number: int, least: int, most: int) -> list[int]:
    found = divisors(number)
    return found[bisect_left(found, least) : bisect_right(found, most)][:6]


class Geometry(NamedTuple):
    """Where every row of every frame lies, though not yet how much of it shows."""

    odds: float  # as far as it has been measured
    prior: float  # of its headers, gaps and strides alone
    storage: Storage
    rows: int
    offset: int
    frame_bytes: int
    frames: int


def usual_geometries(length: int, fixed: FixedOptions) -> Iterator[Geometry]:
    """Well-known sizes that fill the length with no header, and no padding but GStreamer's.

    In a test pattern or a flat picture, the edges may not suggest them.
    """
    if fixed.per_plane() or fixed.offset or fixed.frame_bytes or fixed.rows:
        return
    for family in fixed.families:
        if family_odds(family) > -2.5 or len(fixed.families) == 1:
            for stored, storage, rows in _plain_storages(family, fixed.size):
                if length % stored == 0:
                    odds = family_odds(family) + _USUAL
                    yield Geometry(odds, 0.0, storage, rows, 0, stored, length // stored)


@lru_cache(maxsize=256)
def _plain_storages(family: Family, size: Size | None) -> list[tuple[int, Storage, int]]:
    """Each with its length and its rows."""
    found = []
    for width, height in [size] if size else sorted(USUAL_SIZES):
        for strides in sorted(plain_strides(family.shape, width)):
            storage = Storage(family, strides)
            found.append((storage.bounds(height)[-1], storage, height))
    return found


def plain_strides(format: PixelFormat, width: int) -> set[tuple[int, ...]]:
    """Those of tight rows, and of rows rounded up to four bytes."""
    return {tuple(round_up(plane.row_bytes(width), unit) for plane in format.planes) for unit in (1, 4)}


class Proposer:
    """Proposes geometries for one pitch of the first plane, whose own odds are `odds`."""

    def __init__(
        self, edge_map: EdgeMap, lines: int, odds: float, others: list[int], fixed: FixedOptions
    ) -> None:
        """`lines` rows make one pitch of `edge_map`, and `others` are pitches that chroma may have."""
        self._edge_map, self._odds, self._others, self._fixed = edge_map, odds, others, fixed
        self._length, self._pitch, self._lines = edge_map.dump.length, edge_map.pitch // lines, lines
        least = fixed.rows or (fixed.size[1] if fixed.size else 2)
        self._counts = np.arange(least, (fixed.rows or max(least, edge_map.most_rows * lines)) + 1)
        self._seen: dict[int, tuple[list[int], list[float]]] = {}
        self._faint: dict[int, Offsets] = {}
        self._best = -math.inf
        # These need no edge: round lengths, and those near where a header seems to end.
        near = {end + slip for end in edge_map.header_ends for slip in range(-_SLIP, _SLIP + 1)}
        self._usual_headers = np.array(sorted(near | {1 << bits for bits in range(3, 13)}))
        self._is_usual_header = np.isin(np.arange(self._usual_headers[-1] + 2), self._usual_headers)
        self._periods = [
            p for p in divisors(self._length)[:-1] if 16 <= p // self._pitch <= 4 * edge_map.most_rows
        ]
        self._rests = np.array(self._periods, np.int64)[:, None] - self._usual_headers

    def propose(self, family: Family) -> Iterator[Geometry]:
        """The less usual a storage is, the fewer headers it is tried with."""
        given = self._fixed.offset
        offsets = {given: 0.0} if given is not None else self._edge_map.offsets(family.packings[0].length)
        for option in storages(family, self._edge_map, self._others, self._fixed):
            if option.odds < 0 and option.odds + family_odds(family) + self._odds < _LEAST_STORAGE:
                continue
            lengths = option.storage.bounds(self._counts)[-1]
            rare = option.odds < 0 or family_odds(family) < -3
            for offset, left in list(offsets.items())[: 2 if rare and not option.storage.cuts else None]:
                yield from self._geometries(option, offset, lengths, left + family_odds(family))
            if given is None and min(option.odds, family_odds(family)) > _LEAST_FOR_HEADERS:
                yield from self._unseen_headers(option, lengths, family_odds(family))

    def _edges(self, offset: int) -> tuple[list[int], list[float]]:
        """The likeliest rows for a plane to start at, and the odds at each row."""
        if offset not in self._seen:
            odds = np.interp(self._edge_map.strengths(offset)[:-1], *TOP_ODDS).repeat(self._lines)
            self._seen[offset] = (
                [row * self._lines for row in self._edge_map.boundaries(offset)],
                odds.tolist(),
            )
            self._faint[offset] = np.intersect1d(np.flatnonzero(odds > 1.5), self._counts, assume_unique=True)
        return self._seen[offset]

    def _shape_odds(self, family: Family, rows: int) -> float:
        if size := self._fixed.size:
            return -4.0 * (1 - size[1] / rows)
        return shape_odds(max(1, family.width(0, self._pitch)), rows)

    def _geometries(
        self, option: StorageChoice, offset: int, lengths: Offsets, hint: float
    ) -> Iterator[Geometry]:
        """`hint` is a first look at the evidence, which serves only to choose what gets a closer one."""
        storage, fixed, rest, least = option.storage, self._fixed, self._length - offset, int(self._counts[0])
        hint += self._odds
        prior = option.odds + (filler_odds(offset) if fixed.offset is None else 0)
        boundaries, top_odds = self._edges(offset)
        if prior + hint + _MOST_SEEN < self._best - _BEAM:
            return
        counts = set(self._counts[(fixed.frame_bytes or rest) % lengths == 0].tolist())
        if partial := self._edge_map.dump.partial:
            counts = {round_up(least, unit) for unit in (1, 2, 16, 32, 64)} if fixed.size else set()
        if offset:  # the header may come before every frame
            counts.update(self._counts[self._length % (lengths + offset) == 0].tolist())
        periods = self._edge_map.periods(offset)
        if not option.exact or family_odds(storage.family) > -1:
            counts.update(self._nearly_fitting(offset, lengths, top_odds))
        if partial or not option.exact:
            counts.update(boundaries, (least - 1 + np.searchsorted(lengths, periods, "right")).tolist())
            counts |= {least} if fixed.size or fixed.rows else set()
            counts |= {rest // self._pitch} if len(storage.strides) == 1 else set()
        for rows in counts:
            if rows % self._lines or not 0 <= rows - least < len(lengths):
                continue
            seen = hint + (top_odds[rows] if rows < len(top_odds) else _AT_THE_END)
            seen += self._shape_odds(storage.family, rows)
            if prior + seen < self._best - _BEAM:
                continue
            for frame_bytes, frames, odds in self._spacings(
                storage, offset, rows, int(lengths[rows - least])
            ):
                if (
                    total := prior + odds + seen + _EDGED_PERIOD * (frame_bytes in periods)
                ) > self._best - _BEAM:
                    self._best = max(self._best, total)
                    yield Geometry(total, prior + odds, storage, rows, offset, frame_bytes, frames)

    def _nearly_fitting(self, offset: int, lengths: Offsets, top_odds: list[float]) -> list[int]:
        """Rows that end at an edge, however faint, and leave no more than a page after each frame."""
        rest, counts = self._length - offset, self._faint[offset]
        lengths = lengths[counts - self._counts[0]]
        frames = np.maximum(rest // lengths, 1)
        edged: list[int] = counts[(rest % frames == 0) & (rest // frames - lengths <= PAGE)].tolist()
        return sorted(edged, key=lambda rows: top_odds[rows] + side_odds(rows))[-4:]

    def _spacings(self, storage: Storage, offset: int, rows: int, stored: int) -> Iterator[FrameSpacing]:
        if self._edge_map.dump.partial:
            return iter([FrameSpacing(stored, 1, 0.0)] if self._length >= _LEAST_PART * stored else [])
        if self._fixed.frame_bytes:
            return given_spacing(self._length - offset, stored, self._fixed.frame_bytes)
        # The last row may lack its padding, and the last of several planes its padded rows.
        stride = storage.strides[-1]
        lacking = max(min(stride // 2, 256), stride * min(32, rows // 8) * (len(storage.strides) > 1))
        return frame_spacings(self._length, offset, stored, stride, lacking)

    def _unseen_headers(self, option: StorageChoice, lengths: Offsets, hint: float) -> Iterator[Geometry]:
        """Headers that only the length shows, before a picture with no clear left edge."""
        (boundaries, top_odds), tops = self._edges(0), [row * self._lines for row in self._edge_map.tops(0)]
        ends, storage = self._edge_map.header_ends, option.storage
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
            if rows % self._lines:
                continue
            near = [top_odds[row] for row in boundaries if abs(top + rows - row) < 1.5]
            near += [_AT_THE_END] * (period + offset == self._length and len(storage.strides) == 1)
            edged = near and any(abs(top - row) < 1.5 for row in tops)
            if (edged or offset in self._usual_headers) and self._fixed.frame_bytes in (None, period):
                prior = option.odds + filler_odds(offset) - 0.5 * (period > lengths[index])
                seen = (
                    hint + self._odds + max(near, default=-2.0) + self._shape_odds(storage.family, rows) + 2
                )
                seen += 4 * any(abs(offset - end) <= _SLIP for end in ends)
                yield Geometry(prior + seen, prior, storage, rows, offset, period, self._length // period)
