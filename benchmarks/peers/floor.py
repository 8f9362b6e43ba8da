"""The floor: plain and streaming C loops that only read the input and write the output."""

import ctypes
import shutil
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.results import CannotRunError
from benchmarks.work import Binder, Call, Slot, Work, in_turn


@cache
def _library() -> ctypes.CDLL:
    if not shutil.which("cc"):
        raise CannotRunError("the floor is written in C; install a compiler")
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_suffix(".c"), Path(folder, "floor.so")
        subprocess.run(["cc", "-O3", "-shared", "-fPIC", source, "-o", built], check=True)
        return ctypes.CDLL(str(built))


def _span(array: np.ndarray) -> tuple[ctypes.c_void_p, ctypes.c_size_t]:
    return ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)


def chains(work: Work | None = None) -> dict[str, Binder]:
    def bind(stream: bool, slot: Slot) -> Call:
        return partial(_library().read_and_write, *_span(slot.data), *_span(slot.out), stream)

    return {"plain": partial(bind, False), "streaming": partial(bind, True)}


def then_read(bind: Binder) -> Binder:
    """The same, followed by a reader of its output, who pays for whatever was written past the cache."""
    return lambda slot: in_turn(bind(slot), partial(_library().read_all, *_span(slot.out)))
