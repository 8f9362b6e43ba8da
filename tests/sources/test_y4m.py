import io
import os
from fractions import Fraction

import pytest

import yuvkit as yk
from support.videos import Trickle, ffmpeg, noise, numbers, packed, write, y4m
from yuvkit.picture.format_names import find_format

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")
both_ways = pytest.mark.parametrize("wrap", [io.BytesIO, Trickle], ids=["file", "pipe"])

FFMPEG_FORMATS = [
    *("yuv420p", "yuv411p", "yuv422p", "yuv444p", "yuva444p", "gray", "gray10le", "gray16le"),
    *("yuv420p9le", "yuv420p10le", "yuv422p12le", "yuv444p14le", "yuv420p16le"),
]


def test_what_ffmpeg_writes(tmp_path):
    arguments, raw = [], {}
    for index, name in enumerate(FFMPEG_FORMATS):
        raw[name] = noise(2 * find_format(name).frame_bytes((8, 5)), index)
        source = write(tmp_path / name, raw[name])
        arguments += ["-f", "rawvideo", "-s", "8x5", "-r", "30000/1001", "-pix_fmt", name, "-i", source]
    for index, name in enumerate(FFMPEG_FORMATS):
        arguments += ["-map", index, "-strict", "-1", tmp_path / f"{name}.y4m"]
    ffmpeg(*arguments)
    for name in FFMPEG_FORMATS:
        clip = yk.open(tmp_path / f"{name}.y4m")
        assert (clip.format.name, clip.size, clip.fps) == (name, (8, 5), 30000 / 1001)
        assert b"".join(map(packed, clip)) == raw[name]


def test_no_chroma_tag_means_8_bit_420_centred():
    clip = yk.open(y4m(1, "W2 H2 F15:1 Ip A128:117", 6))
    assert (clip.format.name, clip.fps) == ("yuv420p", 15)
    assert (clip[0].siting, clip[0].pixel_aspect) == ("center", Fraction(128, 117))


@pytest.mark.parametrize(
    ("tags", "siting", "range"),
    [
        ("C420jpeg", "center", "limited"),
        ("C420", "center", "limited"),
        ("C420mpeg2", "left", "limited"),
        ("C420paldv", "topleft", "limited"),
        ("C420jpeg XYSCSS=420JPEG XCOLORRANGE=FULL", "center", "full"),
        ("XYSCSS=420MPEG2 A0:0 F0:0 I? Xanything Zunknown", "left", "limited"),
        ("  C420MPEG2\tXCOLORRANGE=full \r", "left", "full"),
    ],
)
def test_siting_and_range(tags, siting, range):
    frame = yk.open(y4m(1, f"W4 H2 {tags}"))[0]
    assert (frame.siting, frame.range) == (siting, range)
    assert ("range" in frame.assumed) == (range == "limited")


def test_arguments_beat_tags_but_not_the_size(tmp_path):
    path = write(tmp_path / "a_640x480_nv12.yuv", y4m(2, "W4 H2 F25:1 XCOLORRANGE=FULL"))
    clip = yk.open(path, size=(4, 2), format="yv12", range="limited", fps=50)
    assert (clip.format.name, clip[1].range, clip[1].time) == ("yv12", "limited", 0.02)
    with pytest.warns(yk.Notice, match="Ignored size= and strides="):
        assert yk.open(path, size=(2, 2), strides=8).size == (4, 2)


def test_interlacing_is_noted():
    assert "interlaced" in yk.open(y4m(1, "W4 H2 It")).notes[-1]


@both_ways
@pytest.mark.parametrize(
    "marker",
    [
        lambda index: b"FRAME Ip\n",
        lambda index: b"FRAME" + b" Xnote" * index + b"\n",
        lambda index: b"FRAME" + b" X3456789012345678" * (index == 1) + b"\n",  # as long as a whole frame
        lambda index: b"FRAME X" + b"y" * 300 + b"\n",
    ],
)
def test_frame_parameters(wrap, marker):
    assert numbers(yk.open(wrap(y4m(6, marker=marker)))) == list(range(6))


@pytest.mark.parametrize("lengths", [(0, 0, 5, 0, 0), (4, 8, 0, 4, 4), (9, 0, 0, 0, 0)])
def test_seeking_in_a_large_file_whose_markers_vary(lengths):
    data = y4m(5, "W512 H512 Cmono", 512 * 512, lambda index: b"FRAME" + b" " * lengths[index] + b"\n")
    clip = yk.open(data)
    assert (len(clip), numbers(clip[index] for index in (2, 4, 0, 3, 1))) == (5, [2, 4, 0, 3, 1])


@pytest.mark.skipif(os.name == "nt", reason="files are not sparse by default there")
def test_a_50_gb_file_is_not_walked(tmp_path):
    header, period = b"YUV4MPEG2 W1920 H1080\n", 3_110_406
    with open(tmp_path / "big.y4m", "wb") as file:
        file.write(header + b"FRAME\n")
        file.seek(len(header) + 16_999 * period)  # the frames between have no markers to walk by
        file.write(b"FRAME\n\x07")
        file.truncate(len(header) + 17_000 * period)
    with yk.open(file.name) as clip:
        assert (len(clip), numbers([clip[-1]])) == (17_000, [7])
        with pytest.raises(yk.SourceError, match="does not start with FRAME"):
            clip[9]
    os.unlink(file.name)


@both_ways
@pytest.mark.parametrize("lost", [1, 11, 12, 15])
def test_a_partial_last_frame_is_left_out_with_a_warning(wrap, lost):
    with pytest.warns(yk.Notice, match="partial frame"):
        assert numbers(yk.open(wrap(y4m(3)[:-lost]))) == [0, 1]


@both_ways
def test_a_final_newline_is_no_fault(wrap):
    assert numbers(yk.open(wrap(y4m(2) + b"\n"))) == [0, 1]


def test_frames_before_damage_can_be_read():
    data = y4m(4, marker=lambda index: b"FRAME\n" if index != 2 else b"BROKE\n")
    with pytest.warns(yk.Notice, match="frame 2 .* does not start with FRAME"):
        assert numbers(yk.open(data)) == [0, 1]
    frames = []
    with pytest.raises(yk.SourceError, match=r"frame 2 .* does not start with FRAME"):
        frames.extend(yk.open(Trickle(data)))
    assert numbers(frames) == [0, 1]


@both_ways
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"YUV4MPEG2 W4 H2", "cut off"),
        (b"YUV4MPEG2 W4 H2\n", "needs 12 bytes, got 0"),
        (b"YUV4MPEG2 W4 H2\nnot a frame\n", "does not start with FRAME"),
        (y4m(1, "H2"), "no width"),
        (y4m(1, "W4 H-2"), "'H-2' for its height"),
        (y4m(1, "W0 H2"), "at least 1x1"),
        (y4m(1, "W4 H2 Ffast"), "frame rate"),
        (y4m(1, "W4 H2 C421"), "C421"),
        (y4m(1, "W100000 H100000"), "100000x100000 is past the limit"),
        (y4m(1, "W16384 H16384"), "needs 402,653,184 bytes, got 12"),
    ],
)
def test_bad_headers_are_refused_with_the_cause(wrap, data, message):
    with pytest.raises(yk.Error, match=message):
        list(yk.open(wrap(data)))


@pytest.mark.parametrize("start", [b"YUV4MPEG2 X", b"YUV4MPEG2 W4 H2\nFRAME X"])
def test_an_endless_header_is_refused_after_a_few_kilobytes(start):
    pipe = Trickle(start + b"a" * 100_000, 1000)
    for source in (pipe, pipe.data):
        with pytest.raises(yk.SourceError, match="damaged"):
            list(yk.open(source))
    assert pipe.position < 5000


def test_a_file_that_is_only_named_y4m(tmp_path):
    with pytest.raises(yk.SourceError, match="not Y4M"):
        yk.open(write(tmp_path / "a.y4m", bytes(12)))
    assert len(yk.open(tmp_path / "a.y4m", size=(4, 2))) == 1
