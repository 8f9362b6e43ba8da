"""SDL windows, and the three ways in which a back end can open one."""

import sys
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeVar

from yuvkit.backends.interface import GLApi, GLContext, NativeWindow, PixelSurface
from yuvkit.display.events import Event
from yuvkit.display.native import sdl
from yuvkit.display.native.desktop import Desktop, connect
from yuvkit.display.native.platform_window import PlatformWindow, WindowState
from yuvkit.display.native.sdl_surfaces import SdlContext, SdlPixels, request_gl
from yuvkit.errors import BackendError, BackendUnavailableError, DisplayError

_T = TypeVar("_T")


class _WindowPixels(PixelSurface, Protocol):
    def invalidate(self) -> None:
        """The screen has lost the picture, so the next one must be shown whole."""


class SdlWindow(PlatformWindow):
    top_level = False

    def __init__(self, desktop: Desktop) -> None:
        super().__init__()
        self._desktop = desktop
        self._sdl = desktop.sdl
        self._window = 0
        self._metal_view = 0
        self._pixels: _WindowPixels | None = None
        self._revealed = False
        self.on_x11, self.composited = desktop.x11 is not None, desktop.composited

    @abstractmethod
    def _create(self, flags: int) -> int | None:
        """A hidden SDL window with these flags."""

    @abstractmethod
    def _show(self) -> None: ...

    def open_native(self) -> NativeWindow:
        driver = self._desktop.driver
        if driver not in ("x11", "wayland", "windows", "cocoa"):
            raise BackendUnavailableError(f"SDL's {driver} driver has no native window to present to")
        self._renew(sdl.VULKAN if driver == "wayland" else 0)  # or SDL gives the wl_surface to EGL
        first, second = sdl.system_handles(self._window)
        if self._desktop.x11:
            return self._desktop.x11.native_window(second)
        if driver == "windows":
            return NativeWindow("windows", first)
        if driver == "cocoa":
            from yuvkit.display.native.cocoa import content_view

            # wgpu draws in the layer of the view's first subview. This one's follows size and density.
            self._metal_view = self._sdl.SDL_Metal_CreateView(self._window)
            return NativeWindow("cocoa", content_view(first))
        return NativeWindow("wayland", second, first, composited=True)

    def open_gl(self, api: GLApi, vsync: bool) -> GLContext:
        self.destroy()  # SDL picks its GL library when the first GL window opens
        request_gl(api)
        self._renew(sdl.OPENGL)
        return SdlContext(self._window, api, vsync)

    def open_pixels(self) -> PixelSurface:
        self.destroy()
        self._sdl.SDL_GL_ResetAttributes()  # where the surface is a texture, SDL chooses its own GL
        self._renew(0)
        self._pixels = self._best_pixels()
        return self._pixels

    def reveal(self) -> None:
        self._revealed = True
        self._change(self._show)

    def receive(self, raw: sdl.RawEvent) -> None:
        if raw.type == sdl.WINDOW_EVENT and raw.window.kind in (sdl.EXPOSED, sdl.SHOWN, sdl.RESTORED):
            self.damaged = True
            if self._pixels is not None:
                self._pixels.invalidate()

    def destroy(self) -> None:
        window, self._window, self._pixels = self._window, 0, None
        if not window:
            return
        if self._metal_view:
            self._sdl.SDL_Metal_DestroyView(self._metal_view)
            self._metal_view = 0
        self._change(lambda: self._desktop.destroy(window))

    def _change(self, change: Callable[[], _T]) -> _T:
        """Do something to the SDL window, on the thread that owns it."""
        return self._desktop.for_top_level(change) if self.top_level else change()

    def _best_pixels(self) -> _WindowPixels:
        if sys.platform == "linux" and self._desktop.driver == "wayland":
            from yuvkit.display.native.wayland import WaylandPixels

            return WaylandPixels(*sdl.system_handles(self._window))
        if x11 := self._desktop.x11:
            from yuvkit.display.native.x11_pixels import X11Pixels

            with suppress(BackendError):  # a remote server, or one whose pixels must be converted
                return X11Pixels(
                    x11, sdl.system_handles(self._window)[1], self.pixel_size, lambda: self.overlaps
                )
        return SdlPixels(self._window)

    def _renew(self, flags: int) -> None:
        """One graphics API can spoil a window for the next, so each gets a fresh one."""
        self.destroy()
        self._desktop.check_connection()
        self._window = self._change(lambda: self._create_or_raise(flags | sdl.HIDDEN | sdl.ALLOW_HIGHDPI))
        self._desktop.add(self._window, self)
        if self._revealed:
            self._change(self._show)

    def _create_or_raise(self, flags: int) -> int:
        if not (window := self._create(flags)):  # SDL keeps an error for each thread
            raise BackendUnavailableError(f"cannot make a window for it: {sdl.last_error()}")
        return window


class SdlChild(SdlWindow):
    """A child window of our own that fills another toolkit's window and lets input through.

    Drawing on the host's own window would mean sharing it with its painting, and SDL would take over its
    messages.
    """

    def __init__(self, host: int, kind: str) -> None:
        super().__init__(connect(guest=True))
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
