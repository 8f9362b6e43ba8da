"""Two frames sample by sample, whatever their layouts, and their difference as a picture."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.analysis.probe import upright
from yuvkit.errors import FormatError, FrameError
from yuvkit.picture.frame import Frame, blank_frame, spec_of
from yuvkit.picture.pixel_format import Component, PixelFormat, Plane, Size
from yuvkit.picture.spec import describe


class Pair(NamedTuple):
    """One component of both frames, upright and at one depth."""

    name: str
    depth: int
    subsampling: Size  # as it stands after rotation
    a: NDArray[Any]
    b: NDArray[Any]


def pair_up(a: Frame, b: Frame) -> list[Pair]:
    """The components that both frames have. The shallower codes are shifted left, as encoders do."""
    if _grids(a) != _grids(b):
        raise FormatError(
            f"{a.format} and {b.format} do not hold the same components at the same subsampling, so their "
            "samples do not pair up; check both formats, or convert one"
        )
    if _size(a) != _size(b):
        raise FrameError(
            "the pictures differ in size, {}x{} and {}x{}; check both sizes, or crop the larger".format(
                *_size(a), *_size(b)
            )
        )
    pairs = []
    for ours, theirs in zip(a.format.components, b.format.components, strict=False):  # one may lack alpha
        depth = max(ours.depth, theirs.depth)
        left, right = _deepen(a, ours, depth), _deepen(b, theirs, depth)
        if left.shape != right.shape:
            raise FrameError(
                f"the two crops cut the {ours.name.upper()} samples at different places; "
                "start both on an even pixel"
            )
        pairs.append(Pair(ours.name, depth, _turned(a, ours.subsampling), left, right))
    return pairs


def subtract(a: Frame, b: Frame, codes_a: dict[str, Any], codes_b: dict[str, Any]) -> dict[str, Any]:
    """Codes probed in `a` minus those probed in `b`, as numbers or arrays, at the greater depth."""
    differences = {}
    for ours, theirs in zip(a.format.components, b.format.components, strict=False):
        depth = max(ours.depth, theirs.depth)
        left, right = (np.asarray(codes[ours.name], np.int32) for codes in (codes_a, codes_b))
        differences[ours.name] = (left << depth - ours.depth) - (right << depth - theirs.depth)
    return differences


def difference(a: Frame, b: Frame, gain: int = 1) -> Frame:
    """`a` minus `b` about mid-gray, `gain` 8-bit levels to a code, placed exactly as `a` is."""
    options = {**spec_of(a).options(), "range": "full", "siting": a.siting, "transfer": None}
    picture = blank_frame(describe(_planar_bytes(a.format), a.size, **options), a.time)
    for component, pair in zip(picture.format.components, pair_up(a, b), strict=False):
        levels = np.subtract(pair.a, pair.b, dtype=np.int32)
        levels *= gain
        upright(picture, component)[...] = np.clip(levels, -128, 127, out=levels) + 128
    return picture


@cache
def _planar_bytes(format: PixelFormat) -> PixelFormat:
    return replace(
        format,
        name=f"{format.name}:difference",
        aliases=(),
        word=np.dtype(np.uint8),
        planes=tuple(Plane(8, *component.subsampling) for component in format.color),
        components=tuple(
            Component(c.name, plane, 8, subsampling=c.subsampling) for plane, c in enumerate(format.color)
        ),
    )


def _turned(frame: Frame, pair: Size) -> Size:
    return pair[::-1] if frame.rotation % 180 else pair


def _size(frame: Frame) -> Size:
    return _turned(frame, frame.crop[2:])


def _grids(frame: Frame) -> list[tuple[str, Size]]:
    return [(component.name, _turned(frame, component.subsampling)) for component in frame.format.color]


def _deepen(frame: Frame, component: Component, depth: int) -> NDArray[Any]:
    codes = upright(frame, component)
    return codes if depth == component.depth else codes.astype(np.uint16) << depth - component.depth
