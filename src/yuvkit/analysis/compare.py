"""PSNR, SSIM and the first difference, for two frames and for two clips."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.difference import Pair, pair_up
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
    largest: int  # the largest absolute difference

    @property
    def psnr(self) -> float:
        """In dB; infinite where nothing differs."""
        return 10 * math.log10(self.peak**2 / self.mse) if self.mse else math.inf


class Mismatch(NamedTuple):
    """A differing sample. `position` is the first picture pixel that it colours."""

    component: str
    position: tuple[int, int]
    a: int
    b: int


class Comparison(NamedTuple):
    scores: dict[str, Score]  # each component, then "all"
    first: Mismatch | None  # in reading order


def compare(a: Frame, b: Frame) -> Comparison:
    """Score the stored codes of two frames, after flip, crop, rotation and mirror."""
    scores, mismatches = {}, []
    for pair in pair_up(a, b):
        scores[pair.name], mismatch = _compare_plane(pair)
        if mismatch:
            mismatches.append(mismatch)
    scores["all"] = _pool(list(scores.values()))
    return Comparison(scores, min(mismatches, key=lambda found: found.position[::-1], default=None))


def overall(frames: Iterable[Comparison]) -> dict[str, Score]:
    """A clip's scores. PSNR comes from the mean squared error, as in FFmpeg, not from the mean of PSNRs."""
    by_name: dict[str, list[Score]] = {}
    for frame in frames:
        for name, score in frame.scores.items():
            by_name.setdefault(name, []).append(score)
    return {name: _pool(scores) for name, scores in by_name.items()}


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


def _compare_plane(pair: Pair) -> tuple[Score, Mismatch | None]:
    peak, samples = 2**pair.depth - 1, pair.a.size
    has_window = min(pair.a.shape) >= 8
    unequal = pair.a != pair.b
    differing = int(np.count_nonzero(unequal))
    if not differing:
        return Score(0.0, peak, 1.0 if has_window else None, samples, 0, 0), None

    squared = largest = 0
    blocks = []
    for a, b in _strips(pair):
        errors = np.square(a - b)
        squared += int(errors.sum(dtype=np.int64))
        largest = max(largest, int(errors.max()))
        blocks.append(np.stack([_block_sums(values) for values in (a, b, a * b, errors)]))
    ssim = _ssim(np.concatenate(blocks, axis=1), peak) if has_window else None

    row, column = divmod(int(unequal.argmax()), unequal.shape[1])
    position = (column * pair.subsampling[0], row * pair.subsampling[1])
    first = Mismatch(pair.name, position, int(pair.a[row, column]), int(pair.b[row, column]))
    return Score(squared / samples, peak, ssim, samples, differing, math.isqrt(largest)), first


def _strips(pair: Pair) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Whole rows of blocks, in integers wide enough for the sum of a window's products."""
    wide = np.int32 if pair.depth <= 12 else np.int64
    height = max(1, _STRIP_SAMPLES // (4 * pair.a.shape[1])) * 4
    for top in range(0, len(pair.a), height):
        yield pair.a[top : top + height].astype(wide), pair.b[top : top + height].astype(wide)


def _block_sums(values: NDArray[Any]) -> NDArray[Any]:
    """The sum of each whole 4x4 block."""
    values = values[: len(values) // 4 * 4, : values.shape[1] // 4 * 4]
    rows = values[0::4] + values[1::4] + values[2::4] + values[3::4]
    sums: NDArray[Any] = rows[:, 0::4] + rows[:, 1::4] + rows[:, 2::4] + rows[:, 3::4]
    return sums


def _ssim(blocks: NDArray[Any], peak: int) -> float:
    """The mean over windows of 2x2 blocks, from the blocks' sums of a, b, a*b and (a - b)^2."""
    rows = blocks[:, :-1] + blocks[:, 1:]
    a, b, products, errors = (rows[:, :, :-1] + rows[:, :, 1:]).astype(np.float64)
    # x264 scales the first constant by 64 where the paper's would take 64 * 64; kept so that figures agree.
    c1, c2 = (0.01 * peak) ** 2 * 64, (0.03 * peak) ** 2 * 64 * 63
    means, mean_gap = 2 * a * b + c1, np.square(a - b)
    covariances = 2 * (64 * products - a * b) + c2
    variances = covariances + 64 * errors - mean_gap
    return float(np.mean(means * covariances / ((means + mean_gap) * variances)))
