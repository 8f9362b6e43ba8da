import shlex
from pathlib import Path

import numpy as np
import pytest

from support import dumps, needs, written
from support.videos import ffmpeg, pattern, write, y4m


def padded_p010():
    """Two 4x2 frames after a header, with rows of 12 bytes, 4 stored rows, and 0xFFFF for padding."""
    frames = np.full((2, 6, 6), 0xFFFF, "<u2")
    frames[:, :2, :4] = np.arange(64, 80).reshape(2, 2, 4) << 6
    frames[:, 4, :4] = np.array([500, 600, 510, 610]) << 6
    flags = "--size 4x2 --format p010 --stride 12 --rows 4 --offset 3 --matrix bt2020 --rotate 90"
    return write(Path("dump"), b"hdr" + frames.tobytes()), *flags.split()


def test_planes_are_described_without_their_padding(yuvkit):
    facts = yuvkit("info", *padded_p010(), "--frame", 1, "--json").json
    assert (facts["frames"], facts["frame_bytes"], facts["size"], facts["display_size"]) == (
        2,
        72,
        [4, 2],
        [2, 4],
    )
    assert facts["assumed"] == ["range", "siting", "fps"]
    luma, chroma = facts["planes"]
    assert (luma["offset"], luma["stride"], luma["values"]) == (3, 12, {"y": [72, 79]})
    assert luma["first_bytes"] == "00 12 40 12 80 12 c0 12 00 13 40 13 80 13 c0 13"
    assert (chroma["name"], chroma["offset"], chroma["values"]) == (
        "uv",
        51,
        {"u": [500, 510], "v": [600, 610]},
    )


def test_the_text_says_the_same(yuvkit):
    lines = [" ".join(line.split()) for line in yuvkit("info", *padded_p010()).out.splitlines()]
    assert {"Size 4x2, shown as 2x4", "Matrix bt2020", "Range limited (assumed)", "Frames 2 (0.08 s)"} < {
        *lines
    }
    assert lines[-1] == "UV 51 12 1 U 500..510, V 600..610 00 7d 00 96 80 7f 80 98"


def test_y4m_containers_and_streams(yuvkit):
    facts = yuvkit("info", write(Path("a.y4m"), y4m(3, "W4 H2 F50:1 A4:3")), "--json").json
    assert (facts["kind"], facts["duration"], facts["pixel_aspect"]) == ("y4m", 0.06, [4, 3])
    needs.module("av")
    ffmpeg(*pattern(3), "-c:v", "libx264", "a.mkv")
    facts = yuvkit("info", "a.mkv", "--json").json
    assert (facts["kind"], facts["frames"], facts["planes"][0]["offset"]) == ("matroska h264", 3, None)
    assert "not known" in yuvkit("info", "lavfi:testsrc").out


def test_a_diagnosis_ends_in_a_command_that_mends_the_fault(yuvkit):
    path = write(
        Path("a_320x180.nv12"), dumps.frame_bytes(dumps.scene((320, 180)), "nv12", strides=(328, 328))
    )
    (finding,) = yuvkit("info", path, "--diagnose", "--json").json["findings"]
    assert "--stride 328" in finding["command"]
    assert finding["command"] in yuvkit("info", path, "--diagnose").out
    assert "No fault found" in yuvkit("info", *shlex.split(finding["command"])[2:], "--diagnose").out


def test_hdr_tags_and_field_order_are_shown_and_can_be_changed(yuvkit):
    flags = (*padded_p010(), "--transfer", "pq")
    assert "1000 nits (assumed)" in yuvkit("info", *flags).out
    lines = yuvkit("info", *flags, "--peak", 4000, "--field-order", "bff").out.splitlines()
    assert {"Transfer   pq", "Peak       4000 nits", "Fields     interlaced, bff"} <= set(lines)


def test_floats_are_shown_as_their_values(yuvkit):
    np.array([0.25, np.nan, -1.5, 0], "<f4").tofile("depth")
    flags = "--size", "2x2", "--format", "grayf32le", "--json"
    assert yuvkit("info", "depth", *flags).json["planes"][0]["values"] == {"y": [-1.5, 0.25]}


@pytest.mark.parametrize(("width", "height"), [(852, 480), (426, 240)])
def test_gstreamers_i420_under_its_own_name_ends_in_the_right_picture(yuvkit, width, height):
    needs.program("gst-launch-1.0")
    dump = written.gstreamer([dumps.scene((width, height))] * 2, "yuv420p", (width, height), 2)
    path = write(Path(f"a_{width}x{height}.i420"), dump.data)
    (finding,) = yuvkit("info", path, "--stride", width, "--diagnose", "--json").json["findings"]
    planes = yuvkit("info", *shlex.split(finding["command"])[2:], "--json").json["planes"]
    assert tuple(plane["stride"] for plane in planes) == dump.options["strides"]
