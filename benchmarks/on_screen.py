"""Measuring in a process of its own, on an X server of its own: Xlib ends a process whose server goes."""

import json
import subprocess
import sys
from typing import Any

from benchmarks.results import CannotRunError, WrongPictureError
from support.needs import ROOT
from support.screen import Screen


def on_screen(module: str, size: tuple[int, int], *arguments: str) -> Any:
    """Runs the module as a program, and gives the JSON that it prints."""
    if sys.platform != "linux":
        raise CannotRunError("it needs Linux and Xvfb")
    screen = Screen(size)
    try:
        command = [sys.executable, "-m", module, *arguments]
        done = subprocess.run(command, env=screen.env, cwd=ROOT, capture_output=True, text=True)
    finally:
        screen.close()
    if done.returncode:
        raise WrongPictureError(done.stderr.strip().splitlines()[-1])
    return json.loads(done.stdout)
