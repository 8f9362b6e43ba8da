"""A `Shading` in the integers that the C core computes with. core/core.h defines their scales."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Component
from yuvkit.scene.filters import taps
from yuvkit.scene.quad import Axis, Channel, Filter, Shading

_WEIGHT_BITS, _WIDE_WEIGHT_BITS, _FINE_WEIGHT_BITS = 14, 16, 28
_GAIN_ONE = 1 << 15
_LEVEL_ONE = 1 << 5
_SAMPLE_BITS = 14

# The most that one pixel's rounded weights may be off in all. It moves a sample by 0.15 levels, which two
# axes, Lanczos's overshoot and the matrix can make 1.5 at worst.
_WEIGHT_ERROR = 0.15 / 128


class WeightTable(NamedTuple):
    first: NDArray[np.int32]
    weights: NDArray[np.int32]
    bits: int


class ProgramArguments(NamedTuple):
    """The arguments of `_core.make_program`."""

    axes: tuple[WeightTable, ...]
    channels: tuple[tuple[Component, int, int] | None, ...]  # three and alpha, with their axes' indices
    matrix: tuple[tuple[int, ...], ...]  # three gains and a bias for each output byte
    alpha: tuple[int, int, int]  # gain, bias, opacity
    transposed: bool
    mirrored: bool
    blend: bool


def program_arguments(shading: Shading, blue_first: bool) -> ProgramArguments:
    width, height = shading.size[::-1] if shading.transposed else shading.size
    mirrored = any(channel.x.step < 0 for channel in shading.channels)
    axes: dict[tuple[Axis, int, bool], int] = {}  # channels that share a grid share its tables

    def index(axis: Axis, count: int, backwards: bool) -> int:
        return axes.setdefault((axis, count, backwards), len(axes))

    color, matrix = _matrix(shading, blue_first)
    channels = tuple(
        channel and (channel.component, index(channel.x, width, mirrored), index(channel.y, height, False))
        for channel in (*color, *[None] * (3 - len(color)), shading.alpha)
    )
    tables = tuple(_table(shading.filter, *key) for key in axes)
    return ProgramArguments(
        tables, channels, matrix, _alpha(shading), shading.transposed, mirrored, shading.blend
    )


@lru_cache(maxsize=64)
def _table(filter: Filter, axis: Axis, count: int, backwards: bool) -> WeightTable:
    found, direction = taps(filter, axis, count), -1 if backwards else 1
    first, exact = found.first[::direction].astype(np.int32), found.weights[::direction]
    if exact.shape[1] == 1:
        return WeightTable(first, np.full((count, 1), 1 << _WEIGHT_BITS, np.int32), _WEIGHT_BITS)
    for bits in (_WEIGHT_BITS, _WIDE_WEIGHT_BITS):
        weights = _rounded(exact, 1 << bits)
        if (
            weights.max() < 1 << 15
            and np.abs(weights / (1 << bits) - exact).sum(axis=1).max() <= _WEIGHT_ERROR
        ):
            return WeightTable(first, weights, bits)
    return WeightTable(first, _rounded(exact, 1 << _FINE_WEIGHT_BITS), _FINE_WEIGHT_BITS)


def _rounded(weights: NDArray[np.float64], one: int) -> NDArray[np.int32]:
    """Each row still sums to exactly `one`, so that a flat picture stays flat."""
    whole = np.rint(weights * one).astype(np.int32, order="C")
    whole[np.arange(len(whole)), weights.argmax(axis=1)] += one - whole.sum(axis=1, dtype=np.int32)
    return whole


def _matrix(shading: Shading, blue_first: bool) -> tuple[list[Channel], tuple[tuple[int, ...], ...]]:
    """The colour channels, and a row for each output byte, both in the order that the vector code likes."""
    rows = shading.transform[::-1] if blue_first else shading.transform
    order = list(range(len(shading.color)))
    if len(order) == 3:
        luma = all(row[0] for row in rows)
        if luma and not rows[0][1]:
            order = [0, 2, 1]
        elif not luma and blue_first:
            order = [2, 1, 0]
    color = [shading.color[k] for k in order]
    matrix = []
    for byte, row in enumerate(rows):
        gains, bias = _scaled([row[k] for k in order], [c.component.depth for c in color], row[3])
        if len(gains) < 3:  # gray is read as three equal channels
            gains = [sum(gains) if k == byte else 0 for k in range(3)]
        matrix.append((*gains, bias))
    return color, tuple(matrix)


def _alpha(shading: Shading) -> tuple[int, int, int]:
    opacity = int(255 * shading.opacity + 0.5)
    if shading.alpha is None:
        return 0, 0, opacity
    depth = shading.alpha.component.depth
    (gain,), bias = _scaled([shading.opacity / (2**depth - 1)], [depth], 0.0)
    return gain, bias, opacity


def _scaled(gains: list[float], depths: list[int], offset: float) -> tuple[list[int], int]:
    """From codes and results of 0 to 1, to centred samples and levels. The bias also rounds the result.

    Gains are multiples of four, which the fastest loops need.
    """
    pairs = list(zip(gains, depths, strict=True))
    middle = offset + sum(gain * 2 ** (depth - 1) for gain, depth in pairs)
    unit = 255 * _LEVEL_ONE
    return (
        [4 * round(gain * 2.0 ** (depth - _SAMPLE_BITS) * unit * _GAIN_ONE / 4) for gain, depth in pairs],
        round(round(middle * unit, 6)) + _LEVEL_ONE // 2,  # rows that differ only by float noise stay equal
    )
