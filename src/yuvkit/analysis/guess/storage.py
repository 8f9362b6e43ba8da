"""How a frame's planes can follow one another, given the pitch of the first."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from yuvkit.analysis.guess.families import Family, Pattern
from yuvkit.analysis.guess.filler import PAGE
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.landmarks import Landmarks
from yuvkit.analysis.guess.priors import family_odds
from yuvkit.errors import FrameError
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.pixel_format import divide_up
from yuvkit.picture.spec import MAX_SIDE


class Storage(NamedTuple):
    """How a frame's planes follow one another, for any number of rows."""

    family: Family
    strides: tuple[int, ...]
    pixel_strides: tuple[int, ...] | None = None
    cuts: tuple[int, ...] | None = None  # bytes missing from each plane's last row
    alignment: int = 1  # of each plane's start
    fixed_starts: tuple[int, ...] | None = None

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        """The family's, but for gaps between samples."""
        if self.pixel_strides is None:
            return self.family.patterns
        pairs = zip(self.family.patterns, self.pixel_strides, strict=True)
        return tuple(p._replace(words=step // p.word.itemsize) if p.words == 1 else p for p, step in pairs)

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


class Option(NamedTuple):
    storage: Storage
    odds: float
    exact: bool  # believable only if it fills the dump, or nearly


def storages(
    family: Family, landmarks: Landmarks, other_pitches: list[int], fixed: Fixed
) -> Iterator[Option]:
    pitch, shape, given = landmarks.pitch, family.shape, fixed.per_plane()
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
    yield Option(usual, 0.0, False)
    if len(strides) == 1 or starts is not None:
        return
    if family_odds(family) > -1:
        yield Option(usual._replace(alignment=PAGE), -6.0, True)
    if len(strides) == 3 and shape.subsampling == (2, 2) and shape.depth == 8:
        widths = {fixed.size[0]} if fixed.size else landmarks.widths
        yield from _android(usual, widths, given.get("strides"))
    if not hasattr(given.get("strides"), "__len__") or len(given["strides"]) == 1:
        yield from _other_chroma_strides(usual, other_pitches)


def _other_chroma_strides(usual: Storage, other_pitches: list[int]) -> Iterator[Option]:
    pitch, chroma = usual.strides[:2]
    found = {other for other in other_pitches if chroma * 0.55 < other <= max(pitch, 1.5 * chroma)}
    rounded = {divide_up(chroma, unit) * unit for unit in (4, 16, 32, 64, 128, 256)}
    rounded |= {max(pitch, chroma), chroma - pitch % 2}
    for other in (found | rounded if family_odds(usual.family) > -2 else found) - {chroma, 0}:
        if other % usual.family.shape.word.itemsize == 0:
            strides = tuple(other if 0 < plane < 3 else stride for plane, stride in enumerate(usual.strides))
            seen = other in found or 2 * other in other_pitches
            yield Option(usual._replace(strides=strides), -3.5, not seen)


def _android(usual: Storage, widths: set[int], strides: Any) -> Iterator[Option]:
    """Three buffers that each end with their last sample; U and V may overlap, two bytes to a sample."""
    pitch, family = usual.strides[0], usual.family
    for steps in [usual.pixel_strides] if usual.pixel_strides else [None, (1, 2, 2)]:
        for width in widths:
            try:
                spans = buffer_layout(family.shape, (width, 1), strides or pitch, pixel_strides=steps).spans
            except FrameError:
                continue
            storage = Storage(family, tuple(abs(span.strides[0]) for span in spans), steps)
            if any(cuts := tuple(abs(span.strides[0]) - span.length for span in spans)):
                yield Option(storage._replace(cuts=cuts), -3.0 - 4 * (pitch % 2), steps is None)
            if steps and storage != usual:
                yield Option(storage, -9.0, True)
