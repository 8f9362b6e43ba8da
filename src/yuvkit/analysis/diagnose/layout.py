"""Faults in where the rows and planes are taken to lie: another of the guesser's readings is far likelier."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from yuvkit.analysis.diagnose.finding import Finding
from yuvkit.analysis.diagnose.sampling import memory_of
from yuvkit.analysis.guess.dump import Dump, open_dump
from yuvkit.analysis.guess.geometry import Geometry, Storage, plain_strides
from yuvkit.analysis.guess.scoring import family_odds
from yuvkit.analysis.guess.search import ScoredReading, layout_of, search
from yuvkit.analysis.guess.search_space import Family, FixedOptions, all_families, family_of
from yuvkit.analysis.guess.tiles import tiled_candidates
from yuvkit.errors import FrameError
from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import IN_FRAME, Layout, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.sources.description import only

_SMALLEST = 16  # pixels a side; fewer are too few to measure

# In log odds.
_FAR_BETTER = 3.5  # than the stated reading
_SAME_FORMAT = 4.0  # for agreeing with the user
_OTHER_ORDER = 3.0  # for all but the order of a pixel's bytes, which is an easy mistake
_SAME_SIZE = 6.0
_WHOLE_WORDS = 3.0  # for rows rounded up to four bytes, the commonest padding that nobody is told of
_ALIGNED = 6.0
_DOUBTFUL = 5.0  # under this, other sizes are searched too
_LEAST = -15.0  # under this, a reading is not offered as a fix


class StatedLayout(NamedTuple):
    """The description under test."""

    dump: Dump
    format: PixelFormat
    size: Size
    options: dict[str, Any]  # those of `open` that place the planes and the frames
    first_plane_only: bool = False

    @property
    def layout(self) -> Layout:
        return buffer_layout(self.format, self.size, **only(self.options, IN_FRAME))


def wrong_layout(frame: Frame, source: Any, options: Mapping[str, Any]) -> Finding | None:
    """`source` is the raw file or buffer that `options` open, or None to judge by the frame's own bytes."""
    if min(frame.size) < _SMALLEST or min(plane.strides[0] for plane in frame.planes) <= 0:
        return None
    if source is None:
        return None if (stated := stated_by(frame)) is None else _misread(stated)
    with open_dump(source) as dump:
        placed = only(options, (*IN_FRAME, "offset", "frame_bytes"))
        stated = StatedLayout(dump, frame.format, frame.size, placed)
        return _tiled(stated) or _misread(stated)


def _misread(stated: StatedLayout) -> Finding | None:
    if (better := _better_reading(stated)) is None:
        return None
    fix = _fix(stated._replace(options=stated.options | {"align": None}), better)
    if stated.options.get("align") is not None:  # it cannot be given with strides
        fix = {"strides": better.geometry.storage.strides, **fix, "align": None}
    return _finding(*_cause(stated, better), fix) if fix else None


def _tiled(stated: StatedLayout) -> Finding | None:
    anything = FixedOptions({}, (), None, None, stated.options.get("offset"), None)
    odds, found = tiled_candidates(stated.dump, anything)
    if odds < _FAR_BETTER:
        return None
    found = tiled_candidates(stated.dump, replace(anything, size=stated.size))[1] or found
    fix = dict.fromkeys(stated.options) | only(found[0].options, ("format", "size", *IN_FRAME, "frame_bytes"))
    return _finding("tiled", "The picture is stored in tiles, so it shows as streaks", fix)


def _finding(fault: str, cause: str, fix: dict[str, Any]) -> Finding:
    changes = " and ".join(f"{name}={value!r}" for name, value in fix.items() if value is not None)
    dropped = " and ".join(f"{name}=" for name, value in fix.items() if value is None)
    advice = ", and ".join(filter(None, (changes and f"pass {changes}", dropped and f"leave out {dropped}")))
    return Finding(fault, f"{cause}; {advice}.", fix)


def stated_by(frame: Frame) -> StatedLayout | None:
    """The frame's own bytes and layout, if they can be searched."""
    format, planes = frame.format, frame.planes
    if (memory := memory_of(planes)) is None:  # each plane has a buffer of its own: judge the first alone
        parts = tuple(part for part in format.components if part.plane == 0)
        format, planes = replace(format, planes=format.planes[:1], components=parts), planes[:1]
        memory = memory_of(planes)
    if memory is None:
        return None
    starts = tuple(plane.ctypes.data - memory.ctypes.data for plane in planes)
    placed = _placement(format, frame.size, tuple(plane.strides[0] for plane in planes), starts, {})
    dump = Dump(memory, len(memory), partial=True)
    return StatedLayout(dump, format, frame.size, placed, format != frame.format)


def rivals_of(stated: StatedLayout) -> tuple[FixedOptions, Geometry]:
    """What to search, which is its size in its own and the common formats; and its own geometry."""
    format, alone = stated.format, family_of(stated.format)
    known = () if stated.first_plane_only else all_families()
    family = next((each for each in known if each.key == alone.key), alone)
    if format not in family.formats:
        family = family._replace(formats=(*family.formats, format))
    families = (family, *(each for each in known if each.key != alone.key and family_odds(each) > -2.5))
    geometry, given = _geometry(stated, family), {"format": format} if stated.first_plane_only else {}
    offset = 0 if stated.dump.partial else geometry.offset or None
    return FixedOptions(given, families, stated.size, None, offset, None), geometry


def _geometry(stated: StatedLayout, family: Family) -> Geometry:
    layout, offset = stated.layout, stated.options.get("offset", 0)
    strides, steps = zip(*(span.strides for span in layout.spans), strict=True)
    starts, rows = tuple(span.start for span in layout.spans), stated.options.get("rows", stated.size[1])
    storage = Storage(family, strides, steps if max(steps) > stated.format.word.itemsize else None)
    if tuple(storage.bounds(rows)[:-1]) != starts:
        storage = storage._replace(fixed_starts=starts)
    frame_bytes = stated.options.get("frame_bytes", layout.stored)
    frames = 1 if stated.dump.partial else (stated.dump.length - offset - layout.needs) // frame_bytes + 1
    return Geometry(0.0, 0.0, storage, rows, offset, frame_bytes, frames)


def _better_reading(stated: StatedLayout) -> ScoredReading | None:
    format, dump, (fixed, geometry) = stated.format, stated.dump, rivals_of(stated)
    family = geometry.storage.family
    result = search(dump, fixed, [geometry])
    if result.flat or not result.readings:
        return None

    in_words = max(plain_strides(format, stated.size[0]))

    def score(reading: ScoredReading) -> float:
        same_format = reading.geometry.storage.family == family and _same_order(reading.format, format)
        reordered = reading.geometry == geometry and reading.format.model == format.model == "yuv"
        agrees = _SAME_FORMAT if same_format else _OTHER_ORDER * reordered
        agrees += _SAME_SIZE * (reading.extent.size == stated.size)
        if same_format and reading.geometry.storage.strides == in_words != geometry.storage.strides:
            agrees += _WHOLE_WORDS
        return reading.odds + agrees + _alignment(reading, format)

    found = result.readings
    own = [each for each in found if each.geometry == geometry and _same_order(each.format, format)]
    if found[0].odds < _DOUBTFUL or max(found, key=score).geometry != geometry:
        any_size = replace(fixed, size=None, families=(family,) if dump.partial else fixed.families)
        # Showing less than is stored is no fault, so another size counts only if it moves something.
        others = (each for each in search(dump, any_size).readings if each.extent.size != stated.size)
        found = found + [each for each in others if _places(each.geometry, dump) != _places(geometry, dump)]
    if dump.partial:  # where the bytes stop says nothing of the height
        found = [each for each in found if each.extent.size == stated.size or _is_narrower(each, stated)]
        # Interleaved chroma also reads as U alone with gaps, if V is taken to lie past the end.
        steps = geometry.storage.pixel_strides
        found = [each for each in found if each.geometry.storage.pixel_strides == steps]
    best = max(found, key=score)
    if best.odds < _LEAST or not own or score(best) < max(map(score, own)) + _FAR_BETTER:
        return None
    # The order of U and V, and the depth, are for other checks to judge.
    alike = [r for r in found if (r.geometry, r.extent) == (best.geometry, best.extent)]
    alike = [r for r in alike if _same_order(r.format, best.format)]
    return max(alike, key=lambda r: (r.format == format, _u_first(r.format) == _u_first(format), r.odds))


def _alignment(reading: ScoredReading, stated: PixelFormat) -> float:
    """More odds for rows that line up, and for color on its luma: the plainest signs of a right layout."""
    geometry, _, color = reading.clues
    on_luma = color.get("rgb: shared slopes" if stated.model == "rgb" else "yuv: shared edges", 0.0)
    return _ALIGNED * (min(1.0, geometry["gain"]) + on_luma)


def _is_narrower(reading: ScoredReading, stated: StatedLayout) -> bool:
    """Whether its rows are too short for the stated width, at the stated height or one that chroma shows."""
    strides, height = reading.geometry.storage.strides, reading.extent.size[1]
    return strides[0] < stated.format.planes[0].row_bytes(stated.size[0]) and (
        len(strides) > 1 or height == stated.size[1]
    )


def _places(geometry: Geometry, dump: Dump) -> tuple[Any, ...]:
    storage, frames = geometry.storage, None if dump.partial else (geometry.offset, geometry.frame_bytes)
    return storage.family, storage.strides, storage.bounds(geometry.rows)[:-1], frames


def _same_order(one: PixelFormat, other: PixelFormat) -> bool:
    """Whether luma, or green, is in the same word of a pixel in both."""
    if one.model != other.model or one.model in ("gray", "bayer"):
        return one.model == other.model
    first, second = (f.components[f.model == "rgb"].places[0][0] for f in (one, other))
    return first == second


def _u_first(format: PixelFormat) -> bool:
    return format.model != "yuv" or format.components[1][1:] < format.components[2][1:]


def _placement(
    format: PixelFormat, size: Size, strides: tuple[int, ...], starts: tuple[int, ...], given: dict[str, Any]
) -> dict[str, Any]:
    """The fewest changes to the `given` options that put the planes there. None takes an option away."""
    stored_rows = starts[1] // strides[0] if len(starts) > 1 else None
    placings: tuple[dict[str, Any], ...] = (
        {},
        {"rows": stored_rows},
        {"rows": None},
        {"plane_offsets": starts},
    )
    stridings: tuple[dict[str, Any], ...] = ({}, {"strides": strides[0]}, {"strides": strides})
    for placing, striding in product(placings, stridings):
        try:
            spans = buffer_layout(format, size, **only(given | striding | placing, IN_FRAME)).spans
        except FrameError:
            continue
        if [(span.strides[0], span.start) for span in spans] == list(zip(strides, starts, strict=True)):
            return striding | placing
    return {"strides": strides, "rows": None, "plane_offsets": starts}


def _fix(stated: StatedLayout, better: ScoredReading) -> dict[str, Any]:
    format, size, geometry, given = better.format, better.extent.size, better.geometry, stated.options
    storage = geometry.storage
    fix: dict[str, Any] = {"format": format.name} if format != stated.format else {}
    if size != stated.size:
        fix["size"] = size
    if size[0] != stated.size[0] and stated.layout.spans[0].strides[0] != storage.strides[0]:
        fix["strides"] = storage.strides[0]  # the frame may have been given a stride that it does not show
    stated_steps = _geometry(stated, family_of(stated.format)).storage.pixel_strides
    if storage.pixel_strides != stated_steps or ("format" in fix and "pixel_strides" in given):
        fix["pixel_strides"] = storage.pixel_strides
    starts = tuple(span.start for span in layout_of(geometry, size).spans)
    fix |= _placement(format, size, storage.strides, starts, given | fix)
    if not stated.dump.partial:
        if geometry.offset != given.get("offset", 0):
            fix["offset"] = geometry.offset
        stored = buffer_layout(format, size, **only(given | fix, IN_FRAME)).stored
        if geometry.frame_bytes != given.get("frame_bytes", stored) and (fix or geometry.frames > 1):
            padded_rows = len(starts) == 1 and geometry.frame_bytes == geometry.rows * storage.strides[0]
            in_rows = padded_rows and "frame_bytes" not in given
            fix |= {"rows": geometry.rows} if in_rows else {"frame_bytes": geometry.frame_bytes}
    return fix


def _cause(stated: StatedLayout, better: ScoredReading) -> tuple[str, str]:
    """The fault's name, and what is wrong in words."""
    was, format, geometry, size = stated.format, better.format, better.geometry, better.extent.size
    if format != was:
        if was.model == format.model == "yuv" and len(was.planes) != len(format.planes):
            if len(was.planes) < len(format.planes):
                ghosts = "so green and magenta ghosts appear"
                return "planar-as-interleaved", f"Separate planes are read as interleaved samples, {ghosts}"
            stripes = "so the color is striped and misplaced"
            return "interleaved-as-planar", f"Interleaved samples are read as separate planes, {stripes}"
        if family_of(format).key == family_of(was).key:
            return "packing", "The bytes of each pixel are in another order, so the colors are wrong"
        return "format", f"The bytes look far more like {format} than {was}"
    before, after = stated.layout.spans, layout_of(geometry, size).spans
    for index, (old, new) in enumerate(zip(before, after, strict=True)):
        if old.strides != new.strides:
            apart = f"resemble each other {new.strides[0]:,} bytes apart, not {old.strides[0]:,}"
            if index:
                return "stride", f"Rows of {format.plane_name(index).upper()} {apart}, so the color slants"
            return "stride", f"Rows {apart}, so the picture slants"
    if size != stated.size:
        return "size", "The picture is {}x{}, not {}x{}".format(*size, *stated.size)
    if geometry.offset != stated.options.get("offset", 0):
        return "header", f"The picture starts {geometry.offset:,} bytes into the file, so it is shifted"
    for index, (old, new) in enumerate(zip(before, after, strict=True)):
        if old.start != new.start:
            name = format.plane_name(index).upper()
            return "rows", f"{name} starts at byte {new.start:,}, not {old.start:,}, so the color is shifted"
    return (
        "frame-length",
        f"Frames are {geometry.frame_bytes:,} bytes apart, so all but the first are shifted",
    )
