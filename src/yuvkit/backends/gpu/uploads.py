"""Getting the host's pixels into textures, through one reused buffer where they cannot go up as they lie."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from yuvkit.backends.gpu.device import Device, Texture
from yuvkit.backends.host import host
from yuvkit.picture.memory import Planes
from yuvkit.scene.lowering import Source, Span


class Uploader:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._scratch = np.empty(0, np.uint8)

    def fill(self, texture: Texture, source: Source, planes: Planes, whole: NDArray[Any] | None) -> None:
        width, height, lanes, word = source.shape
        if source.plane is None and whole is not None:
            rows, rest = divmod(len(whole), width)
            if rows:
                self._device.write_texture(texture, whole[: rows * width].reshape(rows, width), 0)
            if rest:
                self._device.write_texture(texture, whole[None, -rest:], rows)
            return
        words = planes[source.plane or 0]
        if source.unpack is not None:
            codes = self._spare((height, width), f"u{lanes * word}")
            host().unpack(codes, words, source.unpack)
            if source.unpack_shift:
                codes <<= source.unpack_shift
            words = codes.view(f"u{word}")
        elif source.bottom_up:
            words = words[::-1]
        if not self._goes_as_it_lies(words, lanes * word):
            tight = self._spare(words.shape, words.dtype)
            host().copy_plane(tight, words)
            words = tight
        self._device.write_texture(texture, words, 0)

    def _goes_as_it_lies(self, words: NDArray[Any], texel: int) -> bool:
        (pitch, step), row_bytes = words.strides, words.shape[1] * words.itemsize
        if step != words.itemsize or pitch < row_bytes:
            return False
        pitches = self._device.pitches
        return pitches == "bytes" or (
            words.flags.aligned and (pitch == row_bytes or (pitches == "texels" and pitch % texel == 0))
        )

    def _spare(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        length = shape[0] * shape[1] * np.dtype(dtype).itemsize
        if len(self._scratch) < length:
            self._scratch = np.empty(length, np.uint8)
        return np.ndarray(shape, dtype, self._scratch)


def shared_span(planes: Planes) -> tuple[Span, NDArray[Any]] | tuple[None, None]:
    """The one run of words that holds all the planes, if they share a buffer and little lies between them."""
    buffer, word = planes[0].base, planes[0].itemsize
    if not isinstance(buffer, np.ndarray) or not buffer.flags.c_contiguous:
        return None, None
    if any(plane.base is not buffer or not plane.flags.aligned for plane in planes):
        return None, None
    tops, lows, highs = [], [], []
    for plane in planes:
        extents = [(count - 1) * stride for count, stride in zip(plane.shape, plane.strides, strict=True)]
        tops.append(plane.ctypes.data)
        lows.append(tops[-1] + sum(min(0, extent) for extent in extents))
        highs.append(tops[-1] + sum(max(0, extent) for extent in extents) + word)
    low, length = min(lows), max(highs) - min(lows)
    if length > min(2 * sum(plane.nbytes for plane in planes) + 4096, 1 << 30):
        return None, None
    words = np.ndarray(length // word, planes[0].dtype, buffer, low - buffer.ctypes.data)
    return Span(len(words), tuple((top - low) // word for top in tops)), words


def as_flat_bytes(words: NDArray[Any]) -> NDArray[np.uint8]:
    """From the first byte of rows that `write_texture` was given to their last, padding included."""
    if words.flags.c_contiguous:
        return words.reshape(-1).view(np.uint8)
    length = (len(words) - 1) * words.strides[0] + words.shape[1] * words.itemsize
    return np.lib.stride_tricks.as_strided(words[0].view(np.uint8), (length,), (1,))
