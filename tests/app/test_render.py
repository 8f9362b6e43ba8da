import io
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from support import pictures, reference
from support.commands import YUVKIT
from support.videos import write, y4m


@pytest.fixture
def clip(tmp_path):
    """Five frames whose gray level is their index."""
    return write(tmp_path / "in" / "a.y4m", y4m(5, "W4 H2 Cmono", 8))


def level(path):
    with Image.open(path) as image:
        return image.getpixel((0, 0))[0]


def test_the_image_is_the_reference_picture(yuvkit, tmp_path):
    options = {"matrix": "bt709", "crop": (1, 2, 10, 6), "rotation": 90, "mirror": True, "flip": True}
    picture = pictures.noise("nv21", (13, 9), **options)
    write(tmp_path / "dump", b"".join(plane.tobytes() for plane in pictures.pack(picture, padding=3)))
    flags = (
        "--size 13x9 --format nv21 --stride 16,17 --matrix bt709 --crop 10x6+1+2 --rotate 90 --mirror --flip"
    )
    drawing = "--scale 40x30 --filter nearest --background #102030 --backend numpy"
    assert yuvkit("render", "dump", "-o", "a.png", *flags.split(), *drawing.split()).status == 0
    drawn = np.asarray(Image.open("a.png"))
    assert reference.errors(drawn, picture, (40, 30), filter="nearest", background=(16, 32, 48)).max() <= 1


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        ("-o a.png", {"a.png": 0}),
        ("-o a.BMP --frame 3", {"a.BMP": 3}),
        ("-o 50%done{0}.webp --frame -1", {"50%done{0}.webp": 4}),
        ("-o f%03d.png --frame -2", {"f003.png": 3}),
        ("-o f%010d.png --frame 2", {"f0000000002.png": 2}),
        ("-o 5%%_%d.png --frames 3:4", {"5%_3.png": 3}),
        ("-o %d.tiff", {f"{n}.tiff": n for n in range(5)}),
        ("-o 100%_%02d.png --frames 1:4:2", {"100%_01.png": 1, "100%_03.png": 3}),
        ("-o a.ppm --frames -2:", {"a_000003.ppm": 3, "a_000004.ppm": 4}),
        ("-o new/ --frames 4:99", {"new/000004.png": 4}),
    ],
)
def test_which_frames_go_to_which_files(yuvkit, tmp_path, clip, flags, files):
    assert yuvkit("render", clip, *flags.split()).status == 0
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path != clip]
    assert {path.relative_to(tmp_path).as_posix(): level(path) for path in written} == files


def test_a_caption_is_drawn(yuvkit, clip):
    assert yuvkit("render", clip, "-o", "a.png", "--scale", "200x100", "--text", "CAM 1").status == 0
    left, top, right, bottom = Image.open("a.png").getbbox()
    assert 10 < left < right < 120
    assert 10 < top < bottom < 50


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "-o/--output"),
        (["-o", "a.yuv"], "yuvkit convert"),
        (["-o", "a.png", "--frames", "7:"], "no frame of"),
        (["-o", "a.png", "--frames", "1-3"], "START:STOP"),
        (["-o", "a.png", "--frames", "::0"], "zero"),
        (["-o", "-", "--frames", "all"], "numbered"),
        (["-o", "a.png", "--backend", "glide"], "unknown back end"),
        (["-o", "a.png", "--filter", "soft"], "bilinear"),
        (["-o", "a.png", "--text", "x" * 1_000_000], "characters"),
    ],
)
def test_refusals_write_nothing(yuvkit, clip, flags, message):
    assert message in yuvkit("render", clip, *flags).error
    assert os.listdir() == ["in"]


def test_from_a_pipe_to_a_pipe(clip):
    command = [*YUVKIT, "render", "-", "--frame", "3", "-o", "-"]
    assert level(io.BytesIO(subprocess.check_output(command, input=clip.read_bytes()))) == 3


def test_a_terminal_gets_a_progress_bar(yuvkit, clip, monkeypatch):
    assert "Rendering" not in yuvkit("render", clip, "-o", "%d.png").err
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "5/5" in yuvkit("render", clip, "-o", "%d.png").err
