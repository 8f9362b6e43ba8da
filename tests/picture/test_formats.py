"""The format table, against bytes that FFmpeg packed or that are written out here."""

import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.pictures import frame_of, noise
from yuvkit.options import squash
from yuvkit.picture.format_names import ALL_FORMATS, find_format
from yuvkit.picture.formats import FORMATS

SIZE = (48, 4)


def words(dtype, *values):
    return np.array(values, dtype).tobytes()


# Rows that FFmpeg lacks or cannot write: (size, bytes, the codes of each component in reading order).
YUV = {"y": [1, 2], "u": [3], "v": [4]}
WRITTEN_OUT = {
    "yv12": ((2, 1), bytes([1, 2, 4, 3]), YUV),
    "yv16": ((2, 2), bytes([1, 2, 3, 4, 7, 8, 5, 6]), {"y": [1, 2, 3, 4], "u": [5, 6], "v": [7, 8]}),
    "yv24": ((2, 1), bytes([1, 2, 5, 6, 3, 4]), {"y": [1, 2], "u": [3, 4], "v": [5, 6]}),
    "yvu410p": ((4, 4), bytes([*range(16), 21, 20]), {"y": range(16), "u": [20], "v": [21]}),
    "nv16": ((2, 2), bytes([1, 2, 3, 4, 5, 7, 6, 8]), {"y": [1, 2, 3, 4], "u": [5, 6], "v": [7, 8]}),
    "nv61": ((2, 2), bytes([1, 2, 3, 4, 7, 5, 8, 6]), {"y": [1, 2, 3, 4], "u": [5, 6], "v": [7, 8]}),
    "vyuy422": ((2, 1), bytes([4, 1, 3, 2]), YUV),
    "p010lsb": ((2, 2), words("<u2", 1, 2, 3, 1023, 5, 6), {"y": [1, 2, 3, 1023], "u": [5], "v": [6]}),
    "p012lsb": ((2, 2), words("<u2", 1, 2, 3, 4095, 5, 6), {"y": [1, 2, 3, 4095], "u": [5], "v": [6]}),
    "p210lsb": ((2, 1), words("<u2", 1, 2, 3, 4), YUV),
    "p212lsb": ((2, 1), words("<u2", 1, 2, 3, 4), YUV),
    "p410lsb": ((1, 1), words("<u2", 1023, 2, 3), {"y": [1023], "u": [2], "v": [3]}),
    "p412lsb": ((1, 1), words("<u2", 4095, 2, 3), {"y": [4095], "u": [2], "v": [3]}),
    "yuv420p10msble": ((2, 1), words("<u2", 64, 128, 192, 256), YUV),
    "yuv422p10msble": ((2, 1), words("<u2", 64, 128, 192, 256), YUV),
    "yuv444p10msble": ((1, 1), words("<u2", 64, 128, 192), {"y": [1], "u": [2], "v": [3]}),
    "yuv420p12msble": ((2, 1), words("<u2", 16, 32, 48, 64), YUV),
    "yuv422p12msble": ((2, 1), words("<u2", 16, 32, 48, 64), YUV),
    "yuv444p12msble": ((1, 1), words("<u2", 16, 32, 48), {"y": [1], "u": [2], "v": [3]}),
    "gbrp10msble": ((1, 1), words("<u2", 64, 128, 192), {"g": [1], "b": [2], "r": [3]}),
    "gbrp12msble": ((1, 1), words("<u2", 16, 32, 48), {"g": [1], "b": [2], "r": [3]}),
    "xyuv4444": ((1, 1), words("<u2", 0xF123), {"y": [1], "u": [2], "v": [3]}),
    "yuv555": ((1, 1), words("<u2", 0b1_10001_00101_00110), {"y": [17], "u": [5], "v": [6]}),
    "yuv565": ((1, 1), words("<u2", 0b10001_100101_00110), {"y": [17], "u": [37], "v": [6]}),
    "xyuv32": ((1, 1), bytes([9, 1, 2, 3]), {"y": [1], "u": [2], "v": [3]}),
    "yuvx32": ((1, 1), bytes([1, 2, 3, 9]), {"y": [1], "u": [2], "v": [3]}),
    "yuva32": ((1, 1), bytes([1, 2, 3, 9]), {"y": [1], "u": [2], "v": [3], "a": [9]}),
    "nv20be": ((2, 1), words(">u2", 1, 2, 3, 4), YUV),
    **{
        f"{order}{depth}le": (
            (1, 1),
            words("<u2", 1, 2, 2**depth - 1),
            dict(zip(order, ([1], [2], [2**depth - 1]), strict=True)),
        )
        for order in ("rgb", "bgr")
        for depth in (10, 12, 14)
    },
    "nv15": (
        (4, 2),
        b"".join(
            (a | b << 10 | c << 20 | d << 30).to_bytes(5, "little")
            for a, b, c, d in [(1, 1023, 513, 700), (5, 6, 7, 8), (900, 901, 902, 903)]
        ),
        {"y": [1, 1023, 513, 700, 5, 6, 7, 8], "u": [900, 902], "v": [901, 903]},
    ),
    "rgb565le": ((1, 1), words("<u2", 0b10001_100101_00110), {"r": [17], "g": [37], "b": [6]}),
    "rgb565be": ((1, 1), words(">u2", 0b10001_100101_00110), {"r": [17], "g": [37], "b": [6]}),
    "bgr565le": ((1, 1), words("<u2", 0b10001_100101_00110), {"b": [17], "g": [37], "r": [6]}),
    "rgb555le": ((1, 1), words("<u2", 0b1_10001_00101_00110), {"r": [17], "g": [5], "b": [6]}),
    "rgb555be": ((1, 1), words(">u2", 0b1_10001_00101_00110), {"r": [17], "g": [5], "b": [6]}),
    "bgr555le": ((1, 1), words("<u2", 0b1_10001_00101_00110), {"b": [17], "g": [5], "r": [6]}),
    "x2rgb10le": (
        (1, 1),
        words("<u4", 3 << 30 | 700 << 20 | 513 << 10 | 9),
        {"r": [700], "g": [513], "b": [9]},
    ),
    "x2bgr10le": (
        (1, 1),
        words("<u4", 3 << 30 | 700 << 20 | 513 << 10 | 9),
        {"b": [700], "g": [513], "r": [9]},
    ),
    "ya8": ((2, 1), bytes([1, 2, 3, 4]), {"y": [1, 3], "a": [2, 4]}),
}


def assert_codes(frame, expected):
    assert {component.name for component in frame.format.components} == set(expected)
    for name, codes in expected.items():
        assert frame.component(name).ravel().tolist() == np.ravel(codes).tolist(), name


@pytest.mark.parametrize("name", WRITTEN_OUT)
def test_row_against_bytes_written_out(name):
    size, data, codes = WRITTEN_OUT[name]
    assert find_format(name).frame_bytes(size) == len(data)
    assert_codes(yk.Frame.from_buffer(data, name, size), codes)


def planar_twin(format):
    """FFmpeg's plainest format with the same components, and their order in it."""
    alpha = "a" if format.alpha else ""
    depth = "" if format.depth == 8 else f"{format.depth}le"
    if format.model != "yuv":
        return (f"gbr{alpha}p{depth}", f"gbr{alpha}") if format.model == "rgb" else (f"gray{depth}", "y")
    sampling = {(2, 2): 420, (2, 1): 422, (1, 1): 444, (4, 1): 411, (1, 2): 440, (4, 4): 410}[
        format.subsampling
    ]
    return f"yuv{'j' if format.jpeg else alpha}{sampling}p{depth}", f"yuv{alpha}"


def packed_by_pyav():
    """Those of its rows that its converter packs without rounding. test_other_programs.py has the rest."""
    av = needs.module("av")
    rows = [row for row in FORMATS if row.name in av.video.format.names and row.name not in WRITTEN_OUT]
    return [
        row
        for row in rows
        if row.depth >= 8
        and row.name
        not in ("ya16le", "ya16be", "x2rgb10be", "x2bgr10be", "nv20be", "y210be", "y212be", "y216be")
    ]


@pytest.mark.parametrize("format", packed_by_pyav(), ids=str)
def test_row_against_bytes_packed_by_ffmpeg(format):
    av = needs.module("av")
    picture = noise(format, SIZE)
    twin, order = planar_twin(format)
    source = av.VideoFrame(*SIZE, twin)
    for plane, name in zip(source.planes, order, strict=True):
        rows = np.frombuffer(plane, "u1" if format.depth == 8 else "<u2").reshape(plane.height, -1)
        rows[:, : plane.width] = picture.codes[name]
    packed = source.reformat(format=format.name, interpolation="POINT")
    assert [plane.height for plane in packed.planes] == [plane.rows(SIZE[1]) for plane in format.planes]
    strides = [plane.line_size for plane in packed.planes]
    assert_codes(yk.Frame.from_planes(list(packed.planes), format, SIZE, strides=strides), picture.codes)


@pytest.mark.parametrize(("size", "length"), [((6, 2), 256), ((50, 2), 512), ((1280, 2), 6912)])
def test_v210_against_ffmpeg(size, length):
    codes = {name: codes.clip(4, 1019) for name, codes in noise("v210", size).codes.items()}  # all it writes
    command = [needs.program("ffmpeg"), "-v", "error", "-f", "rawvideo", "-pix_fmt", "yuv422p10le"]
    command += ["-s", "{}x{}".format(*size), "-i", "-", "-c:v", "v210", "-f", "rawvideo", "-"]
    planar = b"".join(codes[name].astype("<u2").tobytes() for name in "yuv")
    data = subprocess.run(command, input=planar, capture_output=True, check=True).stdout
    assert len(data) == length == find_format("v210").frame_bytes(size)
    assert_codes(yk.Frame.from_buffer(data, "v210", size), codes)


def test_no_name_belongs_to_two_rows():
    owners = {}
    for row in ALL_FORMATS:
        for name in (row.name, *row.aliases):
            assert owners.setdefault(squash(name), row) is row, name


@pytest.mark.parametrize(
    ("name", "spellings"),
    {
        "yuv420p": "I420 IYUV YU12 V4L2_PIX_FMT_YUV420 AV_PIX_FMT_YUV420P GST_VIDEO_FORMAT_I420",
        "yv12": "YV12 YVU420",
        "yuyv422": "YUYV YUY2 yuy2",
        "yuv422p": "I422 Y42B 422P",
        "yuv444p": "I444 Y444",
        "yuv411p": "Y41B 411P",
        "yuv410p": "YUV9",
        "gray": "GREY GRAY8 Y800",
        "gray16be": "GRAY16_BE Y16_BE",
        "yuv420p10le": "I420_10LE I010 yuv420p10",
        "yuv444p12be": "Y444_12BE",
        "p010le": "P010 P010_10LE",
        "p012le": "P012_LE",
        "y210le": "Y210",
        "xv30le": "Y410",
        "nv15": "NV15 NV12_10LE40",
        "bgra": "BGRA AR24 V4L2_PIX_FMT_ABGR32",
        "bgr0": "BGRx XR24",
        "0rgb": "xRGB",
        "rgb565le": "RGB565 RGB16 RGBP",
        "x2rgb10le": "X2RGB10 BGR10x2_LE",
        "gbrp": "GBR",
    }.items(),
)
def test_names_of_other_systems(name, spellings):
    assert {find_format(spelling).name for spelling in spellings.split()} == {name}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nv122", "did you mean nv12"),
        ("NV13", "did you mean nv12"),
        ("yuv420sp", r"nv12 .* or nv21"),
        ("", "yuvkit formats"),
        (12, "a name"),
    ],
)
def test_unknown_and_ambiguous_names(name, message):
    with pytest.raises(yk.FormatError, match=message):
        find_format(name)


@pytest.mark.parametrize("format", FORMATS, ids=str)
def test_repacking_is_lossless_at_an_odd_size(format):
    picture = noise(format, (7, 5))
    shape = [(c.name, c.depth, c.subsampling) for c in format.components]
    others = [row for row in FORMATS if [(c.name, c.depth, c.subsampling) for c in row.components] == shape]
    for other in others:
        assert_codes(frame_of(picture, padding=3).repack(other), picture.codes)
