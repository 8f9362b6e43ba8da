"""Reading and writing one component's codes, for any row of the format table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Component


def read_codes(plane: NDArray[Any], component: Component, count: int) -> NDArray[Any]:
    """The first `count` codes of each row, in native byte order: a view where they fill their words."""
    bits, period = 8 * plane.itemsize, len(component.places)
    if component.depth == bits:
        words = plane[:, component.places[0][0] :: component.step][:, :count]
        return words.astype(plane.dtype.newbyteorder("="), copy=False)
    codes = np.empty((len(plane), count), np.uint8 if component.depth <= 8 else np.uint16)
    for index, (word, shift) in enumerate(component.places):
        these = codes[:, index::period]
        words = plane[:, word :: component.step][:, : these.shape[1]]
        if shift + component.depth > bits:
            above = plane[:, word + 1 :: component.step][:, : these.shape[1]]
            words = words | above.astype(np.uint32) << bits
        these[...] = words >> shift & (1 << component.depth) - 1
    return codes


def write_codes(plane: NDArray[Any], component: Component, codes: NDArray[Any]) -> None:
    """Store `codes` in a plane whose bits for this component are still zero."""
    bits, period = 8 * plane.itemsize, len(component.places)
    if component.depth == bits:
        plane[:, component.places[0][0] :: component.step][:, : codes.shape[1]] = codes
        return
    for index, (word, shift) in enumerate(component.places):
        these = codes[:, index::period]
        plane[:, word :: component.step][:, : these.shape[1]] |= these.astype(plane.dtype) << shift
        if shift + component.depth > bits:
            above = (these >> bits - shift).astype(plane.dtype)
            plane[:, word + 1 :: component.step][:, : these.shape[1]] |= above
