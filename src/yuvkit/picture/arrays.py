"""Reading the shapes in which OpenCV, Pillow and tensor libraries hand over pictures."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError, FormatError, FrameError
from yuvkit.picture.format_names import FormatName, find_format, with_sample_type
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.memory import view_buffer
from yuvkit.picture.pixel_format import PixelFormat, Size

_MOST_CHANNELS = 4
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


def holds_samples(dtype: np.dtype[Any]) -> bool:
    return 0 < dtype.itemsize <= {"u": 4, "i": 4, "f": 8}.get(dtype.kind, 0)


def read_array(source: Any, name: FormatName | None) -> tuple[list[Any], PixelFormat, Size | None]:
    """The planes, format and (where the planes do not tell) size of an array-like picture."""
    if is_pillow_image(source):
        source = _in_known_mode(source)
        name = name or _PILLOW_MODES[source.mode]
    array = _as_array(source)
    if array.ndim == 3 and array.shape[0] == 1 and array.shape[2] > _MOST_CHANNELS:
        array = array[0]  # a tensor's one channel comes first
    format = find_format(name or _only_reading(array))
    if array.dtype.kind == "f":  # the name gives only the order of the channels
        format = with_sample_type(format, array.dtype)
    if format.tiles:
        raise FrameError(f"{format} is stored in tiles; pass its bytes and its size to Frame.from_buffer")
    if len(format.planes) == 1:
        return _packed(array, format)
    if array.ndim == 3 and format.subsampling == (1, 1):
        for axis in (2, 0):
            if array.shape[axis] == len(format.planes):
                return list(np.moveaxis(array, axis, 0)), format, None
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    return _unstack(array, format)


def _in_known_mode(image: Any) -> Any:
    transparent = image.has_transparency_data
    if image.mode in _PILLOW_MODES and (not transparent or image.mode.endswith("A") or ";" in image.mode):
        return image
    if image.mode in ("I", "F"):
        raise FormatError(
            f"Pillow's mode {image.mode} does not say which value is white; pass numpy.asarray(image), "
            "and levels=(black, white) to draw it"
        )
    return image.convert("LA" if image.mode in ("L", "La") else "RGBA" if transparent else "RGB")


def _as_array(source: Any) -> NDArray[Any]:
    if not hasattr(source, "__array_interface__") and not hasattr(source, "__array__"):
        hint = "cv2.imread and VideoCapture.read give None when they fail"
        raise ArgumentTypeError(
            f"expected an array, a tensor or a Pillow image, got {type(source).__name__}; "
            + (hint if source is None else "Frame.from_buffer takes bytes")
        )
    array = np.asarray(source)
    if array.ndim == 4 and len(array) == 1:
        array = array[0]  # a batch of one
    if array.ndim not in (2, 3) or array.size == 0:
        raise FrameError(f"a picture's array has 2 or 3 axes and is not empty, got the shape {array.shape}")
    if not holds_samples(array.dtype):
        raise FrameError(
            f"a picture's array holds floats, or integers of up to 32 bits, got {array.dtype}; use "
            "astype('uint8') for values from 0 to 255, or astype('float32') for those from 0 to 1"
        )
    return array


def _packed(array: NDArray[Any], format: PixelFormat) -> tuple[list[Any], PixelFormat, None]:
    bits, pixels, _ = format.planes[0]
    last_axis = array.shape[-1] * array.itemsize * 8
    if array.ndim == 2:
        fits = last_axis * pixels % bits == 0 or pixels > 2
    else:
        fits = bits in (last_axis * pixels, last_axis)  # one pixel along it, or one block of them
    if (
        array.ndim == 3
        and len(format.components) > 1
        and not format.decoder
        and (twin := _planar_twin(format))
        and array.itemsize == format.word.itemsize
    ):
        # Tensors put channels first, and `image[..., ::-1]` reverses them. Both are planes with strides.
        if fits and array.strides[1:] != (bits // 8, array.itemsize):
            return _as_planes(np.moveaxis(array, 2, 0), format, twin), twin, None
        if not fits and len(array) == format.components[0].step:
            return _as_planes(array, format, twin), twin, None
    if not fits:
        raise FrameError(
            f"an array of {array.dtype} with the shape {array.shape} is not {format}; check its last axis"
        )
    return [array], format, None


@cache
def _planar_twin(format: PixelFormat) -> PixelFormat | None:
    """The row with the same components as `format`, each in a plane of its own."""

    def summary(row: PixelFormat) -> list[Any]:
        return [row.word, *((c.name, c.depth, c.subsampling, c.places[0][1]) for c in row.components)]

    if format.limits:
        if len(format.color) < 3 or format.components[0].step > len(format.components):
            return None
        return with_sample_type(find_format("gbrap" if format.alpha else "gbrp"), format.word)
    planar = (row for row in FORMATS if len(row.planes) == len(row.components) > 1)
    twins = (row for row in planar if row.subsampling == (1, 1) and summary(row) == summary(format))
    return next(twins, None)


def _as_planes(channels: NDArray[Any], format: PixelFormat, twin: PixelFormat) -> list[Any]:
    channel_of = {component.name: component.places[0][0] for component in format.components}
    return [channels[channel_of[twin.plane_name(plane)]] for plane in range(len(twin.planes))]


def _only_reading(array: NDArray[Any]) -> PixelFormat:
    if array.ndim == 2 or array.shape[2] == 1:
        return with_sample_type(find_format("gray"), array.dtype)
    raise FormatError(
        f"an array of shape {array.shape} does not say its channel order; use "
        "Frame.from_array(array, 'bgr24') for OpenCV's, or 'rgb24', 'rgba' and so on"
    )


def _unstack(array: NDArray[Any], format: PixelFormat) -> tuple[list[Any], PixelFormat, Size]:
    """Planes stacked under one another, such as OpenCV's (height * 3 / 2, width)."""
    width = array.shape[1] * array.itemsize * 8 * format.planes[0].pixels // format.planes[0].bits
    height = array.nbytes * 4 // max(1, format.frame_bytes((width, 4)))
    size = (width, height)
    if array.ndim != 2 or not width * height or format.frame_bytes(size) != array.nbytes:
        raise FrameError(
            f"an array of {array.dtype} with the shape {array.shape} is not whole planes of {format} stacked "
            "under one another; for other layouts use Frame.from_planes or Frame.from_buffer"
        )
    if len(format.planes) == 2 and format.planes[1].row_bytes(width) == format.planes[0].row_bytes(width):
        return [array[:height], array[height:]], format, size  # rows may then have any stride
    # Here a row holds several of chroma, so one with padding cannot be read in place.
    return (
        list(view_buffer(np.ascontiguousarray(array), format, size, buffer_layout(format, size))),
        format,
        size,
    )
