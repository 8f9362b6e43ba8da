"""Measuring a reading: the clues to its geometry, and those to its pixel format."""

import math
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from yuvkit.analysis.guess import edges
from yuvkit.analysis.guess.dump import Dump, Offsets
from yuvkit.analysis.guess.geometry import Geometry
from yuvkit.analysis.guess.residuals import Floats, Residuals, log_difference, spread_indices
from yuvkit.analysis.guess.scoring import Clues, named
from yuvkit.analysis.naturalness import correlation, hue_odds, out_of_gamut
from yuvkit.picture.layout import Layout
from yuvkit.picture.pixel_format import Component, PixelFormat, Size
from yuvkit.picture.samples import read_codes
from yuvkit.picture.unpacking import unpack_planes

_BANDS = 6


_NEAR = 48  # bytes of filler, next to the picture
_RUN = 24


_ROWS, _COLUMNS = 40, 64
_MOST_SPARE = 0.3


def mean_residuals(residuals: Residuals, geometry: Geometry) -> tuple[float, float]:
    """Down and along the rows. Each run is predicted as the plane that it falls in would predict it."""
    storage = geometry.storage
    within = (residuals.starts - geometry.offset) % geometry.frame_bytes
    planes = zip(storage.bounds(geometry.rows), storage.pitches, storage.packings, strict=False)
    down = along = np.zeros(len(within))
    for start, pitch, packing in sorted(planes, key=lambda plane: plane[0]):
        inside = within >= start
        down = np.where(inside, residuals.credited(pitch), down)
        along = np.where(inside, residuals.along(packing, geometry.offset), along)
    return down.sum() / len(within), along.sum() / len(within)


def repeat_odds(residuals: Residuals, geometry: Geometry) -> float:
    """A first look at whether one frame is like the next."""
    if geometry.frames < 2:
        return 0.0
    period, pitch = geometry.frame_bytes, geometry.storage.pitches[0]
    lags = (period, abs(period - max(1, period // pitch // 5) * pitch))
    same, elsewhere = (float(residuals.down(lag).mean()) + 0.02 for lag in lags)
    return float(np.interp(same / elsewhere, (0.5, 1.0), (5, -1)))


def geometry_clues(residuals: Residuals, geometry: Geometry) -> Clues:
    dump, frames = residuals.dump, _some_frames(geometry)
    clues = _plane_clues(dump, geometry, frames) | border_clues(dump, geometry, frames)
    alone = len(geometry.storage.strides) == 1
    if geometry.frames > 1:
        follows = _next_frame_clues(residuals, frames[1:], geometry.frame_bytes, geometry)
        clues |= named("next lone plane" if alone else "next frame", follows) | {
            "frames": math.log2(geometry.frames)
        }
    # Only where there is one plane can several frames pass for a tall one.
    return clues | (_split_clues if alone else _slant_clues)(residuals, geometry)


def _slant_clues(residuals: Residuals, geometry: Geometry) -> Clues:
    """Chroma whose stride is a few bytes off is predicted better from a little to one side."""
    storage = geometry.storage
    inside = (residuals.starts - geometry.offset) % geometry.frame_bytes >= storage.bounds(geometry.rows)[1]
    lags = [storage.strides[1] + pixels * storage.packings[1].length for pixels in (0, -1, 1, -2, 2, -4, 4)]
    here, *aside = (float(residuals.down(lag)[inside].sum()) / (inside.sum() + 1) + 0.005 for lag in lags)
    return {"second plane: slant": math.log(here / min(aside))}


def _some_frames(geometry: Geometry) -> Offsets:
    """The starts of the first few frames, and of a few from the rest."""
    count = geometry.frames
    numbers = sorted({*range(min(count, 4)), count // 2, count - 1})
    starts: Offsets = geometry.offset + np.array(numbers) * geometry.frame_bytes
    return starts


def _plane_clues(dump: Dump, geometry: Geometry, frames: Offsets) -> Clues:
    """Planes have edges at the top and the left, where the geometry says that they start."""
    storage, clues = geometry.storage, Clues()
    for name, plane, start, stride, packing in zip(
        ("first plane", "second plane", "third plane"),
        storage.family.shape.planes,
        storage.bounds(geometry.rows),
        storage.strides,
        storage.packings,
        strict=False,
    ):
        rows = plane.rows(geometry.rows)
        picks = spread_indices(128, rows * len(frames))
        starts = frames[picks // rows] + start + picks % rows * stride
        starts = starts[starts >= packing.length]
        left = edges.left_strength(dump, starts, packing.length) if len(starts) else None
        found = {"plain left": 1.0} if left is None else {"left edge": edges.left_odds(left)}
        if start:
            found |= edges.top_clues(dump, frames + start, stride)
        elif geometry.offset >= stride // 2:
            pitch = storage.pitches[0]
            found["top edge"] = edges.top_clues(dump, np.maximum(frames[:1], pitch), pitch)["top edge"]
        clues |= named(name, found)
    return clues


def _next_frame_clues(residuals: Residuals, starts: Offsets, period: int, geometry: Geometry) -> Clues:
    """A frame starts at an edge, and is more like the last one there than a few rows higher."""
    pitch = geometry.storage.pitches[0]
    rows = geometry.rows // geometry.storage.family.lines * period // geometry.frame_bytes
    lags = [period, *(abs(period - max(1, rows // part) * pitch) for part in (5, 3))]
    clues = edges.top_clues(residuals.dump, starts, pitch)
    for name, cost in (("fine likeness", residuals.down), ("coarse likeness", residuals.coarse)):
        same, *elsewhere = (float(cost(lag).mean()) + 0.02 for lag in lags)
        clues[name] = math.log(same / min(elsewhere))
    return clues | _band_clues(residuals.dump, np.r_[geometry.offset, starts[:2]], rows, pitch)


def _band_clues(dump: Dump, starts: Offsets, rows: int, pitch: int) -> Clues:
    """However the camera moves, frames have much the same bands of light and dark, and the same bars."""
    picks = np.linspace(0, max(0, rows - 1), 4 * _BANDS).astype(np.int64)
    lines = edges.some_columns(dump.take((starts[:, None] + picks * pitch).ravel(), pitch))
    bands = lines.reshape(len(starts), _BANDS, -1).mean(axis=2)
    lines = lines.reshape(len(starts), len(picks), -1)
    same = np.abs(bands[1:] - bands[:-1]).mean()
    shifted = np.abs(bands[1:] - np.roll(bands[:-1], _BANDS // 2, axis=1)).mean()
    tops, middles = (log_difference(lines[:-1, 0], lines[1:, row]).mean() for row in (0, 2 * _BANDS))
    return {
        "likeness of bands": math.log((same + 0.2) / (shifted + 0.2)),
        "likeness of tops": math.log((tops + 0.1) / (middles + 0.1)),
    }


def _split_clues(residuals: Residuals, geometry: Geometry) -> Clues:
    """The best sign that each frame is really several."""
    period = geometry.frame_bytes
    splits = [
        _next_frame_clues(
            residuals, geometry.offset + np.arange(1, parts) * (period // parts), period // parts, geometry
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


def border_clues(dump: Dump, geometry: Geometry, frames: Offsets) -> Clues:
    storage, frames = geometry.storage, frames[:3]
    bounds, lengths = storage.bounds(geometry.rows), storage.lengths(geometry.rows)
    heads, tails = [], []
    for start, length, stride in zip(bounds, lengths, storage.pitches, strict=False):
        heads.append(_foreign_bytes(_excess(dump, frames + start, stride, stride)))
        tails.append(_foreign_bytes(_excess(dump, frames + start + length - stride, stride, -stride)[::-1]))
    clues = {"foreign start": heads[0], "foreign end": tails[-1]}
    if len(heads) > 1:
        clues["foreign bytes between planes"] = max(*heads[1:], *tails[:-1])
    if dump.partial:  # the end is not in sight
        return {name: value for name, value in clues.items() if name != "foreign end"} | {"partial": 1.0}
    if geometry.offset:
        clues |= named("header", _filler_clues(dump, 0, geometry.offset, storage.pitches[0], before=True))
    end = geometry.offset + bounds[-1]
    gap = geometry.frame_bytes - bounds[-1]
    if geometry.frames == 1 or gap <= 0:  # then look after the last frame
        end += (geometry.frames - 1) * geometry.frame_bytes
        gap = dump.length - end
    if gap > 0:
        clues |= named("gap", _filler_clues(dump, end, gap, storage.pitches[-1], before=False))
    return clues


def _excess(dump: Dump, starts: Offsets, count: int, inward: int) -> Floats:
    """How much worse than the next row's each byte is predicted from `inward` bytes away."""
    rows = dump.take((np.arange(3)[:, None] * inward + starts).ravel(), count).reshape(3, len(starts), count)
    costs = log_difference(rows[:-1], rows[1:]).sum(axis=1)
    excess: Floats = (costs[0] - costs[1]) / len(starts)
    return excess


def _foreign_bytes(excess: Floats) -> float:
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
    runs = dump.take(start + spread_indices(16, count - run + 1), run)
    if run < 8:
        return clues | {"roughness": 4.0}
    if runs.min() == runs.max():
        return clues | {"one value" if runs[0, 0] not in (0, 255) else "blank": math.log(count)}
    if (zeros := float((runs == 0).mean())) > 0.3:
        return clues | {"zeros": zeros}
    return clues | {
        "roughness": min(float(log_difference(runs[:, lag:], runs[:, :-lag]).mean()) for lag in (3, 4))
    }


class Sampler:
    """Reads one frame at a grid of places, in any format of its family."""

    def __init__(self, dump: Dump, shape: PixelFormat, size: Size, layout: Layout) -> None:
        # Neighbors are a chroma sample apart in every component, so that their edges can be compared.
        across, down = (2, 2) if shape.mosaic else shape.subsampling
        self._size = size = (size[0] // 2 * 2, size[1]) if shape.mosaic else size
        columns = spread_indices(_COLUMNS, max(1, size[0] // across - 1)) * across
        self._columns = np.minimum([columns, columns + across], size[0] - 1)
        last = max(layout.spans, key=lambda span: span.start)
        present = min(1.0, max(0.0, (dump.length - last.start) / last.length))  # less in a partial dump
        rows = spread_indices(_ROWS, max(1, int(size[1] * present) // down - 1)) * down
        rows = np.minimum(np.r_[rows, rows + down], size[1] - 1)
        self._planes = []
        planes = zip(shape.planes, layout.spans, strict=True)
        for plane, span, shift in (
            (*pair, shift) for pair in planes for shift in range(1 + bool(shape.mosaic))
        ):
            (_, words), (stride, step) = span.shape, span.strides
            starts = span.start + (rows // plane.lines + shift) * stride
            data = dump.take(starts, (words - 1) * step + shape.word.itemsize)
            if shape.decoder:
                self._planes.append(unpack_planes((data,), shape.decoder, (size[0], len(data)))[0])
            else:
                self._planes.append(
                    np.ndarray((len(rows), words), shape.word, data, 0, (data.shape[1], step))
                )
        self._samples: dict[Any, Samples] = {}

    def samples(self, component: Component) -> "Samples":
        key = component[1:]
        if key not in self._samples:
            codes = read_codes(self._planes[component.plane], component, component.size(self._size)[0])
            levels = codes[:, self._columns // component.subsampling[0]] * np.float32(
                2.0 ** (8 - component.depth)
            )
            here, below = np.split(levels, 2)
            level = here[:, 0].ravel()
            right, down = here[:, 1].ravel() - level, below[:, 0].ravel() - level
            self._samples[key] = Samples(level, right, down, np.log1p(np.abs(right) + np.abs(down)))
        return self._samples[key]

    def spare_bits(self, format: PixelFormat) -> float:
        """The share of words whose bits that `format` ignores are in use, in the worst place."""
        shares = [0.0]
        for index, words in enumerate(self._planes):
            parts = [part for part in format.components if part.plane == index]
            step = max(part.step for part in parts)
            unused = [(1 << 8 * words.itemsize) - 1] * step
            for part in parts:
                for at in range(part.places[0][0], step, part.step):
                    unused[at] &= ~((1 << part.depth) - 1 << part.places[0][1])
            for at, mask in enumerate(unused):
                if mask and not parts[0].bit_packed:
                    some = words[:, at::step][:, :: words.shape[1] // step // _COLUMNS | 1]
                    spare = some & mask
                    # A spare byte or field may be filled with ones, as alpha would be.
                    filled = mask * (words.itemsize != 2 and spare[0, 0] == mask)
                    in_use = spare != filled
                    if words.itemsize == 2 and mask & 1:  # FFmpeg widens 8 bits by repeating them
                        in_use &= some >> 8 != some & 255
                    shares.append(float(in_use.mean()))
        return max(shares)


class Samples(NamedTuple):
    """One component on a scale of 0 to 256, and how it changes to the right and downward."""

    level: Floats
    right: Floats
    down: Floats
    activity: Floats  # the size of both changes

    @property
    def slopes(self) -> Floats:
        """Both changes, with the large ones scaled down."""
        slopes: Floats = np.arcsinh(np.concatenate([self.right, self.down]))
        return slopes


@cache
def _as_sampled(format: PixelFormat) -> PixelFormat:
    """The format of a `Sampler`'s planes. A mosaic has its even rows in one, and its odd rows in another."""
    format = format.decoder.format if format.decoder else format
    if not format.mosaic:
        return format
    raw = format.components[0]._replace(step=2, subsampling=(2, 2))
    parts = [
        raw._replace(name=color, plane=index // 2, places=((index % 2, raw.places[0][1]),))
        for index, color in enumerate(format.mosaic)
    ]
    return replace(format, components=tuple(sorted(parts, key=lambda part: "rgb".index(part.name))))


def color_clues(sampler: Sampler, format: PixelFormat) -> Clues | None:
    """None where the bytes use bits that the format has no place for."""
    format = _as_sampled(format)
    if (spare := sampler.spare_bits(format)) > _MOST_SPARE:
        return None
    parts = [sampler.samples(component) for component in format.color]
    clues = _isotropy(parts[0]) | ({"spare bits in use": spare} if spare else {})
    if format.depth > 8:  # too deep a reading leaves the picture black
        clues["brightest" if len(parts) == 3 else "brightest from a sensor"] = math.log2(
            1 + max(float(part.level.max()) for part in parts)
        )
        if format.depth > 10 and not any((part.level * 4 % 1).any() for part in parts):
            clues["needlessly deep"] = 1.0
    if format.alpha:
        clues |= named("alpha", _alpha_clues(sampler.samples(format.alpha), parts[0]))
    if format.mosaic:
        return clues | named("bayer", _bayer_clues(*parts))
    if format.model == "yuv":
        return clues | named("yuv", _yuv_clues(*parts))
    if format.model == "rgb":
        return clues | named("rgb", _rgb_clues(parts, planar=len(format.planes) > 1))
    return clues | named("gray", _gray_clues(parts[0]))


def is_colorless(sampler: Sampler, format: PixelFormat) -> bool:
    """Whether a format that has color shows none."""
    if format.model not in ("yuv", "rgb"):
        return False
    first, *others = (sampler.samples(component).level for component in format.color)
    if format.model == "yuv":
        return all(np.ptp(level) < 1 and abs(level[0] - 128) < 2 for level in others)
    return np.array_equal(first, others[1])


def _log_ratio(a: Floats, b: Floats, floor: float) -> float:
    """Of the means."""
    return math.log((float(a.sum()) / len(a) + floor) / (float(b.sum()) / len(b) + floor))


def _isotropy(part: Samples) -> Clues:
    """Pictures change about as fast and as often across as down; a wrong pixel width stretches them."""
    across, down = np.abs(part.right), np.abs(part.down)
    return {
        "stretch": _log_ratio(np.log1p(across), np.log1p(down), 0.03),
        "stretch of repeats": _log_ratio(np.sign(across), np.sign(down), 0.01),
    }


def _alpha_clues(alpha: Samples, first: Samples) -> Clues:
    opaque, clear = float((alpha.level > 254.9).mean()), float((alpha.level == 0).mean())
    if 1 in (opaque, clear):
        return {"opaque": opaque}
    return {"extremes": opaque + clear, "busy": _log_ratio(alpha.activity, first.activity, 0.05)}


def _yuv_clues(y: Samples, u: Samples, v: Samples) -> Clues:
    """Chroma stays near the middle, varies less than luma, and has its edges in the same places."""
    clues = {
        "tint": math.log1p(max(float(np.abs(part.level - 128).mean()) for part in (u, v))),
        "out of gamut": out_of_gamut(y.level, u.level, v.level, 24),
        "busy": max(_log_ratio(part.activity, y.activity, 0.05) for part in (u, v)),
        "hue": hue_odds(y.level, u.level, v.level, y.activity),
    }
    if (together := correlation(y.activity, u.activity + v.activity)) is None:
        return clues | {"flat": 1.0}
    luma, slopes = y.slopes, (u.slopes, v.slopes)
    return clues | {
        "shared edges": together,
        "shared slopes": max(abs(correlation(luma, part) or 0) for part in slopes),
        # Three frames of gray video would give U and V that copy Y.
        "copies of luma": min(correlation(y.level, part.level) or 0 for part in (u, v)),
        "U and V share slopes": correlation(*slopes) or 0,
        # Neighbors in one plane, taken for a pair, are closer to each other than to the next pair.
        "U near V": _log_ratio(np.abs(u.level - v.level), np.abs(u.right), 0.02),
        "stretch": _isotropy(u)["stretch"] + _isotropy(v)["stretch"] - 2 * _isotropy(y)["stretch"],
    }


def _rgb_clues(parts: list[Samples], planar: bool) -> Clues:
    """Red, green and blue rise and fall together."""
    r, g, b = parts
    pairs = [correlation(g.slopes, other.slopes) for other in (r, b)]
    luma = 0.299 * r.level + 0.587 * g.level + 0.114 * b.level
    clues = {
        "shared slopes": min(0.5 if pair is None else pair for pair in pairs),
        "hue": hue_odds(luma, 128 + (b.level - luma) / 2, 128 + (r.level - luma) / 1.6, g.activity),
    }
    # Frames or neighbors of a gray picture also do, but differ by noise and motion and not by color.
    if not (tint := r.level - b.level).any():
        return clues | {"gray planes" if planar else "gray pixels": 1.0}
    change = np.abs(r.down - b.down)
    return clues | {"tint of planes" if planar else "tint": _log_ratio(np.abs(tint), change, 0.1)}


def _bayer_clues(r: Samples, g: Samples, other_g: Samples, b: Samples) -> Clues:
    """The two greens of a cell are alike, and unlike its red or its blue. All have the same edges."""
    greens = np.abs(g.level - other_g.level)
    tints = (_log_ratio(np.abs(part.level - g.level), greens, 0.05) for part in (r, b))
    pairs = (correlation(g.activity, part.activity) for part in (r, b))
    return {
        "greens differ": _log_ratio(greens, np.abs(g.right) + np.abs(g.down), 0.05),
        "tint": max(tints),
        "grain": max(map(_grain, (r, g, b))),
        "shared edges": min(0.5 if pair is None else pair for pair in pairs),
    }


def _gray_clues(y: Samples) -> Clues:
    """Chroma taken for luma shows as samples near the middle, at the bottom of the picture."""
    lowest = y.level[-len(y.level) // 4 :]
    return {"bottom off the middle": math.log1p(float(np.abs(lowest - 128).mean())), "grain": _grain(y)}


def _grain(part: Samples) -> float:
    """Near 0 where neighbors are no more alike than distant samples, as when low bits are read as high."""
    return _log_ratio(np.abs(part.right), np.abs(part.level - part.level[::-1]), 0.05)
