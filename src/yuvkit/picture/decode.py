"""The decode step: from any stored layout to the regular planes that sampling reads.

A regular plane holds unsigned codes of up to 16 bits where its components' `places` say, or native float32.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.format_names import with_sample_type
from yuvkit.picture.frame import Frame, owns_memory, spec_of
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import FrameSpec, describe

# Takes planes, their description, the format to give and the most threads to use.
Decoder = Callable[[Planes, FrameSpec, PixelFormat, int | None], Planes]

_FLOAT = np.dtype(np.float32)


def decoded_spec(spec: FrameSpec) -> FrameSpec:
    """The description of `decoded`'s result: `spec` itself, where that needs no decoder."""
    steps = _steps(spec)
    return steps[-1][1] if steps else spec


def decoded(frame: Frame, threads: int | None = None) -> Frame:
    """The same picture in regular planes: `frame` itself, where it needs no decoder.

    Otherwise its memory is read now, into buffers that are used again once the result's planes are dropped.
    """
    spec = spec_of(frame)
    steps = _steps(spec)
    if not steps:
        return frame
    planes = frame.planes
    for decoder, result in steps:
        planes, spec = decoder(planes, spec, result.format, threads), result
    return Frame(spec, planes, frame.time, owns_memory(frame))


@lru_cache(maxsize=256)
def _steps(spec: FrameSpec) -> tuple[tuple[Decoder, FrameSpec], ...]:
    """Each decoder in turn, with the description of what it gives."""
    format = spec.format
    if format.limits and format.word != _FLOAT:
        floats = with_sample_type(format, _FLOAT)
        if floats.limits != format.limits:
            floats = replace(floats, name=f"{format.name}:f32", aliases=(), limits=format.limits)
        return ((_to_floats, describe(floats, spec.size, **spec.options())),)
    return ()


def _to_floats(planes: Planes, spec: FrameSpec, format: PixelFormat, threads: int | None) -> Planes:
    """Colour keeps its values, which `levels` refer to. Alpha runs from 0 to 1."""
    floats = reused_planes(format, spec.size)
    with np.errstate(over="ignore", invalid="ignore"):
        for target, source in zip(floats, planes, strict=True):
            target[...] = source
    if (alpha := format.alpha) and format.limits and format.limits != (0, 1):
        least, greatest = format.limits
        values = floats[alpha.plane][:, alpha.places[0][0] :: alpha.step]
        values -= least
        values /= greatest - least
    return floats
