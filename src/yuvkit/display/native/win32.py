"""What SDL leaves undone on Windows: a child window inside an HWND, and screenshots."""

import ctypes
import sys
from ctypes import c_int, c_long, c_uint, c_void_p, wintypes

import numpy as np

from yuvkit.backends.interface import Image
from yuvkit.display.native import sdl
from yuvkit.display.native.binding import declare
from yuvkit.display.native.platform_window import WindowState
from yuvkit.display.native.sdl_window import SdlChild
from yuvkit.picture.pixel_format import Size

assert sys.platform == "win32"

_STYLE = -16
# WS_CHILD | WS_DISABLED | WS_CLIPSIBLINGS. The mouse input of a disabled child goes to its parent.
_CHILD_STYLE = 0x40000000 | 0x08000000 | 0x04000000
_BELOW_SIBLINGS = 1
_SHOW_INACTIVE = 0x10 | 0x20 | 0x40  # SWP_NOACTIVATE | SWP_FRAMECHANGED | SWP_SHOWWINDOW
_REMOVE = 1
_ROOT = 2

_user32 = declare(
    ctypes.WinDLL("user32"),
    {
        "ClientToScreen": (c_int, c_void_p, ctypes.POINTER(wintypes.POINT)),
        "DispatchMessageW": (c_void_p, ctypes.POINTER(wintypes.MSG)),
        "GetAncestor": (c_void_p, c_void_p, c_uint),
        "GetClientRect": (c_int, c_void_p, ctypes.POINTER(wintypes.RECT)),
        "IsIconic": (c_int, c_void_p),
        "IsWindow": (c_int, c_void_p),
        "IsWindowVisible": (c_int, c_void_p),
        "PeekMessageW": (c_int, ctypes.POINTER(wintypes.MSG), c_void_p, c_uint, c_uint, c_uint),
        "SetParent": (c_void_p, c_void_p, c_void_p),
        "SetWindowLongW": (c_long, c_void_p, c_int, c_long),
        "SetWindowPos": (c_int, c_void_p, c_void_p, c_int, c_int, c_int, c_int, c_uint),
    },
)


def screenshot(window: int, size: Size) -> Image | None:
    from PIL import ImageGrab

    corner = wintypes.POINT()
    _user32.ClientToScreen(window, corner)
    try:
        area = (corner.x, corner.y, corner.x + size[0], corner.y + size[1])
        return np.asarray(ImageGrab.grab(area, all_screens=True).convert("RGB"))
    except OSError:  # the session has no desktop, or it is locked
        return None


class Win32Child(SdlChild):
    def __init__(self, host: int) -> None:
        super().__init__(host, "an HWND")

    def follow(self) -> None:
        if self._window:  # the child's own messages only, in case the host's loop is on another thread
            message, child = wintypes.MSG(), sdl.system_handles(self._window)[0]
            while _user32.PeekMessageW(message, child, 0, 0, _REMOVE):
                _user32.DispatchMessageW(message)
        super().follow()

    def _host_state(self) -> WindowState | None:
        host, client = self._host, wintypes.RECT()
        if not (0 < host < 1 << 64 and _user32.IsWindow(host) and _user32.GetClientRect(host, client)):
            return None
        viewable = _user32.IsWindowVisible(host) and not _user32.IsIconic(_user32.GetAncestor(host, _ROOT))
        return WindowState((client.right, client.bottom), bool(viewable))

    def _host_density(self) -> float:
        ask = getattr(_user32, "GetDpiForWindow", None)  # since Windows 10
        return float((ask and ask(c_void_p(self._host))) or 96) / 96

    def _create(self, flags: int) -> int | None:
        # SDL would pin a borderless window's client area to its first size. `_show` drops the border.
        window = super()._create(flags)
        if window:
            self._sdl.SDL_SetWindowBordered(c_void_p(window), 1)
        return window

    def _fill_host(self) -> None:
        child = sdl.system_handles(self._window)[0]
        _user32.SetWindowPos(child, _BELOW_SIBLINGS, 0, 0, *self.pixel_size, _SHOW_INACTIVE)

    def _show(self) -> None:
        child = sdl.system_handles(self._window)[0]
        _user32.SetWindowLongW(child, _STYLE, _CHILD_STYLE)
        _user32.SetParent(child, self._host)
        self._fill_host()
