"""Panes inside another toolkit's window.

Each is a child window of our own that fills the host and lets input through. Drawing on the host's own
window would mean sharing it with its painting, and SDL would take over its messages.
"""

import ctypes
import sys
from abc import abstractmethod
from typing import Any

from yuvkit.display.events import Event
from yuvkit.display.native import desktop, sdl
from yuvkit.display.native.pane import Pane
from yuvkit.display.native.sdl_pane import SdlPane
from yuvkit.display.native.x11 import WindowState
from yuvkit.errors import BackendUnavailableError, DisplayError
from yuvkit.options import integer


def child_of(handle: Any) -> Pane:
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


class SdlChild(SdlPane):
    def __init__(self, host: int, kind: str) -> None:
        super().__init__(desktop.connect(guest=True))
        self._host = host
        if not self.exists():
            raise DisplayError(
                f"{host:#x} is not {kind}; pass the handle of one that exists, and let its toolkit create "
                "it first (in Tk: widget.update(), then widget.winfo_id())"
            )
        self.follow()
        self.events.clear()

    @abstractmethod
    def _host_state(self) -> WindowState | None: ...

    @abstractmethod
    def _host_density(self) -> float: ...

    @abstractmethod
    def _fill_host(self) -> None:
        """Resize the child to `pixel_size`."""

    def follow(self) -> None:
        state, before = self._host_state(), self.pixel_size
        if state is None:
            self.visible = False
            self.events.append(Event(type="close"))
            return
        self._measured(state.size, self._host_density(), state.viewable)
        if self._window and self.pixel_size != before:
            self._fill_host()

    def exists(self) -> bool:
        return self._host_state() is not None

    def _create(self, flags: int) -> int | None:
        if not self.exists():
            raise BackendUnavailableError("the host's window has been destroyed")
        flags |= sdl.BORDERLESS | sdl.RESIZABLE
        window: int | None = self._sdl.SDL_CreateWindow(b"", 0, 0, *self.pixel_size, flags)
        return window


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
