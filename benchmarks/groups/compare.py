"""Comparing: PSNR and SSIM of 1080p frames that differ, beside FFmpeg's two filters together."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from shutil import which

import av
import numpy as np

import yuvkit as yk
from benchmarks.results import CannotRunError, Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race
from yuvkit.core import THREADS

_SIZE = (1920, 1080)
_DISTINCT = 16  # frames of each clip, which together are larger than any cache
_FRAMES = 320


def run(wanted: Wanted) -> Iterator[Row]:
    for format in ("yuv420p", "yuv420p10le"):
        for threads in sorted({1, THREADS}):
            if wanted(title := f"{format} in memory, {threads} thread{'s' * (threads > 1)}, each frame"):
                yield _in_memory(title, format, threads)
    if wanted(title := f"the whole command on two raw files of {_FRAMES} frames, each frame"):
        yield _command(title)


def _clips(format: str) -> list[list[av.VideoFrame]]:
    random, top = np.random.default_rng(0), 1023 if "10" in format else 255
    clips: list[list[av.VideoFrame]] = [[], []]
    for _ in range(_DISTINCT):
        codes = random.integers(8, top - 8, (_SIZE[1] * 3 // 2, _SIZE[0]))
        for clip, noise in zip(clips, (0, random.integers(-8, 9, codes.shape)), strict=True):
            data = (codes + noise).astype(np.uint16 if top > 255 else np.uint8).tobytes()
            clip.append(yk.Frame.from_buffer(data, format, _SIZE).to_av())
    return clips


def _in_memory(title: str, format: str, threads: int) -> Row:
    a, b = _clips(format)
    ours = [[yk.Frame.from_av(frame) for frame in clip] * (_FRAMES // _DISTINCT) for clip in (a, b)]
    results: dict[str, tuple[float, float]] = {}

    def yuvkit() -> None:
        last = yk.compare(*ours, threads=threads).frames[-1]
        results["yuvkit"] = last["psnr"]["all"], last["ssim"]["all"]

    def ffmpeg() -> None:
        graph = av.filter.Graph()
        graph.threads = threads
        sources = [graph.add("buffer", f"video_size=1920x1080:pix_fmt={format}:time_base=1/25") for _ in "ab"]
        split, psnr, ssim, sink = (graph.add(name) for name in ("split", "psnr", "ssim", "buffersink"))
        for start, output, end, input in (
            (sources[0], 0, psnr, 0),
            (sources[1], 0, split, 0),
            (split, 0, psnr, 1),
            (split, 1, ssim, 1),
            (psnr, 0, ssim, 0),
            (ssim, 0, sink, 0),
        ):
            start.link_to(end, output, input)
        graph.configure()
        for index in range(_FRAMES):
            for source, clip in zip(sources, (a, b), strict=True):
                clip[index % _DISTINCT].pts = index
                source.push(clip[index % _DISTINCT])
            tags = sink.pull().metadata
        results["FFmpeg"] = float(tags["lavfi.psnr.psnr_avg"]), float(tags["lavfi.ssim.All"])

    row = _row(title, yuvkit, ffmpeg)
    if not np.allclose(results["yuvkit"], results["FFmpeg"], atol=1e-4):
        raise WrongPictureError(f"the figures differ for {title}: {results}")
    return row


def _command(title: str) -> Row:
    if not which("ffmpeg"):
        raise CannotRunError("it needs FFmpeg's program: apt-get install ffmpeg")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}_1920x1080_i420.yuv") for name in "ab"]
        for path, clip in zip(paths, _clips("yuv420p"), strict=True):
            with path.open("wb") as file:
                file.writelines([frame.to_ndarray().tobytes() for frame in clip] * (_FRAMES // _DISTINCT))
        ours = [sys.executable, "-m", "yuvkit", "compare", *paths]
        theirs = ["ffmpeg", *(word for path in paths for word in ("-s", "1920x1080", "-i", path))]
        theirs += [
            "-filter_complex_threads",
            str(THREADS),
            "-lavfi",
            "[0][1]psnr[x];[x][1]ssim",
            "-f",
            "null",
            "-",
        ]

        def call(command: list[object], status: int) -> None:
            if (done := subprocess.run(command, capture_output=True, text=True)).returncode != status:
                raise CannotRunError(done.stderr)

        return _row(title, lambda: call(ours, 1), lambda: call(theirs, 0))


def _row(title: str, ours: Callable[[], None], theirs: Callable[[], None]) -> Row:
    times = race({"yuvkit": ours, "FFmpeg": theirs}, least_rounds=5, burst=1).items()
    own, peer = (Entry(name, [time / _FRAMES for time in each]) for name, each in times)
    return Row(title, own, [peer])
