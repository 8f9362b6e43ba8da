import json
import random
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import yuvkit as yk
from support import dumps

RGB = dumps.scene((190, 122))


@pytest.fixture
def dump(yuvkit):
    path = Path("my [dump].bin")
    path.write_bytes(dumps.frame_bytes(RGB, "nv12", strides=(256, 256), rows=128))
    return path


def test_json_options_open_the_file(yuvkit, dump):
    best = yuvkit("guess", dump, "--json").json["candidates"][0]
    assert best["options"] == {"format": "nv12", "size": [190, 122], "strides": [256, 256], "rows": 128}
    with yk.open(dump, **best["options"]) as clip:
        assert np.array_equal(clip[0].component("y"), dumps.encode(RGB, "nv12")["y"])


def test_text_gives_evidence_and_a_command_that_works(yuvkit, dump):
    done = yuvkit("guess", dump)
    assert "256 bytes apart" in done.out
    (command,) = (line for line in done.out.splitlines() if line.startswith("yuvkit play"))
    assert yuvkit("render", *shlex.split(command)[2:], "--backend", "cpu", "-o", "out.png").status == 0
    assert np.abs(np.asarray(Image.open("out.png"), int) - RGB).mean() < 8


def test_flags_are_held_fixed(yuvkit, dump):
    candidates = yuvkit("guess", dump, "--json", "--format", "NV21").json["candidates"]
    assert {candidate["options"]["format"] for candidate in candidates} == {"nv21"}


def test_sheet_shows_the_best_candidate_first(yuvkit, dump, monkeypatch):
    monkeypatch.setenv("YUVKIT_BACKEND", "cpu")
    assert yuvkit("guess", dump, "--sheet", "sheet.png").status == 0
    sheet = np.asarray(Image.open("sheet.png"), int)
    (red, _, blue), (other_red, _, other_blue) = sheet[30, 240], sheet[30, 726]
    assert blue > red and other_red > other_blue  # the sky, and the sky with U and V swapped


def test_noise_is_not_raw_video(yuvkit):
    Path("noise").write_bytes(random.Random(0).randbytes(115200))
    done = yuvkit("guess", "noise", "--json")
    assert (done.status, json.loads(done.out)) == (1, {"candidates": []})
    assert "not raw video" in done.err


def test_empty_file_is_called_empty(yuvkit):
    Path("nothing").touch()
    done = yuvkit("guess", "nothing")
    assert done.status == 1
    assert "'nothing' is empty" in done.err and "compressed" not in done.err


def test_missing_file(yuvkit):
    assert "missing.bin" in yuvkit("guess", "missing.bin").error
