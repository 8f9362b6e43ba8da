"""Real files from other projects, against FFmpeg's decode and against what is known of each."""

import csv
import hashlib
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageOps

import yuvkit as yk
from support import needs
from support.videos import assert_exact, packed

FIELD = needs.SAMPLES.with_name("field")


def described():
    table = FIELD / "SOURCES.tsv"
    return list(csv.DictReader(table.read_text().splitlines(), delimiter="\t")) if table.exists() else []


def sample(name):
    needs.module("av")
    if not (FIELD / name).exists():
        pytest.skip(f"{name} is not in ../shared/field")
    return FIELD / name


@pytest.mark.parametrize("row", described(), ids=lambda row: row["file"])
def test_every_file(row):
    path, size = sample(row["file"]), (int(row["width"]), int(row["height"]))
    if path.suffix == ".gz":
        (frame,) = yk.open(path, size=size, format="gray16le")
        assert hashlib.sha256(packed(frame)).hexdigest() == row["sha256"]
        return
    clip = yk.open(path)
    assert (clip.size, len(clip)) == (size, int(row["frames"]))
    if path.suffix != ".avif":
        frames = assert_exact(path, most_jumps=3)
        assert all(0.01 < after.time - before.time < 0.1 for before, after in pairwise(frames))


@pytest.mark.parametrize("name", ["sofa_grid1x5_420.avif", "abc_color_irot_alpha_irot.avif"])
def test_a_still_is_whole_as_libavif_shows_it(name):
    needs.module("PIL.AvifImagePlugin")
    ours = yk.to_rgb(yk.open(sample(name))[0].replace(siting="center"), order="rgba").astype(int)
    theirs = np.asarray(ImageOps.exif_transpose(Image.open(sample(name))).convert("RGBA"))
    assert ours.shape == theirs.shape
    assert np.array_equal(ours[..., 3], theirs[..., 3])
    assert np.abs(ours - theirs).max() <= 3


def test_full_range_h264_is_not_sited_as_jpeg():
    frame = yk.open(sample("bt601_full_range.mp4"))[5]
    assert (frame.range, frame.siting) == ("full", "left")


def test_a_stream_with_no_timestamps_plays_every_frame():
    clip = yk.open(sample("resolution_change_500frames-vp9.ivf"))
    assert (clip.fps, "fps" in clip.assumed, clip.duration) == (25, True, pytest.approx(20))
