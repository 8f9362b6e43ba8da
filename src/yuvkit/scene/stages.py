"""The numeric steps that may follow the matrix. `apply_stages` defines them; the C core and modern.glsl
compute the same, and know nothing of what the numbers mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_STAGES = 8
NUMBERS = 12  # the most that a stage has


class StageKind(IntEnum):
    AFFINE = 0  # numbers: three rows of three gains and an offset
    CURVE = 1  # each channel looks itself up
    ROOT_CURVE = 2  # each channel looks up its square root, which suits a curve that is steep near zero
    GAIN = 3  # numbers: weights. All channels are multiplied by the entry for the root of their weighted sum
    ROLL_OFF = 4  # numbers: knee, the most that counts above it, bend, per-channel share, linear share
    COLOR_MAP = 5  # numbers: weights. The weighted sum of the clipped channels looks up R, G, B, A bytes


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """Four-byte entries for inputs from 0 to 1. An input is clipped, and takes the nearest entry."""

    entries: NDArray[Any]

    def look_up(self, inputs: NDArray[Any]) -> NDArray[Any]:
        index = _clipped(inputs) * (len(self.entries) - 1) + 0.5
        return np.asarray(self.entries.take(index.astype(np.intp)))


NO_TABLE = Table(np.empty(0, np.float32))


@dataclass(frozen=True, slots=True)
class Stage:
    kind: StageKind
    numbers: tuple[float, ...] = ()
    table: Table = NO_TABLE

    @property
    def padded_numbers(self) -> tuple[float, ...]:
        return self.numbers + (0.0,) * (NUMBERS - len(self.numbers))


def affine(rows: ArrayLike) -> Stage:
    return Stage(StageKind.AFFINE, tuple(np.ravel(rows).tolist()))


def apply_stages(rgb: NDArray[Any], stages: Iterable[Stage]) -> NDArray[Any]:
    """`rgb` is floats of shape (3, ...), as the matrix gave them. The result is clipped to 0..1."""
    for stage in stages:
        numbers, table = np.array(stage.numbers, rgb.dtype), stage.table
        match stage.kind:
            case StageKind.AFFINE:
                rgb = np.stack([_weighed(rgb, row) + row[3] for row in numbers.reshape(3, 4)])
            case StageKind.CURVE:
                rgb = table.look_up(rgb)
            case StageKind.ROOT_CURVE:
                rgb = table.look_up(np.sqrt(_clipped(rgb)))
            case StageKind.GAIN:
                rgb = rgb * table.look_up(np.sqrt(_clipped(_weighed(rgb, numbers))))
            case StageKind.ROLL_OFF:
                knee, most, bend, own_share, linear = numbers
                over = np.clip(rgb - knee, 0, most)
                own = np.minimum(rgb, knee) + over * (linear + (1 - linear) / (1 + bend * over))
                common = rgb * (own.max(axis=0) / np.maximum(rgb.max(axis=0), 1e-20))
                rgb = own_share * own + (1 - own_share) * common
            case StageKind.COLOR_MAP:
                pixels = table.look_up(_weighed(_clipped(rgb), numbers))
                rgb = np.stack([pixels >> shift & 255 for shift in (0, 8, 16)]).astype(np.float32) / 255
    return _clipped(rgb)


def _weighed(rgb: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(rgb[0] * weights[0] + rgb[1] * weights[1] + rgb[2] * weights[2])


def _clipped(values: NDArray[Any]) -> NDArray[Any]:
    """NaN gives zero."""
    return np.asarray(np.fmin(np.fmax(values, 0), 1))
