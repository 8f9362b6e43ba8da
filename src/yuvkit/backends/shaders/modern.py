"""What the WGSL, GLSL 3 and HLSL 4 shaders share: their compile-time switches and their constant block."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from yuvkit.backends.shaders import Switches
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.filters import WIDE_FILTERS, reach
from yuvkit.scene.lowering import Fetch, Pass

_FETCH = struct.Struct("<4f4i4i3If16f")  # the shaders' `Fetch`, laid out alike in all three languages
_TEXEL_SIZE = struct.Struct("<2f8x")
_FILTER_CODES = {"nearest": 0, "bilinear": 1, "bicubic": 2, "lanczos": 3}

MAX_FETCHES = 4


class Variant(NamedTuple):
    """It follows from the format and from a wide filter; never from colour or geometry."""

    lanes: tuple[int, ...]  # of each fetch
    fields: bool  # codes have to be cut out of their words
    wide: int  # the wide filter's code, or zero
    prepass: bool  # filters along x, and writes integers
    whole_buffer: int = 0  # a bit for each fetch that has a pitch
    gather: int = 0  # and for each whose samples lie side by side, so that one read can give four taps
    paired: int = 0  # and for each whose lanes are the two bytes of a word

    def switches(self) -> dict[str, int]:
        """The constants that a shader's source expects ahead of it."""
        lanes = (*self.lanes, *[0] * MAX_FETCHES)[:MAX_FETCHES]
        flags = {name.upper(): int(getattr(self, name)) for name in self._fields[1:]}
        return {f"LANES_{index}": count for index, count in enumerate(lanes)} | flags


def _bits(flags: Iterable[bool]) -> int:
    return sum(flag << index for index, flag in enumerate(flags))


def variant(step: Pass) -> Variant:
    wide = max((_FILTER_CODES[f.filter] for f in step.fetches if f.filter in WIDE_FILTERS), default=0)
    return Variant(
        tuple(fetch.lanes for fetch in step.fetches),
        any(fetch.field or fetch.swap for fetch in step.fetches),
        wide,
        step.target is not None,
        _bits(fetch.pitch is not None for fetch in step.fetches),
        _bits(
            not wide and f.lanes <= 2 and (f.stride, f.offset, f.pitch) == (1, 0, None) for f in step.fetches
        ),
        _bits(fetch.paired for fetch in step.fetches),
    )


def programs(step: Pass, sizes: Sequence[Size], can_gather: bool, carried: bool) -> list[Switches]:
    """The program for this pass, then any that another geometry would need, so that none is compiled later.

    Beside the variant's switches there are three that change no pixel:

        CARRIED     the vertex shader hands on what every pixel needs of the constants
        TWINS       the second and third fetches sample the same places, as U and V do
        UNFILTERED  the first fetch is `nearest`, as luma is at its own size, and reads one texel
    """
    own = variant(step) if can_gather else variant(step)._replace(gather=0)
    places = [(f.x, f.y, f.filter, size) for f, size in zip(step.fetches, sizes, strict=True)]
    twins = not own.wide and len(places) > 2 and places[1] == places[2]
    switches = (*own.switches().items(), ("CARRIED", int(carried)), ("TWINS", int(twins)))
    if not own.gather & 1:
        return [(*switches, ("UNFILTERED", 0))]
    unfiltered = int(step.fetches[0].filter == "nearest")
    return [(*switches, ("UNFILTERED", flag)) for flag in (unfiltered, 1 - unfiltered)]


def constants(step: Pass, sizes: Sequence[Size]) -> bytes:
    """Room for every `Fetch`, then for one over the size of each one's texture."""

    def packed(fetch: Fetch) -> bytes:
        x, y = fetch.x, fetch.y
        return _FETCH.pack(
            *(x.start, y.start, x.step, y.step),
            *(x.first, y.first, x.last, y.last),
            *(fetch.stride, fetch.offset, fetch.pitch or 0, _FILTER_CODES[fetch.filter]),
            *(*(fetch.field or (0, 0xFFFFFFFF)), fetch.swap, reach(fetch.filter, x if step.target else y)),
            *(weight for lane in fetch.weights for weight in lane),
        )

    fetches = b"".join(map(packed, step.fetches)).ljust(MAX_FETCHES * _FETCH.size, b"\0")
    texel_sizes = b"".join(_TEXEL_SIZE.pack(1 / width, 1 / height) for width, height in sizes)
    return fetches + texel_sizes.ljust(MAX_FETCHES * _TEXEL_SIZE.size, b"\0")
