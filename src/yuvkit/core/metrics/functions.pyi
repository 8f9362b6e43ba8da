"""What this folder adds to `_core`."""

from typing import Any

from numpy.typing import NDArray

_Codes = tuple[NDArray[Any], int, int, int]  # words, shift, mask, up: a code is (word >> shift & mask) << up

def compare_planes(
    a: _Codes, b: _Codes, depth: int, threads: int, /
) -> tuple[float, float, int, int, tuple[int, int, int, int]]:
    """The squared error, the sum of SSIM over all windows, how many samples differ, by how much at most, and
    the column, row and two codes of the first that does."""
