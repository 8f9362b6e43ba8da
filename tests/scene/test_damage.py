import gc
import itertools
import weakref

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from yuvkit.backends import numpy_loops
from yuvkit.scene.damage import Damage, clip
from yuvkit.scene.quad import Pixels, Plan, Quad
from yuvkit.scene.rects import intersect
from yuvkit.scene.shading import solid_shading

SIZE = (40, 30)
WHOLE = (0, 0, *SIZE)
FLOOR = Quad(WHOLE, (0, 0), solid_shading((9, 9, 9, 255)))


def solid(rect, color=(255, 0, 0, 255)):
    return Quad(rect, (0, 0), solid_shading(color, blend=True))


def picture(rect, version, planes=()):
    return solid(rect)._replace(pixels=Pixels(planes, "camera", version))


def between(before, after, size=SIZE):
    damage = Damage()
    assert damage.areas(Plan(SIZE, [FLOOR, *before])) == [WHOLE]
    return damage.areas(Plan(size, [FLOOR, *after]))


def test_the_same_plan_damages_nothing():
    quads = [solid((1, 2, 3, 4)), picture((5, 5, 9, 9), version=1)]
    assert between(quads, quads) == []


def test_a_move_damages_both_places():
    assert between([solid((1, 1, 4, 4))], [solid((20, 9, 4, 4))]) == [(1, 1, 4, 4), (20, 9, 4, 4)]


def test_pixels_change_with_their_version_and_always_without_one():
    rect = (5, 5, 9, 9)
    assert between([picture(rect, 1)], [picture(rect, 2)]) == [rect]
    assert between([picture(rect, None)], [picture(rect, None)]) == [rect]


def test_a_new_size_damages_everything():
    assert between([], [], size=(40, 20)) == [(0, 0, 40, 20)]


def test_many_changes_become_one_area():
    specks = [solid((x, y, 1, 1)) for x in range(2, 22, 2) for y in range(3, 19, 2)]
    assert between([], specks) == [(2, 3, 19, 15)]


def test_no_pixels_are_kept():
    plane = np.zeros((9, 9), np.uint8)
    alive, damage = weakref.ref(plane), Damage()
    damage.areas(Plan(SIZE, [FLOOR, picture((5, 5, 9, 9), 1, (plane,))]))
    del plane
    gc.collect()
    assert alive() is None


PIECES = [
    solid((x, y, 12, 7), color)
    for x, y in [(0, 0), (8, 4), (15, 9), (28, 23), (3, 20)]
    for color in [(255, 0, 0, 255), (0, 200, 255, 90)]
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5), min_size=2, max_size=5))
def test_repainting_the_damage_gives_the_whole_picture(scenes):
    damage, kept, fresh = Damage(), np.zeros((30, 40, 3), np.uint8), np.zeros((30, 40, 3), np.uint8)
    for scene in scenes:
        quads = [FLOOR, *scene]
        areas = damage.areas(Plan(SIZE, quads))
        assert not any(itertools.starmap(intersect, itertools.combinations(areas, 2)))
        numpy_loops.paint([part for quad in quads for part in clip(quad, areas)], kept, "rgb", None)
        numpy_loops.paint(quads, fresh, "rgb", None)
        assert np.array_equal(kept, fresh)
