import threading

import numpy as np
import pytest

import yuvkit as yk
from support import pictures, walls
from support.walls import PICTURES
from support.windows import poll_until, shows


@pytest.fixture
def open_wall(screen, open_window):
    def open_wall(backend="cpu", **options):
        window = open_window(backend, walls.SIZE, (20, 30), **options)
        return walls.Wall(
            window,
            until=lambda condition: poll_until(window, condition),
            grab=lambda: screen.grab((20, 30, *window.size)),
            point_at=lambda x, y, *then: screen.xdotool("mousemove", 20 + x, 30 + y, *then),
            resize=lambda size: setattr(window, "size", size),
        )

    return open_wall


def test_a_cleared_tile_keeps_its_cell_and_can_be_hit(open_wall):
    walls.a_cleared_tile_keeps_its_cell_and_can_be_hit(open_wall())


def test_solo_follows_resizing_and_uploads_nothing_hidden(open_wall, backend):
    walls.solo_follows_resizing_and_uploads_nothing_hidden(open_wall(backend))


def test_the_mouse_zooms_pans_and_solos(open_wall):
    walls.the_mouse_zooms_pans_and_solos(open_wall(zoomable=True))


def test_the_mouse_changes_nothing_unless_zoomable(open_wall):
    wall, wheel = open_wall(), []
    wall.target.on("wheel", wheel.append)
    wall.fill()
    wall.point_at(20, 20, "click", "--repeat", 2, "--delay", 20, 1, "click", 4)
    wall.until(lambda: wheel)
    assert wall.target.solo is None and shows(wall.target.read_pixels()[:64, :96], PICTURES["a"])


def test_hidden_streams_cause_no_present_and_covered_ones_no_upload(open_wall):
    wall = open_wall()
    window, frame = wall.target, pictures.frame_of(PICTURES["a"])
    wall.fill()
    thread = threading.Thread(target=setattr, args=(window, "solo", "b"))
    thread.start()
    thread.join()
    wall.shows(b=(0, 0, *walls.SIZE))
    frames = window.stats.frames
    window.submit(frame, "c")
    window.poll()
    assert window.stats.frames == frames

    window.solo, window.layout = None, {"d": (0, 0, *walls.SIZE)}
    wall.shows(d=(0, 0, *walls.SIZE))
    uploads = window.stats.uploads
    window.submit(frame, "c")
    window.poll()
    assert window.stats.uploads == uploads


def test_a_solo_stream_that_goes_gives_the_others_back_until_it_returns(open_wall):
    wall = open_wall()
    wall.fill()
    wall.target.solo = "d"
    wall.target.remove("d")
    wall.shows(a=walls.CELLS["a"], c=walls.CELLS["c"])
    wall.target.submit(pictures.frame_of(PICTURES["d"]), "d")
    wall.shows(d=(0, 0, *walls.SIZE))


@pytest.mark.parametrize("zoomable", [False, True])
def test_drawn_tiles_go_by_index_and_solo_needs_none_of_the_callers_memory(open_wall, zoomable):
    window, arrays = open_wall(zoomable=zoomable).target, [np.full((4, 6), n, np.uint8) for n in (50, 200)]
    window.draw(arrays)
    arrays[1][:] = 0
    window.solo = window.hit((150, 60)).stream
    assert window.solo == 1 and (window.read_pixels()[..., :3] == 200).all()
    window.draw([arrays[1], arrays[0]])
    window.solo = None
    assert window.read_pixels()[64, [40, 150], 0].tolist() == [0, 50]


def test_mistakes_are_named(open_wall):
    window = open_wall().target
    with pytest.raises(yk.Error, match=r"position must be \(x, y\)"):
        window.hit(5)
    with pytest.raises(yk.Error, match="hashable"):
        window.solo = []
    with pytest.raises(yk.Error, match="zoomable must be True or False"):
        open_wall(zoomable="yes")


def test_a_draw_whose_effect_fails_leaves_the_last_picture(open_wall):
    wall = open_wall()
    wall.fill()
    effect = yk.Effect("void mainImage(out vec4 color, in vec2 at) { color = vec4(1.0); }")
    with pytest.raises(yk.EffectError):  # `cpu` runs none
        wall.target.draw(pictures.frame_of(PICTURES["a"]), view=yk.View(effect=effect))
    wall.shows(**walls.CELLS)


def test_a_borrowed_picture_outlives_the_move_to_a_back_end_for_an_effect_that_fails(open_wall):
    wall, borrowed = open_wall("auto"), yk.Frame.from_array(np.full((8, 8), 90, np.uint8))
    broken = yk.Effect("void mainImage(out vec4 color, in vec2 at) { color = unknown; }")
    wall.target.draw(borrowed, view=yk.View(fit="stretch", brightness=0.2))
    with pytest.raises(yk.EffectError, match="line 1"):
        wall.target.draw(borrowed, view=yk.View(effect=broken))
    wall.until(lambda: (wall.grab() == 90 + 51).all())
    wall.resize((100, 80))
    wall.until(lambda: wall.target.size == (100, 80) and (wall.grab() == 90 + 51).all())
