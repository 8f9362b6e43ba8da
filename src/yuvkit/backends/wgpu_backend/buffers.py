"""Buffers that the host maps over and over: for reading back, and in a ring for uploads.

wgpu-py would wake a thread to wait for each mapping. Here the thread that needs the memory asks for it.
"""

import itertools
import weakref
from collections import deque
from functools import cache
from typing import Any

from yuvkit.backends.gpu.staging import BUFFERS, Place
from yuvkit.backends.host import host
from yuvkit.backends.wgpu_backend import fatal_calls
from yuvkit.backends.wgpu_backend.internals import ffi, handle, lib
from yuvkit.errors import DeviceLostError

_tickets = itertools.count(1)
_statuses: dict[Any, int | None] = {}  # of each living buffer's mapping, by a pointer that stands for it


def _note_status(status: int, message: Any, ticket: Any, unused: Any) -> None:
    if ticket in _statuses:
        _statuses[ticket] = status


@cache
def _callback() -> Any:
    """One for all buffers, so that it outlives any mapping that is still pending."""
    return ffi.callback("WGPUBufferMapCallback", _note_status)


class MappedBuffer:
    """One for writing starts mapped. Only touch it just after the device has been seen not to be lost."""

    def __init__(self, device: Any, size: int, writing: bool) -> None:
        usage = "MAP_WRITE|COPY_SRC" if writing else "MAP_READ|COPY_DST"
        self.buffer = device.create_buffer(size=size, usage=usage, mapped_at_creation=writing)
        self.size = size
        self._device = device
        self._mode = lib.WGPUMapMode_Write if writing else lib.WGPUMapMode_Read
        self._ticket = ffi.cast("void *", next(_tickets))
        self._request = ffi.new("WGPUBufferMapCallbackInfo *")
        self._request.mode, self._request.callback = lib.WGPUCallbackMode_AllowProcessEvents, _callback()
        self._request.userdata1 = self._ticket
        _statuses[self._ticket] = lib.WGPUMapAsyncStatus_Success if writing else None
        weakref.finalize(self, _statuses.pop, self._ticket).atexit = False

    def ask_back(self) -> None:
        """Map it once the GPU is done with it. What uses it must have been submitted."""
        _statuses[self._ticket] = None
        lib.wgpuBufferMapAsync(handle(self.buffer), self._mode, 0, self.size, self._request[0])

    def memory(self) -> Any:
        """A buffer, once it is mapped. Drop every view of it before `unmap`."""
        wait = self._mode == lib.WGPUMapMode_Read  # a writer looks first, as it would wait for later work too
        while (status := _statuses[self._ticket]) is None:
            fatal_calls.poll(handle(self._device), wait, ffi.NULL)
            wait = True
        if status != lib.WGPUMapAsyncStatus_Success:
            raise DeviceLostError("wgpu could not map a buffer")
        address = fatal_calls.get_mapped_range(handle(self.buffer), 0, self.size)
        return ffi.buffer(ffi.cast("void *", address), self.size)

    def unmap(self) -> None:
        lib.wgpuBufferUnmap(handle(self.buffer))


class StagingRing:
    def __init__(self, device: Any) -> None:
        self._device = device
        self._returning: deque[MappedBuffer] = deque()
        self._filled: list[MappedBuffer] = []

    def fill(self, places: list[Place], length: int) -> Any:
        """A buffer that holds these planes, to be copied from before the next submit."""
        mapped = self._returning.popleft() if len(self._returning) >= BUFFERS else None
        if mapped is None or mapped.size < length:
            mapped = MappedBuffer(self._device, length, writing=True)
        host().stage(memoryview(mapped.memory()), places)
        mapped.unmap()
        self._filled.append(mapped)
        return mapped.buffer

    def submitted(self) -> None:
        while self._filled:
            self._returning.append(self._filled.pop())
            self._returning[-1].ask_back()

    def empty(self) -> None:
        self._returning.clear()
