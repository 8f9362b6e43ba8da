"""Programs on an X server of their own, timed by what the server says was drawn, not by what they say."""

import ctypes
import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_ulong, c_void_p
from itertools import pairwise
from pathlib import Path

from benchmarks import pictures
from benchmarks.results import CannotRunError
from support.screen import Screen
from yuvkit.display.native import sdl
from yuvkit.display.native.binding import declare

_PATIENCE_S = 60
_RAW_RECTANGLES, _Z_PIXMAP = 0, 2


class _DamageEvent(ctypes.Structure):
    _fields_ = (
        *(("type", c_int), ("serial", c_ulong), ("sent", c_int), ("display", c_void_p)),
        *(("drawable", c_ulong), ("damage", c_ulong), ("level", c_int), ("more", c_int), ("time", c_ulong)),
        *(("corner", ctypes.c_short * 2), ("width", ctypes.c_ushort), ("height", ctypes.c_ushort)),
        ("rest_of_xevent", ctypes.c_long * 24),
    )


class Watch:
    def __init__(self, size: tuple[int, int]) -> None:
        if sys.platform != "linux" or not shutil.which("Xvfb"):
            raise CannotRunError("it needs Linux and Xvfb")
        self._xlib = declare(
            ctypes.CDLL("libX11.so.6"),
            {
                "XOpenDisplay": (c_void_p, c_char_p),
                "XCloseDisplay": (c_int, c_void_p),
                "XConnectionNumber": (c_int, c_void_p),
                "XDefaultRootWindow": (c_ulong, c_void_p),
                "XDestroyImage": (c_int, c_void_p),
                "XGetImage": (c_void_p, c_void_p, c_ulong, *[c_int] * 4, c_ulong, c_int),
                "XGetPixel": (c_ulong, c_void_p, c_int, c_int),
                "XNextEvent": (c_int, c_void_p, ctypes.POINTER(_DamageEvent)),
                "XPending": (c_int, c_void_p),
                "XSync": (c_int, c_void_p, c_int),
            },
        )
        try:
            damage = declare(
                ctypes.CDLL("libXdamage.so.1"), {"XDamageCreate": (c_ulong, c_void_p, c_ulong, c_int)}
            )
        except OSError:
            raise CannotRunError("install libxdamage1") from None
        self.size, self.screen = size, Screen(size)
        self._display = self._xlib.XOpenDisplay(self.screen.name.encode())
        self._root = self._xlib.XDefaultRootWindow(self._display)
        damage.XDamageCreate(self._display, self._root, _RAW_RECTANGLES)

    @contextmanager
    def running(self, command: Sequence[object], **variables: str) -> Iterator[float]:
        """Start a program that fills the screen, and give the seconds until its first picture was there."""
        if not shutil.which(str(command[0])):
            raise CannotRunError(f"install {command[0]}")
        while self._lit():  # the last program's window
            time.sleep(0.01)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        start = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), env=self.screen.env | variables, **quiet
        ) as self._process:
            try:
                while not self._lit():
                    self._next_area()
                yield time.perf_counter() - start
            finally:
                self._process.kill()

    def frame_times(self, seconds: float, group: int = 3) -> list[float]:
        """Milliseconds for each screenful that the server takes, as means of `group` in a row."""
        self._xlib.XSync(self._display, True)
        marks: list[float] = []
        while len(marks) < 4 or marks[-1] - marks[1] < seconds:
            area = 0
            while area < group * self.size[0] * self.size[1]:
                area += self._next_area()
            marks.append(time.perf_counter())
        return [1000 * (end - start) / group for start, end in pairwise(marks[1:])]

    def close(self) -> None:
        self._xlib.XCloseDisplay(self._display)
        self.screen.close()

    def _next_area(self) -> int:
        deadline, event = time.monotonic() + _PATIENCE_S, _DamageEvent()
        while not self._xlib.XPending(self._display):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise CannotRunError(f"this draws nothing: {' '.join(self._process.args)}")
            select.select([self._xlib.XConnectionNumber(self._display)], [], [], 0.5)
        self._xlib.XNextEvent(self._display, event)
        return event.width * event.height

    def _lit(self) -> bool:
        centre = (self.size[0] // 2, self.size[1] // 2)
        image = self._xlib.XGetImage(self._display, self._root, *centre, 1, 1, 0xFFFFFF, _Z_PIXMAP)
        pixel = self._xlib.XGetPixel(image, 0, 0)
        self._xlib.XDestroyImage(image)
        return pixel != 0


def write_clip(folder: str, size: tuple[int, int], frames: int) -> Path:
    """The photograph as I420, again and again, so that a screenshot at any moment must show it."""
    path = Path(folder, "clip_{}x{}_i420.yuv".format(*size))
    with path.open("wb") as file:
        file.writelines([pictures.packed(pictures.picture("i420", size))] * frames)
    return path


def yuvkit_command(clip: Path, window: tuple[int, int], *flags: str) -> list[object]:
    program = shutil.which("yuvkit", path=os.path.dirname(sys.executable))
    start = [program] if program else [sys.executable, "-m", "yuvkit"]
    return [*start, "play", clip, "--backend=cpu", "--matrix=bt601", "--window={}x{}".format(*window), *flags]


def sdl_command(mode: str, clip: Path, size: tuple[int, int], window: tuple[int, int]) -> list[object]:
    script = Path(__file__).parent / "peers" / "sdl_player.py"
    return [sys.executable, script, sdl.library()._name, mode, clip, *size, *window]


def mpv_command(clip: Path, size: tuple[int, int], window: tuple[int, int], *options: str) -> list[object]:
    common = """--no-config --load-scripts=no --no-audio --no-osc --osd-level=0 --no-border --loop-file=inf
        --demuxer=rawvideo --demuxer-rawvideo-mp-format=yuv420p
        --vf=format=colormatrix=bt.601:colorlevels=limited"""
    sides = (f"--demuxer-rawvideo-w={size[0]}", f"--demuxer-rawvideo-h={size[1]}")
    return ["mpv", *common.split(), *sides, "--geometry={}x{}+0+0".format(*window), *options, clip]
