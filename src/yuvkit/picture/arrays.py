"""Reading the shapes in which OpenCV, Pillow and tensor libraries hand over pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError, FormatError, FrameError
from yuvkit.picture.format_names import find_format
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.memory import view_buffer
from yuvkit.picture.pixel_format import PixelFormat, Size

_PILLOW_MODES = {
    "L": "gray",
    "LA": "ya8",
    "RGB": "rgb24",
    "RGBA": "rgba",
    "RGBX": "rgb0",
    "I;16": "gray16le",
    "I;16L": "gray16le",
    "I;16B": "gray16be",
}


def is_pillow_image(value: object) -> bool:
    return hasattr(value, "getbands") and hasattr(value, "mode")


def read_array(source: Any, name: str | PixelFormat | None) -> tuple[list[Any], PixelFormat, Size | None]:
    """The planes, format and (where the planes do not tell) size of an array-like picture."""
    if is_pillow_image(source):
        if source.mode not in _PILLOW_MODES:
            source = source.convert("RGBA" if source.has_transparency_data else "RGB")
        name = name or _PILLOW_MODES[source.mode]
    array = _as_array(source)
    format = find_format(name or _only_reading(array))
    if len(format.planes) == 1:
        plane = format.planes[0]
        if array.ndim == 3 and array.shape[2] * array.itemsize * 8 * plane.pixels not in (
            plane.bits,  # one pixel along the last axis
            plane.bits * plane.pixels,  # or one block of them
        ):
            raise FrameError(f"an array of shape {array.shape} is not {format}; check its last axis")
        return [array], format, None
    if array.ndim == 3 and format.subsampling == (1, 1):
        for axis in (0, 2):
            if array.shape[axis] == len(format.planes):
                return list(np.moveaxis(array, axis, 0)), format, None
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    return _unstack(array, format)


def _as_array(source: Any) -> NDArray[Any]:
    if not isinstance(source, np.ndarray) and hasattr(source, "__dlpack__"):
        try:
            source = np.from_dlpack(source)
        except (BufferError, RuntimeError, TypeError, ValueError) as why:
            raise FrameError(
                f"the tensor's memory cannot be shared ({why}); it must hold integers and be on the CPU"
            ) from None
    if not hasattr(source, "__array_interface__") and not hasattr(source, "__array__"):
        raise ArgumentTypeError(
            f"expected an array, a tensor or a Pillow image, got {type(source).__name__}; "
            "Frame.from_buffer takes bytes"
        )
    array = np.asarray(source)
    if array.ndim not in (2, 3) or array.size == 0:
        raise FrameError(f"a picture's array has 2 or 3 axes and is not empty, got the shape {array.shape}")
    return array


def _only_reading(array: NDArray[Any]) -> str:
    if array.ndim == 2 or array.shape[2] == 1:
        return "gray" if array.itemsize == 1 else "gray16be" if array.dtype.str[0] == ">" else "gray16le"
    raise FormatError(
        f"an array of shape {array.shape} does not say its channel order; use "
        "Frame.from_array(array, 'bgr24') for OpenCV's, or 'rgb24', 'rgba' and so on"
    )


def _unstack(array: NDArray[Any], format: PixelFormat) -> tuple[list[Any], PixelFormat, Size]:
    """Planes stacked under one another, such as OpenCV's (height * 3 / 2, width)."""
    width = array.shape[1] * array.itemsize * 8 // format.planes[0].bits
    height = array.nbytes * 4 // max(1, format.frame_bytes((width, 4)))
    size = (width, height)
    if array.ndim != 2 or array.dtype.kind not in "ui" or format.frame_bytes(size) != array.nbytes:
        raise FrameError(
            f"an array of {array.dtype} with the shape {array.shape} is not whole planes of {format} stacked "
            "under one another; for other layouts use Frame.from_planes or Frame.from_buffer"
        )
    if len(format.planes) == 2 and format.planes[1].row_bytes(width) == format.planes[0].row_bytes(width):
        return [array[:height], array[height:]], format, size  # rows may then have any stride
    return list(view_buffer(array, format, size, buffer_layout(format, size))), format, size
