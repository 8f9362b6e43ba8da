"""PSNR, SSIM and the first difference of two frames: by the C core, or by NumPy where that was not built."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.difference import PlanePair, gaps, pair_up
from yuvkit.backends.host import host
from yuvkit.picture.frame import Frame

SSIM_VARIANT = "8x8 uniform windows every 4 samples, as in x264 and FFmpeg"

_STRIP_SAMPLES = 1 << 17  # keeps the wide temporaries in cache


class Score(NamedTuple):
    """How far apart one component is, or all together, over a frame or a clip."""

    mse: float
    peak: float  # the largest code
    ssim: float | None  # None for a plane too small to hold one window
    samples: int
    differing: int
    largest: float  # the largest absolute difference; an integer but for floats

    @property
    def psnr(self) -> float:
        """In dB; infinite where nothing differs."""
        return 20 * math.log10(self.peak) - 10 * math.log10(self.mse) if self.mse else math.inf


class Mismatch(NamedTuple):
    """A differing sample. `position` is the first picture pixel that it colours."""

    component: str
    position: tuple[int, int]
    a: float
    b: float


class FrameScores(NamedTuple):
    scores: dict[str, Score]  # each component, then "all"
    first: Mismatch | None  # in reading order


class PlaneErrors(NamedTuple):
    squared: float
    ssim: float  # the sum over all windows
    differing: int
    largest: float
    first: tuple[int, int, float, float]  # the first difference's column, row and two codes


def score_frames(a: Frame, b: Frame, threads: int | None = None) -> FrameScores:
    """Score the stored codes of two frames, after flip, crop, rotation and mirror."""
    scores, mismatches = {}, []
    for pair in pair_up(a, b):
        errors, (rows, columns) = _errors(pair, threads), pair.a.words.shape
        windows, samples = max(0, rows // 4 - 1) * max(0, columns // 4 - 1), rows * columns
        ssim = errors.ssim / windows if windows else None
        scores[pair.name] = Score(errors.squared / samples, pair.peak, ssim, samples, *errors[2:4])
        if errors.differing:
            (column, row, *codes), (across, down) = errors.first, pair.subsampling
            mismatches.append(Mismatch(pair.name, (column * across, row * down), *codes))
    scores["all"] = _pool(list(scores.values()))
    return FrameScores(scores, min(mismatches, key=lambda found: found.position[::-1], default=None))


def overall(frames: Iterable[FrameScores]) -> dict[str, Score]:
    """A clip's scores. PSNR comes from the mean squared error, as in FFmpeg."""
    return {name: _pool(scores) for name, scores in _by_component(frames).items()}


def mean_psnr(frames: Iterable[FrameScores]) -> dict[str, float]:
    """The mean of each frame's PSNR, as x264 gives. Equal planes are left out: one would make it infinite."""
    finite = {name: [s.psnr for s in scores if s.mse] for name, scores in _by_component(frames).items()}
    return {name: sum(psnrs) / len(psnrs) if psnrs else math.inf for name, psnrs in finite.items()}


def _by_component(frames: Iterable[FrameScores]) -> dict[str, list[Score]]:
    by_name: dict[str, list[Score]] = {}
    for frame in frames:
        for name, score in frame.scores.items():
            by_name.setdefault(name, []).append(score)
    return by_name


def _pool(scores: Sequence[Score]) -> Score:
    samples = sum(score.samples for score in scores)
    measured = [(score.ssim, score.samples) for score in scores if score.ssim is not None]
    return Score(
        sum(score.mse * score.samples for score in scores) / samples,
        sum(score.peak * score.samples for score in scores) / samples,
        sum(ssim * count for ssim, count in measured) / sum(n for _, n in measured) if measured else None,
        samples,
        sum(score.differing for score in scores),
        max(score.largest for score in scores),
    )


def _errors(pair: PlanePair, threads: int | None) -> PlaneErrors:
    if pair.limits or host().NAME != "cpu":
        return errors_by_numpy(pair)
    from yuvkit.core import _core, thread_count

    return PlaneErrors(*_core.compare_planes(pair.a, pair.b, pair.depth, thread_count(threads)))


@np.errstate(invalid="ignore", over="ignore")  # floats may hold any bits
def errors_by_numpy(pair: PlanePair) -> PlaneErrors:
    rows, columns = pair.a.words.shape
    height = max(1, _STRIP_SAMPLES // (4 * columns)) * 4
    squared, differing, largest, first, blocks = 0.0, 0, 0, (0, 0, 0, 0), []
    for top in range(0, rows, height):
        a, b = (codes.read(slice(top, top + height)) for codes in (pair.a, pair.b))
        errors = gaps(a, b, pair.peak)
        if not differing:
            row, column = divmod(int((errors != 0).argmax()), columns)
            first = column, top + row, a[row, column].item(), b[row, column].item()
        differing += int(np.count_nonzero(errors))
        largest = max(largest, np.abs(errors).max().item())
        a = np.nan_to_num(a.astype(np.float64), posinf=0, neginf=0) - (pair.limits or (0,))[0]
        b, squares = a - errors, np.square(errors, dtype=np.float64)
        squared += float(squares.sum())
        blocks.append(np.stack([_block_sums(values) for values in (a, b, a * b, squares)]))
    ssim = _sum_windows(np.concatenate(blocks, axis=1), pair.peak)
    return PlaneErrors(squared, ssim, differing, largest, first)


def _block_sums(values: NDArray[Any]) -> NDArray[Any]:
    """The sum of each whole 4x4 block."""
    values = values[: len(values) // 4 * 4, : values.shape[1] // 4 * 4]
    rows = values[0::4] + values[1::4] + values[2::4] + values[3::4]
    sums: NDArray[Any] = rows[:, 0::4] + rows[:, 1::4] + rows[:, 2::4] + rows[:, 3::4]
    return sums


def _sum_windows(blocks: NDArray[Any], peak: float) -> float:
    """SSIM summed over windows of 2x2 blocks, from the blocks' sums of a, b, a * b and (a - b)^2."""
    rows = blocks[:, :-1] + blocks[:, 1:]
    a, b, products, errors = rows[:, :, :-1] + rows[:, :, 1:]
    # x264 scales the first constant by 64 where the paper's would take 64 * 64; kept so that figures agree.
    c1, c2 = (0.01 * peak) ** 2 * 64, (0.03 * peak) ** 2 * 64 * 63
    means, mean_gap = 2 * a * b + c1, np.square(a - b)
    covariances = 2 * (64 * products - a * b) + c2
    variances = covariances + (64 * errors - mean_gap)
    return float(np.sum(means * covariances / ((means + mean_gap) * variances)))
