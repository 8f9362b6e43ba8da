"""The decode step itself: sample types, and the reuse of buffers."""

import pickle

import numpy as np
import pytest

import yuvkit as yk
from yuvkit.picture.color import decode_transform
from yuvkit.picture.decode import decoded, decoded_spec
from yuvkit.picture.frame import spec_of

RGB = np.random.default_rng(0).random((5, 7, 3))


def levels(frame):
    """R, G and B from 0 to 1, as a back end works them out."""
    plain = decoded(frame)
    assert spec_of(plain) is decoded_spec(spec_of(frame))
    assert {plane.dtype for plane in plain.planes} == {np.dtype(np.float32)}
    values = [plain.component(c.name) for c in plain.format.color]
    terms = np.stack([*(values * 3)[:3], np.ones_like(values[0])], axis=-1)
    return terms @ np.array(decode_transform(plain.format, plain.matrix, plain.range)).T


@pytest.mark.parametrize("array", [np.zeros((2, 2), np.uint8), np.zeros((2, 2), np.float32)])
def test_regular_planes_are_left_alone(array):
    frame = yk.Frame.from_array(array)
    assert decoded(frame) is frame
    assert decoded_spec(spec_of(frame)) is spec_of(frame)


@pytest.mark.parametrize("word", ["<f2", "<f4", "<f8", ">f2", ">f4", ">f8"])
@pytest.mark.parametrize(
    ("arrange", "format"),
    [
        (lambda a: a, "rgb"),
        (lambda a: a[..., ::-1], "bgr24"),
        (lambda a: a[..., ::-1].copy(), "bgr24"),
        (lambda a: a.transpose(2, 0, 1).copy(), "rgb24"),
        (lambda a: np.dstack([a, a[..., 0]]), "rgba"),
    ],
)
def test_floats_run_from_zero_to_one(word, arrange, format):
    array = arrange(RGB.astype(word)).astype(word, copy=False)
    frame = yk.Frame.from_array(array, format)
    assert frame.format.sample_type == "float"
    assert all(np.shares_memory(plane, array) for plane in frame.planes)
    for each in (frame, frame.copy(), pickle.loads(pickle.dumps(frame))):
        assert np.abs(levels(each) - RGB).max() < 3e-4


@pytest.mark.parametrize("word", ["i1", "<i2", ">i2", "<i4", "<u4"])
def test_integers_run_from_their_least_value_to_their_greatest(word):
    least, greatest = int(np.iinfo(word).min), int(np.iinfo(word).max)
    array = np.array([[least, (least + greatest) // 2, greatest]], word)
    frame = yk.Frame.from_array(array)
    assert frame.component("y").tolist() == array.tolist()
    assert levels(frame)[0, :, 1] == pytest.approx([0, 0.5, 1], abs=0.002)


def test_a_named_format_reads_the_bits_of_a_signed_array():
    frame = yk.Frame.from_array(np.array([[-32768, -1, 0, 32767]], np.int16), "gray16le")
    assert yk.to_rgb(frame)[0, :, 0].tolist() == pytest.approx([128, 255, 0, 127], abs=1)


def test_signed_alpha_is_decoded_to_a_fraction():
    data = np.array([0, 0, 0, -32768, 0, 0, 0, 32767], "<i2")
    assert decoded(yk.Frame.from_buffer(data, "rgba:s16", (2, 1))).component("a").tolist() == [[0, 1]]


def test_a_buffer_is_used_again_only_when_every_view_of_it_is_gone():
    ones, zeros = (yk.Frame.from_array(np.full((31, 9), value)) for value in (1.0, 0.0))
    kept = decoded(ones).planes[0][2:]
    addresses = {decoded(zeros).planes[0].ctypes.data for _ in range(5)}
    assert len(addresses) == 1
    assert (kept == 1).all()
