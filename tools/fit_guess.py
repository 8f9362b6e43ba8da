"""Fits the curves that turn the guesser's clues into odds, and rewrites analysis/guess/weights.py.

Usage: PYTHONPATH=.:tests python tools/fit_guess.py CACHE_FOLDER [--check]

The guesser lists its readings of dumps made from the tuning pictures, and the curves are those under which
the right readings are likeliest. Every curve starts at zero. The three stages of the search (pitches,
geometries, whole readings) are fitted in turn, and what each lists depends only on the stages before it.

The committed curves were made with Debian 12's FFmpeg 5.1 and GStreamer 1.22, Pillow 13.0.0, PyAV 18.1.1,
NumPy 2.4.6 and SciPy 1.17.1. Other versions may write other dumps, which --check reports first.
Another processor rounds differently, and gives slightly different curves from the same dumps.
"""

import argparse
import hashlib
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

import yuvkit as yk
from benchmarks.guess_accuracy import make_dump
from benchmarks.guess_pictures import fetch, other_files
from support import dumps
from yuvkit.analysis.diagnose.layout import rivals_of, stated_by
from yuvkit.analysis.guess import scoring, weights
from yuvkit.analysis.guess.candidates import Candidate, count_frames, options_of, swapped_colors
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.geometry import Geometry
from yuvkit.analysis.guess.residuals import Residuals
from yuvkit.analysis.guess.scoring import Clues, weigh
from yuvkit.analysis.guess.search import (
    Measured,
    ScoredReading,
    best_geometries,
    first_stage,
    measure_geometries,
    readings,
)
from yuvkit.analysis.guess.search_space import FixedOptions, check_fixed, family_of
from yuvkit.analysis.guess.visible_size import SizeFinder
from yuvkit.picture.format_names import find_format
from yuvkit.picture.layout import IN_FRAME, buffer_layout
from yuvkit.sources.description import only

# How many dumps each generator gives.
COUNTS = {
    "first": 650,
    "second": 550,
    "third": 150,
    "ffmpeg-moving": 50,
    "ffmpeg-screen": 130,
    "ffmpeg-pattern": 230,
    "gstreamer-moving": 50,
    "gstreamer-screen": 130,
    "gstreamer-pattern": 230,
    "sensor": 330,
    "unknown": 120,
}
_CONFUSED = {"yuv420p": "nv12", "nv12": "yuv420p", "nv21": "yuyv422", "yuyv422": "uyvy422", "uyvy422": "nv12"}
_LARGEST = 2048  # pixels wide
_QUANTILES = (0.01, 0.15, 0.5, 0.85, 0.99)
_MARGIN = 12  # wider than the guesser's own, so that the curves learn from what it only just passes over
_FEWEST = 30  # sightings of a clue in right readings, to place its knots by them
_SHRINK = 0.03  # the cost of a curve's squared values
_STIFFNESS = 0.5  # and of its squared bends
_ALONE = 0.2  # how much the ranking of geometries counts beside that of whole readings
_HOPELESS = 1e-3  # a dump that no clue can settle must not bend the curves without limit
_HEADER = '''"""Each clue's knots, and its log odds at each. Written by tools/fit_guess.py."""

INPUTS = "{}"  # the start of the SHA-256 of the dumps that were fitted

CURVES: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {{
'''
_FREE = check_fixed({})

Curves = dict[str, tuple[tuple[float, ...], tuple[float, ...]]]


class ClueTable(NamedTuple):
    """A list of `Clues`, held compactly."""

    count: int
    columns: dict[str, np.ndarray]  # for each name, the rows that have it and their values


def _table(rows: list[Clues]) -> ClueTable:
    columns = defaultdict(list)
    for row, clues in enumerate(rows):
        for name, value in clues.items():
            columns[name].append((row, value))
    return ClueTable(len(rows), {name: np.array(seen, np.float32) for name, seen in columns.items()})


class Study(NamedTuple):
    """The rival answers for one dump."""

    tables: list[ClueTable]  # such as the distinct clues to a geometry, a size and a format
    members: np.ndarray  # for each rival, its row in each table
    verdicts: np.ndarray  # for each rival, whether its layout is right and whether it is exact


def _simple_study(clues: list[Clues], right: list[bool]) -> Study:
    return Study([_table(clues)], np.arange(len(clues))[:, None], np.array([right, right], bool).T)


class Sample(NamedTuple):
    """A dump for `guess`, or with `stated`, a frame of it for `diagnose`."""

    path: Path  # of a pickled dump, which has no frames if the guesser does not know its format
    stated: str | None = None  # the format of a frame with no padding, at the true size

    def load(self) -> tuple[dumps.Dump, Dump, FixedOptions, list[Geometry]]:
        """The truth, and the arguments of the search."""
        truth = pickle.loads(self.path.read_bytes())
        if self.stated is None:
            return truth, Dump(np.frombuffer(truth.data, np.uint8), len(truth.data)), _FREE, []
        stated = stated_by(yk.Frame.from_buffer(truth.data, self.stated, truth.options["size"]))
        fixed, geometry = rivals_of(stated)
        return truth, stated.dump, fixed, [geometry]


def _is_true(geometry: Geometry, truth: dumps.Dump, *, partial: bool) -> bool:
    if not truth.frames:
        return False
    options, storage = truth.options, geometry.storage
    format = find_format(options["format"])
    layout = buffer_layout(format, options["size"], **only(options, IN_FRAME))
    return (
        storage.family.key == family_of(format).key
        and (partial or geometry.frames == truth.frames)
        and geometry.offset == options.get("offset", 0)
        and storage.strides == tuple(span.strides[0] for span in layout.spans)
        and storage.bounds(geometry.rows)[:-1] == [span.start for span in layout.spans]
    )


def study_pitches(sample: Sample) -> Study:
    truth, dump, fixed, _ = sample.load()
    clues, pitch = first_stage(Residuals(dump), fixed)[1].clues, None
    if truth.frames:
        format = find_format(truth.options["format"])
        tight = format.planes[0].row_bytes(truth.options["size"][0])
        pitch = truth.options.get("strides", [tight])[0] * family_of(format).lines
    return _simple_study(list(clues.values()), [each == pitch for each in clues])


def study_geometries(sample: Sample) -> tuple[Study, list[Measured]]:
    truth, dump, fixed, also = sample.load()
    residuals = Residuals(dump)
    families, pitches = first_stage(residuals, fixed)
    measured = measure_geometries(residuals, fixed, pitches, families, also)
    right = [_is_true(geometry, truth, partial=dump.partial) for geometry, _ in measured]
    return _simple_study([clues for _, clues in measured], right), measured


def _verdict(reading: ScoredReading, truth: dumps.Dump, dump: Dump) -> tuple[bool, bool]:
    if dump.partial:
        format = find_format(truth.options["format"])
        placed = _is_true(reading.geometry, truth, partial=True)
        return placed and format in (
            reading.format,
            swapped_colors(reading.format),
        ), placed and format == reading.format
    if (reading.extent.size, reading.geometry.frames) != (truth.options.get("size"), truth.frames):
        return False, False
    return dumps.judge(
        truth, [Candidate(1, options_of(reading, _FREE), count_frames(reading, dump.length), ())]
    )


def study_readings(sample: Sample, measured: list[Measured]) -> Study:
    truth, dump, fixed, also = sample.load()
    residuals, finder, best = Residuals(dump), SizeFinder(dump, fixed.size), best_geometries(measured, also)
    found = [
        reading
        for geometry, clues in best
        if geometry in also or weigh(clues) > weigh(best[0][1]) - _MARGIN
        for reading in readings(residuals, geometry, clues, fixed, finder)
    ]
    distinct = [{id(reading.clues[group]): reading.clues[group] for reading in found} for group in range(3)]
    rows = [{key: row for row, key in enumerate(group)} for group in distinct]
    members = [[rows[group][id(clues)] for group, clues in enumerate(each.clues)] for each in found]
    verdicts = np.array([_verdict(reading, truth, dump) for reading in found], bool)
    return Study([_table(list(group.values())) for group in distinct], np.array(members), verdicts)


class Design:
    """One table of every study as a matrix, with a column for each knot of each curve."""

    def __init__(self, tables: list[ClueTable], right: np.ndarray) -> None:
        sightings, start = defaultdict(list), 0
        for table in tables:
            for name, seen in table.columns.items():
                sightings[name].append(seen + np.array([start, 0.0]))
            start += table.count
        self.knots: dict[str, np.ndarray] = {}
        blocks = []
        for name, seen in sorted(sightings.items()):
            where, values = np.concatenate(seen).T
            where = where.astype(np.int32)
            self.knots[name] = knots = _knots(name, values, values[right[where]])
            place = np.interp(values, knots, np.arange(len(knots)))
            below = place.astype(np.int32)
            at = (np.r_[where, where], np.r_[below, np.minimum(below + 1, len(knots) - 1)])
            blocks.append(
                sparse.csc_array((np.r_[1 + below - place, place - below], at), (start, len(knots)))
            )
        self.matrix = sparse.hstack(blocks, "csr")
        self.matrix.eliminate_zeros()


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


def _penalty(designs: list[Design]) -> sparse.csr_array:
    blocks = []
    for size in (len(knots) for design in designs for knots in design.knots.values()):
        bends = np.diff(np.eye(size), 2, axis=0)
        blocks.append(sparse.csr_array(_SHRINK * np.eye(size) + _STIFFNESS * bends.T @ bends))
    return sparse.block_diag(blocks, "csr")


def _surprise(
    odds: np.ndarray, owner: np.ndarray, rights: np.ndarray, *, or_none: bool
) -> tuple[float, np.ndarray]:
    """The cost of each dump's right rivals not being certain, and its slope along each rival's odds.

    It is the mean over the rows of `rights`. With `or_none` there is also the answer "none of these", at odds
    of 0, which is right if no other is.
    """
    chances = np.exp(odds.clip(-300, 300))
    whole = or_none + np.bincount(owner, chances) + 1e-300
    chances /= whole[owner]
    cost, slopes = 0.0, np.zeros(len(odds))
    for right in map(np.flatnonzero, rights):
        share = np.bincount(owner[right], chances[right], len(whole))
        share = share + or_none * (np.bincount(owner[right], None, len(whole)) == 0) / whole
        cost -= np.log(share + _HOPELESS).sum()
        slopes += (share / (share + _HOPELESS))[owner]
        slopes[right] -= 1 / (share + _HOPELESS)[owner[right]]
    return cost / len(rights), slopes * chances / len(rights)


def fit(studies: Iterable[Study]) -> Curves:
    studies = [study for study in studies if len(study.members)]
    owner = np.repeat(np.arange(len(studies)), [len(study.members) for study in studies])
    verdicts = np.concatenate([study.verdicts for study in studies]).T
    designs, members, rights = [], [], []
    for group, tables in enumerate(zip(*(study.tables for study in studies), strict=True)):
        starts = np.cumsum([0, *(table.count for table in tables)])
        members.append(starts[owner] + np.concatenate([study.members[:, group] for study in studies]))
        rights.append(np.bincount(members[-1], verdicts[0], starts[-1]) > 0)
        designs.append(Design(list(tables), rights[-1]))
    cuts, penalty = np.cumsum([design.matrix.shape[1] for design in designs])[:-1], _penalty(designs)
    first_owner = np.repeat(np.arange(len(studies)), [study.tables[0].count for study in studies])
    # The search converges far sooner where a step along any knot has much the same effect.
    seen = np.concatenate([right @ d.matrix for right, d in zip(rights, designs, strict=True)])
    scale = 1 / np.sqrt(0.01 * seen + penalty.diagonal())

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        values = scaled * scale
        parts = [d.matrix @ part for d, part in zip(designs, np.split(values, cuts), strict=True)]
        odds = sum(part[rows] for part, rows in zip(parts, members, strict=True))
        cost, slope = _surprise(odds, owner, verdicts, or_none=True)
        slopes = [np.bincount(rows, slope, len(part)) for part, rows in zip(parts, members, strict=True)]
        # The search prunes geometries by their own clues, so those must also rank well alone.
        alone, slope = _surprise(parts[0], first_owner, rights[0][None], or_none=False)
        slopes[0] += _ALONE * slope
        gradient = np.concatenate([slope @ d.matrix for d, slope in zip(designs, slopes, strict=True)])
        return cost + _ALONE * alone + values @ penalty @ values, (gradient + 2 * penalty @ values) * scale

    options = {"maxiter": 400, "maxcor": 40, "ftol": 1e-6}
    best = optimize.minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options)
    values = iter(best.x * scale)
    return {
        name: (tuple(knots.tolist()), tuple(round(float(next(values)), 1) for _ in knots))
        for design in designs
        for name, knots in design.knots.items()
    }


def source_text(curves: Curves, inputs: str) -> str:
    def numbers(values: tuple[float, ...]) -> str:
        return f"({', '.join(f'{value + 0:g}' for value in values)}{',' * (len(values) == 1)})"

    lines = [
        f'    "{name}": ({numbers(knots)}, {numbers(odds)}),\n'
        for name, (knots, odds) in sorted(curves.items())
    ]
    text = f"{_HEADER.format(inputs)}{''.join(lines)}}}\n"
    return format_code(text)


def format_code(text: str) -> str:
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", weights.__file__]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def _misreading(truth: dumps.Dump, seed: int) -> str | None:
    """The format that a user might state for some dumps: mostly the true one, without its padding."""
    if not truth.frames or truth.options.get("offset") or "plane_offsets" in truth.options:
        return None
    format, size = find_format(truth.options["format"]), truth.options["size"]
    padding = len(truth.data) / truth.frames / format.frame_bytes(size)
    if min(size) < 64 or padding > 1.5 or (seed % 3 == 2 if padding > 1 else seed % 7):
        return None
    stated = find_format(_CONFUSED.get(format.name, format) if seed % 4 == 0 else format)
    return stated.name if stated.frame_bytes(size) <= len(truth.data) else None


def make_samples(cache: Path, folder: Path) -> list[Sample]:
    os.environ["MALLOC_PERTURB_"] = "255"  # GStreamer leaves its padding as glibc's malloc gives it: as zeros
    sources, samples = fetch("tuning", cache), []
    for generator, count in COUNTS.items():
        for seed in range(count):
            truth, path = make_dump(sources, seed, generator, _LARGEST), folder / f"{generator}-{seed}"
            path.write_bytes(pickle.dumps(truth))
            samples.append(Sample(path))
            if stated := _misreading(truth, seed):
                samples.append(Sample(path, stated))
    for number, other in enumerate(other_files(cache)[::6]):
        samples.append(Sample(folder / f"other-{number}"))
        samples[-1].path.write_bytes(pickle.dumps(dumps.Dump(other.read_bytes(), {}, 0)))
    return samples


def fit_stages(samples: list[Sample]) -> Curves:
    scoring.CURVES = curves = defaultdict(lambda: ((0,), (0,)))
    curves |= fit(map(study_pitches, samples[::3]))  # its few curves need fewer dumps
    print("Fitted the pitches.", flush=True)
    studies, measured = zip(*map(study_geometries, samples), strict=True)
    curves |= fit(studies)  # to choose which geometries are read; the last stage fits them afresh
    print("Fitted the geometries.", flush=True)
    return curves | fit(map(study_readings, samples, measured))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="where the pictures are kept, outside the checkout")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if weights.py differs")
    args = parser.parse_args()
    warnings.simplefilter("ignore", yk.Notice)
    args.cache.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.cache) as folder:
        samples, digest = make_samples(args.cache, Path(folder)), hashlib.sha256()
        for path in dict.fromkeys(sample.path for sample in samples):
            digest.update(pickle.loads(path.read_bytes()).data)
        inputs = digest.hexdigest()[:16]
        if args.check and inputs != weights.INPUTS:
            sys.exit("These dumps are not those that were fitted; see the versions at the top of this tool.")
        text, target = source_text(fit_stages(samples), inputs), Path(weights.__file__)
    if not args.check:
        target.write_text(text)
    elif text != target.read_text():
        sys.exit(f"The fit does not give {target}: the guesser has changed, or the processor is another.")


if __name__ == "__main__":
    main()
