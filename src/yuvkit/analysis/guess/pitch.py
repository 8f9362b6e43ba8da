"""The distance from one row to the next, found as the lag at which the bytes resemble themselves."""

import heapq
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import divisors
from yuvkit.analysis.guess.edges import column_edges
from yuvkit.analysis.guess.residuals import Floats, Residuals
from yuvkit.analysis.guess.scoring import Clues, named, roundness, weigh
from yuvkit.analysis.guess.search_space import WordLayout

_WINDOWS = 8
_SHORTEST = 4
_EXAMINED = 20
_LONGEST_SEAM = 1 << 15
_MOST_KEPT = 5
_LEAST_ODDS = -6.0  # against the likeliest


class Pitches(NamedTuple):
    first: dict[int, float]  # for the first plane, best first, each with its odds against the best
    others: list[int]  # each the best over some part of the dump, as a chroma plane's is
    gain: float  # how much better the clearest one predicts than a lag that means nothing
    odds: dict[int, float]  # the same for each that was examined
    clues: dict[int, Clues]  # to each pitch that was examined, the clearest first


def find_pitches(residuals: Residuals, packing: WordLayout, phase: int, hints: Iterable[int]) -> Pitches:
    """`hints` are worth trying whether or not the bytes suggest them."""
    step, longest = packing.length, residuals.dump.length // 2
    hinted = {pitch for pitch in hints if pitch <= longest}
    gains = {pitch: gain(residuals, pitch) for pitch in {*hinted, *_peaks(residuals, packing, phase)}}
    if not gains:
        return Pitches({}, [], 0.0, {}, {})
    leaders = _ranked(residuals, gains)[:2]
    related = _related(residuals, leaders, packing)
    gains |= {pitch: gain(residuals, pitch) for pitch in related if _SHORTEST <= pitch <= longest}
    ranked = _ranked(residuals, gains)
    best, others = ranked[0], _local_winners(residuals, gains, ranked[0])

    def priority(pitch: int) -> float:
        odd = pitch < 24 * step or _is_strip(residuals, pitch, step)
        return gains[pitch] / (abs(gains[best]) + 0.01) * (0.3 if odd else 1) + 0.3 * (pitch in hinted)

    examined = dict.fromkeys([*ranked[:4], *others, *heapq.nlargest(_EXAMINED, gains, key=priority)])
    clues = {pitch: _clues(residuals, pitch, step, gains, best) for pitch in examined}
    for pitch in hinted & clues.keys():
        clues[pitch]["usual"] = 1.0
    _compare_seams(clues)
    clues = {pitch: named("pitch", found) for pitch, found in clues.items()}
    odds = {pitch: weigh(found) for pitch, found in clues.items()}
    kept = heapq.nlargest(_MOST_KEPT, odds, key=lambda pitch: odds[pitch])
    odds = {pitch: each - odds[kept[0]] for pitch, each in odds.items()}
    first = {pitch: odds[pitch] for pitch in kept if odds[pitch] > _LEAST_ODDS}
    return Pitches(first, others, gains[best], odds, clues)


def more_pitches(residuals: Residuals, pitches: Pitches, step: int) -> dict[int, float]:
    """The next likeliest, with their odds, among those that give a picture's shape.

    Where rows are too few or too noisy to raise a peak, the pitch is often a divisor of the length, or near
    a wrong first choice.
    """
    if not pitches.clues:
        return {}
    length, pool = residuals.dump.length, {*pitches.clues, *divisors(2 * residuals.dump.length)}
    for leader in list(pitches.first)[:2]:
        pool.update(leader + pixels * step for pixels in range(-4, 5))
        pool.update(leader * times for times in (2, 3, 4))
        pool.update(leader // part for part in range(2, 17) if leader % part == 0)
    square = math.isqrt(length * step)  # the pitch of one square picture
    plausible = [
        pitch for pitch in sorted(pool) if max(16, square // 12) <= pitch <= min(4 * square, length // 8)
    ]
    gains = {pitch: gain(residuals, pitch) for pitch in (*pitches.clues, *pitches.first, *plausible)}
    best = next(iter(pitches.clues))
    clues = {pitch: _clues(residuals, pitch, step, gains, best) for pitch in (*pitches.first, *plausible)}
    _compare_seams(clues)
    odds = {pitch: weigh(named("pitch", found)) for pitch, found in clues.items()}
    new = (pitch for pitch in plausible if pitch not in pitches.first)
    kept = heapq.nlargest(_MOST_KEPT, new, key=lambda pitch: odds[pitch])
    return {pitch: odds[pitch] - max(odds.values()) for pitch in kept}


def _related(residuals: Residuals, leaders: list[int], packing: WordLayout) -> Iterator[int]:
    """Slanted stripes favor a pitch that is slightly off, and chroma or tiles a part or a multiple of it."""
    step = packing.length
    for near in (packing.word.itemsize, 2 * packing.word.itemsize, step, 2 * step, 3 * step):
        yield from (leaders[0] - near, leaders[0] + near)
    for pitch in leaders:
        yield from (2 * pitch, 2 * pitch - packing.word.itemsize)
        yield from (pitch // part for part in range(2, 9) if pitch % part == 0)
        if _is_strip(residuals, pitch, step):  # it spans frames or lines of text
            yield from (pitch // n for n in range(9, 129) if pitch % n == 0 and pitch // n >= 16 * step)


def _clues(residuals: Residuals, pitch: int, step: int, gains: dict[int, float], best: int) -> Clues:
    length, scale, costs = residuals.dump.length, max(0.0, gains[best]) + 0.02, residuals.down(pitch)
    opening = slice(max(8, len(costs) // 3))  # the first plane, if there is one frame
    beside = np.minimum(residuals.down(pitch - step), residuals.down(pitch + step))
    clues = {
        "gain": gains[pitch] / scale,
        "cost": float((residuals.credited(pitch) - residuals.credited(best)).mean()) / scale,
        "cost at the start": float((costs - residuals.down(best))[opening].mean()) / scale,
        "saving": float(np.maximum(residuals.down(best) - costs, 0).mean()) / scale,
        "peak": float((beside - costs).mean()) / scale,
        "width": math.log2(pitch / step),
        "width over rows": max(-3.0, math.log2(pitch / step / (length // pitch))),
        "roundness": min(6, roundness(pitch)),
        "fills the length": float(2 * length % pitch == 0),
        "whole pixels": float(pitch % step == 0),
    }
    if pitch <= _LONGEST_SEAM:
        rows = max(1, min(pitch // step // 3 + 4, length // pitch // 2))
        seams = column_edges(residuals.dump, pitch, step, rows, 48)
        clues |= {"seam": math.asinh(4 * seams.max()), "seam at the start": math.asinh(4 * seams[0])}
    for name, related in (
        (
            "gain of a part",
            [other for other in gains if other < pitch and pitch % other == 0 and other > 16 * step],
        ),
        ("gain of the double", [other for other in gains if 0 <= 2 * pitch - other <= 2]),
        ("gain of the half", [other for other in gains if 0 <= 2 * other - pitch <= 2]),
    ):
        if related:
            clues[name] = (max(gains[other] for other in related) - gains[pitch]) / scale
    return clues


def _compare_seams(clues: dict[int, Clues]) -> None:
    """Only the true pitch, and its multiples, line up the ends of the rows."""
    seams = {pitch: found["seam"] for pitch, found in clues.items() if "seam" in found}
    for pitch, seam in seams.items():
        if near := [seams[other] for other in seams if 0 < abs(other - pitch) <= 16]:
            clues[pitch]["seam against its neighbors"] = seam - max(near)


def gain(residuals: Residuals, pitch: int) -> float:
    """How much better `pitch` predicts than the lags around it, over the part of the dump that suits it."""
    aside = round(min(pitch * 0.3, 200) / 12) * 12 or 4 * (pitch > 8)
    around = [residuals.down(pitch + side) for side in (-aside, aside)]
    gains = min(around, key=np.sum) - residuals.down(pitch)
    return float(np.maximum(gains, -0.5).mean()) if aside else -1.0


def _ranked(residuals: Residuals, gains: dict[int, float]) -> list[int]:
    """Those that stand out from their surroundings, by how well they predict."""
    most = max(gains.values())
    typical = np.median([residuals.down(pitch) for pitch in gains], axis=0) + 0.3

    def cost(pitch: int) -> float:
        return float(np.minimum(residuals.down(pitch), typical).mean()) + 1e-9 * pitch

    clear = [pitch for pitch in gains if gains[pitch] >= min(most, 0.2 * most)]
    return sorted(clear, key=lambda pitch: (gains[pitch] < 0.5 * most, cost(pitch)))


def _is_strip(residuals: Residuals, pitch: int, step: int) -> bool:
    return pitch // step > 6 * (residuals.dump.length // pitch)


def _local_winners(residuals: Residuals, gains: dict[int, float], best: int) -> list[int]:
    """The pitches that clearly beat `best` over a good share of the runs."""
    pool = [pitch for pitch in gains if best / 5 < pitch < 2.5 * best]
    savings = {p: float(np.maximum(residuals.down(best) - residuals.down(p) - 0.05, 0).mean()) for p in pool}
    return [p for p in sorted(pool, key=lambda p: -savings[p])[:3] if savings[p] > 0.004]


def _peaks(residuals: Residuals, packing: WordLayout, phase: int) -> list[int]:
    """The strongest lags in the autocorrelation of edges, over windows spread through the dump."""
    detailed = residuals.starts[residuals.detailed]
    word = packing.word.itemsize
    words = (residuals.dump.length - phase) // word
    if not len(detailed) or words < 16 * packing.words:
        return []
    size = min(1 << 18, 1 << math.ceil(math.log2(32 * math.sqrt(words) * math.sqrt(packing.words))))
    span = min(words, size * 3 // 4)
    count = min(_WINDOWS if size < 1 << 18 else _WINDOWS // 2, -(-words // span))
    centers = detailed[(np.arange(count) * 2 + 1) * len(detailed) // (2 * count)] // word
    starts = np.clip(centers - span // 2, 0, words - span) * word + phase
    levels = _levels(residuals.dump.take(starts, span * word).view(packing.word), packing)
    # Single bytes may be U and V in turn, or halves of words.
    step = packing.words if packing.length > 1 else 2
    power = np.zeros((count, size // 2 + 1), np.float32)
    for reach in (1, 4):  # the longer differences stand out of noise, and the shorter place the peak
        edges = levels[:, reach * step :] - levels[:, : -reach * step]
        spectrum = np.fft.rfft(np.copysign(np.log1p(np.abs(edges)), edges), size)
        power += spectrum.real**2 + spectrum.imag**2
    lags = np.fft.irfft(power, size)[:, : min(size // 4, span // 2 + 1)]
    lags /= lags[:, :1] + 1e-9
    found = _local_maxima(lags.sum(axis=0), step, 6)
    for window in lags:
        found += _local_maxima(window, step, 2)
    # A fine pattern has many higher peaks than the rows do, so peaks are taken from each octave.
    total = lags.sum(axis=0)
    sharp = total - (np.roll(total, 2 * step) + np.roll(total, -2 * step)) / 2
    for octave in range(
        5, int(math.log2(min(len(total) - 2 * step, 6 * math.sqrt(words * packing.words)) + 1)) + 1
    ):
        if len(part := sharp[1 << octave : min(2 << octave, len(total) - 2 * step)]):
            found += ((1 << octave) + np.argsort(-part)[:2]).tolist()
    return [lag * word for lag in found]


def _levels(words: np.ndarray, packing: WordLayout) -> Floats:
    """One number for each word that follows the picture, scaled so that a slight change is about 1."""
    if packing.fields:
        field = packing.fields[len(packing.fields) // 2]
        words = words >> field.places[0][1] & (1 << min(field.depth, 8 * words.itemsize)) - 1
    levels = words.astype(np.float32)
    if words.itemsize > 1:
        changes = np.abs(levels[:, packing.words :: 13] - levels[:, : -packing.words : 13])
        levels /= max(1.0, float(np.quantile(changes[changes > 0], 0.25)) if changes.any() else 1.0)
    return levels


def _local_maxima(lags: Floats, step: int, count: int) -> list[int]:
    """The highest local maxima, where a pixel is `step` lags wide."""
    middle = lags[step:-step]
    is_peak = np.ones(len(middle), bool)
    for shift in range(1, step + 1):
        is_peak &= middle > lags[step - shift : -step - shift]
        is_peak &= middle >= lags[step + shift : len(lags) - step + shift]
    places = np.flatnonzero(is_peak) + step
    places = places[places >= max(_SHORTEST, 2 * step)]
    return [int(place) for place in places[np.argsort(-lags[places])[:count]]]
