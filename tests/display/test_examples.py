import subprocess
import sys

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


def test_tk_embedding(screen, tmp_path):
    needs.module("tkinter")
    picture, path = pictures.noise("i420", (32, 18)), tmp_path / "clip_32x18.yuv"
    path.write_bytes(2 * b"".join(plane.tobytes() for plane in pictures.pack(picture)))
    with program(screen, [sys.executable, EXAMPLES / "tk_embedding.py", path], "^Tk and yuvkit$") as running:
        running.wait_until(lambda pixels: shows(pixels[:360], picture))
        running.press("Escape")
        assert running.finish() == ""
