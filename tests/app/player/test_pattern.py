import numpy as np

import yuvkit as yk
from yuvkit.app.player.pattern import DemoPattern


def test_the_bars_have_bt709s_codes_for_75_percent():
    frame = DemoPattern()[0]
    y, u, v = (frame.component(name) for name in "yuv")
    codes = [(y[200, x], u[100, x // 2], v[100, x // 2]) for x in range(128, 752, 96)]
    white, yellow, cyan, green = (180, 128, 128), (168, 44, 136), (145, 147, 44), (133, 63, 52)
    assert codes == [white, yellow, cyan, green, (63, 193, 204), (51, 109, 212), (28, 212, 120)]


def test_it_moves_and_its_frames_stay_valid():
    pattern = DemoPattern()
    first = pattern[0]
    pixels = yk.to_rgb(first)
    assert all((yk.to_rgb(pattern[index]) != pixels).any() for index in (1, 2, len(pattern) - 1))
    assert np.array_equal(yk.to_rgb(first), pixels)
