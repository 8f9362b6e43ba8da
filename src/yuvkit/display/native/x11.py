"""What toolkits leave undone on X11: surviving errors and a lost server, density, titles, and embedding."""

import contextlib
import ctypes
import os
import re
import select
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_long, c_ulong, c_void_p
from functools import cache
from typing import Any

import numpy as np

from yuvkit.backends.interface import Image, NativeWindow
from yuvkit.display.native.binding import declare
from yuvkit.display.native.platform_window import WindowState

try:
    from yuvkit._guard import call_past_io_error, io_error_handler

    _HAS_GUARD = True
except ImportError:
    _HAS_GUARD = False

_BAD_ACCESS = 10
_EXPOSURE_MASK = 1 << 15
_INPUT_OUTPUT = 1
_VIEWABLE = 2
_SHAPE_INPUT = 2
Z_PIXMAP = 2


class _Attributes(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("x", "y", "width", "height", "border_width", "depth")),
        *(("visual", c_void_p), ("root", c_ulong)),
        *((name, c_int) for name in ("window_class", "bit_gravity", "win_gravity", "backing_store")),
        *(("backing_planes", c_ulong), ("backing_pixel", c_ulong), ("save_under", c_int)),
        *(("colormap", c_ulong), ("map_installed", c_int), ("map_state", c_int)),
        *(("event_masks", c_long * 3), ("override_redirect", c_int), ("screen", c_void_p)),
    )


class XImage(ctypes.Structure):
    _fields_ = (
        *(("size_offset_and_format", c_int * 4), ("data", c_void_p), ("byte_order", c_int)),
        *(("bitmap_layout_and_depth", c_int * 4), ("stride", c_int), ("bits_per_pixel", c_int)),
        *(("red_mask", c_ulong), ("green_mask", c_ulong), ("blue_mask", c_ulong)),
    )

    @property
    def is_bgrx(self) -> bool:
        layout = (self.byte_order, self.bits_per_pixel, self.red_mask, self.blue_mask)
        return layout == (0, 32, 0xFF0000, 0xFF)

    def pixels(self) -> Image:
        """A view of its memory, if it `is_bgrx`."""
        width, height = self.size_offset_and_format[:2]
        memory = (ctypes.c_uint8 * (self.stride * height)).from_address(self.data)
        return np.ndarray((height, width, 4), np.uint8, memory, strides=(self.stride, 4, 1))


_ErrorFilter = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
_IoErrorHandler = ctypes.CFUNCTYPE(c_int, c_void_p)
_ExitHandler = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
_drop_error = _ErrorFilter(lambda display, error, wire: 0)
_ours: dict[int, "X11"] = {}  # by Display*


@cache
def _xlib() -> ctypes.CDLL:
    return declare(
        ctypes.CDLL("libX11.so.6"),
        {
            "XChangeProperty": (c_int, c_void_p, *[c_ulong] * 3, c_int, c_int, c_char_p, c_int),
            "XConnectionNumber": (c_int, c_void_p),
            "XDestroyImage": (c_int, POINTER(XImage)),
            "XESetWireToError": (c_void_p, c_void_p, c_int, c_void_p),
            "XGetImage": (POINTER(XImage), c_void_p, c_ulong, *[c_int] * 4, c_ulong, c_int),
            "XGetWindowAttributes": (c_int, c_void_p, c_ulong, POINTER(_Attributes)),
            "XInternAtom": (c_ulong, c_void_p, c_char_p, c_int),
            "XLowerWindow": (c_int, c_void_p, c_ulong),
            "XMapWindow": (c_int, c_void_p, c_ulong),
            "XOpenDisplay": (c_void_p, c_char_p),
            "XPending": (c_int, c_void_p),
            "XQueryExtension": (c_int, c_void_p, c_char_p, *[POINTER(c_int)] * 3),
            "XReparentWindow": (c_int, c_void_p, c_ulong, c_ulong, c_int, c_int),
            "XResourceManagerString": (c_char_p, c_void_p),
            "XSelectInput": (c_int, c_void_p, c_ulong, c_long),
            "XSetIOErrorHandler": (_IoErrorHandler, c_void_p),
            "XSync": (c_int, c_void_p, c_int),
            "XVisualIDFromVisual": (c_ulong, c_void_p),
        },
    )


@cache
def _handle_io_errors() -> object:
    """There is one handler for the process, so other toolkits' connections go on to the one before ours."""
    previous: Callable[[int], int]
    handler = _IoErrorHandler(lambda display: 0 if display in _ours else previous(display))
    address = _address(handler)
    previous = _xlib().XSetIOErrorHandler(io_error_handler(address) if _HAS_GUARD else address)
    return handler  # which the cache keeps alive


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


def open_display() -> int:
    """A new connection to the server in DISPLAY, or zero."""
    return _xlib().XOpenDisplay(None) or 0


class X11:
    """An Xlib connection that no other code in the process handles errors for.

    Once it is `lost`, leave it alone: Xlib crashes when its buffer of unsent requests is full.
    """

    def __init__(self, display: int) -> None:
        self.display = display
        self.lost = False
        self._xlib = _xlib()
        # Xlib ends the process on an error, and any request about a window that its host has just destroyed
        # is one. Unlike an error handler, these filters touch no other toolkit's connection. SDL must still
        # see BadAccess, which tells it that the server is remote and cannot share memory.
        for code in range(1, 256):
            if code != _BAD_ACCESS:
                self._xlib.XESetWireToError(display, code, _drop_error)
        _ours[display] = self
        _handle_io_errors()
        # From libX11 1.7 on. Older ones exit when a handler returns.
        if hasattr(self._xlib, "XSetIOErrorExitHandler"):
            self._instead_of_exit = _ExitHandler(self._note_loss)
            self._xlib.XSetIOErrorExitHandler(c_void_p(display), self._instead_of_exit, None)

        dpi = re.search(rb"^Xft\.dpi:\s*(\d+\.?\d*)", self._xlib.XResourceManagerString(display) or b"", re.M)
        self.density = min(max(float(dpi[1]) / 96, 1.0), 8.0) if dpi else 1.0
        # XWayland has had an extension of its own only since version 23.1.
        self.xwayland = self._has_extension(b"XWAYLAND") or bool(os.getenv("WAYLAND_DISPLAY"))

        # SDL's own wake-up goes through the server, so a producer could be kept waiting by it.
        self._wake_reader, self._wake_writer = os.pipe()
        os.set_blocking(self._wake_writer, False)
        self._poll = select.poll()
        for descriptor in (self._wake_reader, self._xlib.XConnectionNumber(display)):
            self._poll.register(descriptor, select.POLLIN)

    def guarded(self, function: Any) -> Callable[..., int]:
        """A ctypes function that cannot cope with losing the connection, made to give zero then."""
        address, is_int = _address(function), function.restype is c_int

        def call(*arguments: Any) -> int:
            if self.lost or not _HAS_GUARD:
                return 0 if self.lost else function(*arguments) or 0
            result = call_past_io_error(address, *[n if type(n) is int else _address(n) for n in arguments])
            self.lost |= result is None
            return c_int(result or 0).value if is_int else result or 0

        return call

    def pending(self) -> bool:
        """Whether events have come. Asking is also what finds a connection lost."""
        return not self.lost and bool(self._xlib.XPending(self.display))

    def wait(self, seconds: float) -> None:
        """Until the server sends something, `wake` is called or the time is up."""
        if self._wake_reader in dict(self._poll.poll(1000 * seconds)):
            os.read(self._wake_reader, 1 << 16)

    def wake(self) -> None:
        with contextlib.suppress(BlockingIOError):  # the pipe is full of earlier calls
            os.write(self._wake_writer, b"!")

    def state(self, window: int) -> WindowState | None:
        """None if there is no such window to draw in."""
        found = self._attributes(window)
        if found is None or found.window_class != _INPUT_OUTPUT:
            return None
        return WindowState((found.width, found.height), found.map_state == _VIEWABLE)

    def visual(self, window: int) -> tuple[int, int] | None:
        """The window's Visual*, and its depth."""
        found = self._attributes(window)
        return None if found is None else (found.visual, found.depth)

    def native_window(self, window: int) -> NativeWindow:
        visual = self.visual(window)
        number = self._xlib.XVisualIDFromVisual(visual[0]) if visual else 0
        return NativeWindow("x11", window, self.display, number, composited=self.xwayland)

    def screenshot(self, window: int) -> Image | None:
        """RGB as the server holds it. None unless the window is all on a screen of 8 bits a channel."""
        state = self.state(window)
        found = state and self._xlib.XGetImage(self.display, window, 0, 0, *state.size, 0xFFFFFFFF, Z_PIXMAP)
        if not found:
            return None
        rgb: Image | None = found.contents.pixels()[..., [2, 1, 0]] if found.contents.is_bgrx else None
        self._xlib.XDestroyImage(found)
        return rgb

    def permits(self, request: Callable[[], object]) -> bool:
        """Make a request, and say whether the server let it through without BadAccess."""
        refusals = []

        def note(display: int, error: int, wire: int) -> int:
            refusals.append(error)
            return 0

        noting = _ErrorFilter(note)
        usual = self._xlib.XESetWireToError(self.display, _BAD_ACCESS, noting)
        try:
            request()
            self.sync()
        finally:
            self._xlib.XESetWireToError(self.display, _BAD_ACCESS, usual)
        return not refusals

    def set_title(self, window: int, title: bytes) -> None:
        """SDL goes through the locale: it sets no title in some, and one that tools cannot read in others."""
        plain = b"STRING" if title.isascii() else b"UTF8_STRING"
        for names in ((b"WM_NAME", plain), (b"_NET_WM_NAME", b"UTF8_STRING")):
            atoms = (self._xlib.XInternAtom(self.display, name, 0) for name in names)
            self._xlib.XChangeProperty(self.display, window, *atoms, 8, 0, title, len(title))
        self.sync()

    def embed(self, window: int, host: int) -> None:
        """Show one of SDL's hidden windows inside `host`, below its children and transparent to input."""
        # Not told that it is mapped, SDL will not wait for ever to see it unmapped after the host has gone.
        self._xlib.XSelectInput(self.display, window, _EXPOSURE_MASK)
        shape = (None, c_void_p, c_ulong, c_int, c_int, c_int, c_void_p, c_int, c_int, c_int)
        extensions = declare(ctypes.CDLL("libXext.so.6"), {"XShapeCombineRectangles": shape})
        extensions.XShapeCombineRectangles(self.display, window, _SHAPE_INPUT, 0, 0, None, 0, 0, 0)
        self._xlib.XReparentWindow(self.display, window, host, 0, 0)
        self._xlib.XLowerWindow(self.display, window)
        self._xlib.XMapWindow(self.display, window)
        self.sync()

    def sync(self) -> None:
        """Wait until the server has done all that was asked."""
        if not self.lost:
            self._xlib.XSync(self.display, 0)

    def _attributes(self, window: int) -> _Attributes | None:
        found = _Attributes()
        return (
            found if not self.lost and self._xlib.XGetWindowAttributes(self.display, window, found) else None
        )

    def _has_extension(self, name: bytes) -> bool:
        return bool(self._xlib.XQueryExtension(self.display, name, c_int(), c_int(), c_int()))

    def _note_loss(self, display: int, unused: int) -> None:
        self.lost = True
