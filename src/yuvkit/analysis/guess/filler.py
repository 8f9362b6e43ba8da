"""Accounting for a dump's length: whole frames, and the bytes between and after them that hold no picture."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.priors import filler_odds

PAGE = 4096


class Sequence(NamedTuple):
    frame_bytes: int
    frames: int
    odds: float


def given_sequence(rest: int, stored: int, frame_bytes: int) -> Iterator[Sequence]:
    """Frames of `stored` bytes in the `rest` of a dump, where the caller has said how far apart they are."""
    needed = min(stored, frame_bytes)
    if rest >= needed and frame_bytes >= stored * 0.9:
        yield Sequence(
            frame_bytes, (rest - needed) // frame_bytes + 1, filler_odds(abs(frame_bytes - stored)) / 2
        )


def sequences(length: int, offset: int, stored: int, stride: int, lacking: int) -> Iterator[Sequence]:
    """The ways to lay frames of `stored` bytes from `offset` to the end.

    A frame may lack up to `lacking` bytes of padding at the end of its last plane, whose stride is `stride`.
    """
    rest = length - offset
    frames, spare = divmod(rest, stored)
    if frames > 0 and not spare:
        yield Sequence(stored, frames, 0.0)
        if not offset:
            return
    elif frames > 0:
        yield Sequence(stored, frames, min(-11.0, filler_odds(spare) - 1))  # the last frame is cut short
        if frames > 1 and spare % (frames - 1) == 0:  # gaps between frames, and none after the last
            gap = spare // (frames - 1)
            yield Sequence(stored + gap, frames, filler_odds(gap) - 1.5)
    longest = stored + max(stored // 4, PAGE)
    for period in _divisors_between(rest, stored - lacking, longest):
        if (gap := period - stored) > 0:
            yield Sequence(period, rest // period, -4.5 if _rounds_up(stored, period) else filler_odds(gap))
        elif gap < 0:
            yield Sequence(period, rest // period, -6.0 if gap % stride == 0 else filler_odds(-gap) - 2)
    if offset:  # the header may come before every frame
        for period in _divisors_between(length, stored + offset, min(longest, length // 2)):
            yield Sequence(period, length // period, filler_odds(period - stored - offset) - 0.5)


def _rounds_up(stored: int, period: int) -> bool:
    unit = min(period & -period, 1 << 16)
    return unit >= 64 and period - stored < unit


def _divisors_between(number: int, least: int, most: int) -> list[int]:
    found = divisors(number)
    return found[bisect_left(found, least) : bisect_right(found, most)][:6]


@lru_cache(maxsize=32)
def divisors(number: int) -> list[int]:
    small = np.arange(1, min(math.isqrt(max(0, number)), 1 << 21) + 1)
    small = small[number % small == 0]
    return sorted({*small.tolist(), *(number // small).tolist()})
