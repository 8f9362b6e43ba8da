import pytest

from yuvkit.app.inspector.viewport import Viewport, pane_at, stepped
from yuvkit.scene.view import place

CANVAS = (801, 500)


@pytest.mark.parametrize("wipe", [None, 0.3])
@pytest.mark.parametrize("cursor", [(250.5, 200.5), (600.5, 310.5)])
def test_zooming_keeps_the_point_under_the_cursor(wipe, cursor):
    viewport, pictures = Viewport(wipe=wipe), [(1920, 1080), (960, 540)]

    def under_cursor():
        return pane_at(viewport.panes(pictures, CANVAS), cursor).placement.to_picture(cursor)

    start = under_cursor()
    for _ in range(16):
        before, panes = under_cursor(), viewport.panes(pictures, CANVAS)
        viewport.zoom(stepped(panes[0].zoom, 1), panes, cursor)
        assert under_cursor() == pytest.approx(before, abs=1.5 / viewport.scale)
    assert under_cursor() == pytest.approx(start, abs=0.5)


@pytest.mark.parametrize("wipe", [0, 0.123, 0.5, 1])
@pytest.mark.parametrize("scale", [None, 1, 7.3, 256])
def test_both_sides_of_a_wipe_line_up(wipe, scale):
    left, right = Viewport(scale, (0.41, 0.77), wipe).panes([(333, 217)] * 2, CANVAS)
    assert left.area[2] + right.area[2] == CANVAS[0]
    drawn = [place((333, 217), pane.area, pane.view("nearest", "black")).rect for pane in (left, right)]
    assert drawn == [left.placement.rect] * 2


def test_steps_land_on_even_stops_and_end():
    assert [stepped(0.9, 1), stepped(1, 1), stepped(1, -2), stepped(2.2, 3)] == [1, 1.5, 0.5, 6]
    assert stepped(1 / 64, -1) == 1 / 64
