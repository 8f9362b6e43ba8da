import itertools

import numpy as np
import pytest

import yuvkit as yk
from support import pictures, reference
from yuvkit.analysis.probe import cells, probe, upright, upright_position

TURNS = [
    {"rotation": rotation, "mirror": mirror, "flip": flip, "crop": (1, 1, 7, 5)}
    for rotation, mirror, flip in itertools.product((0, 90, 180, 270), (False, True), (False, True))
]


def shown_codes(picture, rect, columns, rows):
    return {
        component.name: reference.sample(picture, component, rect, columns, rows, "nearest", (1 / 128,) * 2)
        for component in picture.format.components
    }


@pytest.mark.parametrize("format", ["nv21", "v210", "yuva420p10le", "rgb565", "gray12be"])
@pytest.mark.parametrize("options", [*TURNS[::3], {"pixel_aspect": 2, "rotation": 90}, {"pixel_aspect": 0.5}])
def test_a_probe_reads_what_nearest_shows(format, options):
    picture = pictures.noise(format, (9, 7), **options)
    frame = pictures.frame_of(picture, padding=4)
    width, height = picture.display_size
    codes = shown_codes(picture, (0, 0, width, height), np.arange(width), np.arange(height))
    rgb = reference.render(picture, filter="nearest", opaque=False)
    first = picture.format.components[0].name
    for x, y in itertools.product(range(width), range(height)):
        reading = probe(frame, (x + 0.5, y + 0.5))
        assert reading.codes == {name: plane[y, x] for name, plane in codes.items()}
        assert reading.rgb == tuple(rgb[y, x, :3])
        assert picture.codes[first][reading.position[::-1]] == reading.codes[first]


@pytest.mark.parametrize("point", [(-0.01, 0), (0, -1), (4, 0), (0, 2), (float("nan"), 0)])
def test_there_is_nothing_outside_the_picture(point):
    assert probe(yk.Frame.from_buffer(bytes(12), "nv12", (4, 2)), point) is None


def test_a_reading_prints_on_one_line():
    frame = pictures.frame_of(pictures.flat("i420", (4, 2), y=81, u=90, v=240))
    assert str(probe(frame, (3.999, 1.999))) == "(3, 1)  Y 81 U 90 V 240  RGB (254, 0, 0)"


@pytest.mark.parametrize("options", TURNS)
def test_cells_tile_the_visible_part_with_its_codes(options):
    picture = pictures.noise("p010", (9, 7), pixel_aspect=1.5, **options)
    rect, visible = (-20, -9, 150, 110), (0, 0, 100, 90)
    found = cells(pictures.frame_of(picture), rect, visible)
    expected = shown_codes(picture, rect, np.arange(100), np.arange(90))
    for name, codes in found.codes.items():
        enlarged = codes.repeat(np.diff(found.y_edges), axis=0).repeat(np.diff(found.x_edges), axis=1)
        assert np.array_equal(enlarged, expected[name])
    assert found.codes["y"].size <= 7 * 5


@pytest.mark.parametrize("options", TURNS)
def test_upright_codes_stand_as_the_picture_does(options):
    picture = pictures.noise("yuyv", (10, 7), **options)
    width, height = picture.display_size
    expected = shown_codes(picture, (0, 0, width, height), np.arange(width), np.arange(height))
    assert np.array_equal(upright(pictures.frame_of(picture), picture.format.components[0]), expected["y"])


@pytest.mark.parametrize("flip", [False, True])
def test_a_row_of_interlaced_video_reads_its_own_fields_chroma(flip):
    picture = pictures.noise("i420", (2, 8), field_order="tff", flip=flip)
    chroma = picture.codes["u"][:: -1 if flip else 1, 0]
    read = [probe(pictures.frame_of(picture), (0.5, y + 0.5)).codes["u"] for y in range(8)]
    assert read == chroma[[0, 1, 0, 1, 2, 3, 2, 3]].tolist()


@pytest.mark.parametrize("options", TURNS)
def test_a_stored_position_is_found_again_in_the_picture(options):
    frame = pictures.frame_of(pictures.noise("gray", (9, 7), **options))
    assert upright_position(frame, probe(frame, (3.5, 1.5)).position) == (3, 1)
    assert upright_position(frame, (0, 3)) is None


def test_a_mosaic_reads_its_own_value_and_colour():
    frame = yk.Frame.from_buffer(bytes(range(16)), "bayer_grbg8", (4, 4), black_level=2, mirror=True)
    assert str(probe(frame, (1.5, 1.5))).startswith("(2, 1)  B 6  RGB")
