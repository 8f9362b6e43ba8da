"""The compile-time switches and the constants of modern.glsl."""

import struct
from typing import NamedTuple

from yuvkit.scene.filters import WIDE_FILTERS, reach
from yuvkit.scene.lowering import Fetch, Pass

MAX_FETCHES = 4
_FETCH = struct.Struct("<4f4i4i3If16f")  # as `read_fetch` and `lane_weights` read it
_VECTOR_BYTES = 16
_FILTER_CODES = {"nearest": 0, "bilinear": 1, "bicubic": 2, "lanczos": 3}


class Variant(NamedTuple):
    """It follows from the format and from a wide filter; never from colour or geometry."""

    lanes: tuple[int, ...]  # of each fetch
    fields: bool  # codes have to be cut out of their words
    wide: int  # the wide filter's code, or zero
    prepass: bool  # filters along x, and writes integers
    whole_buffer: int = 0  # a bit for each fetch that has a pitch

    def switches(self) -> dict[str, int]:
        lanes = (*self.lanes, *[0] * MAX_FETCHES)[:MAX_FETCHES]
        flags = {name.upper(): int(getattr(self, name)) for name in self._fields[1:]}
        vectors = _FETCH.size // _VECTOR_BYTES
        sizes = {"FETCH_VECTORS": vectors, "VECTORS": MAX_FETCHES * vectors}
        return {f"LANES_{index}": count for index, count in enumerate(lanes)} | flags | sizes


def variant(step: Pass) -> Variant:
    return Variant(
        tuple(fetch.lanes for fetch in step.fetches),
        any(fetch.field or fetch.swap for fetch in step.fetches),
        max((_FILTER_CODES[f.filter] for f in step.fetches if f.filter in WIDE_FILTERS), default=0),
        step.target is not None,
        sum((fetch.pitch is not None) << index for index, fetch in enumerate(step.fetches)),
    )


def constants(step: Pass) -> bytes:
    def packed(fetch: Fetch) -> bytes:
        x, y = fetch.x, fetch.y
        return _FETCH.pack(
            *(x.start, y.start, x.step, y.step),
            *(x.first, y.first, x.last, y.last),
            *(fetch.stride, fetch.offset, fetch.pitch or 0, _FILTER_CODES[fetch.filter]),
            *(*(fetch.field or (0, 0xFFFFFFFF)), fetch.swap, reach(fetch.filter, x if step.target else y)),
            *(weight for lane in fetch.weights for weight in lane),
        )

    return b"".join(map(packed, step.fetches)).ljust(MAX_FETCHES * _FETCH.size, b"\0")
