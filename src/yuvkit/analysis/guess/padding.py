"""Where the picture ends in a plane, and its padding begins: constant, repeated, noisy or stale."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yuvkit.analysis.guess.dump import Bytes
from yuvkit.analysis.guess.residuals import Floats, log_difference, spread_indices
from yuvkit.analysis.guess.scoring import Clues, padding_odds, ragged_odds

ZEROS, ONE_VALUE, NOISE, COPIES = "zeros", "one value", "noise", "copies of the edge"

_PATTERN = "a pattern"
_SAMPLES = 80


class End(NamedTuple):
    lines: int  # the columns or rows that show
    odds: float
    filling: str  # what the others hold
    seen: bool = True  # whether the lines change here, or only might have ended here


class Profile(NamedTuple):
    """A plane's columns or rows, with one measure of each in every array."""

    ends: list[End]
    across: Floats  # its mean log difference from the line before
    along: Floats  # between neighbors within it
    far: Floats  # between distant samples within it
    changed: Floats  # the share of its samples that differ from those of the line before


def column_profile(plane: Bytes, step: int) -> Profile:
    """Counted in groups of `step` bytes. Only upper rows are used, since lower ones may be padding too."""
    rows = spread_indices(_SAMPLES, max(1, len(plane) * 2 // 3))
    both = plane[np.minimum([rows, rows + 1], len(plane) - 1), : plane.shape[1] // step * step]
    here, beside = both.reshape(2, len(rows), -1, step).transpose(0, 2, 1, 3)
    return _profile(np.ascontiguousarray(here), np.ascontiguousarray(beside))


def row_profile(plane: Bytes, step: int, groups: int) -> Profile:
    """Judged by the first `groups` groups of `step` bytes in each row."""
    columns = spread_indices(_SAMPLES, max(1, groups - 1))
    here, beside = (
        plane.take(at[:, None] * step + np.arange(step), axis=1)
        for at in (columns, np.minimum(columns + 1, groups - 1))
    )
    return _profile(here, beside)


def _profile(here: Bytes, beside: Bytes) -> Profile:
    """`here` is (lines, samples, bytes), and `beside` holds each sample's neighbor in its own line."""
    count = len(here)
    along = _mean(log_difference(here, beside))
    far = _mean(log_difference(here, np.roll(here, here.shape[1] // 2, axis=1)))
    steps = log_difference(here, np.concatenate([here[:1], here[:-1]]))
    across, ends = _mean(steps), [End(count, 0.0, "")]
    if count >= 3 and here.shape[1] >= 2:
        found = (
            *_repeated(here, across, far),
            *_patterned(across, far),
            *_noisy(along, far),
            *_stale(across),
            *_smeared(across),
        )
        ends += [end for end in found if end.lines >= max(2, count // 8)]
    return Profile(ends, across, along, far, _mean(np.sign(steps)))


def _mean(costs: Floats) -> Floats:
    means: Floats = costs.reshape(len(costs), -1).mean(axis=1)
    return means


def _trailing(holds: np.ndarray) -> int:
    """How many of the last items are true."""
    return len(holds) if holds.all() else int(np.argmin(holds[::-1]))


def _repeated(here: Bytes, across: Floats, far: Floats) -> Iterator[End]:
    """The last lines are all alike: padding, or a black bar, or a plain margin of the picture."""
    count = len(here)
    first = count - 1 - _trailing(across[1:] == 0)
    if first == 0:
        return
    # Where many lines repeat inside the picture, a few more at its end are no surprise.
    inside = across[1 : first + 1] == 0
    surprise = -math.log((inside.sum() + 0.02) / (first + 1))
    margin = _trailing((across[1:] == 0)[::-1]) + 1
    framed = bool((here[0] == here[-1]).all())
    if far[-1] == 0:
        abrupt = float((here[first] != here[first - 1]).any(axis=1).mean())
        odds = float(np.interp(abrupt, (0.2, 0.6, 0.95), (-1, 2, 9)))
        filling = ONE_VALUE if here[-1].any() else ZEROS
        if framed and count - first > margin + 1:  # a bar as wide as the other one, and then padding
            yield End(first + margin, 5.0, filling)
        yield End(first, odds - 10 * framed, filling)
    elif first < count - 1:
        odds = min(11.0, surprise * (count - first - 1), 3 * surprise + 3)
        if count - first > 2 * np.diff(np.flatnonzero(np.r_[True, ~inside])).max(initial=1) + 1:
            odds = max(odds, 9.0)  # far longer than any run inside the picture
        # Detail dwindles toward a picture's own margin, but goes on right up to padding.
        detail = across[max(1, first - 2) : first + 1].mean() / across[1 : first + 1].mean()
        least = 0.3 if inside.any() else 0.6
        odds = odds * float(np.interp(detail, (0.1, 0.5), (least, 1))) - 6 * (framed or margin > 2)
        yield End(first + 1, odds, COPIES)
        yield End(first, odds - 3.5, COPIES)
        for spare in range(1, min(3, count - first - 1)):  # compression can make the last lines equal
            yield End(first + 1 + spare, odds - 3.5 - spare, COPIES)
    for lines in range(max(first + 2, count - 130), count):  # the picture may have ended in plain lines
        yield End(lines, 1.0, COPIES, seen=False)


def _patterned(across: Floats, far: Floats) -> Iterator[End]:
    """Each of the last lines is one value, but not the same one: a fill word such as 0xDEADBEEF."""
    first = len(far) - _trailing(far == 0)
    if 0 < first < len(far) - 1 and far[first - 1] > 0.3 and across[first + 1 :].mean() > 1.5:
        yield End(first, 10.0, _PATTERN)


def _noisy(along: Floats, far: Floats) -> Iterator[End]:
    """The last lines are noise: rougher than those before, and no smoother near to than far off."""
    count = len(along)
    after = np.cumsum(along[::-1])[::-1] / np.arange(count, 0, -1)
    jumps = np.minimum(along, after)[2:] - np.maximum(along[1:-1], along[:-2])
    first = int(jumps.argmax()) + 2
    if jumps[first - 2] > 0.2:
        white = float(along[first:].mean() / (far[first:].mean() + 1e-6))
        odds = np.interp(jumps[first - 2], (0.2, 0.6, 1.5), (0, 8, 16)) - np.interp(
            white, (0.8, 0.94), (16, 0)
        )
        yield End(first, float(odds), NOISE)


def _stale(across: Floats) -> Iterator[End]:
    """A break right across the plane, sharper than any other, with the remains of something else beyond."""
    half = len(across) // 2
    breaks = across[1:] - across[:-1]
    for first in (half + np.argsort(-breaks[half - 1 :])[:2]).tolist():
        rival = float(breaks[1 : first - 1].max(initial=0))
        if breaks[first - 1] > 0.25:
            odds = np.interp(breaks[first - 1] - rival, (-1, 0, 0.5, 1.5), (-5, -2, 2, 6))
            yield End(first, float(odds), "other data")


def _smeared(across: Floats) -> Iterator[End]:
    """An encoder repeats the edge to fill its last blocks, and the decoder returns that only roughly."""
    count, costs = len(across), across[-40:].tolist()
    for spare in range(2, len(costs) - 6, 2) if count % 16 == 0 else ():
        before, after = sum(costs[-spare - 6 : -spare]) / 6, sum(costs[-spare:]) / spare
        if 0 < after < 0.6 * before and costs[-spare] < before:
            odds = min(3.0, 2.0 * math.log((before + 0.05) / (after + 0.05)))
            yield End(count - spare, odds, "a smear of the edge")


def padding_clues(end: End, used: int, stored: int, *, rows: bool) -> Clues:
    """Of what is cut off where only `used` of the `stored` rows, or bytes of a row, show."""
    if used >= stored:
        return {}
    filling = ONE_VALUE if end.filling == _PATTERN else end.filling  # too rare for a curve of its own
    clues = {
        filling if end.seen and filling else "unseen": end.odds,
        "prior of padding": padding_odds(used, stored),
        "prior of raggedness": ragged_odds(used, stored, rows=rows),
        "share of padding": 1 - used / stored,
    }
    return clues | ({"count of copies": math.log2(stored - used)} if end.filling == COPIES else {})


def support(profile: Profile, lines: int) -> float:
    """The odds of the plane's ending after so many lines, against those of its likeliest end."""
    here = max((end.odds for end in profile.ends if end.lines == lines), default=-3.0)
    return here - max(end.odds for end in profile.ends)


def inside_clues(profile: Profile, lines: int) -> Clues:
    """Signs that the first `lines` lines hold more than one picture: padding, or the start of another."""
    if not 4 <= lines <= len(profile.across):
        return {}
    across, changed = profile.across[:lines], profile.changed[:lines]
    clues = {"break inside": math.log1p(max(0.0, float((across[1:-1] - across[2:]).max())))}
    if not len(changes := np.flatnonzero(changed)):
        return clues
    last = int(changes[-1])
    if profile.far[lines - 1] == 0:  # a margin, or a bar if the other side has one as wide
        clues["plain end"] = float(changed[last])
        if profile.far[0] == 0:
            clues["uneven bars"] = math.log1p(abs(lines - last - int(changes[0])))
    elif last < lines - 1:  # a picture that was busy until then does not go on to repeat a line
        clues["repeats at the end"] = float(changed[max(1, last - 2) : last + 1].mean())
        clues["count of repeats"] = math.log(lines - 1 - last)
    else:
        clues["odd last line"] = float(across[-1] - across[-3:-1].max())
    return clues
