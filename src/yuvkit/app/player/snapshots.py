"""Saving screenshots in the working folder, never over an existing file."""

import itertools
import os
import re

from yuvkit.app import terminal
from yuvkit.app.outputs import save_image
from yuvkit.backends.interface import Image
from yuvkit.errors import Error


def save(image: Image, source: str, frame: int, suffix: str = "") -> str:
    """Say what was saved, or why not: a full disk is no reason to stop playing."""
    stem = re.sub(r"[^\w.-]+", "_", os.path.splitext(source)[0]).strip("_.-")[:50]
    name = f"{stem or 'yuvkit'}_{frame:06}{suffix}"
    paths = itertools.chain([f"{name}.png"], (f"{name}-{copy}.png" for copy in itertools.count(2)))
    path = next(path for path in paths if not os.path.lexists(path))
    try:
        save_image(image, path)
        outcome = f"Saved {path}"
    except Error as why:
        outcome = str(why)
    terminal.note(outcome, once=False)
    return outcome
