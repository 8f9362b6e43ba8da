"""How much the bytes look like a picture when read in one particular format."""

from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.texture import Floats, scattered
from yuvkit.analysis.naturalness import correlation, hue_odds, out_of_gamut
from yuvkit.picture.layout import Layout
from yuvkit.picture.pixel_format import Component, PixelFormat, Size
from yuvkit.picture.samples import read_codes

_ROWS, _COLUMNS = 40, 64


class Sampler:
    """Reads one frame at a grid of places, in any format of its family."""

    def __init__(self, dump: Dump, shape: PixelFormat, size: Size, layout: Layout) -> None:
        # Neighbors are a chroma sample apart in every component, so that their edges can be compared.
        across, down = shape.subsampling
        self._size = size
        columns = scattered(_COLUMNS, max(1, size[0] // across - 1)) * across
        self._columns = np.minimum([columns, columns + across], size[0] - 1)
        rows = scattered(_ROWS, max(1, size[1] // down - 1)) * down
        rows = np.minimum(np.r_[rows, rows + down], size[1] - 1)
        self._planes = []
        for plane, span in zip(shape.planes, layout.spans, strict=True):
            (_, words), (stride, step) = span.shape, span.strides
            data = dump.take(
                span.start + rows // plane.lines * stride, (words - 1) * step + shape.word.itemsize
            )
            self._planes.append(np.ndarray((len(rows), words), shape.word, data, 0, (data.shape[1], step)))
        self._samples: dict[Any, Samples] = {}

    def samples(self, component: Component) -> "Samples":
        key = component[1:]
        if key not in self._samples:
            codes = read_codes(self._planes[component.plane], component, component.size(self._size)[0])
            levels = codes[:, self._columns // component.subsampling[0]] * np.float32(
                2.0 ** (8 - component.depth)
            )
            here, below = np.split(levels, 2)
            level = here[:, 0].ravel()
            self._samples[key] = Samples(level, here[:, 1].ravel() - level, below[:, 0].ravel() - level)
        return self._samples[key]

    def spare_bits(self, format: PixelFormat) -> float:
        """The share of words whose bits that `format` ignores are in use, in the worst place."""
        shares = [0.0]
        for index, words in enumerate(self._planes):
            parts = [part for part in format.components if part.plane == index]
            step = max(part.step for part in parts)
            unused = [(1 << 8 * words.itemsize) - 1] * step
            for part in parts:
                for at in range(part.places[0][0], step, part.step):
                    unused[at] &= ~((1 << part.depth) - 1 << part.places[0][1])
            for at, mask in enumerate(unused):
                if mask and not parts[0].bit_packed:
                    spare = words[:, at::step][:, :: words.shape[1] // step // _COLUMNS | 1] & mask
                    # A spare byte or field may be filled with ones, as alpha would be.
                    filled = mask * (words.itemsize != 2 and spare[0, 0] == mask)
                    shares.append(float((spare != filled).mean()))
        return max(shares)


class Samples(NamedTuple):
    """One component on a scale of 0 to 256, and how it changes to the right and downward."""

    level: Floats
    right: Floats
    down: Floats

    @property
    def activity(self) -> Floats:
        change: Floats = np.log1p(np.abs(self.right) + np.abs(self.down))
        return change


def color_odds(sampler: Sampler, format: PixelFormat) -> float:
    odds = -_curve(sampler.spare_bits(format), (0, 0.01, 0.1, 0.5), (0, 3, 12, 30))
    if odds < -20:
        return odds
    parts = [sampler.samples(component) for component in format.color]
    odds += _evenness_odds(parts[0])
    if format.depth > 8:  # too deep a reading leaves the picture black
        odds -= _curve(max(float(part.level.max()) for part in parts), (4, 64, 65), (6, 3, 0))
        if format.depth > 10 and not any((part.level * 4 % 1).any() for part in parts):
            odds -= 3  # and one that is needlessly fine finds its low bits empty
    if format.alpha:
        odds += _alpha_odds(sampler.samples(format.alpha), parts[0])
    if format.model == "yuv":
        return odds + _yuv_odds(*parts)
    if format.model == "rgb":
        return odds + _rgb_odds(parts, planar=len(format.planes) > 1)
    return odds + 4


def _curve(value: Any, points: tuple[float, ...], values: tuple[float, ...]) -> float:
    return float(np.interp(value, points, values))


def _evenness_odds(part: Samples) -> float:
    """Pictures change about as fast across as down; a wrong pixel width stretches them."""
    across, down = (float(np.log1p(np.abs(change)).mean()) + 0.03 for change in (part.right, part.down))
    return -_curve(abs(np.log(across / down)), (0.3, 0.7, 1.2), (0, 2, 4))


def _alpha_odds(alpha: Samples, first: Samples) -> float:
    opaque = float((alpha.level > 254.9).mean())
    clear = float((alpha.level == 0).mean())
    busy = float(alpha.activity.mean() / (first.activity.mean() + 0.05))
    if opaque == 1:
        return 0.5
    return -3 - _curve(opaque + clear, (0, 0.6), (7, 0)) - _curve(busy, (0.4, 1), (0, 6)) - 4 * (clear == 1)


def _yuv_odds(y: Samples, u: Samples, v: Samples) -> float:
    """Chroma stays near the middle, varies less than luma, and has its edges in the same places."""
    tint = max(float(np.abs(part.level - 128).mean()) for part in (u, v))
    odds = _curve(tint, (0, 15, 35, 60, 95, 128), (5, 3.5, 1.5, -1.5, -7, -16))
    odds -= 14 * out_of_gamut(y.level, u.level, v.level, 24)
    luma, chroma = y.activity, (u.activity + v.activity) / 2
    busiest = max(u.activity.mean(), v.activity.mean())
    odds += _curve((busiest + 0.05) / (luma.mean() + 0.05), (0.5, 0.8, 1, 1.4, 3), (1, 0, -4, -7, -12))
    # Three frames of gray video would give U and V that copy Y.
    odds -= _curve(min(correlation(y.level, part.level) or 0 for part in (u, v)), (0.7, 0.95), (0, 8))
    if (together := correlation(luma, chroma)) is not None:
        agreement = _curve(together, (0, 0.1, 0.25, 0.5, 0.9), (-3, -1, 1.5, 4, 6))
        odds += agreement * min(1.0, 0.3 + 5 * float(chroma.mean()))
    odds += _curve(tint, (0, 1, 3), (3.5, 2, 0))  # a gray picture has no edges in chroma to show for itself
    return odds + hue_odds(y.level, u.level, v.level, luma)


def _rgb_odds(parts: list[Samples], planar: bool) -> float:
    """Red, green and blue rise and fall together."""
    r, g, b = parts
    slopes = [np.arcsinh(np.r_[part.right, part.down]) for part in (r, g, b)]
    pairs = [correlation(slopes[1], other) for other in (slopes[0], slopes[2])]
    odds = _curve(min(0.5 if pair is None else pair for pair in pairs), (0, 0.3, 0.6, 0.9), (-4, 2, 7, 9))
    if planar:  # three frames of gray video also do, but differ by noise and motion and not by color
        tint = np.abs(r.level - b.level).mean() / (np.abs(r.right - b.right).mean() + 0.3)
        odds -= _curve(tint, (1.2, 2.5), (12, 0))
    luma = 0.299 * r.level + 0.587 * g.level + 0.114 * b.level
    return odds + hue_odds(luma, 128 + (b.level - luma) / 2, 128 + (r.level - luma) / 1.6, g.activity)
