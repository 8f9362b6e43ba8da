"""Shared memory on an X11 window. SDL's has one buffer, so it cannot draw while the server copies."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_int, c_size_t, c_ulong, c_void_p
from functools import cache

from yuvkit.backends.interface import Image
from yuvkit.display.native.binding import declare
from yuvkit.display.native.x11 import X11, Z_PIXMAP, XImage
from yuvkit.errors import BackendUnavailableError, DeviceLostError
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect

_CREATE_PRIVATE, _REMOVE = 0o1600, 0
_NO_ADDRESS = c_void_p(-1).value


class _Segment(ctypes.Structure):
    _fields_ = (("number", c_ulong), ("id", c_int), ("address", c_void_p), ("read_only", c_int))


@cache
def _library() -> ctypes.CDLL:
    """Xlib's and the C library's functions are found through it too."""
    image, segment = POINTER(XImage), POINTER(_Segment)
    return declare(
        ctypes.CDLL("libXext.so.6"),
        {
            "XShmQueryExtension": (c_int, c_void_p),
            "XShmCreateImage": (image, c_void_p, c_void_p, c_int, c_int, c_void_p, segment, c_int, c_int),
            "XShmAttach": (c_int, c_void_p, segment),
            "XShmDetach": (c_int, c_void_p, segment),
            "XShmPutImage": (c_int, c_void_p, c_ulong, c_void_p, image, *[c_int] * 7),
            "XCreateGC": (c_void_p, c_void_p, c_ulong, c_ulong, c_void_p),
            "XFreeGC": (c_int, c_void_p, c_void_p),
            "XDestroyImage": (c_int, image),
            "XFlush": (c_int, c_void_p),
            "shmget": (c_int, c_int, c_size_t, c_int),
            "shmat": (c_void_p, c_int, c_void_p, c_int),
            "shmctl": (c_int, c_int, c_int, c_void_p),
            "shmdt": (c_int, c_void_p),
        },
    )


class _ShmImage:
    def __init__(self, x11: X11, visual: tuple[int, int], size: Size) -> None:
        library, segment = _library(), _Segment(read_only=1)
        self._x11, self._segment, self._attached = x11, segment, False
        self.handle = library.XShmCreateImage(x11.display, *visual, Z_PIXMAP, None, segment, *size)
        if not self.handle:
            raise DeviceLostError("the X server's pixel format cannot be shared")
        found = self.handle.contents
        if found.is_bgrx:
            segment.id = library.shmget(0, found.stride * size[1], _CREATE_PRIVATE)
            if segment.id >= 0 and (address := library.shmat(segment.id, None, 0)) != _NO_ADDRESS:
                found.data = segment.address = address
                self._attached = x11.permits(lambda: library.XShmAttach(x11.display, segment))
            library.shmctl(segment.id, _REMOVE, None)  # it goes when both sides have let go of it
        if not self._attached:
            self.free()
            raise DeviceLostError("memory cannot be shared with the X server")
        self.image: Image = found.pixels()

    def free(self) -> None:
        library = _library()
        if self._attached and not self._x11.lost:
            library.XShmDetach(self._x11.display, self._segment)
        if self._segment.address:
            library.shmdt(self._segment.address)
        library.XDestroyImage(self.handle)


class X11Pixels:
    """While `overlaps()`, `show` does not wait for the server, and the next picture gets another buffer."""

    def __init__(self, x11: X11, window: int, size: Size, overlaps: Callable[[], bool]) -> None:
        self._library = _library()
        self._x11, self._window, self._overlaps = x11, window, overlaps
        visual = x11.visual(window)
        if visual is None or not self._library.XShmQueryExtension(x11.display):
            raise BackendUnavailableError("the X server shares no memory")
        self._visual = visual
        self._buffers = [_ShmImage(x11, visual, size)]  # the one last drawn in comes first
        self._context = self._library.XCreateGC(x11.display, window, 0, None)
        self._intact = False
        self._being_copied = False

    def invalidate(self) -> None:
        self._intact = False

    def acquire(self, size: Size) -> tuple[Image, bool]:
        intact, self._intact = self._intact, False
        if self._buffers[0].image.shape[1::-1] != size:
            old, self._buffers, intact = self._buffers, [_ShmImage(self._x11, self._visual, size)], False
            for buffer in old:
                buffer.free()
        elif self._being_copied and self._overlaps():
            if len(self._buffers) == 1:
                self._buffers.append(_ShmImage(self._x11, self._visual, size))
            self._buffers.reverse()
            intact = False
        else:
            self._wait_for_server()
        return self._buffers[0].image, intact

    def show(self, areas: list[Rect]) -> None:
        self._wait_for_server()
        if self._x11.lost:
            raise DeviceLostError("the connection to the X server is lost")
        target = (self._x11.display, self._window, self._context, self._buffers[0].handle)
        for area in areas:
            self._library.XShmPutImage(*target, *area[:2], *area, False)
        self._intact = self._being_copied = True
        if self._overlaps():
            self._library.XFlush(self._x11.display)
        else:
            self._wait_for_server()

    def close(self) -> None:
        while self._buffers:
            self._buffers.pop().free()
        if self._context and not self._x11.lost:
            self._library.XFreeGC(self._x11.display, self._context)
            self._context = None

    def _wait_for_server(self) -> None:
        if self._being_copied:
            self._x11.sync()
            self._being_copied = False
