"""Recognizing tiled formats: the last row of a tile leads on to another tile, and not to the next bytes.

The first frame is then put into plain rows, and the ordinary search finds how much of it shows.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.candidates import Candidate, candidates
from yuvkit.analysis.guess.dump import MOST_AT_ONCE, Dump, Offsets, divisors
from yuvkit.analysis.guess.residuals import Floats, log_difference, spread_indices
from yuvkit.analysis.guess.scoring import shape_odds
from yuvkit.analysis.guess.search import search
from yuvkit.analysis.guess.search_space import FixedOptions, family_of, is_tiled
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import ALL_FORMATS, find_format
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.memory import view_buffer
from yuvkit.picture.pixel_format import PixelFormat, Size, Tiles, round_up
from yuvkit.picture.spec import describe
from yuvkit.picture.tiling import untile
from yuvkit.picture.unpacking import unpack_planes

_SAMPLES = 1024
_SPAN = 8 << 20  # bytes at the start of the dump that are sampled
_SIDES = range(64, 8193)  # in bytes or rows
_WORST_SEAM = 0.35  # from 0 inside a tile to 1 between tiles that do not join
_TRIED = 3
_PRIOR = -4.0  # plain color bars can also be read as tiles


class _Grid(NamedTuple):
    """A frame of whole tiles."""

    odds: float
    format: PixelFormat
    size: Size
    frame_bytes: int


def tiled_candidates(dump: Dump, fixed: FixedOptions) -> tuple[float, list[Candidate]]:
    """The odds of the best tiled reading, and its candidates. Frames must fill the dump, with no header."""
    if fixed.per_plane() or fixed.offset or fixed.rows or fixed.frame_bytes:
        return -math.inf, []
    formats = [find_format(fixed.options["format"])] if "format" in fixed.options else ALL_FORMATS
    found = []
    for format in filter(is_tiled, formats):
        grids = heapq.nlargest(_TRIED, _grids(dump, format, fixed.size), key=lambda grid: grid.odds)
        found += [_read(dump, grid, fixed) for grid in grids if grid.odds > grids[0].odds - 2]
    if not (found := [pair for pair in found if pair[1]]):
        return -math.inf, []
    best, answer = max(found, key=lambda pair: pair[0])
    share = 1 / sum(math.exp(odds - best) for odds, _ in found)
    return best, [
        replace(each, confidence=math.floor(each.confidence * share * 1000) / 1000) for each in answer
    ]


def _seams(dump: Dump, tiles: Tiles, unit: int) -> dict[int, float]:
    """For the likeliest counts of tiles across, or of rows in a column, how badly the tiles then join.

    A count must divide the dump's length in pieces of `unit` bytes.
    """
    columns = tiles.order == "columns"
    # A piece is a tile, or one row of a column. Its last row or byte should lead on to another's first.
    piece, last = (tiles.width, 1) if columns else (tiles.width * tiles.height, tiles.width)
    pieces = min(_SPAN, dump.length * 2 // 3) // piece
    if dump.length % unit or pieces < 8:
        return {}

    def costs(one: Offsets, other: Offsets) -> Floats:
        before, after = (dump.take(starts.ravel(), min(last, 32)) for starts in (one, other))
        means: Floats = log_difference(before, after).reshape(len(one), -1).mean(axis=1)
        return means

    ends = (spread_indices(_SAMPLES, pieces - 1)[None] + 1) * piece - last
    if columns:  # a column is a narrow picture of its own
        if costs(ends - 64, ends - 64 + piece) > 0.9 * costs(ends - 64, ends - 88 + piece):
            return {}
    elif costs(ends, ends + last) < 1.1 * costs(ends, ends - last) + 0.01:
        return {}
    seams = {}
    for across in divisors(dump.length // unit):
        down = max(pieces // across, 2 if 2 * across * piece < dump.length else 0)
        if across * (1 if columns else tiles.width) not in _SIDES or down < 2:
            continue
        rows, places = spread_indices(12, down - 1), spread_indices(96, across)
        here = rows[:, None] * across + places
        joined = here + across
        if tiles.order == "zigzag":  # only every second row of tiles depends on the count
            if across % 2 or down < 4:
                continue
            order = untile(np.arange(down // 2 * 2 * across).reshape(-1, across), Tiles(1, 1, "zigzag"))
            here, joined = order[1:-1:2, places][:12], order[2::2, places][:12]
        ends, slip = (here + 1) * piece - last, 8 if columns or tiles.order == "zigzag" else 2
        inside, seam = costs(ends, ends - last), costs(ends, joined * piece)
        aside = np.minimum(*(costs(ends, (joined + side) * piece) for side in (-slip, slip)))
        # Rows at the end of a plane do not join, and plain ones join anything, so the better rows count.
        badness = (np.maximum(seam - inside, 0) + 0.02) / (np.maximum(aside - inside, 0) + 0.02)
        seams[across] = float(np.quantile(badness, 0.25, method="lower"))
    return {n: seams[n] for n in sorted(seams, key=lambda n: seams[n])[:2] if seams[n] < _WORST_SEAM}


def _grids(dump: Dump, format: PixelFormat, visible: Size | None) -> Iterator[_Grid]:
    (luma, chroma), word = format.tiles, format.planes[0].bits // 8
    for count, seam in _seams(dump, luma, chroma.width * chroma.height).items():
        if luma.order == "columns":
            sizes = [(n * luma.width, count * 2 // 3) for n in range(2, 65) if count % 3 == 0]
        else:
            sizes = [(count * luma.width, rows) for rows in range(luma.height, _SIDES.stop, luma.height)]
        for row_bytes, rows in sizes:
            size, stored = (row_bytes // word, rows), row_bytes * (rows + round_up(rows // 2, chroma.height))
            if visible and not all(
                0 <= whole - shown < 256 for whole, shown in zip(size, visible, strict=True)
            ):
                continue
            # GStreamer 1.22 leaves room for chroma tiles as tall as luma's.
            for length in (stored, 2 * row_bytes * rows)[: 1 + (luma.height > chroma.height > 1)]:
                if dump.length % length == 0 and length <= MOST_AT_ONCE and (odds := shape_odds(*size)) > -5:
                    tint = 0.0 if luma.order == "columns" else _tint(dump, row_bytes * rows, stored)
                    yield _Grid(odds - 5 * seam - 2 * tint, format, size, length)


def _tint(dump: Dump, start: int, stop: int) -> float:
    """How far those bytes are from the middle, near which chroma stays. Zeros are taken for padding."""
    codes = dump.take(start + spread_indices(_SAMPLES, stop - start) | 1, 1).astype(np.int16)
    return math.log1p(float(np.abs(codes[codes > 0] - 128).sum()) / (np.count_nonzero(codes) + 1))


def _read(dump: Dump, grid: _Grid, fixed: FixedOptions) -> tuple[float, list[Candidate]]:
    format, decoder, frames = grid.format, grid.format.decoder, dump.length // grid.frame_bytes
    assert decoder is not None
    layout = buffer_layout(format, grid.size)
    if layout.needs > grid.frame_bytes:
        return -math.inf, []
    stored = view_buffer(
        dump.read(frames // 2 * grid.frame_bytes, grid.frame_bytes), format, grid.size, layout
    )
    planes = unpack_planes(stored, decoder, grid.size)
    data = np.concatenate([plane.ravel().view(np.uint8) for plane in planes])
    given = {"format": decoder.format, "strides": planes[0].strides[0]}
    held = FixedOptions(given, (family_of(decoder.format),), fixed.size, grid.size[1], 0, len(data))
    result = search(Dump(data, len(data)), held)
    tiles = format.tiles[0]
    pieces = (
        f"columns {tiles.width} bytes wide"
        if tiles.order == "columns"
        else f"tiles of {tiles.width} bytes by {tiles.height} rows"
    )
    count = f"{frames:,} frames" if frames > 1 else "one frame"
    evidence = (
        f"The picture is stored in {pieces}, whose edges join in a frame of {grid.size[0]}x{grid.size[1]}.",
        f"The length holds {count} of {grid.frame_bytes:,} bytes.",
    )
    found = []
    for plain in candidates(result, held, len(data)):
        if (options := _options(grid, plain.options["size"], fixed)) is not None:
            more = {"range": "full"} if "range" in plain.options else {}
            kept = {name: value for name, value in fixed.options.items() if name not in ("format", "size")}
            found.append(Candidate(plain.confidence, options | more | kept, frames, evidence))
    return (result.readings[0].odds + _PRIOR, found) if found else (-math.inf, [])


def _options(grid: _Grid, size: Size, fixed: FixedOptions) -> dict[str, Any] | None:
    """The fewest that show `size` of the grid; None if the format cannot, or a given crop lies outside."""
    format, (width, rows) = grid.format, grid.size
    wanted = [(span.start, span.strides) for span in buffer_layout(format, grid.size).spans]
    stride = rows * 3 // 2 if format.tiles[0].order == "columns" else format.planes[0].row_bytes(width)
    for striding, placing in product(({}, {"strides": stride}), ({}, {"rows": rows})):
        given: dict[str, Any] = striding | placing
        try:
            describe(format, size, crop=fixed.options.get("crop"))
            layout = buffer_layout(format, size, **given)
        except FrameError:
            continue
        if [(span.start, span.strides) for span in layout.spans] == wanted:
            spacing = {"frame_bytes": grid.frame_bytes} if layout.stored != grid.frame_bytes else {}
            return {"format": format.name, "size": size, **given, **spacing}
    return None
