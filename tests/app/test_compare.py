import csv
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import yuvkit as yk
from support import needs
from support.commands import YUVKIT

SIZE = 32 * 16


@pytest.fixture(autouse=True)
def clips(tmp_path, monkeypatch):
    """Four frames as I420, the same as NV12, and as I420 with a V sample changed in frame 2."""
    monkeypatch.chdir(tmp_path)
    frames = np.random.default_rng(0).integers(20, 200, (4, SIZE * 3 // 2), np.uint8)
    frames[2, SIZE * 5 // 4 + 16 + 3] = 10
    frames.tofile("src_32x16.yuv")
    chroma = frames[:, SIZE:].reshape(4, 2, -1).transpose(0, 2, 1).reshape(4, -1)
    np.hstack([frames[:, :SIZE], chroma]).tofile("src_32x16.nv12")
    frames[2, SIZE * 5 // 4 + 16 + 3] = 12
    frames.tofile("dec_32x16.yuv")
    return frames


def test_one_picture_in_two_layouts_is_equal(yuvkit):
    status, out, _ = yuvkit("compare", "src_32x16.yuv", "src_32x16.nv12")
    assert (status, out.splitlines()[-1]) == (0, "Equal in 4 frames.")


def test_the_first_difference_is_named(yuvkit):
    status, out, _ = yuvkit("compare", "src_32x16.nv12", "dec_32x16.yuv", "--per-frame")
    assert status == 1
    assert "frame 2, pixel (6, 2), where V is 10 in A and 12 in B (A - B = -2)" in out
    assert "x264" in out
    assert re.search(r"^2 +inf +inf +63\.1823 ", out, re.MULTILINE)  # 10 log10(255^2 * 128 / 4)


def test_json_and_csv_hold_each_frame(yuvkit):
    _, out, _ = yuvkit(
        "compare", "src_32x16.yuv", "dec_32x16.yuv", "--json", "--csv", "out.csv", "--frames", "1:"
    )
    found = json.loads(out)
    assert found["first_difference"] == {"frame": 2, "component": "v", "position": [6, 2], "a": 10, "b": 12}
    assert (found["equal"], found["frames_compared"], found["frames_differing"]) == (False, 3, 1)
    assert found["overall"]["psnr"]["y"] is None
    assert found["overall"]["mse"]["v"] == pytest.approx(4 / 128 / 3)
    assert [frame["max_difference"]["all"] for frame in found["frames"]] == [0, 2, 0]
    with open("out.csv") as file:
        rows = [(row["frame"], row["psnr_v"]) for row in csv.DictReader(file)]
    assert rows == [("1", "inf"), ("2", "63.1823"), ("3", "inf")]


def test_a_longer_clip_is_different_unless_the_frames_are_lined_up(yuvkit, clips):
    clips[1:].tofile("late_32x16.yuv")
    clips[:3].tofile("short_32x16.yuv")
    status, out, _ = yuvkit("compare", "short_32x16.yuv", "dec_32x16.yuv")
    assert status == 1
    assert "B goes on after 3 frames, with no difference" in out
    assert yuvkit("compare", "late_32x16.yuv", "dec_32x16.yuv", "--frames-b", "1:")[0] == 0


def test_several_encodes(yuvkit):
    clips = "src_32x16.yuv", "src_32x16.nv12", "dec_32x16.yuv"
    status, out, _ = yuvkit("compare", *clips, "--csv", "out.csv", "--plot", "plot.png")
    assert status == 1 and "B: Equal in 4 frames." in out and "V is 10 in A and 12 in C" in out
    with open("out.csv") as file:
        rows = [(row["clip"], row["frame"]) for row in csv.DictReader(file) if row["psnr_v"] != "inf"]
    assert rows == [("C", "2")]
    found = json.loads(yuvkit("compare", *clips, "--json").out)
    assert [each["equal"] for each in (found, *found["comparisons"])] == [False, True, False]


def test_python_gives_the_fields_of_the_json(yuvkit):
    printed = json.loads(yuvkit("compare", "src_32x16.yuv", "dec_32x16.yuv", "--json").out)
    result = yk.compare("src_32x16.yuv", "dec_32x16.yuv")
    assert json.loads(json.dumps(vars(result)).replace("Infinity", "null")) == printed


def test_an_offset_is_reported_and_applied_on_request(yuvkit, clips):
    clips[1:].tofile("late_32x16.yuv")
    status, out, notes = yuvkit("compare", "dec_32x16.yuv", "late_32x16.yuv")
    assert status == 1 and "offset that fits is -1" in out
    assert "frame 0 of 'late_32x16.yuv' is frame 1 of 'dec_32x16.yuv'" in notes and "--auto-offset" in notes
    for flags in (["--auto-offset"], ["--frame-offset", "-1"]):
        assert yuvkit("compare", "dec_32x16.yuv", "late_32x16.yuv", *flags)[0] == 0


def test_luma_alone_or_scaled_never_exits_zero(yuvkit, clips):
    clips[:, :SIZE].tofile("luma_32x16_gray.yuv")
    for arguments, words in (
        (["luma_32x16_gray.yuv"], "on luma alone: no difference"),
        (["src_32x16.nv12", "--scale", "16x8"], "scaled to 16x8: no difference"),
    ):
        status, out, _ = yuvkit("compare", "src_32x16.yuv", *arguments)
        assert status == 1 and words in out


def test_notes_name_their_file_and_leave_out_what_plays_no_part(yuvkit):
    assert yuvkit("compare", "src_32x16.nv12", "dec_32x16.yuv").err.splitlines() == [
        "yuvkit: For 'src_32x16.nv12', took 32x16 nv12 from the name.",
        "yuvkit: For 'dec_32x16.yuv', took 32x16 from the name, and assumed yuv420p; pass --format-b to "
        "change that.",
    ]


def test_a_bare_dump_is_described_by_its_own_flags_or_by_the_other_clip(yuvkit):
    os.rename("src_32x16.nv12", "dump.bin")
    assert yuvkit("compare", "src_32x16.yuv", "dump.bin", "--size", "32x16", "--format-b", "nv12")[0] == 0
    status, _, notes = yuvkit("compare", "dump.bin", "src_32x16.yuv", "--format-a", "nv12")
    assert status == 0
    assert "from 'src_32x16.yuv'" in notes


def test_a_decoders_pipe_agrees_with_ffmpegs_own_figure():
    ffmpeg = [needs.program("ffmpeg"), "-f", "rawvideo", "-s", "32x16", "-i"]
    blurred = subprocess.run(
        [*ffmpeg, "src_32x16.yuv", "-vf", "gblur", "-f", "yuv4mpegpipe", "-"], capture_output=True
    ).stdout
    command = [*ffmpeg, "src_32x16.yuv", "-i", "-", "-lavfi", "psnr", "-f", "null", "-"]
    log = subprocess.run(command, input=blurred, capture_output=True).stderr.decode()
    command = [*YUVKIT, "compare", "src_32x16.nv12", "-", "--json"]
    done = subprocess.run(command, input=blurred, capture_output=True)
    assert done.returncode == 1
    psnr = json.loads(done.stdout)["overall"]["psnr"]["all"]
    assert psnr == pytest.approx(float(re.search(r"average:([\d.]+)", log)[1]), abs=0.01)


@pytest.mark.parametrize(("other", "frames"), [("dec_32x16.yuv", "all"), ("src_32x16.nv12", "0:1")])
def test_the_plot_is_drawn_even_for_one_equal_frame(yuvkit, other, frames):
    yuvkit("compare", "src_32x16.yuv", other, "--plot", "plot.png", "--frames", frames)
    lower_panel = np.asarray(Image.open("plot.png"))[420:680]
    assert (lower_panel == (0x1F, 0x24, 0x30)).all(axis=2).any()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no control codes in a name")
def test_a_name_stays_text(yuvkit):
    name = "=1+1,[red]%s\x1b[31m片\n_32x16.yuv"
    os.rename("dec_32x16.yuv", name)
    _, out, notes = yuvkit("compare", "src_32x16.yuv", name, "--plot", "plot.png")
    assert r"B: =1+1,[red]%s\x1b[31m片\n_32x16.yuv" in out
    assert "\x1b" not in out + notes
    _, out, _ = yuvkit("compare", "src_32x16.yuv", name, "--csv")
    assert re.fullmatch(r"[\w.,\n]+", out, re.ASCII)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing_32x16.yuv"], "cannot"),
        (
            ["dec_32x16.yuv", "--size-b", "16x32"],
            "32x16 and 16x32; check both sizes, crop the larger, or bring them to one size with --scale",
        ),
        (["dec_32x16.yuv", "--format-b", "gbrp", "--frames", ":1"], "same components"),
        (["dec_32x16.yuv", "--frames", "9:"], "selects no frame"),
        (["dec_32x16.yuv", "--csv", "dec_32x16.yuv"], "is the input"),
        (["dec_32x16.yuv", "--csv", "--json"], "only one result"),
        (["dec_32x16.yuv", "--plot", "plot.doc"], "kind of image"),
    ],
)
def test_an_error_is_status_two_and_one_line(yuvkit, arguments, message):
    status, out, notes = yuvkit("compare", "src_32x16.yuv", *arguments)
    assert (status, out) == (2, "")
    assert message in notes.splitlines()[-1]


def test_a_flag_for_a_clip_that_is_not_there_is_pointed_out(yuvkit):
    status, _, err = yuvkit("compare", "src_32x16.yuv", "src_32x16.nv12", "--format-c", "nv12")
    assert status == 0 and "There is no clip C, so --format-c is not used." in err
