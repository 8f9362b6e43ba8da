"""Pickles that release 0.1.0 wrote still load. Their clips name files in the working folder.

The files in `pickles_0_1_0` are never made again: they stand for those that users have stored.
"""

import pickle
from fractions import Fraction
from pathlib import Path

import pytest

import yuvkit as yk
from support import needs
from support.videos import ffmpeg, numbered, numbers, packed, write, y4m

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")

PICKLES = Path(__file__).with_name("pickles_0_1_0")


def load(name):
    return pickle.loads((PICKLES / f"{name}.pickle").read_bytes())


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("a_4x2_10fps.yuv"), numbered(10) + b"cut")
    write(Path("padded.bin"), b"header" + numbered(3, 48))
    write(Path("a.y4m"), y4m(5, "W4 H2 F30000:1001 A16:11"))


def test_raw_clips():
    clip, part, padded = load("raw"), load("raw_slice"), load("raw_with_options")
    assert (numbers(clip), clip.fps, clip.size) == (list(range(10)), 10, (4, 2))
    assert clip.assumed == ("format", "matrix", "range", "siting")
    assert "partial frame" in clip.notes[-1]
    assert (numbers(part), len(part), part[0].time) == ([7, 5, 3], 3, 0.7)
    assert (numbers(padded), padded.format.name, padded[1].time) == ([0, 1, 2], "nv12", 2.04)
    assert (padded[0].crop, padded[0].rotation, padded[0].pixel_aspect) == ((0, 0, 2, 2), 90, Fraction(4, 3))


def test_y4m_clips():
    clip, part = load("y4m"), load("y4m_slice")
    assert (numbers(clip), clip.fps, clip[0].pixel_aspect) == (
        [0, 1, 2, 3, 4],
        30000 / 1001,
        Fraction(16, 11),
    )
    assert (numbers(part), part.format.name) == ([1, 2], "yv12")


def test_compressed_clips():
    needs.module("av")
    lossless = ("-c:v", "libx264", "-qp", 0, "-g", 4, "a.mp4")
    ffmpeg("-f", "rawvideo", "-s", "16x16", "-i", "-", *lossless, stdin=numbered(10, 384))
    clip, part = load("mp4"), load("mp4_slice")
    assert (numbers(clip), clip[0].matrix) == (list(range(10)), "bt709")
    assert numbers(part) == [9, 6, 3, 0]


def test_frames():
    plain, tagged, swapped = load("frames")
    assert (plain.format, packed(plain)) == (yk.open("a.y4m").format, bytes(range(12)))
    assert (plain.size, plain.time, plain.assumed) == ((4, 2), None, ("matrix", "range", "siting"))
    assert (tagged.format.name, packed(tagged), tagged.time) == ("p010le", bytes(range(24)), 1.5)
    assert (tagged.matrix, tagged.range, tagged.transfer, tagged.flip) == ("bt2020", "full", "pq", True)
    assert (tagged.crop, tagged.pixel_aspect, tagged.rotation) == ((2, 0, 2, 2), Fraction(4, 3), 270)
    assert swapped.component("u").tolist() == tagged.component("v").tolist()
    assert yk.to_rgb(plain).shape == (2, 4, 3)
