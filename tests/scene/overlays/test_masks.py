"""Masks, heat maps, and the way from a model's results to them."""

import numpy as np
import PIL.Image
import pytest

import yuvkit as yk
from support import needs
from support.overlays import bilinear, bounds, drawn, flat_frame, overlay_quads

RED, BLUE, BLACK = [255, 0, 0], [0, 0, 255], [0, 0, 0]


def cells(ids, colors):
    """The colours of a mask of one row and three columns."""
    return drawn([yk.Mask(ids, colors, opacity=1, filter="nearest")])[45, [20, 80, 140]].tolist()


@pytest.mark.parametrize(
    ("ids", "colors", "expected"),
    [
        ([[False, True, False]], "red", [BLACK, RED, BLACK]),
        (np.array([[0, 255, 0]], np.uint8), ["red"], [BLACK, RED, BLACK]),
        ([[0.2, 0.9, np.nan]], RED, [BLACK, RED, BLACK]),
        ([[0, 1, 2]], ["white", "red", "blue"], [BLACK, RED, BLUE]),
        ([[0.0, 1.0, 2.0]], ["white", "red", "blue"], [BLACK, RED, BLUE]),
        ([[[0, 1, 2]]], ["white", "red", "blue"], [BLACK, RED, BLUE]),
        ([[0, 1, 2]], {0: "red", 2: "blue"}, [RED, BLACK, BLUE]),
        ([[-1, 10**12, 10**12 + 1]], ["red", "blue"], [BLACK, RED, BLUE]),
        (np.array([[0, 1, 255]], np.uint8), {255: "red", 300: "blue"}, [BLACK, BLACK, RED]),
        ([[[1, 1, 0]], [[0, 1, 0]]], ["red", "blue"], [RED, BLUE, BLACK]),
        ([[[[0.9, 0.9, 0.1]]], [[[0.1, 0.6, 0.5]]]], ["red", "blue"], [RED, BLUE, BLACK]),
        ([[[1, 1, 0]], [[0, 1, 1]]], {0: "red"}, [RED, RED, BLACK]),
    ],
)
def test_what_a_masks_numbers_mean(ids, colors, expected):
    assert cells(ids, colors) == expected


def test_the_usual_palette_tells_twenty_instances_apart():
    colors = drawn([yk.Mask(np.eye(20, dtype=bool)[:, None], opacity=1, filter="nearest")])[0, 4::8]
    assert np.sort(np.abs(colors - colors[:, None]).sum(axis=2))[:, 1].min() > 25


@pytest.mark.parametrize(
    "layout", [np.asfortranarray, lambda a: a[::-1].copy()[::-1], lambda a: a.astype(">i4")]
)
def test_a_mask_is_copied_from_any_layout(layout):
    ids = np.random.default_rng(0).integers(0, 5, (9, 16))
    mask = yk.Mask(given := layout(ids))
    given[...] = 0
    assert np.array_equal(drawn([mask]), drawn([yk.Mask(ids)]))


def test_a_letterboxed_mask_lands_on_the_picture_and_never_tints_the_bars():
    frame = flat_frame()
    left, top, right, bottom = yk.placement(frame, (32, 32)).to_picture((0, 0, 32, 32))
    rect, ids = (left, top, right - left, bottom - top), np.ones((32, 32), bool)
    assert bounds(drawn([yk.Mask(ids, rect=rect)], (160, 160))) == (0, 35, 160, 90)
    ids[:9] = ids[:, 4:] = False
    assert bounds(drawn([yk.Mask(ids, rect=rect, filter="nearest")], (160, 160))) == (0, 45, 20, 80)
    assert not overlay_quads([yk.Mask(ids)], frame=[yk.Tile(None)])


def test_small_rasters_reach_the_back_end_small():
    size, options = (1920, 1080), {"size": (160, 90), "space": "picture"}
    pictures = [np.ones((160, 160, 4), np.uint8), np.ones((160, 160), np.float32)]
    for overlay in (yk.Mask(np.eye(160)), *(yk.Image(picture, (0, 0), **options) for picture in pictures)):
        (quad,) = overlay_quads([overlay], size)
        assert quad.rect == (0, 0, *size) and quad.pixels.planes[0].shape == (160, 4 * 160)


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i2", "u4", "i4", "i8", "u8", "f2", "f4", "f8"])
def test_a_map_of_any_number_type_takes_levels_and_a_colour_map(dtype):
    values = np.arange(0, 120, 2).reshape(6, 10)
    low = 0 if np.dtype(dtype).kind == "u" else -50
    image = yk.Image((values + low).astype(dtype), (0, 0), levels=(low + 10, low + 110), colormap="turbo")
    turbo = needs.module("matplotlib").colormaps["turbo"](np.arange(256))[:, :3]
    expected = np.dstack([np.interp((values - 10) / 100, np.linspace(0, 1, 256), 255 * c) for c in turbo.T])
    assert np.abs(drawn([image])[:6, :10] - expected).max() <= 1


@pytest.mark.parametrize(
    ("values", "levels", "expected"),
    [
        (np.array([0, 0.2, np.inf, -np.inf]), None, [0, 51, 255, 0]),
        (np.array([False, True]), None, [0, 255]),
        (np.array([-32768, 0, 32767], np.int16), None, [0, 128, 255]),
        (np.array([3, 3, 4, 8, 8]), None, [0, 0, 51, 255, 255]),
        (np.array([3, 3, 4, 8, 8], np.uint8), "auto", [0, 0, 51, 255, 255]),
        (np.array([60000, 60001, 60005], np.uint16), (60005, 60000), [255, 204, 0]),
        (np.array([np.nan, np.nan]), "auto", [0, 0]),
    ],
)
def test_a_maps_levels(values, levels, expected):
    assert drawn([yk.Image(values[None], (0, 0), levels=levels)])[0, : len(values), 0].tolist() == expected


def test_a_depth_file_takes_levels(tmp_path):
    PIL.Image.fromarray(np.array([[1000, 1200, 2000]], np.uint16)).save(tmp_path / "depth.png")
    assert drawn([yk.Image(tmp_path / "depth.png", (0, 0), levels=(1000, 2000))])[0, :3, 0].tolist() == [
        0,
        51,
        255,
    ]


def test_a_coarse_map_passes_through_the_colours_between_its_values():
    values, colors = np.random.default_rng(0).random((3, 4)), [BLUE, (0, 255, 0), RED]
    image = drawn([yk.Image(values, (0, 0), size=(160, 90), colormap=colors, filter="bilinear")])
    green = 255 * (1 - np.abs(2 * bilinear(values, (160, 90)) - 1))
    assert np.abs(image[..., 1] - green).mean() < 1


def test_nan_does_not_spread_or_darken_when_a_map_is_enlarged():
    values = np.array([[1, 1, np.nan, np.nan]])
    red = drawn([yk.Image(values, (0, 0), size=(160, 90))], frame=flat_frame(level=200))[40, :, 0]
    assert (red[:76] == 255).all() and (red[84:] == 200).all() and red.min() >= 199


def test_rows_are_mapped_back_with_their_scores_and_classes():
    place = yk.placement(flat_frame(), (320, 320))
    assert place.boxes_to_picture([[20, 90, 60, 250, 0.9, 3]]).tolist() == [[10, 10, 30, 90, 0.9, 3]]
    assert place.keypoints_to_picture(np.array([[[20, 90, 0.5]]], np.float32)).tolist() == [[[10, 10, 0.5]]]
    assert place.boxes_to_picture(np.zeros((0, 6))).shape == (0, 6)
    assert place.keypoints_to_picture([]).shape == (0, 2)
    with pytest.raises(yk.Error, match=r"x1, y1, x2, y2.*got \(1, 3\)"):
        place.boxes_to_picture([[1, 2, 3]])


class Tensor:
    """Refuses NumPy as PyTorch's do: while it has gradients, and on a GPU."""

    def __init__(self, array, device="cpu", requires_grad=True):
        self._array, self._device, self._requires_grad = np.array(array), device, requires_grad

    def detach(self):
        return Tensor(self._array, self._device, False)

    def __array__(self, dtype=None, copy=None):
        if self._device != "cpu" or self._requires_grad:
            raise (RuntimeError if self._requires_grad else TypeError)("cannot convert it")
        return self._array


@pytest.mark.parametrize("kind", [yk.Mask, yk.Points, yk.Polygon, yk.Polyline, yk.Image])
def test_tensors_draw_as_their_arrays_do(kind):
    array = np.array([(0.0, 0.0), (50.0, 9.0), (20.0, 60.0)])
    assert np.array_equal(image := drawn([kind(Tensor(array))]), drawn([kind(array)])) and image.any()
    with pytest.raises(yk.Error, match=r"tensor\.cpu\(\)"):
        kind(Tensor(array, "cuda"))
