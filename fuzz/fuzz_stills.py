"""Any damage to an AVIF still that libavif wrote, with tiles, alpha and a turn: typed errors only."""

import io
import subprocess
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk
import yuvkit.sources.compressed.heif

WORDS = [*b"grid av01 dimg auxl ispe clap irot imir colr nclx auxC pitm ipma".split(), bytes(4), b"\xff" * 4]


def _still(options):
    ramp = np.add.outer(np.arange(128), np.arange(128)).astype(np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        source, still = Path(folder, "in.png"), Path(folder, "out.avif")
        Image.fromarray(np.dstack([ramp, ramp[::-1], ~ramp, ramp])).save(source)
        subprocess.run(
            ["avifenc", "-s", "10", *options.split(), source, still], check=True, capture_output=True
        )
        return still.read_bytes()


SEEDS = [_still(options) for options in ("--grid 2x2 -y 420", "--irot 1 --imir 0 --crop 2,4,64,32 -d 10")]


def check(data):
    quietly = warnings.catch_warnings(action="ignore", category=yk.Notice)
    with quietly, suppress(yk.Error), yk.open(io.BytesIO(data)) as clip:
        yk.to_rgb(clip[0], (16, 16))


if __name__ == "__main__":
    from harness import fuzz

    # FFmpeg may take gigabytes for a moment over a damaged header.
    fuzz(check, SEEDS, WORDS, memory_mb=8192)
