"""From starting a command until the X server holds the first frame of a 1080p file, on `cpu`."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing

from benchmarks.results import Entry, Row, Wanted
from benchmarks.x_watch import Watch, mpv_command, sdl_command, write_clip, yuvkit_command

_SIZE, _ROUNDS = (1920, 1080), 9
_TIMED = "import numpy, time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"
_IMPORTS = ("import yuvkit", "from yuvkit import Frame, to_rgb")  # names load on first use


def run(wanted: Wanted) -> Iterator[Row]:
    if wanted(title := "first frame on screen"):
        ours, mpv, floor = _first_frames()
        yield Row(title, ours, [mpv], floor)
    for statement in _IMPORTS:
        if wanted(title := f"{statement}, after NumPy"):
            command = [sys.executable, "-c", _TIMED.format(statement)]
            times = [1000 * float(subprocess.check_output(command)) for _ in range(_ROUNDS)]
            yield Row(title, Entry("yuvkit", times))


def _first_frames() -> list[Entry]:
    with tempfile.TemporaryDirectory() as folder, closing(Watch(_SIZE)) as watch:
        clip = write_clip(folder, _SIZE, 10)
        commands = {
            "yuvkit": yuvkit_command(clip, _SIZE),
            "mpv x11": mpv_command(clip, _SIZE, _SIZE, "--vo=x11", "--profile=sw-fast"),
            "NumPy and an empty SDL window": sdl_command("ready", clip, _SIZE, _SIZE),
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(1 + _ROUNDS):  # the first fills the system's file cache
            for name, command in commands.items():
                with watch.running(command) as seconds:
                    times[name].append(1000 * seconds)
    return [Entry(name, samples[1:]) for name, samples in times.items()]
