"""Other displays than the tests' own, each met by a fresh process."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import backends, needs, pictures
from support.processes import python, run_python
from support.screen import Screen, wait_for
from support.windows import program, shows

NO_DISPLAY = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
PICTURE = pictures.noise("i420", (37, 21))


@pytest.mark.parametrize(
    "variables",
    [{}, {"DISPLAY": "no-colon"}, {"SDL_VIDEODRIVER": "offscreen"}],
    ids=str,
)
def test_no_display_points_to_render(variables):
    command = python("import sys; from yuvkit.app.cli import main; sys.exit(main(['demo']))")
    env = {"SDL_KMSDRM_DEVICE_INDEX": "999", **NO_DISPLAY, **variables}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1
    assert "no display" in done.stderr and "yuvkit render" in done.stderr


def test_x11_density_comes_from_xft_dpi():
    script = """
        import ctypes, subprocess
        import numpy as np
        from PIL import ImageGrab
        import yuvkit as yk
        from support import pictures
        from support.windows import poll_until, shows

        xlib, resources = ctypes.CDLL("libX11.so.6"), b"Xft.antialias:\\t1\\nXft.dpi:\\t192\\n"
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(None))
        root, resource_manager, string = map(ctypes.c_ulong, (xlib.XDefaultRootWindow(display), 23, 31))
        xlib.XChangeProperty(display, root, resource_manager, string, 8, 0, resources, len(resources))
        xlib.XSync(display, 0)

        picture, clicks = pictures.noise("i420", (37, 21)), []
        window = yk.Window(size=(74, 42), position=(10, 20), backend="cpu")
        window.draw(pictures.frame_of(picture))
        assert (window.size, window.pixel_size, window.density) == ((74, 42), (148, 84), 2)
        assert shows(np.asarray(ImageGrab.grab((20, 40, 168, 124))), picture)
        window.draw(pictures.frame_of(picture), overlays=[yk.Box((5, 5, 5, 5), fill="lime", space="view")])
        assert (window.read_pixels()[10:20, 10:20] == (0, 255, 0, 255)).all()
        window.on("mouse", clicks.append)
        subprocess.run(["xdotool", "mousemove", "60", "60"], check=True)
        poll_until(window, lambda: clicks)
        assert (clicks[-1].position, clicks[-1].picture_position) == ((20, 10), (10.125, 5.125))
    """
    screen = Screen((320, 240))
    try:
        run_python(script, env=screen.env)
    finally:
        screen.close()


def test_under_a_window_manager(managed_screen):
    script = """
        import yuvkit as yk
        from support import pictures

        window = yk.Window("managed", (200, 100))
        window.submit(pictures.frame_of(pictures.noise("i420", (37, 21))))
        window.on("text", lambda event: setattr(window, "fullscreen", not window.fullscreen))
        window.on("close", lambda event: print("closed"))
        window.run()
    """
    with program(managed_screen, python(script), "^managed$") as running:
        running.wait_until(lambda pixels: shows(pixels, PICTURE))
        running.press("f")
        wait_for(lambda: shows(managed_screen.grab(), PICTURE))
        running.press("f")
        wait_for(lambda: running.rect[2:] == (200, 100))
        window = running.window
        managed_screen.xdotool("windowminimize", "--sync", window, "windowactivate", "--sync", window)
        wait_for(lambda: shows(running.grab(), PICTURE))
        running.press("alt+F4")
        assert running.finish() == "closed\n"


@pytest.fixture(params=[1, 2], ids=["density 1", "density 2"])
def weston(request):
    """The environment of a headless compositor of 320x200 logical pixels, and its density."""
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        env = {**NO_DISPLAY, "XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "test"}
        command = [needs.program("weston"), "--backend=headless-backend.so", "--use-pixman", "--socket=test"]
        command += ["--debug", "--width=320", "--height=200", f"--scale={request.param}", "--idle-time=0"]
        command += [f"--config={folder}/weston.ini"]
        Path(folder, "weston.ini").write_text(
            "[shell]\npanel-position=none\nstartup-animation=none\nclose-animation=none\n[input-method]\npath=\n"
        )
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as compositor:
            try:
                wait_for(lambda: os.path.exists(f"{folder}/test"))
                yield env, request.param
            finally:
                compositor.terminate()


def test_wayland(weston, tmp_path):
    script = """
        import glob, os, subprocess, sys
        import numpy as np
        from PIL import Image
        import yuvkit as yk
        from support import pictures
        from support.windows import poll_until, shows

        def screenshot():
            subprocess.run(["weston-screenshooter"], check=True)
            (path,) = glob.glob("wayland-screenshot*.png")
            pixels = np.asarray(Image.open(path).convert("RGB"))
            os.remove(path)
            return pixels

        os.chdir(sys.argv[1])
        density = int(sys.argv[2])
        for seed, (backend, _, upload) in enumerate(name.partition(":") for name in sys.argv[3:]):
            picture = pictures.noise("nv12", (37, 21), seed)
            try:
                window = yk.Window("测试" * 3000, (100, 100), backend=backend, upload=upload or None)
            except yk.BackendError as why:
                print("missing:", why)
                continue
            with window:
                window.draw(pictures.frame_of(picture))
                window.fullscreen = True
                poll_until(window, lambda: (window.size, window.density) == ((320, 200), density))
                window.submit(pictures.frame_of(picture), "left")
                for other in range(3):  # half of the window changes, in one buffer after another
                    window.submit(pictures.frame_of(pictures.noise("nv12", (8, 8), other)), "right")
                    window.poll()
                assert shows(window.read_pixels()[:, : 160 * density], picture, backend)
                poll_until(window, lambda: np.array_equal(screenshot(), window.read_pixels()[..., :3]))
    """
    env, density = weston
    names = backends.NAMES if density == 1 else ["cpu"]
    if missing := run_python(script, tmp_path, density, *names, env=env):
        needs.missing(missing)
