"""Getting the host's pixels into textures, through one reused buffer where they cannot go up as they lie."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from yuvkit.backends.gpu.device import Device, Texture, Write
from yuvkit.backends.gpu.slots import Slot
from yuvkit.backends.host import host
from yuvkit.picture.memory import Planes
from yuvkit.scene.lowering import SharedBuffer, TextureSource


class Route(NamedTuple):
    """How a source reaches its texture from planes that lie a certain way in memory."""

    texture: Texture
    source: TextureSource
    as_it_lies: bool
    word: np.dtype[Any]


class Uploader:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._scratch = np.empty(0, np.uint8)

    def routes(self, slot: Slot, planes: Planes) -> list[Route]:
        """They hold for any planes of the same shapes, strides and alignment."""
        routes = []
        for texture, source in zip(slot.textures, slot.sources, strict=True):
            (_, _, lanes, word), words = source.shape, planes[source.plane or 0]
            words = words[::-1] if source.bottom_up else words
            as_it_lies = source.unpack is None and self._goes_as_it_lies(words, lanes * word)
            routes.append(Route(texture, source, as_it_lies, np.dtype(f"u{word}")))
        return routes

    def add(
        self, writes: list[Write], routes: list[Route], planes: Planes, whole: NDArray[Any] | None
    ) -> None:
        """Add the writes that fill a slot. Those that need the one spare buffer are made at once instead."""
        for texture, source, as_it_lies, word in routes:
            if source.plane is None:
                assert whole is not None
                writes += _wrapped(texture, whole, source.shape.width)
                continue
            words = planes[source.plane][::-1] if source.bottom_up else planes[source.plane]
            if as_it_lies:
                writes.append((texture, words if words.dtype is word else words.view(word), 0))
            else:
                self._device.write_textures([(texture, self._tight(words, source).view(word), 0)])

    def _tight(self, words: NDArray[Any], source: TextureSource) -> NDArray[Any]:
        width, height, lanes, word = source.shape
        if source.unpack is None:
            tight = self._spare(words.shape, words.dtype)
            host().copy_plane(tight, words)
        else:
            tight = self._spare((height, width), f"u{lanes * word}")
            host().unpack(tight, words, source.unpack)
            if source.unpack_shift:
                tight <<= source.unpack_shift
        return tight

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


def _wrapped(texture: Texture, whole: NDArray[Any], width: int) -> list[Write]:
    rows, rest = divmod(len(whole), width)
    parts = [(whole[: rows * width].reshape(rows, width), 0), (whole[None, len(whole) - rest :], rows)]
    return [(texture, words, top) for words, top in parts if words.size]


def shared_span(planes: Planes) -> tuple[SharedBuffer, NDArray[Any]] | tuple[None, None]:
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
    return SharedBuffer(len(words), tuple((top - low) // word for top in tops)), words


def as_one_run(words: NDArray[Any]) -> NDArray[Any]:
    """From the first byte of rows that a `Write` holds to their last, padding included."""
    if words.flags.c_contiguous:
        return words
    length = (len(words) - 1) * words.strides[0] + words.shape[1] * words.itemsize
    return np.lib.stride_tricks.as_strided(words[0].view(np.uint8), (length,), (1,))
