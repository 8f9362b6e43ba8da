"""Between packed or tiled planes and regular ones that hold the same codes."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture import packing, tiling
from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.c_core import c_core
from yuvkit.picture.format_names import variant_of
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Component, Packing, PixelFormat, Size, Tiles, Unpacking

_TILE_ORDERS = (None, "linear", "zigzag", "columns")  # as core/decode/decode.h numbers them


@cache
def unpacking_of(format: PixelFormat) -> Unpacking | None:
    """The row's own decoder. Bit-packed and big-endian 32-bit rows get one too, which spares the samplers."""
    if format.word == ">u4" and not format.limits:
        halves = (*range(23, 15, -1), *range(31, 23, -1)), (*range(7, -1, -1), *range(15, 7, -1))
        return Unpacking(
            variant_of(format, "le", word=np.dtype("<u4"), row_alignment=1), (Packing(4, halves),)
        )
    if format.decoder or not format.components[0].bit_packed:
        return format.decoder
    words = next(row for row in FORMATS if row.samples == format.samples and len(row.planes) == 2)
    y, u, v = format.components
    return Unpacking(words, (_packing_at(format, y), _packing_at(format, u, v)))


def _packing_at(format: PixelFormat, *components: Component) -> Packing:
    """The samples of these components by turns."""
    first, bits = components[0], 8 * format.word.itemsize
    places = (place for turn in zip(*(c.places for c in components), strict=True) for place in turn)
    samples = (tuple(word * bits + shift + n for n in reversed(range(first.depth))) for word, shift in places)
    return Packing(first.step * bits // 8, tuple(samples), first.plane)


def unpack_planes(planes: Planes, decoder: Unpacking, size: Size, threads: int | None = None) -> Planes:
    result = reused_planes(decoder.format, size)
    for index, plane in enumerate(planes):
        rows = (plane if plane.strides[1] == plane.itemsize else plane.copy()).view(np.uint8)
        tiles = decoder.tiles[index] if decoder.tiles else None
        if not decoder.packings:
            _decode_rows((result[index].view(np.uint8),), rows, tiles, (), threads)
            continue
        pairs = zip(result, decoder.packings, strict=True)
        words, packings = zip(
            *((each.view(np.uint16), bits) for each, bits in pairs if bits.plane == index), strict=True
        )
        last = words[-1]
        is_cut = not tiles and _room(rows, packings[-1]) < last.shape[1]
        _decode_rows((*words[:-1], last[:, :-1]) if is_cut else words, rows, tiles, packings, threads)
        if is_cut:  # the V before it stands in, or else neutral chroma
            last[:, -1] = last[:, -3] if last.shape[1] > 2 else 1 << 15
        if decoder.inverted:
            np.invert(last, out=last)
    return result


def _room(rows: NDArray[Any], bits: Packing) -> int:
    """The whole samples in a row. At some odd widths GStreamer's layouts leave no room for the last V."""
    groups, rest = divmod(rows.shape[1], bits.length)
    return int(groups * len(bits.samples) + sum(max(sample) < 8 * rest for sample in bits.samples))


def _decode_rows(
    targets: Planes,
    source: NDArray[Any],
    tiles: Tiles | None,
    packings: tuple[Packing, ...],
    threads: int | None,
) -> None:
    if core := c_core():
        shape = (tiles.width, tiles.height, _TILE_ORDERS.index(tiles.order)) if tiles else (0, 0, 0)
        tables = b"".join(map(packing.packing_table, packings))
        core._core.decode_rows(targets, source, shape, tables, core.thread_count(threads))
        return
    rows = tiling.untile(source, tiles) if tiles else source
    for target, bits in zip(targets, packings, strict=False):
        packing.unpack(target, rows, bits)
    if not packings:
        targets[0][...] = rows[: targets[0].shape[0], : targets[0].shape[1]]


def pack_planes(targets: Planes, format: PixelFormat, planes: Planes, size: Size) -> None:
    """The inverse of `unpack_planes`, for a format with a decoder."""
    decoder = format.decoder
    assert decoder is not None
    rows = [np.zeros((plane.rows(size[1]), plane.row_bytes(size[0])), np.uint8) for plane in format.planes]
    for index, words in enumerate(planes):
        if decoder.packings:
            bits = decoder.packings[index]
            kept = words[:, : _room(rows[bits.plane], bits)]
            packing.pack(rows[bits.plane], ~kept if decoder.inverted else kept, bits)
        else:
            rows[index] = words.view(np.uint8)
    for index, target in enumerate(targets):
        target[...] = tiling.tile(rows[index], decoder.tiles[index]) if decoder.tiles else rows[index]
