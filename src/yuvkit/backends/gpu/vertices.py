"""Quads as the triangle list that `device.py` describes."""

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.lowering import Vector

Patch = tuple[Rect, tuple[int, int], bool, Vector, Size]  # rect, anchor, transposed, constant, target size

PER_QUAD = 6
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)])


def triangles(patches: list[Patch]) -> NDArray[np.float32]:
    numbers = [
        (*rect, *anchor, transposed, *constant, *size) for rect, anchor, transposed, constant, size in patches
    ]
    table = np.array(numbers, np.float64)[:, None]
    corners = table[..., 0:2] + _CORNERS * table[..., 2:4]
    from_anchor = corners - table[..., 4:6]
    vertices = np.empty((len(patches), PER_QUAD, 8), np.float32)
    vertices[..., 0:2] = (2 * corners / table[..., 11:13] - 1) * (1, -1)
    vertices[..., 2:4] = np.where(table[..., 6:7], from_anchor[..., ::-1], from_anchor)
    vertices[..., 4:8] = table[..., 7:11]
    return vertices.reshape(-1, 8)
