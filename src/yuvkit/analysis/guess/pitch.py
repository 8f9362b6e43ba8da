"""The distance from one row to the next, found as the lag at which the bytes resemble themselves."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.families import Family, Pattern
from yuvkit.analysis.guess.priors import USUAL_SIZES, family_odds
from yuvkit.analysis.guess.texture import Floats, Texture

_WINDOWS = 8
_SHORTEST = 4


class Pitches(NamedTuple):
    first: list[int]  # likely for the first plane, best first
    others: list[int]  # each the best over some part of the dump, as a chroma plane's is
    gain: float  # how much better the best one predicts than a lag that means nothing


def find_pitches(texture: Texture, pattern: Pattern, phase: int, hints: Iterable[int]) -> Pitches:
    """`hints` are worth trying whether or not the bytes suggest them."""
    longest = texture.dump.length // 2
    hinted = {pitch for pitch in hints if pitch <= longest}
    pool = hinted | set(_peaks(texture, pattern, phase))
    if not pool:
        return Pitches([], [], 0.0)

    def cost(pitch: int) -> float:
        return float(texture.down(pitch).mean())

    best = min(pool, key=cost)
    pool |= {best + step * pattern.length for step in (-2, -1, 1, 2)}
    pool |= {best // part for part in range(2, 9) if best % part == 0}
    ranked = sorted((p for p in pool if _SHORTEST <= p <= longest), key=lambda p: (cost(p), p))
    if not ranked:
        return Pitches([], [], 0.0)
    gains = {pitch: gain(texture, pitch) for pitch in ranked[:6]}
    best = max(ranked[:6], key=lambda pitch: gains[pitch] - 3 * cost(pitch) - 1e-9 * pitch)
    close = [p for p in ranked if p != best and cost(p) <= cost(best) + 0.1 * gains[best] + 1e-3]
    close.sort(key=lambda p: (p not in hinted, p % best == 0, texture.dump.length % p != 0))
    first = [best, *close[:3]]
    if best % 2 == 0 and best >= 2 * _SHORTEST and gain(texture, best // 2) > 0.2 * gains[best]:
        first.append(best // 2)  # wider chroma rows than luma rows, or interlaced fields
    return Pitches(list(dict.fromkeys(first)), _local_winners(texture, ranked, best), gains[best])


def gain(texture: Texture, pitch: int) -> float:
    """How much better `pitch` predicts than lags that land elsewhere in the next row."""
    aside = [pitch + max(1, round(pitch * share / 12)) * 12 for share in (0.29, 0.58)]
    return float(np.mean([texture.down(lag) for lag in aside]) - texture.down(pitch).mean())


def usual_pitches(length: int, families: Iterable[Family]) -> set[int]:
    """The rows of well-known sizes that fill `length` exactly: all there is to go on in a flat picture."""
    shapes = [family.shape for family in families if family_odds(family) > -2]
    return {
        shape.planes[0].row_bytes(size[0])
        for size in USUAL_SIZES
        if size[0] * size[1] <= length
        for shape in shapes
        if length % shape.frame_bytes(size) == 0
    }


def _local_winners(texture: Texture, ranked: list[int], best: int) -> list[int]:
    """The pitches that clearly beat `best` over a good share of the runs."""
    savings = {p: float(np.maximum(texture.down(best) - texture.down(p) - 0.05, 0).mean()) for p in ranked}
    return [p for p in sorted(ranked, key=lambda p: -savings[p])[:3] if savings[p] > 0.004]


def _peaks(texture: Texture, pattern: Pattern, phase: int) -> list[int]:
    """The strongest lags in the autocorrelation of edges, over windows spread through the dump."""
    detailed = texture.starts[texture.detailed]
    word = pattern.word.itemsize
    words = (texture.dump.length - phase) // word
    if not len(detailed) or words < 16 * pattern.words:
        return []
    size = min(1 << 18, 1 << math.ceil(math.log2(32 * math.sqrt(words) * math.sqrt(pattern.words))))
    span = min(words, size * 3 // 4)
    count = min(_WINDOWS if size < 1 << 18 else _WINDOWS // 2, -(-words // span))
    centers = detailed[(np.arange(count) * 2 + 1) * len(detailed) // (2 * count)] // word
    starts = np.clip(centers - span // 2, 0, words - span) * word + phase
    levels = _levels(texture.dump.take(starts, span * word).view(pattern.word), pattern)
    power = np.zeros((count, size // 2 + 1), np.float32)
    for reach in (1, 5):  # the longer differences stand out of noise, and the shorter place the peak
        edges = levels[:, reach * pattern.words :] - levels[:, : -reach * pattern.words]
        spectrum = np.fft.rfft(np.copysign(np.log1p(np.abs(edges)), edges), size)
        power += spectrum.real**2 + spectrum.imag**2
    lags = np.fft.irfft(power, size)[:, : min(size // 4, span // 2 + 1)]
    lags /= lags[:, :1] + 1e-9
    found = _summits(lags.sum(axis=0), pattern.words, 6)
    for window in lags:
        found += _summits(window, pattern.words, 2)
    return [lag * word for lag in found]


def _levels(words: np.ndarray, pattern: Pattern) -> Floats:
    """One number for each word that follows the picture, scaled to about 8 bits."""
    if pattern.fields:
        field = pattern.fields[len(pattern.fields) // 2]
        words = words >> field.places[0][1] & (1 << min(field.depth, 8 * words.itemsize)) - 1
    levels = words.astype(np.float32)
    if words.itemsize > 1:
        levels *= 128 / max(128.0, float(np.median(levels[:, ::17])))
    return levels


def _summits(lags: Floats, step: int, count: int) -> list[int]:
    """The highest local maxima, where a pixel is `step` lags wide."""
    middle = lags[step:-step]
    summit = np.ones(len(middle), bool)
    for shift in range(1, step + 1):
        summit &= middle > lags[step - shift : -step - shift]
        summit &= middle >= lags[step + shift : len(lags) - step + shift]
    places = np.flatnonzero(summit) + step
    places = places[places >= max(_SHORTEST, 2 * step)]
    return [int(place) for place in places[np.argsort(-lags[places])[:count]]]
