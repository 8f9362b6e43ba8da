"""What SDL leaves undone on X11: density, titles, windows that others destroy, and living inside a host."""

import contextlib
import ctypes
import os
import re
import select
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_long, c_ulong, c_void_p
from typing import NamedTuple

from yuvkit.display.native.binding import declare
from yuvkit.picture.pixel_format import Size

_BAD_ACCESS = 10
_EXPOSURE_MASK = 1 << 15
_INPUT_OUTPUT = 1
_VIEWABLE = 2
_SHAPE_INPUT = 2


class _Attributes(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("x", "y", "width", "height", "border_width", "depth")),
        *(("visual", c_void_p), ("root", c_ulong)),
        *((name, c_int) for name in ("window_class", "bit_gravity", "win_gravity", "backing_store")),
        *(("backing_planes", c_ulong), ("backing_pixel", c_ulong), ("save_under", c_int)),
        *(("colormap", c_ulong), ("map_installed", c_int), ("map_state", c_int)),
        *(("event_masks", c_long * 3), ("override_redirect", c_int), ("screen", c_void_p)),
    )


class WindowState(NamedTuple):
    size: Size
    viewable: bool


_ErrorFilter = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
_drop_error = _ErrorFilter(lambda display, error, wire: 0)


class X11:
    """SDL's own connection to the server."""

    def __init__(self, display: int) -> None:
        self.display = display
        self._xlib = declare(
            ctypes.CDLL("libX11.so.6"),
            {
                "XChangeProperty": (c_int, c_void_p, *[c_ulong] * 3, c_int, c_int, c_char_p, c_int),
                "XConnectionNumber": (c_int, c_void_p),
                "XESetWireToError": (c_void_p, c_void_p, c_int, c_void_p),
                "XGetWindowAttributes": (c_int, c_void_p, c_ulong, ctypes.POINTER(_Attributes)),
                "XInternAtom": (c_ulong, c_void_p, c_char_p, c_int),
                "XLowerWindow": (c_int, c_void_p, c_ulong),
                "XMapWindow": (c_int, c_void_p, c_ulong),
                "XPending": (c_int, c_void_p),
                "XReparentWindow": (c_int, c_void_p, c_ulong, c_ulong, c_int, c_int),
                "XResourceManagerString": (c_char_p, c_void_p),
                "XSelectInput": (c_int, c_void_p, c_ulong, c_long),
                "XSync": (c_int, c_void_p, c_int),
            },
        )
        # Xlib ends the process on an error, and any request about a window that its host has just destroyed
        # is one. Unlike an error handler, these filters touch no other toolkit's connection. SDL must still
        # see BadAccess, which tells it that the server is remote and cannot share memory.
        for code in range(1, 256):
            if code != _BAD_ACCESS:
                self._xlib.XESetWireToError(display, code, _drop_error)

        dpi = re.search(rb"^Xft\.dpi:\s*(\d+\.?\d*)", self._xlib.XResourceManagerString(display) or b"", re.M)
        self.density = min(max(float(dpi[1]) / 96, 1.0), 8.0) if dpi else 1.0

        # SDL's own wake-up goes through the server, so a producer could be kept waiting by it.
        self._bell, self._bell_pull = os.pipe()
        os.set_blocking(self._bell_pull, False)
        self._poll = select.poll()
        for descriptor in (self._bell, self._xlib.XConnectionNumber(display)):
            self._poll.register(descriptor, select.POLLIN)

    def wait(self, seconds: float) -> None:
        if not self._xlib.XPending(self.display) and self._bell in dict(self._poll.poll(1000 * seconds)):
            os.read(self._bell, 1 << 16)

    def wake(self) -> None:
        with contextlib.suppress(BlockingIOError):  # it is ringing already
            os.write(self._bell_pull, b"!")

    def state(self, window: int) -> WindowState | None:
        """None if there is no such window to draw in."""
        found = _Attributes()
        if (
            self._xlib.XGetWindowAttributes(self.display, window, found)
            and found.window_class == _INPUT_OUTPUT
        ):
            return WindowState((found.width, found.height), found.map_state == _VIEWABLE)
        return None

    def visual(self, window: int) -> tuple[int, int] | None:
        """The window's Visual*, and its depth."""
        found = _Attributes()
        return (
            (found.visual, found.depth)
            if self._xlib.XGetWindowAttributes(self.display, window, found)
            else None
        )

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
        self._xlib.XSync(self.display, 0)
