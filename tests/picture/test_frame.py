import ctypes
import gc
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yuvkit as yk
from support import reference
from support.pictures import frame_of, noise
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.frame import isolate

HD = (1920, 1080)


def blank(format="i420", size=(8, 6), **options):
    return yk.Frame.from_buffer(np.zeros(8 * size[0] * size[1], np.uint8), format, size, **options)


def starts(frame, data):
    return [plane.ctypes.data - data.ctypes.data for plane in frame.planes]


@pytest.mark.parametrize(
    ("format", "size", "layout", "length"),
    [
        ("i420", (1, 1), {}, 3),
        ("i420", (3, 3), {}, 17),
        ("i420", (321, 241), {}, 116_323),
        ("nv12", (2, 2), {}, 6),
        ("yuyv", (3, 1), {}, 8),
        ("nv15", (6, 2), {}, 24),
        ("nv12", HD, {"strides": 1984, "rows": 1088}, 1984 * (1088 + 539) + 1920),
        ("i420", HD, {"strides": 1984, "offset": 7}, 7 + 1984 * 1080 + 992 * 1079 + 960),
        ("nv24", (720, 480), {"strides": (768, 1472)}, 768 * 480 + 1472 * 479 + 1440),
        ("rgb24", (720, 480), {"strides": 2176}, 2176 * 479 + 2160),
        ("gray", (4, 3), {"strides": -6}, 16),
        ("i420", (4, 4), {"strides": 8, "pixel_strides": (1, 2, 2), "plane_offsets": (0, 28, 39)}, 50),
    ],
)
def test_the_shortest_buffer_is_accepted_and_one_byte_less_is_not(format, size, layout, length):
    data = np.zeros(length, np.uint8)
    frame = yk.Frame.from_buffer(data, format, size, **layout)
    assert frame.size == size
    assert all(np.shares_memory(plane, data) for plane in frame.planes)
    with pytest.raises(yk.FrameError, match=f"needs {length:,} bytes, got {length - 1:,}"):
        yk.Frame.from_buffer(data[:-1], format, size, **layout)


def test_a_short_buffer_suggests_the_format_that_fits():
    with pytest.raises(ValueError, match=r"needs 3,110,400 bytes, got 2,073,600; .* gray"):
        yk.Frame.from_buffer(bytes(2_073_600), "i420", HD)


def test_padded_height_moves_the_chroma():
    data = np.zeros(1920 * 1632, np.uint8)
    assert starts(yk.Frame.from_buffer(data, "nv12", HD, rows=1088), data) == [0, 2_088_960]
    assert starts(yk.Frame.from_buffer(data, "yv12", HD, rows=1088), data) == [0, 2_088_960, 2_611_200]


@pytest.mark.parametrize(
    ("format", "stride", "strides"),
    [("i420", 64, [64, 32, 32]), ("nv24", 64, [64, 128]), ("p010", 64, [64, 64]), ("nv12", 5, [5, 6])],
)
def test_other_strides_follow_the_first(format, stride, strides):
    frame = yk.Frame.from_buffer(bytes(1000), format, (5, 4), strides=stride)
    assert [plane.strides[0] for plane in frame.planes] == strides


def test_android_buffers():
    def make(*lengths):
        planes = [bytes(range(length)) for length in lengths]
        return yk.Frame.from_planes(planes, "i420", (4, 4), strides=(8, 8, 8), pixel_strides=(1, 2, 2))

    assert make(28, 11, 11).component("v").tolist() == [[0, 2], [8, 10]]
    for lengths in [(27, 11, 11), (28, 10, 11), (28, 11, 10)]:
        with pytest.raises(yk.FrameError, match=r"needs (28|11) bytes, got (27|10)"):
            make(*lengths)


def test_lists_are_in_storage_order_and_dicts_name_their_planes():
    y, u, v = np.full((2, 2), 1, np.uint8), np.full((1, 1), 2, np.uint8), np.full((1, 1), 3, np.uint8)
    addresses = {"V": v.ctypes.data, "y": y.ctypes.data_as(ctypes.c_void_p), "u": np.ctypeslib.as_ctypes(u)}
    for frame in (
        yk.Frame.from_planes([y, v, u], "yv12"),
        yk.Frame.from_planes({"u": u, "v": v, "y": y}, "yv12"),
        yk.Frame.from_planes({"y": y, "uv": np.dstack([u, v])}, "nv12"),
        yk.Frame.from_addresses(addresses, "yv12", (2, 2)),
    ):
        assert [frame.component(name)[0, 0] for name in "yuv"] == [1, 2, 3]


def test_an_address_is_the_top_row_even_with_a_negative_stride():
    rows = np.arange(12, dtype=np.uint8).reshape(3, 4)
    frame = yk.Frame.from_addresses([rows[2].ctypes.data], "gray", (3, 3), strides=-4)
    assert np.array_equal(frame.planes[0], rows[::-1, :3])
    assert np.shares_memory(frame.planes[0], rows)


def test_a_frame_keeps_its_buffer_alive_and_unresized():
    data = bytearray(range(6))
    frame = yk.Frame.from_buffer(data, "nv12", (2, 2))
    with pytest.raises(BufferError):
        data.clear()
    del data
    gc.collect()
    assert frame.component("v").item() == 5


@pytest.mark.parametrize(
    ("format", "size", "matrix", "range", "siting", "assumed"),
    [
        ("i420", (720, 576), "bt601", "limited", "left", ("matrix", "range", "siting")),
        ("i420", (576, 1024), "bt601", "limited", "left", ("matrix", "range", "siting")),
        ("i420", (2, 1280), "bt709", "limited", "left", ("matrix", "range", "siting")),
        ("i444", (578, 578), "bt709", "limited", "left", ("matrix", "range")),
        ("yuvj420p", (4, 4), "bt601", "full", "center", ("matrix", "range", "siting")),
        ("gray", (4, 4), None, "full", "left", ("range",)),
        ("rgb24", (4, 4), None, "full", "left", ("range",)),
    ],
)
def test_defaults(format, size, matrix, range, siting, assumed):
    frame = blank(format, size).replace(crop=(0, 0, 2, 2))
    assert (frame.matrix, frame.range, frame.siting, frame.assumed) == (matrix, range, siting, assumed)


def test_replace_sets_and_never_accumulates():
    first = blank(rotation=90, matrix="BT.709", range="PC", time=2, pixel_aspect="3:2")
    second = first.replace(rotation=-90, crop=(2, 0, 5, 4)).replace(crop=(1, 1, 5, 4), range=None)
    assert (second.rotation, second.crop, second.display_size) == (270, (1, 1, 5, 4), (4, 8))
    assert (second.matrix, second.range, second.assumed) == ("bt709", "limited", ("range", "siting"))
    assert (second.time, second.pixel_aspect, first.range) == (2, Fraction(3, 2), "full")
    assert second.planes is first.planes
    with pytest.raises(AttributeError):
        first.rotation = 0


@pytest.mark.parametrize("aspect", [4 / 3, "4:3", "4/3", (4, 3), [2, 1.5], Fraction(4, 3), np.float64(4 / 3)])
def test_pixel_aspect_as_people_write_it(aspect):
    assert blank(pixel_aspect=aspect).pixel_aspect == Fraction(4, 3)


def test_whole_floats_count_as_whole_numbers():
    frame = yk.Frame.from_buffer(bytes(99), "gray", (7.0, 11.0), strides=9.0, rotation=90.0)
    assert (repr(frame.size), frame.display_size) == ("(7, 11)", (11, 7))


@pytest.mark.parametrize("format", ["i420", "nv12", "yuyv", "p010", "v210", "yuvj444p"])
def test_swap_uv_copies_nothing(format):
    picture = noise(format, (6, 2))
    frame = frame_of(picture)
    swapped = frame.swap_uv()
    assert np.array_equal(swapped.component("u"), picture.codes["v"])
    assert (swapped.planes, swapped.range, swapped.swap_uv().format) == (
        frame.planes,
        frame.range,
        frame.format,
    )
    assert yk.Frame.from_planes(frame.planes, swapped.format.name, frame.size).format == swapped.format


def test_nv21_is_nv12_swapped():
    frame = yk.Frame.from_buffer(bytes([81] * 4 + [90, 240]), "nv12", (2, 2))
    assert frame.swap_uv().format.name == "nv21"
    assert np.abs(yk.to_rgb(frame.swap_uv()) - np.array([15, 63, 255])).max() <= 1


def test_one_component_alone_keeps_its_place():
    picture = noise("nv12", (6, 4), rotation=90)
    drawn = yk.to_rgb(isolate(frame_of(picture), "v"), filter="nearest")
    assert np.array_equal(drawn[..., 1], np.rot90(np.kron(picture.codes["v"], np.ones((2, 2))), -1))


@pytest.mark.parametrize("clone", [yk.Frame.copy, lambda frame: pickle.loads(pickle.dumps(frame))])
@pytest.mark.parametrize("format", ["yv12", "yuv422p10be", "p010:vu", "nv15"])
def test_copies_are_tight_and_show_the_same_picture(format, clone):
    picture = noise(format, (9, 5), flip=True, rotation=270, crop=(1, 0, 7, 5), matrix="fcc")
    frame = frame_of(picture, padding=3, bottom_up=True).replace(time=1.5)
    copy = clone(frame)
    assert all(plane.flags.c_contiguous for plane in copy.planes)
    assert not np.shares_memory(copy.planes[0], frame.planes[0])
    assert (copy.time, copy.assumed) == (1.5, ("range", "siting"))
    assert reference.errors(yk.to_rgb(copy), picture).max() <= 2


def test_repack_keeps_the_picture_or_refuses():
    assert blank("yuvj420p").repack("nv12").range == "full"
    assert yk.Frame.from_buffer(bytes(range(6)), "yv12", (2, 2)).repack("nv12").planes[1].tolist() == [[5, 4]]
    with pytest.raises(yk.FormatError, match="without loss"):
        blank("i422").repack("nv12")


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda: blank(strides=7), ValueError, "stride of 7 is below the 8 bytes"),
        (lambda: blank(strides=(8, 4)), ValueError, r"takes 3 strides \(y, u, v\), got 2"),
        (lambda: blank(strides={8, 4, 5}), ValueError, "got one set"),
        (lambda: blank(pixel_aspect=(1, 2, 3)), ValueError, "pixel_aspect"),
        (lambda: blank(strides=2**63), ValueError, "far too large"),
        (lambda: blank(strides=8.5), ValueError, "whole number"),
        (lambda: blank(rows=5), ValueError, "rows=5 is below the height of 6"),
        (lambda: blank(offset=-1), ValueError, "offset must be at least 0"),
        (lambda: blank(plane_offsets=(0, -1, 0)), ValueError, "at least 0"),
        (lambda: blank("nv12", pixel_strides=(1, 3)), ValueError, "pixel stride of 3"),
        (lambda: blank(crop=(4, 0, 5, 6)), ValueError, "inside the 8x6 frame"),
        (lambda: blank(rotation=45), ValueError, "0, 90, 180 or 270"),
        (lambda: blank(matrix="bt608"), ValueError, "use one of bt601, bt709"),
        (lambda: blank(pixel_aspect=(1, 0)), ValueError, "pixel_aspect"),
        (lambda: blank(flip="no"), ValueError, "True or False"),
        (lambda: blank(time=float("nan")), ValueError, "finite"),
        (lambda: blank(rotate=90), TypeError, "unknown frame option 'rotate'"),
        (lambda: blank("gray").swap_uv(), ValueError, "no U and V"),
        (lambda: blank().component("r"), ValueError, "it has y, u, v"),
        (lambda: yk.Frame.from_buffer(b"", "gray", (0, 4)), ValueError, "at least 1x1"),
        (lambda: yk.Frame.from_buffer(b"", "gray", (32769, 1)), ValueError, "32,768 pixels a side"),
        (lambda: yk.Frame.from_buffer(b"", "gray", (20000, 20000)), ValueError, "268,435,456"),
        (lambda: yk.Frame.from_buffer(b"", "gray", "1x1"), ValueError, r"\(width, height\)"),
        (lambda: yk.Frame.from_buffer("a.yuv", "gray", (1, 1)), TypeError, "yuvkit.open"),
        (
            lambda: yk.Frame.from_buffer(np.zeros((4, 4), "u1")[:, ::2], "gray", (2, 4)),
            ValueError,
            "from_planes",
        ),
        (lambda: yk.Frame.from_planes([bytes(4)], "gray"), ValueError, "pass size="),
        (lambda: yk.Frame.from_planes([np.zeros((2, 2))], "gray"), ValueError, "holds float64"),
        (lambda: yk.Frame.from_planes([np.zeros((2, 2), "u1")] * 2, "i420"), ValueError, "takes 3 planes"),
        (
            lambda: yk.Frame.from_planes([np.zeros((n, n), "u1") for n in (5, 2, 2)], "i420"),
            ValueError,
            r"\(3, 3\)",
        ),
        (
            lambda: yk.Frame.from_planes([np.zeros((4, 4), "u1")] * 3, "i420"),
            ValueError,
            r"\(2, 2\), got \(4, 4\)",
        ),
        (lambda: yk.Frame.from_addresses([None], "gray", (1, 1)), ValueError, "null"),
        (lambda: yk.Frame.from_addresses([2**64], "gray", (1, 1)), ValueError, "impossible"),
    ],
)
def test_bad_descriptions_name_the_cause(make, kind, message):
    with pytest.raises(yk.Error, match=message) as raised:
        make()
    assert isinstance(raised.value, kind)


NUMBER = st.integers(-40, 40)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.sampled_from(FORMATS),
    st.tuples(st.integers(1, 9), st.integers(1, 9)),
    st.integers(0, 700),
    st.fixed_dictionaries(
        {},
        optional={
            **dict.fromkeys(
                ("strides", "plane_offsets", "pixel_strides"), NUMBER | st.lists(NUMBER, max_size=4)
            ),
            **dict.fromkeys(("rows", "offset"), NUMBER),
        },
    ),
)
def test_any_description_is_refused_or_stays_inside_its_buffer(format, size, length, layout):
    data = np.zeros(length, np.uint8)
    try:
        frame = yk.Frame.from_buffer(data, format, size, **layout)
    except yk.Error:
        return
    for plane, top in zip(frame.planes, starts(frame, data), strict=True):
        reaches = [(count - 1) * stride for count, stride in zip(plane.shape, plane.strides, strict=True)]
        assert top + sum(min(0, reach) for reach in reaches) >= 0
        assert top + sum(max(0, reach) for reach in reaches) + plane.itemsize <= length
