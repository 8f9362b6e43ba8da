"""The search, from coarse to fine: kinds of word, row pitches, geometries, and then whole descriptions."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.clues import (
    Sampler,
    color_clues,
    geometry_clues,
    is_colorless,
    repeat_odds,
    residual_odds,
)
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.edges import EdgeMap
from yuvkit.analysis.guess.geometry import Geometry, Proposer
from yuvkit.analysis.guess.pitch import Pitches, find_pitches, gain, more_pitches, usual_pitches
from yuvkit.analysis.guess.residuals import Floats, Residuals
from yuvkit.analysis.guess.scoring import Clues, family_odds, format_odds, shape_odds, weigh
from yuvkit.analysis.guess.search_space import Family, FixedOptions, Packing
from yuvkit.analysis.guess.visible_size import SizeFinder, VisibleSize
from yuvkit.analysis.naturalness import spans_full_range
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import with_uv_swapped
from yuvkit.picture.layout import Layout, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import check_size

# How many survive each stage.
_PACKINGS = 3
_PROPOSED = 120  # for each pitch and packing
_MEASURED = 28
_READ = 10
_LARGE_PLANE = 4 << 20  # bytes; these are slow to measure, and leave less doubt
_UNLIKELY_PITCH = -3  # under these odds, only the likeliest packings are tried
_RESIDUAL_MARGIN = 18  # how far behind the best a geometry may be once its residuals are measured
_MOST_TO_GAIN = 8  # and after its edges are, when color and size are still to come

# The second pass.
_SMALL_DUMP = 1 << 20  # bytes; longer ones seldom mislead the early stages, and take longer
_MEASURED_AGAIN = 8
_READ_AGAIN = 2
_SECOND_PASS_PENALTY = 4.0  # taken from its odds, since its residuals were compared with fewer others
_SECOND_PASS_CONFIDENCE = 0.2  # a long search also finds a fair fit for a format that the table lacks

_Measured = tuple[Geometry, Clues]


_EXTENTS = 5


class ScoredReading(NamedTuple):
    odds: float
    geometry: Geometry
    extent: VisibleSize
    format: PixelFormat
    full_range: bool
    colorless: bool
    clues: tuple[Clues, Clues, Clues]  # to the geometry, the extent and the format


class SearchResult(NamedTuple):
    readings: list[ScoredReading]  # best first
    likeness: float  # to a picture, from 0 to 1
    flat: bool


def search(
    dump: Dump, fixed: FixedOptions, margin: float = _MOST_TO_GAIN, *, again: bool = True
) -> SearchResult:
    """Geometries whose odds are more than `margin` below the best are passed over.

    With `again`, a small dump gets a second pass if no reading is likelier than none.
    """
    residuals, size_finder = Residuals(dump), SizeFinder(dump, fixed.size)
    families, pitches = first_stage(residuals, fixed)
    likeness, flat = _likeness(residuals, pitches.gain)
    if not likeness:
        return SearchResult([], 0.0, False)
    measured = _measured(residuals, fixed, pitches, families, _MEASURED)
    large = any(geometry.storage.lengths(geometry.rows)[0] > _LARGE_PLANE for geometry, _ in measured[:1])
    found = list[ScoredReading]()
    best = heapq.nlargest(_READ // 2 if large else _READ, measured, key=lambda pair: weigh(pair[1]))
    for geometry, clues in best:
        if found and weigh(clues) < weigh(best[0][1]) - margin:
            break
        found += readings(residuals, geometry, clues, fixed, size_finder)
    worth_it = dump.length <= _SMALL_DUMP and residuals.detailed.mean() > 0.1
    if again and worth_it and found and (first := max(reading.odds for reading in found)) < 0:
        read, least = {reading.geometry[2:] for reading in found}, weigh(best[0][1]) - margin
        for geometry, clues in _second_pass(residuals, fixed, pitches, families):
            if geometry[2:] not in read and weigh(clues) > least:
                read.add(geometry[2:])
                more = readings(residuals, geometry, clues, fixed, size_finder)
                found += (reading._replace(odds=reading.odds - _SECOND_PASS_PENALTY) for reading in more)
        if any(reading.odds > first for reading in found):
            likeness *= _SECOND_PASS_CONFIDENCE
    return SearchResult(sorted(found, key=lambda reading: -reading.odds), likeness, flat)


def _second_pass(
    residuals: Residuals, fixed: FixedOptions, pitches: Pitches, families: list[list[Family]]
) -> Iterator[_Measured]:
    """The best of each other pitch and common packing, each searched alone so that none is crowded out."""
    leader, others = dict(islice(pitches.first.items(), 1)), dict(islice(pitches.first.items(), 1, None))
    if "strides" not in fixed.per_plane():
        others |= more_pitches(residuals, pitches, families[0][0].packings[0].length)
    looks = [({pitch: odds}, families[:_PACKINGS]) for pitch, odds in others.items()]
    for packing in dict.fromkeys(f.packings[0] for f in fixed.families if family_odds(f) > -1):
        if (
            related := [family for family in fixed.families if family.packings[0] == packing]
        ) not in families:
            looks.append((leader, [related]))
    for first, some in looks:
        measured = _measured(residuals, fixed, pitches._replace(first=first), some, _MEASURED_AGAIN)
        yield from heapq.nlargest(_READ_AGAIN, measured, key=lambda pair: weigh(pair[1]))


def first_stage(residuals: Residuals, fixed: FixedOptions) -> tuple[list[list[Family]], Pitches]:
    """The families of each likely packing, and the likely pitches."""
    packings = _likely_packings(residuals, fixed.families)
    families = [[f for f in fixed.families if f.packings[0] == packing] for packing, _ in packings]
    # Ten bits in a word pass for RGB565 or the like, in whose fields their rows do not show.
    plain = next((pair for pair in packings if not (pair[0].fields and pair[0].length == 2)), packings[0])
    return families, _pitches(residuals, fixed, *plain, [family for some in families for family in some])


def _likeness(residuals: Residuals, gain: float) -> tuple[float, bool]:
    """To a picture, from 0 to 1, given the gain of the clearest pitch; and whether that picture is flat."""
    # Chance alone gives some gain, and the more so the noisier and the shorter the dump is.
    noise = float(residuals.down(12).mean())
    runs = min(len(residuals.starts), residuals.dump.length / 32)
    least_gain = (0.003 + 0.0003 * noise**4) * max(1.0, 20 / math.sqrt(runs))
    if noise < 0.3 and gain < 0.01:
        return 0.3, True
    return float(np.interp(gain, (least_gain, 4 * least_gain), (0.15, 1), left=0)), False


def _measured(
    residuals: Residuals, fixed: FixedOptions, pitches: Pitches, families: list[list[Family]], count: int
) -> list[_Measured]:
    """The `count` geometries that deserve a close look, with the clues that it gives."""
    proposed = list(_proposed(residuals, fixed, pitches, families))
    if not proposed:
        return []
    fits = np.array([residual_odds(residuals, geometry, pitches.gain) for geometry in proposed])
    fits -= fits[fits.sum(axis=1).argmax()]
    looks = np.array([geometry.odds for geometry in proposed]) + _compressed(fits).sum(axis=1)
    for index in np.flatnonzero(looks > looks.max() - _RESIDUAL_MARGIN):
        looks[index] += repeat_odds(residuals, proposed[index])
    least = looks.max() - _RESIDUAL_MARGIN
    ranked = [
        (proposed[index], fits[index].tolist())
        for index in np.argsort(-looks, kind="stable")
        if looks[index] > least
    ]
    geometries = []
    for geometry, (down, along) in _diversified(ranked)[:count]:
        family, pitch = geometry.storage.family, geometry.storage.strides[0]
        clues = {
            "pitch": pitches.first[pitch],
            "gain": (gain(residuals, pitch) + 0.01) / (max(0.0, pitches.gain) + 0.01),
            "prior: filler": geometry.prior - pitches.first[pitch],
            "prior: family": family_odds(family),
            "prior: stored shape": shape_odds(max(1, family.width(0, pitch)), geometry.rows),
            "residual: down": down,
            "residual: along": along,
        }
        geometries.append((geometry, clues | geometry_clues(residuals, geometry)))
    return geometries


def _compressed(odds: Floats) -> Floats:
    """Residuals are a rough guide, so large odds from them are scaled down."""
    compressed: Floats = 6 * np.arcsinh(odds / 6)
    return compressed


def _diversified(ranked: list[tuple[Geometry, list[float]]]) -> list[tuple[Geometry, list[float]]]:
    """The same, but with the variants of one family and pitch pushed back behind other kinds."""
    seen = Counter[tuple[Family, int]]()
    places = []
    for rank, (geometry, _) in enumerate(ranked):
        seen[kind := (geometry.storage.family, geometry.storage.strides[0])] += 1
        places.append((rank + 1) * math.sqrt(seen[kind]))
    return [ranked[index] for index in np.argsort(places, kind="stable")]


def _likely_packings(residuals: Residuals, families: tuple[Family, ...]) -> list[tuple[Packing, int]]:
    """The packings of the first plane that explain the bytes best, each with where its words start."""
    costs: dict[Packing, tuple[float, int]] = {}
    common = set()
    for first in dict.fromkeys(family.packings[0] for family in families):
        related = [family for family in families if family.packings[0] == first]
        packings = {packing for family in related for packing in family.packings}
        odds = max(map(family_odds, related))
        common |= {first} if odds > -1 else set()
        costs[first] = min(
            (_packing_cost(residuals, first, packings, phase) - 0.01 * odds, phase)
            for phase in {0, residuals.dump.length % first.length}
        )
    ranked = sorted(costs, key=lambda packing: costs[packing])
    behind = {packing: costs[packing][0] - costs[ranked[0]][0] for packing in ranked}
    close = [packing for packing in ranked[:_PACKINGS] if behind[packing] < 0.25]
    # Padding and unused bits can favor a wrong packing, so common ones are tried from further behind.
    close += [packing for packing in ranked if packing in common - {*close} and behind[packing] < 0.6][:2]
    return [(packing, costs[packing][1] % packing.word.itemsize) for packing in close]


def _packing_cost(residuals: Residuals, first: Packing, packings: set[Packing], phase: int) -> float:
    """Each run takes the packing that suits it, but the first plane holds a quarter of them at least."""
    least = np.min([residuals.along(packing, phase) for packing in packings], axis=0)
    extra = np.sort(residuals.along(first, phase) - least)[: len(least) // 4]
    return float(least.sum() + extra.sum()) / len(least)


def _pitches(
    residuals: Residuals, fixed: FixedOptions, packing: Packing, phase: int, families: list[Family]
) -> Pitches:
    given = fixed.per_plane()
    settled = {
        abs(buffer_layout(family.shape, fixed.size or (1, 1), **given).spans[0].strides[0])
        for family in families
        if fixed.size or "strides" in given
    }
    found = find_pitches(residuals, packing, phase, settled or usual_pitches(residuals.dump.length, families))
    settled = {pitch for pitch in settled if pitch <= residuals.dump.length}
    if not settled:
        return found
    first = dict.fromkeys(sorted(settled), 0.0) | ({} if "strides" in given else found.first)
    return found._replace(first=first, gain=max(found.gain, *(gain(residuals, pitch) for pitch in first)))


def _proposed(
    residuals: Residuals, fixed: FixedOptions, pitches: Pitches, families: list[list[Family]]
) -> Iterator[Geometry]:
    for pitch, odds in pitches.first.items():
        proposer = Proposer(EdgeMap(residuals.dump, pitch), odds, pitches.others, fixed)
        for some in families if odds > _UNLIKELY_PITCH else families[:2]:
            proposals = (geometry for family in some for geometry in proposer.propose(family))
            best = heapq.nlargest(_PROPOSED, proposals, key=lambda geometry: geometry.odds)
            yield from {geometry[2:]: geometry for geometry in reversed(best)}.values()


def layout_of(geometry: Geometry, size: Size, offset: int = 0) -> Layout:
    storage = geometry.storage
    starts = tuple(storage.bounds(geometry.rows)[:-1])
    return buffer_layout(
        storage.family.shape, size, storage.strides, geometry.rows, offset, starts, storage.pixel_strides
    )


def readings(
    residuals: Residuals, geometry: Geometry, clues: Clues, fixed: FixedOptions, size_finder: SizeFinder
) -> Iterator[ScoredReading]:
    """`clues` are those to the geometry."""
    dump, family = residuals.dump, geometry.storage.family
    start = _busiest_frame(residuals, geometry)
    extents = size_finder.extents(geometry, start)
    fitting = (extent for extent in extents if _fits(geometry, extent.size, dump.length))
    if not (likely := list(islice(fitting, _EXTENTS))):
        return
    likely += islice((extent for extent in fitting if extent.size[1] == geometry.rows), 1)
    odds = [weigh(clues) + weigh(extent.clues) for extent in likely]
    size = likely[0].size
    sampler = Sampler(dump, family.shape, size, layout_of(geometry, size, start))
    formats = {format: format_odds(format) for format in family.formats}
    if "format" not in fixed.options:
        swapped = {with_uv_swapped(f): prior - 3 for f, prior in formats.items() if f.model == "yuv"}
        formats |= {format: prior for format, prior in swapped.items() if format not in formats}
    for format, prior in formats.items():
        if (color := color_clues(sampler, format)) is None:
            continue
        color["prior: format"] = prior - family_odds(family)
        color_odds = weigh(color)
        full_range = format.model == "yuv" and spans_full_range(sampler.samples(format.color[0]).level)
        colorless = is_colorless(sampler, format)
        for extent, so_far in zip(likely, odds, strict=True):
            found = (clues, extent.clues, color)
            yield ScoredReading(so_far + color_odds, geometry, extent, format, full_range, colorless, found)


def _fits(geometry: Geometry, size: Size, length: int) -> bool:
    try:
        needs = layout_of(geometry, check_size(size)).needs
    except FrameError:
        return False
    return needs <= min(geometry.frame_bytes, length - geometry.offset)


def _busiest_frame(residuals: Residuals, geometry: Geometry) -> int:
    """The start of a frame with plenty of detail, since clips often open in black."""
    numbers = (residuals.starts[residuals.detailed] - geometry.offset) // geometry.frame_bytes
    numbers = numbers[(numbers >= 0) & (numbers < geometry.frames)]
    return geometry.offset + geometry.frame_bytes * int(numbers[len(numbers) // 3] if len(numbers) else 0)
