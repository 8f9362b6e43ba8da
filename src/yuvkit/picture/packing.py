"""Between packed bits and words: in NumPy, and as the tables that the C core works from."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Packing, divide_up

# As core/decode/decode.h has them.
_WINDOW, _MAX_BLOCKS = 16, 16
_TERM = np.dtype(
    [
        ("offsets", "<i4", _MAX_BLOCKS),
        ("bytes", "u1", (8 * _MAX_BLOCKS, 2)),
        ("factors", "<u2", 8 * _MAX_BLOCKS),
        ("masks", "<u2", 8 * _MAX_BLOCKS),
    ]
)

Bits = tuple[int, ...]


def _pieces(packing: Packing) -> Iterator[tuple[int, int, int, int, int]]:
    """For a sample's bits in one byte: (sample, byte, their shift there, mask, shift in the word)."""
    for index, sample in enumerate(packing.samples):
        top = 16
        for byte, run in groupby(sample, lambda bit: bit // 8):
            bits = list(run)
            top -= len(bits)
            yield index, byte, bits[-1] % 8, (1 << len(bits)) - 1, top


def unpack(words: NDArray[Any], rows: NDArray[Any], packing: Packing) -> None:
    words[...] = 0
    for index, byte, shift, mask, top in _pieces(packing):
        these = words[:, index :: len(packing.samples)]
        stored = rows[: len(words), byte :: packing.length][:, : these.shape[1]]
        these |= (stored >> shift & mask).astype(np.uint16) << top


def pack(rows: NDArray[Any], words: NDArray[Any], packing: Packing) -> None:
    """Into rows whose bits for these samples are still zero."""
    for index, byte, shift, mask, top in _pieces(packing):
        these = words[:, index :: len(packing.samples)]
        stored = rows[:, byte :: packing.length][:, : these.shape[1]]
        stored |= (these >> top & mask).astype(np.uint8) << shift


def _lie_in_a_word(bits: Bits) -> bool:
    """Whether the bytes of the first and the last, side by side, hold them all in a run."""
    high, low, top = bits[0] // 8, bits[-1] // 8, 8 + bits[0] % 8
    return bits == tuple(
        (high if at >= 8 else low) * 8 + at % 8 for at in range(top, max(-1, top - len(bits)), -1)
    )


@cache
def packing_table(packing: Packing) -> bytes:
    """The C core's `Packing`. Each term takes two bytes for a sample, from a window that serves eight."""
    groups = math.lcm(16, len(packing.samples)) // len(packing.samples)
    groups *= divide_up(_WINDOW, groups * packing.length)
    length = groups * packing.length
    samples = [
        tuple(8 * g * packing.length + bit for bit in s) for g in range(groups) for s in packing.samples
    ]
    blocks = [samples[at : at + 8] for at in range(0, len(samples), 8)]
    shift = 0
    if not all(map(_lie_in_a_word, samples)):  # a term for the high byte, and one for the rest
        parts, shift = [[s[:8] for s in samples], [s[8:] for s in samples]], 8
    elif any(max(map(max, block)) // 8 - min(map(min, block)) // 8 >= _WINDOW for block in blocks):
        # Eight samples outrun the window, so a term for each four.
        parts = [[s if i // 4 % 2 == half else () for i, s in enumerate(samples)] for half in (0, 1)]
    else:
        parts = [samples]
    terms = np.zeros(2, _TERM)
    for term, part, down in zip(terms, parts, (0, shift), strict=False):
        for block in range(len(blocks)):
            first = min(bit for bits in part[8 * block : 8 * block + 8] for bit in bits) // 8
            term["offsets"][block] = min(first, length - _WINDOW)
        for index, bits in enumerate(part):
            if bits:
                offset = term["offsets"][index // 8]
                term["bytes"][index] = bits[-1] // 8 - offset, bits[0] // 8 - offset
                term["factors"][index] = 1 << 7 - bits[0] % 8
                term["masks"][index] = (0xFFFF << 16 - len(bits) & 0xFFFF) >> down
    return np.array([length, len(blocks), len(parts), shift], "<i4").tobytes() + terms.tobytes()
