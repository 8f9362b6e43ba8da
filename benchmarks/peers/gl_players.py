"""SDL's OpenGL renderer and mpv's `gpu` output, each showing I420 frames in a window with no vsync."""

import ctypes
import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import yuvkit as yk
from benchmarks.results import CannotRunError
from yuvkit.display.native import sdl

Rect = tuple[int, int, int, int]

_IYUV, _STREAMING, _BT601, _LINEAR = 0x56555949, 1, 1, 1
_MPV_WARM_UP = 3  # frames after a pause, while its queue fills
_MPV_OPTIONS = """
    --no-config --really-quiet --no-audio --no-osc --osd-level=0 --no-border --pause --keep-open
    --vo=gpu --gpu-api=opengl --gpu-sw --gpu-dumb-mode=yes --opengl-swapinterval=0 --untimed --framedrop=no
    --scale=bilinear --cscale=bilinear --dscale=bilinear --dither-depth=no
    --demuxer=rawvideo --demuxer-rawvideo-mp-format=yuv420p --demuxer-rawvideo-fps=1
    --vf=format=colormatrix=bt.601:colorlevels=limited
"""


def _sdl(name: str, *arguments: Any) -> ctypes.c_void_p:
    address = ctypes.cast(getattr(sdl.library(), f"SDL_{name}"), ctypes.c_void_p).value
    return ctypes.c_void_p(ctypes.CFUNCTYPE(ctypes.c_void_p)(address)(*arguments))


def wait_for_server() -> None:
    """A round trip on SDL's connection, after which the X server has taken every frame sent on it."""
    _sdl("GetGlobalMouseState", None, None)


@contextmanager
def sdl_renderer(frame_size: tuple[int, int], rect: Rect) -> Iterator[Callable[[yk.Frame], None]]:
    """SDL's video must be running, as it is while a `yk.Window` is open."""
    _sdl("SetHint", b"SDL_RENDER_DRIVER", b"opengl")
    _sdl("SetYUVConversionMode", _BT601)
    _sdl("GL_ResetAttributes")
    window = _sdl("CreateWindow", b"SDL", *rect, sdl.OPENGL)
    renderer = _sdl("CreateRenderer", window, -1, 0)
    try:
        if not renderer:
            raise CannotRunError(f"SDL has no OpenGL renderer: {sdl.last_error()}")
        texture = _sdl("CreateTexture", renderer, _IYUV, _STREAMING, *frame_size)
        _sdl("SetTextureScaleMode", texture, _LINEAR)

        def draw(frame: yk.Frame) -> None:
            planes = [
                n for plane in frame.planes for n in (ctypes.c_void_p(plane.ctypes.data), plane.strides[0])
            ]
            _sdl("UpdateYUVTexture", texture, None, *planes)
            _sdl("RenderCopy", renderer, texture, None, None)
            _sdl("RenderPresent", renderer)

        yield draw
    finally:
        _sdl("DestroyRenderer", renderer)
        _sdl("DestroyWindow", window)


@contextmanager
def mpv(
    data: np.ndarray, frame_size: tuple[int, int], rect: Rect, turns: int, burst: int
) -> Iterator[Callable[[], list[float]]]:
    """It stays paused between turns. Each turn plays `burst` frames, and gives their times in ms."""
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryDirectory() as folder, ours.makefile("r") as replies:
        ours.settimeout(60)
        clip = Path(folder, "clip.yuv")
        with clip.open("wb") as file:
            file.writelines([data] * turns * (burst + _MPV_WARM_UP + 4))
        command = ["mpv", *_MPV_OPTIONS.split(), f"--input-ipc-client=fd://{theirs.fileno()}", str(clip)]
        command += [f"--demuxer-rawvideo-{side}={n}" for side, n in zip("wh", frame_size, strict=True)]
        command.append("--geometry={2}x{3}+{0}+{1}".format(*rect))

        def send(*words: Any) -> None:
            ours.sendall(json.dumps({"command": words}).encode() + b"\n")

        def next_frame() -> tuple[int, float]:
            for event in map(json.loads, replies):
                if event.get("event") == "property-change" and event.get("data") is not None:
                    return round(event["data"]), time.perf_counter()
            raise CannotRunError("mpv stopped; it needs an OpenGL driver")

        def turn() -> list[float]:
            send("set_property", "pause", False)
            *_, (number, start) = (next_frame() for _ in range(_MPV_WARM_UP + 1))
            first, times = number, []
            while number < first + burst:
                (before, then), (number, start) = (number, start), next_frame()
                times.append(1000 * (start - then) / (number - before))
            send("set_property", "pause", True)
            _wait_until_idle(process.pid)
            return times

        try:
            process = subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
        except FileNotFoundError:
            raise CannotRunError("install mpv") from None
        theirs.close()
        try:
            send("observe_property", 1, "time-pos")  # at one frame a second, the frame's number
            next_frame()
            _wait_until_idle(process.pid)
            yield turn
        finally:
            process.kill()
            process.wait()


def _wait_until_idle(pid: int) -> None:
    """So that its last frames take no time from the next contender."""
    ticks = None
    while ticks != (ticks := Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]):
        time.sleep(0.15)
