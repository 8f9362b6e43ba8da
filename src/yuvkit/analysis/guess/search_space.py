"""What the search may consider: the format table grouped into families, less what the caller holds fixed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from yuvkit.errors import ArgumentTypeError, FrameError, OptionError
from yuvkit.options import integer
from yuvkit.picture.format_names import ALL_FORMATS, find_format
from yuvkit.picture.layout import IN_FRAME, LayoutOptions, buffer_layout
from yuvkit.picture.pixel_format import Component, PixelFormat, Size, Unpacking
from yuvkit.picture.spec import MAX_SIDE, FrameOptions, describe
from yuvkit.sources.description import check_options

_NAMES = (
    "format",
    "size",
    *LayoutOptions.__annotations__,
    "frame_bytes",
    "fps",
    *FrameOptions.__annotations__,
)
# The formats that are tried unasked. Each one more costs time, and draws some wrong answers.
_UNASKED = re.compile(
    r"""yuv4(20|22|44)p(\d+(le|be|msble))? | yuva4..p(1[06]le)? | yuv4(10|11|40)p | yvu410p | yv(12|16|24)
    | nv(12|21|16|61|24|42|15) | [yuv]{4}422 | p[024]1[026](le|be|lsb) | y21[026]le | v210 | xv30le
    | ayuv | vuy[ax] | gray(\d\d?[lb]e)? | ya8 | gbrp(\d+[lb]e)? | gbrap | [rgba0]{4}
    | (rgb|bgr)(24|48le|5[56]5le) | rgb(48|5[56]5)be | rgba64le | x2(rgb|bgr)10le
    | bayer_[rgb]{4}(8|\d\dle) | (s[rgb]{4}|y)1[024]p | (bayer..|mono)1[02]p(acked)?""",
    re.VERBOSE,
)
_PER_PLANE = ("strides", "plane_offsets", "pixel_strides")


class WordLayout(NamedTuple):
    """How the words of a plane repeat along a row, whichever component each one holds."""

    word: np.dtype[Any]
    words: int
    paired: bool = False  # every second word is luma, as in YUYV
    fields: tuple[Component, ...] = ()  # where samples share words
    lines: int = 1  # rows in one repeat: two in a Bayer mosaic
    unpacking: Unpacking | None = None  # where a decoder takes the samples out of the bytes

    @property
    def length(self) -> int:
        """Bytes in one repeat."""
        return self.words * self.word.itemsize


class Family(NamedTuple):
    """Formats that differ only in the order and depth of their components: I420 and YV12, say."""

    packings: tuple[WordLayout, ...]  # one for each plane
    formats: tuple[PixelFormat, ...]

    @property
    def shape(self) -> PixelFormat:
        """Any member, for the sizes of its planes."""
        return self.formats[0]

    @property
    def key(self) -> tuple[Any, ...]:
        """What its members have in common."""
        return self.packings, self.shape.planes

    @property
    def lines(self) -> int:
        return self.packings[0].lines

    def width(self, plane: int, row_bytes: int) -> int:
        """The most pixels that fit in so many bytes of a row."""
        bits, pixels, _ = self.shape.planes[plane]
        return row_bytes * 8 // bits * pixels


def _packing(format: PixelFormat, plane: int) -> WordLayout:
    lines = 2 if format.mosaic else 1
    if decoder := format.decoder:
        shared = next(
            row.decoder for row in ALL_FORMATS if row.decoder and row.decoder.packings == decoder.packings
        )
        return WordLayout(format.word, decoder.packings[0].length, lines=lines, unpacking=shared)
    if format.mosaic:
        return WordLayout(format.word, 2, lines=2)
    parts = sorted((c for c in format.components if c.plane == plane), key=lambda c: c.places)
    words = max(part.step for part in parts)
    if parts[0].bit_packed or len({part.places[0][0] for part in parts}) < len(parts):
        return WordLayout(format.word, words, fields=tuple(part._replace(name="") for part in parts))
    return WordLayout(format.word, words, paired=any(part.step < words for part in parts))


def is_searched(format: PixelFormat) -> bool:
    """Whether the search can read the format: unsigned samples in plain rows, or a sensor's packed ones."""
    if format.decoder:
        return len(format.components) == 1 and format.depth > 8 and format.width_multiple > 1
    return not format.limits and format.word.itemsize <= 4


def is_tiled(format: PixelFormat) -> bool:
    """Whether `tiles.py` can read it."""
    return format.decoder is not None and bool(format.tiles) and not format.decoder.packings


def family_of(format: PixelFormat) -> Family:
    """The family that holds `format` alone."""
    return Family(tuple(_packing(format, plane) for plane in range(len(format.planes))), (format,))


@cache
def all_families() -> tuple[Family, ...]:
    groups: dict[Any, list[PixelFormat]] = {}
    for format in ALL_FORMATS:
        if _UNASKED.fullmatch(format.name) and is_searched(format):
            groups.setdefault(family_of(format).key, []).append(format)
    return tuple(Family(packings, tuple(formats)) for (packings, _), formats in groups.items())


@dataclass(frozen=True, slots=True)
class FixedOptions:
    """None stands for what is still to be guessed."""

    options: dict[str, Any]  # as given
    families: tuple[Family, ...]  # those that can take them; none for a tiled format
    size: Size | None
    rows: int | None
    offset: int | None
    frame_bytes: int | None

    def per_plane(self) -> dict[str, Any]:
        return {name: self.options[name] for name in _PER_PLANE if name in self.options}


def check_fixed(given: Mapping[str, Any]) -> FixedOptions:
    if unknown := given.keys() - _NAMES:
        raise ArgumentTypeError(f"guess has no option {min(unknown)!r}; it takes {', '.join(_NAMES)}")
    options = check_options(given)

    def count(name: str, least: int, most: int = 1 << 48) -> int | None:
        if name in options and integer(name, options[name], least) > most:
            raise OptionError(f"{name} must be at most {most:,}, got {options[name]}")
        return int(options[name]) if name in options else None

    size = options.get("size")
    rows, offset, frame_bytes = count("rows", 1, 2 * MAX_SIDE), count("offset", 0), count("frame_bytes", 1)
    looks: Any = {name: options[name] for name in FrameOptions.__annotations__.keys() & options.keys()}
    for name in ("time", "crop"):  # a crop is checked against each size that is found
        looks.pop(name, None)
    format = find_format(options["format"]) if "format" in options else None
    if format and is_tiled(format) and not options.keys() & {*IN_FRAME, "offset", "frame_bytes"}:
        describe(format, size or (2, 2), **looks)
        return FixedOptions(options, (), size, None, None, None)
    if format and not is_searched(format):
        raise OptionError(
            f"{format} cannot be guessed{' with those options' * is_tiled(format)}; give its layout"
        )
    if "align" in options:
        raise OptionError("guess finds the strides itself; leave out align=, or pass strides=")
    families = (family_of(format),) if format else all_families()
    if not format and looks.keys() & {"black_level", "white_balance"}:
        families = tuple(family for family in families if family.shape.mosaic)
    describe(families[0].shape, (4, 2), **looks)
    per_plane = {name: options[name] for name in _PER_PLANE if name in options}
    able, refusals = [], []
    for family in families:
        try:
            buffer_layout(family.shape, size or (1, 1), rows=rows, **per_plane)
        except FrameError as refusal:
            refusals.append(refusal)
        else:
            able.append(family)
    if not able:
        raise refusals[0]
    return FixedOptions(options, tuple(able), size, rows, offset, frame_bytes)
