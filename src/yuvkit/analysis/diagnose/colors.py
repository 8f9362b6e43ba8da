"""Faults in what the codes are taken to mean, in a picture whose shape is right."""

import numpy as np

from yuvkit.analysis.diagnose.finding import Finding
from yuvkit.analysis.diagnose.sampling import activity, levels
from yuvkit.analysis.guess.residuals import spread_indices
from yuvkit.analysis.naturalness import looks_swapped, spans_full_range, stops_at_limits
from yuvkit.picture.format_names import with_uv_swapped
from yuvkit.picture.frame import Frame

_FEWEST_PIXELS = 256


def _visible(frame: Frame, count: int) -> tuple[np.ndarray, np.ndarray]:
    x, y, width, height = frame.crop
    return y + spread_indices(count, height), x + spread_indices(count, width)


def zeroed_chroma(frame: Frame) -> Finding | None:
    if frame.format.model != "yuv":
        return None
    y, u, v = (levels(frame, name, *_visible(frame, 64)) for name in "yuv")
    empty = ((u == 0) & (v == 0)).all(axis=1)
    if empty.mean() < 0.9:
        return None
    if not y.any():
        message = "Every sample is zero, which shows as green: nothing was written to this buffer."
        return Finding("empty", message, {})
    return Finding(
        "zero-chroma",
        "U and V are all zero, which shows as green: they were never written, or lie elsewhere. Copy every "
        f"plane, or fill them with {1 << frame.format.depth - 1}, the code for no color.",
        {},
    )


def swapped_uv(frame: Frame) -> Finding | None:
    if frame.format.model != "yuv" or frame.crop[2] * frame.crop[3] < _FEWEST_PIXELS:
        return None
    grid = _visible(frame, 96)
    y, u, v = (levels(frame, name, *grid).ravel() for name in "yuv")
    if not looks_swapped(y, u, v, activity(frame, "y", *grid).ravel()):
        return None
    other = with_uv_swapped(frame.format)
    return Finding(
        "swapped-uv",
        f"The colors are far likelier with U and V exchanged; if skin looks blue, pass format='{other}'.",
        {"format": other.name},
    )


def wrong_range(frame: Frame) -> Finding | None:
    model = frame.format.model
    if model == "rgb" or frame.crop[2] * frame.crop[3] < _FEWEST_PIXELS:
        return None
    if frame.format.depth < 8:  # so few codes cannot show where a range ends
        return None
    if model == "gray" and "range" in frame.assumed:  # a luma plane on its own is often meant as plain codes
        return None
    y = levels(frame, "y", *_visible(frame, 256)).ravel()
    black, white = (code << frame.format.depth - 8 for code in (16, 235))
    if frame.range == "limited" and spans_full_range(y):
        return Finding(
            "full-as-limited",
            f"Luma goes well past {black:,} and {white:,}, so shadows and highlights are cut off: this is "
            "full range read as limited; pass range='full'.",
            {"range": "full"},
        )
    if frame.range == "full" and stops_at_limits(y):
        return Finding(
            "limited-as-full",
            f"Luma stops at {black:,} and {white:,}, so the picture is washed out: this is limited range "
            "read as full; pass range='limited'.",
            {"range": "limited"},
        )
    return None
