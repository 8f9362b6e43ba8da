"""Turning readings into the answer: options for `open`, a confidence, and the evidence in words."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yuvkit.analysis.guess.padding import ONE_VALUE, ZEROS
from yuvkit.analysis.guess.search import ScoredReading, SearchResult, layout_of
from yuvkit.analysis.guess.search_space import FixedOptions, family_of
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import ALL_FORMATS, with_uv_swapped
from yuvkit.picture.layout import IN_FRAME, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import describe
from yuvkit.sources.description import only

_CONSIDERED = 300
_MOST = 8
_LEAST_SHOWN = 3
_FAR_BEHIND = 4.0
_SWAPPED_BEHIND = 3.5
_TILE = 24  # pixels; a smaller "frame" is more often one tile of a format that was not recognized
_REPEAT = 3.0  # taken from a reading's odds for each better one that shows the same gray picture

_Described = tuple[ScoredReading, dict[str, Any]]  # with its options


@dataclass(frozen=True, slots=True)
class Candidate:
    """One description of a dump."""

    confidence: float  # from 0 to 1; those of one answer add up to at most 1
    options: dict[str, Any]  # for `yuvkit.open`
    frames: int
    evidence: tuple[str, ...]


def candidates(result: SearchResult, fixed: FixedOptions, length: int) -> list[Candidate]:
    if not result.readings:
        return []
    distinct: dict[str, _Described] = {}
    for reading in _without_repeats(_with_swapped_colors(result.readings)[:_CONSIDERED]):
        if len(distinct) < 2 * _MOST and _can_be_opened(reading, fixed):
            options = options_of(reading, fixed)
            places = (reading.format, reading.extent.size, _frames(reading), _spans(reading))
            distinct.setdefault(repr(places), (reading, options))
    if not distinct:
        return []
    ranked = _with_whole(list(distinct.values()), result.readings, fixed)
    top = max(0.0, ranked[0][0].odds)  # "none of these" competes at odds of 0
    weights = [math.exp(reading.odds - top) for reading, _ in ranked]
    scale = result.likeness / (sum(weights) + math.exp(-top))
    if min(ranked[0][0].extent.size) < _TILE and not fixed.size:
        scale *= 0.2
    return [
        Candidate(
            math.floor(weight * scale * 1000) / 1000,
            options,
            count_frames(reading, length),
            tuple(_evidence(reading, fixed, result.flat, length)),
        )
        for rank, (weight, (reading, options)) in enumerate(zip(weights, ranked, strict=True))
        if rank < _LEAST_SHOWN or (rank < _MOST and weight > 0.01 * weights[0])
    ]


def _without_repeats(readings: list[ScoredReading]) -> list[ScoredReading]:
    """Where there is no color, its arrangements show one picture, so the best gets nearly all their odds."""
    groups = defaultdict[Any, list[ScoredReading]](list)
    for index, reading in enumerate(readings):
        format, pitch = reading.format, reading.geometry.storage.strides[0]
        picture = (format.depth, format.subsampling, reading.extent.size, pitch, _frames(reading))
        groups[picture if reading.colorless else index].append(reading)
    pooled = []
    for first, *others in groups.values():
        total = first.odds + math.log1p(sum(math.exp(other.odds - first.odds) for other in others))
        pooled.append(first._replace(odds=total))
        pooled += (other._replace(odds=other.odds - _REPEAT * rank) for rank, other in enumerate(others, 1))
    return sorted(pooled, key=lambda reading: -reading.odds)


def _with_swapped_colors(readings: list[ScoredReading]) -> list[ScoredReading]:
    """The colors could always be the other way round, so that reading is never far behind the best."""
    best = readings[0]
    if best.colorless or (swapped := swapped_colors(best.format)) not in ALL_FORMATS:
        return readings
    raised = [
        reading._replace(odds=max(reading.odds, best.odds - _SWAPPED_BEHIND))
        if (reading.format, reading.geometry, reading.extent) == (swapped, best.geometry, best.extent)
        else reading
        for reading in readings
    ]
    return sorted(raised, key=lambda reading: -reading.odds)


def _with_whole(
    ranked: list[_Described], readings: list[ScoredReading], fixed: FixedOptions
) -> list[_Described]:
    """Plain rows under a picture may be part of it, so that reading comes third if no rival is near."""
    best = ranked[0][0]
    if best.extent.row_filling not in (ZEROS, ONE_VALUE) or len(ranked) < 3:
        return ranked
    third, size = ranked[2][0], (best.extent.size[0], best.geometry.rows)
    if third.odds > best.odds - _FAR_BEHIND or (third.geometry, third.extent) == (best.geometry, best.extent):
        return ranked
    wanted = (best.format, best.geometry, size)
    whole = next((r for r in readings if (r.format, r.geometry, r.extent.size) == wanted), None)
    if whole is None or whole is ranked[1][0] or not _can_be_opened(whole, fixed):
        return ranked
    rest = [described for described in ranked[2:] if described[0] is not whole]
    return [*ranked[:2], (whole._replace(odds=third.odds), options_of(whole, fixed)), *rest]


def swapped_colors(format: PixelFormat) -> PixelFormat | None:
    """The format with U and V exchanged, or red and blue."""
    if format.mosaic:
        wanted = (format.mosaic.translate(str.maketrans("rb", "br")), format.depth, family_of(format).key)
        mosaics = (row for row in ALL_FORMATS if row.mosaic)
        return next(row for row in mosaics if (row.mosaic, row.depth, family_of(row).key) == wanted)
    if format.model != "rgb":
        return with_uv_swapped(format) if format.model == "yuv" else None
    red, green, blue, *alpha = format.components
    parts = (blue._replace(name="r"), green, red._replace(name="b"), *alpha)
    return next((row for row in ALL_FORMATS if (row.word, row.components) == (format.word, parts)), None)


def count_frames(reading: ScoredReading, length: int) -> int:
    """As `open` counts frames: the last needs no padding after its last pixel."""
    geometry = reading.geometry
    return (
        length - layout_of(geometry, reading.extent.size, geometry.offset).needs
    ) // geometry.frame_bytes + 1


def _frames(reading: ScoredReading) -> tuple[int, int, int]:
    geometry = reading.geometry
    return geometry.offset, geometry.frames, geometry.frame_bytes * (geometry.frames > 1)


def _spans(reading: ScoredReading) -> Any:
    return layout_of(reading.geometry, reading.extent.size).spans


def _can_be_opened(reading: ScoredReading, fixed: FixedOptions) -> bool:
    """Fixed options can rule a reading out: a crop past its edge, or strides that make its frames overlap."""
    format, size, options = reading.format, reading.extent.size, options_of(reading, fixed)
    try:
        describe(format, size, crop=fixed.options.get("crop"))
        return reading.geometry.frame_bytes >= buffer_layout(format, size, **only(options, IN_FRAME)).needs
    except FrameError:
        return False


def options_of(reading: ScoredReading, fixed: FixedOptions) -> dict[str, Any]:
    """Only those that differ from what `open` would assume."""
    geometry, format, size = reading.geometry, reading.format, reading.extent.size
    storage = geometry.storage
    layout: dict[str, Any] = {}
    if storage.pixel_strides:
        layout["pixel_strides"] = storage.pixel_strides
    if storage.strides != tuple(span.strides[0] for span in buffer_layout(format, size, **layout).spans):
        layout["strides"] = storage.strides
    starts = tuple(storage.bounds(geometry.rows)[:-1])
    if starts != tuple(
        span.start for span in buffer_layout(format, size, rows=geometry.rows, **layout).spans
    ):
        layout["plane_offsets"] = starts
    elif geometry.rows != size[1]:
        layout["rows"] = geometry.rows
    options = {"format": format.name, "size": size, **layout}
    if geometry.offset:
        options["offset"] = geometry.offset
    if geometry.frame_bytes != buffer_layout(format, size, **{**layout, **fixed.per_plane()}).stored:
        options["frame_bytes"] = geometry.frame_bytes
    if reading.full_range and not format.jpeg:
        options["range"] = "full"
    return options | {name: value for name, value in fixed.options.items() if name not in ("format", "size")}


def _evidence(reading: ScoredReading, fixed: FixedOptions, flat: bool, length: int) -> Iterator[str]:
    geometry, format, (width, height) = reading.geometry, reading.format, reading.extent.size
    pitch, stored = geometry.storage.strides[0], geometry.storage.bounds(geometry.rows)[-1]
    if flat:
        yield "The picture is flat, so its bytes cannot settle the size: this is one that fits the length."
    else:
        yield f"Rows resemble each other {geometry.storage.pitches[0]:,} bytes apart."
    if spare := pitch - format.planes[0].row_bytes(width):
        yield f"The last {spare:,} bytes of each row {_padding_phrase(reading.extent.column_filling)}."
    if geometry.rows > height:
        padded = f"{geometry.rows - height:,} of {geometry.rows:,}"
        yield f"The last {padded} rows {_padding_phrase(reading.extent.row_filling)}."
    yield _planes(reading)
    if geometry.offset and fixed.offset is None:
        yield f"The picture starts after a header of {geometry.offset:,} bytes."
    frames = count_frames(reading, length)
    left = length - geometry.offset - frames * geometry.frame_bytes
    count = f"{frames:,} frames of" if frames > 1 else "one frame of"
    ending = f", and {left:,} bytes more" if left > 0 else ""
    yield f"The length holds {count} {geometry.frame_bytes:,} bytes{ending}."
    if geometry.frame_bytes > stored:
        yield f"Each frame leaves {geometry.frame_bytes - stored:,} of those bytes unused."
    if reading.full_range and "range" not in fixed.options:
        yield "Luma goes well past the limits of 16 and 235 (in 8 bits), so the range is full."
    yield from _ambiguities(reading, fixed)


def _padding_phrase(filling: str) -> str:
    return f"hold {filling}, so they are padding" if filling else "are taken for padding"


def _planes(reading: ScoredReading) -> str:
    format, storage = reading.format, reading.geometry.storage
    names = [format.plane_name(plane).upper() for plane in range(len(format.planes))]
    starts = storage.bounds(reading.geometry.rows)
    if format.mosaic:
        text = "One plane holds a Bayer mosaic, whose colors repeat every two rows and columns"
    elif len(names) == 1:
        text = f"One plane holds {', '.join(names[0])}"
    else:
        text = "Planes start at " + ", ".join(f"{starts[i]:,} ({name})" for i, name in enumerate(names))
    if storage.pixel_strides and max(storage.pixel_strides) > format.word.itemsize:
        text += ", as Android's buffers do, with a gap after each chroma sample"
    return f"{text}{_depth(format)}."


def _depth(format: PixelFormat) -> str:
    if format.decoder:
        bits = format.decoder.packings[0]
        return f"; every {bits.length} bytes hold {len(bits.samples)} samples of {format.depth} bits"
    if format.word.itemsize != 2 or format.depth <= 8:
        return ""
    order = "big" if format.word.byteorder == ">" else "little"
    end = "" if format.depth == 16 else " high" if format.components[0].places[0][1] else " low"
    return f"; samples fill the{end} {format.depth} bits of {order}-endian words"


def _ambiguities(reading: ScoredReading, fixed: FixedOptions) -> Iterator[str]:
    format = reading.format
    if "format" not in fixed.options:
        if reading.colorless:
            yield "The picture has no color, so the bytes cannot settle how its colors are arranged."
        elif swapped := swapped_colors(format):
            pair = "U and V" if format.model == "yuv" else "red and blue"
            yield f"The bytes cannot settle the order of {pair}: if faces look blue, it is {swapped}."
    if format.model == "yuv" and not reading.colorless and "matrix" not in fixed.options:
        usual = describe(format, reading.extent.size).matrix
        other = "bt601" if usual == "bt709" else "bt709"
        yield f"The bytes cannot settle the matrix: {usual} is usual at this size, and {other} possible."
