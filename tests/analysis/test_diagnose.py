import numpy as np
import pytest

import yuvkit as yk
from support import dumps, faults, needs, pictures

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
