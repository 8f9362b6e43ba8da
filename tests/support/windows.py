"""Windows under test: in this process, and in programs that are driven through the X server."""

import contextlib
import os
import subprocess

import pytest

import yuvkit as yk
from support import backends, needs, reference
from support.processes import environment
from support.screen import Screen, wait_for


def open_window(name, *arguments, opener=yk.Window, **options):
    """`name` is one of `backends.NAMES`."""
    backend, _, upload = name.partition(":")
    try:
        return opener(*arguments, backend=backend, upload=upload or None, vsync=False, **options)
    except yk.BackendError as why:
        return needs.missing(str(why))


def poll_until(window, condition):
    return wait_for(lambda: (window.poll(), condition())[1])


def shows(pixels, picture, backend="cpu", filter="bilinear", **view):
    """Whether these pixels are the reference's drawing of `picture` at their size."""
    errors = reference.errors(pixels, picture, pixels.shape[1::-1], filter=filter, **view)
    try:
        backends.assert_within_tolerance(errors, backend, filter)
    except AssertionError:
        return False
    return True


class Program:
    """A program's window, found by a pattern in its title. With no process, the program is this one."""

    def __init__(self, screen, process, title):
        self.screen, self.process, self._title = screen, process, title

    @property
    def window(self):
        def search():
            assert self.process is None or self.process.poll() is None, self.process.stdout.read()
            return self.screen.xdotool("search", "--onlyvisible", "--name", self._title, check=False)

        return wait_for(search).split()[0]

    @property
    def rect(self):
        # xdotool counts a window manager's frame twice.
        command = [needs.program("xwininfo"), "-id", self.window]
        lines = subprocess.run(
            command, env=self.screen.env, capture_output=True, text=True, check=True
        ).stdout
        found = dict(line.strip().split(": ", 1) for line in lines.splitlines() if ": " in line)
        names = ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
        return tuple(int(found[name]) for name in names)

    def grab(self):
        return self.screen.grab(self.rect)

    def wait_until(self, condition):
        """Until `condition` holds for the window's pixels."""
        rect, judged = self.rect, set()

        def newly_true():
            pixels = self.screen.grab(rect)
            fresh = (digest := hash(pixels.tobytes())) not in judged
            judged.add(digest)
            return fresh and condition(pixels)

        wait_for(newly_true)

    def press(self, *keys):
        self.screen.xdotool("windowfocus", "--sync", self.window, "key", *keys)

    def point_at(self, x, y, *then):
        left, top = self.rect[:2]
        self.screen.xdotool("mousemove", left + x, top + y, *then)

    def cpu_seconds(self):
        with open(f"/proc/{self.process.pid}/stat") as status:
            user, system = status.read().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def context_switches(self):
        """How often its main thread has gone to sleep, which unlike CPU time does not depend on the load."""
        with open(f"/proc/{self.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("voluntary"))

    def finish(self, status=0):
        """What it printed on both streams, once it has ended by itself with this status."""
        self.process.wait(60)
        output = self.process.stdout.read().decode()
        assert self.process.returncode == status and "Traceback" not in output, output
        return output


@contextlib.contextmanager
def program(screen, command, title, **how):
    env = environment(screen.env, YUVKIT_BACKEND="cpu")
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **how
    ) as process:
        try:
            yield Program(screen, process, title)
        finally:
            process.kill()


@pytest.fixture
def managed_screen():
    """An X server with a window manager, for other processes' windows."""
    screen = Screen((400, 300), window_manager=True)
    yield screen
    screen.close()
