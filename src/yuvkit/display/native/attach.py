"""Child windows inside another toolkit's window."""

import ctypes
import sys
from typing import Any

from yuvkit.display.native import desktop, sdl
from yuvkit.display.native.platform_window import PlatformWindow, WindowState
from yuvkit.display.native.sdl_window import SdlChild
from yuvkit.errors import DisplayError
from yuvkit.options import integer


def child_of(handle: Any) -> PlatformWindow:
    if isinstance(handle, ctypes.c_void_p):
        handle = handle.value or 0
    handle = integer("the handle", handle)
    if sys.platform == "darwin":
        from yuvkit.display.native.cocoa import ViewChild

        return ViewChild(handle)
    if sys.platform == "win32":
        from yuvkit.display.native.win32 import Win32Child

        return Win32Child(handle)
    return X11Child(handle)


class X11Child(SdlChild):
    def __init__(self, host: int) -> None:
        connection = desktop.connect(guest=True)
        if connection.x11 is None:
            raise DisplayError(
                f"attaching needs X11 or XWayland, and windows here open on {connection.driver}; "
                "set DISPLAY, or use yuvkit.qt.VideoWidget"
            )
        self._x11 = connection.x11
        super().__init__(host, "an X11 window")

    def _host_state(self) -> WindowState | None:
        return self._x11.state(self._host) if 0 < self._host < 1 << 32 else None

    def _host_density(self) -> float:
        return self._x11.density

    def _fill_host(self) -> None:
        self._sdl.SDL_SetWindowSize(self._window, *self.pixel_size)

    def _show(self) -> None:
        self._x11.embed(sdl.system_handles(self._window)[1], self._host)
