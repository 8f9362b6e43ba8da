"""The visible size of a frame, from the padding seen in its planes and the sizes that are usual."""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import MOST_AT_ONCE, PAGE, Bytes, Dump
from yuvkit.analysis.guess.edges import BLACK_BYTES
from yuvkit.analysis.guess.geometry import Geometry
from yuvkit.analysis.guess.padding import (
    COPIES,
    NOISE,
    ONE_VALUE,
    ZEROS,
    End,
    Profile,
    column_profile,
    inside_clues,
    padding_clues,
    row_profile,
    support,
)
from yuvkit.analysis.guess.scoring import (
    USUAL_SIDES,
    Clues,
    is_rounded_up,
    named,
    padding_odds,
    ragged_odds,
    side_odds,
    size_clues,
    size_odds,
)
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.picture.samples import read_codes

_KEPT = 4  # widths of each kind, and as many heights
_SIZES = 14
_CERTAIN = 15.0


class VisibleSize(NamedTuple):
    size: Size
    clues: Clues
    column_filling: str = ""
    row_filling: str = ""


class _Side(NamedTuple):
    """A width or a height."""

    end: End
    odds: float  # at a first look


class SizeFinder:
    """Measures each plane once, however many geometries share it."""

    def __init__(self, dump: Dump, size: Size | None) -> None:
        """Given a size, it is the only one that is weighed."""
        self._dump, self._size = dump, size
        self._profiles: dict[Any, Profile] = {}
        self._planes: dict[tuple[int, int, int], Bytes] = {}

    def extents(self, geometry: Geometry, frame: int) -> list[VisibleSize]:
        """The likeliest sizes of the frame that starts at `frame`, and that with no padding.

        They are chosen and ordered without the fitted weights, which are fitted to this choice.
        """
        family, pitch, rows = geometry.storage.family, geometry.storage.strides[0], geometry.rows
        strides = zip(geometry.storage.strides, geometry.storage.packings, strict=True)
        if pitch * rows > MOST_AT_ONCE or any(stride < packing.length for stride, packing in strides):
            size = self._size or (max(1, family.width(0, pitch)), rows)
            return [VisibleSize(size, size_clues(size))]
        if not (widths := self._sides(geometry, frame, None)):
            return []
        heights = self._sides(geometry, frame, widths[0].end.lines)
        pairs = sorted(
            ((width, height) for width in widths for height in heights),
            key=lambda p: -p[0].odds - p[1].odds - size_odds((p[0].end.lines, p[1].end.lines)),
        )
        widest, tallest = (max(sides, key=lambda side: side.end.lines) for sides in (widths, heights))
        chosen = dict.fromkeys(
            [*pairs[:_SIZES], (pairs[0][0], tallest), (widest, pairs[0][1]), (widest, tallest)]
        )
        across = {
            side: self._side_clues(geometry, frame, None, side, widths) for side in {w for w, _ in chosen}
        }
        shown = widths[0].end.lines
        down = {
            side: self._side_clues(geometry, frame, shown, side, heights) for side in {h for _, h in chosen}
        }
        return [_visible_size(w.end, h.end, across[w] | down[h]) for w, h in chosen]

    def _sides(self, geometry: Geometry, frame: int, width: int | None) -> list[_Side]:
        """The likeliest widths, or given a width, heights."""
        rows = width is not None
        ends = list(self._widths(geometry, frame) if width is None else self._heights(geometry, frame, width))
        if self._size:
            given = End(self._size[rows], -1.5, "", seen=False)
            ends = [end for end in (*ends, given) if end.lines == given.lines]
        return _likeliest(
            [_Side(end, _first_look(end, *_used(geometry, end, rows), rows=rows)) for end in ends]
        )

    def _side_clues(
        self, geometry: Geometry, frame: int, width: int | None, side: _Side, sides: list[_Side]
    ) -> Clues:
        rows, end = width is not None, side.end
        clues = {"behind": side.odds - max(other.odds for other in sides)}
        clues |= padding_clues(end, *_used(geometry, end, rows), rows=rows)
        clues |= self._seen_clues(geometry, frame, width, end.lines)
        if end.lines % geometry.storage.family.shape.subsampling[rows]:
            clues["half a chroma sample"] = 1.0
        return named("rows" if rows else "columns", clues)

    def _seen_clues(self, geometry: Geometry, frame: int, width: int | None, pixels: int) -> Clues:
        """Padding is in every plane and every frame, where a plain margin seldom ends in the same place."""

        def lines(index: int) -> int:
            return divide_up(pixels, self._pixels_per_line(geometry, index, rows=width is not None))

        clues = inside_clues(self._profile(geometry, frame, 0, width), lines(0))
        if len(geometry.storage.strides) > 1:
            second = self._profile(geometry, frame, 1, width)
            found = inside_clues(second, lines(1)) | {"agrees": support(second, lines(1))}
            clues |= {f"second plane {name}": value for name, value in found.items()}
        if geometry.frames > 1:
            later = geometry.offset + min(geometry.frames - 1, 7) * geometry.frame_bytes
            other = self._profile(geometry, geometry.offset if later == frame else later, 0, width)
            clues["another frame agrees"] = support(other, lines(0))
        return clues

    @staticmethod
    def _pixels_per_line(geometry: Geometry, index: int, *, rows: bool) -> int:
        shape = geometry.storage.family.shape
        if (lines := geometry.storage.family.lines) > 1:
            return lines if rows else max(lines, shape.planes[0].pixels)
        if rows:
            return shape.planes[index].lines
        return 1 if shape.components[0].bit_packed and not index else shape.planes[index].pixels

    def _plane(self, geometry: Geometry, frame: int, index: int) -> Bytes:
        storage = geometry.storage
        start, stride = frame + storage.bounds(geometry.rows)[index], storage.strides[index]
        rows = min(storage.family.shape.planes[index].rows(geometry.rows), MOST_AT_ONCE // stride)
        if (start, stride, rows) not in self._planes:
            self._planes = dict(list(self._planes.items())[-2:])
            self._planes[start, stride, rows] = self._dump.read(start, stride * rows).reshape(rows, stride)
        return self._planes[start, stride, rows][:: storage.family.lines]

    def _profile(self, geometry: Geometry, frame: int, index: int, width: int | None) -> Profile:
        """Of one plane's columns, or given a width, of its rows."""
        storage = geometry.storage
        packing, kind = storage.packings[index], storage.family.shape.planes[index]
        start, stride, step = (
            frame + storage.bounds(geometry.rows)[index],
            storage.strides[index],
            packing.length,
        )
        groups = width and max(1, min(stride, kind.row_bytes(width)) // storage.family.packings[index].length)
        key = (start, stride, kind.rows(geometry.rows), packing, groups)
        if key not in self._profiles:
            plane = self._plane(geometry, frame, index)
            if groups:
                self._profiles[key] = row_profile(plane, step, min(groups, stride // step))
            elif index == 0 and (luma := storage.family.shape.components[0]).bit_packed:
                words = np.ascontiguousarray(plane[:256, : stride // step * step]).view(packing.word)
                codes = read_codes(words, luma, words.shape[1] // packing.words * len(luma.places))
                self._profiles[key] = column_profile((codes >> luma.depth - 8).astype(np.uint8), 1)
            else:
                self._profiles[key] = column_profile(plane, step)
        return self._profiles[key]

    def _seen(self, geometry: Geometry, frame: int, index: int, width: int | None) -> list[End]:
        """The ends of one plane, in pixels."""
        pixels = self._pixels_per_line(geometry, index, rows=width is not None)
        ends = self._profile(geometry, frame, index, width).ends
        return ends if pixels == 1 else [end._replace(lines=end.lines * pixels) for end in ends]

    def _weighed(self, geometry: Geometry, frame: int, width: int | None) -> Iterator[End]:
        """A plain tail is padding if it is black or was filled byte by byte; else it is likelier a margin."""
        storage, ends = geometry.storage, self._seen(geometry, frame, 0, width)
        plain = next((end for end in ends if end.filling in (ZEROS, ONE_VALUE)), None)
        if plain is None:
            yield from ends
            return
        has_chroma = len(storage.strides) > 1 and storage.family.shape.model == "yuv"
        fills = [self._fill(geometry, frame, index, width) for index in range(1 + has_chroma)]
        filled = len(set().union(*fills)) == 1
        unnatural = filled and (has_chroma or plain.filling == ZEROS)
        odds = 3.0 if unnatural else 0.0 if filled or fills[0] <= BLACK_BYTES else -9.0
        yield from (
            end._replace(odds=end.odds + odds) if end.filling == plain.filling else end for end in ends
        )
        if has_chroma and filled and fills[0] != {128} and not storage.pixel_strides:
            # No picture has such chroma, so that plane shows the true end even behind a black bar.
            factor = storage.family.shape.subsampling[width is not None]
            luma_ends = [end.lines for end in ends if end.filling == plain.filling]
            for end in self._seen(geometry, frame, 1, width):
                if end.filling == plain.filling:
                    agreeing = [lines for lines in luma_ends if 0 <= end.lines - lines < factor]
                    yield End(min(agreeing, default=end.lines), _CERTAIN, plain.filling)

    def _fill(self, geometry: Geometry, frame: int, index: int, width: int | None) -> set[int]:
        """The bytes of a plane's last column, or given a width, of its last row."""
        plane, step = self._plane(geometry, frame, index), geometry.storage.family.packings[index].length
        corner = plane[0, : plane.shape[1] // step * step][-step:] if width is None else plane[-1, :step]
        return set(corner.tolist())

    def _widths(self, geometry: Geometry, frame: int) -> Iterator[End]:
        storage, family = geometry.storage, geometry.storage.family
        pitch, word = storage.strides[0], family.shape.word.itemsize
        steps = storage.pixel_strides or [word] * len(storage.strides)
        widest = min(
            family.width(index, divide_up(stride, step) * word)
            for index, (stride, step) in enumerate(zip(storage.strides, steps, strict=True))
        )
        if storage.cuts and storage.cuts[0]:  # the first plane ends with its last pixel
            yield End(family.width(0, pitch - storage.cuts[0]), 0.0, "")
            return
        yield from (end for end in self._weighed(geometry, frame, None) if 0 < end.lines <= widest)
        for width in USUAL_SIDES:  # a decoder's padding can look just like picture
            if width < widest and is_rounded_up(family.shape.planes[0].row_bytes(width), pitch, 256):
                yield End(width, -1.5, "", seen=False)
        if 0 < widest < family.width(0, pitch):
            yield End(widest, -5.0, "")

    def _heights(self, geometry: Geometry, frame: int, width: int) -> Iterator[End]:
        rows = geometry.rows
        if geometry.storage.cuts:
            yield End(rows, 0.0, "")
            return
        # A decoder's padding can look just like picture.
        unseen = [
            End(lines, -1.5, "", seen=False)
            for lines in range(rows - 2, max(1, rows - 64), -2)
            if rows - lines < 32 or lines in USUAL_SIDES
        ]
        ends = [end for end in self._weighed(geometry, frame, width) if end.lines <= rows]
        yield from (*ends, *unseen)
        # What follows a lone plane is counted among its rows, and may hide the plane's own padding.
        tail, strides = (
            max(ends, key=lambda end: end.odds, default=End(rows, 0.0, "")),
            geometry.storage.strides,
        )
        alone = len(strides) == 1 and geometry.frames == 1 and geometry.frame_bytes > rows * strides[0]
        if alone and tail.filling in (NOISE, ZEROS) and (rows - tail.lines) * strides[0] <= PAGE:
            for end in self._weighed(geometry._replace(rows=tail.lines), frame, width):
                if end.lines <= tail.lines:
                    yield end._replace(odds=end.odds + tail.odds - 3, filling=end.filling or tail.filling)


def _used(geometry: Geometry, end: End, rows: bool) -> tuple[int, int]:
    """The rows, or the bytes of a row, that show and that are stored."""
    if rows:
        return end.lines, geometry.rows
    return geometry.storage.family.shape.planes[0].row_bytes(end.lines), geometry.storage.strides[0]


def _first_look(end: End, used: int, stored: int, *, rows: bool) -> float:
    """Nobody pads to a ragged count, so there only a filling that no picture has is believed."""
    odds = padding_odds(used, stored)
    if used < stored:
        odds += ragged_odds(used, stored, rows=rows) * (0.25 if end.filling == ZEROS or end.odds >= 12 else 1)
    if end.filling == COPIES and stored % 2:  # only coders copy the edge, and they fill whole blocks
        odds -= _CERTAIN
    return end.odds + odds


def _likeliest(sides: list[_Side]) -> list[_Side]:
    """The best, the best that were seen, usual ones and the longest, each length once."""
    distinct = {side.end.lines: side for side in sorted(sides, key=lambda side: side.odds)}
    ranked = sorted(distinct, key=lambda lines: -distinct[lines].odds - side_odds(lines))
    seen = [lines for lines in ranked if distinct[lines].end.seen]
    usual = [lines for lines in ranked if lines in USUAL_SIDES]
    kept = [*ranked[:_KEPT], *seen[: _KEPT + 2], *usual[:_KEPT], *heapq.nlargest(1, ranked)]
    return [distinct[lines] for lines in dict.fromkeys(kept)]


def _visible_size(width: End, height: End, clues: Clues) -> VisibleSize:
    size, fillings = (width.lines, height.lines), (width.filling, height.filling)
    clues |= size_clues(size)
    if all(fillings):
        clues["padded alike"] = float(fillings[0] == fillings[1])
    return VisibleSize(size, clues, *fillings)
