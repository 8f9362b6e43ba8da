"""What the X server holds, against the reference."""

import gc
import weakref

import numpy as np
import pytest

import yuvkit as yk
from support import pictures
from support.screen import wait_for
from support.windows import poll_until, shows
from yuvkit.display.native.x11 import X11
from yuvkit.errors import DeviceLostError

PICTURE = pictures.noise("nv12", (37, 21), seed=1)
OTHER = pictures.noise("nv12", (18, 30), seed=2, rotation=90)


def on_screen(screen, window):
    return screen.grab((*window.position, *window.pixel_size))


def wait_to_show(screen, window, picture, **view):
    poll_until(window, lambda: shows(on_screen(screen, window), picture, window.backend.name, **view))
    assert np.array_equal(window.read_pixels()[..., :3], on_screen(screen, window))


def lose_device_once(window, monkeypatch):
    def present(plan):
        raise DeviceLostError("injected")

    monkeypatch.setattr(window.backend, "present", present)


def test_the_picture_is_right_and_comes_back_after_any_damage(screen, open_window, backend, monkeypatch):
    window = open_window(backend)
    assert window.draw(pictures.frame_of(PICTURE, padding=5), view=yk.View(background=(9, 80, 200)))
    wait_to_show(screen, window, PICTURE, background=(9, 80, 200))
    assert (window.read_pixels()[..., 3] == 255).all()

    window.submit(pictures.frame_of(OTHER))
    wait_to_show(screen, window, OTHER)

    screen.xdotool("search", "--name", "^test$", "windowsize", 131, 90)
    poll_until(window, lambda: window.size == (131, 90))
    wait_to_show(screen, window, OTHER)

    with open_window(size=(50, 50), title="cover") as cover:
        poll_until(cover, lambda: not on_screen(screen, cover).any())
    wait_to_show(screen, window, OTHER)

    window.visible = False
    window.submit(pictures.frame_of(PICTURE))
    frames = window.stats.frames
    assert window.poll() and window.stats.frames == frames
    window.visible = True
    wait_to_show(screen, window, PICTURE)

    lose_device_once(window, monkeypatch)
    window.submit(pictures.frame_of(OTHER))
    wait_to_show(screen, window, OTHER)
    assert (window.stats.recoveries, window.size, window.position) == (1, (131, 90), (20, 30))


def test_borrowed_memory_is_never_read_after_draw_returns(screen, open_window, backend):
    memory = np.zeros((24, 32, 3), np.uint8)
    memory[:, :16], memory[:, 16:] = (200, 0, 0), (0, 0, 200)
    window = open_window(backend, size=(64, 64))
    window.draw(yk.Frame.from_array(memory, "rgb24"))
    drawn, alive = window.read_pixels(), weakref.ref(memory)
    memory[...] = (0, 255, 0)
    del memory
    gc.collect()
    assert alive() is None

    window.visible = False
    window.visible = True
    poll_until(window, lambda: np.array_equal(on_screen(screen, window), drawn[..., :3]))
    window.size = (160, 96)
    row = window.read_pixels()[2, :, :3]
    assert row[[8, 20, 140, 150]].tolist() == [[0, 0, 0], [200, 0, 0], [0, 0, 200], [0, 0, 0]]


def test_a_frame_drawn_while_hidden_shows_later_as_it_was_then(screen, open_window):
    window, frame = open_window(), pictures.frame_of(PICTURE).copy()
    borrowed = yk.Frame.from_planes(frame.planes, "nv12")
    window.visible = False
    assert window.draw(borrowed)
    frame.planes[0][...] = 0
    assert shows(window.read_pixels(), PICTURE)
    window.visible = True
    wait_to_show(screen, window, PICTURE)


def test_draw_reads_the_same_frame_afresh(open_window):
    window, memory = open_window(), np.zeros((2, 3), np.uint8)
    frame = yk.Frame.from_array(memory, "gray")
    for level in (10, 200):
        memory[...] = level
        window.draw(frame)
        assert (window.read_pixels()[..., :3] == level).all()


def test_frames_drawn_back_to_back_reach_the_screen_whole(screen, open_window):
    window, memory = open_window(size=(640, 360)), np.empty((360, 640), np.uint8)
    frame = yk.Frame.from_array(memory, "gray")
    for level in range(1, 61):
        memory[...] = level
        window.draw(frame)
        if level % 5 == 0:
            assert np.unique(on_screen(screen, window)[::20]).tolist() in ([level - 1], [level])
    window.submit(pictures.frame_of(PICTURE), "left")
    window.submit(None, "right")
    assert window.poll() and shows(on_screen(screen, window)[:, :320], PICTURE)


def test_a_server_that_refuses_shared_memory_still_gets_the_picture(screen, open_window, monkeypatch):
    monkeypatch.setattr(X11, "permits", lambda self, request: False)
    window = open_window()
    for picture, size in ((PICTURE, (96, 64)), (OTHER, (120, 80))):
        window.size = size
        window.draw(pictures.frame_of(picture))
        wait_to_show(screen, window, picture)


def test_of_draw_and_submit_the_later_one_shows(open_window):
    window = open_window()
    window.submit(pictures.frame_of(OTHER))
    window.draw(pictures.frame_of(PICTURE))
    assert window.poll() and shows(window.read_pixels(), PICTURE)
    window.submit(None, overlays=[])
    assert window.poll() and shows(window.read_pixels(), OTHER)


def test_tiles_and_overlays_are_one_present(screen, open_window):
    window = open_window(size=(120, 40))
    box = yk.Box((0, 0, 4, 4), fill="lime", color="lime", space="view")
    tiles = [pictures.frame_of(PICTURE), yk.Tile(pictures.frame_of(OTHER), overlays=[box])]
    window.draw(tiles, view=yk.View())
    assert window.stats.frames == 1
    pixels = window.read_pixels()[..., :3]
    wait_for(lambda: np.array_equal(on_screen(screen, window), pixels))
    assert shows(pixels[:, :60], PICTURE) and (pixels[:4, 60:64] == (0, 255, 0)).all()


def test_several_windows_on_different_back_ends_share_one_loop(screen, open_window, backend):
    first, second = open_window(backend), open_window(backend, position=(200, 30))
    third = open_window(position=(400, 30))
    first.submit(pictures.frame_of(PICTURE))
    second.submit(pictures.frame_of(OTHER))
    name = first.backend.name
    poll_until(third, lambda: shows(on_screen(screen, first), PICTURE, name))
    poll_until(third, lambda: shows(on_screen(screen, second), OTHER, name))
    first.close()
    second.draw(pictures.frame_of(PICTURE))
    wait_to_show(screen, second, PICTURE)


def test_a_window_that_another_program_destroys_closes_quietly(screen, open_window, backend):
    window, frame = open_window(backend), pictures.frame_of(PICTURE)
    window.draw(frame)
    screen.xdotool("search", "--name", "^test$", "windowclose")
    poll_until(window, lambda: not window.draw(frame))


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("测试 é [b]%s", "测试 é [b]%s"),
        ("a\x1b[31m\0\udcff", "a\ufffd[31m\ufffd\ufffd"),
        ("x" * 9999, "x" * 500),
    ],
    ids=["any script", "control codes", "long"],
)
def test_the_title_stays_text(screen, open_window, title, shown):
    window = open_window()
    number = screen.xdotool("search", "--name", "^test$")
    window.title = title
    poll_until(window, lambda: screen.xdotool("getwindowname", number) == shown)
    assert window.title == title


def test_size_and_position_can_be_set(screen, open_window):
    window = open_window()
    window.draw(pictures.frame_of(PICTURE))
    window.size, window.position = (150, 70), (300, 200)
    assert (window.size, window.position) == ((150, 70), (300, 200))
    poll_until(window, lambda: shows(screen.grab((300, 200, 150, 70)), PICTURE))


def test_a_closed_window_is_harmless(open_window):
    window, frame, closes = open_window(), pictures.frame_of(PICTURE), []
    window.on("close", closes.append)
    window.close()
    window.close()
    window.run()
    assert not any([window.draw(frame), window.submit(frame), window.poll(), window.visible])
    assert [event.type for event in closes] == ["close"]
    for use in (window.read_pixels, lambda: setattr(window, "title", "late")):
        with pytest.raises(yk.DisplayError, match="closed"):
            use()


@pytest.mark.parametrize(
    "wrong",
    [
        {"size": (0, 5)},
        {"size": (20000, 5)},
        {"title": (640, 360)},
        {"position": (1 << 40, 0)},
        {"fullscreen": "yes"},
        {"backend": "crayon"},
    ],
    ids=str,
)
def test_wrong_arguments_leave_no_window(screen, wrong):
    with pytest.raises(yk.Error):
        yk.Window(**{"title": "never", **wrong})
    assert not screen.xdotool("search", "--name", "^never$", check=False)


def test_a_wrong_draw_keeps_the_last_picture(screen, open_window):
    window = open_window()
    window.draw(pictures.frame_of(PICTURE))
    with pytest.raises(yk.Error, match="from_buffer"):
        window.draw(b"pixels")
    window.size = (120, 80)
    wait_to_show(screen, window, PICTURE)
