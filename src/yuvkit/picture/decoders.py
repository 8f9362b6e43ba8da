"""Which decoders a description needs, and running them on planes."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from yuvkit.picture.bayer import demosaic, demosaiced_format
from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.fields import repeat_chroma, with_chroma_on_every_row
from yuvkit.picture.format_names import with_sample_type
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import FrameSpec, with_format
from yuvkit.picture.unpacking import unpack_planes, unpacking_of

# Takes planes, their description, the format to give and the most threads to use.
Decoder = Callable[[Planes, FrameSpec, PixelFormat, int | None], Planes]
Steps = tuple[tuple[Decoder, FrameSpec], ...]  # each decoder in turn, with the description of what it gives

_FLOAT = np.dtype(np.float32)


@lru_cache(maxsize=256)
def decoders(spec: FrameSpec, keep_fields: bool = False) -> Steps:
    """With `keep_fields`, chroma rows still alternate between the fields."""
    steps = list(unpackers(spec))
    format = steps[-1][1].format if steps else spec.format
    if format.mosaic:
        format = demosaiced_format(spec)
        steps.append((demosaic, with_format(spec, format)))
    if format.limits and format.word != _FLOAT:
        format = _as_floats(format)
        steps.append((_to_floats, with_format(spec, format)))
    if spec.interlaced and format.subsampling[1] > 1 and not keep_fields:
        steps.append((repeat_chroma, with_format(spec, with_chroma_on_every_row(format))))
    return tuple(steps)


@lru_cache(maxsize=256)
def unpackers(spec: FrameSpec) -> Steps:
    """Only as far as planes that hold the stored codes where `places` say."""
    decoder = unpacking_of(spec.format)
    return ((_unpack, with_format(spec, decoder.format)),) if decoder else ()


def run(
    steps: Steps, spec: FrameSpec, planes: Planes, threads: int | None = None
) -> tuple[FrameSpec, Planes]:
    for decoder, result in steps:
        spec, planes = result, decoder(planes, spec, result.format, threads)
    return spec, planes


def _unpack(planes: Planes, spec: FrameSpec, format: PixelFormat, threads: int | None) -> Planes:
    decoder = unpacking_of(spec.format)
    assert decoder is not None
    return unpack_planes(planes, decoder, spec.size, threads)


def _as_floats(format: PixelFormat) -> PixelFormat:
    floats = with_sample_type(format, _FLOAT)
    if floats.limits == format.limits:
        return floats
    return replace(floats, name=f"{format.name}:f32", aliases=(), limits=format.limits)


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
