import gzip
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


NV12 = dumps.frame_bytes(RGB, "nv12")
ROWS = [NV12[start : start + 16] for start in range(0, len(NV12), 16)]
XXD = "".join(f"{16 * number:08x}: {row.hex(' ', 2)}  ................\n" for number, row in enumerate(ROWS))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        pytest.param(XXD.encode(), "hex dump", id="xxd"),
        pytest.param(XXD.replace("\n", "\r\n").encode("utf-16"), "hex dump", id="xxd from PowerShell"),
        pytest.param(NV12.hex().encode(), "hex dump", id="one line of hex"),
        pytest.param(
            "\n".join(", ".join(map("0x{:02X}".format, r)) for r in ROWS).encode(), "hex dump", id="C"
        ),
        pytest.param(b"A line of a log.\n" * 900, "it is text", id="text"),
        pytest.param(b"PK\3\4" + NV12, "archive", id="zip"),
        pytest.param(gzip.compress(random.Random(0).randbytes(9000)), "gzip", id="gzip of noise"),
    ],
)
def test_what_is_not_raw_video_is_named(yuvkit, data, words):
    Path("dump").write_bytes(data)
    done = yuvkit("guess", "dump")
    assert (done.status, done.out) == (1, "")
    assert words in done.err


def test_unlikely_readings_are_not_offered_as_an_answer(yuvkit):
    Path("floats").write_bytes((RGB / 255).astype("<f4").tobytes())
    done = yuvkit("guess", "floats")
    assert done.status == 1 and "Best guess" not in done.out
