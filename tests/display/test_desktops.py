"""Other displays than the tests' own, each met by a fresh process."""

import subprocess

import pytest

from support import backends, needs, pictures, qt
from support.processes import python, run_python
from support.screen import Screen, wait_for
from support.wayland import NO_DISPLAY, Compositor
from support.windows import program, shows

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


@pytest.mark.parametrize("density", [1, 2])
def test_wayland(density):
    script = """
        import sys
        import numpy as np
        import yuvkit as yk
        from support import pictures
        from support.wayland import screenshot
        from support.windows import poll_until, shows

        density = int(sys.argv[1])
        for seed, (backend, _, upload) in enumerate(name.partition(":") for name in sys.argv[2:]):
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
    names = backends.NAMES if density == 1 else ["cpu"]
    with Compositor(density) as compositor:
        if missing := run_python(script, density, *names, env=compositor.env):
            needs.missing(missing)


@pytest.mark.parametrize("xwayland", [False, True], ids=["wayland", "xwayland"])
def test_under_a_compositor_a_window_that_cannot_be_seen_holds_up_nothing(xwayland):
    script = """
        import ctypes, sys, time
        import yuvkit as yk
        from support import pictures
        from support.wayland import screenshot
        from support.windows import poll_until, shows
        from yuvkit.backends.wgpu_backend.internals import lib
        from yuvkit.display.native import sdl

        def draw_a_few(window):
            "With a driver's own vsync this would never end, or go at one frame a second."
            start = time.perf_counter()
            for _ in range(8):
                assert window.draw(pictures.frame_of(other))
            assert time.perf_counter() - start >= 6 / 60

        other = pictures.noise("nv12", (8, 8))
        for seed, backend in enumerate(sys.argv[1:]):
            picture = pictures.noise("nv12", (37, 21), seed)
            try:
                window = yk.Window(backend=backend, fullscreen=True)
            except yk.BackendError as why:
                print("missing:", why)
                continue
            with window:
                assert window._presenter.supervisor._request.vsync is False
                if backend == "vulkan":
                    mode = window.backend._device._swap_chain._config.presentMode
                    assert mode == lib.WGPUPresentMode_Mailbox
                draw_a_few(window)
                with yk.Window(backend="cpu", fullscreen=True) as cover:
                    poll_until(cover, lambda: not screenshot().any())
                    draw_a_few(window)
                for visible in (False, True):
                    window.visible = visible
                    draw_a_few(window)
                window.submit(pictures.frame_of(picture))
                poll_until(window, lambda: shows(screenshot(), picture, backend))
                sdl.library().SDL_MinimizeWindow(ctypes.c_void_p(window._platform._window))
                draw_a_few(window)
    """
    names = [name for name in ("cpu", "vulkan", "gl") if name in backends.NAMES]
    with Compositor(xwayland=xwayland) as compositor:
        if missing := run_python(script, *names, env=compositor.env):
            needs.missing(missing)


@pytest.mark.parametrize("binding", ["Egl", "Glx"])
def test_opengl_draws_through_whichever_of_egl_and_glx_there_is(binding):
    script = """
        import subprocess, sys
        import numpy as np
        from PIL import ImageGrab
        import yuvkit as yk
        from support import pictures, qt
        from support.windows import poll_until, shows
        from yuvkit.qt import VideoWidget

        def on_screen(size, picture, backend):
            return shows(np.asarray(ImageGrab.grab((10, 20, 10 + size[0], 20 + size[1]))), picture, backend)

        def check(target, spin_until, resize):
            name = target.backend.name
            assert type(target.backend._ours.system).__name__ == sys.argv[1]
            for seed, size in enumerate([(74, 42), (99, 60)]):
                picture = pictures.noise("nv12", (37, 21), seed)
                resize(size)
                target.submit(pictures.frame_of(picture))
                spin_until(lambda: on_screen(size, picture, name))
            assert target.stats.recoveries == 0

        qt.application()
        for backend in sys.argv[2:]:
            with yk.Window(position=(10, 20), size=(9, 9), backend=backend) as window:
                check(window, lambda c: poll_until(window, c), lambda size: setattr(window, "size", size))
            with yk.Window("host", position=(10, 20), size=(9, 9), backend="cpu") as host:
                handle = int(subprocess.check_output(["xdotool", "search", "--name", "^host$"]))
                with yk.Window.attach(handle, backend=backend) as window:
                    check(window, lambda c: poll_until(window, c), lambda size: setattr(host, "size", size))
            widget = VideoWidget(backend=backend)
            widget.setGeometry(10, 20, 9, 9)
            widget.show()
            check(widget, qt.spin_until, lambda size: widget.resize(*size))
            widget.deleteLater()
            qt.spin_until(lambda: True)
    """
    names = [name for name in ("gles3", "gles2", "gl") if {name, f"{name}:planes"} & set(backends.NAMES)]
    for name in names:
        backends.open_renderer(name).close()
    screen = Screen((320, 240), glx=binding == "Glx")
    without_egl = {"__EGL_VENDOR_LIBRARY_FILENAMES": "absent.json"} if binding == "Glx" else {}
    try:
        qt.run_python(script, binding, *names, env=screen.env | without_egl)
    finally:
        screen.close()
