"""A child view inside an NSView, through the Objective-C runtime.

SDL stays out of it: it would make itself the delegate of the host's window and application.
"""

import ctypes
import platform
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_double, c_ulong, c_void_p
from functools import cache
from typing import Any

from yuvkit.backends.interface import GLApi, GLContext, NativeWindow, PixelSurface
from yuvkit.display.events import Event
from yuvkit.display.native.binding import declare
from yuvkit.display.native.platform_window import PlatformWindow
from yuvkit.errors import BackendUnavailableError, DisplayError

_FILL_SUPERVIEW = 2 | 16  # NSViewWidthSizable | NSViewHeightSizable
_BELOW = -1  # NSWindowBelow
_ONLY_METAL = "inside an NSView only metal can draw; use that, or yuvkit.qt.VideoWidget"


class _NSRect(ctypes.Structure):
    _fields_ = tuple((name, c_double) for name in ("x", "y", "width", "height"))


@cache
def _runtime() -> ctypes.CDLL:
    for framework in ("AppKit", "QuartzCore"):
        ctypes.CDLL(f"/System/Library/Frameworks/{framework}.framework/{framework}")
    lookups = {"objc_getClass": (c_void_p, c_char_p), "sel_registerName": (c_void_p, c_char_p)}
    return declare(ctypes.CDLL("/usr/lib/libobjc.A.dylib"), lookups)


def _send(receiver: int | None, selector: str, *arguments: Any, result: Any = c_void_p) -> Any:
    """Arguments are ctypes values, since each message must be called with its exact C signature."""
    runtime = _runtime()
    entry = "objc_msgSend_stret" if result is _NSRect and platform.machine() == "x86_64" else "objc_msgSend"
    signature = ctypes.CFUNCTYPE(result, c_void_p, c_void_p, *map(type, arguments))
    return signature((entry, runtime))(receiver, runtime.sel_registerName(selector.encode()), *arguments)


def _class(name: str) -> int:
    found: int = _runtime().objc_getClass(name.encode())
    return found


def _items(array: int | None) -> Iterator[int]:
    for index in range(_send(array, "count", result=c_ulong)):
        yield _send(array, "objectAtIndex:", c_ulong(index))


def content_view(window: int) -> int:
    view: int = _send(window, "contentView")
    return view


def _is_view_in_a_window(handle: int) -> bool:
    """Found by search, since sending a message to a wrong address would crash."""
    application = c_void_p.in_dll(ctypes.CDLL(None), "NSApp").value
    views = [content_view(window) for window in _items(_send(application, "windows"))]
    while views:
        if (view := views.pop()) == handle:
            return True
        views += _items(_send(view, "subviews"))
    return False


def _add_subview(parent: int) -> int:
    """A plain view that fills `parent` below its other subviews, and passes input up to it."""
    view: int = _send(
        _send(_class("NSView"), "alloc"), "initWithFrame:", _send(parent, "bounds", result=_NSRect)
    )
    _send(view, "setAutoresizingMask:", c_ulong(_FILL_SUPERVIEW), result=None)
    place = (c_void_p(view), ctypes.c_long(_BELOW), c_void_p())
    _send(parent, "addSubview:positioned:relativeTo:", *place, result=None)
    return view


class ViewChild(PlatformWindow):
    def __init__(self, host: int) -> None:
        _runtime()
        if not _is_view_in_a_window(host):
            raise DisplayError(f"{host:#x} is not an NSView in one of this application's windows")
        super().__init__()
        self._host = _send(host, "retain")
        # wgpu draws in the layer of the first subview of the view that it is given.
        self._holder = _add_subview(host)
        self._view = _add_subview(self._holder)
        self._layer = _send(_class("CAMetalLayer"), "new")
        _send(self._view, "setLayer:", c_void_p(self._layer), result=None)
        _send(self._view, "setWantsLayer:", c_bool(True), result=None)
        self.follow()
        self.events.clear()

    def open_native(self) -> NativeWindow:
        return NativeWindow("cocoa", self._holder)

    def open_gl(self, api: GLApi, vsync: bool) -> GLContext:
        raise BackendUnavailableError(_ONLY_METAL)

    def open_pixels(self) -> PixelSurface:
        raise BackendUnavailableError(_ONLY_METAL)

    def reveal(self) -> None:
        """The view is transparent until it is drawn in, so it is there from the start."""

    def follow(self) -> None:
        window = _send(self._host, "window")
        if not window:
            self.visible = False
            self.events.append(Event(type="close"))
            return
        bounds, density = (
            _send(self._host, "bounds", result=_NSRect),
            _send(window, "backingScaleFactor", result=c_double),
        )
        hidden = _send(self._host, "isHiddenOrHasHiddenAncestor", result=c_bool)
        visible = _send(window, "isVisible", result=c_bool) and not hidden
        self._measured((round(bounds.width * density), round(bounds.height * density)), density, visible)
        if self.damaged:
            _send(self._holder, "setFrame:", bounds, result=None)
            _send(self._layer, "setContentsScale:", c_double(density), result=None)

    def exists(self) -> bool:
        return bool(_send(self._host, "window"))

    def destroy(self) -> None:
        if self._host:
            _send(self._holder, "removeFromSuperview", result=None)
            for ours in (self._layer, self._view, self._holder, self._host):
                _send(ours, "release", result=None)
            self._host = None
