"""Windows of our own and of another toolkit, checked by what the desktop shows."""

import ctypes
import threading
from ctypes import byref, c_void_p, wintypes

import numpy as np
import pytest
from PIL import ImageGrab

import yuvkit as yk
from support.direct3d import FRAME, VIEW, is_picture
from support.screen import wait_for

pytestmark = pytest.mark.parametrize("backend", ["d3d11", "d3d9", "cpu"])

UNDER_WINE = hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
WM_APP, WM_KEYDOWN, WM_SYSCOMMAND, VK_ESCAPE, GUI_INMOVESIZE = 0x8000, 0x100, 0x112, 0x1B, 0x2
SC_SIZE, SC_MOVE, SC_CLOSE = 0xF000, 0xF010, 0xF060
user32 = ctypes.WinDLL("user32")
user32.CreateWindowExW.restype = user32.FindWindowW.restype = user32.WindowFromPoint.restype = c_void_p


def on_screen(x, y, width, height):
    return np.asarray(ImageGrab.grab((x, y, x + width, y + height)).convert("RGBA"))


def test_a_window_shows_the_picture_at_every_size_and_after_hiding(backend):
    with yk.Window(size=(96, 64), position=(200, 150), backend=backend) as window:
        for size in [(160, 64), (201, 151), (163, 33)]:
            window.size = size
            wait_for(lambda size=size: window.draw(FRAME, view=VIEW) and window.size == size)
            pixels = window.read_pixels()
            assert pixels.shape[:2] == (round(size[1] * window.density), round(size[0] * window.density))
            assert is_picture(pixels)
            rect = (*(round(n * window.density) for n in window.position), *pixels.shape[1::-1])
            wait_for(lambda rect=rect: window.draw(FRAME, view=VIEW) and is_picture(on_screen(*rect)))
        window.visible = False
        wait_for(lambda: window.poll() and not is_picture(on_screen(*rect)))
        window.visible = True
        wait_for(lambda: window.poll() and is_picture(on_screen(*rect)))
        assert window.stats.recoveries == 0


class Host:
    """Another program's window: a bare, white HWND with a message loop of its own."""

    def __init__(self):
        topmost, popup_visible_clip_children, white_and_clickable = 0x8, 0x92000000, 0x106
        style = ctypes.c_uint(popup_visible_clip_children | white_and_clickable)
        self.hwnd = c_void_p(
            user32.CreateWindowExW(topmost, "STATIC", "", style, 300, 200, 160, 80, *[None] * 4)
        )

    def messages(self):
        message, seen = wintypes.MSG(), []
        while user32.PeekMessageW(byref(message), None, 0, 0, 1):
            seen.append(message.message)
            user32.DispatchMessageW(byref(message))
        return seen

    def seen(self):
        self.messages()
        rect = wintypes.RECT()
        user32.GetWindowRect(self.hwnd, byref(rect))
        return on_screen(rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top)


@pytest.fixture
def host():
    host = Host()
    yield host
    user32.DestroyWindow(host.hwnd)


def test_attach_follows_an_hwnd_and_leaves_it_as_found(backend, host):
    with yk.Window.attach(host.hwnd, backend=backend) as window:
        for width, height in [(160, 80), (231, 121)]:
            user32.MoveWindow(host.hwnd, 300, 200, width, height, True)
            assert window.draw(FRAME, view=VIEW)
            pixels = window.read_pixels()
            assert pixels.shape == (height, width, 4)
            assert is_picture(pixels)
            # Wine 8 on Mesa's software driver shows no GPU drawing in any child window, ours or not.
            if backend == "cpu" or not UNDER_WINE:
                wait_for(lambda: window.draw(FRAME, view=VIEW) and is_picture(host.seen()))

        assert user32.WindowFromPoint(wintypes.POINT(350, 250)) == host.hwnd.value  # so it gets the mouse
        user32.PostMessageW(host.hwnd, WM_APP, None, None)
        window.poll(0.05)
        assert WM_APP in host.messages()
    wait_for(lambda: (host.seen() == 255).all())


def test_attach_stops_quietly_when_the_hwnd_goes(backend, host):
    window = yk.Window.attach(host.hwnd.value, backend=backend)
    assert window.draw(FRAME)
    user32.DestroyWindow(host.hwnd)
    assert not window.draw(FRAME)
    for bad in (host.hwnd, 0, -1, 2**70):
        with pytest.raises(yk.DisplayError, match="is not an HWND"):
            yk.Window.attach(bad, backend=backend)


@pytest.mark.parametrize("command", [SC_MOVE, SC_SIZE])
def test_drawing_goes_on_while_the_window_is_dragged(backend, command):
    def dragging():
        about = (ctypes.c_uint32 * 18)(72)  # GUITHREADINFO, whose second field is its flags
        assert user32.GetGUIThreadInfo(user32.GetWindowThreadProcessId(hwnd, None), about)
        return about[1] & GUI_INMOVESIZE

    with yk.Window("dragged", size=(160, 64), position=(200, 150), backend=backend) as window:
        hwnd = c_void_p(user32.FindWindowW(None, "dragged"))
        user32.PostMessageW(hwnd, WM_SYSCOMMAND, command, None)
        wait_for(lambda: window.poll() and dragging())
        for level in (40, 200):
            window.title = str(level)
            frame = np.full((2, 5), level, np.uint8)
            wait_for(
                lambda f=frame: window.draw(f) and (on_screen(230, 160, 20, 20)[..., :3] == f[0, 0]).all()
            )
        assert dragging()
        user32.PostMessageW(hwnd, WM_KEYDOWN, VK_ESCAPE, None)
        wait_for(lambda: not dragging())


def test_keys_and_the_close_button_reach_the_callers_thread(backend):
    with yk.Window("keys", size=(160, 64), backend=backend) as window:
        hwnd, heard = c_void_p(user32.FindWindowW(None, "keys")), []
        window.on("key", lambda event: heard.append((event.key, threading.current_thread())))
        for message in (WM_KEYDOWN, WM_KEYDOWN + 1):
            user32.PostMessageW(hwnd, message, VK_ESCAPE, 1 << 16 | 1)
        user32.PostMessageW(hwnd, WM_SYSCOMMAND, SC_CLOSE, None)
        window.run()
    assert heard == [("escape", threading.current_thread())] and not user32.IsWindow(hwnd)
