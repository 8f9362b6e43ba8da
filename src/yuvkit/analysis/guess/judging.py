"""The clues to a geometry: its planes' texture, their edges, and how one frame follows another."""

import math

import numpy as np

from yuvkit.analysis.guess import borders, edges
from yuvkit.analysis.guess.clues import Clues, named
from yuvkit.analysis.guess.dump import Dump, Places
from yuvkit.analysis.guess.pitch import down_weight
from yuvkit.analysis.guess.proposals import Geometry
from yuvkit.analysis.guess.texture import Texture, scattered, unlikeness

_ALONG_WEIGHT = 45
_BANDS = 6


def texture_odds(texture: Texture, geometry: Geometry, gain: float) -> tuple[float, float]:
    """Down and along the rows. Each run is predicted as the plane that it falls in would predict it."""
    storage = geometry.storage
    within = (texture.starts - geometry.offset) % geometry.frame_bytes
    planes = zip(storage.bounds(geometry.rows), storage.strides, storage.patterns, strict=False)
    down = along = np.zeros(len(within))
    for start, stride, pattern in sorted(planes, key=lambda plane: plane[0]):
        inside = within >= start
        down = np.where(inside, texture.credited(stride), down)
        along = np.where(inside, texture.along(pattern, geometry.offset), along)
    return -down.sum() / len(within) * down_weight(gain), -along.sum() / len(within) * _ALONG_WEIGHT


def repeat_odds(texture: Texture, geometry: Geometry) -> float:
    """A first look at whether one frame is like the next."""
    if geometry.frames < 2:
        return 0.0
    period, pitch = geometry.frame_bytes, geometry.storage.strides[0]
    lags = (period, abs(period - max(1, period // pitch // 5) * pitch))
    same, elsewhere = (float(texture.down(lag).mean()) + 0.02 for lag in lags)
    return float(np.interp(same / elsewhere, (0.5, 1.0), (5, -1)))


def geometry_clues(texture: Texture, geometry: Geometry) -> Clues:
    dump, frames = texture.dump, _some_frames(geometry)
    clues = _plane_clues(dump, geometry, frames) | borders.border_clues(dump, geometry, frames)
    alone = len(geometry.storage.strides) == 1
    if geometry.frames > 1:
        follows = _succession(texture, frames[1:], geometry.frame_bytes, geometry)
        clues |= named("next lone plane" if alone else "next frame", follows) | {
            "frames": math.log2(geometry.frames)
        }
    # Only where there is one plane can several frames pass for a tall one.
    return clues | (_split_clues(texture, geometry) if alone else {})


def _some_frames(geometry: Geometry) -> Places:
    """The starts of the first few frames, and of a few from the rest."""
    count = geometry.frames
    numbers = sorted({*range(min(count, 4)), count // 2, count - 1})
    starts: Places = geometry.offset + np.array(numbers) * geometry.frame_bytes
    return starts


def _plane_clues(dump: Dump, geometry: Geometry, frames: Places) -> Clues:
    """Planes have edges at the top and the left, where the geometry says that they start."""
    storage, clues = geometry.storage, Clues()
    for name, plane, start, stride, pattern in zip(
        ("first plane", "second plane", "third plane"),
        storage.family.shape.planes,
        storage.bounds(geometry.rows),
        storage.strides,
        storage.patterns,
        strict=False,
    ):
        rows = plane.rows(geometry.rows)
        picks = scattered(128, rows * len(frames))
        starts = frames[picks // rows] + start + picks % rows * stride
        starts = starts[starts >= pattern.length]
        left = edges.left_strength(dump, starts, pattern.length) if len(starts) else None
        found = {"plain left": 1.0} if left is None else {"left edge": edges.left_odds(left)}
        if start:
            found |= edges.top_clues(dump, frames + start, stride)
        elif geometry.offset >= stride // 2:
            found["top edge"] = edges.top_clues(dump, np.maximum(frames[:1], stride), stride)["top edge"]
        clues |= named(name, found)
    return clues


def _succession(texture: Texture, starts: Places, period: int, geometry: Geometry) -> Clues:
    """A frame starts at an edge, and is more like the last one there than a few rows higher."""
    pitch = geometry.storage.strides[0]
    rows = geometry.rows * period // geometry.frame_bytes
    lags = [period, *(abs(period - max(1, rows // part) * pitch) for part in (5, 3))]
    clues = edges.top_clues(texture.dump, starts, pitch)
    for name, cost in (("fine likeness", texture.down), ("coarse likeness", texture.coarse)):
        same, *elsewhere = (float(cost(lag).mean()) + 0.02 for lag in lags)
        clues[name] = math.log(same / min(elsewhere))
    return clues | _band_clues(texture.dump, np.r_[geometry.offset, starts[:2]], rows, pitch)


def _band_clues(dump: Dump, starts: Places, rows: int, pitch: int) -> Clues:
    """However the camera moves, frames have much the same bands of light and dark, and the same bars."""
    picks = np.linspace(0, max(0, rows - 1), 4 * _BANDS).astype(np.int64)
    lines = edges.some_columns(dump.take((starts[:, None] + picks * pitch).ravel(), pitch))
    bands = lines.reshape(len(starts), _BANDS, -1).mean(axis=2)
    lines = lines.reshape(len(starts), len(picks), -1)
    same = np.abs(bands[1:] - bands[:-1]).mean()
    shifted = np.abs(bands[1:] - np.roll(bands[:-1], _BANDS // 2, axis=1)).mean()
    tops, middles = (unlikeness(lines[:-1, 0], lines[1:, row]).mean() for row in (0, 2 * _BANDS))
    return {
        "likeness of bands": math.log((same + 0.2) / (shifted + 0.2)),
        "likeness of tops": math.log((tops + 0.1) / (middles + 0.1)),
    }


def _split_clues(texture: Texture, geometry: Geometry) -> Clues:
    """The best sign that each frame is really several."""
    period = geometry.frame_bytes
    splits = [
        _succession(
            texture, geometry.offset + np.arange(1, parts) * (period // parts), period // parts, geometry
        )
        for parts in (2, 3, 5, 7)
        if period % parts == 0 and geometry.rows >= 8 * parts
    ]
    if not splits:
        return {}
    best = max(
        splits,
        key=lambda clues: clues["top edge"] - 2 * clues["coarse likeness"] - clues["likeness of bands"],
    )
    return named("split", best)
