"""The GPU back ends against others on the same driver: 1080p I420 at its own size, interpolated chroma."""

import multiprocessing
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing

import numpy as np
from PIL import ImageGrab

import yuvkit as yk
from benchmarks.gpu import FULL_HD, Clip, driver_note, labelled, on_texture
from benchmarks.pictures import Judge
from benchmarks.results import CannotRunError, Entry, Row, Wanted
from benchmarks.timing import race
from support.screen import Screen

_BACKENDS = ("vulkan", "gles3", "gl", "gles2")
_TURNS, _BURST = 5, 4


def _against_pygfx(wanted: Wanted) -> Iterator[Row]:
    with on_texture("wgpu", FULL_HD) as ours:
        title = labelled("wgpu, to a texture", ours.caps)
        if wanted(title):
            from benchmarks.peers import pygfx

            clip, judge = _clip_and_judge()
            contenders = {"yuvkit": ours, "pygfx": pygfx.contender(FULL_HD, FULL_HD)}
            times = race({name: lambda c=c: c.draw([clip.next()]) for name, c in contenders.items()})
            own, peer = (Entry(n, times[n], judge.worst_error(n, c.pixels())) for n, c in contenders.items())
            yield Row(title, own, [peer], note=driver_note(ours.caps))


def _against_players(display: str) -> list[Row]:
    from benchmarks.peers import gl_players

    os.environ["DISPLAY"] = display
    os.environ.pop("WAYLAND_DISPLAY", None)
    (width, height), (clip, judge) = FULL_HD, _clip_and_judge()
    names = (*_BACKENDS, "SDL GL", "mpv gpu")
    rects = {name: (n % 3 * width, n // 3 * height, width, height) for n, name in enumerate(names)}
    with ExitStack() as stack:
        windows = {
            name: stack.enter_context(
                yk.Window(name, FULL_HD, position=rects[name][:2], backend=name, vsync=False)
            )
            for name in _BACKENDS
        }
        draws = {name: window.draw for name, window in windows.items()}
        draws["SDL GL"] = stack.enter_context(gl_players.sdl_renderer(FULL_HD, rects["SDL GL"]))
        mpv_turn = stack.enter_context(gl_players.mpv(clip.data, FULL_HD, rects["mpv gpu"], _TURNS, _BURST))
        calls = {
            n: lambda draw=draw: (draw(clip.next()), gl_players.wait_for_server())
            for n, draw in draws.items()
        }
        times: dict[str, list[float]] = {name: [] for name in names}
        for _ in range(_TURNS):
            for name, samples in race(calls, seconds=0, least_rounds=1, burst=_BURST).items():
                times[name] += samples
            times["mpv gpu"] += mpv_turn()
        shot = np.asarray(ImageGrab.grab(xdisplay=display))
        entries = {
            n: Entry(n, times[n], judge.worst_error(n, shot[y:, x:])) for n, (x, y, _, _) in rects.items()
        }
        caps, peers = windows["gles3"].backend.caps, [entries["SDL GL"], entries["mpv gpu"]]
    return [
        Row(
            labelled(f"{name}, in a window", caps),
            entries[name],
            peers,
            note=driver_note(caps),
        )
        for name in _BACKENDS
    ]


def run(wanted: Wanted) -> Iterator[Row]:
    yield from _against_pygfx(wanted)
    if not any(wanted(f"{name}, in a window (software driver)") for name in _BACKENDS):
        return
    if not shutil.which("Xvfb"):
        raise CannotRunError("install Xvfb")
    # In a process of their own, since SDL stays connected to its first X server.
    with (
        closing(Screen((3 * FULL_HD[0], 2 * FULL_HD[1]))) as screen,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart,
    ):
        yield from apart.submit(_against_players, screen.name).result()


def _clip_and_judge() -> tuple[Clip, Judge]:
    clip = Clip("i420", FULL_HD)
    return clip, Judge(clip.picture, FULL_HD, "bilinear")
