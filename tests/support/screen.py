"""A private X server for window tests, with screenshots of it and input into it."""

import os
import subprocess
import time

import numpy as np
from PIL import ImageGrab

from support import needs


class Screen:
    """Xvfb, with no window manager unless one is asked for: windows then stay where they are put."""

    def __init__(self, size=(1280, 800), window_manager=False, glx=True):
        reader, writer = os.pipe()
        command = [needs.program("Xvfb"), "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"]
        command += [
            "-nocursor",
            "-screen",
            "0",
            "{}x{}x24".format(*size),
            "+extension" if glx else "-extension",
            "GLX",
        ]
        self.server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
        self.manager = None
        os.close(writer)
        with os.fdopen(reader) as number:
            self.name = f":{int(number.readline())}"
        if window_manager:
            self.manager = subprocess.Popen(
                [needs.program("openbox")], env=self.env, stderr=subprocess.DEVNULL
            )
            wait_for(lambda: self.xdotool("get_num_desktops", check=False))

    @property
    def env(self):
        """The environment for a program that is to appear here."""
        return {**{k: v for k, v in os.environ.items() if k != "WAYLAND_DISPLAY"}, "DISPLAY": self.name}

    def grab(self, rect=None):
        """RGB pixels as the server holds them, of the screen or of (x, y, width, height)."""
        box = rect and (rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3])
        return np.asarray(ImageGrab.grab(box, xdisplay=self.name).convert("RGB"))

    def xdotool(self, *arguments, check=True):
        command = [needs.program("xdotool"), *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=check, timeout=60)
        return done.stdout.strip()

    def close(self):
        if self.manager:
            self.manager.kill()
            self.manager.wait()
        self.server.terminate()
        self.server.wait()


def wait_for(condition, timeout=60):
    """The first true result of `condition`. The timeout only ends a failure, so it is generous."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {timeout} s"
        time.sleep(0.03)
    return result
