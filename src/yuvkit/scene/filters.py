"""The scaling filters, as the taps and weights that each output pixel takes along one axis."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.scene.quad import Axis, Filter

RADIUS = {"nearest": 0.5, "bilinear": 1.0, "bicubic": 2.0, "lanczos": 3.0}
WIDE_FILTERS = ("bicubic", "lanczos")  # these stretch when they reduce, so their taps have no fixed count


class Taps(NamedTuple):
    """Output pixel i is the sum of weights[i, k] * sample[first[i] + k]. Every tap is inside the clamp."""

    first: NDArray[np.intp]
    weights: NDArray[np.float64]


def _kernel(filter: Filter, distance: NDArray[np.float64]) -> NDArray[np.float64]:
    if filter == "bilinear":
        weight = 1 - distance
    elif filter == "bicubic":  # Catmull-Rom
        near = (1.5 * distance - 2.5) * distance**2 + 1
        weight = np.where(distance < 1, near, ((2.5 - 0.5 * distance) * distance - 4) * distance + 2)
    else:
        weight = np.sinc(distance) * np.sinc(distance / 3)
    return np.where(distance < RADIUS[filter], weight, 0.0)


def lands_on_samples(axis: Axis) -> bool:
    """Whether every filter gives the samples themselves."""
    return abs(axis.step) == 1 and axis.start % 1 == 0.5


def reach(filter: Filter, axis: Axis) -> float:
    """How many samples to either side of a position have any weight."""
    return RADIUS[filter] * (max(1.0, abs(axis.step)) if filter in WIDE_FILTERS else 1.0)


def taps(filter: Filter, axis: Axis, count: int) -> Taps:
    """The taps of output pixels 0 to `count` - 1."""
    position = axis.start + np.arange(count) * axis.step
    if filter == "nearest" or lands_on_samples(axis):
        return Taps(np.clip(np.floor(position), axis.first, axis.last).astype(np.intp), np.ones((count, 1)))
    margin = reach(filter, axis)
    index = np.floor(position - margin + 0.5).astype(np.intp)[:, None] + np.arange(math.ceil(2 * margin))
    weights = _kernel(filter, np.abs(index + 0.5 - position[:, None]) * RADIUS[filter] / margin)
    weights /= weights.sum(axis=1, keepdims=True)

    # Taps past the clamp hand their weight to the edge sample.
    width = min(index.shape[1], axis.last - axis.first + 1)
    first = np.clip(index[:, 0], axis.first, axis.last - width + 1)
    cell = np.clip(index, axis.first, axis.last) - first[:, None] + np.arange(count)[:, None] * width
    folded = np.bincount(cell.ravel(), weights.ravel(), count * width).astype(np.float64, copy=False)
    return Taps(first, folded.reshape(count, width))
