"""Each system's names and FourCCs, against its own header where Debian has that."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from yuvkit.picture.format_names import entries_of, find_format, known_format
from yuvkit.picture.vendor_names import SYSTEMS

# V4L2 and DRM, or V4L2 and GStreamer, give these to different formats.
SHARED_FOURCCS = {"AYUV", "XYUV", "BA12", "RG16", "Y444"}


def definitions(path, prefix):
    """Each format that we know of the header's: its row, FourCC, and comment."""
    if not Path(path).exists():
        needs.missing(f"{path} is not installed")
    pattern = rf"#define ({prefix}\w+)\s+(?:v4l2_fourcc|fourcc_code)(_be)?\('(.)', '(.)', '(.)', '(.)'\)(.*)"
    for name, big, *letters, comment in re.findall(pattern, Path(path).read_text()):
        try:
            format = known_format(name)
        except yk.FormatError:
            continue
        if format:
            yield format, int.from_bytes("".join(letters).encode(), "little") | bool(big) << 31, comment


@pytest.mark.parametrize(
    ("path", "prefix", "least"),
    [
        ("/usr/include/linux/videodev2.h", "V4L2_PIX_FMT_", 115),
        ("/usr/include/libdrm/drm_fourcc.h", "DRM_FORMAT_", 85),
    ],
)
def test_a_fourcc_means_what_its_name_does(path, prefix, least):
    known = list(definitions(path, prefix))
    assert len(known) >= least
    for format, code, _ in known:
        if (letters := code.to_bytes(4, "little")).decode("latin-1") in SHARED_FOURCCS:
            with pytest.raises(yk.FormatError, match=r"can mean .* or "):
                find_format(code)
        else:
            assert find_format(code) == find_format(letters) == find_format(np.uint32(code)) == format


def test_drm_s_bits_lie_where_its_header_says():
    checked = 0
    for format, _, comment in definitions("/usr/include/libdrm/drm_fourcc.h", "DRM_FORMAT_"):
        stated = re.search(r"\[\d+:0\] ([\w:]+) ([\d:]+) ", comment)
        if not stated or format.subsampling != (1, 1) or format.limits:
            continue
        word, codes, ours = 0, {}, {component.name for component in format.components}
        for index, (name, depth) in enumerate(
            zip(stated[1].split(":"), map(int, stated[2].split(":")), strict=True)
        ):
            name = {"Cb": "u", "Cr": "v", "R": "y" if format.model == "gray" else "r"}.get(name, name.lower())
            codes[name] = (0x9E37 * (index + 3) >> 3) % 2**depth
            word = word << depth | codes[name]
        frame = yk.Frame.from_buffer(word.to_bytes(format.frame_bytes((1, 1)), "little"), format, (1, 1))
        assert {name: frame.component(name).item() for name in ours} == {
            name: codes[name] for name in ours
        }, format
        checked += 1
    assert checked >= 50


def test_a_fourcc_may_be_cut_from_a_bytearray():
    assert find_format(bytearray(b"fmt:GREY")[4:]).name == "gray"


def test_every_entry_names_a_row():
    for system in SYSTEMS:
        for name, _, row in entries_of(system):
            assert find_format(system.prefixes[0] + name) == find_format(row)


@pytest.mark.parametrize(
    ("name", "row"),
    {
        "GST_VIDEO_FORMAT_RGBP": "rgb_planar",
        "V4L2_PIX_FMT_YUV444": "xyuv4444",
        "V4L2_PIX_FMT_RGB32": "0rgb",
        "AV_PIX_FMT_RGB32": "bgra",
        "AV_PIX_FMT_RGB8": "rgb332",
        "PFNC_RGB8": "rgb24",
        "PFNC_RGB16": "rgb48le",
        "RGB16Packed": "rgb48le",
        "PixelType_BGR8packed": "bgr24",
        "RS2_FORMAT_BGR8": "bgr24",
        "DRM_FORMAT_BGR888": "rgb24",
        "DRM_FORMAT_RGB888": "bgr24",
        "libcamera::formats::RGB888": "bgr24",
        "libcamera_SBGGR10_CSI2P": "sbggr10p",
        "DRM_FORMAT_AYUV": "vuya",
        "XRGB8888": "bgr0",
        "XBGR8888": "rgb0",
        "Mono8": "gray",
        "Mono12": "gray12le",
        "Z16": "gray16le",
        "BayerRG8": "bayer_rggb8",
        "SRGGB8": "bayer_rggb8",
        "rggb": "bayer_rggb8",
        "BayerGB12": "bayer_gbrg12le",
        "pGAA": "sgbrg10p",
        "pgAA": "sgrbg10p",
        "YUV422Packed": "uyvy422",
        "mm21:vu": "mm21:vu",
        "DRM_FORMAT_NV12:vu": "nv21",
        b"I420": "yuv420p",
        b"RGB8": "rgb332",
        float(0x32595559): "yuyv422",  # as OpenCV reports CAP_PROP_FOURCC
    }.items(),
)
def test_a_prefix_decides_the_meaning(name, row):
    with warnings.catch_warnings(action="error"):
        assert find_format(name).name == row


@pytest.mark.parametrize(
    ("name", "message"),
    {
        "BGR888": "rgb24.* or bgr24",
        "RGB8": "rgb332.* or .*rgb24",
        "BGR8": "bgr233.* or .*bgr24",
        "rgb32": "bgra.* or 0rgb",
        "NV20": "p210lsb.* or nv16_10le40",
        "RGB4": "rgb121.* or 0rgb",
        "PGAA": "sgrbg10p.* or sgbrg10p",
        "bayer_rggb10p": "srggb10p.* or bayerrg10p",
        "DRM_FORMAT_BGRA": "unknown",
        "PFNC_NV21": "unknown",
        "AV_PIX_FMT_PAL8": "palette",
        b"MJPG": "yuvkit.open",
        b"NV": "FourCC",
        -(2**40): "FourCC",
        1.5: "FourCC",
        None: "FourCC",
    }.items(),
)
def test_a_name_with_two_meanings_or_none_is_refused(name, message):
    with pytest.raises(yk.FormatError, match=message):
        find_format(name)


@pytest.mark.parametrize(("name", "row"), {"RGB888": "rgb24", "bgra32": "abgr", "abgr32": "bgra"}.items())
def test_a_name_that_others_mean_differently_gets_one_notice(name, row):
    with pytest.warns(yk.Notice, match="libcamera|SDL") as notices:
        frames = [yk.Frame.from_buffer(bytes(372), name, (31, 3)) for _ in range(3)]
    assert (len(notices), frames[0].format.name) == (1, row)
