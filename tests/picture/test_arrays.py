import numpy as np
import PIL.Image
import pytest

import yuvkit as yk
from support import needs
from support.tensors import Tensor

RANDOM = np.random.default_rng(0)
RGBA = RANDOM.integers(0, 256, (10, 14, 4), np.uint8)
RGB = np.ascontiguousarray(RGBA[..., :3])
CODES = RANDOM.integers(16, 236, (20, 14), np.uint8)


def shares_memory(frame, array):
    return all(np.shares_memory(plane, array) for plane in frame.planes)


@pytest.mark.parametrize(
    ("format", "array", "conversion"),
    [
        ("bgr24", RGB, "BGR2RGB"),
        ("bgra", RGBA, "BGRA2RGB"),
        ("gray", CODES, "GRAY2RGB"),
        ("gray", CODES[..., None], "GRAY2RGB"),
        *((name, CODES[:15], f"YUV2RGB_{name.upper()}") for name in ("i420", "yv12", "nv12", "nv21")),
        *((name, CODES.reshape(10, 14, 2), f"YUV2RGB_{name.upper()}") for name in ("yuy2", "uyvy", "yvyu")),
    ],
)
def test_opencv_shapes_read_as_opencv_reads_them(format, array, conversion):
    cv2 = needs.module("cv2")
    frame = yk.Frame.from_array(array, format)
    want = cv2.cvtColor(array, getattr(cv2, f"COLOR_{conversion}"))
    assert np.abs(yk.to_rgb(frame, filter="nearest").astype(int) - want).max() <= 1
    assert shares_memory(frame, array)


@pytest.mark.parametrize("format", ["i420", "nv12"])
def test_stacked_planes_with_padded_rows(format):
    padded = np.pad(CODES[:15], ((0, 0), (0, 5)))[:, :14]
    assert np.array_equal(*(yk.to_rgb(yk.Frame.from_array(a, format)) for a in (padded, CODES[:15])))


def test_stacked_planes_of_words():
    words = np.vstack([np.full((4, 6), 60160), np.full((2, 6), 32768)]).astype(np.uint16)
    frame = yk.Frame.from_array(words, "p010")
    assert frame.size == (6, 4)
    assert (yk.to_rgb(frame) == 255).all()


@pytest.mark.parametrize(
    ("array", "format", "want"),
    [
        (RGB[2:9, 3:8], "rgb24", RGB[2:9, 3:8]),
        (RGB[::-1], "rgb24", RGB[::-1]),
        (RGB[:, ::-1], "rgb24", RGB[:, ::-1]),
        (RGB[::2, ::2], "rgb24", RGB[::2, ::2]),
        (RGB.transpose(1, 0, 2), "rgb24", RGB.transpose(1, 0, 2)),
        (RGB[..., ::-1], "bgr24", RGB),
        (RGBA[..., :3], "rgb24", RGB),
        (RGB.transpose(2, 0, 1).copy(), "rgb24", RGB),
        (RGB.transpose(2, 0, 1).copy()[None], "bgr24", RGB[..., ::-1]),
        (RGBA.transpose(2, 0, 1).copy(), "rgba", RGB),
        (RGB.astype(np.uint16)[..., ::-1] * 257, "bgr48", RGB),
        (CODES[None], None, np.dstack([CODES] * 3)),
        (CODES.astype(np.uint16) * 257, None, np.dstack([CODES] * 3)),
    ],
)
@pytest.mark.parametrize("wrap", [np.asarray, Tensor])
def test_views_and_tensors_are_read_in_place(array, format, want, wrap):
    frame = yk.Frame.from_array(wrap(array), format)
    assert np.array_equal(yk.to_rgb(frame), want)
    assert shares_memory(frame, array)


def test_a_gray_tensor_draws_as_it_is():
    assert np.array_equal(yk.to_rgb(Tensor(CODES))[..., 0], CODES)


@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "RGBX", "RGBa", "CMYK", "YCbCr", "HSV"]
)
def test_pillow_modes_draw_as_pillow_converts_them(mode):
    image = PIL.Image.fromarray(RGBA if "A" in mode.upper() else RGB).convert(mode)
    assert np.array_equal(yk.to_rgb(image, order="rgba"), np.asarray(image.convert("RGBA")))


@pytest.mark.parametrize("word", ["<u2", ">u2"])
def test_sixteen_bit_pillow_images_are_scaled_not_clipped(word):
    image = PIL.Image.fromarray((CODES.astype(np.uint16) * 257).astype(word))
    assert np.array_equal(yk.to_rgb(image)[..., 0], CODES)


def test_a_transparent_colour_in_a_pillow_image_becomes_alpha():
    image = PIL.Image.new("RGB", (2, 2), (1, 2, 3))
    image.info["transparency"] = (1, 2, 3)
    assert not yk.to_rgb(image, order="rgba")[..., 3].any()


@pytest.mark.parametrize(
    ("array", "format", "message"),
    [
        (RGB, None, "channel order"),
        (RGB, "bgra", "last axis"),
        (RGBA, "bgr24", "last axis"),
        (CODES, "bgr24", "last axis"),
        (RGB.astype(np.uint16), "bgr24", "last axis"),
        (RGB / 255, "yuv444p", "cannot hold float64"),
        (CODES.astype(np.int64), None, "astype"),
        (CODES > 100, None, "astype"),
        (CODES[:19], "i420", "stacked"),
        (CODES[:1, :1], "nv12", "stacked"),
        (RGB, "nv12", "stacked"),
        (CODES[:0], "gray", "not empty"),
        (CODES[0], "gray", "2 or 3 axes"),
        (None, "bgr24", "imread"),
        (b"1234", "gray", "from_buffer"),
        (PIL.Image.new("F", (2, 2)), None, "which value is white"),
        (Tensor(CODES.astype(">u2")), None, "cannot be shared"),
    ],
)
def test_mistakes_are_named(array, format, message):
    with pytest.raises(yk.Error, match=message):
        yk.Frame.from_array(array, format)
