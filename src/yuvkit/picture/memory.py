"""Turning the caller's buffers, arrays and addresses into plane views, without copying."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError, FrameError
from yuvkit.options import integer
from yuvkit.picture.format_names import ALL_FORMATS
from yuvkit.picture.layout import Layout, Span, buffer_layout, in_storage_order
from yuvkit.picture.pixel_format import PixelFormat, Size

Planes = tuple[NDArray[Any], ...]  # in storage order; each (rows, words) with any strides

_NULL_PAGE = 4096
_ADDRESS_SPACE = 1 << 8 * ctypes.sizeof(ctypes.c_void_p)
_POINTERS = (ctypes._Pointer, ctypes.Array, ctypes.c_void_p, ctypes.c_char_p)


def as_bytes(data: Any) -> NDArray[np.uint8]:
    """A flat view that keeps `data` alive and stops it being resized."""
    try:
        return np.frombuffer(data, np.uint8)
    except TypeError:
        raise ArgumentTypeError(
            f"pixels must be bytes, an array or another buffer, got {type(data).__name__}; "
            "for a file use yuvkit.open, and for a pointer Frame.from_addresses"
        ) from None
    except (ValueError, BufferError) as why:
        raise FrameError(
            f"the pixels are not one open, contiguous buffer ({why}); Frame.from_planes takes strided arrays"
        ) from None


def _view(memory: NDArray[np.uint8], format: PixelFormat, span: Span) -> NDArray[Any]:
    return np.ndarray(span.shape, format.word, memory, span.top_row, span.strides)


def view_buffer(data: Any, format: PixelFormat, size: Size, layout: Layout) -> Planes:
    memory = as_bytes(data)
    if len(memory) < layout.needs:
        raise FrameError(
            f"{format} {size[0]}x{size[1]} needs {layout.needs:,} bytes, got {len(memory):,}; "
            + _likely_fix(format, size, layout, len(memory))
        )
    word = format.word
    return tuple([np.ndarray(shape, word, memory, top, strides) for shape, top, strides in layout.views])


def _likely_fix(format: PixelFormat, size: Size, layout: Layout, length: int) -> str:
    if any(span.strides[0] < 0 and span.start for span in layout.spans):
        return "check the strides and offsets: an offset is a plane's lowest byte, even bottom-up"
    if format.row_alignment > 1 and buffer_layout(format, size, align=1).stored == length:
        return (
            f"its rows are padded to {format.row_alignment} bytes unless you pass align=, such as 'gstreamer'"
        )
    exact = next((row for row in ALL_FORMATS if row.frame_bytes(size) == length), None)
    if exact is not None:
        return f"that is the length of {exact} at this size, so check the format"
    return "check the size, format, strides and rows"


def _is_grid(plane: Any) -> bool:
    return getattr(plane, "ndim", 1) > 1


def _as_words(format: PixelFormat, index: int, plane: Any) -> NDArray[Any]:
    """An array of (rows, words) or (rows, pixels, channels), as (rows, words) of the format's own type."""
    array = np.asarray(plane)
    problem = None
    same_bits = array.dtype.kind in "ui" and array.itemsize in (1, format.word.itemsize)
    if array.dtype != format.word and not same_bits:
        problem = f"holds {array.dtype}, not {format.word.name}"
    elif array.ndim > 3 or array.size == 0:
        problem = f"has the shape {array.shape}"
    elif array.ndim == 3:
        rows, pixels, channels = array.shape
        if 1 in (pixels, channels) or array.strides[1] == channels * array.strides[2]:
            array = array.reshape(rows, pixels * channels)
        else:
            problem = "has channels that are reordered or not interleaved"
    if problem is None:
        try:
            return array.view(format.word)
        except ValueError:
            problem = f"has rows that are not whole, contiguous {format.word.name} words"
    raise FrameError(
        f"the array for the {format.plane_name(index)} plane of {format} {problem}; "
        "name the format that it has, or convert it with numpy.ascontiguousarray"
    )


def size_of_planes(format: PixelFormat, planes: list[Any]) -> Size:
    if format.tiles or not _is_grid(planes[0]):
        raise FrameError(
            "flat buffers and tiles do not say how large the picture is; pass size=(width, height)"
        )
    rows, words = _as_words(format, 0, planes[0]).shape
    first = format.planes[0]
    return words * format.word.itemsize * 8 * first.pixels // first.bits, rows


def view_planes(
    planes: list[Any], format: PixelFormat, size: Size, spans: tuple[Span, ...], cut: bool
) -> Planes:
    """With `cut`, an array may be larger than its plane: the rest is padding."""
    views = []
    for index, (plane, span) in enumerate(zip(planes, spans, strict=True)):
        if _is_grid(plane):
            words = _as_words(format, index, plane)
            views.append(words[: span.shape[0], : span.shape[1]] if cut else words)
            if views[-1].shape == span.shape:
                continue
            problem = f"needs the shape {span.shape}, got {words.shape}; check the size and the format"
        else:
            memory = as_bytes(plane)
            if len(memory) >= span.length:
                views.append(_view(memory, format, span))
                continue
            problem = f"needs {span.length:,} bytes, got {len(memory):,}; check the size and the strides"
        raise FrameError(f"the {format.plane_name(index)} plane of {format} {size[0]}x{size[1]} {problem}")
    return tuple(views)


def view_addresses(addresses: Any, format: PixelFormat, spans: tuple[Span, ...]) -> Planes:
    views = []
    pointers = in_storage_order(format, "addresses", addresses)
    for index, span in enumerate(spans):
        lowest = _address(pointers[index]) - span.top_row
        if not _NULL_PAGE <= lowest < _ADDRESS_SPACE - span.length:
            raise FrameError(
                f"the address of the {format.plane_name(index)} plane is null or impossible; "
                "pass the address of its top row"
            )
        views.append(_view(np.asarray(_Foreign(lowest, span.length, pointers[index])), format, span))
    return tuple(views)


def _address(pointer: Any) -> int:
    if isinstance(pointer, _POINTERS):
        return ctypes.cast(pointer, ctypes.c_void_p).value or 0
    return 0 if pointer is None else integer("an address", pointer)


class _Foreign:
    """Read-only memory at an address. A ctypes array would leak one new type for every length."""

    def __init__(self, address: int, length: int, owner: object) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "data": (address, True),
            "shape": (length,),
            "typestr": "|u1",
            "version": 3,
        }
