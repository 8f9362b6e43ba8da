"""NumPy's .npy: a frame in one of the shapes that `Frame.from_array` knows, or a stack of them."""

import io
import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from yuvkit.errors import ContentError, FormatError, FrameError
from yuvkit.picture.arrays import holds_samples
from yuvkit.picture.format_names import find_format, with_sample_type
from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import IN_FRAME, Layout, Span
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import MAX_PIXELS
from yuvkit.sources.description import Description
from yuvkit.sources.files import File, Pipe
from yuvkit.sources.named_formats import DEFAULT_FORMAT
from yuvkit.sources.raw import add_name, open_raw, read_frames
from yuvkit.sources.reader import Reader

MAGIC = b"\x93NUMPY"

_MAX_HEADER = 10_000  # NumPy's own limit
_MOST_CHANNELS = 4
_BY_CHANNELS = {3: "rgb24", 4: "rgba"}


class NpyHeader(NamedTuple):
    length: int
    shape: tuple[int, ...]
    by_column: bool  # Fortran's order
    dtype: np.dtype[Any]

    @property
    def array_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def open_npy(data: File | Pipe, given: dict[str, Any]) -> Reader:
    header = read_header(data.peek(min(_header_length(data.peek(12)), _MAX_HEADER)), data.name)
    as_raw = Description(data.name, "npy", dict(given))
    add_name(as_raw, data.content_name)
    if _is_flat(header, as_raw.options):
        return open_raw(data, given | {"offset": header.length})
    description = Description(data.name, "npy", dict(given))
    options, shape = description.options, header.shape
    add_name(description, data.content_name, find_format(_BY_CHANNELS.get(shape[-1], "gray")))
    if "format" in options and "format" not in given:
        if format := _named_format(header, find_format(options.pop("format")), options.get("size")):
            options["format"] = format
        else:
            description.notes.append(
                "The array's shape does not fit the format in the name, which is ignored."
            )
    if "format" not in options and (format := default_format(header)):
        options["format"], description.assumed = format, ("format",)
    try:
        frame, description.layout = first_frame(header, options.get("format"))
    except FrameError as why:
        raise type(why)(f"cannot open {data.name!r}, an array of {header.dtype} {shape}: {why}") from None
    if options.pop("size", frame.size) != frame.size:
        description.notice("Ignored size=: {!r} says that it is {}x{}.".format(data.name, *frame.size))
    description.settle(frame.format, frame.size, {})
    return read_frames(data, description, header.length, description.layout.needs)


def _header_length(head: bytes) -> int:
    text = 10 if head[6:7] == b"\x01" else 12
    return text + int.from_bytes(head[8:text], "little")


def read_header(head: bytes, name: str) -> NpyHeader:
    read = (
        np.lib.format.read_array_header_1_0 if head[6:7] == b"\x01" else np.lib.format.read_array_header_2_0
    )
    try:
        shape, by_column, dtype = read(io.BytesIO(head[8:]))
    except Exception as why:  # it is parsed as Python, which fails in many ways
        raise ContentError(f"the .npy header of {name!r} is damaged: {str(why)[:100]}") from None
    if bool in map(type, shape):  # NumPy's parser takes these for integers, and its arrays do not
        raise ContentError(f"the .npy header of {name!r} is damaged: its shape is {shape[:9]}")
    if not holds_samples(dtype) or not 0 < len(shape) <= 4 or min(shape) < 1:
        raise FormatError(
            f"{name!r} holds {dtype.name} of the shape {shape[:9]}, and a picture is floats, or integers "
            "of up to 32 bits, in 2 or 3 axes; save it as uint8, uint16 or float32"
        )
    return NpyHeader(_header_length(head), shape, by_column, dtype)


def default_format(header: NpyHeader) -> str | None:
    """NumPy's users mostly keep channels as RGB, though OpenCV's do not."""
    if len(header.shape) < 3 or header.shape[-1] not in _BY_CHANNELS:
        return None
    return with_sample_type(find_format(_BY_CHANNELS[header.shape[-1]]), header.dtype).name


def _named_format(header: NpyHeader, named: PixelFormat, size: Size | None) -> str | None:
    """The format in the file's name, in the array's own sample type. None if the shape rules it out."""
    shape = header.shape
    if size == shape[::-1] and len(named.planes) > 1:
        return None  # the first plane alone
    if named.name not in ("gray", "rgb24", "bgr24", "rgba", "bgra"):
        return named.name
    if named.model == "rgb" and len(shape) == 2 and size is None:
        return None  # one channel of it, or something made from it
    return with_sample_type(named, header.dtype).name


def _is_flat(header: NpyHeader, options: dict[str, Any]) -> bool:
    """Whether the array only wraps the bytes of raw frames, which the options describe."""
    if header.by_column:
        return False
    if len(header.shape) == 1 or options.keys() & {*IN_FRAME, "frame_bytes"}:
        return True
    format = find_format(options.get("format", DEFAULT_FORMAT))
    lengths = [math.prod(header.shape[-axes:]) * header.dtype.itemsize for axes in (1, 2)]
    return "size" in options and format.frame_bytes(options["size"]) in lengths


def first_frame(header: NpyHeader, format: str | None) -> tuple[Frame, Layout]:
    shape = header.shape
    if len(shape) < 3 or (len(shape) == 3 and shape[2] <= _MOST_CHANNELS):
        return _lay_out(header, format)
    if len(shape) == 3 and shape[0] <= _MOST_CHANNELS and format is not None:
        with suppress(FrameError):
            return _lay_out(header, format)  # a tensor, whose channels come first
    if header.by_column and shape[0] > 1:
        raise FrameError("its frames are interleaved, in Fortran's order; save numpy.ascontiguousarray of it")
    return _lay_out(header._replace(shape=shape[1:]), format)


def _lay_out(header: NpyHeader, format: str | None) -> tuple[Frame, Layout]:
    """Where `Frame.from_array` finds the planes of such an array, whose memory is never touched."""
    if math.prod(header.shape) > _MOST_CHANNELS * MAX_PIXELS:
        raise FrameError(f"a frame is past the limit of {MAX_PIXELS:,} pixels")
    array = np.empty(header.shape, header.dtype, "F" if header.by_column else "C")
    frame = Frame.from_array(array, format)
    if not all(np.may_share_memory(plane, array) for plane in frame.planes):
        raise FrameError("it is in Fortran's order; save numpy.ascontiguousarray of it")
    planes: tuple[Any, ...] = frame.planes
    spans = [Span(p.shape, p.strides, p.ctypes.data - array.ctypes.data, p.nbytes) for p in planes]
    views = tuple((span.shape, span.start, span.strides) for span in spans)
    return frame, Layout(tuple(spans), array.nbytes, array.nbytes, views)
