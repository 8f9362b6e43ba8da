"""How well each byte is predicted by its neighbor along a row, or by the one a row away.

Every description is judged on the same short runs of bytes, so that chance plays no part in comparing two.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.guess.dump import Bytes, Dump, Places
from yuvkit.analysis.guess.families import Pattern
from yuvkit.picture.samples import read_codes

Floats = NDArray[np.floating[Any]]

_RUNS = 384
_RUN_BYTES = 96
_NEAR = 8 << 20  # in a long file half the runs lie this near the start, in case the rest is empty
_LOG = np.log1p(np.arange(256, dtype=np.float32))


def unlikeness(a: Bytes, b: Bytes) -> Floats:
    """Of each pair of bytes: 0 if equal, about 1 between neighbors in a picture and 4 in noise."""
    return _LOG.take(np.maximum(a, b) - np.minimum(a, b))


def scattered(count: int, span: int) -> Places:
    """Places from 0 to below `span`, evenly spread but in step with no row or frame."""
    jitter = np.arange(count) ** 2 * 0.6180339887 % 1
    return ((np.arange(count) + jitter) * (span / count)).astype(np.int64)


class Texture:
    """Costs, one for each run: the lower, the better the reading explains those bytes."""

    def __init__(self, dump: Dump) -> None:
        self.dump = dump
        self._length = min(_RUN_BYTES, dump.length // 4)
        span = dump.length - self._length
        count = min(_RUNS, max(16, dump.length // 32))
        if span > 4 * _NEAR:
            self.starts = np.sort(np.r_[scattered(count // 2, _NEAR), scattered(count // 2, span)])
        else:
            self.starts = scattered(count, span)
        self._runs = dump.take(self.starts, self._length)
        self.detailed = (self._runs[:, 12:] != self._runs[:, :-12]).any(axis=1)
        self._down: dict[int, Floats] = {}
        self._along: dict[tuple[Pattern, int], Floats] = {}

    def down(self, pitch: int) -> Floats:
        """Of predicting from `pitch` bytes away."""
        if pitch not in self._down:
            below = self.starts + pitch
            others = np.where(below + self._length <= self.dump.length, below, self.starts - pitch)
            self._down[pitch] = unlikeness(self._runs, self.dump.take(others, self._length)).mean(axis=1)
        return self._down[pitch]

    def along(self, pattern: Pattern, offset: int) -> Floats:
        """Of predicting each sample from the last of its component, in a plane that starts at `offset`."""
        phase = offset % (pattern.length if pattern.fields else pattern.word.itemsize)
        if (pattern, phase) not in self._along:
            grain = max(pattern.length, 2) if pattern.fields or pattern.paired else pattern.word.itemsize
            starts = np.minimum(self.starts, max(0, self.dump.length - 2 * _RUN_BYTES)) // grain * grain
            repeats = max(4, self._length // pattern.length)
            words = self.dump.take(starts + phase, repeats * pattern.length).view(pattern.word)
            cost = _fields_cost(words, pattern) if pattern.fields else _words_cost(words, pattern)
            self._along[pattern, phase] = cost / pattern.length
        return self._along[pattern, phase]


def _cost(errors: Floats) -> Floats:
    """About the length of a code for errors of that size, which are laid out as (samples, ..., runs)."""
    cost: Floats = np.log1p(np.abs(errors).mean(axis=0) * 3)
    return cost


def _errors(samples: Floats) -> Floats:
    return samples[1:] - samples[:-1]


def _words_cost(words: NDArray[Any], pattern: Pattern) -> Floats:
    samples = np.ascontiguousarray(words.T, np.float32)
    if words.itemsize > 1:  # bits that are always zero, or that copy the high byte, cost nothing
        bits = np.bitwise_or.reduce(words, axis=1).astype(np.int32)
        doubled = (words >> 8 == words & 255).all(axis=1)
        samples /= np.where(doubled, 257, np.maximum(bits & -bits, 1))
    if pattern.words == 1:
        return _one_lane_cost(_errors(samples))
    errors = _errors(samples.reshape(-1, pattern.words, len(words)))
    lanes = _cost(errors)
    if pattern.paired:
        choices = [2 * _cost(_errors(samples[at::2])) + lanes[1 - at] + lanes[3 - at] for at in (0, 1)]
        return min(choices, key=np.sum)
    if pattern.words > 2:  # red, green and blue move together, so all but one can follow a neighbor
        followed = np.minimum(lanes, _cost(errors - np.roll(errors, 1, axis=1)))
        return followed.sum(axis=0) + (lanes - followed).min(axis=0, where=lanes > 0, initial=9) % 9
    total: Floats = lanes.sum(axis=0)
    return total


def _one_lane_cost(errors: Floats) -> Floats:
    """A picture enlarged by repeating its pixels must not look like one of several lanes."""
    choices = [np.minimum(_cost(errors), _cost(_errors(errors)))]
    for lanes in (3, 4):
        if whole := len(errors) // lanes * lanes:
            choices.append(_cost(errors[:whole].reshape(-1, lanes, errors.shape[1])).mean(axis=0))
    return min(choices, key=np.sum)


def _fields_cost(words: NDArray[Any], pattern: Pattern) -> Floats:
    repeats = words.shape[1] // pattern.words
    errors = [
        _errors(read_codes(words, field, repeats * len(field.places)).T.astype(np.float32))
        for field in pattern.fields
    ]
    total: Floats = np.sum([len(f.places) * _cost(e) for f, e in zip(pattern.fields, errors, strict=True)], 0)
    spare = 8 * pattern.length - sum(field.depth * len(field.places) for field in pattern.fields)
    if spare:  # the top bits of each word, which a true reading finds unused
        top = words >> 8 * words.itemsize - spare // pattern.words
        total += spare * 0.7 * (top != top[:, :1]).any(axis=1)
    return total
