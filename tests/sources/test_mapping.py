"""The player maps large frames. A file that shrinks under them must not end the process."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.processes import run_python
from yuvkit.sources.clip import map_frames

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="frames are copied on Windows")

FRAMES = np.random.default_rng(0).integers(0, 65536, (3, 601, 1001), "<u2")


@pytest.fixture(params=["raw", "y4m"])
def path(request, tmp_path):
    needs.module("yuvkit._mapping")
    raw = request.param == "raw"
    head, marker = (b"", b"") if raw else (b"YUV4MPEG2 W1001 H601 F25:1 Cmono16\n", b"FRAME\n")
    path = tmp_path / ("a_1001x601_gray16le.raw" if raw else "a.y4m")
    path.write_bytes(head + b"".join(marker + frame.tobytes() for frame in FRAMES))
    return path


def test_mapped_frames_are_the_files_and_outlive_the_clip(path):
    with yk.open(path) as clip:
        map_frames(clip)
        frames = [clip[n % 3] for n in range(70)]  # more than may be mapped at once
    assert not frames[0].planes[0].flags.writeable and frames[-1].planes[0].flags.writeable
    for n, frame in enumerate(frames):
        assert np.array_equal(frame.component("y"), FRAMES[n % 3])
    assert np.abs(yk.to_rgb(frames[1])[..., 0] - FRAMES[1] / 257).max() <= 1


def test_a_file_that_shrinks_is_an_error_and_not_a_crash(path):
    program = """
        import os, sys, pytest, yuvkit as yk
        from yuvkit.sources.clip import map_frames

        clip = yk.open(sys.argv[1])
        map_frames(clip)
        frame = clip[2]
        os.truncate(sys.argv[1], 2_000_000)
        with pytest.raises(yk.SourceError, match="cut short"):
            clip[1]
        print(yk.to_rgb(frame, threads=2).max())
        with pytest.raises(yk.SourceError, match="cut short"):
            clip[0]
    """
    assert run_python(program, path).strip() == "0"


def test_other_bus_errors_still_end_the_process(path):
    program = (
        "import mmap, sys, yuvkit._mapping; f = open(sys.argv[1], 'r+b'); m = mmap.mmap(f.fileno(), 0); "
    )
    program += "f.truncate(0); m[9999]"
    done = subprocess.run([sys.executable, "-c", program, path], timeout=60)
    assert done.returncode == -signal.SIGBUS
