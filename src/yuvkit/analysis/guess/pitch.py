"""The distance from one row to the next, found as the lag at which the bytes resemble themselves."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.edges import column_edges, left_odds
from yuvkit.analysis.guess.families import Family, Pattern
from yuvkit.analysis.guess.priors import USUAL_SIZES, family_odds
from yuvkit.analysis.guess.texture import Floats, Texture

_WINDOWS = 8
_SHORTEST = 4


class Pitches(NamedTuple):
    first: dict[int, float]  # for the first plane, best first, each with odds to add to those of its texture
    others: list[int]  # each the best over some part of the dump, as a chroma plane's is
    gain: float  # how much better the best one predicts than a lag that means nothing


def down_weight(gain: float) -> float:
    """The odds in one unit of `Texture.down`, in a dump whose pitch has that gain."""
    return 120 / (max(gain, 0) + 0.3)


def find_pitches(texture: Texture, pattern: Pattern, phase: int, hints: Iterable[int]) -> Pitches:
    """`hints` are worth trying whether or not the bytes suggest them."""
    step, longest = pattern.length, texture.dump.length // 2
    hinted = {pitch for pitch in hints if pitch <= longest}
    gains = {pitch: gain(texture, pitch) for pitch in {*hinted, *_peaks(texture, pattern, phase)}}
    if not gains:
        return Pitches({}, [], 0.0)
    best = _ranked(texture, gains)[0]
    nearby = {best + sign * n for n in (pattern.word.itemsize, step, 2 * step, 3 * step) for sign in (-1, 1)}
    parts = {best // part for part in range(2, 9) if best % part == 0}
    gains |= {pitch: gain(texture, pitch) for pitch in nearby | parts if _SHORTEST <= pitch <= longest}
    ranked = _ranked(texture, gains)
    best = ranked[0]
    weight = down_weight(gains[best])
    behind = {p: weight * float((texture.credited(p) - texture.credited(best)).mean()) for p in ranked}
    odds = {}
    for pitch in ranked:
        # Slanted stripes follow a pitch that is slightly wrong, so there the edges must decide.
        odds[pitch] = min(12, 0.8 * max(0, behind[pitch])) if abs(pitch - best) <= 3 * step else 0.0
        # Along horizontal stripes any short lag predicts well, which is no merit of its own.
        ease = gains[best] - gains[pitch] + float((texture.down(best) - texture.down(pitch)).mean())
        if pitch < 0.9 * best and gains[pitch] < 0.6 * gains[best]:
            odds[pitch] -= min(15, weight * max(0.0, ease))
        odds[pitch] -= 7 * any(_is_harmonic(texture, pitch, other, gains) for other in ranked)
    promise = {p: odds[p] - max(0, behind[p]) + 4 * (p in hinted) for p in ranked[:16]}
    promise = {
        p: so_far + _seam_odds(texture, p, step) + _width_odds(p // step) for p, so_far in promise.items()
    }
    first = sorted(promise, key=lambda p: -promise[p])[:3]
    first = [best, *(p for p in first if promise[p] > promise[best] - 8)]
    # Chroma rows may be wider than luma's, and interlaced video is more alike two rows apart.
    if best % 2 == 0 and gains.get(best // 2, -math.inf) > 0.2 * gains[best]:
        first.append(best // 2)
    # Where luma has little detail, the rows that stand out may be those of chroma.
    if gains[best] < 0.3 and 2 * best <= longest and gain(texture, 2 * best) > 0.5 * gains[best]:
        first.append(2 * best)
    # A multiple of the pitch can suit luma and chroma at once, and so predict better than the pitch itself.
    bases = [pitch for pitch in ranked if _is_harmonic(texture, best, pitch, gains)]
    first += [pitch for pitch in bases if not any(_is_harmonic(texture, pitch, p, gains) for p in bases)][:1]
    first += _instead_of_strip(texture, ranked[:3], step)
    others = _local_winners(texture, gains, best)
    # With an odd width, a row of U and V pairs is one sample longer than a row of luma.
    first += [pitch for pitch in others if abs(best - pitch) <= pattern.word.itemsize * 2]
    return Pitches({pitch: odds.get(pitch, 0.0) for pitch in first}, others, gains[best])


def gain(texture: Texture, pitch: int) -> float:
    """How much better `pitch` predicts than the lags around it, over the part of the dump that suits it."""
    aside = round(min(pitch * 0.3, 200) / 12) * 12 or 4 * (pitch > 8)
    around = [texture.down(pitch + side) for side in (-aside, aside)]
    gains = min(around, key=np.sum) - texture.down(pitch)
    return float(np.maximum(gains, -0.5).mean()) if aside else -1.0


def _ranked(texture: Texture, gains: dict[int, float]) -> list[int]:
    """Those that stand out from their surroundings, by how well they predict."""
    most = max(gains.values())
    typical = np.median([texture.down(pitch) for pitch in gains], axis=0) + 0.3

    def cost(pitch: int) -> float:
        return float(np.minimum(texture.down(pitch), typical).mean()) + 1e-9 * pitch

    clear = [pitch for pitch in gains if gains[pitch] >= min(most, 0.2 * most)]
    return sorted(clear, key=lambda pitch: (gains[pitch] < 0.5 * most, cost(pitch)))


def _is_harmonic(texture: Texture, pitch: int, other: int, gains: dict[int, float]) -> bool:
    tiled = texture.down(other).mean() < 0.5 * texture.down(pitch).mean()
    return other < pitch and pitch % other == 0 and gains[other] > 0.6 * gains[pitch] and not tiled


def _instead_of_strip(texture: Texture, pitches: list[int], step: int) -> list[int]:
    """Where the best lag leaves only a few rows, it spans frames or lines of text: try its divisors."""

    def is_strip(pitch: int) -> bool:
        return pitch // step > 6 * (texture.dump.length // pitch)

    if not is_strip(pitches[0]):
        return []
    parts = {pitch // n for pitch in pitches for n in range(2, 129) if pitch % n == 0}
    parts = {part for part in parts if part >= 16 * step and not is_strip(part)}
    return sorted(parts, key=lambda part: -gain(texture, part))[:3]


def _seam_odds(texture: Texture, pitch: int, step: int) -> float:
    rows = max(1, min(pitch // 3, texture.dump.length // pitch // 3))
    return left_odds(float(column_edges(texture.dump, pitch, step, rows, 48).max()) - 0.2)


def _width_odds(width: int) -> float:
    return -4 * max(0.0, math.log(32 / max(1, width)))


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


def _local_winners(texture: Texture, gains: dict[int, float], best: int) -> list[int]:
    """The pitches that clearly beat `best` over a good share of the runs."""
    pool = [pitch for pitch in gains if best / 5 < pitch < 2.5 * best]
    savings = {p: float(np.maximum(texture.down(best) - texture.down(p) - 0.05, 0).mean()) for p in pool}
    return [p for p in sorted(pool, key=lambda p: -savings[p])[:3] if savings[p] > 0.004]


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
    step = (
        pattern.words if pattern.length > 1 else 2
    )  # single bytes may be U and V in turn, or halves of words
    power = np.zeros((count, size // 2 + 1), np.float32)
    for reach in (1, 4):  # the longer differences stand out of noise, and the shorter place the peak
        edges = levels[:, reach * step :] - levels[:, : -reach * step]
        spectrum = np.fft.rfft(np.copysign(np.log1p(np.abs(edges)), edges), size)
        power += spectrum.real**2 + spectrum.imag**2
    lags = np.fft.irfft(power, size)[:, : min(size // 4, span // 2 + 1)]
    lags /= lags[:, :1] + 1e-9
    found = _summits(lags.sum(axis=0), step, 6)
    for window in lags:
        found += _summits(window, step, 2)
    return [lag * word for lag in found]


def _levels(words: np.ndarray, pattern: Pattern) -> Floats:
    """One number for each word that follows the picture, scaled so that a slight change is about 1."""
    if pattern.fields:
        field = pattern.fields[len(pattern.fields) // 2]
        words = words >> field.places[0][1] & (1 << min(field.depth, 8 * words.itemsize)) - 1
    levels = words.astype(np.float32)
    if words.itemsize > 1:
        changes = np.abs(levels[:, pattern.words :: 13] - levels[:, : -pattern.words : 13])
        levels /= max(1.0, float(np.quantile(changes[changes > 0], 0.25)) if changes.any() else 1.0)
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
