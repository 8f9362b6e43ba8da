"""Looking at part of a frame: enough to judge it, however large it is."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.naturalness import Levels
from yuvkit.picture.format_names import find_component, with_uv_swapped
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.samples import read_codes

_LONGEST_GAP = 512  # rows between two planes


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


def memory_of(planes: Sequence[NDArray[Any]]) -> NDArray[np.uint8] | None:
    """The bytes from the first plane to the end of the last, if they lie in order in one buffer."""
    start = end = planes[0].ctypes.data
    for plane in planes:
        (rows, words), (stride, step) = plane.shape, plane.strides
        if step != plane.itemsize or not words * step <= stride <= 8 * words * step + 256:
            return None
        if plane is not planes[0] and (plane.base is None or plane.base is not planes[0].base):
            return None
        if not 0 <= plane.ctypes.data - end <= _LONGEST_GAP * stride:
            return None
        end = plane.ctypes.data + (rows - 1) * stride + words * step
    return np.lib.stride_tricks.as_strided(planes[0][0].view(np.uint8), (end - start,), (1,), writeable=False)


def format_where(holds: Callable[[PixelFormat], bool]) -> PixelFormat | None:
    """The first such row of the table, or failing that the first with its U and V swapped."""
    swapped = (with_uv_swapped(row) for row in FORMATS if row.model == "yuv")
    return next(filter(holds, FORMATS), None) or next(filter(holds, swapped), None)
