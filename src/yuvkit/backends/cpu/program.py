"""A `Shading` in the integers that the C core computes with. core/core.h defines their scales."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.pixel_format import Component
from yuvkit.scene.filters import taps
from yuvkit.scene.quad import FLOAT_BITS, Axis, Channel, Filter, Shading
from yuvkit.scene.stages import Stage, StageKind, affine

_WEIGHT_BITS, _WIDE_WEIGHT_BITS, _FINE_WEIGHT_BITS = 14, 16, 28
_GAIN_ONE = 1 << 15
_LEVEL_BITS, _FEWEST_LEVEL_BITS = 5, 2
_SAMPLE_BITS = 14
_WORD_BITS = 16  # a precise program reads each code into the top of so many

Matrix = tuple[tuple[int, ...], ...]  # three gains and a bias for each output byte
_NO_MATRIX = ((0, 0, 0, 0),) * 3

# The most that one pixel's rounded weights may be off in all. It moves a sample by 0.15 levels, which two
# axes, Lanczos's overshoot and the matrix can make 1.5 at worst.
_WEIGHT_ERROR = 0.15 / 128


class WeightTable(NamedTuple):
    first: NDArray[np.int32]
    weights: NDArray[np.int32]
    bits: int


class StageArguments(NamedTuple):
    stages: tuple[tuple[int, tuple[float, ...], NDArray[Any]], ...]  # the first stands for the matrix
    blue_first: bool
    precise: bool
    alpha_unit: float
    nearest: tuple[int, int]  # the indices of the axes that find a float pixel's nearest sample
    missing: int


class ProgramArguments(NamedTuple):
    """The arguments of `_core.make_program`."""

    axes: tuple[WeightTable, ...]
    channels: tuple[tuple[Component, int, int] | None, ...]  # three and alpha, with their axes' indices
    matrix: Matrix
    level_bits: int
    alpha: tuple[int, int, int]  # gain, bias, opacity
    transposed: bool
    mirrored: bool
    blend: bool
    stages: StageArguments | None


def program_arguments(shading: Shading, blue_first: bool) -> ProgramArguments:
    width, height = shading.size[::-1] if shading.transposed else shading.size
    mirrored = any(channel.x.step < 0 for channel in shading.channels)
    precise = shading.sample_bits == FLOAT_BITS
    axes: dict[tuple[Filter, Axis, int, bool], int] = {}  # channels that share a grid share its tables

    def indices(filter: Filter, x: Axis, y: Axis) -> tuple[int, int]:
        across = axes.setdefault((filter, x, width, mirrored), len(axes))
        return across, axes.setdefault((filter, y, height, False), len(axes))

    in_integers = None if shading.stages or precise else _matrix(shading, blue_first)
    color, matrix, level_bits = in_integers or (shading.color, _NO_MATRIX, _LEVEL_BITS)
    channels = tuple(
        channel and (channel.component, *indices(shading.filter, channel.x, channel.y))
        for channel in (*color, *[None] * (3 - len(color)), shading.alpha)
    )
    stages = None
    if in_integers is None:
        _, x, y = first = shading.color[0]
        nearest = indices("nearest", shading.nearest(x), shading.nearest(y)) if first.floats else (-1, -1)
        stages = _stages(shading, blue_first, nearest)
    tables = tuple(_table(*key, precise) for key in axes)
    flags = (shading.transposed, mirrored, shading.blend)
    return ProgramArguments(tables, channels, matrix, level_bits, _alpha(shading), *flags, stages)


@lru_cache(maxsize=64)
def _table(filter: Filter, axis: Axis, count: int, backwards: bool, precise: bool) -> WeightTable:
    found, direction = taps(filter, axis, count), -1 if backwards else 1
    first, exact = found.first[::direction].astype(np.int32), found.weights[::direction]
    if exact.shape[1] == 1:
        return WeightTable(first, np.full((count, 1), 1 << _WEIGHT_BITS, np.int32), _WEIGHT_BITS)
    for bits in () if precise else (_WEIGHT_BITS, _WIDE_WEIGHT_BITS):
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


def _matrix(shading: Shading, blue_first: bool) -> tuple[list[Channel], Matrix, int] | None:
    """The colour channels and the matrix, in the order that the vector code likes, and the levels' fraction
    bits. None if the transform is too steep for 16-bit arithmetic."""
    rows = shading.transform[::-1] if blue_first else shading.transform
    order = list(range(len(shading.color)))
    if len(order) == 3:
        luma = all(row[0] for row in rows)
        if luma and not rows[0][1]:
            order = [0, 2, 1]
        elif not luma and blue_first:
            order = [2, 1, 0]
    color = [shading.color[k] for k in order]
    for level_bits in range(_LEVEL_BITS, _FEWEST_LEVEL_BITS - 1, -1):
        matrix = []
        for byte, row in enumerate(rows):
            gains, bias = _scaled([row[k] for k in order], color, row[3], level_bits)
            if len(gains) < 3:  # gray is read as three equal channels
                gains = [sum(gains) if k == byte else 0 for k in range(3)]
            matrix.append((*gains, bias))
        if _suits_vectors(matrix, level_bits):
            return color, tuple(matrix), level_bits
    return None


def _suits_vectors(matrix: list[tuple[int, ...]], level_bits: int) -> bool:
    """The bounds of `find_shape` in core/program.c."""
    if not all(
        abs(a) <= 24576 and abs(b) + abs(c) <= 40960 and abs(bias) <= 13000 for a, b, c, bias in matrix
    ):
        return False
    (_, a, zero, _), (_, b, c, _), (_, other_zero, d, _) = matrix
    luma = not zero and not other_zero and min(a, d) >= 0 and abs(b) + abs(c) < 1 << 15
    return (luma and level_bits == _LEVEL_BITS) or all(abs(gain) < 1 << 15 for row in matrix for gain in row)


def _alpha(shading: Shading) -> tuple[int, int, int]:
    opacity = int(255 * shading.opacity + 0.5)
    if shading.alpha is None or shading.alpha.floats:
        return 0, 0, opacity
    (gain,), bias = _scaled([shading.opacity / shading.alpha.largest_code], [shading.alpha], 0.0, _LEVEL_BITS)
    return gain, bias, opacity


def _scaled(
    gains: list[float], channels: list[Channel], offset: float, level_bits: int
) -> tuple[list[int], int]:
    """From codes and results of 0 to 1, to centred samples and levels. The bias also rounds the result.

    Gains are multiples of four, which the fastest loops need.
    """
    pairs = [(gain, channel.component.depth) for gain, channel in zip(gains, channels, strict=True)]
    middle = offset + sum(gain * 2 ** (depth - 1) for gain, depth in pairs)
    unit = 255 << level_bits
    # Rounding twice keeps rows equal that differ only by float noise.
    return (
        [
            4 * round(round(gain * 2.0 ** (depth - _SAMPLE_BITS) * unit * _GAIN_ONE / 4, 6))
            for gain, depth in pairs
        ],
        round(round(middle * unit, 6)) + (1 << level_bits - 1),
    )


def _stages(shading: Shading, blue_first: bool, nearest: tuple[int, int]) -> StageArguments:
    precise = shading.sample_bits == FLOAT_BITS

    def code_per_sample(channel: Channel) -> float:
        return (
            1
            if channel.floats
            else 2.0 ** (channel.component.depth - (_WORD_BITS if precise else _SAMPLE_BITS))
        )

    def in_output_order(pixels: NDArray[Any]) -> NDArray[Any]:
        return (
            pixels.view(np.uint8).reshape(-1, 4).take([2, 1, 0, 3], 1).view("<u4").ravel()
            if blue_first
            else pixels
        )

    def arguments(stage: Stage) -> tuple[int, tuple[float, ...], NDArray[Any]]:
        table = stage.table.entries
        return (
            stage.kind,
            stage.padded_numbers,
            in_output_order(table) if stage.kind == StageKind.COLOR_MAP else table,
        )

    scales = [*map(code_per_sample, shading.color), 0, 0][:3]
    matrix = affine(np.multiply(shading.transform, [*scales, 1]))
    alpha_unit = code_per_sample(shading.alpha) / shading.alpha.largest_code if shading.alpha else 0
    missing = int(in_output_order(np.array(shading.missing, np.uint8).view("<u4"))[0])
    stages = tuple(map(arguments, (matrix, *shading.stages)))
    return StageArguments(stages, blue_first, precise, alpha_unit, nearest, missing)
