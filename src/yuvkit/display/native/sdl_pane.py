"""A pane that is an SDL window, and the three ways in which a back end can open it."""

import sys
from abc import abstractmethod
from contextlib import suppress
from typing import Protocol

from yuvkit.backends.interface import GLApi, GLContext, NativeWindow, PixelSurface
from yuvkit.display.native import sdl
from yuvkit.display.native.desktop import Desktop
from yuvkit.display.native.pane import Pane
from yuvkit.display.native.pixels import SdlPixels
from yuvkit.errors import BackendError, BackendUnavailableError


class _Pixels(PixelSurface, Protocol):
    def spoil(self) -> None:
        """The screen has lost the picture, so the next one must be shown whole."""


class SdlPane(Pane):
    owns_queue = False

    def __init__(self, desktop: Desktop) -> None:
        super().__init__()
        self._desktop = desktop
        self._sdl = desktop.sdl
        self._window = 0
        self._metal_view = 0
        self._pixels: _Pixels | None = None
        self._revealed = False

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
        if driver == "windows":
            return NativeWindow("windows", first, exists=self.exists)
        if driver == "cocoa":
            from yuvkit.display.native.cocoa import content_view

            # wgpu draws in the layer of the view's first subview. This one's follows size and density.
            self._metal_view = self._sdl.SDL_Metal_CreateView(self._window)
            return NativeWindow("cocoa", content_view(first))
        return NativeWindow("x11" if driver == "x11" else "wayland", second, first, exists=self.exists)

    def open_gl(self, api: GLApi, vsync: bool) -> GLContext:
        from yuvkit.display.native.gl_context import SdlContext, ask_for

        self.destroy()  # SDL picks its GL library when the first GL window opens
        ask_for(api)
        self._renew(sdl.OPENGL)
        self.resizes_late = True  # EGL allows that, and Mesa does it
        return SdlContext(self._window, api, vsync)

    def open_pixels(self) -> PixelSurface:
        self.destroy()
        self._sdl.SDL_GL_ResetAttributes()  # where the surface is a texture, SDL chooses its own GL
        self._renew(0)
        self._pixels = self._best_pixels()
        return self._pixels

    def reveal(self) -> None:
        self._revealed = True
        self._show()

    def receive(self, raw: sdl.RawEvent) -> None:
        if raw.type == sdl.WINDOW_EVENT and raw.window.kind in (sdl.EXPOSED, sdl.SHOWN, sdl.RESTORED):
            self.stale = True
            if self._pixels is not None:
                self._pixels.spoil()

    def destroy(self) -> None:
        window, self._window, self._pixels = self._window, 0, None
        if window:
            del self._desktop.listeners[self._sdl.SDL_GetWindowID(window)]
            if self._metal_view:
                self._sdl.SDL_Metal_DestroyView(self._metal_view)
                self._metal_view = 0
            self._sdl.SDL_DestroyWindow(window)
            if self._desktop.x11:
                self._desktop.x11.sync()

    def _best_pixels(self) -> _Pixels:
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
        window = self._create(flags | sdl.HIDDEN | sdl.ALLOW_HIGHDPI)
        if not window:
            raise BackendUnavailableError(f"cannot make a window for it: {sdl.last_error()}")
        self._window, self.resizes_late = window, False
        self._desktop.listeners[self._sdl.SDL_GetWindowID(window)] = self
        if self._revealed:
            self._show()
