import numpy as np
import pytest
from PIL import Image

import yuvkit as yk
from support import dumps, faults, needs, pictures, written
from yuvkit.picture.format_names import ALL_FORMATS

SIZE = (240, 160)
RGB = (dumps.scene(SIZE) * 1.2 - 25).clip(0, 255).astype(np.uint8)
CASES = faults.cases(RGB)


def frame_of(rgb, format, **options):
    return yk.Frame.from_buffer(dumps.frame_bytes(rgb, format), format, rgb.shape[1::-1], **options)


@pytest.mark.parametrize("name", CASES)
def test_fault_is_named_and_its_fix_cures_it(name):
    case = CASES[name]
    (finding,) = yk.diagnose(case.frame())
    assert (finding.fault, finding.fix) == (case.fault, case.fix)
    assert all(f"{option}=" in finding.message for option in case.fix)
    assert not case.fix or yk.diagnose(case.frame(fixed=True)) == []


@pytest.mark.parametrize("filling", dumps.FILLINGS)
def test_padded_rows_whatever_fills_them(filling):
    assert yk.diagnose(faults.cases(RGB, filling)["rows"].frame())[0].fix == {"rows": 168}


def test_interleaved_chroma_is_not_taken_for_u_alone_with_gaps():
    colors = Image.fromarray(np.random.default_rng(0).integers(60, 200, (4, 6, 3), np.uint8))
    case = faults.cases(np.asarray(colors.resize((320, 240))))["interleaved-as-planar"]
    assert [finding.fix for finding in yk.diagnose(case.frame())] == [{"format": "nv12"}]


def test_the_order_of_packed_bytes_shows_in_a_dull_picture():
    case = faults.cases((dumps.scene(SIZE) * 0.5 + 60).astype(np.uint8))["packing"]
    assert [finding.fix for finding in yk.diagnose(case.frame())] == [{"format": "yuyv422"}]


def test_too_wide_a_picture_gets_its_width():
    frame = yk.Frame.from_buffer(dumps.frame_bytes(RGB, "gray") * 2, "gray", (256, 160))
    assert yk.diagnose(frame)[0].fix == {"size": SIZE, "strides": 240}


@pytest.mark.parametrize("read_as", ["p010", "p016"])
def test_words_that_never_pass_4095_are_low_aligned_12_bit(read_as):
    (finding,) = yk.diagnose(yk.Frame.from_buffer(dumps.frame_bytes(RGB, "p012lsb"), read_as, SIZE))
    assert (finding.fault, finding.fix) == ("low-aligned", {"format": "p012lsb"})


@pytest.mark.parametrize("format", dumps.FORMATS)
def test_quiet_on_every_format(format):
    assert yk.diagnose(frame_of(RGB, format)) == []


@pytest.mark.parametrize("treatment", dumps.TREATMENTS)
@pytest.mark.parametrize("format", ["i420", "p010", "uyvy"])
def test_quiet_on_dark_gray_noisy_and_boxed_pictures(format, treatment):
    assert yk.diagnose(frame_of(dumps.treat(RGB, treatment, 0.5, np.random.default_rng(0)), format)) == []


def test_quiet_on_plain_and_tiny_frames():
    for size in ((1, 1), (3, 2), (64, 48)):
        for luma in (16, 128, 235):
            assert yk.diagnose(pictures.frame_of(pictures.flat("nv12", size, y=luma, u=128, v=128))) == []


def test_quiet_on_bottom_up_and_strided_planes():
    y, u, v = dumps.store(RGB, "i420")
    assert yk.diagnose(yk.Frame.from_planes([y[::-1], u[::-1], v[::-1]], "i420")) == []
    assert yk.diagnose(yk.Frame.from_planes([y[::2, ::2], u[::2, ::2], v[::2, ::2]], "i420")) == []


@pytest.mark.parametrize(
    "name",
    [
        "CiscoVT2people_320x192_12fps.yuv",
        "RTn23_80x44p15_f15.yuv",
        "cars_128x96.nv12",
        "cosmos1650_yuv444_10bpc_p3pq.y4m",
        "kodim03_yuv420_8bpc.y4m",
        "small_input.y4m",
        "sparks_ref_480x270.yuv42010le.yuv",
        "webp_logo_animated.y4m",
    ],
)
def test_quiet_on_real_files(name):
    with yk.open(needs.sample(name)) as clip:
        assert yk.diagnose(clip[0]) == []


@pytest.mark.parametrize("whole_file", [False, True])
@pytest.mark.parametrize(
    ("content", "format", "size"),
    [
        ("scene", "yuv420p", (852, 480)),
        ("scene", "yuv420p", (426, 240)),
        ("smpte", "yuv420p", (852, 480)),
        ("smpte", "nv12", (161, 121)),
        ("scene", "yuv422p", (322, 242)),
        ("scene", "rgb24", (250, 141)),
    ],
)
def test_one_fix_mends_gstreamers_padding(content, format, size, whole_file):
    needs.program("gst-launch-1.0")
    dump = written.gstreamer([dumps.scene(size)] * 2 if content == "scene" else content, format, size, 2)
    right, fixes = faults.follow_fixes(dump, whole_file=whole_file)
    assert right and len(fixes) == 1, fixes


@pytest.mark.parametrize("pattern", ["smpte", "smpte75", "ball", "colors"])
def test_quiet_on_test_patterns(pattern):
    needs.program("gst-launch-1.0")
    dump = written.gstreamer(pattern, "yuv420p", (320, 240))
    assert yk.diagnose(yk.Frame.from_buffer(dump.data, **dump.options)) == []


def diagnose_file(data, **options):
    with yk.open(data, **options) as clip:
        (finding,) = yk.diagnose(clip[0], source=data, options=clip.options)
    with yk.open(data, **options | finding.fix) as clip:
        assert np.array_equal(clip[len(clip) - 1].component("v"), dumps.encode(RGB, "nv12")["v"])
    return finding


NV12 = dumps.frame_bytes(RGB, "nv12")


@pytest.mark.filterwarnings("ignore::yuvkit.Notice")
@pytest.mark.parametrize(
    ("data", "stated", "fault", "fix"),
    [
        pytest.param(bytes(64) + NV12 * 2, {}, "header", {"offset": 64}, id="header"),
        pytest.param(
            (NV12 + bytes(512)) * 3, {}, "frame-length", {"frame_bytes": len(NV12) + 512}, id="gaps"
        ),
        pytest.param(NV12 * 2, {"size": (240, 120)}, "size", {"size": SIZE}, id="height"),
        pytest.param(NV12 * 2, {"size": (320, 180)}, "stride", {"size": SIZE, "strides": 240}, id="size"),
        pytest.param(NV12 * 2, {"strides": 256}, "stride", {"strides": 240}, id="stride"),
        pytest.param(NV12 * 2, {"align": 64}, "stride", {"strides": (240, 240), "align": None}, id="align"),
        pytest.param(NV12 * 2, {"format": "rgb24"}, "format", {"format": "nv12"}, id="format"),
    ],
)
def test_the_whole_file_shows_more(data, stated, fault, fix):
    finding = diagnose_file(data, **{"format": "nv12", "size": SIZE} | stated)
    assert (finding.fault, finding.fix) == (fault, fix)


@pytest.mark.filterwarnings("ignore::yuvkit.Notice")
def test_tiles_read_as_rows():
    data = needs.sample("puppets-480x270_20230825.mm21.yuv").read_bytes()
    with yk.open(data, format="nv12", size=(480, 270)) as clip:
        (finding,) = yk.diagnose(clip[0], source=data, options=clip.options)
    assert (finding.fault, finding.fix["format"]) == ("tiled", "mm21")


def test_stride_of_a_plane_with_a_buffer_of_its_own():
    y, uv = dumps.store(RGB, "nv12", strides=(256, 256))
    planes = [plane.ravel()[: len(plane) * 240].reshape(-1, 240).copy() for plane in (y, uv)]
    assert yk.diagnose(yk.Frame.from_planes(planes, "nv12"))[0].fix == {"strides": 256}


@pytest.mark.filterwarnings("ignore::yuvkit.Notice")
def test_a_crop_goes_with_the_wrong_size():
    finding = diagnose_file(NV12 * 2, format="nv12", size=(320, 180), crop=(0, 0, 300, 170))
    assert finding.fix == {"size": SIZE, "strides": 240, "crop": None}


def test_a_fix_that_the_file_cannot_take_is_not_offered():
    data = b"YUV4MPEG2 W240 H160 Cmono\nFRAME\n" + dumps.frame_bytes(RGB, "gray", strides=(256,))[: 240 * 160]
    with yk.open(data) as clip:
        (finding,) = yk.diagnose(clip[0], source=data)
    assert (finding.fault, finding.fix) == ("stride", {})
    assert "strides=" not in finding.message


def test_quiet_on_a_part_of_a_larger_picture():
    assert yk.diagnose(yk.Frame.from_buffer(NV12, "nv12", (200, 130), strides=240, rows=160)) == []


@pytest.mark.parametrize("format", [row.name for row in ALL_FORMATS if row.model == "yuv" and row.depth < 8])
@pytest.mark.parametrize("range", ["limited", "full"])
def test_yuv_of_fewer_than_8_bits_is_healthy(format, range):
    assert yk.diagnose(yk.convert(frame_of(RGB, "rgb24"), format, range=range)) == []
