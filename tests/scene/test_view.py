import numpy as np
import pytest

import yuvkit as yk
from support.pictures import frame_of, noise


@pytest.mark.parametrize(
    ("picture", "target", "view", "rect"),
    [
        ((16, 9), (640, 640), {}, (0, 140, 640, 360)),
        ((4, 3), (10, 11), {}, (0, 1, 10, 8)),  # 7.5 rounds up, and the odd pixel goes below
        ((16, 9), (90, 90), {"fit": "cover"}, (-35, 0, 160, 90)),
        ((16, 9), (5, 5), {"fit": "none"}, (-6, -2, 16, 9)),
        ((16, 9), (7, 5), {"fit": "STRETCH"}, (0, 0, 7, 5)),
        ((10, 10), (50, 50), {"zoom": 2, "pan": (0.55, 0)}, (-30, 25, 100, 100)),
        ((300, 1), (10, 10), {}, (0, 4, 10, 1)),
    ],
)
def test_placement(picture, target, view, rect):
    assert yk.placement(frame_of(noise("gray", picture)), target, **view).rect == rect


def test_points_go_there_and_back():
    place = yk.placement(frame_of(noise("gray", (18, 32), rotation=90)), (640, 640))
    assert place.to_output((16, 9)).tolist() == [320, 320]
    assert place.to_picture([[0, 140, 640, 500]]).tolist() == [[0, 0, 32, 18]]
    assert place.to_picture(np.empty((0, 4))).shape == (0, 4)
    with pytest.raises(yk.Error, match="pairs"):
        place.to_output([1, 2, 3])


@pytest.mark.parametrize(
    "options", [{"zoom": 0}, {"zoom": float("inf")}, {"zoom": "2"}, {"pan": 0.5}, {"background": (1, 2)}]
)
def test_bad_views_name_the_field(options):
    with pytest.raises(yk.Error, match=next(iter(options))):
        yk.View(**options)


@pytest.mark.parametrize(
    "background", ["#FF8000", "rgb(255, 128, 0)", [255, 128, 0], np.array([255, 128, 0])]
)
def test_backgrounds_as_people_write_them(background):
    drawn = yk.to_rgb(frame_of(noise("gray", (1, 1))), (3, 1), fit="contain", background=background)
    assert drawn[0, 0].tolist() == [255, 128, 0]
