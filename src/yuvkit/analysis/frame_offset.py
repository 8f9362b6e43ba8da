"""Finding that one clip runs a constant number of frames behind another."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.difference import PlaneCodes
from yuvkit.analysis.probe import upright_words
from yuvkit.picture.decode import unpacked
from yuvkit.picture.frame import Frame

SEARCHED_FRAMES = 300

_GRID = 48  # samples across and down
_LEAST_GAIN = 10**0.1  # 1 dB
_LEAST_WINS = 0.75  # of the frames that prefer either pairing
_NOISE = 1e-9  # of rounding in the errors, which are fractions of the range squared

Thumbnail = NDArray[np.float32]


@np.errstate(invalid="ignore", over="ignore")  # floats may hold any bits
def thumbnail(frame: Frame) -> Thumbnail:
    """A grid of its luma or green, from 0 to 1."""
    frame = unpacked(frame)
    part = frame.format.components[frame.format.model == "rgb"]
    words, shift = upright_words(frame, part)
    codes = PlaneCodes(words[_grid(*words.shape)], shift, (1 << part.depth) - 1, 0).read().ravel()
    black, white = frame.format.limits or (0, 1 << part.depth)
    levels: Thumbnail = (codes.astype(np.float32) - black) / (white - black)
    return np.clip(np.nan_to_num(levels), 0, 1) if frame.format.limits else levels


@lru_cache(maxsize=8)
def _grid(rows: int, columns: int) -> tuple[NDArray[np.intp], ...]:
    return np.ix_(*((2 * np.arange(_GRID) + 1) * side // (2 * _GRID) for side in (rows, columns)))


def find_offset(a: Sequence[Thumbnail], b: Sequence[Thumbnail], instead_of: int = 0) -> int:
    """The `k` for which B's frame `n + k` is A's frame `n`, if it is clearly better than `instead_of`."""
    least_overlap = max(2, min(len(a), len(b)) // 2)
    offsets = range(least_overlap - len(a), len(b) - least_overlap + 1)
    if min(len(a), len(b)) < 2 or instead_of not in offsets:
        return instead_of
    left, right = np.array(a, np.float64), np.array(b, np.float64)
    errors = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
    errors = np.maximum(errors / left.shape[1], _NOISE)
    # Of offsets that are as good, as in a clip that repeats, the nearest.
    means = {offset: float(errors.diagonal(offset).mean()) for offset in offsets}
    as_good = min(means.values()) * _LEAST_GAIN**0.25
    dips = [k for k in offsets if means[k] <= min(as_good, means.get(k - 1, 1), means.get(k + 1, 1))]
    best = min(dips, key=lambda k: abs(k - instead_of))
    # Quality varies along an encode, so a later frame of a still scene may fit better with no offset at all.
    # Holding each clip's frames fixed in turn rules that out, whichever of the two is the encode.
    rivals = {instead_of, best - 1, best + 1} & means.keys()
    is_clear = all(_is_better(errors, best, k) and _is_better(errors.T, -best, -k) for k in rivals)
    return best if is_clear else instead_of


def _is_better(errors: NDArray[np.float64], offset: int, other: int) -> bool:
    """Whether the rows that have both columns fit the one at `offset` better."""
    rows = np.arange(max(0, -offset, -other), min(len(errors), errors.shape[1] - max(offset, other)))
    if not len(rows):  # the other clip is so short that no frame has both
        return bool(errors.diagonal(other).mean() > _LEAST_GAIN**3 * errors.diagonal(offset).mean())
    new, old = errors[rows, rows + offset], errors[rows, rows + other]
    wins, losses = np.sum(old > _LEAST_GAIN * new), np.sum(new > _LEAST_GAIN * old)
    return bool(old.sum() > _LEAST_GAIN * new.sum() and wins >= _LEAST_WINS * (wins + losses))
