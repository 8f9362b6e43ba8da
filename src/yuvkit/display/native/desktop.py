"""The process's connection to the display: starting SDL, reading its events, and sleeping until one comes."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from yuvkit.display.native import sdl
from yuvkit.display.native.sdl_video import start_video
from yuvkit.display.native.x11 import X11
from yuvkit.errors import DisplayError
from yuvkit.picture.pixel_format import Size
from yuvkit.signals import signals_deferred

_T = TypeVar("_T")

LOST = "the connection to the display server is lost"
_TALK_TO_THE_SERVER = (
    *("CreateWindow", "DestroyWindow", "ShowWindow", "HideWindow", "RestoreWindow", "PumpEvents"),
    *("SetWindowSize", "SetWindowPosition", "SetWindowFullscreen", "UpdateWindowSurfaceRects"),
    *("GetDisplayUsableBounds", "StartTextInput", "GL_CreateContext", "GL_DeleteContext", "GL_SwapWindow"),
)
_UNWAKEABLE_SLEEP_S = 0.004
_DRAG_SLEEP_S = 0.03  # on Windows nothing wakes us for the resizes of a drag, so they are looked for


class Listener(Protocol):
    top_level: bool

    def receive(self, raw: sdl.RawEvent) -> None: ...


class Desktop:
    def __init__(self, guest: bool) -> None:
        self.sdl = sdl.library()
        self.driver = start_video(guest)
        self.listeners: dict[int, Listener] = {}  # by SDL's window number
        self.x11 = self._connect_x11() if self.driver == "x11" else None
        self.wayland_display = 0  # known from the first window on
        self.composited = self.x11.xwayland if self.x11 else self.driver == "wayland"
        self._events = (sdl.RawEvent * 32)()
        self._woken = threading.Event()
        self._thread: Any = None  # on Windows, the `WindowThread`, from the first top-level window on
        # Elsewhere SDL has no window surface of its own, and makes one from a texture.
        if self.driver in ("x11", "windows"):
            sdl.set_hints(FRAMEBUFFER_ACCELERATION="0")
        self.sdl.SDL_StopTextInput()  # or an input method would swallow key presses
        for unwanted in (sdl.DROP_FILE, sdl.DROP_TEXT):  # these hold memory that their reader must free
            self.sdl.SDL_EventState(unwanted, 0)

    @property
    def lost(self) -> bool:
        """Once this is true, SDL must not be asked to do anything: it would crash or wait for ever."""
        if self.x11:
            return self.x11.lost
        if sys.platform == "linux" and self.wayland_display:
            from yuvkit.display.native.wayland import is_lost

            return is_lost(self.wayland_display)
        return False

    def check_connection(self) -> None:
        if self.x11:
            self.x11.sync()
        if self.lost:
            raise DisplayError(f"{LOST}; this process can open no more windows")

    def add(self, window: int, listener: Listener) -> None:
        self.listeners[self.sdl.SDL_GetWindowID(window)] = listener
        if self.driver == "wayland":
            self.wayland_display = sdl.system_handles(window)[0]

    def destroy(self, window: int) -> None:
        del self.listeners[self.sdl.SDL_GetWindowID(window)]
        if not self.lost:
            self.sdl.SDL_DestroyWindow(window)
        if self.x11:
            self.x11.sync()

    def for_top_level(self, change: Callable[[], _T]) -> _T:
        """Make, change or destroy a top-level window, on the thread that owns those."""
        with signals_deferred:
            if sys.platform == "win32" and self._thread is None:
                from yuvkit.display.native.win32_thread import WindowThread

                self._thread = WindowThread(self._woken.set)
            result: _T = self._thread.call(change) if self._thread else change()
        return result

    @property
    def scale(self) -> float:
        """SDL's window units per logical pixel. It accounts for density itself, except on X11."""
        return self.x11.density if self.x11 else 1.0

    def usable_size(self) -> Size | None:
        """The main screen less its panels, in logical pixels."""
        bounds = (ctypes.c_int * 4)()
        if self.sdl.SDL_GetDisplayUsableBounds(0, bounds) < 0 or min(bounds[2:]) < 1:
            return None
        return int(bounds[2] / self.scale), int(bounds[3] / self.scale)

    def pump(self) -> None:
        # On Windows the caller's messages are the host's, and top-level windows have a thread of their own.
        if self.driver != "windows" and not self.lost:
            self.sdl.SDL_PumpEvents()
        events = self._events
        while (count := self.sdl.SDL_PeepEvents(events, len(events), sdl.GET_EVENT, 0, sdl.LAST_EVENT)) > 0:
            for raw in events[:count]:
                if raw.type == sdl.QUIT:
                    for listener in self.listeners.values():
                        listener.receive(raw)
                elif raw.window.window in self.listeners:
                    self.listeners[raw.window.window].receive(raw)
        if self._thread:
            self._thread.flush()

    def wait(self, seconds: float) -> None:
        if self.x11:
            with signals_deferred:  # Xlib may call back, and an exception would be lost there
                pending = self.x11.pending()
            if not pending:
                self.x11.wait(seconds)
        elif self.driver == "windows":
            alone = all(listener.top_level for listener in self.listeners.values())
            self._woken.wait(min(seconds, _DRAG_SLEEP_S if alone else _UNWAKEABLE_SLEEP_S))
            self._woken.clear()
        elif seconds >= 0.001 and not self.lost:
            self.sdl.SDL_WaitEventTimeout(None, int(1000 * seconds))
        else:
            time.sleep(min(seconds, _UNWAKEABLE_SLEEP_S))

    def wake(self) -> None:
        if self.x11:
            self.x11.wake()
        elif self.driver == "windows":
            self._woken.set()
        else:
            self.sdl.SDL_PushEvent(ctypes.byref(sdl.RawEvent(type=sdl.USER_EVENT)))

    def _connect_x11(self) -> X11:
        """SDL reveals its connection only through a window."""
        window = self.sdl.SDL_CreateWindow(b"", 0, 0, 1, 1, sdl.HIDDEN)
        if not window:
            raise DisplayError(f"cannot open a window: {sdl.last_error()}")
        display, _ = sdl.system_handles(window)
        self.sdl.SDL_DestroyWindow(window)
        x11 = X11(display)
        for name in _TALK_TO_THE_SERVER:
            setattr(self.sdl, f"SDL_{name}", x11.guarded(getattr(self.sdl, f"SDL_{name}")))
        return x11


_desktop: Desktop | None = None


def connect(guest: bool = False) -> Desktop:
    """The desktop, which stays connected until the process ends. A `guest` lives in another toolkit."""
    global _desktop
    if _desktop is None:
        with signals_deferred:
            _desktop = Desktop(guest)
    _desktop.check_connection()
    return _desktop


def connected() -> bool:
    return _desktop is not None


def check_connection() -> None:
    if _desktop is not None:
        _desktop.check_connection()


def lost() -> bool:
    return _desktop is not None and _desktop.lost


# A window attached to an NSView never starts SDL, so the loop's three calls do without it.


def pump() -> None:
    if _desktop is not None:
        _desktop.pump()


def wait(seconds: float) -> None:
    """Sleep until there may be an event, `wake` is called, or the time is up."""
    if _desktop is not None:
        _desktop.wait(seconds)
    else:
        time.sleep(min(seconds, _UNWAKEABLE_SLEEP_S))


def wake() -> None:
    """For any thread."""
    if _desktop is not None:
        _desktop.wake()
