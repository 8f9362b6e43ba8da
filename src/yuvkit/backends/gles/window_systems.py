"""EGL, GLX, WGL and CGL, as far as they tell and set a thread's current context."""

import ctypes
import sys
from abc import ABC, abstractmethod
from functools import cache
from typing import Any, NamedTuple

from yuvkit.backends.gles.functions import foreign_function

Handles = tuple[int | None, ...]  # the arguments that make a context current; the context itself comes last

_EGL_DRAW, _EGL_READ = 0x3059, 0x305A
_LIBRARIES = {  # EGL's, then OpenGL ES's
    "win32": (("libEGL.dll",), ("libGLESv2.dll",)),
    "darwin": (("libEGL.dylib",), ("libGLESv2.dylib",)),
}.get(sys.platform, (("libEGL.so.1", "libEGL.so"), ("libGLESv2.so.2", "libGLESv2.so")))


def _load(*names: str) -> ctypes.CDLL | None:
    for name in names:
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def _exported(library: ctypes.CDLL | None, name: str) -> int:
    return ctypes.cast(getattr(library, name, 0), ctypes.c_void_p).value or 0


class WindowSystem(ABC):
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library

    def function(self, name: str, signature: str) -> Any:
        if not (address := _exported(self._library, name)):
            raise OSError(f"{self._library._name} lacks {name}")
        return foreign_function(address, signature)

    @abstractmethod
    def current(self) -> Handles | None: ...

    @abstractmethod
    def make_current(self, handles: Handles) -> bool: ...

    @abstractmethod
    def release(self, handles: Handles) -> None: ...

    @abstractmethod
    def address_of(self, function: str) -> int: ...


class Egl(WindowSystem):
    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__(library)
        self._context = self.function("eglGetCurrentContext", "p:")
        self._display = self.function("eglGetCurrentDisplay", "p:")
        self._surface = self.function("eglGetCurrentSurface", "p:i")
        self._make_current = self.function("eglMakeCurrent", "u:pppp...")
        self._address_of = self.function("eglGetProcAddress", "p:s")

    def current(self) -> Handles | None:
        context = self._context()
        return context and (self._display(), self._surface(_EGL_DRAW), self._surface(_EGL_READ), context)

    def make_current(self, handles: Handles) -> bool:
        return bool(self._make_current(*handles))

    def release(self, handles: Handles) -> None:
        self._make_current(handles[0], None, None, None)

    def address_of(self, function: str) -> int:
        # Before EGL 1.5 a driver need only answer for extensions.
        return self._address_of(function.encode()) or _exported(_load(*_LIBRARIES[1]), function)


class Glx(WindowSystem):
    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__(library)
        self._getters = [
            self.function(f"glXGetCurrent{name}", "p:")
            for name in ("Display", "Drawable", "ReadDrawable", "Context")
        ]
        self._make_current = self.function("glXMakeContextCurrent", "i:pppp...")
        self._address_of = self.function("glXGetProcAddressARB", "p:s")
        self._set_error_handler = self.function("XSetErrorHandler", "p:p")
        self._sync = self.function("XSync", "i:pi...")
        self._ignore = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)

    def current(self) -> Handles | None:
        return tuple([getter() for getter in self._getters]) if self._getters[3]() else None

    def make_current(self, handles: Handles) -> bool:
        # A context may have outlived its window, and Xlib's own handler would end the process for that.
        self._sync(handles[0], 0)
        handler = self._set_error_handler(self._ignore)
        try:
            return bool(self._make_current(*handles))
        finally:
            self._sync(handles[0], 0)
            self._set_error_handler(handler)

    def release(self, handles: Handles) -> None:
        self._make_current(handles[0], None, None, None)

    def address_of(self, function: str) -> int:
        return self._address_of(function.encode()) or 0


class Wgl(WindowSystem):
    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__(library)
        self._context = self.function("wglGetCurrentContext", "p:")
        self._device = self.function("wglGetCurrentDC", "p:")
        self._make_current = self.function("wglMakeCurrent", "i:pp...")
        self._address_of = self.function("wglGetProcAddress", "n:s")

    def current(self) -> Handles | None:
        context = self._context()
        return context and (self._device(), context)

    def make_current(self, handles: Handles) -> bool:
        return bool(self._make_current(*handles))

    def release(self, handles: Handles) -> None:
        self._make_current(None, None)

    def address_of(self, function: str) -> int:
        # It knows nothing of OpenGL 1.1, and some drivers say so with a small number instead of null.
        address: int = self._address_of(function.encode())
        return _exported(self._library, function) if -1 <= address <= 3 else address


class Cgl(WindowSystem):
    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__(library)
        self._context = self.function("CGLGetCurrentContext", "p:")
        self._make_current = self.function("CGLSetCurrentContext", "i:p...")

    def current(self) -> Handles | None:
        context = self._context()
        return context and (context,)

    def make_current(self, handles: Handles) -> bool:
        return not self._make_current(*handles)

    def release(self, handles: Handles) -> None:
        self._make_current(None)

    def address_of(self, function: str) -> int:
        return _exported(self._library, function)


@cache
def window_systems() -> tuple[WindowSystem, ...]:
    """Those that this machine has. Loading them loads no driver. EGL is first, as it may wrap another."""
    native: tuple[type[WindowSystem], tuple[str, ...]] = {
        "win32": (Wgl, ("opengl32.dll",)),
        "darwin": (Cgl, ("/System/Library/Frameworks/OpenGL.framework/OpenGL",)),
    }.get(sys.platform, (Glx, ("libGLX.so.0", "libGL.so.1")))
    found = []
    for kind, names in ((Egl, _LIBRARIES[0]), native):
        if library := _load(*names):
            try:
                found.append(kind(library))
            except OSError:
                continue
    return tuple(found)


class Current(NamedTuple):
    system: WindowSystem
    handles: Handles


def current_context() -> Current | None:
    for system in window_systems():
        if handles := system.current():
            return Current(system, handles)
    return None


def set_context_aside() -> Current | None:
    """Leave the thread with no context, and return the one that it had.

    EGL and GLX each refuse a thread while the other has a context on it.
    """
    if found := current_context():
        found.system.release(found.handles)
    return found


def hand_back(found: Current | None, ours: Current | None = None) -> None:
    """Release our context, so that another thread can take it, and restore the one that was set aside."""
    if ours := ours or current_context():
        ours.system.release(ours.handles)
    if found:
        found.system.make_current(found.handles)
