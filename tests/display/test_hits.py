import numpy as np
import pytest

import yuvkit as yk
from yuvkit.display.wall import Hit, TileLayout

FRAME = yk.Frame.from_array(np.arange(200, dtype=np.uint8).reshape(10, 20), "gray")


@pytest.mark.parametrize("options", [{}, {"rotation": 90}, {"mirror": True, "crop": (3, 1, 10, 8)}])
@pytest.mark.parametrize("view", [{}, {"fit": "cover"}, {"zoom": 2, "pan": (0.3, 0.6)}])
def test_it_names_the_pixel_that_is_drawn_there(options, view):
    tiles, view = [yk.Tile(FRAME.replace(**options))], yk.View(filter="nearest", background="red", **view)
    with yk.Renderer("cpu") as renderer:
        drawn, picture = renderer.render(tiles, (80, 40), view=view), yk.to_rgb(tiles[0].frame)
    for y, x in np.ndindex(40, 80):
        if (x + y) % 7 == 0:
            at = TileLayout(tiles, [0], view, (80, 40), 1).hit((x, y)).picture_position
            expected = (255, 0, 0) if at is None else picture[int(at[1]), int(at[0])]
            assert tuple(drawn[y, x, :3]) == tuple(expected)


def test_the_topmost_tile_is_hit_in_logical_pixels():
    tiles = [yk.Tile(FRAME), yk.Tile(None), yk.Tile(FRAME, (5, 5, 10, 5))]
    layout = TileLayout(tiles, "abc", None, (80, 20), 2)
    assert [layout.hit(at) for at in [(1, 2), (30, 2), (6, 6), (40, 0), (-1, 0)]] == [
        Hit("a", 0, (0, 0, 20, 10), (1.25, 2.25)),
        Hit("b", 1, (20, 0, 20, 10), None),
        Hit("c", 2, (5, 5, 10, 5), (2.5, 2.5)),
        None,
        None,
    ]
