"""Uses each family of the C core's loops, and writes every call and its outcome for repeat_calls.py."""

import pickle
import sys
from enum import IntEnum

import numpy as np

import yuvkit as yk
from yuvkit.core import _core

SIZE = (192, 32)
DATA = np.random.default_rng(0).bytes(1 << 16)

calls = []
programs = []  # kept alive, so that each has an identity of its own


def plain(value):
    """In built-in types. An object that the core only carries, such as a quad's shading, becomes None."""
    if isinstance(value, np.ndarray):
        return {"bytes": value.tobytes(), "shape": value.shape, "item_bytes": value.itemsize}
    if isinstance(value, tuple | list):
        return (tuple if isinstance(value, tuple) else list)(map(plain, value))
    if type(value).__name__ == "PyCapsule":
        return {"program": programs.index(value)}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, IntEnum):
        return int(value)
    return value if isinstance(value, int | float | str | bytes) else None


def recorded(function):
    def call(*arguments):
        before, result = plain(arguments), function(*arguments)
        if function.__name__.startswith("make_"):
            programs.append(result)
        calls.append((function.__name__, before, plain(arguments), plain(result)))
        return result

    return call


def frame(format, offset=0, **options):
    return yk.Frame.from_buffer(DATA, format, SIZE, offset=offset, **options)


for name, function in list(vars(_core).items()):
    if callable(function) and name != "address":
        setattr(_core, name, recorded(function))

for format in ("nv12", "v210", "rggb"):
    for filter in ("nearest", "bilinear"):
        yk.to_rgb(frame(format), filter=filter)
yk.to_rgb(frame("i420", rotation=90), (50, 70), filter="bicubic", order="bgra")
yk.to_rgb(frame("p010", transfer="hlg"))
yk.convert(frame("bgra"), "nv12")
yk.convert(frame("i420"), "p010", size=(100, 20))
yk.to_tensor(frame("nv12"), (64, 64), dtype="float16")
list(yk.deinterlaced(frame("i420", n, field_order="tff") for n in range(2)))
yk.compare(frame("i420"), frame("i420", 1))
yk.Renderer("cpu").render(frame("nv12"), overlays=[yk.Points([(20, 20)]), yk.Mask(np.eye(8, dtype=bool))])
pickle.dump(calls, sys.stdout.buffer)
