"""A private Wayland compositor for window tests, with screenshots of it."""

import glob
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from support import needs
from support.screen import wait_for

NO_DISPLAY = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
_SETTINGS = (
    "[shell]\npanel-position=none\nstartup-animation=none\nclose-animation=none\n[input-method]\npath=\n"
)


class Compositor:
    """Headless Weston, of 320x200 logical pixels. `env` is for a program that is to appear there."""

    def __init__(self, density=1, xwayland=False):
        self._folder = tempfile.TemporaryDirectory()  # a socket's path must be short
        folder = Path(self._folder.name)
        self.env = {**NO_DISPLAY, "XDG_RUNTIME_DIR": str(folder), "WAYLAND_DISPLAY": "test"}
        (folder / "weston.ini").write_text(_SETTINGS)
        command = [needs.program("weston"), "--backend=headless-backend.so", "--use-pixman", "--socket=test"]
        command += ["--debug", "--width=320", "--height=200", f"--scale={density}", "--idle-time=0"]
        command += [f"--config={folder}/weston.ini", f"--log={folder}/log"]
        if xwayland:
            needs.program("Xwayland")
            os.makedirs("/tmp/.X11-unix", exist_ok=True)
            command.append("--xwayland")
        self.process = subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL)
        wait_for((folder / "test").exists)
        if xwayland:
            found = wait_for(lambda: re.search(r"listening on display (:\d+)", (folder / "log").read_text()))
            self.env["DISPLAY"] = found[1]

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.wait()
        self._folder.cleanup()


def screenshot():
    """For a program that runs under a `Compositor`."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["weston-screenshooter"], check=True, cwd=folder)
        (path,) = glob.glob(f"{folder}/wayland-screenshot*.png")
        return np.asarray(Image.open(path).convert("RGB"))
