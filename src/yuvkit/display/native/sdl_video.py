"""Starting SDL's video driver. This imports little, so that a command can start it ahead of NumPy."""

import atexit
import os
import sys
import threading
from contextlib import suppress

from yuvkit.display.native import sdl
from yuvkit.errors import DisplayError

_NOT_DISPLAYS = ("dummy", "offscreen", "evdev")
_EXIT_PATIENCE_S = 2

_early_starts: list[threading.Thread] = []


def start_early() -> None:
    """Connect to the display server while the caller goes on importing. For a process that is ours alone.

    Nothing may change the environment meanwhile, since C's `getenv` takes no lock.
    """
    if sys.platform != "linux":  # elsewhere SDL belongs to the thread that starts it
        return

    def start() -> None:
        with suppress(DisplayError):  # `start_video` will meet it again
            _start(guest=False)

    _early_starts.append(thread := threading.Thread(target=start, name="yuvkit display", daemon=True))
    thread.start()
    atexit.register(thread.join, _EXIT_PATIENCE_S)


def start_video(guest: bool) -> str:
    """The driver's name. A `guest` lives in another toolkit."""
    while _early_starts:
        _early_starts.pop().join()
    return _start(guest)


def _start(guest: bool) -> str:
    library = sdl.library()
    sdl.set_hints(
        NO_SIGNAL_HANDLERS="1",
        QUIT_ON_LAST_WINDOW_CLOSE="0",
        POLL_SENTINEL="0",
        VIDEO_ALLOW_SCREENSAVER="1",
        MOUSE_FOCUS_CLICKTHROUGH="1",
        VIDEO_X11_NET_WM_BYPASS_COMPOSITOR="0",
        WINDOWS_DPI_SCALING="0" if guest else "1",  # it changes the whole process, which is the host's affair
    )
    if sys.platform == "linux":  # name the drivers that can work, since the others complain aloud
        servers = {"x11": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
        sdl.set_hints(VIDEODRIVER=",".join(d for d, name in servers.items() if os.getenv(name)) or "kmsdrm")
    if library.SDL_InitSubSystem(sdl.INIT_VIDEO) < 0:
        raise _no_display(sdl.last_error())
    driver: str = library.SDL_GetCurrentVideoDriver().decode().lower()
    if driver in _NOT_DISPLAYS:
        library.SDL_QuitSubSystem(sdl.INIT_VIDEO)
        raise _no_display(f"SDL's {driver} driver shows nothing")
    return driver


def _no_display(reason: str) -> DisplayError:
    if sys.platform == "linux" and not os.getenv("SDL_VIDEODRIVER"):
        given = [f"{name}={os.environ[name]}" for name in ("DISPLAY", "WAYLAND_DISPLAY") if os.getenv(name)]
        reason = f"{' and '.join(given)}: {reason}" if given else "neither DISPLAY nor WAYLAND_DISPLAY is set"
    return DisplayError(
        f"there is no display to open a window on ({reason}); without one, use "
        "`yuvkit render FILE -o out.png`, or yuvkit.Renderer in Python"
    )
