import subprocess
import sys

import numpy as np

from support import needs, pictures
from support.windows import program, shows

EXAMPLES = needs.ROOT / "examples"


def test_c_callback(screen, tmp_path):
    sdk = tmp_path / "camera_sdk.so"
    flags = ["-shared", "-fPIC", "-pthread", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([needs.program("cc"), *flags, EXAMPLES / "camera_sdk.c", "-o", sdk], check=True)
    ground = pictures.flat("i420", (2, 2), y=100, u=160, v=100)
    with program(screen, [sys.executable, EXAMPLES / "c_callback.py", sdk], "^Camera$") as running:
        running.wait_until(
            lambda pixels: shows(pixels[-2:, -2:], ground) and (pixels[:50, :200] == 255).any()
        )
        running.press("Escape")
        assert running.finish() == ""


def test_camera_wall(screen):
    def tints(pixels):
        cells = pixels[170::180, 160::320].astype(int).reshape(-1, 3)
        return len(np.unique((cells[:, [0, 2]] - cells[:, [1]] + 4) // 8, axis=0))

    with program(screen, [sys.executable, EXAMPLES / "camera_wall.py"], "^Camera wall$") as running:
        running.wait_until(lambda pixels: tints(pixels) == 16)
        running.wait_until(lambda pixels: (pixels[180:360, 960:] == (255, 0, 0)).all(axis=2).any())
        running.point_at(400, 300, "click", 1)
        running.wait_until(lambda pixels: tints(pixels) <= 2)
        running.press("Escape")
        assert running.finish() == ""


def test_tk_embedding(screen, tmp_path):
    needs.module("tkinter")
    picture, path = pictures.noise("i420", (32, 18)), tmp_path / "clip_32x18.yuv"
    path.write_bytes(2 * b"".join(plane.tobytes() for plane in pictures.pack(picture)))
    with program(screen, [sys.executable, EXAMPLES / "tk_embedding.py", path], "^Tk and yuvkit$") as running:
        running.wait_until(lambda pixels: shows(pixels[:360], picture))
        running.press("Escape")
        assert running.finish() == ""
