"""Finding a pixel format by any of its names, and the variants that read the same memory another way."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from yuvkit.errors import FormatError
from yuvkit.options import squash
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import Component, PixelFormat

_BY_NAME = {squash(name): row for row in FORMATS for name in (row.name, *row.aliases)}
_C_PREFIXES = ("v4l2pixfmt", "avpixfmt", "gstvideoformat")
_SAMPLE_TYPE = re.compile(r"(f(?:16|32|64)|[su](?:8|16|32))(le|be)?")
_AMBIGUOUS = {
    "yuv420sp": "nv12 (U first) or nv21 (V first, as on Android)",
    "yuv422sp": "nv16 (U first) or nv61 (V first)",
    "yuv444sp": "nv24 (U first) or nv42 (V first)",
    "rgb32": "bgra (in FFmpeg) or argb (in V4L2)",
    "bgr32": "rgba (in FFmpeg) or bgra (in V4L2)",
}


@lru_cache(maxsize=256)
def known_format(name: str) -> PixelFormat | None:
    """The row of that name, or None. A name that could mean two rows is an error that asks which."""
    key = squash(name)
    for prefix in _C_PREFIXES:
        key = key.removeprefix(prefix)
    if key in _AMBIGUOUS:
        raise FormatError(f"the format name {name!r} can mean {_AMBIGUOUS[key]}; name the one you have")
    return _BY_NAME.get(key)


def find_format(name: "str | PixelFormat") -> PixelFormat:
    """The format of that name. 'p010:vu' has U and V swapped, and 'bgr24:f32' another sample type."""
    if isinstance(name, PixelFormat):
        return name
    if not isinstance(name, str):
        raise FormatError(f"the pixel format must be a name such as 'nv12', got {name!r}")
    stem, _, variant = name.lower().rpartition(":")
    if variant == "vu" and (row := known_format(stem)):
        return with_uv_swapped(row)
    if (typed := _SAMPLE_TYPE.fullmatch(variant)) and (row := known_format(stem)):
        kind, bits = typed[1][0].replace("s", "i"), int(typed[1][1:])
        return with_sample_type(row, np.dtype(f"{'>' if typed[2] == 'be' else '<'}{kind}{bits // 8}"))
    if row := known_format(name):
        return row
    from difflib import SequenceMatcher

    likeness = {key: SequenceMatcher(None, squash(name[:40]), key).ratio() for key in _BY_NAME}
    nearest = sorted(likeness, key=lambda key: -likeness[key])[:3]  # ties go to the table's commoner rows
    close = dict.fromkeys(_BY_NAME[key].name for key in nearest if likeness[key] >= 0.6)
    hint = f"did you mean {' or '.join(close)}? " if close else ""
    raise FormatError(f"unknown pixel format {name!r}; {hint}`yuvkit formats` lists them all")


def find_component(format: PixelFormat, name: str) -> Component:
    for component in format.components:
        if isinstance(name, str) and component.name == name.lower():
            return component
    names = ", ".join(component.name for component in format.components)
    raise FormatError(f"{format} has no component {name!r}; it has {names}")


def variant_of(format: PixelFormat, suffix: str, **changes: Any) -> PixelFormat:
    """`format` with these fields changed: a row of the table if there is one, or else named by `suffix`."""
    changed = replace(format, name=f"{format.name}:{suffix}", aliases=(), **changes)
    alike = (row for row in FORMATS if row.components == changed.components)
    return next((row for row in alike if replace(changed, name=row.name) == row), changed)


@cache
def with_uv_swapped(format: PixelFormat) -> PixelFormat:
    """The format that reads U where `format` reads V: a row of the table if there is one."""
    if format.model != "yuv":
        raise FormatError(f"{format} has no U and V to swap; only Y'CbCr formats do")
    y, u, v, *alpha = format.components
    return variant_of(format, "vu", components=(y, v._replace(name="u"), u._replace(name="v"), *alpha))


@cache
def with_sample_type(format: PixelFormat, word: np.dtype[Any]) -> PixelFormat:
    """The gray or RGB format whose channels lie as those of `format` do, each in one such word."""
    old, new = 8 * format.word.itemsize, 8 * word.itemsize
    if format.model == "yuv" or any(c.depth != old for c in format.components):
        raise FormatError(
            f"{format} cannot hold {word.name} samples; name a channel order such as 'gray', 'rgb' or 'bgra'"
        )
    limits = (0, 1) if word.kind == "f" else (int(np.iinfo(word).min), int(np.iinfo(word).max))
    return variant_of(
        replace(format, name=format.name.partition(":")[0]),
        f"{word.kind.replace('i', 's')}{new}{'be' if word.str[0] == '>' else ''}",
        word=word,
        planes=tuple(plane._replace(bits=plane.bits // old * new) for plane in format.planes),
        components=tuple(component._replace(depth=new) for component in format.components),
        limits=None if word.kind == "u" and new <= 16 else limits,
    )


@cache
def with_one_component(format: PixelFormat, name: str) -> PixelFormat:
    """The gray format that reads one component of `format`, at the picture's full size."""
    component = find_component(format, name)
    return replace(
        format, name=f"{format.name}:{component.name}", aliases=(), components=(component._replace(name="y"),)
    )
