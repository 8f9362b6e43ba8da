"""From a geometry to whole descriptions: how much of each plane shows, and in which format."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.color import Sampler, color_odds
from yuvkit.analysis.guess.extents import Extent, Measurer
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.priors import format_odds
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.analysis.guess.texture import Texture
from yuvkit.analysis.naturalness import spans_full_range
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import with_uv_swapped
from yuvkit.picture.layout import Layout, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import check_size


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


def readings(texture: Texture, geometry: Geometry, fixed: Fixed, measurer: Measurer) -> Iterator[Reading]:
    dump, family = texture.dump, geometry.storage.family
    start = _busiest_frame(texture, geometry)
    extents = [Extent(0.0, fixed.size)] if fixed.size else measurer.extents(geometry, start)
    fitting = (extent for extent in extents[:60] if _fits(geometry, extent.size, dump.length))
    if not (likely := list(islice(fitting, 3))):
        return
    size = likely[0].size
    whole = [extent for extent in extents if extent.size == (size[0], geometry.rows) and extent not in likely]
    extents = likely + [extent for extent in whole if _fits(geometry, extent.size, dump.length)]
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
