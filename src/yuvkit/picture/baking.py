"""Applying a frame's flip, crop, rotation and mirror to its samples, for outputs that cannot carry them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import FrameError
from yuvkit.picture.pixel_format import divide_up
from yuvkit.picture.spec import FrameSpec, describe

Codes = dict[str, NDArray[Any]]  # by component


def is_plain(spec: FrameSpec) -> bool:
    """Whether the stored samples are the picture, as they stand."""
    return not (spec.flip or spec.rotation or spec.mirror or spec.crop[2:] != spec.size)


def chroma_problem(spec: FrameSpec) -> str | None:
    """Why the samples cannot merely be moved, if they cannot."""
    (x, y, width, height), (across, down) = spec.crop, spec.format.subsampling
    if is_plain(spec):
        return None
    if down > 1 and spec.interlaced:
        down *= 2  # so that chroma rows stay in their fields
    if x % across or y % down:
        problem = f"cropped at ({x}, {y})", f"start the crop at multiples of {across} and {down}"
    elif spec.rotation % 180 and across != down:
        problem = "turned on its side", "pass rotation=0 to keep it as it is stored"
    elif (spec.rotation or spec.mirror) and (width % across or height % down):
        problem = f"turned or mirrored at {width}x{height}", f"crop it to multiples of {across} and {down}"
    else:
        return None
    return f"{spec.format} cannot be {problem[0]} without resampling its chroma; {problem[1]}"


def bake(spec: FrameSpec, stored: Codes) -> tuple[FrameSpec, Codes]:
    """The same picture with its samples moved and none changed, or an error where that cannot be."""
    if problem := chroma_problem(spec):
        raise FrameError(problem)
    x, y, width, height = spec.crop
    options = spec.options() | {"matrix": spec.matrix}  # the default depends on the size
    options.update(flip=None, crop=None, rotation=None, mirror=None, field_order=spec.shown_field_order)
    size = width, height
    if spec.rotation % 180:
        size, options["pixel_aspect"] = (height, width), 1 / spec.pixel_aspect
    moved = {}
    for component in spec.format.components:
        codes, (across, down) = stored[component.name], component.subsampling
        codes = codes[::-1] if spec.flip else codes
        codes = codes[y // down : divide_up(y + height, down), x // across : divide_up(x + width, across)]
        codes = np.rot90(codes, -spec.rotation // 90)
        moved[component.name] = codes[:, ::-1] if spec.mirror else codes
    return describe(spec.format, size, **options), moved
