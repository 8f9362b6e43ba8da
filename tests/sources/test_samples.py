"""Real files from other projects, opened by their names alone and compared with FFmpeg's reading of them."""

import csv

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.videos import ffmpeg, packed

pytestmark = pytest.mark.filterwarnings("ignore::yuvkit.Notice")


def described():
    table = needs.SAMPLES / "SOURCES.tsv"
    return list(csv.DictReader(table.read_text().splitlines(), delimiter="\t")) if table.exists() else []


@pytest.mark.parametrize("row", described(), ids=lambda row: row["file"])
def test_sample(row):
    path, stored = needs.sample(row["file"]), f"{row['width']}x{row['height']}"
    clip = yk.open(path, size=stored if row["file"] == "raw_p010_image.p010" else None)
    width, height = (480, 270) if row["file"].startswith("puppets") else map(int, stored.split("x"))
    assert (clip.format.name, clip.size, len(clip)) == (row["format"], (width, height), int(row["frames"]))

    if row["format"] == "mm21":  # FFmpeg has no such format, so its twin stands in
        clip, path = [clip[0].repack("nv12")], path.with_name(path.name.replace("mm21", "nv12"))
        row = row | {"format": "nv12"}

    source = [] if row["y4m_header"] else ["-f", "rawvideo", "-s", stored, "-pix_fmt", row["format"]]
    source += ["-i", path, "-f", "rawvideo", "-vf"]
    crop = f"crop={width}:{height}:0:0"
    assert b"".join(map(packed, clip)) == ffmpeg(*source, crop, "-pix_fmt", row["format"], "-")

    # FFmpeg takes the range from the file, but has to be told our defaults for the matrix and siting.
    matrix = "bt709" if width >= 1280 else "bt601"
    across = 128 if "C420jpeg" in row["y4m_header"] else 0
    siting = {(2, 2): f":in_h_chr_pos={across}:in_v_chr_pos=128", (2, 1): ":in_h_chr_pos=0"}
    scale = f"in_color_matrix={matrix}{siting.get(clip[0].format.subsampling, '')}"
    convert = f"{crop},scale={scale}:flags=bilinear+accurate_rnd+full_chroma_int,format=rgb24"
    theirs = np.frombuffer(ffmpeg(*source, convert, "-frames:v", 1, "-"), np.uint8).reshape(height, width, 3)
    assert np.abs(yk.to_rgb(clip[0], (width, height)).astype(int) - theirs).mean() < 1.5
