"""Tk, as the host, runs in a process of its own: an X error would end it."""

import sys

import pytest

import yuvkit as yk
from support import needs
from support.backends import open_renderer
from support.processes import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="drives an X server")

HOST = """
    import subprocess, sys, tkinter as tk
    import numpy as np
    from PIL import ImageGrab
    import yuvkit as yk
    from support import backends, pictures
    from support.screen import wait_for
    from support.windows import shows

    picture = pictures.noise("i420", (37, 21))
    root = tk.Tk()
    root.geometry("200x150+50+60")
    heard = []
    root.bind("<Key>", lambda event: heard.append(event.keysym))

    def until(condition):
        wait_for(lambda: (root.update(), window.poll(), condition())[2])

    def on_screen():
        x, y = area.winfo_rootx(), area.winfo_rooty()
        return np.asarray(ImageGrab.grab((x, y, x + area.winfo_width(), y + area.winfo_height())))

    for backend, _, upload in (name.partition(":") for name in backends.NAMES):
        area = tk.Frame(root, background="white")
        area.place(x=10, y=20, width=120, height=80)
        area.bind("<Button-1>", lambda event: heard.append((event.x, event.y)))
        root.update()
        root.focus_force()
        try:
            window = yk.Window.attach(area.winfo_id(), backend=backend, upload=upload or None, vsync=False)
        except yk.BackendError as why:
            print("missing:", why)
            area.destroy()
            continue
        window.on("mouse", sys.exit)
        window.on("key", sys.exit)
        window.submit(pictures.frame_of(picture))
        until(lambda: shows(on_screen(), picture, backend))

        area.place(width=151, height=101)
        until(lambda: window.pixel_size == (151, 101) and shows(on_screen(), picture, backend))
        area.place_forget()
        until(lambda: not window.visible)
        area.place(x=10, y=20, width=90, height=90)
        until(lambda: window.pixel_size == (90, 90) and shows(on_screen(), picture, backend))

        heard.clear()
        subprocess.run(["xdotool", "mousemove", "65", "87", "click", "1", "key", "k"], check=True)
        until(lambda: heard == [(5, 7), "k"])

        if backend == "numpy":  # closing gives the host its area back
            window.close()
            until(lambda: (on_screen() == 255).all())
        area.destroy()
        until(lambda: not window.draw(pictures.frame_of(picture)))
    root.destroy()
"""


def test_it_draws_in_tk_follows_it_leaves_it_its_input_and_stops_with_it(screen):
    needs.module("tkinter")
    if missing := run_python(HOST, env=screen.env):
        needs.missing(missing)


@pytest.mark.parametrize("backend", ["cpu", "vulkan"])
def test_a_host_that_is_killed_in_mid_frame_is_a_quiet_stop(screen, backend):
    open_renderer(backend).close()
    program = """
        import subprocess, sys, threading
        import yuvkit as yk
        host = "import tkinter as tk; root = tk.Tk(); root.update(); "
        host += "print(root.winfo_id(), flush=True); root.mainloop()"
        frame = yk.Frame.from_buffer(bytes(24), "nv12", (4, 4))
        for delay in (0.01, 0.02, 0.03, 0.05):
            with subprocess.Popen([sys.executable, "-c", host], stdout=subprocess.PIPE) as process:
                window = yk.Window.attach(int(process.stdout.readline()), backend=sys.argv[1], vsync=False)
                assert window.draw(frame)
                threading.Timer(delay, process.kill).start()
                while window.draw(frame):
                    pass
        print(window.closed)
    """
    assert run_python(program, backend, env=screen.env).strip() == "True"


@pytest.mark.parametrize("handle", [0, -1, 0x7654321, 1 << 70, "0x1200004", None])
def test_a_bad_handle_is_a_clear_error(screen, handle):
    with pytest.raises(yk.Error, match=r"not an X11 window|whole number"):
        yk.Window.attach(handle, backend="cpu")


def test_the_host_decides_size_and_title(screen, open_window):
    open_window(title="host")
    with yk.Window.attach(int(screen.xdotool("search", "--name", "^host$")), backend="cpu") as window:
        assert window.size == (96, 64)
        with pytest.raises(yk.DisplayError, match="host"):
            window.size = (10, 10)
