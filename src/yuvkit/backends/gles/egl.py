"""EGL contexts: with no display, and on X11 windows."""

import ctypes
import sys
import weakref
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.driver import Dialect, is_hardware
from yuvkit.backends.gles.functions import Functions, foreign_function
from yuvkit.backends.gles.window_systems import Egl, window_systems
from yuvkit.backends.gpu.device import choose_adapter
from yuvkit.backends.interface import NativeWindow, Request, Surface
from yuvkit.errors import BackendUnavailableError, DeviceLostError

_NONE, _EXTENSIONS, _WIDTH, _HEIGHT = 0x3038, 0x3055, 0x3057, 0x3056
_SURFACE_TYPE, _PBUFFER_BIT, _WINDOW_BIT, _RENDERABLE_TYPE = 0x3033, 0x01, 0x04, 0x3040
_BLUE_SIZE, _GREEN_SIZE, _RED_SIZE, _NATIVE_VISUAL_ID = 0x3022, 0x3023, 0x3024, 0x302E
_RENDERABLE_BITS = {"gles3": 0x40, "gles2": 0x04, "gl": 0x08}
_OPENGL_ES_API, _OPENGL_API = 0x30A0, 0x30A2
_MAJOR_VERSION, _MINOR_VERSION, _PROFILE_MASK, _CORE_PROFILE_BIT = 0x3098, 0x30FB, 0x30FD, 0x01
_ES_RESET_STRATEGY, _GL_RESET_STRATEGY, _LOSE_CONTEXT_ON_RESET = 0x3138, 0x31BD, 0x31BF
_PLATFORM_DEVICE, _PLATFORM_SURFACELESS, _PLATFORM_X11 = 0x313F, 0x31DD, 0x31D5
_MOST_DEVICES, _MOST_CONFIGS = 32, 256

_SIGNATURES = {
    "BindAPI": "u:u",
    "ChooseConfig": "u:pppip",
    "CreateContext": "p:pppp...",
    "CreatePbufferSurface": "p:ppp",
    "CreateWindowSurface": "p:pppp...",
    "DestroyContext": "u:pp...",
    "DestroySurface": "u:pp",
    "GetConfigAttrib": "u:ppip",
    "GetDisplay": "p:p",
    "GetError": "i:",
    "Initialize": "u:ppp...",
    "QueryAPI": "u:",
    "QueryString": "s:pi",
    "SwapBuffers": "u:pp...",
    "SwapInterval": "u:pi",
}
_REMEDY = "install the GPU's EGL driver (Debian: libegl1 libgles2 libgl1-mesa-dri)"
_ELSEWHERE = {"win32": "d3d11", "darwin": "metal"}


class _Library:
    """EGL's functions, less their prefix, and its displays."""

    def __init__(self, system: Egl) -> None:
        self.system = system
        self._functions = {name: system.function(f"egl{name}", types) for name, types in _SIGNATURES.items()}
        self._offered = self.extensions(None)

    def __getattr__(self, name: str) -> Any:
        return self._functions[name]

    def extensions(self, display: int | None) -> list[str]:
        return str((self.QueryString(display, _EXTENSIONS) or b"").decode()).split()

    def failure(self) -> str:
        return f"EGL error {self.GetError():#x}"

    def usual_display(self) -> int | None:
        """The one that the system would pick, which heeds such variables as DRI_PRIME."""
        if "EGL_MESA_platform_surfaceless" in self._offered:
            return self._display(_PLATFORM_SURFACELESS, None)
        # The default display may connect to a window system, so devices are better where they exist.
        return None if "EGL_EXT_platform_device" in self._offered else self.GetDisplay(None)

    def x11_display(self, connection: int) -> int | None:
        if {"EGL_EXT_platform_x11", "EGL_KHR_platform_x11"}.isdisjoint(self._offered):
            return None if "EGL_EXT_platform_base" in self._offered else self.GetDisplay(connection)
        return self._display(_PLATFORM_X11, connection)

    def configs(self, display: int, wanted: dict[int, int]) -> list[int]:
        found, count = (ctypes.c_void_p * _MOST_CONFIGS)(), ctypes.c_int()
        self.ChooseConfig(display, _attributes(wanted), found, _MOST_CONFIGS, ctypes.byref(count))
        return list(filter(None, found[: count.value]))

    def config_value(self, display: int, config: int, name: int) -> int:
        value = ctypes.c_int()
        self.GetConfigAttrib(display, config, name, ctypes.byref(value))
        return value.value

    def device_displays(self, software: bool) -> Iterator[int | None]:
        if "EGL_EXT_platform_device" not in self._offered:
            return
        devices, count = (ctypes.c_void_p * _MOST_DEVICES)(), ctypes.c_int()
        self._extension("QueryDevicesEXT", "u:ipp...")(_MOST_DEVICES, devices, ctypes.byref(count))
        describe = self._extension("QueryDeviceStringEXT", "s:pi")
        for device in devices[: count.value]:
            if software == (b"EGL_MESA_device_software" in (describe(device, _EXTENSIONS) or b"")):
                yield self._display(_PLATFORM_DEVICE, device)

    def _display(self, platform: int, native: int | None) -> int | None:
        return self._extension("GetPlatformDisplayEXT", "p:upp")(platform, native, None) or None

    def _extension(self, name: str, signature: str) -> Any:
        if not (address := self.system.address_of(f"egl{name}")):
            raise BackendUnavailableError(f"EGL lacks egl{name}; {_REMEDY}")
        return foreign_function(address, signature)


@cache
def _library() -> _Library | None:
    return next((_Library(system) for system in window_systems() if isinstance(system, Egl)), None)


def _attributes(pairs: dict[int, int]) -> Any:
    numbers = [*(number for pair in pairs.items() for number in pair), _NONE]
    return (ctypes.c_int * len(numbers))(*numbers)


class EglContext:
    """Its display is never terminated, since everything in the process shares it."""

    def __init__(
        self,
        egl: _Library,
        display: int,
        dialect: Dialect,
        window: NativeWindow | None = None,
        exists: Callable[[], bool] = lambda: True,
    ) -> None:
        self._egl = egl
        if not egl.Initialize(display, None, None):
            raise BackendUnavailableError(f"no driver starts ({egl.failure()}); {_REMEDY}")
        surfaceless = window is None and "EGL_KHR_surfaceless_context" in egl.extensions(display)
        wanted = {
            _RENDERABLE_TYPE: _RENDERABLE_BITS[dialect.name],
            _SURFACE_TYPE: _WINDOW_BIT if window else 0 if surfaceless else _PBUFFER_BIT,
        }
        configs = egl.configs(display, wanted | dict.fromkeys((_RED_SIZE, _GREEN_SIZE, _BLUE_SIZE), 8))
        if window:  # its own visual's if there is one, or else one that is no deeper than it need be
            configs.sort(
                key=lambda config: (
                    egl.config_value(display, config, _NATIVE_VISUAL_ID) != window.visual,
                    egl.config_value(display, config, _RED_SIZE),
                )
            )
        if not configs or not (context := _create_context(egl, display, configs[0], dialect)):
            raise BackendUnavailableError(f"the driver has no {dialect}; backend='auto' tries the others")
        if window:
            # Mesa crashes if the server has gone, and making the context took a while.
            surface = egl.CreateWindowSurface(display, configs[0], window.window, None) if exists() else None
        else:
            one_pixel = _attributes({_WIDTH: 1, _HEIGHT: 1})
            surface = None if surfaceless else egl.CreatePbufferSurface(display, configs[0], one_pixel)
        self.handles = (display, surface, surface, context)
        self._destroy = weakref.finalize(self, _destroy, egl, display, surface, context)
        self._destroy.atexit = False
        if not (surface or surfaceless):
            failure = egl.failure()
            self.close()
            raise BackendUnavailableError(f"EGL cannot make a surface ({failure})")

    def make_current(self) -> None:
        if not self._egl.system.make_current(self.handles):
            raise DeviceLostError(f"the OpenGL context cannot be made current ({self._egl.failure()})")

    def address_of(self, function: str) -> int:
        return self._egl.system.address_of(function)

    def swap(self) -> None:
        if not self._egl.SwapBuffers(*self.handles[:2]):
            raise DeviceLostError(f"the window's surface was lost ({self._egl.failure()})")

    def close(self) -> None:
        self._destroy()


def _create_context(egl: _Library, display: int, config: int, dialect: Dialect) -> int | None:
    wanted = {_MAJOR_VERSION: dialect.version[0]}
    if not dialect.embedded:
        wanted |= {_MINOR_VERSION: dialect.version[1], _PROFILE_MASK: _CORE_PROFILE_BIT}
    told_of_resets = {_ES_RESET_STRATEGY if dialect.embedded else _GL_RESET_STRATEGY: _LOSE_CONTEXT_ON_RESET}
    hosts_api = egl.QueryAPI()
    try:
        if not egl.BindAPI(_OPENGL_ES_API if dialect.embedded else _OPENGL_API):
            return None
        context: int | None = egl.CreateContext(display, config, None, _attributes(wanted | told_of_resets))
        return context or egl.CreateContext(display, config, None, _attributes(wanted)) or None
    finally:
        egl.BindAPI(hosts_api)


def _destroy(egl: _Library, display: int, surface: int | None, context: int) -> None:
    egl.DestroyContext(display, context)
    if surface:
        egl.DestroySurface(display, surface)


def open_on_x11(dialect: Dialect, surface: Surface, vsync: bool) -> EglContext:
    """It changes the thread's current context."""
    if (egl := _library()) is None:
        raise BackendUnavailableError(f"libEGL cannot be loaded; {_REMEDY}")
    window = surface.open_native()
    if not (display := egl.x11_display(window.display)):
        raise BackendUnavailableError("EGL has no driver for this X server")
    context = EglContext(egl, display, dialect, window, surface.exists)
    if egl.system.make_current(context.handles):
        egl.SwapInterval(display, int(vsync))
    return context


def open_headless(dialect: Dialect, request: Request) -> EglContext:
    """A context on the adapter that the request picks. It changes the thread's current context."""
    egl = _library()
    if sys.platform in _ELSEWHERE and (egl is None or not dialect.embedded):
        needs = "a window or an EGL library such as ANGLE's" if dialect.embedded else "a window"
        raise BackendUnavailableError(f"on this system it needs {needs}; use {_ELSEWHERE[sys.platform]}")
    if egl is None:
        raise BackendUnavailableError(f"libEGL cannot be loaded; {_REMEDY}")
    contexts: list[EglContext] = []
    adapters: list[tuple[str, bool]] = []
    reason = f"EGL finds no driver; {_REMEDY}"

    def displays() -> Iterator[int | None]:
        # Only devices have a lasting order, which an adapter's index needs.
        if request.adapter is None:
            yield egl.usual_display()
        yield from egl.device_displays(software=False)
        if request.adapter is not None or not contexts:
            yield from egl.device_displays(software=True)
        if request.adapter is not None and not contexts:
            yield egl.usual_display()

    try:
        for display in filter(None, displays()):
            try:
                context = EglContext(egl, display, dialect)
                context.make_current()
            except (BackendUnavailableError, DeviceLostError) as why:
                reason = str(why)
                continue
            renderer = Functions(context.address_of).text(GL.RENDERER)
            contexts.append(context)
            adapters.append((renderer, is_hardware(renderer)))
            if request.adapter is None and is_hardware(renderer):
                break
        if not contexts:
            raise BackendUnavailableError(reason)
        return contexts.pop(choose_adapter(adapters, request))
    finally:
        for context in contexts:
            context.close()
