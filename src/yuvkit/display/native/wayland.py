"""Shared memory on a Wayland surface. SDL has none there, and would send CPU pixels through a GL driver."""

import ctypes
import mmap
import os
import select
import sys
from ctypes import c_char_p, c_int, c_uint32, c_void_p
from dataclasses import dataclass
from functools import cache

import numpy as np

from yuvkit.backends.interface import Image
from yuvkit.display.native.binding import declare
from yuvkit.errors import BackendUnavailableError, DeviceLostError
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect

assert sys.platform == "linux"

# Requests, numbered as in wayland.xml
_GET_REGISTRY = 1  # wl_display
_BIND = 0  # wl_registry
_CREATE_POOL = 0  # wl_shm
_CREATE_BUFFER, _DESTROY_POOL = 0, 1  # wl_shm_pool
_DESTROY_BUFFER = 0  # wl_buffer
_ATTACH, _DAMAGE, _COMMIT, _DAMAGE_BUFFER = 1, 2, 6, 9  # wl_surface

_DAMAGE_BUFFER_SINCE = 4
_XRGB8888 = 1
_NEW_ID = 0  # libwayland fills it in
_MOST_BUFFERS = 3

_OnGlobal = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint32, c_char_p, c_uint32)
_OnGlobalRemoved = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)
_OnRelease = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


@cache
def _client() -> ctypes.CDLL:
    return declare(
        ctypes.CDLL("libwayland-client.so.0"),
        {
            "wl_display_create_queue": (c_void_p, c_void_p),
            "wl_display_flush": (c_int, c_void_p),
            "wl_display_get_error": (c_int, c_void_p),
            "wl_display_get_fd": (c_int, c_void_p),
            "wl_display_roundtrip_queue": (c_int, c_void_p, c_void_p),
            "wl_event_queue_destroy": (None, c_void_p),
            "wl_proxy_add_listener": (c_int, c_void_p, c_void_p, c_void_p),
            "wl_proxy_create_wrapper": (c_void_p, c_void_p),
            "wl_proxy_destroy": (None, c_void_p),
            "wl_proxy_get_version": (c_uint32, c_void_p),
            "wl_proxy_marshal_array_constructor_versioned": (
                c_void_p,
                c_void_p,
                c_uint32,
                c_void_p,
                c_void_p,
                c_uint32,
            ),
            "wl_proxy_set_queue": (None, c_void_p, c_void_p),
            "wl_proxy_wrapper_destroy": (None, c_void_p),
        },
    )


def is_lost(display: int) -> bool:
    """Whether the compositor has gone, or has dropped this client."""
    connection = select.poll()
    connection.register(_client().wl_display_get_fd(display), 0)  # so only a hang-up or an error is reported
    return bool(_client().wl_display_get_error(display) or connection.poll(0))


def _request(proxy: int, opcode: int, *arguments: int, makes: str | None = None) -> int:
    """Send a request, and return the object that it `makes`. Each argument fills one word of a union."""
    client = _client()
    interface = makes and ctypes.addressof(ctypes.c_char.in_dll(client, f"{makes}_interface"))
    words = (ctypes.c_size_t * len(arguments))(*arguments)
    return client.wl_proxy_marshal_array_constructor_versioned(proxy, opcode, words, interface, 1) or 0


def _listener(*callbacks: object) -> "ctypes.Array[c_void_p]":
    """A table of function pointers, which keeps its callbacks alive."""
    return (c_void_p * len(callbacks))(*[ctypes.cast(callback, c_void_p) for callback in callbacks])  # type: ignore[arg-type]


@dataclass(slots=True)
class _WlBuffer:
    proxy: int
    image: Image
    busy: bool = False  # the compositor may be reading it


class WaylandPixels:
    """Its objects have an event queue of their own, so SDL's events are left to SDL."""

    def __init__(self, display: int, surface: int) -> None:
        self._client = _client()
        self._display, self._surface = display, surface
        self._queue = self._client.wl_display_create_queue(display)
        self._buffers: list[_WlBuffer] = []  # the one last drawn in comes first
        self._intact = False
        self._on_release = _listener(_OnRelease(self._released))
        self._shm = self._bind_shm()
        if not self._shm:
            self.close()
            raise BackendUnavailableError("the Wayland compositor offers no shared memory")

    def invalidate(self) -> None:
        self._intact = False

    def acquire(self, size: Size) -> tuple[Image, bool]:
        if self._buffers and self._buffers[0].image.shape[1::-1] != size:
            self._discard(0)
        if self._buffers:
            self._hear_from_compositor()
        free = next((index for index, buffer in enumerate(self._buffers) if not buffer.busy), None)
        if free is None:
            self._discard(_MOST_BUFFERS - 1)  # the compositor keeps the memory for as long as it needs it
        self._buffers.insert(0, self._new_buffer(size) if free is None else self._buffers.pop(free))
        intact, self._intact = self._intact and free == 0, False
        return self._buffers[0].image, intact

    def show(self, areas: list[Rect]) -> None:
        self._intact = True
        if not areas:
            return
        _request(self._surface, _ATTACH, self._buffers[0].proxy, 0, 0)
        if self._client.wl_proxy_get_version(self._surface) >= _DAMAGE_BUFFER_SINCE and len(areas) <= 64:
            for area in areas:
                _request(self._surface, _DAMAGE_BUFFER, *area)
        else:
            _request(self._surface, _DAMAGE, 0, 0, 1 << 30, 1 << 30)
        _request(self._surface, _COMMIT)
        self._buffers[0].busy = True
        self._client.wl_display_flush(self._display)

    def close(self) -> None:
        self._discard(0)
        if self._shm:
            self._client.wl_proxy_destroy(self._shm)
        if self._queue:
            self._client.wl_event_queue_destroy(self._queue)
        self._shm = self._queue = 0

    def _bind_shm(self) -> int:
        client, numbers = self._client, {}
        listener = _listener(
            _OnGlobal(lambda data, registry, number, name, version: numbers.update({name: number})),
            _OnGlobalRemoved(lambda data, registry, number: None),
        )
        display = client.wl_proxy_create_wrapper(self._display)
        client.wl_proxy_set_queue(display, self._queue)
        registry = _request(display, _GET_REGISTRY, _NEW_ID, makes="wl_registry")
        client.wl_proxy_wrapper_destroy(display)
        client.wl_proxy_add_listener(registry, listener, None)
        try:
            self._hear_from_compositor()
            name = ctypes.create_string_buffer(b"wl_shm")
            if name.value not in numbers:
                return 0
            arguments = (numbers[name.value], ctypes.addressof(name), 1, _NEW_ID)
            return _request(registry, _BIND, *arguments, makes="wl_shm")
        finally:
            client.wl_proxy_destroy(registry)

    def _hear_from_compositor(self) -> None:
        if self._client.wl_display_roundtrip_queue(self._display, self._queue) < 0:
            raise DeviceLostError("the connection to the Wayland compositor is broken")

    def _new_buffer(self, size: Size) -> _WlBuffer:
        (width, height), length = size, 4 * size[0] * size[1]
        with open(os.memfd_create("yuvkit"), "r+b", buffering=0) as file:
            file.truncate(length)
            memory = mmap.mmap(file.fileno(), length)
            pool = _request(self._shm, _CREATE_POOL, _NEW_ID, file.fileno(), length, makes="wl_shm_pool")
        proxy = _request(
            pool, _CREATE_BUFFER, _NEW_ID, 0, width, height, 4 * width, _XRGB8888, makes="wl_buffer"
        )
        _request(pool, _DESTROY_POOL)
        self._client.wl_proxy_destroy(pool)
        self._client.wl_proxy_add_listener(proxy, self._on_release, None)
        return _WlBuffer(proxy, np.frombuffer(memory, np.uint8).reshape(height, width, 4))

    def _discard(self, keep: int) -> None:
        while len(self._buffers) > keep:
            proxy = self._buffers.pop().proxy
            _request(proxy, _DESTROY_BUFFER)
            self._client.wl_proxy_destroy(proxy)

    def _released(self, data: int, proxy: int) -> None:
        for buffer in self._buffers:
            buffer.busy &= buffer.proxy != proxy
