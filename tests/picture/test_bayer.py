"""Bayer mosaics, against the filters as Malvar, He and Cutler print them."""

import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import needs

ORDERS = ["rggb", "bggr", "grbg", "gbrg"]
GREEN = [[0, 0, -1, 0, 0], [0, 0, 2, 0, 0], [-1, 2, 4, 2, -1], [0, 0, 2, 0, 0], [0, 0, -1, 0, 0]]
IN_ROW = [[0, 0, 0.5, 0, 0], [0, -1, 0, -1, 0], [-1, 4, 5, 4, -1], [0, -1, 0, -1, 0], [0, 0, 0.5, 0, 0]]
OPPOSITE = [[0, 0, -1.5, 0, 0], [0, 2, 0, 2, 0], [-1.5, 0, 6, 0, -1.5], [0, 2, 0, 2, 0], [0, 0, -1.5, 0, 0]]


def colors_of(order, shape):
    y, x = np.indices(shape)
    return np.array(["rgb".index(letter) for letter in order])[y % 2 * 2 + x % 2]


def reference(codes, order, depth, black=0, gains=(1, 1, 1)):
    """R, G and B from 0 to 1."""
    color, (y, x) = colors_of(order, codes.shape), np.indices(codes.shape)
    black = np.broadcast_to(black, 4)[y % 2 * 2 + x % 2]
    light = np.clip((codes - black) / (2**depth - 1 - black) * np.array(gains)[color], 0, 1)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(light, 2, "reflect"), (5, 5))
    green, in_row, in_column, opposite = (
        np.einsum("yxij,ij->yx", windows, np.array(kernel) / 8)
        for kernel in (GREEN, IN_ROW, np.transpose(IN_ROW), OPPOSITE)
    )
    beside = colors_of(order[1::-1] + order[:1:-1], codes.shape)
    red, blue = (
        np.select([color == c, color != 1, beside == c], [light, opposite, in_row], in_column) for c in (0, 2)
    )
    return np.clip(np.dstack([red, np.where(color == 1, light, green), blue]), 0, 1)


def noise(size, depth):
    random = np.random.default_rng(depth)
    codes = random.integers(0, 2**depth, size[::-1])
    return np.where(random.random(codes.shape) < 0.3, (codes & 1) * (2**depth - 1), codes)


def mosaic(codes, order, depth, **options):
    return yk.Frame.from_array(
        codes.astype("u1" if depth == 8 else "<u2"), f"bayer_{order}{depth}", **options
    )


@pytest.mark.usefixtures("each_tier")
@pytest.mark.parametrize("order", ORDERS)
def test_eight_bits_are_exact(order):
    for size in [(2, 2), (3, 2), (2, 5), (32, 4), (67, 9)]:
        codes = noise(size, 8)
        frame = mosaic(codes, order, 8)
        assert np.abs(yk.to_rgb(frame) - 255 * reference(codes, order, 8)).max() <= 0.5 + 1e-9
        assert np.array_equal(frame.component("raw"), codes)


@pytest.mark.usefixtures("each_tier")
@pytest.mark.parametrize("depth", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(
    ("order", "black", "gains"),
    [
        ("rggb", 0, (1, 1, 1)),
        ("gbrg", 1 / 16, (1.8, 1, 1.5)),
        ("bggr", np.array([1, 2, 3, 4]) / 64, (0.6, 1.1, 9)),
    ],
)
def test_black_level_white_balance_and_linear_light(depth, order, black, gains):
    codes, black = noise((70, 11), depth), black * 2**depth
    codes[:, :30] = np.max(black) + (codes[:, :30] >> 6)  # near black, the curve magnifies every rounding
    frame, light = (
        mosaic(codes, order, depth, black_level=black, white_balance=gains),
        reference(codes, order, depth, black, gains),
    )
    assert np.abs(yk.to_rgb(frame) - 255 * light).max() <= 1
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    assert np.abs(yk.to_rgb(frame.replace(transfer="linear"), filter="nearest") - 255 * encoded).max() <= 2


@pytest.mark.parametrize("depth", [8, 10, 12, 16])
def test_levels_are_in_the_sensor_s_codes(depth):
    frame = mosaic(np.full((4, 4), 2**depth // 8), "rggb", depth)
    assert np.abs(yk.to_rgb(frame, levels=(2**depth // 16, 2**depth // 4)).astype(int) - 85).max() <= 1


def test_flip_and_crop_come_after_and_spare_bits_are_ignored():
    codes = noise((20, 9), 10)
    frame = yk.Frame.from_array((codes | 0xFC00).astype(">u2"), "rggb10be", flip=True, crop=(1, 3, 10, 5))
    assert np.abs(yk.to_rgb(frame) - 255 * reference(codes, "rggb", 10)[::-1][3:8, 1:11]).max() <= 1


@pytest.mark.parametrize(
    ("order", "theirs"), [("rggb", "BG"), ("bggr", "RG"), ("grbg", "GB"), ("gbrg", "GR")]
)
def test_a_photograph_is_closer_than_by_opencv_s_bilinear(order, theirs):
    cv2 = needs.module("cv2")
    rgb = yk.to_rgb(yk.open(needs.sample("kodim03_yuv420_8bpc.y4m"))[0])
    codes = np.take_along_axis(rgb, colors_of(order, rgb.shape[:2])[..., None], 2)[..., 0]
    drawn = yk.to_rgb(mosaic(codes, order, 8)), cv2.cvtColor(codes, getattr(cv2, f"COLOR_Bayer{theirs}2RGB"))
    ours, bilinear = (10 * np.log10(255**2 / np.mean((each - rgb.astype(float)) ** 2)) for each in drawn)
    assert ours >= bilinear + 3 > 33


@pytest.mark.parametrize("order", ORDERS)
def test_gstreamer_s_mosaic_has_the_colours_of_its_picture(order):
    pipeline = "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xffc08020"
    pipeline += f" ! video/x-bayer,width=34,height=6,format={order} ! fdsink"
    data = subprocess.check_output([needs.program("gst-launch-1.0"), "-q", *pipeline.split()])
    assert (
        yk.to_rgb(yk.Frame.from_buffer(data, order, (34, 6), align="gstreamer")) == (0xC0, 0x80, 0x20)
    ).all()


def test_automatic_white_balance_makes_gray_of_what_is_not_clipped():
    light = np.linspace(0.1, 0.9, 300)[:, None] * np.array([0.5, 1, 0.7])[colors_of("grbg", (300, 401))]
    light[:, :100] = 1
    frame = mosaic(256 + light * (4095 - 256), "grbg", 12, black_level=256, white_balance="auto")
    assert np.ptp(yk.to_rgb(frame)[:, 104:], axis=2).max() <= 2
    assert not yk.to_rgb(mosaic(np.zeros((4, 4)), "grbg", 12, white_balance="auto")).any()


def test_a_real_colour_chart_has_gray_patches():
    path = needs.sample("../field/ColorCheckerRAW_1920x1080_12bit_BGGR.raw.gz")
    frame = yk.open(path, transfer="linear", white_balance="auto")[0]
    rgb = yk.to_rgb(frame).astype(float)
    blue, green, red = (rgb[700:740, x : x + 40].mean((0, 1)) for x in (560, 700, 840))
    grays = np.array([rgb[840:880, x : x + 40].mean((0, 1)) for x in (570, 700, 840, 980, 1120)])
    assert (red.argmax(), green.argmax(), blue.argmax()) == (0, 1, 2)
    assert np.ptp(grays, axis=1).max() <= 8
    assert (np.diff(grays[:, 1]) < -20).all()


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("gray", {"black_level": 16}, "for Bayer"),
        ("rggb", {"black_level": 255}, "from 0 to 254"),
        ("rggb", {"black_level": (1, 2, 3)}, "top left"),
        ("rggb", {"black_level": "16"}, "number"),
        ("rggb", {"white_balance": "daylight"}, "'auto'"),
        ("rggb", {"white_balance": (2, 1)}, "red, green, blue"),
        ("rggb", {"white_balance": (0, 1, 1)}, "white_balance"),
    ],
)
def test_mistakes_are_named(format, options, message):
    with pytest.raises(yk.Error, match=message):
        yk.Frame.from_buffer(bytes(4), format, (2, 2), **options)
