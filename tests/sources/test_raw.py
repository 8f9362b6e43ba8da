import io
import os
import pickle

import numpy as np
import pytest

import yuvkit as yk
from support import pictures
from support.videos import Trickle, numbered, numbers, write, y4m

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")


@pytest.mark.parametrize("wrap", [io.BytesIO, Trickle], ids=["file", "pipe"])
@pytest.mark.parametrize("format", ["yuv420p", "nv21", "p010", "uyvy", "v210", "bgr24"])
def test_headers_and_padding_of_every_kind_are_passed_over(wrap, format):
    originals = [pictures.noise(format, (7, 6), seed) for seed in range(3)]
    stored = [pictures.pack(picture, padding=8) for picture in originals]
    frames = [b"".join(p.tobytes() + b"\xee" * (p.nbytes // 3) for p in planes) for planes in stored]
    clip = yk.open(
        wrap(b"a header" + b"gap".join(frames)),
        size=(7, 6),
        format=format,
        strides=[plane.shape[1] for plane in stored[0]],
        rows=8,
        offset=8,
        frame_bytes=len(frames[0]) + 3,
    )
    for frame, picture in zip(clip, originals, strict=True):
        for name, codes in picture.codes.items():
            assert np.array_equal(frame.component(name), codes)


def test_what_was_assumed_is_listed_and_said(tmp_path):
    path = write(tmp_path / "a_4x2.yuv", numbered(1))
    clip = yk.open(path)
    assert clip.assumed == ("format", "matrix", "range", "siting", "fps")
    assert "size 4x2" in clip.notes[0]
    assert all(word in clip.notes[1] for word in ("yuv420p", "bt601", "limited", "25 fps", "matrix="))
    told = yk.open(
        path, size="4X2", format="NV12", matrix="BT.709", range="pc", siting="top", fps="30000/1001"
    )
    assert (told.assumed, told.notes, told.fps) == ((), (), 30000 / 1001)
    assert (told[0].matrix, told[0].range, told[0].format.name) == ("bt709", "full", "nv12")


def test_options_beat_the_name_and_reopen_the_clip(tmp_path):
    path = write(tmp_path / "测试 é" / "片_w2_h2_s4_50fps.nv12", numbered(4))
    assert yk.open(path).options == {"size": (2, 2), "format": "nv12", "strides": 4, "fps": 50}
    assert yk.open(path, size=(8, 2), fps=None).options == {"size": (8, 2), "format": "nv12", "fps": 50}


def test_what_cannot_be_known_is_asked_for(tmp_path):
    with pytest.raises(yk.SourceError, match=r"pass size=,"):
        yk.open(write(tmp_path / "frame.nv12", bytes(12)))
    with pytest.raises(yk.SourceError, match=r"pass size= and format="):
        yk.open(write(tmp_path / "dump.bin", bytes(16)))
    with pytest.raises(yk.SourceError, match=r"16 bytes are not a whole number of 12-byte.*pass format="):
        yk.open(tmp_path / "dump.bin", size=(4, 2))
    with pytest.raises(yk.SourceError, match=r"a frame needs 24 bytes, got 16.*pass format="):
        yk.open(tmp_path / "dump.bin", size=(4, 4))


def test_a_short_file_gives_the_numbers_and_the_likely_fix(tmp_path):
    with pytest.raises(yk.SourceError, match=r"needs 3,110,400 bytes, got 2,073,600.*gray"):
        yk.open(write(tmp_path / "a_1920x1080.yuv", bytes(2_073_600)))


@pytest.mark.parametrize("wrap", [bytes, Trickle], ids=["file", "pipe"])
def test_a_partial_last_frame_is_left_out_with_a_warning(wrap):
    with pytest.warns(yk.Notice, match="3 whole frames.*needs 12 bytes, got 5"):
        clip = yk.open(wrap(numbered(4)[:-7]), size=(4, 2), format="i420")
        assert numbers(clip) == [0, 1, 2]
    assert "partial frame" in clip.notes[-1]


def test_a_warning_names_the_callers_line_and_is_not_repeated_in_a_worker(tmp_path):
    with pytest.warns(yk.Notice) as caught:
        clip = yk.open(write(tmp_path / "a_4x2.yuv", bytes(13)))
    assert caught[0].filename == __file__
    assert pickle.loads(pickle.dumps(clip)).notes == clip.notes


def test_a_padded_height_that_fits_exactly_is_used_and_said(tmp_path):
    frame = bytes([200]) * (16 * 270) + bytes(16 * 18) + bytes([90]) * (16 * 144)
    path = write(tmp_path / "a_16x270.nv12", frame * 2)
    with pytest.warns(yk.Notice, match="padded to 288 rows"):
        clip = yk.open(path)
    assert (len(clip), clip.size, clip.options["rows"], "rows" in clip.assumed) == (2, (16, 270), 288, True)
    assert {*clip[1].component("y").flat, *clip[1].component("v").flat} == {200, 90}
    with pytest.warns(yk.Notice, match="partial frame"):
        assert yk.open(path, rows=270).options["rows"] == 270


@pytest.mark.skipif(os.name == "nt", reason="files are not sparse by default there")
@pytest.mark.parametrize(("count", "marked"), [(1382, (691, 1381)), (17_000, (0, 16_999))])
def test_a_sparse_file_of_4_or_50_gb_is_read_only_where_asked(tmp_path, monkeypatch, count, marked):
    with open(tmp_path / "big_1920x1080.yuv", "wb") as file:
        file.truncate(count * 3_110_400)
        for index in marked:
            file.seek(index * 3_110_400)
            file.write(bytes([index % 200 + 1]))
    read, preadv = [], os.preadv
    monkeypatch.setattr(os, "preadv", lambda *where: read.append(preadv(*where)) or read[-1])
    with yk.open(file.name) as clip:
        assert len(clip) == count
        assert numbers(clip[index] for index in (*marked, 5)) == [*(index % 200 + 1 for index in marked), 0]
    assert 0 <= sum(read) - 3 * 3_110_400 < 100
    os.unlink(file.name)


@pytest.fixture(params=["a_4x2.yuv", "a.y4m"])
def changing(request, tmp_path):
    """A file of 4 frames that is being played, and its content at 6."""
    make = y4m if request.param.endswith("y4m") else numbered
    clip = yk.open(write(tmp_path / request.param, make(4)))
    frames = iter(clip)
    assert numbers([next(frames)]) == [0]
    return clip, frames, make(6)


def test_a_file_that_grows_gains_its_whole_frames(changing):
    clip, frames, longer = changing
    with open(clip.name, "r+b") as file:
        file.write(longer[:-1])
    assert (numbers(frames), len(clip)) == ([1, 2, 3, 4], 5)


def test_a_file_that_is_truncated_gives_an_error_at_the_first_lost_frame(changing):
    clip, frames, _ = changing
    os.truncate(clip.name, os.path.getsize(clip.name) - 20)
    assert numbers([next(frames)]) == [1]
    with pytest.raises(yk.SourceError, match="cut short"):
        next(frames)
    assert numbers([clip[0]]) == [0]


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be deleted there")
def test_a_file_that_is_deleted_plays_on(changing):
    clip, frames, _ = changing
    os.unlink(clip.name)
    assert numbers(frames) == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"size": (100_000, 100_000)}, ValueError, "past the limit"),
        ({"size": "big"}, ValueError, "1920x1080"),
        ({"format": "nv13"}, ValueError, "did you mean"),
        ({"strides": 3}, ValueError, "below the 4 bytes"),
        ({"frame_bytes": 11}, ValueError, "below the 12 bytes"),
        ({"offset": -1}, ValueError, "at least 0"),
        ({"offset": 10**30}, OSError, "got 0 after an offset"),
        ({"rows": 10**30}, OSError, "shorter than one frame"),
        ({"fps": 0}, ValueError, "fps"),
        ({"crop": (0, 0, 9, 9)}, ValueError, "inside"),
        ({"width": 4}, TypeError, "unknown option 'width'"),
        ({"guess": "yes"}, ValueError, "True or False"),
    ],
)
def test_bad_options_are_typed_errors(tmp_path, options, kind, message):
    with pytest.raises(kind, match=message) as caught:
        yk.open(write(tmp_path / "a_4x2.yuv", numbered(2)), **options)
    assert isinstance(caught.value, yk.Error)


def test_bad_sources_are_typed_errors(tmp_path):
    closed = io.BytesIO()
    closed.close()
    for source, kind, message in [
        (tmp_path / "missing.yuv", FileNotFoundError, "check the path"),
        (write(tmp_path / "notes" / "README.txt", b"text").parent, OSError, "folder"),
        (write(tmp_path / "empty.yuv", b""), OSError, "empty"),
        ("nul\0.yuv", OSError, "null"),
        (Trickle(b""), OSError, "empty"),
        (closed, OSError, "closed"),
        (io.StringIO("text"), TypeError, "'rb'"),
        (None, TypeError, "must be a path"),
    ]:
        with pytest.raises(kind, match=message) as caught:
            yk.open(source)
        assert isinstance(caught.value, yk.Error)


def test_a_pipe_whose_frames_cannot_fit_in_memory_is_refused():
    with pytest.raises(yk.SourceError, match="no memory"):
        list(yk.open(Trickle(bytes(99)), size=(4, 2), rows=10**18))
