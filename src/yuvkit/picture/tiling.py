"""Between tiles and plain rows, in NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Tiles


def untile(plane: NDArray[Any], tiles: Tiles) -> NDArray[Any]:
    """The plain rows of a plane of the shape that `Tiles.shape` gives, with the padding of its last tiles."""
    if tiles.order == "columns":
        return np.hstack(list(plane.reshape(len(plane), -1, tiles.width)))
    grid = plane.reshape(len(plane), -1, tiles.height, tiles.width)
    down, across = grid.shape[:2]
    if tiles.order == "zigzag":
        y, x = np.ogrid[:down, :across]
        paired = y // 2 * 2 * across + x // 2 * 4 + x % 2 + (y ^ x // 2) % 2 * 2
        grid = grid[np.divmod(np.where((y | 1) < down, paired, y * across + x), across)]
    return grid.swapaxes(1, 2).reshape(down * tiles.height, across * tiles.width)


def tile(rows: NDArray[Any], tiles: Tiles) -> NDArray[Any]:
    """The inverse, with zeros for padding."""
    plane = np.zeros(tiles.shape(*rows.shape), rows.dtype)
    places = untile(np.arange(plane.size, dtype=np.uint32).reshape(plane.shape), tiles)
    plane.ravel()[places[: rows.shape[0], : rows.shape[1]]] = rows
    return plane
