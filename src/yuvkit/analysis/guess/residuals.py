"""Prediction residuals: how far each byte is from its neighbor along a row, or from the one a row away.

Every description is measured on the same short runs of bytes, so that chance plays no part in comparing two.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.guess.dump import Bytes, Dump, Offsets
from yuvkit.analysis.guess.search_space import WordLayout
from yuvkit.picture.pixel_format import Unpacking
from yuvkit.picture.samples import read_codes
from yuvkit.picture.unpacking import unpack_planes

Floats = NDArray[np.floating[Any]]

WHOLE_PIXELS = (12, 10, 14)  # in every format, one of these lags is a whole number of pixels
_RUNS = 384
_RUN_BYTES = 96
_NEAR = 8 << 20  # in a long file half the runs lie this near the start, in case the rest is empty
_NOISE = 3.6  # random bytes have a mean log difference of about 4.1
_LOG = np.log1p(np.arange(256, dtype=np.float32))


def log_difference(a: Bytes, b: Bytes) -> Floats:
    """Of each pair of bytes: 0 if equal, about 1 between neighbors in a picture and 4 in noise."""
    return _LOG.take(np.maximum(a, b) - np.minimum(a, b))


@lru_cache(maxsize=64)
def spread_indices(count: int, span: int) -> Offsets:
    """Up to `count` places below `span`, evenly spread but in step with no row or frame."""
    if span <= count:
        return np.arange(max(1, span))
    jitter = np.arange(count) ** 2 * 0.6180339887 % 1
    return np.unique(((np.arange(count) + jitter) * (span / count)).astype(np.int64))


class Residuals:
    """Costs, one for each run: the lower, the better the reading explains those bytes."""

    def __init__(self, dump: Dump) -> None:
        self.dump = dump
        self._length = min(_RUN_BYTES, dump.length // 4)
        count = min(_RUNS, max(16, dump.length // 32))
        self.starts, self._runs, self.detailed = self._sample(count)
        if self.detailed.mean() < 0.4:  # mostly plain, as screens are: look further for the little there is
            starts, runs, detailed = self._sample(12 * count)
            found = np.flatnonzero(detailed)
            kept = np.union1d(
                spread_indices(count // 2, len(starts)),
                found[spread_indices(count, len(found))[: len(found)]],
            )
            self.starts, self._runs, self.detailed = starts[kept], runs[kept], detailed[kept]
        # The share of bytes that equal the one a few bytes before: near 1 in screens and test patterns.
        same = [self._runs[:, 4:] == self._runs[:, 4 - lag : -lag] for lag in (3, 4)]
        self.flatness = float(max(np.mean(equal) for equal in same))
        self._down: dict[int, Floats] = {}
        self._coarse: dict[int, Floats] = {}
        self._sums = self._runs.sum(axis=1, dtype=np.int32)
        self._along: dict[tuple[WordLayout, int], Floats] = {}
        self._floor = 0.85 * np.min([self.down(lag) for lag in (1, 2, 3, 4)], axis=0)

    def _sample(self, count: int) -> tuple[Offsets, Bytes, NDArray[np.bool_]]:
        """The starts of that many runs, their bytes, and which are neither plain nor noise."""
        span = self.dump.length - self._length
        if span > 4 * _NEAR:
            starts = np.union1d(spread_indices(count // 2, _NEAR), spread_indices(count // 2, span))
        else:
            starts = spread_indices(count, span)
        runs = self.dump.take(starts, self._length)
        roughness = log_difference(runs[:, 12:], runs[:, :-12]).mean(axis=1)
        noisy = np.flatnonzero(roughness >= _NOISE)
        for lag in WHOLE_PIXELS[1:]:
            others = log_difference(runs[noisy, lag:], runs[noisy, :-lag]).mean(axis=1)
            roughness[noisy] = np.minimum(roughness[noisy], others + 0.2)
        return starts, runs, (roughness > 0) & (roughness < _NOISE)

    def _runs_at(self, lag: int) -> Bytes:
        below = self.starts + lag
        others = np.where(below + self._length <= self.dump.length, below, self.starts - lag)
        return self.dump.take(others, self._length)

    def down(self, pitch: int) -> Floats:
        """Of predicting from `pitch` bytes away."""
        if pitch not in self._down:
            self._down[pitch] = log_difference(self._runs, self._runs_at(pitch)).mean(axis=1)
        return self._down[pitch]

    def credited(self, pitch: int) -> Floats:
        """The same, but not far below that along a row: a tiled picture repeats exactly at other lags."""
        costs: Floats = np.maximum(self.down(pitch), self._floor)
        return costs

    def coarse(self, lag: int) -> Floats:
        """Of predicting a run's mean from `lag` bytes away, which noise and slight motion hardly upset."""
        if lag not in self._coarse:
            change = self._runs_at(lag).sum(axis=1, dtype=np.int32) - self._sums
            self._coarse[lag] = np.log1p(np.abs(change) / self._length)
        return self._coarse[lag]

    def along(self, packing: WordLayout, offset: int) -> Floats:
        """Of predicting each sample from the last of its component, in a plane that starts at `offset`."""
        phase = offset % (packing.length if packing.fields else packing.word.itemsize)
        if packing.unpacking:
            return self._along_packed(packing, packing.unpacking)
        if (packing, phase) not in self._along:
            grain = max(packing.length, 2) if packing.fields or packing.paired else packing.word.itemsize
            starts = np.minimum(self.starts, max(0, self.dump.length - 2 * _RUN_BYTES)) // grain * grain
            repeats = max(4, self._length // packing.length)
            words = self.dump.take(starts + phase, repeats * packing.length).view(packing.word)
            cost = _fields_cost(words, packing) if packing.fields else _words_cost(words, packing)
            self._along[packing, phase] = cost / packing.length
        return self._along[packing, phase]

    def _along_packed(self, packing: WordLayout, unpacking: Unpacking) -> Floats:
        """A padded row can move the groups of samples by any byte, so each run takes its best phase."""
        if (packing, 0) not in self._along:
            length, samples, depth = (
                packing.length,
                len(unpacking.packings[0].samples),
                unpacking.format.depth,
            )
            groups = max(4, self._length // length)
            starts = (np.arange(length)[:, None] + self.starts).ravel()
            rows = self.dump.take(starts, groups * length)
            codes = unpack_planes((rows,), unpacking, (groups * samples, len(rows)))[0] >> 16 - depth
            cost = _words_cost(codes, WordLayout(codes.dtype, packing.lines)) * samples / packing.lines
            used = {bit for sample in unpacking.packings[0].samples for bit in sample}
            for byte, bit in (divmod(bit, 8) for bit in range(8 * length) if bit not in used):
                cost += 0.7 * (rows[:, byte::length] >> bit & 1).any(axis=1)
            self._along[packing, 0] = cost.reshape(length, -1).min(axis=0) / length
        return self._along[packing, 0]

    def repeats_every(self, length: int) -> bool:
        """Whether bytes are clearly more alike two such groups apart than at the lags on either side."""
        before, here, after = (float(self.down(2 * length + aside).mean()) for aside in (-2, 0, 2))
        return here < 0.95 * min(before, after)


def _cost(errors: Floats) -> Floats:
    """About the length of a code for errors laid out as (samples, ..., runs).

    The factor makes noise cost the same whether it is read in bytes or in wider words.
    """
    cost: Floats = np.log1p(np.abs(errors) * 4.5).sum(axis=0) / len(errors)
    return cost


def _errors(samples: Floats) -> Floats:
    return samples[1:] - samples[:-1]


def _words_cost(words: NDArray[Any], packing: WordLayout) -> Floats:
    samples = np.ascontiguousarray(words.T, np.float32)
    if words.itemsize > 1:  # low bits that are always zero, or that copy the high byte, cost nothing
        bits = np.bitwise_or.reduce(words, axis=1)
        doubled = (words >> 8 == words & 255).all(axis=1)
        samples /= np.select(
            [doubled, bits & 255 == 0, bits & 63 == 0, bits & 15 == 0], [257, 256, 64, 16], 1
        )
    if packing.words == 1:
        errors = _errors(samples)
        return _smooth_cost(errors) + 0.15 * _in_threes(errors)
    errors = samples[packing.words :] - samples[: -packing.words]
    lanes = _cost(errors.reshape(-1, packing.words, len(words)))
    if packing.paired:
        choices = [2 * _smooth_cost(_errors(samples[at::2])) + lanes[1 - at] + lanes[3 - at] for at in (0, 1)]
        cheaper: Floats = min(choices, key=np.sum)
        return cheaper
    total: Floats = lanes.sum(axis=0)
    if packing.words > 2:  # red, green and blue move together, so the two that gain most follow a neighbor
        followed = _cost(_errors(errors)[packing.words - 1 :].reshape(-1, packing.words, len(words)))
        total -= np.sort(np.maximum(lanes - followed, 0), axis=0)[-2:].sum(axis=0)
    return total


def _smooth_cost(errors: Floats) -> Floats:
    """A steady slope is as easy to predict as a plain area."""
    cost: Floats = np.minimum(_cost(errors), _cost(_errors(errors)))
    return cost


def _in_threes(errors: Floats) -> Floats:
    """Whether the bytes change only at every third one, as a gray picture's do in RGB."""
    changes = np.array([np.count_nonzero(errors[phase::3], axis=0) for phase in range(3)])
    found: Floats = (changes.max(axis=0) == changes.sum(axis=0)) & changes.any(axis=0)
    return found


def _fields_cost(words: NDArray[Any], packing: WordLayout) -> Floats:
    repeats = words.shape[1] // packing.words
    errors = [
        _errors(read_codes(words, field, repeats * len(field.places)).T.astype(np.float32))
        for field in packing.fields
    ]
    total: Floats = np.sum([len(f.places) * _cost(e) for f, e in zip(packing.fields, errors, strict=True)], 0)
    if len(packing.fields) == 3 and not packing.fields[0].bit_packed:
        for field, error in zip(packing.fields[::2], errors[::2], strict=True):  # as for whole words
            followed = error - np.trunc(errors[1] * 2.0 ** (field.depth - packing.fields[1].depth))
            total -= np.maximum(_cost(error) - _cost(followed), 0)
    spare = 8 * packing.length - sum(field.depth * len(field.places) for field in packing.fields)
    if spare:  # the top bits of each word, which a true reading finds unused
        top = words >> 8 * words.itemsize - spare // packing.words
        total += spare * 0.7 * (top != top[:, :1]).any(axis=1)
    return total
