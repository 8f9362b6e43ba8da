import pytest

import yuvkit as yk
from support import pictures
from support.windows import poll_until

FRAME = pictures.frame_of(pictures.noise("i420", (20, 10)))


@pytest.fixture
def window(screen, open_window):
    window = open_window(size=(200, 100), position=(100, 50))
    screen.xdotool("mousemove", 0, 0, "search", "--name", "^test$", "windowfocus", "--sync")
    window.poll()
    return window


def listen(window, type):
    events = []
    window.on(type, events.append)
    return events


def test_keys_are_reported_and_none_is_bound(screen, window):
    keys = listen(window, "key")
    screen.xdotool("key", "Escape", "q", "Return", "Prior", "ctrl+Left", "space")
    poll_until(window, lambda: len(keys) == 7)
    assert [event.key for event in keys] == ["escape", "q", "enter", "pageup", "left ctrl", "left", "space"]
    assert [set(event.modifiers) for event in keys[-2:]] == [{"ctrl"}, set()]
    assert not window.closed


def test_text(screen, window):
    typed = listen(window, "text")
    screen.xdotool("type", "Hi!")
    poll_until(window, lambda: "".join(event.text for event in typed) == "Hi!")


def test_the_mouse_knows_its_tile_stream_and_picture_position(screen, window):
    mouse, wheel = listen(window, "mouse"), listen(window, "wheel")
    window.submit(FRAME, "left")
    window.submit(FRAME, "right")
    window.poll()
    screen.xdotool("mousemove", 252, 87, "mousedown", 3, "mousemove", 110, 55, "mouseup", 3, "click", 4)
    poll_until(window, lambda: wheel)
    press, drag, release = mouse[-3:]
    assert (press.action, press.button, press.position) == ("press", "right", (152, 37))
    assert (press.tile, press.stream, press.picture_position) == (1, "right", (10.5, 2.5))
    assert (drag.action, drag.button, release.action) == ("move", "right", "release")
    assert (wheel[0].delta, wheel[0].tile, wheel[0].picture_position) == ((0, 1), 0, None)


def test_resize_and_disconnecting(window):
    sizes = []
    disconnect = window.on("Resize", lambda event: sizes.append(event.size))
    window.size = (90, 70)
    window.poll()
    disconnect()
    window.size = (80, 60)
    window.poll()
    assert sizes == [(90, 70)]


def test_a_callbacks_error_comes_out_and_loses_no_later_event(screen, window):
    keys = listen(window, "key")
    window.on("key", lambda event: 1 / (event.key != "a"))
    screen.xdotool("key", "a", "b")
    with pytest.raises(ZeroDivisionError):
        window.run()
    poll_until(window, lambda: [event.key for event in keys] == ["a", "b"])


def test_a_callback_may_draw_and_close(screen, window):
    order = []

    def on_key(event):
        window.draw(FRAME)
        order.append(event.key)
        if event.key == "c":
            window.close()

    window.on("key", on_key)
    window.on("close", lambda event: order.append("closed"))
    screen.xdotool("key", "a", "b", "c", "d")
    window.run()
    assert order == ["a", "b", "c", "closed"]


def test_wrong_arguments(window):
    with pytest.raises(yk.Error, match="key, text, mouse, wheel, resize, close"):
        window.on("click", print)
    with pytest.raises(yk.Error, match="callback"):
        window.on("key", None)
