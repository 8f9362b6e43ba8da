"""The compile-time switches and the constants of modern.glsl."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.scene.filters import WIDE_FILTERS, reach
from yuvkit.scene.lowering import Fetch, RenderPass
from yuvkit.scene.stages import MAX_STAGES, NO_TABLE, Table

MAX_FETCHES = 4
MAX_TEXTURES = MAX_FETCHES + 1  # the stages' tables follow the last fetch's texture
_TABLE_WIDTH = 2048
_FETCH = struct.Struct("<4f4i4i3If16f")  # as `read_fetch` and `lane_weights` read it
_MISSING = struct.Struct("<4f")
_STAGE = struct.Struct("<3i4x12f")  # as `staged` reads it: kind, the table's start and last index, numbers
_NO_MORE_STAGES = struct.pack("<i12x", -1)
_FETCH_BYTES = MAX_FETCHES * _FETCH.size
_CONSTANT_BYTES = _FETCH_BYTES + _MISSING.size + MAX_STAGES * _STAGE.size + len(_NO_MORE_STAGES)
_VECTOR_BYTES = 16
_FILTER_CODES = {"nearest": 0, "bilinear": 1, "bicubic": 2, "lanczos": 3}


class ModernVariant(NamedTuple):
    """It follows from the format and from a wide filter; never from colour or geometry."""

    lanes: tuple[int, ...]  # of each fetch
    fields: bool  # codes have to be cut out of their words
    wide: int  # the wide filter's code, or zero
    prepass: bool  # filters along x, and writes integers
    whole_buffer: int = 0  # a bit for each fetch that has a pitch
    floats: bool = False
    stages: bool = True  # leave them out only where both forms are at hand, or a new look would compile

    def switches(self) -> dict[str, int]:
        lanes = (*self.lanes, *[0] * MAX_FETCHES)[:MAX_FETCHES]
        flags = {name.upper(): int(getattr(self, name)) for name in self._fields[1:]}
        sizes = {
            "FETCH_VECTORS": _FETCH.size // _VECTOR_BYTES,
            "MISSING_AT": _FETCH_BYTES // _VECTOR_BYTES,
            "VECTORS": _CONSTANT_BYTES // _VECTOR_BYTES,
            "TABLE_WIDTH": _TABLE_WIDTH,
        }
        return {f"LANES_{index}": count for index, count in enumerate(lanes)} | flags | sizes


def variant(step: RenderPass) -> ModernVariant:
    return ModernVariant(
        tuple(fetch.lanes for fetch in step.fetches),
        any(fetch.field or fetch.swap for fetch in step.fetches),
        max((_FILTER_CODES[f.filter] for f in step.fetches if f.filter in WIDE_FILTERS), default=0),
        step.target is not None,
        sum((fetch.pitch is not None) << index for index, fetch in enumerate(step.fetches)),
        any(fetch.floats for fetch in step.fetches),
    )


def constants(step: RenderPass) -> bytes:
    def packed(fetch: Fetch) -> bytes:
        x, y = fetch.x, fetch.y
        return _FETCH.pack(
            *(x.start, y.start, x.step, y.step),
            *(x.first, y.first, x.last, y.last),
            *(fetch.stride, fetch.offset, fetch.pitch or 0, _FILTER_CODES[fetch.filter]),
            *(*(fetch.field or (0, 0xFFFFFFFF)), fetch.swap, reach(fetch.filter, x if step.target else y)),
            *(weight for lane in fetch.weights for weight in lane),
        )

    parts = [b"".join(map(packed, step.fetches)).ljust(_FETCH_BYTES, b"\0")]
    parts.append(_MISSING.pack(*(level / 255 for level in step.missing)))
    start = 0
    for stage in step.stages:
        parts.append(_STAGE.pack(stage.kind, start, len(stage.table.entries) - 1, *stage.padded_numbers))
        start += len(stage.table.entries)
    return b"".join([*parts, _NO_MORE_STAGES]).ljust(_CONSTANT_BYTES, b"\0")


def tables(step: RenderPass) -> tuple[Table, ...]:
    return tuple(stage.table for stage in step.stages if stage.table is not NO_TABLE)


def table_texels(tables: tuple[Table, ...]) -> NDArray[np.uint32]:
    """The tables end to end, wrapped into the rows of a texture."""
    words = np.concatenate([table.entries.view(np.uint32) for table in tables])
    return np.pad(words, (0, -len(words) % _TABLE_WIDTH)).reshape(-1, _TABLE_WIDTH)
