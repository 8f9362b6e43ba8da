"""The search, from coarse to fine: kinds of word, row pitches, geometries, and then whole descriptions."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.extents import Measurer
from yuvkit.analysis.guess.families import Family, Pattern
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.analysis.guess.judging import edge_odds, motion_odds, texture_odds
from yuvkit.analysis.guess.landmarks import Landmarks
from yuvkit.analysis.guess.pitch import Pitches, find_pitches, gain, usual_pitches
from yuvkit.analysis.guess.priors import family_odds, shape_odds
from yuvkit.analysis.guess.proposals import Geometry, Proposer
from yuvkit.analysis.guess.readings import Reading, readings
from yuvkit.analysis.guess.texture import Texture
from yuvkit.picture.layout import buffer_layout

# How many survive each stage.
_PATTERNS = 3
_PROPOSED = 70  # for each pitch and pattern
_TEXTURED = 28
_EDGED = 10
_MOST_TO_GAIN = 22  # from color and size, with a margin so that near misses are listed too


class Findings(NamedTuple):
    readings: list[Reading]  # best first
    likeness: float  # to a picture, from 0 to 1
    flat: bool


def search(dump: Dump, fixed: Fixed) -> Findings:
    texture = Texture(dump)
    patterns = _likely_patterns(texture, fixed.families)
    families = [[f for f in fixed.families if f.patterns[0] == pattern] for pattern, _ in patterns]
    pitches = _pitches(texture, fixed, *patterns[0], [family for some in families for family in some])
    # Chance alone gives some gain, and the more so the noisier and the shorter the dump is.
    noise = float(texture.down(12).mean())
    least_gain = (0.005 + 0.005 * noise**2) * max(1.0, 20 / math.sqrt(len(texture.starts)))
    flat = noise < 0.3 and pitches.gain < 0.01
    if not flat and pitches.gain < least_gain:
        return Findings([], 0.0, False)
    proposed = list(_proposed(texture, fixed, pitches, families))
    if not proposed:
        return Findings([], 0.0, flat)
    textures = np.array([texture_odds(texture, geometry, pitches.gain) for geometry in proposed])
    textures -= textures.max()
    ranked = heapq.nlargest(
        _TEXTURED, zip(proposed, textures.tolist(), strict=True), lambda p: p[0].odds + p[1]
    )
    judged = [
        g._replace(odds=g.prior + odds + edge_odds(dump, g) + motion_odds(texture, g)) for g, odds in ranked
    ]
    best = heapq.nlargest(_EDGED, judged, key=_promise)
    measurer, found = Measurer(dump), list[Reading]()
    for geometry in best:
        if _promise(geometry) > max((reading.odds for reading in found), default=-math.inf) - _MOST_TO_GAIN:
            found += readings(texture, geometry, fixed, measurer)
    found.sort(key=lambda reading: -reading.odds)
    likeness = 0.3 if flat else float(np.interp(pitches.gain, (least_gain, 4 * least_gain), (0.15, 1)))
    return Findings(found, likeness, flat)


def _promise(geometry: Geometry) -> float:
    """Its odds, with a rough form of those that its readings will add."""
    family = geometry.storage.family
    width = max(1, family.width(0, geometry.storage.strides[0]))
    return geometry.odds + family_odds(family) + shape_odds(width, geometry.rows)


def _likely_patterns(texture: Texture, families: tuple[Family, ...]) -> list[tuple[Pattern, int]]:
    """The patterns of the first plane that explain the bytes best, each with where its words start."""
    costs: dict[Pattern, tuple[float, int]] = {}
    for first in dict.fromkeys(family.patterns[0] for family in families):
        kin = [family for family in families if family.patterns[0] == first]
        patterns = {pattern for family in kin for pattern in family.patterns}
        rarity = -0.01 * max(map(family_odds, kin))
        costs[first] = min(
            (float(np.min([texture.along(p, phase) for p in patterns], axis=0).mean()) + rarity, phase)
            for phase in {0, texture.dump.length % first.length}
        )
    ranked = sorted(costs, key=lambda pattern: costs[pattern])
    close = [pattern for pattern in ranked[:_PATTERNS] if costs[pattern][0] < costs[ranked[0]][0] + 0.25]
    if all(pattern.fields for pattern in close):  # unused low bits flatter a reading in fields
        close += [pattern for pattern in ranked if pattern.word == close[0].word and not pattern.fields][:1]
    return [(pattern, costs[pattern][1] % pattern.word.itemsize) for pattern in close]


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
    return Pitches(first, found.others, max(found.gain, *(gain(texture, pitch) for pitch in first)))


def _proposed(
    texture: Texture, fixed: Fixed, pitches: Pitches, families: list[list[Family]]
) -> Iterator[Geometry]:
    for pitch, odds in pitches.first.items():
        proposer = Proposer(Landmarks(texture.dump, pitch), odds, pitches.others, fixed)
        for some in families:
            proposals = (geometry for family in some for geometry in proposer.propose(family))
            best = heapq.nlargest(_PROPOSED, proposals, key=lambda geometry: geometry.odds)
            yield from {geometry[2:]: geometry for geometry in reversed(best)}.values()
