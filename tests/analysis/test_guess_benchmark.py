"""The accuracy benchmark gets through every generator. No accuracy is asserted."""

import subprocess
import sys

import numpy as np

from support import dumps, needs, processes


def test_every_generator_has_a_row_and_unknown_formats_stay_out_of_the_total(tmp_path):
    needs.program("ffmpeg")
    needs.program("gst-launch-1.0")
    needs.module("av")
    (pictures := tmp_path / "held-out").mkdir()
    picture = dumps.scene((320, 240))
    for name in ("photograph.jpg", "gimp-help-en-screen.png"):
        np.save(pictures / f"{name}.npy", picture[None])
    (pictures / "done").touch()  # so that nothing is fetched

    command = [sys.executable, "-m", "benchmarks.guess_accuracy", tmp_path, "--count=1", "--largest=400"]
    done = subprocess.run(
        command, cwd=needs.ROOT, env=processes.environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    counts = {name: int(count) for name, count, *_ in map(str.split, done.stdout.splitlines()[1:-1])}
    assert counts.pop("unknown") == 1
    assert counts.pop("all") == sum(counts.values()) > 1
