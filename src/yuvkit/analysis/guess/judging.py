"""Scoring geometries against the bytes: first by their planes' texture, then by their edges."""

import math

import numpy as np

from yuvkit.analysis.guess import edges
from yuvkit.analysis.guess.dump import Dump, Places
from yuvkit.analysis.guess.families import Pattern
from yuvkit.analysis.guess.pitch import down_weight
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.analysis.guess.storage import Storage
from yuvkit.analysis.guess.texture import Texture, scattered

_ALONG_WEIGHT = 45


def plane_patterns(storage: Storage) -> list[Pattern]:
    if storage.pixel_strides is None:
        return list(storage.family.patterns)
    pairs = zip(storage.family.patterns, storage.pixel_strides, strict=True)
    return [p._replace(words=step // p.word.itemsize) if p.words == 1 else p for p, step in pairs]


def texture_odds(texture: Texture, geometry: Geometry, gain: float) -> float:
    """Each run is predicted as the plane that it falls in would predict it."""
    storage = geometry.storage
    within = (texture.starts - geometry.offset) % geometry.frame_bytes
    planes = zip(storage.bounds(geometry.rows), storage.strides, plane_patterns(storage), strict=False)
    costs = np.zeros(len(within))
    for start, stride, pattern in sorted(planes, key=lambda plane: plane[0]):
        cost = texture.credited(stride) * down_weight(gain)
        cost += texture.along(pattern, geometry.offset) * _ALONG_WEIGHT
        costs = np.where(within >= start, cost, costs)
    return -float(costs.mean())


def some_frames(geometry: Geometry) -> Places:
    """The starts of the first few frames, and of a few from the rest."""
    count = geometry.frames
    numbers = sorted({*range(min(count, 4)), count // 2, count - 1})
    starts: Places = geometry.offset + np.array(numbers) * geometry.frame_bytes
    return starts


def edge_odds(dump: Dump, geometry: Geometry) -> float:
    """Planes have edges at the top and the left, where the geometry says that they start."""
    storage, frames = geometry.storage, some_frames(geometry)
    planes = zip(
        storage.family.shape.planes,
        storage.bounds(geometry.rows),
        storage.strides,
        plane_patterns(storage),
        strict=False,
    )
    odds = 0.0
    for index, (plane, start, stride, pattern) in enumerate(planes):
        rows = plane.rows(geometry.rows)
        picks = scattered(128, rows * len(frames))
        starts = frames[picks // rows] + start + picks % rows * stride
        starts = starts[starts >= pattern.length]
        left = edges.left_edge(dump, starts, pattern.length) if len(starts) else 0.0
        odds += left if index == 0 else 0.4 * left / (len(storage.strides) - 1)
        if start:
            top = edges.top_edge(dump, frames + start, stride)
            odds += top if index == 1 else 0.6 * max(top, -1.5)  # U may well end as V begins
    pitch = storage.strides[0]
    if geometry.frames > 1:
        odds += edges.top_edge(dump, frames[1:], pitch) * _repetition(geometry)
    if geometry.offset >= pitch // 2:
        odds += max(0.0, edges.top_edge(dump, np.maximum(frames[:1], pitch), pitch) - 2)
    return odds


def motion_odds(texture: Texture, geometry: Geometry) -> float:
    """One frame is mostly much like the next."""
    if geometry.frames < 2:
        return 0.0
    pitch = geometry.storage.strides[0]
    elsewhere = geometry.frame_bytes - max(1, geometry.rows // 5) * pitch
    ratio = (texture.down(geometry.frame_bytes).mean() + 0.02) / (texture.down(elsewhere).mean() + 0.02)
    odds = float(np.interp(ratio, (0.4, 0.7, 0.85, 1.0), (4.5, 2.5, -1, -4.5)))
    return max(odds, odds * _repetition(geometry))


def _repetition(geometry: Geometry) -> float:
    """What holds between many frames counts for more than what holds between two."""
    return min(1.8, 0.7 + 0.3 * math.log2(geometry.frames))
