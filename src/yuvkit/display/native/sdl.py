"""The part of SDL 2 that we call. PySDL2 binds all of it, which takes a third of a second."""

import ctypes
import os
import sys
from collections.abc import Iterator
from ctypes import POINTER, c_char_p, c_float, c_int, c_int32, c_uint8, c_uint16, c_uint32, c_void_p
from functools import cache
from importlib.util import find_spec

from yuvkit.display.native.binding import Signatures, declare
from yuvkit.errors import DisplayError

INIT_VIDEO = 0x20
POSITION_UNDEFINED = 0x1FFF0000

# Window flags
FULLSCREEN_DESKTOP = 0x1001
OPENGL = 0x2
HIDDEN = 0x8
BORDERLESS = 0x10
RESIZABLE = 0x20
MINIMIZED = 0x40
ALLOW_HIGHDPI = 0x2000
VULKAN = 0x10000000

# Event types
QUIT = 0x100
WINDOW_EVENT = 0x200
KEY_DOWN = 0x300
KEY_UP = 0x301
TEXT_INPUT = 0x303
MOUSE_MOTION = 0x400
MOUSE_DOWN = 0x401
MOUSE_UP = 0x402
MOUSE_WHEEL = 0x403
DROP_FILE = 0x1000
DROP_TEXT = 0x1001
USER_EVENT = 0x8000
LAST_EVENT = 0xFFFF
GET_EVENT = 2

# Kinds of window event
SHOWN = 1
EXPOSED = 3
RESTORED = 9
CLOSE = 14

XRGB8888 = 0x16161804  # B, G, R, X in a little-endian machine's memory
ARGB8888 = 0x16362004

_EVENT_HEAD = (("type", c_uint32), ("timestamp", c_uint32), ("window", c_uint32))


class _WindowEvent(ctypes.Structure):
    _fields_ = (*_EVENT_HEAD, ("kind", c_uint8))


class _KeyEvent(ctypes.Structure):
    _fields_ = (
        *_EVENT_HEAD,
        *(("state", c_uint8), ("repeat", c_uint8)),
        *(("scancode", c_int32), ("code", c_int32), ("modifiers", c_uint16)),
    )


class _TextEvent(ctypes.Structure):
    _fields_ = (*_EVENT_HEAD, ("text", ctypes.c_char * 32))


class _MotionEvent(ctypes.Structure):
    _fields_ = (*_EVENT_HEAD, ("mouse", c_uint32), ("buttons", c_uint32), ("x", c_int32), ("y", c_int32))


class _ButtonEvent(ctypes.Structure):
    _fields_ = (
        *_EVENT_HEAD,
        *(("mouse", c_uint32), ("button", c_uint8), ("state", c_uint8), ("clicks", c_uint8)),
        *(("x", c_int32), ("y", c_int32)),
    )


class _WheelEvent(ctypes.Structure):
    _fields_ = (
        *_EVENT_HEAD,
        *(("mouse", c_uint32), ("whole_notches", c_int32 * 2), ("direction", c_uint32)),
        *(("across", c_float), ("away", c_float), ("x", c_int32), ("y", c_int32)),
    )


class RawEvent(ctypes.Union):
    _fields_ = (
        ("type", c_uint32),
        ("window", _WindowEvent),
        ("key", _KeyEvent),
        ("text", _TextEvent),
        ("motion", _MotionEvent),
        ("button", _ButtonEvent),
        ("wheel", _WheelEvent),
        ("padding", ctypes.c_uint64 * 7),
    )


class SDL_Surface(ctypes.Structure):
    """Its start alone. `format` points to a structure that starts with the format's number."""

    _fields_ = (
        *(("flags", c_uint32), ("format", POINTER(c_uint32))),
        *(("width", c_int), ("height", c_int), ("pitch", c_int), ("pixels", c_void_p)),
    )


class SystemInfo(ctypes.Structure):
    """`handles` starts with Display* and Window, wl_display* and wl_surface*, an HWND, or an NSWindow*."""

    _fields_ = (("version", c_uint8 * 3), ("subsystem", c_int), ("handles", ctypes.c_size_t * 16))


class DisplayMode(ctypes.Structure):
    _fields_ = (("format_and_size", c_uint32 * 3), ("refresh_rate", c_int), ("driver_data", c_void_p))


_INT_OUT = POINTER(c_int)
_SIGNATURES: Signatures = {
    "SDL_GetError": (c_char_p,),
    "SDL_SetHint": (c_int, c_char_p, c_char_p),
    "SDL_InitSubSystem": (c_int, c_uint32),
    "SDL_QuitSubSystem": (None, c_uint32),
    "SDL_GetCurrentVideoDriver": (c_char_p,),
    "SDL_GetDisplayUsableBounds": (c_int, c_int, _INT_OUT),
    "SDL_GetCurrentDisplayMode": (c_int, c_int, POINTER(DisplayMode)),
    "SDL_PumpEvents": (None,),
    "SDL_PeepEvents": (c_int, c_void_p, c_int, c_int, c_uint32, c_uint32),
    "SDL_PushEvent": (c_int, c_void_p),
    "SDL_WaitEventTimeout": (c_int, c_void_p, c_int),
    "SDL_EventState": (c_uint8, c_uint32, c_int),
    "SDL_GetKeyName": (c_char_p, c_int32),
    "SDL_StartTextInput": (None,),
    "SDL_StopTextInput": (None,),
    "SDL_CreateWindow": (c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_DestroyWindow": (None, c_void_p),
    "SDL_GetWindowID": (c_uint32, c_void_p),
    "SDL_GetWindowDisplayIndex": (c_int, c_void_p),
    "SDL_GetWindowFlags": (c_uint32, c_void_p),
    "SDL_GetWindowWMInfo": (c_int, c_void_p, POINTER(SystemInfo)),
    "SDL_GetWindowSize": (None, c_void_p, _INT_OUT, _INT_OUT),
    "SDL_GetWindowSizeInPixels": (None, c_void_p, _INT_OUT, _INT_OUT),  # the newest: SDL 2.26
    "SDL_GetWindowPosition": (None, c_void_p, _INT_OUT, _INT_OUT),
    "SDL_SetWindowSize": (None, c_void_p, c_int, c_int),
    "SDL_SetWindowPosition": (None, c_void_p, c_int, c_int),
    "SDL_SetWindowTitle": (None, c_void_p, c_char_p),
    "SDL_SetWindowFullscreen": (c_int, c_void_p, c_uint32),
    "SDL_ShowWindow": (None, c_void_p),
    "SDL_HideWindow": (None, c_void_p),
    "SDL_RestoreWindow": (None, c_void_p),
    "SDL_GetWindowSurface": (POINTER(SDL_Surface), c_void_p),
    "SDL_UpdateWindowSurfaceRects": (c_int, c_void_p, _INT_OUT, c_int),
    "SDL_ConvertPixels": (c_int, c_int, c_int, c_uint32, c_void_p, c_int, c_uint32, c_void_p, c_int),
    "SDL_GL_ResetAttributes": (None,),
    "SDL_GL_SetAttribute": (c_int, c_int, c_int),
    "SDL_GL_CreateContext": (c_void_p, c_void_p),
    "SDL_GL_DeleteContext": (None, c_void_p),
    "SDL_GL_MakeCurrent": (c_int, c_void_p, c_void_p),
    "SDL_GL_GetProcAddress": (c_void_p, c_char_p),
    "SDL_GL_SetSwapInterval": (c_int, c_int),
    "SDL_GL_SwapWindow": (None, c_void_p),
    "SDL_Metal_CreateView": (c_void_p, c_void_p),
    "SDL_Metal_DestroyView": (None, c_void_p),
}

# The file in the pysdl2-dll package, then the system's.
_FILES = {
    "win32": ("SDL2.dll", "SDL2.dll"),
    "darwin": ("SDL2.framework/Versions/A/SDL2", "libSDL2-2.0.0.dylib"),
}


def _candidates() -> Iterator[str]:
    packaged, system = _FILES.get(sys.platform, ("libSDL2-2.0.so", "libSDL2-2.0.so.0"))
    package = find_spec("sdl2dll")  # not imported, since that edits the environment
    folders = list(package.submodule_search_locations or ()) if package else []
    if bundle := getattr(sys, "_MEIPASS", None):  # PyInstaller collects the files without the package
        folders.append(os.path.join(bundle, "sdl2dll"))
    yield from (os.path.join(folder, "dll", packaged) for folder in folders)
    yield system
    from ctypes.util import find_library

    yield from filter(None, [find_library("SDL2")])


@cache
def library() -> ctypes.CDLL:
    reasons = []
    for path in _candidates():
        try:
            return declare(ctypes.CDLL(path), _SIGNATURES)
        except (OSError, AttributeError) as why:
            reasons.append(str(why))
    raise DisplayError(
        "windows need SDL 2.26 or later: pip install pysdl2-dll, or where that has no wheel install the "
        f"system's (Debian: libsdl2-2.0-0; Fedora: SDL2; Homebrew: sdl2). Tried: {'; '.join(reasons)}"
    )


def last_error() -> str:
    message: bytes = library().SDL_GetError()
    return message.decode(errors="replace")


def set_hints(**hints: str) -> None:
    """An environment variable of the same name, with SDL_ before it, overrides each."""
    for name, value in hints.items():
        library().SDL_SetHint(f"SDL_{name}".encode(), value.encode())


def system_handles(window: int) -> tuple[int, int]:
    info = SystemInfo((2, 26, 0))
    if not library().SDL_GetWindowWMInfo(window, info):
        raise DisplayError(f"the window has no native handle: {last_error()}")
    return info.handles[0], info.handles[1]


def read_pair(function: str, window: int) -> tuple[int, int]:
    first, second = c_int(), c_int()
    getattr(library(), function)(window, first, second)
    return first.value, second.value
