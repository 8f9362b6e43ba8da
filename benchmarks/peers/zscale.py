"""FFmpeg's zscale filter, timed by FFmpeg's own program on one frame that it repeats."""

import re
import shutil
import subprocess

from benchmarks.results import CannotRunError

_FRAMES, _RUNS = 40, 3


def from_rgb(data: bytes, source: str, size: tuple[int, int], target: str) -> tuple[list[float], bytes]:
    """Milliseconds a frame in each run, and the result. zscale takes only planes, so swscale repacks them."""
    if not shutil.which("ffmpeg"):
        raise CannotRunError("zscale is a filter of FFmpeg's; install ffmpeg")
    command = ["ffmpeg", "-benchmark", "-filter_threads", "1", "-f", "rawvideo", "-pix_fmt", source]
    command += ["-s", "{}x{}".format(*size), "-i", "-", "-vf"]
    chain = f"format=gbrp,zscale=m=170m:r=limited:c=left:f=bilinear,format=yuv420p,format={target}"

    def run(frames: int, *output: str) -> tuple[float, bytes]:
        words = [*command, f"loop={frames - 1}:1,{chain}", *output]
        done = subprocess.run(words, input=data, capture_output=True)
        if done.returncode:
            raise CannotRunError(f"FFmpeg failed: {done.stderr.decode().splitlines()[-1]}")
        return 1000 * float(re.search(rb"utime=([0-9.]+)s", done.stderr)[1]), done.stdout

    setting_up, result = run(1, "-f", "rawvideo", "-")
    return [(run(_FRAMES + 1, "-f", "null", "-")[0] - setting_up) / _FRAMES for _ in range(_RUNS)], result
