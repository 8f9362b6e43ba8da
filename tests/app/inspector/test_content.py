import numpy as np
import pytest

import yuvkit as yk
from yuvkit.analysis.probe import cell_colors
from yuvkit.app.inspector.content import ViewChoices, arrange
from yuvkit.scene.look import PLAIN

NOISE = np.random.default_rng(0).integers(0, 256, 16 * 16 * 3 // 2, np.uint8)
AREA = (0, 0, 160, 160)


def difference_of(a, b, component, field=None):
    choices = ViewChoices("difference", "A", "B", component, field, 1)
    (content,), why_not = arrange(choices, {"A": a, "B": b}, {"A": "", "B": ""})
    assert not why_not
    return content


@pytest.mark.parametrize("field", [None, 0])
@pytest.mark.parametrize("component", [None, 1])
@pytest.mark.parametrize("orders", [("bff", "progressive"), ("progressive", "tff"), ("tff", "bff")])
def test_the_same_samples_do_not_differ_whatever_their_field_orders(orders, component, field):
    a, b = (yk.Frame.from_buffer(NOISE, "i420", (16, 16), field_order=order) for order in orders)
    content = difference_of(a, b, component, field)
    assert not any(codes.any() for codes in content.values(AREA, AREA).codes.values())
    assert (content.picture.component("y") == 128).all()


def test_values_are_subtracted_where_the_two_clips_have_cells_of_different_sizes():
    a = yk.Frame.from_buffer(NOISE, "i420", (16, 16), field_order="tff")
    b = a.replace(rotation=90)
    rows, columns = np.mgrid[:16, :8]
    expected = a.component("u")[rows // 4 * 2 + rows % 2, columns].astype(int)
    expected -= np.rot90(a.component("u")[rows // 4 * 2 + rows % 2, columns].repeat(2, axis=1), -1)[:, ::2]
    assert np.array_equal(difference_of(a, b, 1).values(AREA, AREA).codes["u"], expected)


def test_every_value_has_a_colour_behind_it_in_one_field_of_chroma():
    frame = yk.Frame.from_buffer(NOISE, "i420", (16, 16), field_order="tff")
    (content,), _ = arrange(ViewChoices("alone", "A", None, 1, 0, 1), {"A": frame}, {"A": ""})
    values = content.values(AREA, AREA)
    greens = cell_colors(content.picture, AREA, AREA, PLAIN).codes_under(values)["g"]
    assert np.array_equal(greens, yk.to_rgb(content.picture, filter="nearest")[:, ::2, 1])
    assert greens.shape == values.codes["u"].shape
