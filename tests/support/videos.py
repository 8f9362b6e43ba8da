"""Small video files for tests. FFmpeg's own program writes and reads the ones that are compared with."""

import hashlib
import random
import subprocess

import numpy as np

import yuvkit as yk
from support import needs


def ffmpeg(*arguments, stdin=None):
    command = [needs.program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=stdin or b"", capture_output=True, check=True).stdout


def pattern(frames=30, size="64x48", rate=25):
    """FFmpeg's arguments for an input in which every frame differs."""
    return "-f", "lavfi", "-i", f"testsrc2=size={size}:rate={rate},noise=alls=16:allf=t", "-frames:v", frames


def digest(frame):
    return hashlib.md5(packed(frame)).hexdigest()


def digests_by_ffmpeg(path, *options):
    """One for each frame that FFmpeg decodes, at its own size."""
    output = ("-map", "0:v:0", "-fps_mode", "passthrough", "-noautoscale", "-f", "framemd5", "-")
    lines = ffmpeg("-max_error_rate", 1, "-noautorotate", *options, "-i", path, *output).decode().splitlines()
    return [line.split()[-1] for line in lines if not line.startswith("#")]


def digests_by_pyav(path):
    """The same from a bare loop, for files that PyAV's FFmpeg and an older one decode differently."""
    with needs.module("av").open(path) as container:
        return [hashlib.md5(frame.to_ndarray().tobytes()).hexdigest() for frame in container.decode(video=0)]


def assert_exact(path, expected=None, most_jumps=40):
    """Each way of reading, from a clip that has not yet been read in any other, gives FFmpeg's frames."""
    expected = expected or digests_by_ffmpeg(path)
    with yk.open(path) as clip:
        frames = [frame for frame in clip]  # noqa: C416 (`list` would ask for the length first)
    assert list(map(digest, frames)) == expected
    facts = [(digest(f), f.size, f.time, f.pixel_aspect, f.matrix, f.range) for f in frames]
    at_random = random.Random(1).sample(range(len(frames)), min(most_jumps, len(frames)))
    for order in (at_random, range(len(frames))[::-1][:most_jumps]):
        with yk.open(path) as clip:
            got = ((n, clip[n]) for n in order)
            wrong = [
                n
                for n, f in got
                if (digest(f), f.size, f.time, f.pixel_aspect, f.matrix, f.range) != facts[n]
            ]
            assert (wrong, len(clip)) == ([], len(frames))
    with yk.open(path) as clip:
        assert len(clip) == len(frames)
        assert list(map(digest, clip)) == expected
    return frames


def noise(length, seed=0):
    return np.random.default_rng(seed).bytes(length)


def numbered(count, frame_bytes=12):
    """Raw frames, each filled with its own index. The default is 4x2 I420."""
    return b"".join(bytes([index]) * frame_bytes for index in range(count))


def y4m(count=3, header="W4 H2 F25:1", frame_bytes=12, marker=lambda index: b"FRAME\n"):
    frames = (marker(index) + bytes([index]) * frame_bytes for index in range(count))
    return f"YUV4MPEG2 {header}\n".encode() + b"".join(frames)


def numbers(frames):
    """The indices that `numbered` and `y4m` put in these frames."""
    return [int(frame.planes[0][0, 0]) for frame in frames]


def packed(frame):
    return b"".join(plane.tobytes() for plane in frame.planes)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


class Trickle:
    """A file that cannot seek, and gives a few bytes at a time as a pipe may."""

    def __init__(self, data, most=5):
        self.data, self.most, self.position = data, most, 0

    def read(self, count):
        data = self.data[self.position : self.position + min(count, self.most)]
        self.position += len(data)
        return data
