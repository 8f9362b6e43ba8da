"""When `open` and the commands turn to the guesser, and what they say about it."""

from argparse import Namespace

import pytest

import yuvkit as yk
from support import dumps
from support.videos import Trickle, noise, write
from yuvkit.app import terminal
from yuvkit.app.inputs import open_input

pytestmark = pytest.mark.filterwarnings("ignore::yuvkit.Notice")


@pytest.fixture(scope="module")
def dump():
    return dumps.frame_bytes(dumps.scene((320, 180)), "nv12", strides=(384, 384), rows=192) * 2


@pytest.fixture(autouse=True)
def fresh_terminal():
    terminal.begin()


def test_open_guesses_only_if_asked_and_says_so(tmp_path, dump):
    path = write(tmp_path / "dump.bin", dump)
    with pytest.raises(yk.SourceError, match="yuvkit guess"):
        yk.open(path)
    for source in (path, dump):
        clip = yk.open(source, guess=True, rotation=90)
        assert (clip.size, len(clip), clip[0].planes[0].strides[0], clip[0].rotation) == (
            (320, 180),
            2,
            384,
            90,
        )
        assert {"size", "format", "strides"} <= set(clip.assumed)
        assert clip.notes[0].startswith("Guessed from the pixels")


def test_what_the_name_says_is_held_fixed(tmp_path, dump):
    assert yk.open(write(tmp_path / "dump.nv21", dump), guess=True).format.name == "nv21"
    yuyv = dumps.frame_bytes(dumps.scene((320, 180)), "yuyv") * 3  # as long as four frames of I420
    clip = yk.open(write(tmp_path / "a_320x180_50fps.bin", yuyv), guess=True)
    assert (clip.format.name in ("yuyv422", "yvyu422"), clip.fps, "size" in clip.assumed) == (True, 50, False)
    assert clip.notes[1] == "Took size 320x180 and 50 fps from the name."
    assert yk.open(write(tmp_path / "a_320x180.yuv", yuyv), guess=True).format.name == "yuv420p"


def test_noise_and_pipes_are_not_guessed(tmp_path, dump):
    with pytest.raises(yk.SourceError, match="does not look like raw video"):
        yk.open(write(tmp_path / "noise.bin", noise(100_000)), guess=True)
    with pytest.raises(yk.SourceError, match="pass size="):
        yk.open(Trickle(dump), guess=True)


def test_a_name_that_disagrees_with_the_length_is_kept_beside_the_best_guess(tmp_path, dump, capsys):
    clip = open_input(write(tmp_path / "a_320x200.yuv", dump), Namespace(), guess=True)
    assert (clip.size, clip.format.name) == ((320, 200), "yuv420p")
    assert "--size 320x180 --format nv" in capsys.readouterr().err.splitlines()[-1]
    with pytest.raises(yk.SourceError, match=r"needs 3,110,400 bytes.*--size 320x180"):
        open_input(write(tmp_path / "a_1920x1080.yuv", dump), Namespace(), guess=True)
