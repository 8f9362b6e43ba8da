"""Finding a pixel format by any of its names, and the variants that read the same memory another way."""

import re
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from yuvkit.errors import FormatError, Notice, OptionError
from yuvkit.options import integer, squash
from yuvkit.picture.decoded_formats import DECODED_FORMATS
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import Component, PixelFormat
from yuvkit.picture.vendor_names import AMBIGUOUS, OTHER_MEANINGS, REFUSED, SYSTEMS, System

FormatName = str | int | bytes | PixelFormat  # an integer or bytes is a FourCC
Meanings = dict[str, str]  # a row's name, for each system that has the name in question

ALL_FORMATS = FORMATS + DECODED_FORMATS

# The keys are as `squash` gives them.
_BY_NAME = {name.replace("_", ""): row for row in ALL_FORMATS for name in (row.name, *row.aliases)}
_SAMPLE_TYPE = r"(f(?:16|32|64)|[su](?:8|16|32))(le|be)?"


@cache
def entries_of(system: System) -> tuple[tuple[str, str, str], ...]:
    """Each name, with its FourCC if it has one, and its row."""
    parts = re.findall(r"(\w+)(?:/(\S+))?=(\S+)", system.entries)
    return tuple((name, fourcc.replace("_", " "), row) for name, fourcc, row in parts)


@cache
def _indexes() -> tuple[dict[str, Meanings], dict[str, Meanings]]:
    """The systems' bare names and FourCCs without their case, and the FourCCs with it."""
    names: dict[str, Meanings] = {}
    fourccs: dict[str, Meanings] = {}
    for system in (system for system in SYSTEMS if system.bare):
        for name, fourcc, row in entries_of(system):
            names.setdefault(squash(name), {})[system.title] = row
            if fourcc:
                fourccs.setdefault(fourcc, {})[system.title] = row
                names.setdefault(squash(fourcc), {})[f"{system.title}, as {fourcc.strip()}"] = row
    return names, fourccs


def _one_meaning(name: object, meanings: Meanings) -> PixelFormat:
    rows = {_variant(row): title for title, row in reversed(meanings.items())}
    if len(rows) > 1:
        choices = " or ".join(f"{row} (in {title})" for row, title in reversed(rows.items()))
        raise FormatError(f"the format name {name!r} can mean {choices}; name the one you have")
    return next(iter(rows))


@lru_cache(maxsize=256)
def known_format(name: str) -> PixelFormat | None:
    """The row of that name, or None. One with two meanings, or of a format that is not read, is an error."""
    key = squash(name)
    for system in SYSTEMS:
        if prefix := next(filter(key.startswith, system.prefixes), None):
            key = key.removeprefix(prefix)
            if row := next((row for each, _, row in entries_of(system) if squash(each) == key), None):
                return _variant(row)
            if system.shares_names and key in _BY_NAME:
                return _BY_NAME[key]
            break
    else:
        if key in _BY_NAME:
            return _BY_NAME[key]
        if key not in AMBIGUOUS and (meanings := _indexes()[0].get(key)):
            told_by_case = name not in (name.lower(), name.upper()) and _indexes()[1].get(name)  # pGAA, pgAA
            return _one_meaning(name, told_by_case or meanings)
    if key in AMBIGUOUS:
        raise FormatError(f"the format name {name!r} can mean {AMBIGUOUS[key]}; name the one you have")
    if key in REFUSED:
        raise FormatError(f"the format {name!r} cannot be read: it {REFUSED[key]}")
    return None


def is_own_name(name: str) -> bool:
    """Whether a row has this name, rather than only a system's table."""
    return squash(name) in _BY_NAME


def ffmpeg_format(name: str) -> PixelFormat | None:
    """The row of one of FFmpeg's or PyAV's names, if there is one."""
    with suppress(FormatError):
        return known_format(f"AV_PIX_FMT_{name}")
    return None


def other_meaning(name: str) -> str | None:
    """A sentence for a name that a much-used system means another format by."""
    if (other := OTHER_MEANINGS.get(squash(name))) is None:
        return None
    return f"{name!r} is read as {known_format(name)}, but {other} by it; name the format that you mean."


def find_format(name: FormatName) -> PixelFormat:
    """The format of that name. 'p010:vu' has U and V swapped, and 'bgr24:f32' another sample type."""
    if isinstance(name, PixelFormat):
        return name
    if not isinstance(name, str):
        return _by_fourcc(name)
    if sentence := other_meaning(name):
        warnings.warn(sentence, Notice, stacklevel=1)
    return _variant(name)


def _variant(name: str) -> PixelFormat:
    stem, _, variant = name.rpartition(":")
    if variant.lower() == "vu" and stem:
        return with_uv_swapped(_row(stem))
    if stem and (typed := re.fullmatch(_SAMPLE_TYPE, variant.lower())):
        kind, bits = typed[1][0].replace("s", "i"), int(typed[1][1:])
        return with_sample_type(_row(stem), np.dtype(f"{'>' if typed[2] == 'be' else '<'}{kind}{bits // 8}"))
    return _row(name)


def _row(name: str) -> PixelFormat:
    if row := known_format(name):
        return row
    from difflib import SequenceMatcher

    likeness = {key: SequenceMatcher(None, squash(name[:40]), key).ratio() for key in _BY_NAME}
    nearest = sorted(likeness, key=lambda key: -likeness[key])[:3]  # ties go to the table's commoner rows
    close = dict.fromkeys(_BY_NAME[key].name for key in nearest if likeness[key] >= 0.6)
    hint = f"did you mean {' or '.join(close)}? " if close else ""
    raise FormatError(f"unknown pixel format {name!r}; {hint}`yuvkit formats` lists them all")


def _by_fourcc(value: Any) -> PixelFormat:
    """Four bytes, or the little-endian integer that they make, whose top bit marks a big-endian format."""
    code = b""
    with suppress(OptionError, OverflowError):
        code = (
            bytes(value)
            if isinstance(value, bytes | bytearray)
            else integer("", value).to_bytes(4, "little", signed=value < 0)
        )
    text = (code[:3] + bytes(byte & 127 for byte in code[3:])).decode("latin-1")
    if not re.fullmatch("[A-Za-z0-9 ]{4}", text):
        raise FormatError(f"the pixel format must be a name such as 'nv12', or a FourCC, got {value!r}")
    text += "^" * (code[3] >> 7)
    if meanings := _indexes()[1].get(text):
        return _one_meaning(text, meanings)
    return _row(text)


def find_component(format: PixelFormat, name: str) -> Component:
    for component in format.components:
        if isinstance(name, str) and component.name == name.lower():
            return component
    names = ", ".join(component.name for component in format.components)
    raise FormatError(f"{format} has no component {name!r}; it has {names}")


def variant_of(format: PixelFormat, suffix: str, **changes: Any) -> PixelFormat:
    """`format` with these fields changed: a row of the table if there is one, or else named by `suffix`."""
    changed = replace(format, name=f"{format.name}:{suffix}", aliases=(), **changes)
    alike = (row for row in ALL_FORMATS if row.components == changed.components)
    return next((row for row in alike if replace(changed, name=row.name) == row), changed)


@cache
def with_uv_swapped(format: PixelFormat) -> PixelFormat:
    """The format that reads U where `format` reads V: a row of the table if there is one."""
    if format.model != "yuv":
        raise FormatError(f"{format} has no U and V to swap; only Y'CbCr formats do")
    if decoder := format.decoder:
        return variant_of(format, "vu", decoder=decoder._replace(format=with_uv_swapped(decoder.format)))
    y, u, v, *alpha = format.components
    return variant_of(format, "vu", components=(y, v._replace(name="u"), u._replace(name="v"), *alpha))


@cache
def with_sample_type(format: PixelFormat, word: np.dtype[Any]) -> PixelFormat:
    """The gray or RGB format whose channels lie as those of `format` do, each in one such word."""
    fill_words = all(c.depth == 8 * format.word.itemsize for c in format.components)
    if format.model not in ("gray", "rgb") or not fill_words:
        raise FormatError(
            f"{format} cannot hold {word.name} samples; name a channel order such as 'gray', 'rgb' or 'bgra'"
        )
    suffix = f"{word.kind.replace('i', 's')}{8 * word.itemsize}{'be' if word.str[0] == '>' else ''}"
    return variant_of(format.in_words_of(word, name=format.name.partition(":")[0]), suffix)


@cache
def with_one_component(format: PixelFormat, name: str) -> PixelFormat:
    """The gray format that reads one component of `format`, at the picture's full size."""
    component = find_component(format, name)
    gray = (component._replace(name="y"),)
    return replace(format, name=f"{format.name}:{component.name}", aliases=(), components=gray, mosaic=None)
