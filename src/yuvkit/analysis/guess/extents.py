"""How much of a plane is picture, weighing the padding seen against the sizes expected."""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import MOST_AT_ONCE, Bytes, Dump
from yuvkit.analysis.guess.edges import BLACK_BYTES
from yuvkit.analysis.guess.filler import PAGE
from yuvkit.analysis.guess.padding import NOISE, ONE_VALUE, ZEROS, End, column_ends, row_ends
from yuvkit.analysis.guess.priors import USUAL_SIDES, padding_odds, ragged_odds, side_odds, size_odds
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.picture.samples import read_codes

_KEPT = 8  # widths, and as many heights
_CERTAIN = 15.0
_MOST_SPARE_ROWS = 64  # more are likelier to be another plane


class Extent(NamedTuple):
    odds: float
    size: Size
    column_filling: str = ""
    row_filling: str = ""


class Measurer:
    """Measures each plane once, however many geometries share it."""

    def __init__(self, dump: Dump) -> None:
        self._dump = dump
        self._ends: dict[Any, list[End]] = {}
        self._planes: dict[tuple[int, int, int], Bytes] = {}

    def extents(self, geometry: Geometry, frame: int) -> list[Extent]:
        """The likeliest sizes of the frame that starts at `frame`, best first."""
        family, pitch, rows = geometry.storage.family, geometry.storage.strides[0], geometry.rows
        if pitch * rows > MOST_AT_ONCE or pitch < family.patterns[0].length:
            return [Extent(0.0, (family.width(0, pitch), rows))]
        if not (widths := _likeliest(self._widths(geometry, frame))):
            return []
        best: dict[Size, Extent] = {}
        for height in _likeliest(self._heights(geometry, frame, widths[0].lines)):
            for width in widths:
                size = (width.lines, height.lines)
                odds = width.odds + height.odds + size_odds(size)
                if size not in best or odds > best[size].odds:
                    best[size] = Extent(odds, size, width.filling, height.filling)
        ranked = sorted(best.values(), reverse=True)
        # Padding tells for one size against another. It must not tell for a geometry: any can end in some.
        excess = max(0.0, ranked[0].odds - size_odds(ranked[0].size))
        excess += 3.0 * (rows - ranked[0].size[1] > _MOST_SPARE_ROWS)
        return [extent._replace(odds=extent.odds - excess) for extent in ranked]

    def _plane(self, geometry: Geometry, frame: int, index: int) -> Bytes:
        storage = geometry.storage
        start, stride = frame + storage.bounds(geometry.rows)[index], storage.strides[index]
        rows = min(storage.family.shape.planes[index].rows(geometry.rows), MOST_AT_ONCE // stride)
        if (start, stride, rows) not in self._planes:
            self._planes = dict(list(self._planes.items())[-1:])
            self._planes[start, stride, rows] = self._dump.read(start, stride * rows).reshape(rows, stride)
        return self._planes[start, stride, rows]

    def _seen(self, geometry: Geometry, frame: int, index: int, width: int | None) -> list[End]:
        """The ends of one plane in its own samples: of its columns, or given a width, of its rows."""
        storage = geometry.storage
        pattern, kind = storage.family.patterns[index], storage.family.shape.planes[index]
        key = (
            frame + storage.bounds(geometry.rows)[index],
            storage.strides[index],
            geometry.rows,
            pattern,
            width,
        )
        if key not in self._ends:
            plane, step = self._plane(geometry, frame, index), pattern.length
            if plane.shape[1] < step:
                self._ends[key] = []
            elif width is not None:
                groups = max(1, min(plane.shape[1], kind.row_bytes(width)) // step)
                self._ends[key] = row_ends(plane, step, groups)
            elif index == 0 and (luma := storage.family.shape.components[0]).bit_packed:
                words = np.ascontiguousarray(plane[:256, : plane.shape[1] // step * step]).view(pattern.word)
                codes = read_codes(words, luma, words.shape[1] // pattern.words * len(luma.places))
                self._ends[key] = column_ends((codes >> luma.depth - 8).astype(np.uint8), 1)
            else:
                pixels = 2 if pattern.paired else 1
                self._ends[key] = [end._replace(lines=end.lines * pixels) for end in column_ends(plane, step)]
        return self._ends[key]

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
        odds = 3.0 if unnatural else 0.0 if filled or fills[0] <= BLACK_BYTES else -5.5
        yield from (
            end._replace(odds=end.odds + odds) if end.filling == plain.filling else end for end in ends
        )
        if has_chroma and filled and fills[0] != {128} and not storage.pixel_strides:
            # No picture has such chroma, so that plane shows the true end even behind a black bar.
            factor = storage.family.shape.subsampling[width is not None]
            luma_ends = [end.lines for end in ends if end.filling == plain.filling]
            for end in self._seen(geometry, frame, 1, width):
                if end.filling == plain.filling:
                    agreeing = [lines for lines in luma_ends if divide_up(lines, factor) == end.lines]
                    yield End(min(agreeing, default=end.lines * factor), _CERTAIN, plain.filling)

    def _fill(self, geometry: Geometry, frame: int, index: int, width: int | None) -> set[int]:
        """The bytes of a plane's last column, or given a width, of its last row."""
        plane, step = self._plane(geometry, frame, index), geometry.storage.family.patterns[index].length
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
            yield End(pitch - storage.cuts[0], 0.0, "")
            return
        for end in self._weighed(geometry, frame, None):
            if 0 < end.lines <= widest:
                yield _padded(end, family.shape.planes[0].row_bytes(end.lines), pitch, rows=False)
        if 0 < widest < family.width(0, pitch):
            yield End(widest, -5.0, "")

    def _heights(self, geometry: Geometry, frame: int, width: int) -> Iterator[End]:
        rows = geometry.rows
        if geometry.storage.cuts:
            yield End(rows, 0.0, "")
            return
        # A decoder's padding can look just like picture.
        unseen = [End(lines, -1.5, "") for lines in range(rows - 2, max(1, rows - 32), -2)]
        ends = [end for end in self._weighed(geometry, frame, width) if end.lines <= rows]
        yield from (_padded(end, end.lines, rows, rows=True) for end in (*ends, *unseen))
        # What follows a lone plane is counted among its rows, and may hide the plane's own padding.
        tail, strides = max(ends, key=lambda end: end.odds), geometry.storage.strides
        alone = len(strides) == 1 and geometry.frames == 1 and geometry.frame_bytes > rows * strides[0]
        if alone and tail.filling in (NOISE, ZEROS) and (rows - tail.lines) * strides[0] <= PAGE:
            for end in self._weighed(geometry._replace(rows=tail.lines), frame, width):
                if end.lines <= tail.lines:
                    end = _padded(end, end.lines, tail.lines, rows=True)
                    yield end._replace(odds=end.odds + tail.odds - 3, filling=end.filling or tail.filling)


def _padded(end: End, used: int, stored: int, *, rows: bool) -> End:
    """Nobody pads to a ragged count, so there only a filling that no picture has is believed."""
    odds = padding_odds(used, stored)
    if used < stored:
        odds += ragged_odds(used, stored, rows=rows) * (0.25 if end.filling == ZEROS or end.odds >= 12 else 1)
    return end._replace(odds=end.odds + odds)


def _likeliest(ends: Iterator[End]) -> list[End]:
    ranked = sorted(ends, key=lambda end: -end.odds - side_odds(end.lines))
    return ranked[:_KEPT] + heapq.nlargest(_KEPT, (end for end in ranked[_KEPT:] if end.lines in USUAL_SIDES))
