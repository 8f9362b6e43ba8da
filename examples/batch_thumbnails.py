"""A thumbnail of every frame, on several processes: python batch_thumbnails.py clip.mp4 folder"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image

import yuvkit as yk


def save_thumbnails(part, first, folder):
    for index, frame in enumerate(part, first):
        pixels = yk.to_rgb(frame, (160, 90), fit="contain", filter="bicubic", threads=1)
        Image.fromarray(pixels).save(folder / f"{index:06}.png")


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(exist_ok=True)
    with yk.open(sys.argv[1]) as clip, ProcessPoolExecutor() as pool:
        # A slice travels as a path and a range; each worker reads its own frames.
        jobs = [pool.submit(save_thumbnails, clip[n : n + 50], n, folder) for n in range(0, len(clip), 50)]
        for job in jobs:
            job.result()
