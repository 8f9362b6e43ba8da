"""Uploads through a ring of mapped buffers."""

from collections import deque
from typing import Any

from yuvkit.backends.gpu.staging import BUFFERS, Place
from yuvkit.backends.host import host


class StagingRing:
    def __init__(self, device: Any) -> None:
        self._device = device
        self._returning: deque[tuple[Any, Any]] = deque()  # each with the promise of its mapping
        self._filled: list[Any] = []

    def fill(self, places: list[Place], length: int) -> Any:
        """A buffer that holds these planes, to be copied from before the next submit."""
        buffer = None
        if len(self._returning) >= BUFFERS:
            buffer, mapping = self._returning.popleft()
            mapping.sync_wait()
        if buffer is None or buffer.size < length:
            buffer = self._device.create_buffer(
                size=length, usage="MAP_WRITE|COPY_SRC", mapped_at_creation=True
            )
        # wgpu-py's public `write_mapped` copies on one thread, and holds the GIL.
        host().stage(buffer._experimental_get_mapped_range(), places)
        buffer.unmap()
        self._filled.append(buffer)
        return buffer

    def submitted(self) -> None:
        while self._filled:
            buffer = self._filled.pop()
            self._returning.append((buffer, buffer.map_async("WRITE")))

    def empty(self) -> None:
        """Let the buffers go, after waiting for their mappings, whose callbacks must outlive them."""
        while self._returning:
            self._returning.popleft()[1].sync_wait()
