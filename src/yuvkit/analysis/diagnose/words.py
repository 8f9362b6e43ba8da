"""Faults in how 16-bit words are read: their alignment, depth and byte order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.diagnose.finding import Finding
from yuvkit.analysis.diagnose.sampling import format_where
from yuvkit.analysis.guess.residuals import spread_indices
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat


def misread_words(frame: Frame) -> Finding | None:
    format = frame.format
    if format.word.itemsize != 2 or format.depth <= 8:
        return None
    planes = [plane[spread_indices(64, len(plane))] for plane in frame.planes[:3]]
    words = np.concatenate([plane.ravel() for plane in planes]).astype(np.uint16)
    if not words.any():
        return None
    step = max(part.step for part in format.components if part.plane == 0)
    if planes[0].shape[1] > step and _roughness(planes[0].byteswap(), step) < _roughness(planes[0], step) / 8:
        return _byte_order(format, words.byteswap())
    return _alignment(format, words)


def _roughness(words: NDArray[Any], step: int) -> float:
    """In units of the lowest bit in use, so that moving every bit up or down changes nothing."""
    values = words.astype(np.int32)
    bits = int(np.bitwise_or.reduce(values, axis=None))
    return float(np.abs(values[:, step:] - values[:, :-step]).mean()) / max(1, bits & -bits)


def _with_bits(format: PixelFormat, word: np.dtype[Any], depth: int, shift: int) -> PixelFormat | None:
    parts = tuple(c._replace(depth=depth, places=((c.places[0][0], shift),)) for c in format.components)
    return format_where(lambda row: (row.word, row.planes, row.components) == (word, format.planes, parts))


def _byte_order(format: PixelFormat, swapped: NDArray[Any]) -> Finding | None:
    word = format.word.newbyteorder()
    other = _with_bits(format, word, format.depth, format.components[0].places[0][1])
    order = "big" if word == np.dtype(">u2") else "little"
    cause = f"The picture is noise, but smooth with each word's bytes swapped: it is {order}-endian"
    if other is None:
        return Finding("byte-order", f"{cause}, which no format of this layout is; swap the bytes first.", {})
    return Finding("byte-order", f"{cause}; pass format='{other}'.", {"format": other.name})


def _alignment(format: PixelFormat, words: NDArray[Any]) -> Finding | None:
    depth, shift = format.depth, format.components[0].places[0][1]
    highest = int(words.max())
    needed = next(bits for bits in (10, 12, 14, 16) if highest < 1 << bits)
    used_low_bits = bool((words & 15).any())
    # Chroma lies near the middle of its range, so it proves a depth; dark gray or RGB only suggests one.
    too_dark = needed < depth + shift and (format.model == "yuv" or (needed <= 12 and depth + shift == 16))
    if too_dark and highest >= 1 << needed - 2 and (other := _with_bits(format, format.word, needed, 0)):
        return Finding(
            "low-aligned",
            f"No word passes {(1 << needed) - 1:,}, so the picture is dark or green: this is low-aligned "
            f"{needed}-bit data read as {format}; pass format='{other}'.",
            {"format": other.name},
        )
    if shift or depth == 16 or float((words >> depth > 0).mean()) < 0.25:
        return None
    if used_low_bits:
        fault, what, other = "depth", f"{needed}-bit", _with_bits(format, format.word, needed, 0)
    else:
        needed = 12 if (words & 63).any() else 10
        fault, what = "high-aligned", f"high-aligned {needed}-bit"
        other = _with_bits(format, format.word, needed, 16 - needed) or _with_bits(format, format.word, 16, 0)
    cause = f"Words pass {(1 << depth) - 1:,}, the most that {format} holds: this is {what} data"
    if other is None:
        return Finding(fault, f"{cause}, or not of this layout at all; try `yuvkit guess`.", {})
    return Finding(fault, f"{cause}; pass format='{other}'.", {"format": other.name})
