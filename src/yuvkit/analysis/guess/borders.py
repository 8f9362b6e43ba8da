"""Whether a geometry draws the line between picture and filler at the right byte.

A byte of picture resembles the one a row away, and a byte of a header, a gap or another plane does not.
"""

import math

import numpy as np

from yuvkit.analysis.guess.clues import Clues, named
from yuvkit.analysis.guess.dump import Dump, Places
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.analysis.guess.texture import Floats, scattered, unlikeness

_NEAR = 48  # bytes of filler, next to the picture
_RUN = 24


def border_clues(dump: Dump, geometry: Geometry, frames: Places) -> Clues:
    storage, frames = geometry.storage, frames[:3]
    bounds, lengths = storage.bounds(geometry.rows), storage.lengths(geometry.rows)
    heads, tails = [], []
    for start, length, stride in zip(bounds, lengths, storage.strides, strict=False):
        heads.append(_intrusion(_excess(dump, frames + start, stride, stride)))
        tails.append(_intrusion(_excess(dump, frames + start + length - stride, stride, -stride)[::-1]))
    clues = {"foreign start": heads[0], "foreign end": tails[-1]}
    if len(heads) > 1:
        clues["foreign bytes between planes"] = max(*heads[1:], *tails[:-1])
    if geometry.offset:
        clues |= named("header", _filler_clues(dump, 0, geometry.offset, storage.strides[0], before=True))
    end = geometry.offset + bounds[-1]
    gap = geometry.frame_bytes - bounds[-1]
    if geometry.frames == 1 or gap <= 0:  # then look after the last frame
        end += (geometry.frames - 1) * geometry.frame_bytes
        gap = dump.length - end
    if gap > 0:
        clues |= named("gap", _filler_clues(dump, end, gap, storage.strides[-1], before=False))
    return clues


def _excess(dump: Dump, starts: Places, count: int, inward: int) -> Floats:
    """How much worse than the next row's each byte is predicted from `inward` bytes away."""
    rows = dump.take((np.arange(3)[:, None] * inward + starts).ravel(), count).reshape(3, len(starts), count)
    costs = unlikeness(rows[:-1], rows[1:]).sum(axis=1)
    excess: Floats = (costs[0] - costs[1]) / len(starts)
    return excess


def _intrusion(excess: Floats) -> float:
    """How clearly the first bytes of a row are unlike the rest."""
    counts, sums = np.arange(1, len(excess) + 1), np.cumsum(excess)
    shares = counts / len(excess)
    return math.log1p(
        max(0.0, float(((sums - shares * sums[-1]) / np.sqrt(counts * (1 - shares) + 4)).max()))
    )


def _filler_clues(dump: Dump, start: int, count: int, stride: int, *, before: bool) -> Clues:
    """Of `count` bytes that come before a picture, or after one."""
    near = min(count, stride, _NEAR)
    beside, inward = (start + count - near, stride) if before else (start, -stride)
    clues = {"apart": float(_excess(dump, np.array([beside]), near, inward).mean())}
    run = min(count, _RUN)
    runs = dump.take(start + scattered(16, count - run + 1), run)
    if run < 8:
        return clues | {"roughness": 4.0}
    if runs.min() == runs.max():
        return clues | {"one value" if runs[0, 0] not in (0, 255) else "blank": math.log(count)}
    if (zeros := float((runs == 0).mean())) > 0.3:
        return clues | {"zeros": zeros}
    return clues | {
        "roughness": min(float(unlikeness(runs[:, lag:], runs[:, :-lag]).mean()) for lag in (3, 4))
    }
