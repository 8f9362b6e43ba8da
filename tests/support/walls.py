"""What `Window` and `VideoWidget` must do alike as a wall of streams. The suites of both run these."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import yuvkit as yk
from support import pictures
from support.windows import shows

SIZE = (192, 128)
PICTURES = {name: pictures.noise("nv12", (48, 32), seed=seed) for seed, name in enumerate("abcd")}
CELLS = {"a": (0, 0, 96, 64), "b": (96, 0, 96, 64), "c": (0, 64, 96, 64), "d": (96, 64, 96, 64)}


class Wall(NamedTuple):
    target: Any  # a window or a widget of `SIZE`, on screen
    until: Callable  # handles events until a condition holds
    grab: Callable  # its pixels, as the X server holds them
    point_at: Callable  # x, y, and further xdotool commands
    resize: Callable

    def fill(self):
        for name, picture in PICTURES.items():
            self.target.submit(pictures.frame_of(picture), name, view=yk.View())
        self.shows(**CELLS)

    def shows(self, view=None, **rects):
        def cell_is_right(pixels, name, x, y, width, height):
            cell, backend = pixels[y : y + height, x : x + width], self.target.backend.name
            return cell.shape[:2] == (height, width) and shows(cell, PICTURES[name], backend, **view or {})

        self.until(lambda: all(cell_is_right(self.grab(), name, *rect) for name, rect in rects.items()))


def a_cleared_tile_keeps_its_cell_and_can_be_hit(wall):
    wall.fill()
    assert wall.target.hit((100, 71)) == ("d", 3, CELLS["d"], (2.25, 3.75))
    assert wall.target.hit((192, 5)) is None
    wall.target.submit(None, "b", overlays=[yk.Text("CAM")])
    wall.target.clear("b")
    wall.until(lambda: not wall.grab()[:64, 96:].any())
    wall.shows(a=CELLS["a"], c=CELLS["c"], d=CELLS["d"])
    assert wall.target.hit((100, 5)) == ("b", 1, CELLS["b"], None)
    wall.fill()


def solo_follows_resizing_and_uploads_nothing_hidden(wall):
    target = wall.target
    wall.fill()
    target.solo = target.hit((10, 100)).stream
    wall.shows(c=(0, 0, *SIZE))
    wall.resize((144, 96))
    wall.shows(c=(0, 0, 144, 96))
    assert target.hit((140, 2)) == ("c", 2, (0, 0, 144, 96), (140.5 / 3, 2.5 / 3))

    uploads = target.stats.uploads
    for name in "abd":
        target.submit(pictures.frame_of(PICTURES["a"]), name)
    target.submit(pictures.frame_of(PICTURES["d"]), "c")
    wall.shows(d=(0, 0, 144, 96))
    assert target.stats.uploads == uploads + 1
    target.solo = None
    wall.shows(a=(72, 48, 72, 48), d=(0, 48, 72, 48))  # hidden streams kept their newest frames


def the_mouse_zooms_pans_and_solos(wall):
    target = wall.target
    wall.fill()
    before = target.hit((120, 16)).picture_position
    wall.point_at(120, 16, "click", "--repeat", 4, "--delay", 1, 4)  # four notches double the size
    wall.shows({"zoom": 2, "pan": (0.375, 0.375)}, b=CELLS["b"])
    wall.shows(a=CELLS["a"], d=CELLS["d"])
    assert np.allclose(target.hit((120, 16)).picture_position, before, atol=0.25)

    # The drag stays with its tile when the pointer leaves it, and the picture's edge stops at the tile's.
    wall.point_at(120, 16, "mousedown", 1, "mousemove_relative", "--", -48, 40, "mouseup", 1)
    target.submit(pictures.frame_of(PICTURES["b"]), "b")
    wall.shows({"zoom": 2, "pan": (0.625, 0.25)}, b=CELLS["b"])
    wall.point_at(150, 50, "click", "--repeat", 6, "--delay", 1, 5)
    wall.shows(**CELLS)

    for solo, rects in (("c", {"c": (0, 0, *SIZE)}), (None, CELLS)):
        wall.point_at(20, 70 if solo else 120, "click", "--repeat", 2, "--delay", 20, 1)
        wall.shows(**rects)
        assert target.solo == solo
