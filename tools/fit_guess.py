"""Fits the curves that turn the guesser's clues into odds, and rewrites analysis/guess/weights.py.

Usage: PYTHONPATH=.:tests python tools/fit_guess.py CACHE_FOLDER [--count 4500]

The guesser lists its readings of dumps made from the tuning pictures, and the curves are those under which
the right readings are likeliest. Which readings get listed depends on the curves, so after adding or changing
a clue, run this twice.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import yuvkit as yk
from benchmarks.guess_accuracy import GENERATORS, make_dump
from benchmarks.guess_pictures import fetch, other_files
from support.dumps import Dump, judge
from yuvkit.analysis.guess import weights
from yuvkit.analysis.guess.candidates import Candidate, count_frames, options_of
from yuvkit.analysis.guess.dump import open_dump
from yuvkit.analysis.guess.residuals import Residuals
from yuvkit.analysis.guess.scoring import Clues
from yuvkit.analysis.guess.search import first_stage, search
from yuvkit.analysis.guess.search_space import check_fixed
from yuvkit.picture.format_names import find_format

_QUANTILES = (0.01, 0.15, 0.5, 0.85, 0.99)
_MARGIN = 13  # wider than the guesser's own, so that the curves learn from what it only just passes over
_FEWEST = 30  # sightings of a clue
_SHRINK = 0.03  # the cost of a curve's squared values
_STIFFNESS = 0.5  # and of its squared bends
_ALONE = 0.2  # how much the ranking of geometries counts beside that of whole readings
_HOPELESS = 1e-3  # a dump that no clue can settle must not bend the curves without limit
_HEADER = '''"""Each clue's knots, and its log odds at each. Written by tools/fit_guess.py."""

CURVES: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
'''

Curves = dict[str, tuple[tuple[float, ...], tuple[float, ...]]]


class Case(NamedTuple):
    """The readings of one dump."""

    clues: list[list[Clues]]  # the distinct ones to a geometry, an extent and a format
    members: np.ndarray  # for each reading, its index into each of those three
    verdicts: np.ndarray  # for each reading, whether its layout is right and whether it is exact


def study(data: bytes, truth: Dump | None) -> Case:
    fixed = check_fixed({})
    with open_dump(data) as dump:
        readings = search(dump, fixed, margin=_MARGIN, again=False).readings
    places: list[dict[int, int]] = [{}, {}, {}]
    case = Case([[], [], []], np.zeros((len(readings), 3), int), np.zeros((len(readings), 2), bool))
    for row, reading in enumerate(readings):
        for group, clues in enumerate(reading.clues):
            if id(clues) not in places[group]:
                places[group][id(clues)] = len(case.clues[group])
                case.clues[group].append(clues)
            case.members[row, group] = places[group][id(clues)]
        if truth and reading.extent.size == truth.options["size"] and reading.geometry.frames == truth.frames:
            candidate = Candidate(1, options_of(reading, fixed), count_frames(reading, len(data)), ())
            case.verdicts[row] = judge(truth, [candidate])
    return case


def study_pitches(data: bytes, truth: Dump | None) -> Case:
    with open_dump(data) as dump:
        clues = first_stage(Residuals(dump), check_fixed({}))[1].clues
    true_pitch = None
    if truth:
        tight = find_format(truth.options["format"]).planes[0].row_bytes(truth.options["size"][0])
        true_pitch = truth.options.get("strides", [tight])[0]
    verdicts = np.array([[pitch == true_pitch] * 2 for pitch in clues], bool)
    return Case([list(clues.values())], np.arange(len(clues))[:, None], verdicts)


class Design:
    """One group of clues as a matrix, with a column for each knot."""

    def __init__(self, rows: list[Clues], likely: np.ndarray) -> None:
        sightings = defaultdict(list)
        for row, clues in enumerate(rows):
            for name, value in clues.items():
                sightings[name].append((row, value))
        self.knots: dict[str, np.ndarray] = {}
        columns = []
        for name, seen in sorted(sightings.items()):
            if len(seen) < _FEWEST:
                continue
            where, values = np.array([row for row, _ in seen]), np.array([value for _, value in seen])
            self.knots[name] = knots = _knots(name, values, values[likely[where]])
            for unit in np.eye(len(knots)):
                columns.append(np.zeros(len(rows), np.float32))
                columns[-1][where] = np.interp(values, knots, unit)
        self.matrix = np.array(columns)


def _knots(name: str, values: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Close together where right readings lie. A prior is only scaled: its shape is the world's, not ours."""
    if name.startswith("prior: "):
        return np.unique(np.round([values.min(), values.max()], 1))
    inner = np.quantile(right if len(right) >= _FEWEST else values, _QUANTILES)
    outer = np.quantile(values, (0.02, 0.98))
    ranked = np.unique([float(f"{round(knot, 2):.2g}") for knot in (*inner, *outer)])
    kept = [ranked[0]]
    for knot in ranked[1:]:
        if knot - kept[-1] > 0.1 * np.ptp(inner):
            kept.append(knot)
    return np.array(kept)


def _penalty(designs: list[Design]) -> np.ndarray:
    sizes = [len(knots) for design in designs for knots in design.knots.values()]
    penalty, at = _SHRINK * np.eye(sum(sizes)), 0
    for size in sizes:
        bends = np.diff(np.eye(size), 2, axis=0)
        penalty[at : at + size, at : at + size] += _STIFFNESS * bends.T @ bends
        at += size
    return penalty


def _surprise(
    odds: np.ndarray, owner: np.ndarray, right: np.ndarray, *, or_none: bool
) -> tuple[float, np.ndarray]:
    """The cost of each dump's right rivals not being certain, and its slope along each rival's odds.

    With `or_none` there is also the answer "none of these", at odds of 0, which is right if no other is.
    """
    chances = np.exp(odds.clip(-300, 300), dtype=float)
    whole = or_none + np.bincount(owner, chances)
    chances /= whole[owner]
    share = np.bincount(owner, chances * right) + or_none * (np.bincount(owner, right) == 0) / whole
    slopes = chances * (share[owner] - right) / (share + _HOPELESS)[owner]
    return -np.log(share + _HOPELESS).sum(), slopes


def fit(cases: list[Case]) -> Curves:
    cases = [case for case in cases if len(case.members)]
    owner = np.repeat(np.arange(len(cases)), [len(case.members) for case in cases])
    verdicts = np.concatenate([case.verdicts for case in cases])
    designs, members, rights = [], [], []
    for group in range(len(cases[0].clues)):
        starts = np.cumsum([0, *(len(case.clues[group]) for case in cases)])
        members.append(starts[owner] + np.concatenate([case.members[:, group] for case in cases]))
        rights.append(np.bincount(members[-1], verdicts[:, 0], starts[-1]) > 0)
        designs.append(Design([clues for case in cases for clues in case.clues[group]], rights[-1]))
    cuts, penalty = np.cumsum([len(design.matrix) for design in designs])[:-1], _penalty(designs)
    first_owner = np.repeat(np.arange(len(cases)), [len(case.clues[0]) for case in cases])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        parts = np.split(values.astype(np.float32), cuts)
        parts = [part @ design.matrix for part, design in zip(parts, designs, strict=True)]
        odds = sum(part[rows] for part, rows in zip(parts, members, strict=True))
        (layout, down), (exact, more) = (_surprise(odds, owner, right, or_none=True) for right in verdicts.T)
        slopes = [
            np.bincount(rows, (down + more) / 2, len(p)) for p, rows in zip(parts, members, strict=True)
        ]
        # The search prunes geometries by their own clues, so those must also rank well alone.
        alone, down = _surprise(parts[0], first_owner, rights[0], or_none=False)
        slopes[0] += _ALONE * down
        gradient = [d.matrix @ slope.astype(np.float32) for d, slope in zip(designs, slopes, strict=True)]
        total = (layout + exact) / 2 + _ALONE * alone + values @ penalty @ values
        return total, np.concatenate(gradient) + 2 * penalty @ values

    values = iter(_minimize(loss, np.zeros(len(penalty))))
    return {
        name: (tuple(knots.tolist()), tuple(round(float(next(values)), 1) for _ in knots))
        for design in designs
        for name, knots in design.knots.items()
    }


def _minimize(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], point: np.ndarray) -> np.ndarray:
    """By BFGS."""
    (value, gradient), inverse = loss(point), np.eye(len(point)) / 20
    for _ in range(250):
        step = -inverse @ gradient
        while (found := loss(point + step))[0] > value + 1e-4 * step @ gradient:
            step /= 3
            if np.abs(step).max() < 1e-6:
                return point
        change = found[1] - gradient
        if (curvature := step @ change) > 1e-9:
            moved = inverse @ change / curvature
            inverse += np.outer(step, step) * (1 + change @ moved) / curvature
            inverse -= np.outer(moved, step) + np.outer(step, moved)
        point, (value, gradient) = point + step, found
    return point


def write(curves: Curves) -> None:
    def numbers(values: tuple[float, ...]) -> str:
        return f"({', '.join(f'{value + 0:g}' for value in values)}{',' * (len(values) == 1)})"

    lines = [
        f'    "{name}": ({numbers(knots)}, {numbers(odds)}),\n'
        for name, (knots, odds) in sorted(curves.items())
    ]
    Path(weights.__file__).write_text(f"{_HEADER}{''.join(lines)}}}\n")


def _dumps(cache: Path, count: int) -> Iterator[tuple[bytes, Dump | None]]:
    sources, generators = fetch("tuning", cache), list(GENERATORS)
    for seed in range(count):
        dump = make_dump(sources, seed, generators[seed // len(sources) % 3 // 2])
        yield dump.data, dump
    for path in other_files(cache):
        yield path.read_bytes(), None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="where the pictures are kept, outside the checkout")
    parser.add_argument("--count", type=int, default=4500)
    args = parser.parse_args()
    warnings.simplefilter("ignore", yk.Notice)
    curves = {}
    for stage in (study_pitches, study):
        curves |= fit([stage(*dump) for dump in _dumps(args.cache, args.count)])
        weights.CURVES |= curves  # the second stage builds on the first
    write(curves)


if __name__ == "__main__":
    main()
