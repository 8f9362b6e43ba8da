import gc

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.decoders import random_frame
from support.pictures import frame_of, noise
from yuvkit.picture.decode import decoded
from yuvkit.picture.formats import FORMATS

av = needs.module("av")


def nearest(frame):
    return yk.to_rgb(decoded(frame), filter="nearest", order="rgba")


@pytest.mark.parametrize("size", [(8, 4), (7, 5)])
def test_every_regular_format_keeps_its_codes(size):
    for format in FORMATS:
        picture = noise(format, size)
        for frame in (frame_of(picture, padding=4, bottom_up=True), frame_of(picture).copy()):
            back = yk.Frame.from_av(frame.to_av())
            assert back.range == frame.range, format
            if back.format.samples != format.samples:  # PyAV has only deeper ones
                assert format.name not in av.video.format.names
                assert np.abs(nearest(back).astype(int) - nearest(frame)).max() <= 1, format
                continue
            for name, codes in picture.codes.items():
                assert np.array_equal(back.component(name), codes), format


@pytest.mark.parametrize("format", ["i420", "nv12", "p010", "bgr24", "rgba", "gray", "gray16le"])
def test_memory_is_shared_and_kept_alive(format):
    picture = noise(format, (16, 8))
    frame = frame_of(picture).copy()
    made = frame.to_av()
    assert [plane.buffer_ptr for plane in made.planes] == [plane.ctypes.data for plane in frame.planes]
    del frame
    gc.collect()
    name, codes = next(iter(picture.codes.items()))
    assert np.array_equal(yk.Frame.from_av(made).component(name), codes)


@pytest.mark.parametrize("order", ["progressive", "tff", "bff"])
def test_tags_go_along(order):
    tags = {"matrix": "bt2020", "range": "full", "transfer": "hlg", "primaries": "p3", "field_order": order}
    made = frame_of(noise("p010", (8, 4), **tags, time=1.5)).to_av()
    assert (made.colorspace, made.color_range, made.color_trc, made.color_primaries) == (9, 2, 18, 12)
    assert (made.time, made.interlaced_frame) == (1.5, order != "progressive")
    assert yk.Frame.from_av(made).field_order == order


@pytest.mark.parametrize("format", ["nv12", "yuyv", "p010", "bgra"])
@pytest.mark.parametrize(
    "options",
    [
        {"flip": True},
        {"crop": (2, 4, 8, 4), "mirror": True},
        {"crop": (1, 3, 6, 5), "flip": True},
        {"rotation": 90},
        {"rotation": 180, "field_order": "tff"},
        {"crop": (0, 2, 8, 8), "field_order": "tff"},
    ],
)
def test_crop_and_orientation_are_applied(format, options):
    frame = frame_of(noise(format, (12, 12), matrix="bt709", **options))
    assert np.array_equal(nearest(yk.Frame.from_av(frame.to_av())), nearest(frame))


@pytest.mark.parametrize(
    "format", ["mm21", "uyvp", "raw10", "rggb", "srggb12p", "iyu1", "gray:s16", "bgra:s16"]
)
def test_other_formats_are_decoded(format):
    frame = random_frame(format, (24, 10))
    assert np.abs(nearest(yk.Frame.from_av(frame.to_av())).astype(int) - nearest(frame)).max() <= 1


def test_floats_are_moved_with_their_bits_unchanged():
    bits = np.array([[0x7FA00000, 0x3F000000]], "<u4")  # a signalling NaN, on which arithmetic would warn
    made = yk.Frame.from_array(bits.view("<f4"), mirror=True).to_av()
    assert made.to_ndarray().view("<u4").tolist() == bits[:, ::-1].tolist()
