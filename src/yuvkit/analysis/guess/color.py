"""How much the bytes look like a picture when read in one particular format."""

import math
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess.clues import Clues, named
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.texture import Floats, scattered
from yuvkit.analysis.naturalness import correlation, hue_odds, out_of_gamut
from yuvkit.picture.layout import Layout
from yuvkit.picture.pixel_format import Component, PixelFormat, Size
from yuvkit.picture.samples import read_codes

_ROWS, _COLUMNS = 40, 64
_MOST_SPARE = 0.3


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
            right, down = here[:, 1].ravel() - level, below[:, 0].ravel() - level
            self._samples[key] = Samples(level, right, down, np.log1p(np.abs(right) + np.abs(down)))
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
    activity: Floats  # the size of both changes

    @property
    def slopes(self) -> Floats:
        """Both changes, with the large ones tamed."""
        slopes: Floats = np.arcsinh(np.concatenate([self.right, self.down]))
        return slopes


def color_clues(sampler: Sampler, format: PixelFormat) -> Clues | None:
    """None where the bytes use bits that the format has no place for."""
    if (spare := sampler.spare_bits(format)) > _MOST_SPARE:
        return None
    parts = [sampler.samples(component) for component in format.color]
    clues = _evenness(parts[0]) | ({"spare bits in use": spare} if spare else {})
    if format.depth > 8:  # too deep a reading leaves the picture black
        clues["brightest"] = math.log2(1 + max(float(part.level.max()) for part in parts))
        if format.depth > 10 and not any((part.level * 4 % 1).any() for part in parts):
            clues["needlessly deep"] = 1.0
    if format.alpha:
        clues |= named("alpha", _alpha_clues(sampler.samples(format.alpha), parts[0]))
    if format.model == "yuv":
        return clues | named("yuv", _yuv_clues(*parts))
    if format.model == "rgb":
        return clues | named("rgb", _rgb_clues(parts, planar=len(format.planes) > 1))
    return clues | named("gray", _gray_clues(parts[0], format.depth))


def is_colorless(sampler: Sampler, format: PixelFormat) -> bool:
    """Whether a format that has color shows none."""
    first, *others = (sampler.samples(component).level for component in format.color)
    if format.model == "yuv":
        return all(np.ptp(level) < 1 and abs(level[0] - 128) < 2 for level in others)
    return format.model == "rgb" and np.array_equal(first, others[1])


def _log_ratio(a: Floats, b: Floats, floor: float) -> float:
    """Of the means."""
    return math.log((float(a.sum()) / len(a) + floor) / (float(b.sum()) / len(b) + floor))


def _evenness(part: Samples) -> Clues:
    """Pictures change about as fast and as often across as down; a wrong pixel width stretches them."""
    across, down = np.abs(part.right), np.abs(part.down)
    return {
        "stretch": _log_ratio(np.log1p(across), np.log1p(down), 0.03),
        "stretch of repeats": _log_ratio(np.sign(across), np.sign(down), 0.01),
    }


def _alpha_clues(alpha: Samples, first: Samples) -> Clues:
    opaque, clear = float((alpha.level > 254.9).mean()), float((alpha.level == 0).mean())
    if 1 in (opaque, clear):
        return {"opaque": opaque}
    return {"extremes": opaque + clear, "busy": _log_ratio(alpha.activity, first.activity, 0.05)}


def _yuv_clues(y: Samples, u: Samples, v: Samples) -> Clues:
    """Chroma stays near the middle, varies less than luma, and has its edges in the same places."""
    clues = {
        "tint": math.log1p(max(float(np.abs(part.level - 128).mean()) for part in (u, v))),
        "out of gamut": out_of_gamut(y.level, u.level, v.level, 24),
        "busy": max(_log_ratio(part.activity, y.activity, 0.05) for part in (u, v)),
        "hue": hue_odds(y.level, u.level, v.level, y.activity),
    }
    if (together := correlation(y.activity, u.activity + v.activity)) is None:
        return clues | {"flat": 1.0}
    luma, slopes = y.slopes, (u.slopes, v.slopes)
    return clues | {
        "shared edges": together,
        "shared slopes": max(abs(correlation(luma, part) or 0) for part in slopes),
        # Three frames of gray video would give U and V that copy Y.
        "copies of luma": min(correlation(y.level, part.level) or 0 for part in (u, v)),
        "U and V share edges": correlation(u.activity, v.activity) or 0,
        "U and V share slopes": correlation(*slopes) or 0,
        # Neighbors in one plane, taken for a pair, are closer to each other than to the next pair.
        "U near V": _log_ratio(np.abs(u.level - v.level), np.abs(u.right), 0.02),
        "U busier than V": abs(_log_ratio(u.activity, v.activity, 0.02)),
        "stretch": _evenness(u)["stretch"] + _evenness(v)["stretch"] - 2 * _evenness(y)["stretch"],
    }


def _rgb_clues(parts: list[Samples], planar: bool) -> Clues:
    """Red, green and blue rise and fall together."""
    r, g, b = parts
    pairs = [correlation(g.slopes, other.slopes) for other in (r, b)]
    luma = 0.299 * r.level + 0.587 * g.level + 0.114 * b.level
    clues = {
        "shared slopes": min(0.5 if pair is None else pair for pair in pairs),
        "hue": hue_odds(luma, 128 + (b.level - luma) / 2, 128 + (r.level - luma) / 1.6, g.activity),
    }
    # Frames or neighbors of a gray picture also do, but differ by noise and motion and not by color.
    if not (tint := r.level - b.level).any():
        return clues | {"gray planes" if planar else "gray pixels": 1.0}
    change = np.abs(r.down - b.down)
    return clues | {"tint of planes" if planar else "tint": _log_ratio(np.abs(tint), change, 0.1)}


def _gray_clues(y: Samples, depth: int) -> Clues:
    """Chroma taken for luma shows as samples, or low bytes of words, that stay near the middle."""
    if depth == 16:
        return {"low byte off the middle": float(np.abs(y.level % 1 - 0.5).mean())}
    lowest = y.level[-len(y.level) // 4 :]
    return {"bottom off the middle": math.log1p(float(np.abs(lowest - 128).mean()))}
