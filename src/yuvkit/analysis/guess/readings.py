"""From a geometry to whole descriptions: how much of each plane shows, and in which format."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from yuvkit.analysis.guess.clues import Clues, weigh
from yuvkit.analysis.guess.color import Sampler, color_clues, is_colorless
from yuvkit.analysis.guess.extents import Extent, Measurer
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.priors import family_odds, format_odds
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.analysis.guess.texture import Texture
from yuvkit.analysis.naturalness import spans_full_range
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import with_uv_swapped
from yuvkit.picture.layout import Layout, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import check_size

_EXTENTS = 5


class Reading(NamedTuple):
    odds: float
    geometry: Geometry
    extent: Extent
    format: PixelFormat
    full_range: bool
    colorless: bool
    clues: tuple[Clues, Clues, Clues]  # to the geometry, the extent and the format


def layout_of(geometry: Geometry, size: Size, offset: int = 0) -> Layout:
    storage = geometry.storage
    starts = tuple(storage.bounds(geometry.rows)[:-1])
    return buffer_layout(
        storage.family.shape, size, storage.strides, geometry.rows, offset, starts, storage.pixel_strides
    )


def readings(
    texture: Texture, geometry: Geometry, clues: Clues, fixed: Fixed, measurer: Measurer
) -> Iterator[Reading]:
    """`clues` are those to the geometry."""
    dump, family = texture.dump, geometry.storage.family
    start = _busiest_frame(texture, geometry)
    extents = measurer.extents(geometry, start)
    fitting = (extent for extent in extents if _fits(geometry, extent.size, dump.length))
    if not (likely := list(islice(fitting, _EXTENTS))):
        return
    likely += islice((extent for extent in fitting if extent.size[1] == geometry.rows), 1)
    odds = [weigh(clues) + weigh(extent.clues) for extent in likely]
    size = likely[0].size
    sampler = Sampler(dump, family.shape, size, layout_of(geometry, size, start))
    formats = {format: format_odds(format) for format in family.formats}
    if "format" not in fixed.options:
        swapped = {with_uv_swapped(f): prior - 3 for f, prior in formats.items() if f.model == "yuv"}
        formats |= {format: prior for format, prior in swapped.items() if format not in formats}
    for format, prior in formats.items():
        if (color := color_clues(sampler, format)) is None:
            continue
        color["prior: format"] = prior - family_odds(family)
        color_odds = weigh(color)
        full_range = format.model == "yuv" and spans_full_range(sampler.samples(format.color[0]).level)
        colorless = is_colorless(sampler, format)
        for extent, so_far in zip(likely, odds, strict=True):
            found = (clues, extent.clues, color)
            yield Reading(so_far + color_odds, geometry, extent, format, full_range, colorless, found)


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
