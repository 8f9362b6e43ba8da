"""Which characters a font file has, read from its OpenType `cmap` table.

Pillow cannot say, and this takes a small part of the time that loading a font library would.
"""

import struct
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true")
_OUTLINES = {b"glyf", b"CFF ", b"CFF2"}
_COLOR_BITMAPS = {b"CBDT", b"sbix"}  # such fonts have one size, and empty outlines if any
_UNICODE_ENCODINGS = ((3, 10), (0, 4), (3, 1), (0, 3), (0, 2), (0, 1), (0, 0))  # best first
_LONGEST_TABLE = 1 << 22


class Charmap:
    def __init__(self, edges: Sequence[int]) -> None:
        self._edges = edges  # the code points at which each range starts and stops, in order

    def __contains__(self, character: str) -> bool:
        return bisect_right(self._edges, ord(character)) % 2 == 1


@cache
def read_charmap(path: str, index: int = 0) -> Charmap | None:
    """None unless this is a sound TrueType or OpenType font that has outlines and knows Unicode."""
    try:
        with open(path, "rb") as file:
            table = _cmap_table(file, index)
        return Charmap(_edges(table).astype(np.uint32).data)
    except (OSError, ValueError, LookupError, struct.error):
        return None


def face_count(path: str) -> int:
    try:
        with open(path, "rb") as file:
            signature, _, count = struct.unpack(">4sII", file.read(12))
    except (OSError, struct.error):
        return 0
    return min(int(count), 64) if signature == b"ttcf" else 1


def _cmap_table(file: BinaryIO, index: int) -> bytes:
    start = 0
    if file.read(4) == b"ttcf":
        file.seek(12 + 4 * index)
        (start,) = struct.unpack(">I", file.read(4))
    file.seek(start)
    signature, count = struct.unpack(">4sH6x", file.read(12))
    if signature not in _SIGNATURES:
        raise ValueError("not an OpenType font")
    tables = {tag: (at, length) for tag, at, length in struct.iter_unpack(">4s4xII", file.read(16 * count))}
    if not tables.keys() & _OUTLINES or tables.keys() & _COLOR_BITMAPS:
        raise ValueError("not a font of outlines")
    at, length = tables[b"cmap"]
    file.seek(at)
    return file.read(min(length, _LONGEST_TABLE))


def _edges(table: bytes) -> NDArray[np.integer]:
    (count,) = struct.unpack_from(">H", table, 2)
    records = {
        (platform, kind): at for platform, kind, at in struct.iter_unpack(">HHI", table[4:][: 8 * count])
    }
    for at in (records[encoding] for encoding in _UNICODE_ENCODINGS if encoding in records):
        (format,) = struct.unpack_from(">H", table, at)
        if format == 12:
            (groups,) = struct.unpack_from(">I", table, at + 12)
            ranges = np.frombuffer(table, ">u4", 3 * groups, at + 16).reshape(-1, 3)
            return np.column_stack([ranges[:, 0], ranges[:, 1] + 1]).ravel()
        if format == 4:
            return _segment_edges(np.frombuffer(table, ">u2", (len(table) - at) // 2, at))
    raise ValueError("no Unicode table")


def _segment_edges(words: NDArray[np.uint16]) -> NDArray[np.integer]:
    count = int(words[3]) // 2
    lasts = words[7 : 7 + count].tolist()
    firsts, _, offsets = words[8 + count : 8 + 4 * count].reshape(3, count).tolist()
    present = np.zeros(0x10000, bool)
    for segment, (first, last, offset) in enumerate(zip(firsts, lasts, offsets, strict=True)):
        if offset == 0:
            present[first : last + 1] = True
        else:  # it counts bytes from its own place to a list of glyphs, in which 0 is a hole
            glyphs = words[8 + 3 * count + segment + offset // 2 :][: max(0, last + 1 - first)]
            present[first : first + len(glyphs)] = glyphs != 0
    present[0xFFFF] = False  # the closing segment, which maps nothing
    return np.flatnonzero(np.diff(present, prepend=False))
