import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yuvkit as yk
from support.pictures import flat, frame_of, noise
from yuvkit.scene.plan import plan


def gray(level, size=(4, 2)):
    return frame_of(flat("gray", size, y=level))


@pytest.fixture(scope="module")
def render():
    with yk.Renderer("numpy") as renderer:
        yield renderer.render


def test_grid_cells():
    assert [tile.rect for tile in yk.grid([gray(0)] * 3, (101, 50))] == [
        (0, 0, 50, 25),
        (50, 0, 51, 25),
        (0, 25, 50, 25),
    ]
    assert [tile.rect for tile in yk.grid([None] * 2, (10, 22), columns=1, gap=2)] == [
        (0, 0, 10, 10),
        (0, 12, 10, 10),
    ]
    assert yk.grid([], (10, 10)) == []


def test_plain_frames_form_a_grid_at_their_own_size(render):
    drawn = render([gray(10), gray(20), yk.Tile(gray(30))], view=yk.View(background=99))
    assert np.array_equal(drawn[..., 0], np.kron([[10, 20], [30, 99]], np.ones((2, 4))))


def test_tiles_with_rects_set_the_size(render):
    drawn = render([yk.Tile(gray(10), (1, 0, 2, 1)), yk.Tile(None, (0, 1, 1, 1), yk.View(background=5))])
    assert drawn[..., 0].tolist() == [[0, 10, 10], [5, 0, 0]]
    with pytest.raises(yk.Error, match="pass size="):
        render([])


def test_a_grid_reduces_without_aliasing(render):
    stripes = yk.Frame.from_planes([np.tile(np.uint8([0, 0, 255]), (12, 20))], "gray")
    assert np.ptp(render([stripes, stripes], (24, 3))[1, 3:9, 0]) <= 8
    assert np.ptp(render(stripes, (12, 3))[1, 3:9, 0]) == 255  # `bilinear`, the default for a lone frame


RECT = st.tuples(*[st.floats(-20, 40)] * 2, *[st.floats(0, 50)] * 2)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.none() | RECT, max_size=5), st.sampled_from([1, 1.25, 2]), st.sampled_from(["nv12", "rgba"])
)
def test_opaque_quads_cover_the_target_and_none_leaves_it(rects, density, format):
    frame, covered = frame_of(noise(format, (8, 6))), np.zeros((30, 40), bool)
    for (x, y, width, height), _, shading, _ in plan(
        [yk.Tile(frame, r) for r in rects], (40, 30), density=density
    ).quads:
        assert 0 <= x < x + width <= 40
        assert 0 <= y < y + height <= 30
        covered[y : y + height, x : x + width] |= not shading.blend
    assert covered.all()
