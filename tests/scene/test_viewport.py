import pytest

from yuvkit.scene.view import View, place
from yuvkit.scene.viewport import Viewport, next_stop

PICTURE, AREA = (1920, 1080), (100, 20, 801, 500)


def rect(viewport):
    return place(PICTURE, AREA, viewport.view).rect


@pytest.mark.parametrize("cursor", [(250.5, 200.5), (800.5, 310.5)])
def test_zooming_keeps_the_point_under_the_cursor(cursor):
    viewport = Viewport(overscroll=True)

    def under_cursor():
        return place(PICTURE, AREA, viewport.view).to_picture(cursor)

    start = under_cursor()
    for _ in range(16):
        viewport.zoom_to(next_stop(viewport.magnification(PICTURE, AREA), 1), PICTURE, AREA, cursor)
        assert under_cursor() == pytest.approx(start, abs=1.5 / viewport.view.zoom)


def test_edges_stop_at_the_area_and_a_picture_that_fits_stays_centred():
    viewport = Viewport()
    viewport.drag((50, 50), PICTURE, AREA)
    assert viewport.view == View()
    viewport.zoom_by(4, PICTURE, AREA)
    viewport.drag((9999, 9999), PICTURE, AREA)
    assert rect(viewport) == (100, 20, 4 * 801, 4 * 451)
    viewport.fit()
    assert viewport.view == View()


def test_with_overscroll_a_corner_reaches_the_middle():
    viewport = Viewport(overscroll=True)
    viewport.drag((9999, 9999), PICTURE, AREA)
    assert rect(viewport)[:2] == (500, 270)


def test_zoom_is_limited_and_applies_to_another_view():
    viewport = Viewport(View(fit="cover"), zoom_range=(1, 8))
    viewport.zoom_by(100, PICTURE, AREA)
    assert viewport.apply(View(filter="nearest")) == View(fit="cover", zoom=8, filter="nearest")


def test_steps_land_on_even_stops_and_end():
    assert [next_stop(0.9, 1), next_stop(1, 1), next_stop(1, -2), next_stop(2.2, 3)] == [1, 1.5, 0.5, 6]
    assert next_stop(1 / 64, -1) == 1 / 64
