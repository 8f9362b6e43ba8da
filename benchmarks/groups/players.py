"""An I420 file played unpaced in a 1080p window with no GPU: the time per frame that the X server takes."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np

from benchmarks import pictures
from benchmarks.results import Entry, Row, Wanted, WrongPictureError
from benchmarks.x_watch import Watch, mpv_command, sdl_command, write_clip, yuvkit_command

_WINDOW = (1920, 1080)
_SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
_FILTERS = ("nearest", "bilinear")
_FLOOR = "a ready RGB frame"
_FRAMES, _ROUNDS, _SECONDS = 24, 2, 0.6
_NOTE = (
    "Each peer has its fastest settings, whatever its filter. SDL GL and mpv gpu are on a software driver."
)

_MPV_UNPACED = ("--untimed", "--framedrop=no")
_MPV_GPU = "--vo=gpu --gpu-api=opengl --gpu-sw --gpu-dumb-mode=yes --opengl-swapinterval=0 --dither-depth=no"
_FFPLAY = """ffplay -f rawvideo -pixel_format yuv420p -framerate 10000 -noframedrop -loop 0 -noborder
    -left 0 -top 0 -vf setparams=colorspace=bt470bg:range=tv"""
_FFPLAY_VARIABLES = {"SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0"}


def run(wanted: Wanted) -> Iterator[Row]:
    for name, size in _SIZES.items():
        if any(wanted(f"{name}, {filter}") for filter in _FILTERS):
            entries = _race(size)
            ours, floor = [entries.pop(filter) for filter in _FILTERS], entries.pop(_FLOOR)
            for entry in ours:
                title, entry.name = f"{name}, {entry.name}", "yuvkit"
                yield Row(title, entry, list(entries.values()), floor, note=_NOTE)


def _race(size: tuple[int, int]) -> dict[str, Entry]:
    judges = [pictures.Judge(pictures.picture("i420", size), _WINDOW, filter) for filter in _FILTERS]
    with tempfile.TemporaryDirectory() as folder, closing(Watch(_WINDOW)) as watch:
        clip = write_clip(folder, size, _FRAMES)
        commands = {
            **{f: yuvkit_command(clip, _WINDOW, "--unpaced", f"--filter={f}") for f in _FILTERS},
            "SDL software": sdl_command("software", clip, size, _WINDOW),
            "SDL GL": sdl_command("opengl", clip, size, _WINDOW),
            "mpv x11": mpv_command(clip, size, _WINDOW, *_MPV_UNPACED, "--vo=x11", "--profile=sw-fast"),
            "mpv gpu": mpv_command(clip, size, _WINDOW, *_MPV_UNPACED, *_MPV_GPU.split()),
            "ffplay": [
                *_FFPLAY.split(),
                "-video_size",
                "{}x{}".format(*size),
                "-x",
                _WINDOW[0],
                "-y",
                _WINDOW[1],
                clip,
            ],
            _FLOOR: sdl_command("ready", clip, size, _WINDOW),
        }
        entries = {name: Entry(name, []) for name in commands}
        for _ in range(_ROUNDS):
            for name, command in commands.items():
                with watch.running(command, **(_FFPLAY_VARIABLES if name == "ffplay" else {})):
                    entries[name].samples += watch.frame_times(_SECONDS)
                    if name != _FLOOR:
                        entries[name].error = _worst_error(name, watch.screen.grab(), judges)
    return entries


def _worst_error(name: str, shown: np.ndarray, judges: list[pictures.Judge]) -> float:
    """By the filter that it comes closest to."""
    errors = []
    for judge in judges:
        with suppress(WrongPictureError):
            errors.append(judge.worst_error(name, shown))
    return min(errors) if errors else judges[-1].worst_error(name, shown)
