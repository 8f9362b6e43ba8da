"""Reading: an H.264 MP4 in order and at random, and opening a folder of frames."""

import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from shutil import which

import av

import yuvkit as yk
from benchmarks.results import CannotRunError, Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race

_SIZES = {"1080p": ("1920x1080", "8M"), "720p": ("1280x720", "4M"), "360p": ("640x360", "1M")}
_FRAMES, _GOP, _JUMPS, _FILES = 500, 50, 10, 100_000


def run(wanted: Wanted) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for label, (size, rate) in _SIZES.items():
            path = Path(folder, f"{label}.mp4")
            for title, ours, theirs, count in (
                (f"{label} in order, each frame", _in_order, _pyav_in_order, _FRAMES),
                (f"{label} at random, each frame", _at_random, _pyav_at_random, _JUMPS),
            ):
                if wanted(title):
                    _encode(path, size, rate)
                    if ours(path) != theirs(path):
                        raise WrongPictureError(f"yuvkit and PyAV read different frames for {title}")
                    calls = {"yuvkit": partial(ours, path), "PyAV": partial(theirs, path)}
                    times = race(calls, least_rounds=6, burst=1).items()
                    own, peer = (Entry(name, [time / count for time in each]) for name, each in times)
                    yield Row(title, own, [peer])
        if wanted(title := f"opening a folder of {_FILES:,} frames"):
            yield _folder(title, Path(folder, "frames"))


def _encode(path: Path, size: str, rate: str) -> None:
    if not which("ffmpeg"):
        raise CannotRunError("it needs FFmpeg's program: apt-get install ffmpeg")
    if not path.exists():
        source = f"-f lavfi -i testsrc2=size={size},noise=alls=6:allf=t -frames:v {_FRAMES}"
        codec = f"-c:v libx264 -preset veryfast -b:v {rate} -g {_GOP}"
        subprocess.run(["ffmpeg", "-v", "error", *source.split(), *codec.split(), path], check=True)


def _in_order(path: Path) -> bytes:
    """Like each contender, it opens the file, and returns part of the last frame."""
    with yk.open(path) as clip:
        for frame in clip:
            last = frame
    return last.planes[0][0].tobytes()


def _pyav_in_order(path: Path) -> bytes:
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            last = frame
    return bytes(memoryview(last.planes[0])[: last.width])


def _indices() -> list[int]:
    return random.Random(0).sample(range(_FRAMES), _JUMPS)


def _at_random(path: Path) -> list[bytes]:
    with yk.open(path) as clip:
        return [clip[index].planes[0][0].tobytes() for index in _indices()]


def _pyav_at_random(path: Path) -> list[bytes]:
    """By timestamp, which is right only because this file's are evenly spaced."""
    rows = []
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        for index in _indices():
            pts = int(index / stream.average_rate / stream.time_base)
            container.seek(pts, stream=stream)
            frame = next(frame for frame in container.decode(stream) if frame.pts >= pts)
            rows.append(bytes(memoryview(frame.planes[0])[: frame.width]))
    return rows


def _folder(title: str, folder: Path) -> Row:
    folder.mkdir()
    for index in range(_FILES):
        (folder / f"cam_4x2_{index}.nv12").write_bytes(bytes(12))

    def ours() -> None:
        with yk.open(folder) as clip:
            if len(clip) != _FILES:
                raise WrongPictureError(f"the folder opened as {len(clip):,} frames")

    times = race({"yuvkit": ours, "listing it": lambda: sorted(os.listdir(folder))}, least_rounds=3)
    own, floor = (Entry(name, samples) for name, samples in times.items())
    return Row(title, own, floor=floor)
