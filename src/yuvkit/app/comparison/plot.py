"""PSNR and SSIM by frame, as a chart. It is made of overlays, which set a file's name in any script."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.compare import LETTERS, ClipScores
from yuvkit.analysis.metrics import Score, overall
from yuvkit.app import terminal
from yuvkit.backends.host import host
from yuvkit.backends.interface import Image
from yuvkit.picture.spec import Rect
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.overlays import Box, Polyline, Text
from yuvkit.scene.plan import plan
from yuvkit.scene.view import View

_SIZE = (1200, 720)
_PANELS = {"psnr": ("PSNR, dB", (84, 112, 1080, 250)), "ssim": ("SSIM", (84, 424, 1080, 250))}
_INK, _FAINT, _RULE = "#1f2430", "#667085", "#e4e7ec"
_COLORS = {"y": _INK, "u": "#2e7de9", "v": "#e5484d", "r": "#e5484d", "g": "#2f9e44", "b": "#2e7de9"}
_CLIP_COLORS = ("#2e7de9", "#e5484d", "#2f9e44", "#b8860b", "#8e4ec6", "#12a5b8")
_LONGEST_NAME = 120
_DOTS_UP_TO = 60

Series = NDArray[np.float64]


class _Curve(NamedTuple):
    label: str
    color: str
    whole: Score
    frames: dict[int, Score]


def plot(results: Sequence[ClipScores]) -> Image:
    """One encode has a curve for each component; several have one each, of all components together."""
    overlays: list[Overlay] = []
    clips = [results[0].a, *(result.b for result in results)]
    columns = math.ceil(len(clips) / 3)
    for index, (letter, clip) in enumerate(zip(LETTERS, clips, strict=False)):
        name = terminal.plain(clip.name)[-_LONGEST_NAME // columns :]
        corner = (84 + 1080 // columns * (index // 3), 12 + 22 * (index % 3))
        overlays.append(Text(f"{letter}: {name}", corner, size=16, color=_INK))
    curves = list(_curves(results))
    for figure, (title, rect) in _PANELS.items():
        overlays += _panel(curves, figure, title, rect)
    overlays.append(Text("frame", (624, 700), size=13, color=_FAINT, anchor="top"))
    image = np.empty((_SIZE[1], _SIZE[0], 3), np.uint8)
    host().paint(plan([], _SIZE, View(background="white"), overlays).quads, image, "rgb", None)
    return image


def _curves(results: Sequence[ClipScores]) -> Iterator[_Curve]:
    for letter, color, result in zip(LETTERS[1:], itertools.cycle(_CLIP_COLORS), results, strict=False):
        for name, whole in overall(frame for _, frame in result.frames).items():
            frames = {number: frame.scores[name] for number, frame in result.frames if name in frame.scores}
            if len(results) == 1 and name != "all":
                yield _Curve(name.upper(), _COLORS.get(name, _FAINT), whole, frames)
            elif len(results) > 1 and name == "all":
                yield _Curve(letter, color, whole, frames)


def _panel(curves: list[_Curve], figure: str, title: str, rect: Rect) -> Iterator[Overlay]:
    left, top, width, height = rect
    known_numbers = sorted({number for curve in curves for number in curve.frames})
    numbers = np.array(known_numbers, np.float64)
    series = np.array(
        [[getattr(curve.frames.get(n), figure, None) for n in known_numbers] for curve in curves], np.float64
    )
    finite = series[np.isfinite(series)]
    levels = _ticks(finite.min(), finite.max(), 1e-5) if finite.size else np.array([0.0, 1.0])
    labels = [f"{level:g}" if finite.size else "" for level in levels]
    if np.isinf(series).any():  # equal frames get a line of their own at the top
        levels, labels = np.append(levels, 2 * levels[-1] - levels[-2]), [*labels, "equal"]
    span = (numbers.min(), max(numbers.max(), numbers.min() + 1))

    def across(number: Series) -> Series:
        return np.interp(number, span, (left, left + width))

    def down(level: Series) -> Series:
        return np.interp(level, levels[[0, -1]], (top + height, top))

    yield Text(title, (left, top - 14), size=15, color=_INK, anchor="bottomleft")
    for y, label in zip(down(levels).round(), labels, strict=True):
        yield Box((left, y, width, 1), color=_RULE, thickness=1, space="view")
        yield Text(label, (left - 10, y), size=13, color=_FAINT, anchor="right")
    for number in _ticks(*span, 1):
        if span[0] <= number <= span[1]:
            yield Text(
                f"{number:.0f}",
                (float(across(number)), top + height + 6),
                size=13,
                color=_FAINT,
                anchor="top",
            )
    for index, (label, color, whole, _) in reversed(list(enumerate(curves))):
        mean = getattr(whole, figure)
        legend = f"{label} {'-' if mean is None else format(mean, '.2f' if figure == 'psnr' else '.4f')}"
        corner = (left + width - 110 * (len(curves) - 1 - index), top - 14)
        yield Text(legend, corner, size=15, color=color, anchor="bottomright")
        known = ~np.isnan(series[index])
        points = _thinned(across(numbers[known]), down(series[index][known]))
        if len(points) > 1:
            yield Polyline(points, color=color, thickness=1.5, space="view")
        for x, y in points if len(points) <= _DOTS_UP_TO else ():
            yield Box((x - 2.5, y - 2.5, 5, 5), color=color, fill=color, thickness=1, space="view")


def _ticks(low: float, high: float, finest: float) -> Series:
    """A few round numbers that enclose the range."""
    rough = max((high - low) / 6, finest)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return np.array([step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)])


def _thinned(xs: Series, ys: Series) -> list[tuple[float, float]]:
    """Each pixel column's highest and lowest point, so that one bad frame in a long clip still shows."""
    points: list[tuple[float, float]] = []
    for _, group in itertools.groupby(
        zip(xs.tolist(), ys.tolist(), strict=True), lambda point: int(point[0])
    ):
        column = sorted(group, key=lambda point: point[1])
        points += sorted({column[0], column[-1]})
    return points
