"""Prints the C core's tier, then a checksum from each family of its loops. test_tiers.py runs it."""

import zlib

import numpy as np

import yuvkit as yk
from yuvkit import core

SIZE = (192, 32)
DATA = np.random.default_rng(0).bytes(1 << 16)


def frame(format, offset=0, **options):
    return yk.Frame.from_buffer(DATA, format, SIZE, offset=offset, **options)


results = [
    *(
        yk.to_rgb(frame(format), filter=filter)
        for format in ("nv12", "v210")
        for filter in ("nearest", "bilinear")
    ),
    yk.to_rgb(frame("i420", rotation=90), (50, 70), filter="bicubic", order="bgra"),
    yk.to_rgb(frame("p010", transfer="hlg")),
    *yk.convert(frame("bgra"), "nv12").planes,
    *yk.convert(frame("i420"), "p010", size=(100, 20)).planes,
    yk.to_tensor(frame("nv12"), (64, 64), dtype="float16"),
    *list(yk.deinterlaced(frame("i420", n, field_order="tff") for n in range(2)))[-1].planes,
    yk.Renderer("cpu").render(
        frame("nv12"), overlays=[yk.Points([(20, 20)]), yk.Mask(np.eye(8, dtype=bool))]
    ),
]
print(core.tier(), *(zlib.crc32(result.tobytes()) for result in results))
