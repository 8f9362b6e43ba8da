"""The display server stops, or drops the program, at any moment. The program's cleanup must run."""

import random
import signal
import subprocess
import sys
import time

import pytest

from support import backends, needs
from support.processes import environment, python
from support.screen import Screen
from support.wayland import Compositor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stops X servers and Wayland compositors")

NAMES = list(dict.fromkeys(name.partition(":")[0] for name in backends.NAMES))

PROGRAM = """
    import itertools, sys, yuvkit as yk
    from support import pictures

    backend, activity = sys.argv[1:]
    frame, heard = pictures.frame_of(pictures.noise("nv12", (37, 21))), []
    try:
        with yk.Window("doomed", (74, 42), backend=backend) as window, yk.Window(backend="cpu", size=(9, 9)):
            window.on("close", heard.append)
            window.draw(frame)
            print("ready", flush=True)
            if activity == "waiting":
                window.run()
            for count in itertools.count():
                if not window.draw(frame):
                    break
                if activity == "resizing":
                    window.size = (60 + count % 30, 42)
                elif activity == "hiding":
                    window.visible = not window.visible
    except yk.DisplayError:
        pass
    except yk.BackendError as why:
        sys.exit(f"missing: {why}")
    assert window.closed and len(heard) == 1
    try:
        yk.Window(backend=backend)
    except yk.DisplayError as why:
        print(why)
"""


def assert_ends_well(env, backend, activity, stop):
    command = python(PROGRAM, backend, activity)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(env), **pipes) as process:
        try:
            if process.stdout.readline():
                time.sleep(random.Random(backend + activity).uniform(0.01, 0.1))
                stop()
            elif "missing: " in (errors := process.stderr.read()):
                needs.missing(errors)
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in errors, errors
    assert "can open no more windows" in output and "connection to the display server is lost" in errors


@pytest.fixture
def doomed():
    screen = Screen((320, 240))
    yield screen
    screen.close()


@pytest.mark.parametrize("activity", ["drawing", "resizing"])
@pytest.mark.parametrize("backend", NAMES)
def test_the_x_server_is_killed(doomed, backend, activity):
    assert_ends_well(doomed.env, backend, activity, doomed.server.kill)


@pytest.mark.parametrize("backend", ["gles3"] if "gles3" in NAMES else [])
def test_so_it_is_under_egl(backend):
    # Only between frames: Mesa's software EGL never returns from a swap in which the server goes.
    screen = Screen((320, 240), glx=False)
    try:
        assert_ends_well(screen.env, backend, "waiting", screen.server.kill)
    finally:
        screen.close()


@pytest.mark.parametrize("activity", ["waiting", "drawing"])
def test_the_x_server_drops_the_client(doomed, activity):
    def xkill():
        doomed.xdotool("search", "--name", "^doomed$", "windowkill")

    assert_ends_well(doomed.env, "cpu", activity, xkill)


def test_the_x_server_dies_while_sdl_waits_for_a_window_to_be_mapped():
    screen = Screen((320, 240), window_manager=True)

    def freeze_the_manager_and_kill_the_server():
        screen.manager.send_signal(signal.SIGSTOP)  # so that a request to map is never answered
        time.sleep(0.3)
        screen.server.kill()

    try:
        assert_ends_well(screen.env, "cpu", "hiding", freeze_the_manager_and_kill_the_server)
    finally:
        screen.close()


@pytest.mark.parametrize(
    ("backend", "activity"), [*((name, "resizing") for name in NAMES), ("cpu", "waiting"), ("cpu", "hiding")]
)
def test_the_wayland_compositor_is_killed(backend, activity):
    with Compositor() as compositor:
        assert_ends_well(compositor.env, backend, activity, compositor.process.kill)
