"""`align=`, and finding it from a file's length."""

import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.videos import write

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")


def strides(frame):
    return [plane.strides[0] for plane in frame.planes]


@pytest.mark.parametrize(
    ("format", "size", "align", "expected", "length"),
    [
        ("yv12", (720, 480), "android", [720, 368, 368], 522_240),
        ("yv12", (100, 60), "Android", [112, 64, 64], 10_560),
        ("i420", (426, 240), "gstreamer", [428, 216, 216], 154_560),
        ("i420", (852, 480), "gstreamer", [852, 428, 428], 614_400),
        ("nv12", (1000, 700), 64, [1024, 1024], 1_075_200),
        ("i420", (1050, 10), 32, [1056, 544, 544], 16_000),
        ("r210", (70, 10), "gstreamer", [280], 2800),
    ],
)
def test_a_rule_gives_the_strides_and_is_found_from_the_length(
    tmp_path, format, size, align, expected, length
):
    data = np.random.default_rng(0).bytes(3 * length)
    frame = yk.Frame.from_buffer(data, format, size, align=align, offset=2 * length)
    assert strides(frame) == expected
    buffers = [data] * len(expected)
    assert strides(yk.Frame.from_planes(buffers, format, size, align=align)) == expected
    path = write(tmp_path / f"a_{size[0]}x{size[1]}_{format}.yuv", data)
    with pytest.warns(yk.Notice, match="align=") as notices:
        clip = yk.open(path)
    assert (len(notices), len(clip), "align" in clip.assumed) == (1, 3, True)
    for each in (clip, yk.open(path, align=align), yk.open(path, **clip.options)):
        assert all(map(np.array_equal, each[2].planes, frame.planes))


@pytest.mark.parametrize("mode", ["progressive", "interleaved"])
@pytest.mark.parametrize("format", ["I420", "NV12"])
def test_gstreamer_s_own_file(tmp_path, format, mode):
    path = tmp_path / f"a_322x242_{format}.yuv"
    pipeline = f"videotestsrc num-buffers=2 pattern=red ! video/x-raw,format={format},width=322,height=242"
    pipeline += f",interlace-mode={mode} ! filesink location={path}"
    subprocess.run([needs.program("gst-launch-1.0"), "-q", *pipeline.split()], check=True)
    with pytest.warns(yk.Notice, match="GStreamer"):
        clip = yk.open(path, field_order="tff" if mode == "interleaved" else None)
    assert np.abs(yk.to_rgb(clip[1]).astype(int) - (254, 0, 0)).max() <= 1


def test_a_length_that_two_paddings_fit_names_both(tmp_path):
    with pytest.warns(yk.Notice, match=r"768 rows.*align=32 would fit too"):
        yk.open(write(tmp_path / "a_1000x750_nv12.yuv", bytes(1_152_000)))


def test_a_length_that_fits_without_padding_is_left_alone(tmp_path):
    assert strides(yk.open(write(tmp_path / "a_6x4_gray.raw", bytes(96)))[0]) == [6]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"align": "gstreamr"}, "'gstreamer', 'android'"),
        ({"align": 0}, "rounded up"),
        ({"align": 2**40}, "rounded up"),
        ({"align": [4]}, "rounded up"),
        ({"align": 4, "strides": 8}, "either"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(yk.Error, match=message):
        yk.Frame.from_buffer(bytes(999), "i420", (6, 4), **options)
