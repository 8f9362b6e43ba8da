"""An OpenGL or OpenGL ES context on an SDL window."""

import ctypes
from collections.abc import Callable

from yuvkit.backends.interface import GLApi
from yuvkit.display.native import desktop, sdl
from yuvkit.errors import BackendUnavailableError, DeviceLostError

# SDL_GLattr
_RED_BITS, _GREEN_BITS, _BLUE_BITS, _DEPTH_BITS = 0, 1, 2, 6
_MAJOR_VERSION, _MINOR_VERSION, _FLAGS, _PROFILE = 17, 18, 20, 21
_CORE, _ES, _FORWARD_COMPATIBLE = 1, 4, 2

_VERSIONS = {
    "gles3": {_PROFILE: _ES, _MAJOR_VERSION: 3, _MINOR_VERSION: 0},
    "gles2": {_PROFILE: _ES, _MAJOR_VERSION: 2, _MINOR_VERSION: 0},
    "gl": {_PROFILE: _CORE, _MAJOR_VERSION: 3, _MINOR_VERSION: 3, _FLAGS: _FORWARD_COMPATIBLE},
}


def ask_for(api: GLApi) -> None:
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
