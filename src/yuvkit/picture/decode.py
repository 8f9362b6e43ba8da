"""The decode step: from any stored layout to the regular planes that sampling reads.

A regular plane holds unsigned codes of up to 16 bits where its components' `places` say, or native float32.
"""

from yuvkit.picture.decoders import decoders, run, unpackers
from yuvkit.picture.frame import Frame, owns_memory, spec_of
from yuvkit.picture.spec import FrameSpec


def decoded_spec(spec: FrameSpec, *, keep_fields: bool = False) -> FrameSpec:
    """The description of `decoded`'s result: `spec` itself, where that needs no decoder."""
    steps = decoders(spec, keep_fields)
    return steps[-1][1] if steps else spec


def decoded(frame: Frame, threads: int | None = None, *, keep_fields: bool = False) -> Frame:
    """The same picture in regular planes: `frame` itself, where it needs no decoder.

    Otherwise its memory is read now, into buffers that are used again once the result's planes are dropped.
    Interlaced 4:2:0 becomes 4:2:2, unless `keep_fields` says that the caller separates the fields itself.
    """
    spec = spec_of(frame)
    steps = decoders(spec, keep_fields)
    if not steps:
        return frame
    return Frame(*run(steps, spec, frame.planes, threads), frame.time, owns_memory(frame))


def unpacked(frame: Frame) -> Frame:
    """The stored codes, in planes that hold them where `places` say. A mosaic stays one, and so do floats."""
    steps = unpackers(spec_of(frame))
    if not steps:
        return frame
    return Frame(*run(steps, spec_of(frame), frame.planes), frame.time, owns_memory(frame))
