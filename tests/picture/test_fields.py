"""Interlaced frames: their tag, their chroma, and one field alone."""

import io

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.pictures import frame_of, noise
from support.videos import ffmpeg, pattern, y4m
from yuvkit.picture.decode import decoded

RED, BLUE = (254, 0, 0), (0, 0, 255)


def red_and_blue(height, letter="t"):
    """Y4M with a red top field and a blue bottom one."""
    planes = [
        np.resize(np.array(codes, np.uint8), rows).repeat(width)
        for codes, width, rows in zip(
            zip((81, 90, 240), (41, 240, 110), strict=True),
            (8, 4, 4),
            (height, *[-(-height // 2)] * 2),
            strict=True,
        )
    ]
    return f"YUV4MPEG2 W8 H{height} I{letter} C420mpeg2\nFRAME\n".encode() + np.concatenate(planes).tobytes()


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "lanczos"])
@pytest.mark.parametrize("format", ["i420", "nv21"])
@pytest.mark.parametrize("height", [3, 4, 6, 9, 12])
def test_chroma_stays_in_its_field(height, format, filter):
    frame = yk.open(red_and_blue(height))[0].repack(format)
    rgb = yk.to_rgb(decoded(frame), filter=filter).astype(int)
    assert np.abs(rgb[::2] - RED).max() <= 1
    assert np.abs(rgb[1::2] - BLUE).max() <= 1


@pytest.mark.parametrize("format", ["nv12", "p010be", "yuva420p", "yuv410p", "yuv440p"])
@pytest.mark.parametrize("flip", [False, True])
def test_each_row_takes_the_chroma_of_its_field(format, flip):
    picture = noise(format, (6, 16), field_order="bff", flip=flip)
    frame, rows, y = (
        decoded(frame_of(picture, padding=3)),
        slice(None, None, -1 if flip else 1),
        np.arange(16),
    )
    own = y // 2 // picture.format.subsampling[1] * 2 + y % 2
    assert np.array_equal(frame.component("y"), picture.codes["y"])
    assert np.array_equal(frame.component("v")[rows], picture.codes["v"][rows][own])


@pytest.mark.parametrize(("letter", "colors"), [("t", (RED, BLUE)), ("b", (BLUE, RED)), ("p", (RED, BLUE))])
@pytest.mark.parametrize("flip", [False, True])
def test_field_zero_is_the_earlier(letter, colors, flip):
    frame = yk.open(red_and_blue(8, letter), flip=flip and letter != "p")[0]
    for index, color in enumerate(colors):
        field = frame.field(index)
        assert (field.field_order, field.display_size) == ("progressive", frame.display_size)
        assert np.abs(yk.to_rgb(field).astype(int) - color).max() <= 1
    with pytest.raises(yk.Error, match="0 and 1"):
        frame.field(2)


@pytest.mark.parametrize("word", ["u1", ">u2", "f8"])
@pytest.mark.parametrize("height", [1, 2, 11, 12])
def test_a_still_picture_does_not_bounce(word, height):
    ramp = (np.arange(height) * 20).repeat(3).reshape(height, 3).astype(word)
    frame = yk.Frame.from_array(ramp, field_order="tff")
    for index in (0, 1):
        codes = frame.field(index).component("y")
        assert np.array_equal(codes[1:-1], ramp[1:-1])
        assert np.array_equal(codes[index::2], ramp[index::2])


@pytest.mark.parametrize("wrap", [bytes, lambda data: io.BufferedReader(Unseekable(data))])
def test_mixed_y4m_has_an_order_for_each_frame(wrap):
    markers = [b"FRAME I1pp\n", b"FRAME Itii\n", b"FRAME\n", b"FRAME IBii Xa\n", b"FRAME Itpp\n"]
    clip = yk.open(wrap(y4m(5, "W4 H2 Im", marker=markers.__getitem__)))
    assert [frame.field_order[0] for frame in clip] == list("ptpbp")


class Unseekable(io.RawIOBase):
    def __init__(self, data):
        self.readinto = io.BytesIO(data).readinto

    def readable(self):
        return True


@pytest.mark.parametrize("order", ["tff", "bff"])
@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.ts", "mpeg2video -flags +ildct+ilme"),
        ("a.mp4", "libx264 -x264-params ORDER=1"),
        ("a.mov", "prores_ks -flags +ildct"),
        ("a.mkv", "ffv1"),
        ("a.mov", "v210"),
        ("a.y4m", "wrapped_avframe"),
    ],
)
def test_the_order_comes_from_the_source(tmp_path, name, codec, order):
    needs.module("av")
    top, codec = int(order == "tff"), codec.replace("ORDER", order)
    ffmpeg(*pattern(3), "-vf", f"setfield={order}", "-top", top, "-c:v", *codec.split(), tmp_path / name)
    with yk.open(tmp_path / name) as clip:
        assert [frame.field_order for frame in clip] == [order] * 3
        assert any("interlaced" in note for note in clip.notes)
    with yk.open(tmp_path / name, field_order="progressive") as clip:
        assert clip[1].field_order == "progressive"


def test_the_order_follows_a_splice(tmp_path):
    needs.module("av")
    parts = [
        ffmpeg(*pattern(3), *flags, "-c:v", "libx264", "-f", "h264", "-")
        for flags in (("-flags", "+ildct", "-top", 1), (), ("-flags", "+ildct", "-top", 0))
    ]
    (tmp_path / "a.h264").write_bytes(b"".join(parts))
    with yk.open(tmp_path / "a.h264") as clip:
        assert "".join(frame.field_order[0] for frame in clip) == "tttpppbbb"


def test_a_real_interlaced_stream():
    needs.module("av")
    with yk.open(needs.sample("../field/test-25fps-interlaced.h264")) as clip:
        assert {clip[0].field_order, clip[200].field_order} == {"tff"}
        assert any("pictures say bff" in note for note in clip.notes)  # its timing SEI contradicts its slices
