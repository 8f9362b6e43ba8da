"""The ways in which planes of a given pitch could fill the dump, each with its odds before a closer look."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess import edges
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.families import Family
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.padding import column_ends
from yuvkit.analysis.guess.priors import family_odds, filler_odds, shape_odds
from yuvkit.analysis.guess.texture import Floats
from yuvkit.errors import FrameError
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.pixel_format import divide_up
from yuvkit.picture.spec import MAX_SIDE

_LONGEST_HEADER = 1 << 16
_PAGE = 4096


class Storage(NamedTuple):
    """How a frame's planes follow one another, for any number of rows."""

    family: Family
    strides: tuple[int, ...]
    pixel_strides: tuple[int, ...] | None = None
    cuts: tuple[int, ...] | None = None  # bytes missing from each plane's last row
    alignment: int = 1  # of each plane's start
    fixed_starts: tuple[int, ...] | None = None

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
        return [0, *accumulate(divide_up(length, self.alignment) * self.alignment for length in lengths)]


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
    """Proposes geometries for one pitch of the first plane."""

    def __init__(self, dump: Dump, fixed: Fixed, pitch: int, other_pitches: list[int]) -> None:
        self._dump, self._fixed, self._pitch, self._others = dump, fixed, pitch, other_pitches
        self._most_rows = min(MAX_SIDE, max(6 * pitch, 512), dump.length // pitch + 1)
        self._first_rows = max(2, min(pitch // 3, dump.length // pitch // 3))  # surely in the first plane
        self._row_edges: dict[int, Floats] = {}
        self._offsets: dict[int, dict[int, float]] = {}

    def propose(self, family: Family) -> Iterator[Geometry]:
        for storage, odds, exact in self._storages(family):
            for offset, seen in self._starts(family.patterns[0].length).items():
                yield from self._geometries(storage, offset, odds, seen + family_odds(family), exact)

    def _storages(self, family: Family) -> Iterator[tuple[Storage, float, bool]]:
        """Each with its odds, and whether it is believable only if it fills the dump exactly."""
        pitch, shape, given = self._pitch, family.shape, self._fixed.per_plane()
        width = self._fixed.size[0] if self._fixed.size else min(MAX_SIDE, family.width(0, pitch))
        try:
            if "strides" in given and not self._fixed.size:
                width = 1
            spans = buffer_layout(shape, (max(1, width), 1), **{"strides": pitch, **given}).spans
        except FrameError:
            return
        strides = tuple(abs(span.strides[0]) for span in spans)
        if strides[0] != pitch or pitch % shape.word.itemsize:
            return
        steps = tuple(span.strides[1] for span in spans) if "pixel_strides" in given else None
        starts = tuple(span.start for span in spans) if "plane_offsets" in given else None
        usual = Storage(family, strides, steps, fixed_starts=starts)
        yield usual, 0.0, False
        if len(strides) == 1 or starts is not None:
            return
        if family_odds(family) > -2:
            yield usual._replace(alignment=_PAGE), -6.0, True
            yield from self._android(usual)
        if hasattr(given.get("strides"), "__len__") and len(given["strides"]) > 1:
            return
        chroma = strides[1]
        found = {other for other in self._others if chroma / 2 < other <= max(pitch, 1.5 * chroma)}
        rounded = {divide_up(chroma, unit) * unit for unit in (4, 16, 32, 64)} | {max(pitch, chroma)}
        for other in (found | rounded | {chroma - pitch % 2}) - {chroma, 0}:
            if other % shape.word.itemsize == 0 and (other in found or family_odds(family) > -2):
                changed = tuple(other if 0 < plane < 3 else stride for plane, stride in enumerate(strides))
                yield usual._replace(strides=changed), -3.5, other not in found

    def _android(self, usual: Storage) -> Iterator[tuple[Storage, float, bool]]:
        """Three buffers that each end with their last sample; U and V may overlap, two bytes to a sample."""
        family, pitch = usual.family, self._pitch
        if len(usual.strides) != 3 or family.shape.subsampling != (2, 2) or family.shape.depth != 8:
            return
        if self._fixed.size:
            widths = {self._fixed.size[0]}
        else:
            top = self._dump.read(0, self._first_rows * pitch).reshape(-1, pitch)
            widths = {end.lines for end in sorted(column_ends(top, 1), key=lambda end: -end.odds)[:3]}
        for step in [usual.pixel_strides[1]] if usual.pixel_strides else [1, 2]:
            steps = (1, step, step) if step > 1 else None
            for width in widths | {pitch}:
                if width <= pitch <= MAX_SIDE:
                    spans = buffer_layout(family.shape, (width, 1), pitch, pixel_strides=steps).spans
                    cuts = tuple(span.strides[0] - span.length for span in spans)
                    storage = Storage(family, tuple(span.strides[0] for span in spans), steps, cuts)
                    if any(cuts):
                        yield storage, -3.0, True
                    if steps and width == pitch and not usual.pixel_strides:
                        yield storage._replace(cuts=None), -6.0, True

    def _starts(self, step: int) -> dict[int, float]:
        """Where the first frame may start, with the odds of the edges seen there."""
        if self._fixed.offset is not None:
            return {self._fixed.offset: 0.0}
        if step not in self._offsets:
            seams = edges.column_edges(self._dump, self._pitch, step, self._first_rows)
            offsets = {0: max(0.0, edges.left_odds(seams[0]))}
            for phase in {0, *edges.strongest(seams, 2, max(0.25, 0.9 * seams[0]))}:
                first_rows = self._edges(phase)[: min(self._first_rows, _LONGEST_HEADER // self._pitch + 2)]
                for row in {0, 1, *edges.strongest(first_rows, 2, 0.4)}:
                    if offset := phase + row * self._pitch:
                        top = max(0.0, edges.top_odds(first_rows[row]) - 2) if row < len(first_rows) else 0
                        offsets[offset] = edges.left_odds(seams[phase]) + top
            self._offsets[step] = offsets
        return self._offsets[step]

    def _edges(self, offset: int) -> Floats:
        if offset > _LONGEST_HEADER + 2 * self._pitch:
            return edges.row_edges(Dump(self._dump.read(offset, 1 << 24), 1 << 24), 0, self._pitch, MAX_SIDE)
        phase = offset % self._pitch
        if phase not in self._row_edges:
            self._row_edges[phase] = edges.row_edges(self._dump, phase, self._pitch, self._most_rows)
        return self._row_edges[phase][offset // self._pitch :]

    def _geometries(
        self, storage: Storage, offset: int, prior: float, hint: float, exact: bool
    ) -> Iterator[Geometry]:
        """`hint` is a first look at the evidence, which serves only to choose what gets a closer one."""
        fixed, length = self._fixed, self._dump.length
        prior += filler_odds(offset) if fixed.offset is None else 0
        strengths = self._edges(offset)
        least = fixed.size[1] if fixed.size else 2
        if fixed.rows:
            marked, fitting = [fixed.rows], []
        else:
            marked = edges.strongest(strengths, 6, 0.2) + np.flatnonzero(strengths > 0.7)[:6].tolist()
            counts = np.arange(least, max(least, self._most_rows) + 1)
            fitting = counts[(length - offset) % storage.bounds(counts)[-1] == 0].tolist()
            if len(storage.strides) == 1:
                marked.append((length - offset) // self._pitch)
            if fixed.size:
                marked.append(least)
        width = fixed.size[0] if fixed.size else max(1, storage.family.width(0, self._pitch))
        for rows in {*fitting, *marked}:
            if rows < least:
                continue
            stored = storage.bounds(rows)[-1]
            seen = hint + (-4.0 * (1 - least / rows) if fixed.size else shape_odds(width, rows))
            if seen < -20:
                continue
            seen += edges.top_odds(strengths[rows]) if rows < len(strengths) - 1 else 2.0
            for pitch, frames, closing in self._closings(storage, offset, rows, stored, exact):
                yield Geometry(prior + closing + seen, prior + closing, storage, rows, offset, pitch, frames)
            if offset == 0 and fixed.offset is None and not exact and rows in marked:
                yield from self._unseen_headers(storage, rows, prior, seen)

    def _unseen_headers(self, storage: Storage, rows: int, prior: float, seen: float) -> Iterator[Geometry]:
        """Headers that only the length gives away, before a picture with no clear left edge."""
        for fewer in range(rows, max(rows - 2, (self._fixed.size or (0, 2))[1] - 1), -1):
            stored = storage.bounds(fewer)[-1]
            frames, offset = divmod(self._dump.length, stored)
            if frames and 0 < offset < 2 * self._pitch and self._fixed.frame_bytes in (None, stored):
                odds = prior + filler_odds(offset)
                yield Geometry(odds + seen, odds, storage, fewer, offset, stored, frames)

    def _closings(
        self, storage: Storage, offset: int, rows: int, stored: int, exact: bool
    ) -> Iterator[tuple[int, int, float]]:
        """The (frame_bytes, frames, odds) that account for the dump's length."""
        length = self._dump.length
        rest = length - offset
        if (given := self._fixed.frame_bytes) is not None:
            if rest >= min(stored, given) and given >= stored * 0.9:
                yield given, (rest - min(stored, given)) // given + 1, filler_odds(abs(given - stored)) / 2
            return
        frames, spare = divmod(rest, stored)
        if frames > 0 and not spare:
            yield stored, frames, 0.0
        if exact or (frames > 0 and not spare and not offset):
            return
        if frames > 0 and spare:
            yield stored, frames, min(-9.0, filler_odds(spare) - 1)  # the last frame is cut short
            if frames > 1 and spare % (frames - 1) == 0:  # gaps between frames, and none after the last
                yield stored + spare // (frames - 1), frames, filler_odds(spare // (frames - 1)) - 1.5
        # The last plane may lack its padded rows, when the others have them.
        lacking = storage.strides[-1] * min(32, rows // 8) if len(storage.strides) > 1 else 0
        lacking = max(lacking, min(storage.strides[-1] // 2, 256))
        for total in {rest, length}:  # a header may come once, or before every frame
            sizes = _divisors(total)
            most = stored + max(stored // 4, _PAGE)
            for pitch in sizes[bisect_left(sizes, stored - lacking) : bisect_right(sizes, most)][:6]:
                gap = pitch - stored
                if gap < 0 and total == rest:
                    whole_rows = gap % storage.strides[-1] == 0
                    yield pitch, total // pitch, -6.0 if whole_rows else filler_odds(-gap) - 2
                elif gap > 0 and total == rest:
                    yield pitch, total // pitch, -4.5 if _rounds_up(stored, pitch) else filler_odds(gap)
                elif gap >= offset > 0:
                    yield pitch, total // pitch, -0.5 if gap == offset else filler_odds(gap - offset)


def _rounds_up(stored: int, pitch: int) -> bool:
    return any(divide_up(stored, unit) * unit == pitch for unit in (64, 256, 512, 1024, _PAGE, 8192, 65536))


@lru_cache(maxsize=32)
def _divisors(number: int) -> list[int]:
    if number < 1:
        return []
    small = np.arange(1, min(math.isqrt(number), 1 << 21) + 1)
    small = small[number % small == 0]
    return sorted({*small.tolist(), *(number // small).tolist()})
