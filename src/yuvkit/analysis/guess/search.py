"""The search, from coarse to fine: kinds of word, row pitches, geometries, and then whole descriptions."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.clues import Clues, weigh
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.extents import Measurer
from yuvkit.analysis.guess.families import Family, Pattern
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.judging import geometry_clues, repeat_odds, texture_odds
from yuvkit.analysis.guess.landmarks import Landmarks
from yuvkit.analysis.guess.pitch import Pitches, find_pitches, gain, usual_pitches
from yuvkit.analysis.guess.priors import family_odds, shape_odds
from yuvkit.analysis.guess.proposals import Geometry, Proposer
from yuvkit.analysis.guess.readings import Reading, readings
from yuvkit.analysis.guess.texture import Floats, Texture
from yuvkit.picture.layout import buffer_layout

# How many survive each stage.
_PATTERNS = 3
_PROPOSED = 120  # for each pitch and pattern
_TEXTURED = 28
_EDGED = 10
_LARGE_PLANE = 4 << 20  # bytes; these are slow to measure, and leave less doubt
_UNLIKELY_PITCH = -3  # under these odds, only the likeliest patterns are tried
_TEXTURE_MARGIN = 18  # how far behind the best a geometry may be after its texture is judged
_MOST_TO_GAIN = 8  # and after its edges are, when color and size are still to come


class Findings(NamedTuple):
    readings: list[Reading]  # best first
    likeness: float  # to a picture, from 0 to 1
    flat: bool


class Shortlist(NamedTuple):
    geometries: list[tuple[Geometry, Clues]]
    likeness: float
    flat: bool


def search(dump: Dump, fixed: Fixed, margin: float = _MOST_TO_GAIN) -> Findings:
    """Geometries whose odds are more than `margin` below the best are passed over."""
    texture = Texture(dump)
    geometries, likeness, flat = _shortlist(texture, fixed)
    judged = [(geometry, clues | geometry_clues(texture, geometry)) for geometry, clues in geometries]
    large = any(geometry.storage.lengths(geometry.rows)[0] > _LARGE_PLANE for geometry, _ in judged[:1])
    measurer, found = Measurer(dump, fixed.size), list[Reading]()
    best = heapq.nlargest(_EDGED // 2 if large else _EDGED, judged, key=lambda pair: weigh(pair[1]))
    for geometry, clues in best:
        if found and weigh(clues) < weigh(best[0][1]) - margin:
            break
        found += readings(texture, geometry, clues, fixed, measurer)
    return Findings(sorted(found, key=lambda reading: -reading.odds), likeness, flat)


def survey(texture: Texture, fixed: Fixed) -> tuple[list[list[Family]], Pitches]:
    """The families of each likely pattern, and the likely pitches."""
    patterns = _likely_patterns(texture, fixed.families)
    families = [[f for f in fixed.families if f.patterns[0] == pattern] for pattern, _ in patterns]
    # Ten bits in a word pass for RGB565 or the like, in whose fields their rows do not show.
    plain = next((pair for pair in patterns if not (pair[0].fields and pair[0].length == 2)), patterns[0])
    return families, _pitches(texture, fixed, *plain, [family for some in families for family in some])


def _shortlist(texture: Texture, fixed: Fixed) -> Shortlist:
    """The geometries that deserve a close look, with the clues seen so far."""
    families, pitches = survey(texture, fixed)
    # Chance alone gives some gain, and the more so the noisier and the shorter the dump is.
    noise = float(texture.down(12).mean())
    runs = min(len(texture.starts), texture.dump.length / 32)
    least_gain = (0.003 + 0.0003 * noise**4) * max(1.0, 20 / math.sqrt(runs))
    flat = noise < 0.3 and pitches.gain < 0.01
    if not flat and pitches.gain < least_gain:
        return Shortlist([], 0.0, False)
    proposed = list(_proposed(texture, fixed, pitches, families))
    if not proposed:
        return Shortlist([], 0.0, flat)
    textures = np.array([texture_odds(texture, geometry, pitches.gain) for geometry in proposed])
    textures -= textures[textures.sum(axis=1).argmax()]
    looks = np.array([geometry.odds for geometry in proposed]) + _tamed(textures).sum(axis=1)
    for index in np.flatnonzero(looks > looks.max() - _TEXTURE_MARGIN):
        looks[index] += repeat_odds(texture, proposed[index])
    least = looks.max() - _TEXTURE_MARGIN
    ranked = [
        (proposed[index], textures[index].tolist())
        for index in np.argsort(-looks, kind="stable")
        if looks[index] > least
    ]
    geometries = []
    for geometry, (down, along) in _varied(ranked):
        family, pitch = geometry.storage.family, geometry.storage.strides[0]
        clues = {
            "pitch": pitches.first[pitch],
            "gain": (gain(texture, pitch) + 0.01) / (max(0.0, pitches.gain) + 0.01),
            "prior: filler": geometry.prior - pitches.first[pitch],
            "prior: family": family_odds(family),
            "prior: stored shape": shape_odds(max(1, family.width(0, pitch)), geometry.rows),
            "texture: down": down,
            "texture: along": along,
        }
        geometries.append((geometry, clues))
    likeness = 0.3 if flat else float(np.interp(pitches.gain, (least_gain, 4 * least_gain), (0.15, 1)))
    return Shortlist(geometries, likeness, flat)


def _tamed(odds: Floats) -> Floats:
    """Texture is a rough guide, so it counts for less the more it claims."""
    tamed: Floats = 6 * np.arcsinh(odds / 6)
    return tamed


def _varied(ranked: list[tuple[Geometry, list[float]]]) -> list[tuple[Geometry, list[float]]]:
    """The first few, but with the variants of one family and pitch pushed back behind other kinds."""
    seen = Counter[tuple[Family, int]]()
    places = []
    for rank, (geometry, _) in enumerate(ranked):
        seen[kind := (geometry.storage.family, geometry.storage.strides[0])] += 1
        places.append((rank + 1) * math.sqrt(seen[kind]))
    return [ranked[index] for index in np.argsort(places, kind="stable")[:_TEXTURED]]


def _likely_patterns(texture: Texture, families: tuple[Family, ...]) -> list[tuple[Pattern, int]]:
    """The patterns of the first plane that explain the bytes best, each with where its words start."""
    costs: dict[Pattern, tuple[float, int]] = {}
    common = set()
    for first in dict.fromkeys(family.patterns[0] for family in families):
        kin = [family for family in families if family.patterns[0] == first]
        patterns = {pattern for family in kin for pattern in family.patterns}
        odds = max(map(family_odds, kin))
        common |= {first} if odds > -1 else set()
        costs[first] = min(
            (_pattern_cost(texture, first, patterns, phase) - 0.01 * odds, phase)
            for phase in {0, texture.dump.length % first.length}
        )
    ranked = sorted(costs, key=lambda pattern: costs[pattern])
    behind = {pattern: costs[pattern][0] - costs[ranked[0]][0] for pattern in ranked}
    close = [pattern for pattern in ranked[:_PATTERNS] if behind[pattern] < 0.25]
    # Padding and unused bits can flatter a wrong pattern, so common ones are tried from further behind.
    close += [pattern for pattern in ranked if pattern in common - {*close} and behind[pattern] < 0.6][:2]
    return [(pattern, costs[pattern][1] % pattern.word.itemsize) for pattern in close]


def _pattern_cost(texture: Texture, first: Pattern, patterns: set[Pattern], phase: int) -> float:
    """Each run takes the pattern that suits it, but the first plane holds a quarter of them at least."""
    least = np.min([texture.along(pattern, phase) for pattern in patterns], axis=0)
    extra = np.sort(texture.along(first, phase) - least)[: len(least) // 4]
    return float(least.sum() + extra.sum()) / len(least)


def _pitches(texture: Texture, fixed: Fixed, pattern: Pattern, phase: int, families: list[Family]) -> Pitches:
    given = fixed.per_plane()
    settled = {
        abs(buffer_layout(family.shape, fixed.size or (1, 1), **given).spans[0].strides[0])
        for family in families
        if fixed.size or "strides" in given
    }
    found = find_pitches(texture, pattern, phase, settled or usual_pitches(texture.dump.length, families))
    settled = {pitch for pitch in settled if pitch <= texture.dump.length}
    if not settled:
        return found
    first = dict.fromkeys(sorted(settled), 0.0) | ({} if "strides" in given else found.first)
    return found._replace(first=first, gain=max(found.gain, *(gain(texture, pitch) for pitch in first)))


def _proposed(
    texture: Texture, fixed: Fixed, pitches: Pitches, families: list[list[Family]]
) -> Iterator[Geometry]:
    for pitch, odds in pitches.first.items():
        proposer = Proposer(Landmarks(texture.dump, pitch), odds, pitches.others, fixed)
        for some in families if odds > _UNLIKELY_PITCH else families[:2]:
            proposals = (geometry for family in some for geometry in proposer.propose(family))
            best = heapq.nlargest(_PROPOSED, proposals, key=lambda geometry: geometry.odds)
            yield from {geometry[2:]: geometry for geometry in reversed(best)}.values()
