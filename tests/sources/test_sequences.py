"""Folders, patterns and wildcards as one clip."""

import gzip
import os
import pickle
from pathlib import Path

import pytest
from PIL import Image

import yuvkit as yk
from support import dumps, needs
from support.videos import numbered, numbers, write, y4m

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dump(pattern, indices=range(12), frame_bytes=12):
    for index in indices:
        write(Path(pattern.format(index)), bytes([index % 256]) * frame_bytes)


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ("d/cam_4x2_{}.nv12", "d"),
        ("d/cam_4x2_{}.nv12", "d/"),
        ("d/cam_4x2_{}.nv12", Path("d/cam_4x2_%d.nv12")),
        ("d/cam_4x2_{:010}.nv12", "d/cam_4x2_%010d.nv12"),
        ("100%_4x2_{:02}.nv12", "100%%_4x2_%02d.nv12"),
        ("cam_4x2_{}.nv12", "*.nv12"),
        ("take [1]/cam_4x2_{}.NV12", "take [1]/*"),
        ("d/{}/cam_4x2.nv12", "d/*/cam_4x2.nv12"),
        ("4x2_nv12/dump.{}", "4x2_nv12"),
        ("4x2_nv12/{}", "4x2_nv12/%d"),
    ],
)
def test_files_come_in_natural_order(files, source, monkeypatch):
    dump(files)
    with yk.open(source, fps=10) as clip:
        assert (numbers(clip), numbers(clip[::-5]), clip[7].time) == (list(range(12)), [11, 6, 1], 0.7)
        assert (clip.name, clip.format.name, clip.duration) == (str(source), "nv12", pytest.approx(1.2))
        data = pickle.dumps(clip[3:5])
        monkeypatch.chdir(os.sep)
        assert numbers([clip[2], *pickle.loads(data)]) == [2, 3, 4]
    with pytest.raises(yk.SourceError, match="closed"):
        clip[0]


@pytest.mark.parametrize("name", ["f_%d_4x2.yuv", "[ab]_4x2.yuv"])
def test_a_path_that_exists_is_never_a_pattern(name):
    for other in ("f_1_4x2.yuv", "a_4x2.yuv"):
        write(Path(other), bytes([9]) * 12)
    assert numbers(yk.open(write(Path(name), numbered(2)))) == [0, 1]


@pytest.mark.parametrize(
    ("files", "first"), [("cam_4x2_{}.yuv", 420), ("cam_4x2_{}.yuv", 30), ("4x2_p{:03}.yuv", 10)]
)
def test_a_frames_number_does_not_describe_it(files, first):
    dump(files, range(first, first + 30))
    clip = yk.open(".")
    assert ({frame.format.name for frame in clip}, clip.fps, len(clip)) == ({"yuv420p"}, 25, 30)


def test_each_name_speaks_for_its_own_file_but_defaults_are_settled_once():
    dump("f{}_4x2.nv12", range(2))
    dump("f{}_2x4.nv12", [2])
    dump("f{}_1280x2.nv12", [3], 3840)
    for clip in (yk.open("."), pickle.loads(pickle.dumps(yk.open(".")))):
        assert [(frame.size[0], frame.matrix) for frame in clip] == [(n, "bt601") for n in (4, 4, 2, 1280)]


def test_what_is_left_out_is_said():
    dump("f_4x2_{}.yuv", [0, 1, 2, 4])
    for name in ("README.txt", ".DS_Store", "._f_4x2_0.yuv", "Thumbs.db", "inner/f_4x2_9.yuv"):
        write(Path(name), b"text")
    assert numbers(yk.open(".")) == [0, 1, 2, 4]
    with pytest.warns(yk.Notice, match="missing .* the first is 3"):
        assert len(yk.open("f_4x2_%d.yuv")) == 4
    write(Path("preview.png"), b"picture")
    with pytest.warns(yk.Notice, match=r"Read only .*\*\.yuv"):
        assert len(yk.open(".")) == 4
    dump("f_{}.png", range(3))
    with pytest.raises(yk.SourceError, match="as many"):
        yk.open(".")


@pytest.mark.parametrize("source", ["f_%04d.yuv", "*.yuv", "nowhere/*.yuv", "nowhere/%d.yuv"])
def test_no_match_is_a_missing_file(source):
    dump("other_{}.nv12", [1])
    with pytest.raises(FileNotFoundError, match="check the path"):
        yk.open(source)


@pytest.mark.parametrize(
    ("length", "message"),
    [(0, "empty"), (5, "shorter than"), (18, "not one frame"), (24, "not one frame"), (None, "No such")],
)
def test_a_file_that_is_not_one_frame_is_named(length, message):
    dump("f_4x2_{}.yuv")
    clip = yk.open(".")
    os.unlink("f_4x2_5.yuv") if length is None else os.truncate("f_4x2_5.yuv", length)
    with pytest.raises(yk.SourceError, match=message) as caught:
        list(clip)
    assert "f_4x2_5.yuv" in str(caught.value)
    assert numbers(clip[6:8]) == [6, 7]


def test_opening_reads_only_the_first_file(monkeypatch):
    dump("f_4x2_{}.yuv", range(300))
    opened, stat = [], os.fstat
    monkeypatch.setattr(os, "fstat", lambda file: opened.append(file) or stat(file))
    assert (len(yk.open(".")), len(opened)) == (300, 1)


def test_files_of_several_frames_follow_one_another():
    for name, count in (("a1.y4m.gz", 3), ("a2.y4m.gz", 1), ("a10.y4m.gz", 2)):
        write(Path(name), gzip.compress(y4m(count)))
    clip = yk.open(".")
    assert (numbers(clip), numbers(clip[::-1]), clip[4].time) == (
        [0, 1, 2, 0, 0, 1],
        [1, 0, 0, 2, 1, 0],
        0.16,
    )


def test_images():
    needs.module("av")
    for index in range(3):
        Image.new("RGB", (4, 2), (index, 0, 0)).save(f"shot{index}.png")
    assert [(int(frame.component("r")[0, 0]), frame.time) for frame in yk.open("shot%d.png")] == [
        (0, 0),
        (1, 0.04),
        (2, 0.08),
    ]


def test_the_first_file_is_guessed_from():
    for index in range(3):
        write(Path(f"d/{index}.bin"), dumps.frame_bytes(dumps.scene((320, 180)), "nv12"))
    assert yk.guess("d")[0].options["size"] == (320, 180)
    clip = yk.open("d/*.bin", guess=True)
    assert (clip.size, len(clip), clip[2].size) == ((320, 180), 3, (320, 180))
