"""From a geometry to whole descriptions: how much of each plane shows, and in which format."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.color import Sampler, color_odds
from yuvkit.analysis.guess.dump import MOST_AT_ONCE, Bytes
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.padding import End, column_ends, row_ends
from yuvkit.analysis.guess.priors import format_odds, padding_odds, side_odds, size_odds
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.analysis.guess.texture import Texture
from yuvkit.analysis.naturalness import spans_full_range
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import with_uv_swapped
from yuvkit.picture.layout import Layout, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import check_size


class Extent(NamedTuple):
    odds: float
    size: Size
    column_filling: str = ""
    row_filling: str = ""


class Reading(NamedTuple):
    odds: float
    geometry: Geometry
    extent: Extent
    format: PixelFormat
    full_range: bool
    colorless: bool


def layout_of(geometry: Geometry, size: Size, offset: int = 0) -> Layout:
    storage = geometry.storage
    starts = tuple(storage.bounds(geometry.rows)[:-1])
    return buffer_layout(
        storage.family.shape, size, storage.strides, geometry.rows, offset, starts, storage.pixel_strides
    )


def readings(texture: Texture, geometry: Geometry, fixed: Fixed) -> Iterator[Reading]:
    dump, family = texture.dump, geometry.storage.family
    start = _busiest_frame(texture, geometry)
    extents = [Extent(0.0, fixed.size)] if fixed.size else _extents(texture, geometry, start)
    extents = [extent for extent in extents if _fits(geometry, extent.size, dump.length)][:2]
    if not extents:
        return
    size = extents[0].size
    sampler = Sampler(dump, family.shape, size, layout_of(geometry, size, start))
    formats = list(family.formats)
    if "format" not in fixed.options:
        formats += [with_uv_swapped(format) for format in formats if format.model == "yuv"]
    for format in dict.fromkeys(formats):
        odds = geometry.odds + color_odds(sampler, format)
        odds += format_odds(format if format in family.formats else with_uv_swapped(format))
        odds -= 3.0 * (format not in family.formats)
        levels = [sampler.samples(part).level for part in format.color] if format.model == "yuv" else []
        full_range = bool(levels) and spans_full_range(levels[0])
        colorless = bool(levels) and all(
            np.ptp(level) < 1 and abs(level[0] - 128) < 2 for level in levels[1:]
        )
        for extent in extents:
            yield Reading(odds + extent.odds, geometry, extent, format, full_range, colorless)


def _fits(geometry: Geometry, size: Size, length: int) -> bool:
    try:
        needs = layout_of(geometry, check_size(size)).needs
    except FrameError:
        return False
    return needs <= min(geometry.frame_bytes, length - geometry.offset)


def _busiest_frame(texture: Texture, geometry: Geometry) -> int:
    """The start of a frame with plenty of detail, since clips often open in black."""
    numbers = (texture.starts[texture.detailed] - geometry.offset) // geometry.frame_bytes
    numbers = numbers[(numbers >= 0) & (numbers < geometry.frames)]
    return geometry.offset + geometry.frame_bytes * int(numbers[len(numbers) // 3] if len(numbers) else 0)


def _extents(texture: Texture, geometry: Geometry, start: int) -> list[Extent]:
    """The likeliest sizes, best first."""
    storage, family = geometry.storage, geometry.storage.family
    pitch, rows, step = storage.strides[0], geometry.rows, family.patterns[0].length
    if pitch * rows > MOST_AT_ONCE or pitch < step:
        return [Extent(0.0, (family.width(0, pitch), rows))]
    plane = texture.dump.read(start, pitch * rows).reshape(rows, pitch)
    widths = sorted(_widths(plane, geometry), key=lambda end: -end.odds - side_odds(end.lines))[:40]
    if not widths:
        return []
    groups = max(1, min(pitch, family.shape.planes[0].row_bytes(widths[0].lines)) // step)
    heights = [
        end._replace(odds=end.odds + padding_odds(end.lines, rows)) for end in row_ends(plane, step, groups)
    ]
    heights = sorted(heights + _unseen(rows, 1), key=lambda end: -end.odds - side_odds(end.lines))[:40]
    best: dict[Size, Extent] = {}
    for width in widths:
        for height in heights:
            size = (width.lines, height.lines)
            odds = width.odds + height.odds + size_odds(size)
            if size not in best or odds > best[size].odds:
                best[size] = Extent(odds, size, width.filling, height.filling)
    ranked = sorted(best.values(), reverse=True)
    # Padding that is found tells for the size, but any geometry can have some: it must not tell for that.
    top = ranked[0]
    shift = top.odds - size_odds(top.size) - min(2.0, top.odds - size_odds(top.size))
    return [extent._replace(odds=extent.odds - shift) for extent in ranked]


def _unseen(stored: int, least: int) -> list[End]:
    """Padding that looks like picture, as a decoder's does."""
    return [End(n, padding_odds(n, stored) - 1.5, "") for n in range(stored - 2, max(least, stored - 32), -2)]


def _widths(plane: Bytes, geometry: Geometry) -> Iterator[End]:
    storage, family = geometry.storage, geometry.storage.family
    pitch, first, step = storage.strides[0], family.shape.planes[0], family.patterns[0].length
    steps: Any = storage.pixel_strides or [family.shape.word.itemsize] * len(storage.strides)
    widest = min(
        family.width(index, (stride + gap - 1) // gap * family.shape.word.itemsize)
        for index, (stride, gap) in enumerate(zip(storage.strides, steps, strict=True))
    )
    pixels = max(len(c.places) * family.patterns[0].words // c.step for c in family.shape.components[:1])
    for end in column_ends(plane, step):
        for width in range(end.lines * pixels, (end.lines - 1) * pixels, -1):
            if width <= widest:
                partial = 1.5 * (width % pixels > 0)
                yield End(
                    width, end.odds + padding_odds(first.row_bytes(width), pitch) - partial, end.filling
                )
    if widest < family.width(0, pitch):
        yield End(widest, -5.0, "")
