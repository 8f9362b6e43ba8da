"""Every format that FFmpeg or GStreamer can write, on the bytes that it wrote."""

import re
import subprocess
from functools import cache

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.videos import ffmpeg
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import stored_bytes

REFUSED = {"xyz12le": "CIE XYZ", "xyz12be": "CIE XYZ", "RGB8P": "palette"}
UNREAD_BY_FFMPEG = ("rgb4", "bgr4")
LAST_CHROMA_IS_LOST = ("NV12_10LE32", "NV16_10LE32", "UYVP", "VYUY")


def output_of(program, *arguments, stdin=None):
    command = [needs.program(program), *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def plainest(format):
    """FFmpeg's plainest format with room for the same components, and their order in it."""
    alpha = "a" if format.alpha else ""
    depth = "f32le" if format.limits else "" if format.depth <= 8 else f"{format.depth}le"
    if format.model == "rgb":
        return f"gbr{alpha}p{depth}", f"gbr{alpha}"
    if format.model == "gray":
        return (f"gbrap{depth}", "y..a") if alpha else (f"gray{depth}", "y")
    sampling = {(2, 2): 420, (2, 1): 422, (1, 1): 444, (4, 1): 411, (1, 2): 440, (4, 4): 410}[
        format.subsampling
    ]
    return f"yuv{'j' if format.jpeg else alpha}{sampling}p{depth}", f"yuv{alpha}"


def raw_input(name, size, path):
    return "-f", "rawvideo", "-pix_fmt", name, "-s", "{}x{}".format(*size), "-i", path


@pytest.mark.parametrize("size", [(33, 17), (64, 8)])
def test_ffmpeg_s_list(tmp_path, size):
    """FFmpeg writes noise in each format, and also the codes that it reads back from it, as planes."""
    listed = output_of("ffmpeg", "-v", "0", "-pix_fmts").decode().partition("-----")[2].split("\n")
    names = [line.split()[1] for line in listed if line[1:2] == "O"]
    assert len(names) >= 168
    for name in REFUSED.keys() & names:
        with pytest.raises(yk.FormatError, match=REFUSED[name]):
            find_format(name)
    formats = {
        name: find_format(f"AV_PIX_FMT_{name}") for name in names if name not in (*REFUSED, *UNREAD_BY_FFMPEG)
    }
    flags = (
        "-sws_flags",
        "neighbor+accurate_rnd+full_chroma_inp+full_chroma_int",
        "-frames:v",
        1,
        "-f",
        "rawvideo",
    )
    written = [part for name in formats for part in (*flags, "-pix_fmt", name, tmp_path / name)]
    noise = np.random.default_rng(0).bytes(8 * size[0] * size[1])
    ffmpeg("-filter_threads", 1, *raw_input("rgba64le", size, "-"), *written, stdin=noise)
    inputs, outputs = [], []
    for index, (name, format) in enumerate(formats.items()):
        inputs += raw_input(name, size, tmp_path / name)
        outputs += ("-map", index, *flags, "-pix_fmt", plainest(format)[0], tmp_path / f"{name}.read")
    ffmpeg("-filter_threads", 1, *inputs, *outputs)
    for name, format in formats.items():
        data = (tmp_path / name).read_bytes()
        assert len(data) == format.frame_bytes(size), name
        frame, parts = yk.Frame.from_buffer(data, format, size), {c.name: c for c in format.components}
        theirs = np.fromfile(
            tmp_path / f"{name}.read", "<f4" if format.limits else "<u2" if format.depth > 8 else "u1"
        )
        for letter in plainest(format)[1]:
            width, height = parts[letter].size(size) if letter in parts else size
            plane, theirs = theirs[: width * height].reshape(height, width), theirs[width * height :]
            if letter in parts:
                expected = plane >> 8 - parts[letter].depth if format.depth < 8 else plane
                # Its way back from these goes through its scaler, which rounds.
                rounded = "x2" in name or (letter == "a" and len(format.planes) == 1 and format.depth == 8)
                assert np.abs(frame.component(letter) - expected.astype(float)).max() <= rounded, name


@pytest.mark.parametrize("name", UNREAD_BY_FFMPEG)
def test_ffmpeg_s_nibbles(name):
    """It dithers them, so the picture is of black, white and the primaries."""
    colors = 255 * np.array([(0, 0, 0), (1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1)], np.uint8)
    rgb = colors[[[0, 1, 1, 0, 1, 0, 2, 2, 3, 3, 4, 4, 1]] * 3]
    output = ("-sws_flags", "neighbor", "-pix_fmt", name, "-f", "rawvideo", "-")
    data = ffmpeg(*raw_input("rgb24", (13, 3), "-"), *output, stdin=rgb.tobytes())
    drawn = yk.to_rgb(yk.Frame.from_buffer(data, f"AV_PIX_FMT_{name}", (13, 3)))
    assert np.array_equal(drawn > 127, rgb > 127)


@pytest.mark.parametrize(
    ("codec", "name", "twin"),
    [
        ("r210", "r210", "gbrp10le"),
        ("v410", "v410", "yuv444p10le"),
        ("v308", "vyu444", "yuv444p"),
        ("v408", "v408", "yuva444p"),
    ],
)
def test_ffmpeg_s_uncompressed_codecs(codec, name, twin):
    size, format = (70, 3), find_format(twin)
    words = (
        np.random.default_rng(0).integers(0, 2**format.depth, len(format.planes) * 210).astype(format.word)
    )
    source = ("-f", "rawvideo", "-pix_fmt", twin, "-s", "70x3", "-i", "-")
    data = ffmpeg(*source, "-c:v", codec, "-f", "rawvideo", "-", stdin=words.tobytes())
    frame = yk.Frame.from_buffer(data, name, size)
    assert len(data) == frame.format.frame_bytes(size) == len(stored_bytes(frame))
    assert stored_bytes(frame.repack(twin)) == words.tobytes()


@cache
def gstreamer_formats():
    caps = output_of("gst-inspect-1.0", "videotestsrc").decode()
    return re.findall(r"\(string\)(\w+)", caps.partition("format:")[2].partition("\n")[0])


def gstreamer(*branches):
    output_of("gst-launch-1.0", "-q", *" ".join(branches).split())


@pytest.mark.parametrize("size", [(33, 17), (198, 134)])
def test_gstreamer_s_list(tmp_path, size):
    """GStreamer writes noise in each format, and also the codes that it reads back from it, as words."""
    names, caps = gstreamer_formats(), "video/x-raw,width={},height={},format=".format(*size)
    assert len(names) >= 111
    with pytest.raises(yk.FormatError, match=REFUSED["RGB8P"]):
        find_format("RGB8P")
    formats = {name: find_format(f"GST_VIDEO_FORMAT_{name}") for name in names if name not in REFUSED}
    random, branches = np.random.default_rng(0), []
    for wide in ("AYUV64", "ARGB64"):
        (tmp_path / wide.lower()).write_bytes(random.bytes(2 * 8 * size[0] * size[1]))
    convert = "videoconvert dither=none chroma-mode=none matrix-mode=none"
    for name, format in formats.items():
        wide = "ARGB64" if format.model == "rgb" else "AYUV64"
        branches += [
            f"filesrc location={tmp_path / wide.lower()} ! rawvideoparse format={wide.lower()}",
            "width={} height={}".format(*size),
            f"! {convert} ! {caps}{name} ! tee name=t{name}",
            f"! queue ! filesink location={tmp_path / name}.packed",
            f"t{name}. ! queue ! {convert} ! {caps}{wide} ! filesink location={tmp_path / name}.read",
        ]
    gstreamer(*branches)
    for name, format in formats.items():
        with yk.open(tmp_path / f"{name}.packed", size=size, format=format, align="gstreamer") as clip:
            assert len(clip) == 2, name
            frame = clip[1]
        words = np.fromfile(tmp_path / f"{name}.read", "<u2").reshape(2, size[1], size[0], 4)[1]
        for component in format.components:
            (across, down), channel = component.subsampling, "ayuv argb".index(component.name) % 5
            theirs = words[::down, ::across, channel] >> 16 - component.depth
            # At an odd width GStreamer drops the last V of three formats, and swaps VYUY's last U and V.
            sound = slice(-1 if size[0] % 2 and name in LAST_CHROMA_IS_LOST and across > 1 else None)
            assert np.array_equal(frame.component(component.name)[:, sound], theirs[:, sound]), name
