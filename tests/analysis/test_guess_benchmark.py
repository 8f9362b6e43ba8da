"""The accuracy benchmark gets through every generator. No accuracy is asserted."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

from support import needs


def test_every_generator_has_a_row_and_unknown_formats_stay_out_of_the_total(tmp_path):
    needs.program("ffmpeg")
    needs.program("gst-launch-1.0")
    needs.module("av")
    (pictures := tmp_path / "held-out").mkdir()
    picture = np.array(Image.effect_mandelbrot((320, 240), (-2, -1, 1, 1), 50).convert("RGB"))
    for name in ("photograph.jpg", "gimp-help-en-screen.png"):
        np.save(pictures / f"{name}.npy", picture[None])
    (pictures / "done").touch()  # so that nothing is fetched

    command = [sys.executable, "-m", "benchmarks.guess_accuracy", tmp_path, "--count=1", "--largest=400"]
    env = os.environ | {"PYTHONPATH": "tests"}
    done = subprocess.run(command, cwd=needs.ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    counts = {name: int(count) for name, count, *_ in map(str.split, done.stdout.splitlines()[1:-1])}
    assert counts.pop("unknown") == 1
    assert counts.pop("all") == sum(counts.values()) > 1
