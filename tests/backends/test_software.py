"""What the `cpu` and `numpy` back ends repaint and show, on a surface in memory."""

import numpy as np
import pytest

import yuvkit as yk
from support.pictures import frame_of, noise
from yuvkit.backends import registry
from yuvkit.backends.interface import Request, Stats
from yuvkit.scene.plan import plan

SIZE = (128, 96)
WHOLE = (0, 0, *SIZE)
FRAMES = [frame_of(noise("nv12", (32, 24), seed)) for seed in range(6)]


class MemorySurface:
    def __init__(self):
        self.memory = np.zeros((SIZE[1], SIZE[0], 4), np.uint8)
        self.screen = self.memory.copy()
        self.intact = False
        self.shown = self.fault = None

    def open_pixels(self):
        return self

    def acquire(self, size):
        return self.memory, self.intact

    def show(self, areas):
        if self.fault:
            raise self.fault
        self.shown, self.intact = areas, True
        for x, y, width, height in areas:
            self.screen[y : y + height, x : x + width] = self.memory[y : y + height, x : x + width]

    def close(self):
        pass


class Wall:
    def __init__(self, name):
        self.surface, self.stats = MemorySurface(), Stats()
        self.backend = registry.start(Request(name, self.stats, self.surface))

    def present(self, *versions, overlays=()):
        """Each of four tiles shows the frame of that number."""
        tiles = [FRAMES[version] for version in versions]
        self.plan = plan(tiles, SIZE, overlays=overlays, keys=list(enumerate(versions)))
        self.backend.present(self.plan)

    def is_right(self):
        return np.array_equal(self.surface.screen[..., [2, 1, 0, 3]], self.backend.render(self.plan))


@pytest.fixture(params=["cpu", "numpy"])
def wall(request):
    wall = Wall(request.param)
    wall.present(0, 1, 2, 3)
    assert wall.surface.shown == [WHOLE]
    return wall


def test_only_a_tile_with_a_new_frame_is_painted_and_shown(wall):
    wall.surface.memory[0, 0] = marker = (1, 2, 3, 4)
    wall.present(0, 1, 2, 4)
    assert wall.surface.shown == [(64, 48, 64, 48)]
    assert tuple(wall.surface.memory[0, 0]) == marker
    assert wall.stats.uploads == 5
    assert wall.is_right()


def test_a_translucent_overlay_is_blended_once_wherever_it_moves(wall):
    for x, last in [(10, 3), (10, 4), (50, 4), (53, 5)]:
        wall.present(0, 1, 2, last, overlays=[yk.Box((x, 30, 40, 40), fill=True, opacity=0.5, space="view")])
        assert wall.surface.shown != [WHOLE]
        assert wall.is_right()


def test_the_same_plan_is_shown_whole_without_painting(wall):
    wall.surface.memory[...] = 7
    wall.present(0, 1, 2, 3)
    assert (wall.surface.screen == 7).all()
    assert wall.stats.uploads == 4


def test_a_surface_that_lost_its_picture_is_painted_whole(wall):
    wall.surface.memory[...] = wall.surface.screen[...] = 0
    wall.surface.intact = False
    wall.present(0, 1, 2, 4)
    assert wall.is_right()


def test_an_interrupted_frame_is_not_built_upon(wall):
    wall.surface.fault = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        wall.present(5, 1, 2, 3)
    wall.surface.fault = None
    wall.present(5, 1, 2, 4)
    assert wall.is_right()


def test_a_frame_without_a_version_is_read_every_time(wall):
    data = bytearray(16)
    wall.plan = plan(yk.Frame.from_buffer(data, "gray", (4, 4)), SIZE)
    for level in (10, 200):
        data[:] = bytes([level]) * 16
        wall.backend.present(wall.plan)
        assert tuple(wall.surface.screen[48, 64]) == (level, level, level, 255)
    assert wall.stats.uploads == 6
