"""The benchmark command runs and judges fairly. No time is asserted."""

import json
import subprocess
import sys

import pytest

import yuvkit as yk
from support import needs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the peers are found as on Linux")


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    needs.module("matplotlib")
    monkeypatch.syspath_prepend(needs.ROOT)


def test_a_row_comes_out_as_a_table_json_and_a_chart(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "scale", "-k", "640x360 turn", "-o", tmp_path]
    done = subprocess.run(command, cwd=needs.ROOT, capture_output=True, text=True)
    if "cannot run here" in done.stderr:
        needs.missing(done.stderr)
    assert done.returncode == 0, done.stderr
    ((row,),) = json.loads((tmp_path / "results.json").read_text())["groups"].values()
    assert row["title"] in done.stdout
    assert [peer["name"] for peer in row["peers"]] == ["libyuv", "swscale", "OpenCV"]
    assert 0.4 < row["ours"]["worst_error"] < 1
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_another_picture_is_refused():
    from benchmarks import pictures
    from benchmarks.results import WrongPictureError

    picture = pictures.picture("nv12", (640, 480))
    frame = yk.Frame.from_buffer(pictures.packed(picture), "nv12", picture.size, **picture.options)
    judge = pictures.Judge(picture, picture.size, "bilinear")
    assert judge.worst_error("right", yk.to_rgb(frame)) < 0.6
    for wrong in (yk.to_rgb(frame, order="bgr"), yk.to_rgb(frame.replace(mirror=True)), 0 * yk.to_rgb(frame)):
        with pytest.raises(WrongPictureError):
            judge.worst_error("wrong", wrong)


def test_a_ratio_is_to_the_fastest_peer_unless_another_is_named():
    from benchmarks.results import Entry, Row

    ours, peers = Entry("", [2.0]), [Entry("slow", [9.0]), Entry("fast", [3.0])]
    assert [Row("", ours, peers, against=name).ratio for name in (None, "slow")] == [1.5, 4.5]
