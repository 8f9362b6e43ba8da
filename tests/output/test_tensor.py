import tracemalloc

import numpy as np
import pytest

import yuvkit as yk
from support import pictures, reference
from support.tensors import Tensor

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def letterbox(picture, size, fit="contain", filter="bilinear", background=114, **look):
    """R, G and B from 0 to 1, unrounded, as (height, width, 3)."""
    rect = reference.picture_rect(picture.display_size, size, fit)
    columns, rows = (np.arange(max(0, rect[i]), min(size[i], rect[i] + rect[i + 2])) for i in (0, 1))
    where = (rect, columns, rows, filter, (1 / 128, 1 / 128))
    codes = {part.name: reference.sample(picture, part, *where) for part in picture.format.components}
    rgba, out = reference.decode(picture, codes, **look), np.full((size[1], size[0], 3), background / 255)
    out[np.ix_(rows, columns)] += rgba[..., 3:] * (rgba[..., :3] - background / 255)
    return out


@pytest.mark.parametrize("format", ["nv12", "i420", "p010", "yuyv", "bgr24", "rgba", "gray16le", "v210"])
@pytest.mark.parametrize(
    ("options", "how"),
    [
        ({}, {}),
        ({"rotation": 90, "mirror": True}, {"filter": "bicubic"}),
        ({"pixel_aspect": 2}, {"fit": "cover"}),
    ],
)
def test_values_follow_the_equations_without_rounding(loops, format, options, how):
    picture = pictures.noise(format, (97, 54), **options)
    tensor = yk.to_tensor(pictures.frame_of(picture), (41, 41), mean=MEAN, std=STD, **how)
    expected = (letterbox(picture, (41, 41), **how) - MEAN) / STD
    assert tensor.dtype == np.float32
    assert np.abs(tensor - expected.transpose(2, 0, 1)).max() < 2e-5


def test_order_layout_and_type(loops):
    frame = pictures.frame_of(pictures.noise("nv12", (50, 20)))
    plain = yk.to_tensor(frame, (37, 32), mean=MEAN, std=np.array(STD))
    turned = yk.to_tensor(frame, (37, 32), mean=MEAN[::-1], std=list(STD[::-1]), order="bgr", layout="hwc")
    assert np.array_equal(turned, plain[::-1].transpose(1, 2, 0))
    for layout, single in (("chw", plain), ("hwc", plain.transpose(1, 2, 0))):
        half = yk.to_tensor(frame, (37, 32), mean=MEAN, std=STD, dtype=np.float16, layout=layout)
        assert half.dtype == np.float16
        assert np.array_equal(half, single.astype(np.float16))


@pytest.mark.parametrize("look", [{}, {"gamma": 2.0}, {"levels": (200, 700), "tonemap": False}])
def test_hdr_is_tone_mapped_and_takes_the_colour_options(loops, look):
    picture = pictures.noise("p010", (40, 30), transfer="pq")
    picture.codes = {name: 412 + codes // 8 + 36 * (name != "y") for name, codes in picture.codes.items()}
    tensor = yk.to_tensor(pictures.frame_of(picture), (32, 32), layout="hwc", **look)
    assert np.abs(tensor - letterbox(picture, (32, 32), **look)).max() < 1 / 255


def test_the_picture_lies_where_placement_says():
    frame = yk.Frame.from_array(np.full((30, 70), 255, np.uint8), rotation=270)
    x, y, width, height = yk.placement(frame, (64, 48)).rect
    expected = np.zeros((3, 48, 64))
    expected[:, y : y + height, x : x + width] = 1
    assert np.allclose(yk.to_tensor(frame, (64, 48), background=0), expected, atol=1e-6)


class TensorWithArray(Tensor):
    """As PyTorch's, which is how an older NumPy can write to it."""

    def __array__(self, dtype=None, copy=None):
        return self._array


@pytest.mark.parametrize("kind", [Tensor, TensorWithArray])
def test_a_batch_of_regions_goes_into_the_callers_memory(kind):
    if kind is Tensor and not np.from_dlpack(np.zeros(1)).flags.writeable:
        pytest.skip("this NumPy takes all memory that comes by DLPack as read-only")
    frame = pictures.frame_of(pictures.noise("nv12", (64, 48), rotation=90))
    crops = [frame.region((4, 8, 20, 30)), frame.region_xyxy((10, 10, 30, 40))]
    memory = np.full((2, 30, 24, 3), -1, np.float16)
    out = kind(memory[:, :, :20].transpose(0, 3, 1, 2))  # channels last, with padded rows
    assert yk.to_tensor(crops, (20, 30), out=out) is out
    for crop, image in zip(crops, memory, strict=True):
        assert np.abs(255 * image[:, :20].astype(float) - yk.to_rgb(crop)).max() <= 1.2
    assert (memory[:, :, 20:] == -1).all()
    assert yk.to_tensor([], (8, 4)).shape == (0, 3, 4, 8)
    assert yk.to_tensor(frame, out=np.empty((1, 3, 64, 48), np.float32)).shape == (1, 3, 64, 48)


def test_nothing_frame_sized_is_allocated_with_out():
    frame, out = yk.Frame.from_buffer(bytes(1920 * 1620), "nv12", (1920, 1080)), np.empty((3, 640, 640), "f4")
    yk.to_tensor(frame, (640, 640), out=out)
    tracemalloc.start()
    yk.to_tensor(frame, (640, 640), out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": np.zeros((4, 4, 3), "f4")}, r"shape \(3, 4, 4\), got float32 \(4, 4, 3\)"),
        ({"out": np.zeros((3, 4, 4))}, "must hold float32"),
        ({"out": np.zeros((3, 4, 4), "f2"), "dtype": "float32"}, "got float16"),
        ({"out": np.broadcast_to(np.float32(0), (3, 4, 4))}, "read-only"),
        ({"out": np.lib.stride_tricks.as_strided(np.zeros(16, "f4"), (3, 4, 4), (0, 16, 4))}, "repeats"),
        ({"out": [[0.0]]}, "NumPy array or a CPU tensor"),
        ({"dtype": "uint8"}, "float32, float16"),
        ({"std": 0}, "std must be"),
        ({"mean": (1, 2)}, "one for each of three"),
        ({"mean": "imagenet"}, "finite number"),
        ({"order": "rgba"}, "rgb, bgr"),
        ({"layout": "cwh"}, "chw, hwc"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(yk.Error, match=message):
        yk.to_tensor(yk.Frame.from_buffer(bytes(12), "i420", (4, 2)), (4, 4), **options)
