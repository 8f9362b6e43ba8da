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


def test_the_colour_flags_are_the_views_options(yuvkit, tmp_path):
    picture = pictures.noise("p010", (8, 6), transfer="hlg")
    write(tmp_path / "a_8x6.p010", b"".join(plane.tobytes() for plane in pictures.pack(picture)))
    command = "render a_8x6.p010 -o a.png --transfer hlg --filter nearest --backend cpu".split()  # noqa: SIM905
    controls = {"brightness": -0.1, "contrast": 1.2, "saturation": 0.5, "gamma": 0.9}
    for flags, look in (
        ([], {}),
        (["--no-tonemap", "--levels", "-20:0x300"], {"tonemap": False, "levels": (-20, 768)}),
        ([word for name, value in controls.items() for word in (f"--{name}", value)], controls),
    ):
        assert yuvkit(*command, *flags).status == 0
        assert reference.errors(np.asarray(Image.open("a.png")), picture, filter="nearest", **look).max() <= 2


def test_automatic_levels_and_a_colour_map(yuvkit):
    np.repeat([30000, 30100], 8).astype("<u2").tofile("a_4x4_gray16le.raw")
    assert (
        yuvkit(
            "render", "a_4x4_gray16le.raw", "-o", "a.png", "--levels", "AUTO", "--colormap", "gray_r"
        ).status
        == 0
    )
    assert np.asarray(Image.open("a.png"))[:, 0, 0].tolist() == [255, 255, 0, 0]


def test_an_effect_takes_uniforms_and_its_errors_name_the_line(yuvkit, clip, tmp_path):
    source = (
        "uniform float red;\nvoid mainImage(out vec4 color, in vec2 at) {\n color = vec4(%s, 0, 0, 1);\n}"
    )
    command = "render", clip, "-o", "a.png", "--effect", "e.glsl", "--uniform", "red=0.2"
    (tmp_path / "e.glsl").write_text(source % "red")
    assert (yuvkit(*command).status, level("a.png")) == (0, 51)
    (tmp_path / "e.glsl").write_text(source % "blue")
    status, _, notes = yuvkit(*command)
    assert status == 2 and "error: e.glsl, line 3" in notes


def test_deinterlacing_keeps_still_detail_and_drops_combing(yuvkit):
    frames = np.full((3, 16, 16), 40, np.uint8)
    frames[:2, 1::2] = 200  # stripes that stand still, and then a cut
    frames[2, 0::2] = 120
    frames.tofile("a_16x16_gray.yuv")
    assert (
        yuvkit("render", "--deinterlace", "a_16x16_gray.yuv", "--field-order", "tff", "-o", "%d.png").status
        == 0
    )
    still, moving = (np.asarray(Image.open(f"{n}.png"))[:, 8, 0].astype(int) for n in (1, 2))
    assert np.array_equal(still, frames[1, :, 8]) and np.ptp(moving) < 20
    assert "not tagged" in yuvkit("render", "a_16x16_gray.yuv", "--deinterlace", "-o", "a.png").err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--levels 5", "LOW:HIGH"),
        ("--levels 5:5", "are the same"),
        ("--colormap infernal", "inferno"),
        ("--gamma 0", "gamma"),
        ("--contrast nan", "contrast"),
        ("--effect missing.glsl", "missing.glsl"),
        ("--uniform a=1", "--effect"),
    ],
)
def test_a_wrong_colour_flag_names_its_fix(yuvkit, clip, flags, words):
    assert words in yuvkit("render", clip, "-o", "a.png", *flags.split()).error


def test_the_sensor_flags(yuvkit):
    rows = np.full((4, 8), 255, np.uint8)  # six pixels, and two bytes of padding
    rows[:, :6] = np.tile([[35, 55], [55, 95]], (2, 3))
    rows.tofile("a_6x4_bayer_rggb8.raw")
    flags = "--align GStreamer --black-level 15 --white-balance 4,2,1 -o a.png"
    assert yuvkit("render", "a_6x4_bayer_rggb8.raw", *flags.split()).status == 0
    assert (np.asarray(Image.open("a.png")) == 80 * 255 // 240).all()
