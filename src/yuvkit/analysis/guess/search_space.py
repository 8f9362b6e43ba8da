"""What the search may consider: the format table grouped into families, less what the caller holds fixed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from yuvkit.errors import ArgumentTypeError, FrameError, OptionError
from yuvkit.options import integer
from yuvkit.picture.format_names import find_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.layout import LayoutOptions, buffer_layout
from yuvkit.picture.pixel_format import Component, PixelFormat, Size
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
_PER_PLANE = ("strides", "plane_offsets", "pixel_strides")


class Packing(NamedTuple):
    """How the words of a plane repeat along a row, whichever component each one holds."""

    word: np.dtype[Any]
    words: int
    paired: bool = False  # every second word is luma, as in YUYV
    fields: tuple[Component, ...] = ()  # where samples share words

    @property
    def length(self) -> int:
        """Bytes in one repeat."""
        return self.words * self.word.itemsize


class Family(NamedTuple):
    """Formats that differ only in the order and depth of their components: I420 and YV12, say."""

    packings: tuple[Packing, ...]  # one for each plane
    formats: tuple[PixelFormat, ...]

    @property
    def shape(self) -> PixelFormat:
        """Any member, for the sizes of its planes."""
        return self.formats[0]

    def width(self, plane: int, row_bytes: int) -> int:
        """The most pixels that fit in so many bytes of a row."""
        bits, pixels, _ = self.shape.planes[plane]
        return row_bytes * 8 // bits * pixels


def _packing(format: PixelFormat, plane: int) -> Packing:
    parts = sorted((c for c in format.components if c.plane == plane), key=lambda c: c.places)
    words = max(part.step for part in parts)
    if parts[0].bit_packed or len({part.places[0][0] for part in parts}) < len(parts):
        return Packing(format.word, words, fields=tuple(part._replace(name="") for part in parts))
    return Packing(format.word, words, paired=any(part.step < words for part in parts))


def is_searched(format: PixelFormat) -> bool:
    """Whether the guesser can read the format: whole-number Y'CbCr, RGB or gray samples in plain rows."""
    plain = format.word.kind == "u" and getattr(format, "decoder", None) is None
    return plain and all(part.name in tuple("yuvrgba") for part in format.components)


def family_of(format: PixelFormat) -> Family:
    """The family that holds `format` alone."""
    return Family(tuple(_packing(format, plane) for plane in range(len(format.planes))), (format,))


@cache
def all_families() -> tuple[Family, ...]:
    groups: dict[Any, list[PixelFormat]] = {}
    for format in FORMATS:
        if is_searched(format) and not format.jpeg:  # those are other rows with range="full"
            groups.setdefault((family_of(format).packings, format.planes), []).append(format)
    return tuple(Family(packings, tuple(formats)) for (packings, _), formats in groups.items())


@dataclass(frozen=True, slots=True)
class FixedOptions:
    """None stands for what is still to be guessed."""

    options: dict[str, Any]  # as given
    families: tuple[Family, ...]  # those that can take them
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
    if "format" in options and not is_searched(find_format(options["format"])):
        raise OptionError(f"the layout of {options['format']} cannot be guessed; pass its size instead")
    families = (family_of(find_format(options["format"])),) if "format" in options else all_families()
    describe(families[0].shape, (1, 1), **looks)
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
