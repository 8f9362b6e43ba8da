from contextlib import nullcontext

import pytest

import yuvkit as yk
from support.videos import write
from yuvkit.picture.format_names import ALL_FORMATS
from yuvkit.sources.names import read_name

HD, VGA, CIF = (1920, 1080), (640, 480), (352, 288)
NAMES = {
    "BasketballDrive_1920x1080_50.yuv": {"size": HD, "fps": 50},
    "a_4000X1824.yuv": {"size": (4000, 1824)},
    "b_1920x1080_60_10b.yuv": {"size": HD, "fps": 60, "format": "yuv420p10le"},
    "c_1280x720_60Hz_10bit_444.yuv": {"size": (1280, 720), "fps": 60, "format": "yuv444p10le"},
    "d_1080p50.yuv": {"size": HD, "fps": 50},
    "e_cif.yuv": {"size": CIF},
    "f_qcif.yuv": {"size": (176, 144)},
    "g_352_288.yuv": {"size": CIF},
    "h_80x44p15.yuv": {"size": (80, 44), "fps": 15},
    "i_640x480_24fps.nv21": {"size": VGA, "fps": 24, "format": "nv21"},
    "j_640x480.nv12.yuv": {"size": VGA, "format": "nv12"},
    "k_640x480_yuv420p10le.yuv": {"size": VGA, "format": "yuv420p10le"},
    "l_640x480.yuv42010le.yuv": {"size": VGA, "format": "yuv420p10le"},
    "m_640x480_YUY2.raw": {"size": VGA, "format": "yuyv422"},
    "n_w1920_h1080_s1984.yv12": {"size": HD, "strides": 1984, "format": "yv12"},
    "1280x720_p010/0001.bin": {"size": (1280, 720), "format": "p010le"},
    "1280x720_p010/444.bin": {"size": (1280, 720), "format": "p010le"},
    "1280x720_p010/small_640x480.yuv": {"size": VGA},
    "nv21/cam_640x480.yuv": {"size": VGA, "format": "nv21"},
    "nv12_tests/cam_640x480.yuv": {"size": VGA},
    "测试 é/片_2x2.yuv": {"size": (2, 2)},
    "画面1920×1080.YUV": {"size": HD},
    "\uff16\uff14\uff10\uff58\uff14\uff18\uff10.yuv": {"size": VGA},
    "Beauty_1920x1080_120fps_420_8bit_YUV.yuv": {"size": HD, "fps": 120, "format": "yuv420p"},
    "Tango2_3840x2160_60fps_10bit_420.yuv": {"size": (3840, 2160), "fps": 60, "format": "yuv420p10le"},
    "Traffic_2560x1600_30_crop.yuv": {"size": (2560, 1600), "fps": 30},
    "Kimono1_1920x1080_24_10bit_422.yuv": {"size": HD, "fps": 24, "format": "yuv422p10le"},
    "ducks_take_off_444_720p50.yuv": {"size": (1280, 720), "fps": 50, "format": "yuv444p"},
    "sintel_1080p2997.yuv": {"size": HD, "fps": 30000 / 1001},
    "news_1920x1080_29.97fps.yuv": {"size": HD, "fps": 30000 / 1001},
    "news_1920x1080@59.94.yuv": {"size": HD, "fps": 60000 / 1001},
    "news_640x480x30.yuv": {"size": VGA, "fps": 30},
    "clip_640x480_10.yuv": {"size": VGA},
    "clip_640x480_30frames.yuv": {"size": VGA},
    "clip_640x480_P444.yuv": {"size": VGA, "format": "yuv444p"},
    "clip_640x480_420p10be.yuv": {"size": VGA, "format": "yuv420p10be"},
    "clip_640x480_I420_10LE.yuv": {"size": VGA, "format": "yuv420p10le"},
    "clip_640x480_NV12_10LE40.raw": {"size": VGA, "format": "nv15"},
    "clip_640x480_nv12_10bit.yuv": {"size": VGA, "format": "p010le"},
    "clip_640x480_bt709_fullrange.yuv": {"size": VGA, "matrix": "bt709", "range": "full"},
    "previewNV21_640x480.bin": {"size": VGA, "format": "nv21"},
    "640x480nv12.bin": {"size": VGA, "format": "nv12"},
    "cam_uyvy_yuv422_640x480.yuv": {"size": VGA, "format": "uyvy422"},
    "cam_nv21_yuv420sp_640x480.yuv": {"size": VGA, "format": "nv21"},
    "nv12_to_i420_1920x1080_to_640x480.yuv": {"size": VGA, "format": "yuv420p"},
    "IMG_W[1920]_H[1080]_stride[2048]_scanline[1088].nv12": {
        "size": HD,
        "strides": 2048,
        "rows": 1088,
        "format": "nv12",
    },
    "gray_card_640x480.yuv": {"size": VGA},
    "card_640x480_gray.yuv": {"size": VGA, "format": "gray"},
    "card_640x480.y": {"size": VGA, "format": "gray"},
    "card_640x480.rgb": {"size": VGA, "format": "rgb24"},
    "crop_x4_y10_640x480.yuv": {"size": VGA},
    "wide_16x9_1080p.yuv": {"size": HD},
    "frame_640x480_411.yuv": {"size": VGA},
    "frame_422_640x480_s01.yuv": {"size": VGA},
    "2024-05-17_12-30-48_640x480.yuv": {"size": VGA},
    "20230825_352_288_0001.yuv": {"size": CIF},
    "in0w1280-h720-rgba8888.bin": {"size": (1280, 720), "format": "rgba"},
}
NO_SIZE = [
    "20230825_143000.yuv",
    "dump_2024_1224.yuv",
    "2024_10_12_32_48.yuv",
    "IMG_1234_5678.yuv",
    "IMG_0640_0480.yuv",
    "frames_1000_1002.yuv",
    "buffer_0x1000.yuv",
    "pacific.yuv",
    "cam_100000x100000.yuv",
]


@pytest.mark.parametrize("name", NAMES)
def test_names_as_people_write_them(name):
    assert read_name(f"/videos/{name}") == NAMES[name]


@pytest.mark.parametrize("name", NO_SIZE)
def test_dates_and_serial_numbers_are_not_sizes(name):
    assert read_name(f"/videos/{name}") == {}


def test_every_name_of_every_format_works_as_a_word_and_as_the_extension():
    for row in ALL_FORMATS:
        for name in (row.name, *row.aliases):
            for file in (f"/v/a_64x48_{name.upper()}.raw", f"/v/a_64x48.{name}"):
                assert read_name(file) == {"size": (64, 48), "format": row.name}, file


@pytest.mark.parametrize("word", ["yuv420sp", "420sp", "YUV_420_SP"])
def test_an_ambiguous_name_asks_which(tmp_path, word):
    path = write(tmp_path / f"cam_2x2_{word}.yuv", bytes([81, 81, 81, 81, 90, 240]))
    with pytest.raises(yk.FormatError, match=r"nv12.*nv21.*format="):
        yk.open(path)
    assert yk.to_rgb(yk.open(path, format="nv21")[0])[0, 0].tolist() == pytest.approx([15, 63, 255], abs=1)


@pytest.mark.parametrize(
    ("words", "format"),
    {
        "NV12_10LE32": "nv12_10le32",
        "nv12-10le32_0001": "nv12_10le32",
        "NV12_COL128": "sand128",
        "NV12_10_COL128": "p030",
        "NV12_10BE_8L128": "nv12_10be_8l128",
        "V4L2_PIX_FMT_NV12M_8L128": "nv12_8l128",
        "NV12_16L32S_to_nv12": "nv12",
        "GST_VIDEO_FORMAT_RGBP": "rgb_planar",
        "V4L2_PIX_FMT_YUV444": "xyuv4444",
        "DRM_FORMAT_BGR888": "rgb24",
        "XRGB8888": "bgr0",
        "RGB10A2_LE": "abgr2101010",
        "ARGB64_BE": "argb64be",
        "GRAY10_LE32": "gray10_le32",
        "Y16_BE": "gray16be",
        "YUV422_8_UYVY": "uyvy422",
        "yuv422_8": "yuv422p",
        "yuyv_packed": "yuyv422",
        "r10_nv12_h264": "nv12",
        "Mono12Packed": "mono12packed",
        "mono12_packed": "mono12packed",
        "12bit_RGGB": "bayer_rggb12le",
        "bayer_grbg_10bit": "bayer_grbg10le",
        "bayer_gbrg16be": "bayer_gbrg16be",
        "bggr_12": "bayer_bggr12le",
        "BayerRG16": "bayer_rggb16le",
        "camBayerGB12p": "bayergb12p",
        "SRGGB10_CSI2P": "srggb10p",
        "RG10": "bayer_rggb10le",
        "raw10_bggr": "sbggr10p",
        "rggb_mipi_raw12": "srggb12p",
        "rggb10_mipi": "srggb10p",
        "raw10_unpacked_rggb": "bayer_rggb10le",
        "raw16_rggb": "bayer_rggb16le",
        "rggb_to_nv12": "nv12",
    }.items(),
)
def test_a_name_is_read_whole(words, format):
    assert read_name(f"/v/cam_64x48_{words}.raw") == {"size": (64, 48), "format": format}


@pytest.mark.parametrize(
    ("words", "message"),
    {
        "v308": "yuv24.*vyu444",
        "RGB8": "rgb332.*rgb24",
        "BGR888": "rgb24.*bgr24",
        "nv12_to_bgr888": "rgb24.*bgr24",
        "NV12_10LE40_4L4": "nv12_10le40_4l4",
        "NV21_32L32": "nv21_32l32",
        "NV61_10LE32": "nv61_10le32",
        "nv12_tiled": "nv12_4l4",
        "nv12_ubwc": "compressed",
        "yuv422_packed": "yuv422_packed",
        "nv21_tiled": "nv21_tiled",
        "gray10_mipi": "gray10_mipi",
        "SRGGB10ALAW8": "srggb10alaw8",
        "SRGGB10_IPU3": "srggb10_ipu3",
        "rggb10p": "srggb10p.*bayerrg10p",
        "rggb_10bit_packed": "srggb10p.*bayerrg10p",
        "bayer_12bit": "which of rggb",
        "mm21_10bit": "mm21 at 10 bits",
        "pal8": "palette",
    }.items(),
)
def test_a_name_that_cannot_be_read_whole_is_refused(tmp_path, words, message):
    path = write(tmp_path / f"cam_64x32_{words}.raw", bytes(3072))
    with pytest.raises(yk.FormatError, match=f"{message}.*format="):
        yk.open(path)
    assert len(yk.open(path, format="nv12")) == 1


@pytest.mark.parametrize(
    ("name", "format"),
    {
        "isp_64x48_nv12_rggb.yuv": "nv12",
        "isp_nv12_64x48_raw10.bin": "nv12",
        "isp_raw12_64x48_420p.yuv": "yuv420p",
        "nv12_to_rggb_64x48.raw": "bayer_rggb8",
        "gray_64x48_rggb.raw": "bayer_rggb8",
        "cam_64x48_uyvy_ab12.raw": "uyvy422",
        "cam_64x48_nv12_rg16.yuv": "nv12",
        "cam_64x48_yuv420p_tile3.yuv": "yuv420p",
        "cam_64x48_nv12_tile0_col1.yuv": "nv12",
        "cam_64x48_i420_sand.yuv": "yuv420p",
        "cam_64x48_nv12_pisp.yuv": "nv12",
        "cam_64x48_nv12_packed.yuv": "nv12",
        "cam_64x48_v210_packed.yuv": "v210",
        "cam_64x48_rgb48_packed.raw": "rgb48le",
        "cam_64x48_rgb_10.raw": "rgb24",
        "cam_64x48_rgba_16.raw": "rgba",
        "cam_64x48_NV_12.yuv": "nv12",
        "cam_64x48_raw_10.yuv": None,
        "cam_64x48_z_16.yuv": None,
        "cam_64x48_st_12.yuv": None,
        "cam_64x48_yuv3.yuv": None,
        "yuv4/cam_64x48.yuv": None,
        "cam_64x48_YUV3.raw": "yuv24",
    }.items(),
)
def test_labels_and_numbers_beside_a_format_do_not_change_it(name, format):
    assert read_name(f"/v/{name}").get("format") == format


@pytest.mark.parametrize(
    ("name", "length", "format", "notice"),
    [
        ("a_64x48_raw10_rggb.raw", 3840, "srggb10p", None),
        ("a_64x48_raw10_rggb.raw", 6144, "bayer_rggb10le", "fits bayer_rggb10le, so that is used;"),
        ("a_62x48_raw10_rggb.raw", 5952, "bayer_rggb10le", "fits bayer_rggb10le, so that is used;"),
        ("a_64x48_raw12.raw", 6144, "gray12le", "fits gray12le, so that is used;"),
        ("a_64x48_raw12_bggr.raw", 3 * 6144, "sbggr12p", "but it fits bayer_bggr12le too"),
        ("a_64x48_mipi_raw12_bggr.raw", 3 * 6144, "sbggr12p", None),
    ],
)
def test_the_length_tells_whether_raw10_is_packed(tmp_path, name, length, format, notice):
    path = write(tmp_path / name, bytes(length))
    with pytest.warns(yk.Notice, match=notice) if notice else nullcontext():
        assert yk.open(path).format.name == format


def test_align_overrides_a_stride_in_the_name(tmp_path):
    clip = yk.open(write(tmp_path / "a_62x2_stride128.gray", bytes(128)), align=32)
    assert clip[0].planes[0].strides[0] == 64


def test_a_name_with_another_meaning_is_noted(tmp_path):
    clip = yk.open(write(tmp_path / "a_2x2_RGB888.bin", bytes(12)))
    assert clip.format.name == "rgb24"
    assert any("libcamera" in note for note in clip.notes)
