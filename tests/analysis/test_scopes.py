import numpy as np
import pytest

from support import pictures
from yuvkit.analysis import scopes


def test_a_histogram_counts_every_visible_code_at_its_depth():
    picture = pictures.noise("p010", (12, 8), crop=(2, 2, 8, 4), rotation=90)
    counts = scopes.histogram(pictures.frame_of(picture, padding=6))
    for name, visible in (("y", np.s_[2:6, 2:10]), ("v", np.s_[1:3, 1:5])):
        assert np.repeat(np.arange(1024), counts[name]).tolist() == sorted(picture.codes[name][visible].flat)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_ramp_is_a_diagonal_on_the_waveform(mirror):
    picture = pictures.flat("gray10le", (1024, 3), {"mirror": mirror}, y=0)
    picture.codes["y"][:] = np.arange(1024)
    diagonal = 12 * np.eye(256, dtype=int)
    assert np.array_equal(scopes.waveform(pictures.frame_of(picture), "y"), diagonal[:: 1 if mirror else -1])


@pytest.mark.parametrize(
    ("picture", "u", "v"),
    [
        (pictures.flat("p010", (4, 4), y=300, u=360, v=960), 90, 240),
        (pictures.flat("bgr24", (2, 2), r=255, g=0, b=0), 85, 255),  # JPEG's red
        (pictures.flat("gray", (2, 2), y=200), 128, 128),
    ],
)
def test_a_flat_color_is_one_point_on_the_vectorscope(picture, u, v):
    counts = scopes.vectorscope(pictures.frame_of(picture))
    assert counts[255 - v, u] == counts.sum() == 4


@pytest.mark.parametrize(
    ("matrix", "red", "yellow"), [("bt601", (100, 212), (44, 142)), ("bt709", (109, 212), (44, 136))]
)
def test_the_targets_are_the_standard_bars(matrix, red, yellow):
    targets = scopes.bar_targets(pictures.frame_of(pictures.noise("i420", (2, 2), matrix=matrix)))
    assert targets["R"] == pytest.approx(red, abs=0.5)
    assert targets["Y"] == pytest.approx(yellow, abs=0.5)
