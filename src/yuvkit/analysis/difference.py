"""Two frames sample by sample, whatever their layouts, and their difference as a picture."""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.probe import upright, upright_size, upright_words
from yuvkit.errors import FormatError, FrameError
from yuvkit.picture.decode import unpacked
from yuvkit.picture.frame import Frame, blank_frame, isolate, spec_of
from yuvkit.picture.pixel_format import Component, PixelFormat, Plane, Size
from yuvkit.picture.spec import FrameSpec, Rect, describe

_PLACING = ("siting", "flip", "crop", "pixel_aspect", "rotation", "mirror", "field_order")
GAINS = tuple(2.0**power for power in range(-8, 8))


class PlaneCodes(NamedTuple):
    """One component, upright and still in its words. A code is `(word >> shift & mask) << up`."""

    words: NDArray[Any]
    shift: int
    mask: int
    up: int

    def read(self, rows: slice = slice(None)) -> NDArray[Any]:
        words = self.words[rows]
        if words.dtype.kind != "u" or words.itemsize > 2:
            return words
        return (words.astype(np.uint16) >> self.shift & self.mask) << self.up


class PlanePair(NamedTuple):
    """One component of both frames, at one depth."""

    name: str
    depth: int
    limits: tuple[float, float] | None  # black and white, where the samples are not unsigned codes
    subsampling: Size  # as it stands after rotation
    a: PlaneCodes
    b: PlaneCodes

    @property
    def peak(self) -> float:
        return self.limits[1] - self.limits[0] if self.limits else (1 << self.depth) - 1


def pairs_luma_only(a: Frame, b: Frame) -> bool:
    """Whether both have luma, and their chroma does not pair up."""
    return _grids(a) != _grids(b) and a.format.components[0].name == b.format.components[0].name == "y"


def pair_up(a: Frame, b: Frame) -> list[PlanePair]:
    """The components that both frames have alike. The shallower codes are shifted left, as encoders do."""
    a, b = unpacked(a), unpacked(b)
    shared = 1 if pairs_luma_only(a, b) else None
    kinds = [(_grids(each)[:shared], each.format.limits, each.format.mosaic) for each in (a, b)]
    if kinds[0] != kinds[1]:
        raise FormatError(
            f"{a.format} and {b.format} do not hold the same components in the same kind of number, so their "
            "samples do not pair up; check both formats, or convert one"
        )
    if upright_size(a) != upright_size(b):
        raise FrameError(
            "the pictures differ in size, {}x{} and {}x{}; check both sizes, crop the larger, or bring them "
            "to one size with scale=".format(*upright_size(a), *upright_size(b))
        )
    pairs = []
    for ours, theirs in zip(a.format.components[:shared], b.format.components, strict=False):  # or no alpha
        depth = max(ours.depth, theirs.depth)
        left, right = (
            PlaneCodes(*upright_words(frame, part), (1 << part.depth) - 1, depth - part.depth)
            for frame, part in ((a, ours), (b, theirs))
        )
        if left.words.shape != right.words.shape:
            raise FrameError(
                f"the two crops cut the {ours.name.upper()} samples at different places; "
                "start both on an even pixel"
            )
        pairs.append(
            PlanePair(ours.name, depth, a.format.limits, _turned(spec_of(a), ours.subsampling), left, right)
        )
    return pairs


def scaled(frame: Frame, size: Size | None) -> Frame:
    """With so many samples across and down, as FFmpeg's `scale` does by default: bicubic, and not by fields.

    An encode often loses its source's field order, and the two must still be scaled alike.
    """
    if size is None or upright_size(frame) == size:
        return frame
    from yuvkit.output.convert import convert
    from yuvkit.output.results import is_target_format

    if not is_target_format(frame.format):
        raise FormatError(f"the samples of {frame.format} cannot be scaled; crop both clips to one size")
    return convert(
        frame.replace(field_order="progressive"), frame.format, size, filter="bicubic", tonemap=False
    )


def cropped(frame: Frame, region: Rect | None) -> Frame:
    """To a rectangle of its upright samples."""
    if region is None:
        return frame
    across, down = (shown / side for shown, side in zip(frame.display_size, upright_size(frame), strict=True))
    return frame.region((region[0] * across, region[1] * down, region[2] * across, region[3] * down))


@np.errstate(invalid="ignore", over="ignore")  # floats may hold any bits
def gaps(a: NDArray[Any], b: NDArray[Any], peak: float) -> NDArray[Any]:
    """`a - b`, signed. NaN and infinity equal themselves, and are `peak` away from anything else."""
    if a.dtype.kind != "f":
        return np.asarray(np.subtract(a, b, dtype=np.int64 if a.itemsize > 2 else np.int32))
    found = np.nan_to_num(np.subtract(a, b, dtype=np.float64), nan=peak, posinf=peak, neginf=-peak)
    return np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, found)


def subtract(a: Frame, b: Frame, codes_a: dict[str, Any], codes_b: dict[str, Any]) -> dict[str, Any]:
    """Codes probed in `a` minus those probed in `b`, as numbers or arrays, at the greater depth."""
    differences, depths = {}, {part.name: part.depth for part in b.format.components}
    for name, _, ours, *_ in a.format.components:
        if name in depths and a.format.limits == b.format.limits:
            left, right = np.asarray(codes_a[name]), np.asarray(codes_b[name])
            if a.format.limits is None:
                depth = max(ours, depths[name])
                left, right = left.astype(int) << depth - ours, right.astype(int) << depth - depths[name]
            differences[name] = gaps(left, right, math.nan)
    return differences


def difference(a: Frame, b: Frame, gain: float = 1) -> Frame:
    """`a` minus `b` about mid-gray, placed exactly as `a` is. `gain` is 8-bit levels to a code of the deeper.

    Where the samples are not unsigned codes, a code is 1/65535 of the way from black to white.
    """
    if pairs_luma_only(a, b):
        a, b = isolate(a, "y"), isolate(b, "y")
    elif a.format.mosaic and a.format.mosaic == b.format.mosaic:
        a, b = isolate(a, "raw"), isolate(b, "raw")
    options = {name: getattr(a, name) for name in _PLACING} | {"range": "full"}
    picture = blank_frame(describe(_planar_bytes(a.format), a.size, **options), a.time)
    for component, pair in zip(picture.format.components, pair_up(a, b), strict=False):
        levels = gaps(pair.a.read(), pair.b.read(), pair.peak) * np.float32(gain * _codes_in_unit(pair))
        upright(picture, component)[...] = np.clip(np.rint(levels), -128, 127) + 128
    return picture


def suitable_gain(a: Frame, b: Frame) -> float | None:
    """The gain at which few differences clip, or None if nothing differs."""
    squares = count = 0.0
    for pair in pair_up(a, b):
        found = gaps(pair.a.read(), pair.b.read(), pair.peak) * np.float32(_codes_in_unit(pair))
        squares, count = squares + float(np.vdot(found, found)), count + np.count_nonzero(found)
    if not count:
        return None
    return max((gain for gain in GAINS if 4 * gain * math.sqrt(squares / count) <= 128), default=GAINS[0])


def _codes_in_unit(pair: PlanePair) -> float:
    return 65535 / pair.peak if pair.limits else 1


@cache
def _planar_bytes(format: PixelFormat) -> PixelFormat:
    return PixelFormat(
        f"{format.name}:difference",
        (),
        np.dtype(np.uint8),
        tuple(Plane(8, *component.subsampling) for component in format.color),
        tuple(Component(c.name, plane, 8, subsampling=c.subsampling) for plane, c in enumerate(format.color)),
    )


def _turned(spec: FrameSpec, pair: Size) -> Size:
    return pair[::-1] if spec.rotation % 180 else pair


def _grids(frame: Frame) -> tuple[tuple[str, Size], ...]:
    return _grids_of(spec_of(frame))


@lru_cache(maxsize=16)
def _grids_of(spec: FrameSpec) -> tuple[tuple[str, Size], ...]:
    return tuple((part.name, _turned(spec, part.subsampling)) for part in spec.format.color)
