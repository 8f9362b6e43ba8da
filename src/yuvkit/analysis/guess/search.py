"""The search, from coarse to fine: kinds of word, row pitches, geometries, and then whole descriptions."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.clues import (
    Sampler,
    color_clues,
    geometry_clues,
    is_colorless,
    mean_residuals,
    repeat_odds,
)
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.edges import EdgeMap
from yuvkit.analysis.guess.geometry import Geometry, Proposer, plain_strides, usual_geometries
from yuvkit.analysis.guess.padding import COPIES
from yuvkit.analysis.guess.pitch import Pitches, find_pitches, gain, more_pitches
from yuvkit.analysis.guess.residuals import WHOLE_PIXELS, Residuals
from yuvkit.analysis.guess.scoring import USUAL_SIZES, Clues, family_odds, format_odds, shape_odds, weigh
from yuvkit.analysis.guess.search_space import Family, FixedOptions, WordLayout
from yuvkit.analysis.guess.visible_size import SizeFinder, VisibleSize
from yuvkit.analysis.naturalness import spans_full_range
from yuvkit.errors import FrameError
from yuvkit.picture.format_names import with_uv_swapped
from yuvkit.picture.layout import Layout, buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size, round_up
from yuvkit.picture.spec import describe

# How many survive each stage.
_PACKINGS = 3
_PROPOSED = 120  # for each pitch and packing
_MEASURED = 20
_USUAL = 6  # more, of well-known sizes
_READ = 8
_LARGE_PLANE = 4 << 20  # bytes; these are slow to measure, and leave less doubt
_UNLIKELY_PITCH = -3  # under these odds, only the likeliest packings are tried
_RESIDUAL_MARGIN = 18  # how far behind the best a geometry may be once its residuals are measured
_UNRANKED_PITCH = -8.0  # the odds of one that the bytes do not suggest
_MOST_TO_GAIN = 10  # and after its edges are, when color and size are still to come

# The second pass.
_SMALL_DUMP = 1 << 20  # bytes; longer ones seldom mislead the early stages, and take longer
_MEASURED_AGAIN = 8
_READ_AGAIN = 2
_SECOND_PASS_PENALTY = 4.0  # taken from its odds, since its residuals were compared with fewer others
_SECOND_PASS_CONFIDENCE = 0.2  # a long search also finds a fair fit for a format that the table lacks

Measured = tuple[Geometry, Clues]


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


def search(dump: Dump, fixed: FixedOptions, also: Sequence[Geometry] = ()) -> SearchResult:
    """The geometries in `also` are read however unlikely they seem."""
    residuals, size_finder = Residuals(dump), SizeFinder(dump, fixed.size)
    families, pitches = first_stage(residuals, fixed)
    likeness, flat = picture_likeness(residuals, pitches.gain)
    if not likeness:
        return SearchResult([], 0.0, False)
    measured = measure_geometries(residuals, fixed, pitches, families, also)
    best, found = best_geometries(measured, also), list[ScoredReading]()
    for geometry, clues in best:
        if not found or geometry in also or weigh(clues) > weigh(best[0][1]) - _MOST_TO_GAIN:
            found += readings(residuals, geometry, clues, fixed, size_finder)
    worth_it = dump.length <= _SMALL_DUMP and residuals.detailed.mean() > 0.1 and not dump.partial
    if worth_it and found and (first := max(reading.odds for reading in found)) < 0:
        read, least = {reading.geometry[2:] for reading in found}, weigh(best[0][1]) - _MOST_TO_GAIN
        for geometry, clues in _second_pass(residuals, fixed, pitches, families):
            if geometry[2:] not in read and clues["gain"] > 0 and weigh(clues) > least:
                read.add(geometry[2:])
                more = readings(residuals, geometry, clues, fixed, size_finder)
                found += (reading._replace(odds=reading.odds - _SECOND_PASS_PENALTY) for reading in more)
        if any(reading.odds > first for reading in found):
            likeness *= _SECOND_PASS_CONFIDENCE
    return SearchResult(
        sorted(map(_with_odd_stride, found), key=lambda reading: -reading.odds), likeness, flat
    )


def _with_odd_stride(reading: ScoredReading) -> ScoredReading:
    """Only coders pad with copies of the edge, and they fill whole blocks. The case is too rare to fit."""
    unlikely = reading.extent.column_filling == COPIES and reading.geometry.storage.strides[0] % 2
    return reading._replace(odds=reading.odds - 4) if unlikely else reading


def best_geometries(measured: list[Measured], also: Sequence[Geometry]) -> list[Measured]:
    large = any(geometry.storage.lengths(geometry.rows)[0] > _LARGE_PLANE for geometry, _ in measured[:1])
    best = heapq.nlargest(_READ // 2 if large else _READ, measured, key=lambda pair: weigh(pair[1]))
    return best + [pair for pair in measured if pair[0] in also and pair not in best]


def _second_pass(
    residuals: Residuals, fixed: FixedOptions, pitches: Pitches, families: list[list[Family]]
) -> Iterator[Measured]:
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
        these = pitches._replace(first=first)
        proposed = list(_proposed(residuals, fixed, these, some))
        measured = _measure(residuals, these, proposed, _MEASURED_AGAIN)
        yield from heapq.nlargest(_READ_AGAIN, measured, key=lambda pair: weigh(pair[1]))


def first_stage(residuals: Residuals, fixed: FixedOptions) -> tuple[list[list[Family]], Pitches]:
    """The families of each likely packing, and the likely pitches."""
    packings = _likely_packings(residuals, fixed.families)
    families = [[f for f in fixed.families if f.packings[0] == packing] for packing, _ in packings]
    # Ten bits in a word pass for RGB565 or the like, in whose fields their rows do not show.
    plain = next((pair for pair in packings if not (pair[0].fields and pair[0].length == 2)), packings[0])
    return families, _pitches(residuals, fixed, *plain, [family for some in families for family in some])


def picture_likeness(residuals: Residuals, gain: float) -> tuple[float, bool]:
    """To a picture, from 0 to 1, given the gain of the clearest pitch; and whether that picture is flat."""
    # Chance alone gives some gain, and the more so the noisier and the shorter the dump is.
    noise = min(float(residuals.down(lag).mean()) for lag in WHOLE_PIXELS)
    runs = min(len(residuals.starts), residuals.dump.length / 32)
    least_gain = (0.003 + 0.0003 * noise**4) * max(1.0, 20 / math.sqrt(runs))
    if noise < 0.3 and gain < 0.01:
        return 0.3, True
    return float(np.interp(gain, (least_gain, 4 * least_gain), (0.15, 1), left=0)), False


def measure_geometries(
    residuals: Residuals,
    fixed: FixedOptions,
    pitches: Pitches,
    families: list[list[Family]],
    also: Sequence[Geometry] = (),
) -> list[Measured]:
    """The geometries that deserve a close look, with the clues that it gives."""
    proposed = list(_proposed(residuals, fixed, pitches, families))
    usual = [] if residuals.dump.partial else list(usual_geometries(residuals.dump.length, fixed))
    return _measure(residuals, pitches, proposed, _MEASURED, usual, also)


def _measure(
    residuals: Residuals,
    pitches: Pitches,
    proposed: list[Geometry],
    count: int,
    usual: Sequence[Geometry] = (),
    also: Sequence[Geometry] = (),
) -> list[Measured]:
    """The best `count` of `proposed`, the best few of `usual`, and all of `also`."""
    every = [*proposed, *usual, *also]
    if not every:
        return []
    costs = np.array([mean_residuals(residuals, geometry) for geometry in every])
    fits = -costs * (120 / (max(pitches.gain, 0) + 0.3), 45)  # as rough odds
    fits -= fits[fits.sum(axis=1).argmax()]
    # Residuals are a rough guide, so large odds from them are scaled down.
    looks = np.array([geometry.odds for geometry in every]) + 6 * np.arcsinh(fits / 6).sum(axis=1)
    ratios = np.log((costs + 0.005) / (costs.min(axis=0) + 0.005))
    pitch_odds = [_pitch_odds(pitches, geometry.storage.pitches[0]) for geometry in every]
    end = len(proposed) + len(usual)
    for index in range(len(proposed), end):  # in a flat picture all costs are small, so their ratios count
        looks[index] += pitch_odds[index] / 2 - 3 * ratios[index].sum() - math.log(every[index].frames)
    near = np.flatnonzero(
        looks[: len(proposed)] > looks[: len(proposed)].max(initial=-np.inf) - _RESIDUAL_MARGIN
    )
    ranked = sorted(near.tolist(), key=lambda index: -looks[index] - repeat_odds(residuals, every[index]))
    chosen = _diversified(every, ranked)[:count]
    taken = {every[index][2:] for index in chosen}
    others = (index for index in range(len(proposed), end) if every[index][2:] not in taken)
    chosen += heapq.nlargest(_USUAL, others, key=lambda index: looks[index])
    geometries = []
    for index in {every[i][2:]: i for i in (*chosen, *range(end, len(every)))}.values():
        geometry = every[index]
        storage, pitch = geometry.storage, geometry.storage.pitches[0]
        clues = {
            "pitch": pitch_odds[index],
            "gain": (gain(residuals, pitch) + 0.01) / (max(0.0, pitches.gain) + 0.01),
            "prior: filler": geometry.prior,
            "prior: family": family_odds(storage.family),
            "prior: stored shape": shape_odds(
                max(1, storage.family.width(0, storage.strides[0])), geometry.rows
            ),
            "residual: down": float(fits[index, 0]),
            "residual: along": float(fits[index, 1]),
            "residual: ratio down": float(ratios[index, 0]),
            "residual: ratio along": float(ratios[index, 1]),
        }
        if _is_plain(geometry, residuals.dump):
            width = storage.family.width(0, storage.strides[0])
            known = any((width - spare, geometry.rows) in USUAL_SIZES for spare in range(3))
            clues["fills the dump at a usual size" if known else "fills the dump"] = residuals.flatness
        geometries.append((geometry, clues | geometry_clues(residuals, geometry)))
    return geometries


def _pitch_odds(pitches: Pitches, pitch: int) -> float:
    return pitches.first.get(pitch, max(_UNRANKED_PITCH, pitches.odds.get(pitch, _UNRANKED_PITCH)))


def _is_plain(geometry: Geometry, dump: Dump) -> bool:
    """Whether whole frames fill the dump, with no header and no gaps."""
    stored = geometry.storage.bounds(geometry.rows)[-1]
    return not geometry.offset and not dump.partial and geometry.frames * stored == dump.length


def _diversified(geometries: list[Geometry], ranked: list[int]) -> list[int]:
    """The same indices, but with the variants of one family and pitch moved back behind other kinds."""
    seen = Counter[tuple[Family, int]]()
    places = {}
    for rank, index in enumerate(ranked):
        seen[kind := (geometries[index].storage.family, geometries[index].storage.strides[0])] += 1
        places[index] = (rank + 1) * math.sqrt(seen[kind])
    return sorted(ranked, key=lambda index: places[index])


def _likely_packings(residuals: Residuals, families: tuple[Family, ...]) -> list[tuple[WordLayout, int]]:
    """The packings of the first plane that explain the bytes best, each with where its words start."""
    costs: dict[WordLayout, tuple[float, int]] = {}
    common = set()
    named = len(families) == 1
    for first in dict.fromkeys(family.packings[0] for family in families):
        if first.unpacking and not named and not residuals.repeats_every(first.length):
            continue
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
    sensors = [packing for packing in ranked if packing.lines > 1 or packing.unpacking]
    close = [p for p in ranked if p not in sensors][:_PACKINGS] + [
        p for p in sensors[:_PACKINGS] if behind[p] < 0.2
    ]
    close = [packing for packing in ranked if packing in close and behind[packing] < 0.25]
    # Padding and unused bits can favor a wrong packing, so common ones are tried from further behind.
    close += [packing for packing in ranked if packing in common - {*close} and behind[packing] < 0.6][:2]
    return [(packing, costs[packing][1] % packing.word.itemsize) for packing in close]


def _packing_cost(residuals: Residuals, first: WordLayout, packings: set[WordLayout], phase: int) -> float:
    """Each run takes the packing that suits it, but the first plane holds a quarter of them at least."""
    least = np.min([residuals.along(packing, phase) for packing in packings], axis=0)
    extra = np.sort(residuals.along(first, phase) - least)[: len(least) // 4]
    return float(least.sum() + extra.sum()) / len(least)


def _pitches(
    residuals: Residuals, fixed: FixedOptions, packing: WordLayout, phase: int, families: list[Family]
) -> Pitches:
    given = fixed.per_plane()
    settled = {
        abs(buffer_layout(family.shape, fixed.size or (1, 1), **given).spans[0].strides[0]) * family.lines
        for family in families
        if fixed.size or "strides" in given
    }
    usual = (g.storage for g in usual_geometries(residuals.dump.length, fixed))
    hints = settled or {storage.pitches[0] for storage in usual if storage.family in families}
    found = find_pitches(residuals, packing, phase, hints)
    settled = {pitch for pitch in settled if pitch <= residuals.dump.length}
    if not settled:
        return found
    first = dict.fromkeys(sorted(settled), 0.0)
    if "strides" not in given:
        first = found.first | {pitch: _pitch_odds(found, pitch) for pitch in first}
    return found._replace(first=first, gain=max(found.gain, *(gain(residuals, pitch) for pitch in first)))


def _proposed(
    residuals: Residuals, fixed: FixedOptions, pitches: Pitches, families: list[list[Family]]
) -> Iterator[Geometry]:
    first = dict(pitches.first)
    # With little color, a mosaic's rows are all alike.
    if first and any(some[0].lines > 1 for some in families):
        first.setdefault(2 * next(iter(first)), _UNLIKELY_PITCH + 1)
    for pitch, odds in first.items():
        edge_map, proposers = EdgeMap(residuals.dump, pitch), dict[int, Proposer]()
        for some in families if odds > _UNLIKELY_PITCH or fixed.size else families[:2]:
            if pitch % (lines := some[0].lines) or (lines == 1 and pitch not in pitches.first):
                continue
            if lines not in proposers:
                proposers[lines] = Proposer(edge_map, lines, odds, pitches.others, fixed)
            proposals = (geometry for family in some for geometry in proposers[lines].propose(family))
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
    if not (likely := [extent for extent in extents if _fits(geometry, extent.size, dump)]):
        return
    for extent in likely:
        if _is_plain(geometry, dump) and _is_tight(geometry, extent.size):
            extent.clues["tight at a usual size" if extent.size in USUAL_SIZES else "tight"] = (
                residuals.flatness
            )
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


def _is_tight(geometry: Geometry, size: Size) -> bool:
    """Whether there is no padding, or only GStreamer's."""
    format = geometry.storage.family.shape
    rows = (size[1], round_up(size[1], format.subsampling[1]))
    return geometry.rows in rows and geometry.storage.strides in plain_strides(format, size[0])


def _fits(geometry: Geometry, size: Size, dump: Dump) -> bool:
    try:
        needs = layout_of(geometry, describe(geometry.storage.family.shape, size).size).needs
    except FrameError:
        return False
    return dump.partial or needs <= min(geometry.frame_bytes, dump.length - geometry.offset)


def _busiest_frame(residuals: Residuals, geometry: Geometry) -> int:
    """The start of a frame with plenty of detail, since clips often open in black."""
    numbers = (residuals.starts[residuals.detailed] - geometry.offset) // geometry.frame_bytes
    numbers = numbers[(numbers >= 0) & (numbers < geometry.frames)]
    return geometry.offset + geometry.frame_bytes * int(numbers[len(numbers) // 3] if len(numbers) else 0)
