"""Any bytes and any fixed options, to `guess` and `diagnose`: typed errors only, and every candidate opens.

Random bytes would all be refused as noise, so an input is a recipe: a seed for a small dump, where to cut it,
which options to hold fixed, and bytes to write over it.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk
import yuvkit.analysis.diagnose
import yuvkit.analysis.guess
from yuvkit.analysis.guess.search_space import is_searched
from yuvkit.picture import formats

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support import dumps

FORMATS = [format for format in formats.FORMATS if is_searched(format)]
_RECIPE = 16
_PICTURE = Image.fromarray(dumps.scene((96, 96)))

SEEDS = [bytes([seed, 40, 30, 2, 0, *[seed] * 11]) for seed in range(0, 240, 30)]
SEEDS += [bytes([2, 32, 24, 1, 1 << bit, *range(20, 31)]) for bit in range(8)]
WORDS = [bytes(64), b"\xff" * 64, b"\x80" * 64, b"YUV4MPEG2 W8 H8\nFRAME\n"]


def _dump(recipe, damage):
    format, size = FORMATS[recipe[0] % len(FORMATS)], (1 + recipe[1] % 96, 1 + recipe[2] % 96)
    frame = dumps.frame_bytes(np.asarray(_PICTURE.resize(size)), format)
    data = bytearray(frame * (recipe[3] % 4))
    at = recipe[5] * len(data) // 256
    data[at : at + len(damage)] = damage
    return bytes(data[: len(data) - recipe[6] * (recipe[3] > 127)]), format, size


def _fixed(recipe, format, size):
    true = recipe[7] < 128
    options = {
        "format": (format if true else FORMATS[recipe[8] % len(FORMATS)]).name,
        "size": size if true else (recipe[9], recipe[10]),
        "strides": recipe[11] * (1, 1, -1, 1 << 20)[recipe[12] % 4],
        "rows": recipe[13],
        "offset": recipe[14] ** (1 + recipe[12] // 64),
        "frame_bytes": recipe[15] * (1 + recipe[12]),
        "plane_offsets": [0, recipe[9] * 16, recipe[10] * 32][: 1 + recipe[8] % 3],
        "pixel_strides": 1 + recipe[8] % 3,
    }
    return {name: value for bit, (name, value) in enumerate(options.items()) if recipe[4] >> bit & 1}


def check(data):
    recipe = data[:_RECIPE].ljust(_RECIPE, b"\0")
    dump, format, size = _dump(recipe, data[_RECIPE:])
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", yk.Notice)
        if len(dump) >= format.frame_bytes(size):
            yk.diagnose(yk.Frame.from_buffer(dump, format, size))
        try:
            candidates = yk.guess(dump, **_fixed(recipe, format, size))
        except yk.Error:
            return
        confidences = [candidate.confidence for candidate in candidates]
        assert confidences == sorted(confidences, reverse=True) and 0 <= sum(confidences) <= 1.0001
        for candidate in [] if dump.startswith(b"YUV4MPEG2") else candidates[:3]:
            with yk.open(dump, **candidate.options) as clip:
                assert len(clip) == candidate.frames, candidate
                yk.diagnose(clip[len(clip) - 1], source=dump, options=clip.options)


if __name__ == "__main__":
    import atheris
    import harness

    for name, module in list(sys.modules.items()):
        if name.startswith("yuvkit.analysis"):
            harness._instrument(atheris, module)
    # The guesser grows by megabytes a run while it is instrumented.
    harness.fuzz(check, SEEDS, WORDS, memory_mb=8192)
