"""Draws the pictures of docs/wrong-picture.md: each fault beside its fix, from a scene made in code."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support import dumps, faults  # noqa: E402

SHOWN = (
    *("stride", "rows", "planar-as-interleaved", "interleaved-as-planar", "packing", "zero-chroma"),
    *("swapped-uv", "limited-as-full", "full-as-limited", "low-aligned", "high-aligned", "byte-order"),
)
SIZE = (160, 108)


def main():
    rgb = (dumps.scene(SIZE, seed=3) * 1.2 - 25).clip(0, 255).astype(np.uint8)
    cases, folder = faults.cases(rgb), ROOT / "docs" / "images" / "faults"
    folder.mkdir(parents=True, exist_ok=True)
    gap = np.full((SIZE[1], 4, 3), 255, np.uint8)
    for name in SHOWN:
        case = cases[name]
        right = yk.to_rgb(case.frame(fixed=True)) if case.fix else rgb
        pair = Image.fromarray(np.hstack([yk.to_rgb(case.frame()), gap, right]))
        pair.save(folder / f"{name}.jpg", quality=85, subsampling=0)


if __name__ == "__main__":
    main()
