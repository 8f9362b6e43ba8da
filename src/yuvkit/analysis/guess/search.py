"""The search, from coarse to fine: kinds of word, row pitches, geometries, and then whole descriptions."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.clues import Clues, weigh
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.extents import Measurer
from yuvkit.analysis.guess.families import Family, Pattern
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.judging import geometry_clues, repeat_odds, texture_odds
from yuvkit.analysis.guess.landmarks import Landmarks
from yuvkit.analysis.guess.pitch import Pitches, find_pitches, gain, more_pitches, usual_pitches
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

# The second look.
_SMALL_DUMP = 1 << 20  # bytes; longer ones seldom mislead the early stages, and take longer
_TEXTURED_AGAIN = 8
_EDGED_AGAIN = 2
_UNRIVALED = 4.0  # taken from its odds, which are flattered because texture is weighed against rivals
_LATE_TRUST = 0.2  # a long search also finds a fair fit for a format that the table lacks

_Judged = tuple[Geometry, Clues]


class Findings(NamedTuple):
    readings: list[Reading]  # best first
    likeness: float  # to a picture, from 0 to 1
    flat: bool


def search(dump: Dump, fixed: Fixed, margin: float = _MOST_TO_GAIN, *, again: bool = True) -> Findings:
    """Geometries whose odds are more than `margin` below the best are passed over.

    With `again`, a small dump gets a second look if no reading is likelier than none.
    """
    texture, measurer = Texture(dump), Measurer(dump, fixed.size)
    families, pitches = survey(texture, fixed)
    likeness, flat = _likeness(texture, pitches.gain)
    if not likeness:
        return Findings([], 0.0, False)
    judged = _judged(texture, fixed, pitches, families, _TEXTURED)
    large = any(geometry.storage.lengths(geometry.rows)[0] > _LARGE_PLANE for geometry, _ in judged[:1])
    found = list[Reading]()
    best = heapq.nlargest(_EDGED // 2 if large else _EDGED, judged, key=lambda pair: weigh(pair[1]))
    for geometry, clues in best:
        if found and weigh(clues) < weigh(best[0][1]) - margin:
            break
        found += readings(texture, geometry, clues, fixed, measurer)
    worth_it = dump.length <= _SMALL_DUMP and texture.detailed.mean() > 0.1
    if again and worth_it and found and (first := max(reading.odds for reading in found)) < 0:
        read, least = {reading.geometry[2:] for reading in found}, weigh(best[0][1]) - margin
        for geometry, clues in _second_look(texture, fixed, pitches, families):
            if geometry[2:] not in read and weigh(clues) > least:
                read.add(geometry[2:])
                more = readings(texture, geometry, clues, fixed, measurer)
                found += (reading._replace(odds=reading.odds - _UNRIVALED) for reading in more)
        if any(reading.odds > first for reading in found):
            likeness *= _LATE_TRUST
    return Findings(sorted(found, key=lambda reading: -reading.odds), likeness, flat)


def _second_look(
    texture: Texture, fixed: Fixed, pitches: Pitches, families: list[list[Family]]
) -> Iterator[_Judged]:
    """The best of each other pitch and common pattern on its own, where no false leader crowds it out."""
    leader, others = dict(islice(pitches.first.items(), 1)), dict(islice(pitches.first.items(), 1, None))
    if "strides" not in fixed.per_plane():
        others |= more_pitches(texture, pitches, families[0][0].patterns[0].length)
    looks = [({pitch: odds}, families[:_PATTERNS]) for pitch, odds in others.items()]
    for pattern in dict.fromkeys(f.patterns[0] for f in fixed.families if family_odds(f) > -1):
        if (kin := [family for family in fixed.families if family.patterns[0] == pattern]) not in families:
            looks.append((leader, [kin]))
    for first, some in looks:
        judged = _judged(texture, fixed, pitches._replace(first=first), some, _TEXTURED_AGAIN)
        yield from heapq.nlargest(_EDGED_AGAIN, judged, key=lambda pair: weigh(pair[1]))


def survey(texture: Texture, fixed: Fixed) -> tuple[list[list[Family]], Pitches]:
    """The families of each likely pattern, and the likely pitches."""
    patterns = _likely_patterns(texture, fixed.families)
    families = [[f for f in fixed.families if f.patterns[0] == pattern] for pattern, _ in patterns]
    # Ten bits in a word pass for RGB565 or the like, in whose fields their rows do not show.
    plain = next((pair for pair in patterns if not (pair[0].fields and pair[0].length == 2)), patterns[0])
    return families, _pitches(texture, fixed, *plain, [family for some in families for family in some])


def _likeness(texture: Texture, gain: float) -> tuple[float, bool]:
    """To a picture, from 0 to 1, given the gain of the clearest pitch; and whether that picture is flat."""
    # Chance alone gives some gain, and the more so the noisier and the shorter the dump is.
    noise = float(texture.down(12).mean())
    runs = min(len(texture.starts), texture.dump.length / 32)
    least_gain = (0.003 + 0.0003 * noise**4) * max(1.0, 20 / math.sqrt(runs))
    if noise < 0.3 and gain < 0.01:
        return 0.3, True
    return float(np.interp(gain, (least_gain, 4 * least_gain), (0.15, 1), left=0)), False


def _judged(
    texture: Texture, fixed: Fixed, pitches: Pitches, families: list[list[Family]], count: int
) -> list[_Judged]:
    """The `count` geometries that deserve a close look, with the clues that it gives."""
    proposed = list(_proposed(texture, fixed, pitches, families))
    if not proposed:
        return []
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
    for geometry, (down, along) in _varied(ranked)[:count]:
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
        geometries.append((geometry, clues | geometry_clues(texture, geometry)))
    return geometries


def _tamed(odds: Floats) -> Floats:
    """Texture is a rough guide, so it counts for less the more it claims."""
    tamed: Floats = 6 * np.arcsinh(odds / 6)
    return tamed


def _varied(ranked: list[tuple[Geometry, list[float]]]) -> list[tuple[Geometry, list[float]]]:
    """The same, but with the variants of one family and pitch pushed back behind other kinds."""
    seen = Counter[tuple[Family, int]]()
    places = []
    for rank, (geometry, _) in enumerate(ranked):
        seen[kind := (geometry.storage.family, geometry.storage.strides[0])] += 1
        places.append((rank + 1) * math.sqrt(seen[kind]))
    return [ranked[index] for index in np.argsort(places, kind="stable")]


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
