"""Making an `av.VideoFrame` from regular planes."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from yuvkit.errors import FormatError
from yuvkit.picture import color
from yuvkit.picture.baking import Codes, bake, chroma_problem, is_plain
from yuvkit.picture.format_names import ffmpeg_format, find_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.layout import plane_spans
from yuvkit.picture.memory import Planes, view_planes
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.pyav import filtered, load_av
from yuvkit.picture.samples import read_codes, write_codes
from yuvkit.picture.spec import FrameSpec, describe

_PURPOSE = "to_av gives an av.VideoFrame"
_TIME_BASE = Fraction(1, 90_000)
_UNSPECIFIED = 2
_USUAL_CODES = {"bt601": 6, "bt709": 1}  # where H.273 has several


def make_av_frame(spec: FrameSpec, planes: Planes, time: float | None) -> Any:
    av = load_av(_PURPOSE)
    if not is_plain(spec) or _av_name(spec.format) is None or spec.format.limits not in (None, (0, 1)):
        made = _rearranged(av, spec, planes)
    elif (made := _wrapped(av, spec, planes)) is None:
        made, targets = _blank(av, spec.format, spec)
        for target, plane in zip(targets, planes, strict=True):
            target[...] = plane
    made.colorspace = _code(color.MATRIX_CODES, spec.matrix) if spec.format.model == "yuv" else 0
    made.color_range = 2 if spec.range == "full" else 1
    made.color_trc = _code(color.TRANSFER_CODES, spec.transfer)
    made.color_primaries = _code(color.PRIMARIES_CODES, spec.primaries)
    if (order := spec.shown_field_order) != "progressive":
        made = filtered(made, "setfield", order)  # PyAV has no setter
    if time is not None:
        made.time_base, made.pts = _TIME_BASE, round(time / _TIME_BASE)
    return made


def _code(codes: dict[int, str], name: str | None) -> int:
    first = next((code for code, each in codes.items() if each == name), _UNSPECIFIED)
    return _USUAL_CODES.get(name or "", first)


@cache
def _av_name(format: PixelFormat) -> str | None:
    names = load_av(_PURPOSE).video.format.names
    return next((name for name in sorted(names) if ffmpeg_format(name) == format), None)


@cache
def _av_format(format: PixelFormat, samples: tuple[Any, ...]) -> PixelFormat:
    """A format of PyAV's with room for these samples: `format` itself, if that will do."""
    rows = (format, *FORMATS)
    if format.limits:
        rows = tuple(find_format(f"{name}:f32") for name in ("gray", "ya8", "gbrp", "gbrap"))
    wanted = [(name, subsampling) for name, _, subsampling in samples]
    rows = tuple(row for row in rows if [(c.name, c.subsampling) for c in row.components] == wanted)
    deeper = (row for row in rows if min(c.depth for c in row.components) >= format.depth)
    for row in (*(row for row in rows if row.samples == samples), *sorted(deeper, key=lambda row: row.depth)):
        if _av_name(row):
            return row
    raise FormatError(f"PyAV has no format that holds {format}; convert the frame first, with yuvkit.convert")


def _wrapped(av: Any, spec: FrameSpec, planes: Planes) -> Any:
    """A frame over the same memory, for the layouts that PyAV can wrap."""
    name, (width, height) = _av_name(spec.format), spec.size
    if any(plane.strides[0] <= 0 or not plane.dtype.isnative for plane in planes):
        return None
    with suppress(ValueError, TypeError, BufferError, NotImplementedError):  # each a way of declining
        if len(planes) > 1:
            return av.VideoFrame.from_dlpack(planes, name, width, height)
        shape = (height, width) if len(spec.format.components) == 1 else (height, width, -1)
        return av.VideoFrame.from_numpy_buffer(planes[0].reshape(shape), name)
    return None


def _blank(av: Any, format: PixelFormat, spec: FrameSpec) -> tuple[Any, Planes]:
    made = av.VideoFrame(*spec.size, _av_name(format))
    buffers = list(made.planes)[: len(format.planes)]
    spans = plane_spans(format, spec.size, tuple(each.line_size for each in buffers), None)
    return made, view_planes(buffers, format, spec.size, spans, False)


def _rearranged(av: Any, spec: FrameSpec, planes: Planes) -> Any:
    """PyAV's frames carry no crop or orientation, so the samples themselves are moved."""
    stored = spec.format
    codes = {c.name: read_codes(planes[c.plane], c, c.size(spec.size)[0]) for c in stored.components}
    if chroma_problem(spec):
        codes = _at_full_size(codes, spec)
        samples = tuple((c.name, c.depth, (1, 1)) for c in stored.components)
        spec = describe(_av_format(stored, samples), spec.size, **spec.options())
    spec, codes = bake(spec, codes)
    format = _av_format(spec.format, spec.format.samples)
    made, targets = _blank(av, format, spec)
    for target in targets:
        target[...] = 0
    for component, was in zip(format.components, stored.components, strict=True):
        values = codes[component.name]
        if stored.limits and stored.limits != (0, 1) and component.name != "a":
            values = (values - stored.limits[0]) / (stored.limits[1] - stored.limits[0])
        elif component.depth > was.depth:
            stretched = component.name == "a" or (spec.range == "full" and component.name not in "uv")
            gain = (
                (2**component.depth - 1) / (2**was.depth - 1)
                if stretched
                else 1 << component.depth - was.depth
            )
            values = np.rint(values * float(gain))
        write_codes(targets[component.plane], component, values)
    return made


def _at_full_size(codes: Codes, spec: FrameSpec) -> Codes:
    """Each pixel with the chroma that `nearest` draws it with."""
    (width, height), rows = spec.size, slice(None, None, -1 if spec.flip else 1)
    return {
        c.name: codes[c.name][rows]
        .repeat(c.subsampling[1], 0)
        .repeat(c.subsampling[0], 1)[:height, :width][rows]
        for c in spec.format.components
    }
