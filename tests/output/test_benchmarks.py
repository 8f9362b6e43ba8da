"""The benchmark's rows run, and judge each contender's pixels. No time is asserted."""

import json
import subprocess
import sys

import pytest

from support import needs


@pytest.mark.skipif(sys.platform != "linux", reason="the peers are found as on Linux")
def test_the_letterbox_row_comes_out(tmp_path):
    needs.module("matplotlib")
    command = [sys.executable, "-m", "benchmarks", "output", "-k", "letterbox", "-o", tmp_path]
    done = subprocess.run(command, cwd=needs.ROOT, capture_output=True, text=True)
    if "cannot run here" in done.stderr:
        needs.missing(done.stderr)
    assert done.returncode == 0, done.stderr
    ((row,),) = json.loads((tmp_path / "results.json").read_text())["groups"].values()
    assert {peer["name"] for peer in row["peers"]} == {"OpenCV", "blobFromImageWithParams"}
    assert row["ours"]["worst_error"] < 0.01
