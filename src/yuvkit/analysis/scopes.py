"""Histogram, waveform and vectorscope of a frame's visible codes, as counts for anything to draw."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.probe import upright
from yuvkit.picture.color import decode_transform, guess_matrix
from yuvkit.picture.decode import decoded
from yuvkit.picture.format_names import find_component, find_format
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Component, PixelFormat

Counts = NDArray[np.intp]

_ENOUGH_SAMPLES = 1 << 18  # more would not change how a waveform or vectorscope looks
_BARS = {"R": (1, 0, 0), "Y": (1, 1, 0), "G": (0, 1, 0), "C": (0, 1, 1), "B": (0, 0, 1), "M": (1, 0, 1)}


def code_span(frame: Frame) -> tuple[float, float]:
    """The values of the lowest and highest level. Floats may go past black and white, and widen it."""
    if frame.format.limits is None:
        return 0, 2**frame.format.depth - 1
    found = [each for each in statistics(frame).values() if each]
    black, white = frame.format.limits
    return min([black, *(each[0] for each in found)]), max([white, *(each[1] for each in found)])


def statistics(frame: Frame) -> dict[str, tuple[float, float, float] | None]:
    """The least, greatest and mean of each colour component's finite samples, if it has any."""
    found: dict[str, tuple[float, float, float] | None] = {}
    for part in frame.format.color:
        values = upright(frame, part)
        values = values[np.isfinite(values)] if values.dtype.kind == "f" else values
        found[part.name] = (
            (values.min().item(), values.max().item(), float(values.mean(dtype=np.float64)))
            if values.size
            else None
        )
    return found


def histogram(frame: Frame) -> dict[str, Counts]:
    """For each component, how many samples hold each code; for floats, each 256th of `code_span`."""
    if frame.format.limits:
        return {
            part.name: np.bincount(_as_bytes(frame, part).ravel(), minlength=256)
            for part in frame.format.components
        }
    return {
        component.name: np.bincount(upright(frame, component).ravel("K"), minlength=2**component.depth)
        for component in frame.format.components
    }


def waveform(frame: Frame, component: str, columns: int = 256) -> Counts:
    """Counts of (256 levels, up to `columns` across the picture), with the highest level in the top row."""
    part = find_component(frame.format, component)
    levels = _as_bytes(frame, part, rows=math.ceil(_samples(frame, part) / _ENOUGH_SAMPLES))
    columns = min(columns, levels.shape[1])
    column = np.arange(levels.shape[1]) * columns // levels.shape[1]
    return _count(255 - levels, column, (256, columns))


@np.errstate(invalid="ignore", over="ignore")  # floats may hold any bits
def vectorscope(frame: Frame) -> Counts:
    """Counts of 256 x 256 chroma values, with U growing to the right and V upwards.

    RGB, and a mosaic's colours, are placed where they would lie as Y'CbCr of the same range.
    """
    frame = decoded(frame, keep_fields=True)
    parts = frame.format.color[1:] if frame.format.model == "yuv" else frame.format.color
    step = math.ceil(math.sqrt(_samples(frame, parts[0]) / _ENOUGH_SAMPLES))
    if frame.format.model == "yuv":
        u, v = (_as_bytes(frame, part, step, step) for part in parts)
    else:
        planes = [upright(frame, part)[::step, ::step] for part in parts]
        to_chroma = _rgb_to_chroma(frame) @ _square(frame.format, None, frame.range)
        codes = np.nan_to_num(np.stack(planes, axis=-1), posinf=0, neginf=0)
        chroma = codes @ to_chroma[:, : len(planes)].T + to_chroma[:, 3]
        u, v = np.moveaxis(np.clip(chroma + 0.5, 0, 255).astype(np.intp), -1, 0)
    return _count(255 - v, u, (256, 256))


def bar_targets(frame: Frame) -> dict[str, tuple[float, float]]:
    """The (U, V), out of 256, at which 75% colour bars fall under the frame's matrix and range."""
    to_chroma = _rgb_to_chroma(frame)
    points = {name: to_chroma @ [*(0.75 * level for level in rgb), 1] for name, rgb in _BARS.items()}
    return {name: (float(u), float(v)) for name, (u, v) in points.items()}


def legal_codes(component: Component) -> tuple[int, int]:
    """The lowest and highest code of limited range."""
    scale = 2**component.depth
    return 16 * scale // 256, (240 if component.name in "uv" else 235) * scale // 256


def _square(
    format: PixelFormat, matrix: str | None, range: str, gamut: str | None = None
) -> NDArray[np.float64]:
    return np.array([*decode_transform(format, matrix, range, gamut), (0, 0, 0, 1)])


def _rgb_to_chroma(frame: Frame) -> NDArray[np.floating[Any]]:
    """From (R, G, B, 1) to 8-bit U and V."""
    matrix = frame.matrix or guess_matrix(frame.size)
    return np.linalg.inv(_square(find_format("yuv444p"), matrix, frame.range, spec_of(frame).gamut))[1:3]


def _samples(frame: Frame, component: Component) -> int:
    return math.prod(component.size(frame.crop[2:]))


@np.errstate(invalid="ignore", over="ignore")  # floats may hold any bits
def _as_bytes(frame: Frame, component: Component, rows: int = 1, columns: int = 1) -> Counts:
    """Every so many rows and columns, as levels from 0 to 255. NaN counts as the lowest."""
    codes = upright(frame, component)[::rows, ::columns]
    if frame.format.limits is None:
        return codes.astype(np.intp) << 8 >> component.depth
    low, high = code_span(frame)
    levels = np.nan_to_num((codes.astype(np.float64) - low) * (256 / (high - low)))
    return np.clip(levels, 0, 255).astype(np.intp)


def _count(rows: Counts, columns: Counts, shape: tuple[int, int]) -> Counts:
    return np.bincount((rows * shape[1] + columns).ravel(), minlength=math.prod(shape)).reshape(shape)
