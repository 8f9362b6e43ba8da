"""Histogram, waveform and vectorscope of a frame's visible codes, as counts for anything to draw."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.probe import upright
from yuvkit.picture.color import decode_transform, guess_matrix
from yuvkit.picture.format_names import find_component, find_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Component, PixelFormat

Counts = NDArray[np.intp]

_ENOUGH_SAMPLES = 1 << 18  # more would not change how a waveform or vectorscope looks
_BARS = {"R": (1, 0, 0), "Y": (1, 1, 0), "G": (0, 1, 0), "C": (0, 1, 1), "B": (0, 0, 1), "M": (1, 0, 1)}


def histogram(frame: Frame) -> dict[str, Counts]:
    """For each component, how many samples hold each code."""
    return {
        component.name: np.bincount(upright(frame, component).ravel("K"), minlength=2**component.depth)
        for component in frame.format.components
    }


def waveform(frame: Frame, component: str, columns: int = 256) -> Counts:
    """Counts of (256 levels, up to `columns` across the picture), with the highest level in the top row."""
    part = find_component(frame.format, component)
    codes = upright(frame, part)
    levels = _as_bytes(codes[:: math.ceil(codes.size / _ENOUGH_SAMPLES)], part)
    columns = min(columns, codes.shape[1])
    column = np.arange(codes.shape[1]) * columns // codes.shape[1]
    return _count(255 - levels, column, (256, columns))


def vectorscope(frame: Frame) -> Counts:
    """Counts of 256 x 256 chroma values, with U growing to the right and V upwards.

    RGB is placed where it would lie as Y'CbCr of the same range.
    """
    parts = frame.format.color[1:] if frame.format.model == "yuv" else frame.format.color
    planes = [upright(frame, part) for part in parts]
    step = math.ceil(math.sqrt(planes[0].size / _ENOUGH_SAMPLES))
    planes = [plane[::step, ::step] for plane in planes]
    if frame.format.model == "yuv":
        u, v = (_as_bytes(plane, part) for plane, part in zip(planes, parts, strict=True))
    else:
        to_chroma = _rgb_to_chroma(frame) @ _square(frame.format, None, frame.range)
        codes = np.stack([*planes, *[np.zeros_like(planes[0])] * (3 - len(planes))], axis=-1)
        chroma = codes @ to_chroma[:, :3].T + to_chroma[:, 3]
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


def _square(format: PixelFormat, matrix: str | None, range: str) -> NDArray[np.float64]:
    return np.array([*decode_transform(format, matrix, range), (0, 0, 0, 1)])


def _rgb_to_chroma(frame: Frame) -> NDArray[np.floating[Any]]:
    """From (R, G, B, 1) to 8-bit U and V."""
    matrix = frame.matrix or guess_matrix(frame.size)
    return np.linalg.inv(_square(find_format("yuv444p"), matrix, frame.range))[1:3]


def _as_bytes(codes: NDArray[Any], component: Component) -> Counts:
    return codes.astype(np.intp) << 8 >> component.depth


def _count(rows: Counts, columns: Counts, shape: tuple[int, int]) -> Counts:
    return np.bincount((rows * shape[1] + columns).ravel(), minlength=math.prod(shape)).reshape(shape)
