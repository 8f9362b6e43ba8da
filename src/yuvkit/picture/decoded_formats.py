"""The table of formats that are decoded before they are sampled: mosaics, packed bits, tiles, floats."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from yuvkit.picture.formats import FORMATS, in_fields
from yuvkit.picture.pixel_format import (
    Component,
    Packing,
    PixelFormat,
    Plane,
    Tiles,
    Unpacking,
    divide_up,
    round_up,
)

BAYER_ORDERS = ("rggb", "bggr", "grbg", "gbrg")

_REGULAR = {row.name: row for row in FORMATS}
Sample = tuple[int, ...]


def _from_lowest(start: int, depth: int) -> Sample:
    """A sample of a bit stream that fills each byte from its lowest bit."""
    return tuple(range(start + depth - 1, start - 1, -1))


def _from_highest(start: int, depth: int) -> Sample:
    return tuple(bit ^ 7 for bit in range(start, start + depth))


@cache
def _stream(depth: int, *, highest_first: bool = False) -> Packing:
    count, sample = 8 // math.gcd(depth, 8), _from_highest if highest_first else _from_lowest
    return Packing(count * depth // 8, tuple(sample(i * depth, depth) for i in range(count)))


@cache
def _mipi(depth: int) -> Packing:
    """Each sample's high byte, and then all their low bits."""
    count, low = 2 if depth == 12 else 4, depth - 8
    samples = (_from_lowest(8 * i, 8) + _from_lowest(8 * count + i * low, low) for i in range(count))
    return Packing(count * depth // 8, tuple(samples))


@cache
def _gige(depth: int) -> Packing:
    """Two high bytes, about one that has a nibble for the low bits of each."""
    return Packing(3, tuple(_from_lowest(16 * i, 8) + _from_lowest(8 + 4 * i, depth - 8) for i in (0, 1)))


_THREE_TO_A_WORD = Packing(4, tuple(_from_lowest(start, 10) for start in (0, 10, 20)))


def _row(names: str, planes: Iterable[Plane], decoder: Unpacking, **more: Any) -> PixelFormat:
    name, *aliases = names.split()
    stored = tuple(planes)
    parts = (c._replace(plane=min(c.plane, len(stored) - 1), places=()) for c in decoder.format.components)
    mosaic = decoder.format.mosaic
    return PixelFormat(
        name, tuple(aliases), np.dtype("u1"), stored, tuple(parts), decoder=decoder, mosaic=mosaic, **more
    )


@cache
def _gray(depth: int) -> PixelFormat:
    return in_fields(f"gray{depth}msble", "<u2", y=(16 - depth, depth))


def _mosaic(names: str, word: str, order: str, depth: int, shift: int = 0) -> PixelFormat:
    name, *aliases = names.split()
    raw, plane = Component("raw", 0, depth, 1, ((0, shift),)), Plane(8 if depth == 8 else 16)
    return PixelFormat(name, tuple(aliases), np.dtype(word), (plane,), (raw,), mosaic=order)


def _sensor(names: str, packing: Packing, order: str | None = None) -> PixelFormat:
    """Rows must end with a whole group of samples, or they would not start at a whole byte."""
    count, depth = len(packing.samples), len(packing.samples[0])
    words = _mosaic(f"bayer_{order}{depth}msble", "<u2", order, depth, 16 - depth) if order else _gray(depth)
    return _row(names, [Plane(8 * packing.length, count)], Unpacking(words, (packing,)), width_multiple=count)


def _bayer() -> Iterator[PixelFormat]:
    for order in BAYER_ORDERS:
        genicam = f"bayer{order[:2]}"
        yield _mosaic(f"bayer_{order}8 {order} {order}8 s{order}8 {genicam}8", "u1", order, 8)
        for depth in (10, 12, 14, 16):
            stem = f"{order}{depth}"
            little = f"bayer_{stem}le {stem}le bayer_{stem} {stem} s{stem} {genicam}{depth}"
            yield _mosaic(little, "<u2", order, depth)
            yield _mosaic(f"bayer_{stem}be {stem}be", ">u2", order, depth)
        for depth in (10, 12, 14):
            yield _sensor(f"s{order}{depth}p s{order}{depth}_csi2p", _mipi(depth), order)
            yield _sensor(f"{genicam}{depth}p", _stream(depth), order)
        for depth in (10, 12):
            yield _sensor(f"{genicam}{depth}packed", _gige(depth), order)


def _pairs(names: str, like: str, packing: Packing, *tiles: Tiles) -> PixelFormat:
    """Luma, and pairs of chroma, both packed alike."""
    format, count, bits = _REGULAR[like], len(packing.samples), 8 * packing.length
    across, down = format.subsampling
    if count == 3:  # in whole words
        planes = Plane(bits, 3), Plane(2 * bits, 6, down) if tiles else Plane(bits, 3, down)
    else:
        planes = Plane(bits // count), Plane(2 * bits // count, across, down)
    return _row(names, planes, Unpacking(format, (packing, packing._replace(plane=1)), tiles))


def _interleaved(
    names: str, like: PixelFormat, letters: str, depth: int, sample: Callable[[int, int], Sample]
) -> PixelFormat:
    """One plane that becomes luma and pairs of chroma."""
    length = len(letters) * depth // 8
    luma, chroma = (
        Packing(
            length, tuple(sample(i * depth, depth) for i, letter in enumerate(letters) if letter in names)
        )
        for names in ("y", "uv")
    )
    return _row(names, [Plane(8 * length, letters.count("y"))], Unpacking(like, (luma, chroma)))


class _UyvpPlane(Plane):
    """At an odd width GStreamer ends a row before the luma sample that is not needed, or even sooner."""

    def row_bytes(self, width: int) -> int:
        return min(super().row_bytes(width), round_up(divide_up(20 * width, 8), 4))


def _bilevel(names: str, *, inverted: bool) -> PixelFormat:
    return _row(names, [Plane(1)], Unpacking(_gray(1), (_stream(1, highest_first=True),), (), inverted))


def _nibbles(order: str) -> PixelFormat:
    """FFmpeg writes the first pixel in the low nibble, although its header says the high one."""
    fields = dict(zip(order, [(15, 1), (13, 2), (12, 1)], strict=True))
    return _row(
        f"{order}121", [Plane(4)], Unpacking(in_fields(f"{order}121:u16", "<u2", **fields), (_stream(4),))
    )


def _tiled(names: str, luma: Tiles, chroma: Tiles | None = None, like: str = "nv12") -> PixelFormat:
    format = _REGULAR[like]
    return _row(names, format.planes, Unpacking(format, tiles=(luma, chroma or luma)))


def _wide(name: str, like: str, word: str) -> Iterator[PixelFormat]:
    for order, suffix in ("<", "le"), (">", "be"):
        aliases = (name,) if suffix == "le" else ()
        yield _REGULAR[like].in_words_of(np.dtype(order + word), name=name + suffix, aliases=aliases)


_NV11_WORDS = PixelFormat(
    "nv11:u16",
    (),
    np.dtype("<u2"),
    (Plane(16), Plane(32, 4)),
    tuple(
        c._replace(depth=8, places=((c.places[0][0], 8),), subsampling=(4 if c.plane else 1, 1))
        for c in _REGULAR["p216le"].components
    ),
)
_SAND = Tiles(128, 2, "columns"), Tiles(128, 1, "columns")
_CHANNELS = {"gray": "gray", "ya": "ya8", "rgb": "rgb24", "rgba": "rgba", "gbrp": "gbrp", "gbrap": "gbrap"}

DECODED_FORMATS: tuple[PixelFormat, ...] = (
    *_bayer(),
    *(_sensor(f"y{depth}p raw{depth} r{depth}_csi2p", _mipi(depth)) for depth in (10, 12, 14)),
    *(_sensor(f"mono{depth}p", _stream(depth)) for depth in (10, 12, 14)),
    *(_sensor(f"mono{depth}packed", _gige(depth)) for depth in (10, 12)),
    _sensor("y10bpack y10b", _stream(10, highest_first=True)),
    _row("gray10_le32", [Plane(32, 3)], Unpacking(_gray(10), (_THREE_TO_A_WORD,))),
    _pairs("nv12_10le32", "p010le", _THREE_TO_A_WORD),
    _pairs("nv16_10le32", "p210le", _THREE_TO_A_WORD),
    _pairs("nv16_10le40", "p210le", _stream(10)),
    _pairs("nv30", "p410le", _stream(10)),
    replace(_interleaved("uyvp", _REGULAR["p210le"], "uyvy", 10, _from_highest), planes=(_UyvpPlane(40, 2),)),
    _interleaved("v216", _REGULAR["p216le"], "uyvy", 16, _from_lowest),
    _interleaved("uyyvyy411 iyu1 y411", _NV11_WORDS, "uyyvyy", 8, _from_lowest),
    _bilevel("monob monoblack", inverted=False),
    _bilevel("monow monowhite", inverted=True),
    _nibbles("rgb"),
    _nibbles("bgr"),
    _tiled("mm21 nv12_16l32s", Tiles(16, 32), Tiles(16, 16)),
    _tiled("nv12_4l4", Tiles(4, 4)),
    _tiled("nv12_16l16", Tiles(16, 16)),
    _tiled("nv12_32l32", Tiles(32, 32)),
    _tiled("nv12_64z32 nv12mt", Tiles(64, 32, "zigzag")),
    _tiled("nv12_8l128", Tiles(8, 128)),
    _tiled("sand128 nv12_col128 nv12_sand128", *_SAND),
    _tiled("p010_4l4", Tiles(8, 4), like="p010le"),
    _pairs("nv12_10be_8l128", "p010le", _stream(10, highest_first=True), Tiles(8, 128), Tiles(8, 128)),
    _pairs("p030 nv12_10_col128 sand30", "p010le", _THREE_TO_A_WORD, *_SAND),
    *(row for name, like in _CHANNELS.items() for row in _wide(f"{name}f32", like, "f4")),
    *(row for name, like in _CHANNELS.items() for row in _wide(f"{name}f16", like, "f2")),
    *_wide("gray32", "gray", "u4"),
    *_wide("rgb96", "rgb24", "u4"),
    *_wide("rgba128", "rgba", "u4"),
    *_wide("gbrap32", "gbrap", "u4"),
)
