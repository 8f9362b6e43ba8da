import numpy as np
import pytest

import yuvkit as yk

GRAY = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("flip", [False, True])
def test_a_region_is_that_part_of_the_picture(rotation, mirror, flip):
    frame = yk.Frame.from_array(
        GRAY, rotation=rotation, mirror=mirror, flip=flip, crop=(3, 2, 24, 17), time=2
    )
    whole, part = yk.to_rgb(frame), frame.region((1, 4, 9, 6))
    assert np.array_equal(yk.to_rgb(part), whole[4:10, 1:10])
    assert (part.planes is frame.planes, part.time) == (True, 2)
    assert np.array_equal(yk.to_rgb(part.region((2, 1, 99, 2))), whole[5:7, 3:10])
    assert np.array_equal(yk.to_rgb(frame.region_xyxy(np.float32([-5, 2.4, 7.6, 1e9]))), whole[2:, :8])
    assert np.array_equal(yk.to_rgb(frame.region_xyxy((5.6, 3.1, 5.9, 3.2))), whole[3:4, 5:6])


def test_a_region_counts_picture_pixels_where_they_are_not_square():
    assert yk.Frame.from_array(GRAY, pixel_aspect=2).region((10, 1, 20, 3)).crop == (5, 1, 10, 3)


@pytest.mark.parametrize(
    "corners", [(30, 0, 40, 5), (5, 5, 5, 9), (9, 9, 2, 2), (0, 0, np.nan, 1), (1, 2, 3), "1234"]
)
def test_a_region_that_is_empty_or_malformed_is_refused(corners):
    with pytest.raises(yk.Error, match=r"holds nothing|corners must"):
        yk.Frame.from_array(GRAY).region_xyxy(corners)
