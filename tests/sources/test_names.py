import pytest

import yuvkit as yk
from support.videos import write
from yuvkit.picture.formats import FORMATS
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
    for row in FORMATS:
        for name in (row.name, *row.aliases):
            for file in (f"/v/a_64x48_{name.upper()}.raw", f"/v/a_64x48.{name}"):
                assert read_name(file) == {"size": (64, 48), "format": row.name}, file


@pytest.mark.parametrize("word", ["yuv420sp", "420sp", "YUV_420_SP"])
def test_an_ambiguous_name_asks_which(tmp_path, word):
    path = write(tmp_path / f"cam_2x2_{word}.yuv", bytes([81, 81, 81, 81, 90, 240]))
    with pytest.raises(yk.FormatError, match=r"nv12.*nv21.*format="):
        yk.open(path)
    assert yk.to_rgb(yk.open(path, format="nv21")[0])[0, 0].tolist() == pytest.approx([15, 63, 255], abs=1)


def test_a_tiled_format_is_refused_and_not_read_as_i420(tmp_path):
    with pytest.raises(yk.FormatError, match=r"mm21.*tiles"):
        yk.open(write(tmp_path / "a_64x32.mm21.yuv", bytes(3072)))
