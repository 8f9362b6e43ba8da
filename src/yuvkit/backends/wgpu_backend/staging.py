"""Uploads through mapped buffers, which the C core fills on several threads.

For a large plane nearly all the cost of `write_texture` is its one-thread copy into fresh staging memory.
"""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.host import host
from yuvkit.picture.pixel_format import divide_up

WORTH_IT_BYTES = 4 << 20  # below this the extra calls cost more than they save
ROW_ALIGNMENT = 256
_BUFFERS = 2  # one that the GPU reads while the next is filled


class StagingRing:
    """The buffers of one texture."""

    def __init__(self, device: Any, words: NDArray[Any]) -> None:
        self._device = device
        self._pitch = divide_up(words.shape[1] * words.itemsize, ROW_ALIGNMENT) * ROW_ALIGNMENT
        self._returning: deque[tuple[Any, Any]] = deque()  # each with the promise of its mapping
        self._filled: list[Any] = []

    def write(self, encoder: Any, destination: dict[str, Any], words: NDArray[Any], extent: Any) -> None:
        if len(self._returning) < _BUFFERS:
            size = self._pitch * len(words)
            buffer = self._device.create_buffer(
                size=size, usage="MAP_WRITE|COPY_SRC", mapped_at_creation=True
            )
        else:
            buffer, mapping = self._returning.popleft()
            mapping.sync_wait()
        # wgpu-py's public `write_mapped` copies on one thread, and holds the GIL.
        memory = buffer._experimental_get_mapped_range()
        host().copy_plane(
            np.ndarray(words.shape, words.dtype, memory, 0, (self._pitch, words.itemsize)), words
        )
        buffer.unmap()
        encoder.copy_buffer_to_texture({"buffer": buffer, "bytes_per_row": self._pitch}, destination, extent)
        self._filled.append(buffer)

    def submitted(self) -> None:
        while self._filled:
            buffer = self._filled.pop()
            self._returning.append((buffer, buffer.map_async("WRITE")))

    def close(self) -> None:
        """Wait for the mappings, whose callbacks must outlive them."""
        while self._returning:
            self._returning.popleft()[1].sync_wait()
