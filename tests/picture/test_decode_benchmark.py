"""The benchmark of the decoders runs, and finds that each contender drew the picture. No time is asserted."""

import subprocess
import sys

import pytest

from support import needs


@pytest.mark.skipif(sys.platform != "linux", reason="the peers are found as on Linux")
def test_a_row_runs_with_its_peers(tmp_path):
    needs.module("matplotlib")
    needs.program("gst-launch-1.0")
    command = [sys.executable, "-m", "benchmarks", "decode", "-k", "16L32S", "-o", tmp_path]
    done = subprocess.run(command, cwd=needs.ROOT, capture_output=True, text=True)
    if "cannot run here" in done.stderr:
        needs.missing(done.stderr)
    assert done.returncode == 0, done.stderr
    assert all(peer in done.stdout for peer in ("libyuv", "P010", "GStreamer"))
