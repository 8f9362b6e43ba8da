"""What this folder adds to `_core`. A stroke is a row of x1, y1, x2, y2 and reach, as in strokes.h."""

import numpy as np
from numpy.typing import NDArray

def find_runs(strokes: NDArray[np.float64], width: int, height: int, /) -> bytes:
    """The parts of an area that strokes touch, as `int32` rows of x, y, width, height, and atlas x, y."""

def draw_strokes(
    atlas: NDArray[np.uint8],
    runs: NDArray[np.int32],
    strokes: NDArray[np.float64],
    colors: NDArray[np.uint8] | None,
    /,
) -> None:
    """Draw into a zeroed atlas: coverage, or with an RGBA colour for each stroke, straight RGBA."""
