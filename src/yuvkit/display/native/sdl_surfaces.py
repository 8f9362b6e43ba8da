"""What SDL gives a back end to draw on: a window's own memory, or an OpenGL context."""

import ctypes
import sys
from collections.abc import Callable

import numpy as np

from yuvkit.backends.interface import GLApi, Image
from yuvkit.display.native import desktop, sdl
from yuvkit.errors import BackendUnavailableError, DeviceLostError
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.rects import intersect

_BGRA_FORMATS = (sdl.XRGB8888, sdl.ARGB8888) if sys.byteorder == "little" else ()

# SDL_GLattr
_RED_BITS, _GREEN_BITS, _BLUE_BITS, _DEPTH_BITS = 0, 1, 2, 6
_MAJOR_VERSION, _MINOR_VERSION, _FLAGS, _PROFILE = 17, 18, 20, 21
_CORE, _ES, _FORWARD_COMPATIBLE = 1, 4, 2

_VERSIONS = {
    "gles3": {_PROFILE: _ES, _MAJOR_VERSION: 3, _MINOR_VERSION: 0},
    "gles2": {_PROFILE: _ES, _MAJOR_VERSION: 2, _MINOR_VERSION: 0},
    "gl": {_PROFILE: _CORE, _MAJOR_VERSION: 3, _MINOR_VERSION: 3, _FLAGS: _FORWARD_COMPATIBLE},
}


class SdlPixels:
    """After a resize the last picture stays readable until the next `acquire`, in which SDL frees it."""

    def __init__(self, window: int) -> None:
        self._sdl = sdl.library()
        self._window = window
        self._layout: tuple[int, ...] = ()
        self._image: Image = np.empty((0, 0, 4), np.uint8)
        self._direct = True  # the image is the window's memory, not a stand-in to be converted
        self._intact = False

    def invalidate(self) -> None:
        self._intact = False

    def acquire(self, size: Size) -> tuple[Image, bool]:
        found = self._sdl.SDL_GetWindowSurface(self._window)
        if not found:
            raise DeviceLostError(f"the window has no memory to draw in: {sdl.last_error()}")
        surface = found.contents
        layout = (surface.pixels, surface.width, surface.height, surface.pitch, surface.format[0], *size)
        if layout != self._layout:
            self._layout, self._intact = layout, False
            address, width, height, pitch, format = layout[:5]
            self._direct = format in _BGRA_FORMATS and (width, height) == size
            if self._direct:
                memory = (ctypes.c_uint8 * (pitch * height)).from_address(address)
                self._image = np.ndarray((height, width, 4), np.uint8, memory, strides=(pitch, 4, 1))
            else:  # a 16-bit or 30-bit screen, or a window that was made afresh in mid-frame
                self._image = np.empty((size[1], size[0], 4), np.uint8)
        intact, self._intact = self._intact, False
        return self._image, intact

    def show(self, areas: list[Rect]) -> None:
        address, width, height, pitch, format = self._layout[:5]
        if not self._direct:
            image = self._image
            shared = (0, 0, min(width, image.shape[1]), min(height, image.shape[0]))
            source = (sdl.XRGB8888, image.ctypes.data, image.strides[0])
            self._sdl.SDL_ConvertPixels(*shared[2:], *source, format, address, pitch)
            areas = [inside for area in areas if (inside := intersect(area, shared))]
        if areas:
            rects = (ctypes.c_int * (4 * len(areas)))(*[n for area in areas for n in area])
            # It fails if the window has just been resized, and the redraw for that is on its way.
            self._intact = self._sdl.SDL_UpdateWindowSurfaceRects(self._window, rects, len(areas)) == 0
        else:
            self._intact = True

    def close(self) -> None:
        """The memory goes with the window."""
        self._layout, self._image = (), np.empty((0, 0, 4), np.uint8)


def request_gl(api: GLApi) -> None:
    """Describe the window and context that SDL is to make next."""
    library = sdl.library()
    library.SDL_GL_ResetAttributes()
    bits = {_RED_BITS: 8, _GREEN_BITS: 8, _BLUE_BITS: 8, _DEPTH_BITS: 0}
    for attribute, value in (bits | _VERSIONS[api]).items():
        library.SDL_GL_SetAttribute(attribute, value)


class SdlContext:
    def __init__(self, window: int, api: GLApi, vsync: bool) -> None:
        self._sdl = sdl.library()
        self._window = window
        self._release()
        self._context = self._sdl.SDL_GL_CreateContext(window)
        if not self._context:
            raise BackendUnavailableError(f"the window cannot have a {api} context: {sdl.last_error()}")
        self._sdl.SDL_GL_SetSwapInterval(int(vsync))
        self._current = self._find_current_getter()

    def make_current(self) -> None:
        # SDL skips the call if it made this context current last, whoever has taken the thread since.
        if self._current() != self._context:
            self._release()
        if self._sdl.SDL_GL_MakeCurrent(self._window, self._context) < 0:
            raise DeviceLostError(f"the window's GL context cannot be made current: {sdl.last_error()}")
        if desktop.lost():  # the driver now has nonsense for the window's size
            raise DeviceLostError(desktop.LOST)

    def address_of(self, function: str) -> int:
        return self._sdl.SDL_GL_GetProcAddress(function.encode()) or 0

    def swap(self) -> None:
        self._sdl.SDL_GL_SwapWindow(self._window)

    def close(self) -> None:
        context, self._context = self._context, None
        if context:
            self._sdl.SDL_GL_DeleteContext(context)

    def _release(self) -> None:
        self._sdl.SDL_GL_MakeCurrent(None, None)

    def _find_current_getter(self) -> Callable[[], int | None]:
        """The platform's own function for the current context, known by its naming ours."""
        for name in ("glXGetCurrentContext", "eglGetCurrentContext", "wglGetCurrentContext"):
            if address := self.address_of(name):
                getter = ctypes.CFUNCTYPE(ctypes.c_void_p)(address)
                if getter() == self._context:
                    return getter
        return lambda: None
