"""The format table, grouped by what the bytes show before their meaning is known."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import Component, PixelFormat


class Pattern(NamedTuple):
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

    patterns: tuple[Pattern, ...]  # one for each plane
    formats: tuple[PixelFormat, ...]

    @property
    def shape(self) -> PixelFormat:
        """Any member, for the sizes of its planes."""
        return self.formats[0]

    def width(self, plane: int, row_bytes: int) -> int:
        """The most pixels that fit in so many bytes of a row."""
        bits, pixels, _ = self.shape.planes[plane]
        return row_bytes * 8 // bits * pixels


def _pattern(format: PixelFormat, plane: int) -> Pattern:
    parts = sorted((c for c in format.components if c.plane == plane), key=lambda c: c.places)
    words = max(part.step for part in parts)
    if parts[0].bit_packed or len({part.places[0][0] for part in parts}) < len(parts):
        return Pattern(format.word, words, fields=tuple(part._replace(name="") for part in parts))
    return Pattern(format.word, words, paired=any(part.step < words for part in parts))


def family_of(format: PixelFormat) -> Family:
    """The family that holds `format` alone."""
    return Family(tuple(_pattern(format, plane) for plane in range(len(format.planes))), (format,))


@cache
def all_families() -> tuple[Family, ...]:
    groups: dict[Any, list[PixelFormat]] = {}
    for format in FORMATS:
        if not format.jpeg:  # those are other rows with range="full"
            groups.setdefault((family_of(format).patterns, format.planes), []).append(format)
    return tuple(Family(patterns, tuple(formats)) for (patterns, _), formats in groups.items())
