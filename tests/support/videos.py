"""Small video files for tests. FFmpeg's own program writes and reads the ones that are compared with."""

import subprocess

import numpy as np

from support import needs


def ffmpeg(*arguments, stdin=None):
    command = [needs.program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=stdin or b"", capture_output=True, check=True).stdout


def pattern(frames=30, size="64x48", rate=25):
    """FFmpeg's arguments for an input in which every frame differs."""
    return "-f", "lavfi", "-i", f"testsrc2=size={size}:rate={rate},noise=alls=16:allf=t", "-frames:v", frames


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
