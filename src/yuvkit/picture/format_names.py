"""Finding a pixel format by any of its names, and the variants that read the same memory another way."""

from dataclasses import replace
from functools import cache, lru_cache

from yuvkit.errors import FormatError
from yuvkit.options import squash
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import Component, PixelFormat

_BY_NAME = {squash(name): row for row in FORMATS for name in (row.name, *row.aliases)}
_C_PREFIXES = ("v4l2pixfmt", "avpixfmt", "gstvideoformat")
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
    """The format of that name. A suffix of ':vu' swaps U and V, as in 'p010:vu'."""
    if isinstance(name, PixelFormat):
        return name
    if not isinstance(name, str):
        raise FormatError(f"the pixel format must be a name such as 'nv12', got {name!r}")
    if name.lower().endswith(":vu") and (row := known_format(name[:-3])):
        return with_uv_swapped(row)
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


@cache
def with_uv_swapped(format: PixelFormat) -> PixelFormat:
    """The format that reads U where `format` reads V: a row of the table if there is one."""
    if format.model != "yuv":
        raise FormatError(f"{format} has no U and V to swap; only Y'CbCr formats do")
    y, u, v, *alpha = format.components
    components = (y, v._replace(name="u"), u._replace(name="v"), *alpha)
    for row in FORMATS:
        if replace(format, name=row.name, aliases=row.aliases, components=components) == row:
            return row
    return replace(format, name=f"{format.name}:vu", aliases=(), components=components)


@cache
def with_one_component(format: PixelFormat, name: str) -> PixelFormat:
    """The gray format that reads one component of `format`, at the picture's full size."""
    component = find_component(format, name)
    return replace(
        format, name=f"{format.name}:{component.name}", aliases=(), components=(component._replace(name="y"),)
    )
