"""Looking at part of a frame: enough to judge it, however large it is."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.naturalness import Levels
from yuvkit.picture.format_names import find_component, with_uv_swapped
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.samples import read_codes


def levels(frame: Frame, name: str, rows: NDArray[Any], columns: NDArray[Any]) -> Levels:
    """A component where those rows and columns of the picture cross, on the scale of 8 bits."""
    part = find_component(frame.format, name)
    (across, down), (width, height) = part.subsampling, frame.size
    lines = frame.planes[part.plane][np.minimum(rows, height - 1) // down]
    codes = read_codes(lines, part, part.size(frame.size)[0])[:, np.minimum(columns, width - 1) // across]
    scaled: Levels = codes * np.float32(2.0 ** (8 - part.depth))
    return scaled


def activity(frame: Frame, name: str, rows: NDArray[Any], columns: NDArray[Any]) -> Levels:
    """How much a component changes over the width and height of a chroma sample."""
    across, down = frame.format.subsampling
    here = levels(frame, name, rows, columns)
    right, below = levels(frame, name, rows, columns + across), levels(frame, name, rows + down, columns)
    change: Levels = np.log1p(np.abs(right - here) + np.abs(below - here))
    return change


def memory_of(plane: NDArray[Any]) -> NDArray[np.uint8] | None:
    """A plane's bytes with whatever lies between its rows, if they are in order and have no other gaps."""
    (rows, words), (stride, step) = plane.shape, plane.strides
    if step != plane.itemsize or not words * step <= stride <= 8 * words * step + 256:
        return None
    length = (rows - 1) * stride + words * step
    return np.lib.stride_tricks.as_strided(plane[0].view(np.uint8), (length,), (1,), writeable=False)


def format_where(holds: Callable[[PixelFormat], bool]) -> PixelFormat | None:
    """The first such row of the table, or failing that the first with its U and V swapped."""
    swapped = (with_uv_swapped(row) for row in FORMATS if row.model == "yuv")
    return next(filter(holds, FORMATS), None) or next(filter(holds, swapped), None)
