import pytest

from yuvkit.app.inspector.panes import lay_out, pane_at
from yuvkit.scene.view import View, place

CANVAS = (801, 500)


@pytest.mark.parametrize("wipe", [0, 0.123, 0.5, 1])
@pytest.mark.parametrize("zoom", [None, 1, 7.3, 256])
def test_both_sides_of_a_wipe_line_up(wipe, zoom):
    view = View(fit="none" if zoom else "contain", zoom=zoom or 1, pan=(0.41, 0.77))
    left, right = lay_out([(333, 217)] * 2, CANVAS, view, wipe)
    assert left.area[2] + right.area[2] == CANVAS[0]
    drawn = [place((333, 217), pane.area, pane.view(View())).rect for pane in (left, right)]
    assert drawn == [left.placement.rect] * 2


def test_pictures_of_other_sizes_are_as_wide_as_the_first():
    panes = lay_out([(1920, 1080), (960, 540), (640, 360), (1920, 1080)], CANVAS, View(), None)
    assert len({pane.placement.rect[2:] for pane in panes}) == 1
    assert [pane_at(panes, point) for point in ((5, 5), (600, 5), (5, 400), (600, 400))] == panes
