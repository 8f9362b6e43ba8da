"""Packed and tiled formats, against bytes written out here. test_other_programs.py has GStreamer's."""

import pickle

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.decoders import random_frame
from yuvkit.picture.decode import decoded, unpacked
from yuvkit.picture.format_names import ALL_FORMATS
from yuvkit.picture.frame import isolate, stored_bytes
from yuvkit.picture.unpacking import unpacking_of

TEN, TWELVE = [0x123, 0x2AA, 0x3C1, 0x054], [0xABC, 0x123]
FOURTEEN = [0x1234, 0x2ABC, 0x3F01, 0x0567]
SENSORS = {
    "RAW10 SRGGB10P SBGGR10_CSI2P": (TEN, "48 AA F0 15 1B"),
    "RAW12 SGRBG12P": (TWELVE, "AB 12 3C"),
    "RAW14 SGBRG14P": (FOURTEEN, "48 AA FC 15 34 1F 9C"),
    "Mono10p BayerRG10p": (TEN, "23 A9 1A 3C 15"),
    "Mono12p BayerBG12p": (TWELVE, "BC 3A 12"),
    "Mono14p BayerGR14p": (FOURTEEN, "34 12 AF 1A F0 9F 15"),
    "Mono10Packed BayerGB10Packed": (TEN[:2], "48 23 AA"),
    "Mono12Packed BayerRG12Packed": (TWELVE, "AB 3C 12"),
    "Y10BPACK": (TEN, "48 EA AF 04 54"),
    "GRAY10_LE32": (TEN[:3], "23 A9 1A 3C"),
}
DECODED = [row for row in ALL_FORMATS if unpacking_of(row) and row.mosaic in (None, "grbg")]


@pytest.mark.usefixtures("each_tier")
@pytest.mark.parametrize("names", SENSORS)
def test_sensor_packings(names):
    codes, data = SENSORS[names]
    for name in names.split():
        for repeats in (1, 23):
            frame = yk.Frame.from_buffer(bytes.fromhex(data) * repeats * 2, name, (len(codes) * repeats, 2))
            assert frame.component(frame.format.components[0].name).tolist() == [codes * repeats] * 2


@pytest.mark.parametrize(
    ("name", "data", "codes"),
    [
        ("UYVP", "48 EA B1 57 C0", {"u": [0x123], "y": [0x2AB, 0x3C0], "v": [0x055]}),
        ("r210", "12 3A AF C0", {"r": [0x123], "g": [0x2AB], "b": [0x3C0]}),
        ("DRM_FORMAT_NV20", "23 A9 1A 3C 15" * 2, {"y": TEN, "u": TEN[::2], "v": TEN[1::2]}),
        ("NV30", "23 A9 1A 3C 15" * 3, {"y": TEN, "u": TEN[::2] * 2, "v": TEN[1::2] * 2}),
    ],
)
def test_video_packings(name, data, codes):
    frame = yk.Frame.from_buffer(bytes.fromhex(data), name, (max(map(len, codes.values())), 1))
    assert {name: frame.component(name)[0].tolist() for name in codes} == codes


@pytest.mark.usefixtures("each_tier")
@pytest.mark.parametrize(("rows", "column"), [(None, None), (48, None), (40, 70)])
@pytest.mark.parametrize("name", ["SAND128", "P030"])
def test_the_raspberry_pi_s_columns(name, rows, column):
    (width, height), luma_rows = (300, 37), rows or 38
    column_rows = column or luma_rows * 3 // 2
    data = np.random.default_rng(0).integers(0, 256, 4 * 128 * column_rows, np.uint8)
    frame = yk.Frame.from_buffer(data, name, (width, height), rows=rows, strides=column)
    y, x = np.mgrid[:column_rows, :width]
    if name == "P030":
        codes = data.view("<u4")[x // 96 * 32 * column_rows + 32 * y + x % 96 // 3] >> 10 * (x % 3) & 1023
    else:
        codes = data[x // 128 * 128 * column_rows + 128 * y + x % 128]
    assert np.array_equal(frame.component("y"), codes[:height])
    assert np.array_equal(frame.component("u"), codes[luma_rows : luma_rows + 19, ::2])
    assert np.array_equal(frame.component("v"), codes[luma_rows : luma_rows + 19, 1::2])


@pytest.mark.parametrize(
    ("name", "word", "side", "stride", "rows"),
    [("nv12_4l4", "u1", 4, 64, 48), ("nv12_16l16", "u1", 16, 80, 64), ("p010_4l4", "<u2", 4, 128, 40)],
)
def test_tiles_with_a_padded_stride_and_height(name, word, side, stride, rows):
    data = np.random.default_rng(0).integers(0, 256, stride * rows * 3 // 2, np.uint8).view(word)
    frame = yk.Frame.from_buffer(data, name, (50, 34), strides=stride, rows=rows)
    across, (y, x) = stride // data.itemsize // side, np.mgrid[: rows * 3 // 2, :50]
    codes = data[(y // side * across + x // side) * side * side + y % side * side + x % side] >> 6 * (
        word != "u1"
    )
    assert np.array_equal(frame.component("y"), codes[:34])
    assert np.array_equal(frame.component("v"), codes[rows : rows + 17, 1::2])


def test_a_real_mm21_frame_equals_its_nv12_twin():
    with pytest.warns(yk.Notice, match="padded to 288 rows"):
        twin = yk.open(needs.sample("puppets-480x270_20230825.nv12.yuv"))[0]
    frame = yk.open(needs.sample("puppets-480x270_20230825.mm21.yuv"))[0]
    assert stored_bytes(frame.repack("nv12")) == stored_bytes(twin)
    assert np.array_equal(yk.to_rgb(frame), yk.to_rgb(twin))


@pytest.mark.parametrize("format", DECODED, ids=str)
def test_a_frame_behaves_as_its_unpacked_twin(format):
    frame = random_frame(format, (148, 70), flip=True, crop=(3, 5, 140, 60), field_order="tff")
    twin, names = unpacked(frame), [component.name for component in format.components]
    assert decoded(frame).format.decoder is None
    assert np.array_equal(yk.to_rgb(frame), yk.to_rgb(twin))
    for same in (frame.copy(), pickle.loads(pickle.dumps(frame)), twin.repack(format)):
        assert same.format == format
        assert all(np.array_equal(same.component(name), twin.component(name)) for name in names)
    assert np.array_equal(isolate(frame, names[-1]).component("y"), twin.component(names[-1]))
    assert np.array_equal(yk.to_rgb(frame.field(1)), yk.to_rgb(twin.field(1)))
    if format.model == "yuv":
        assert np.array_equal(decoded(frame.swap_uv(), keep_fields=True).component("u"), twin.component("v"))


def test_padded_and_bottom_up_rows_and_arrays():
    frame = random_frame("raw10", (40, 6))
    rows = np.pad(frame.planes[0], ((0, 0), (0, 14)))
    for same in (
        yk.Frame.from_buffer(rows[::-1].copy(), "raw10", (40, 6), strides=-64),
        yk.Frame.from_buffer(rows, "raw10", (40, 6), align=32),
        yk.Frame.from_planes([rows], "raw10", (40, 6)),
        yk.Frame.from_array(np.asfortranarray(frame.planes[0]), "raw10"),
    ):
        assert np.array_equal(same.component("y"), frame.component("y"))


@pytest.mark.parametrize(
    ("name", "size", "options", "message"),
    [
        ("raw10", (6, 2), {}, "packs 4 pixels"),
        ("BayerRG12p", (5, 2), {}, "packs 2 pixels"),
        ("rggb", (8, 1), {}, "2x2"),
        ("raw12", (8, 2), {"pixel_strides": 2}, "pixel_strides"),
        ("mm21", (32, 32), {"strides": 40}, "multiple of 16"),
        ("mm21", (32, 32), {"strides": -32}, "from 32"),
        ("nv12_64z32", (128, 32), {"strides": 256}, "padded size"),
        ("nv12_64z32", (128, 32), {"rows": 64}, "padded size"),
        ("sand128", (128, 32), {"strides": 40}, "48 for luma and chroma"),
    ],
)
def test_what_a_layout_cannot_have_is_refused_with_its_rule(name, size, options, message):
    with pytest.raises(yk.FrameError, match=message):
        yk.Frame.from_buffer(bytes(1 << 16), name, size, **options)


def test_stacked_planes_of_packed_words():
    assert yk.Frame.from_array(np.zeros((12, 8), np.uint8), "nv12_10le32").size == (6, 8)


def test_tiles_are_not_taken_from_an_array():
    with pytest.raises(yk.FrameError, match=r"tiles.*from_buffer"):
        yk.Frame.from_array(np.zeros((48, 32), np.uint8), "mm21")
