"""Repeats the calls that record_calls.py wrote, and prints the core's tier and the functions that agreed.

It runs under an emulator, and so leaves out NumPy, whose BLAS may be set to use the real processor's AVX.
"""

import ctypes
import pickle
import sys

from yuvkit import core

WORDS = {1: ctypes.c_uint8, 2: ctypes.c_uint16, 4: ctypes.c_uint32, 8: ctypes.c_uint64}

programs = []


def live(value):
    if isinstance(value, tuple | list):
        return type(value)(map(live, value))
    if not isinstance(value, dict):
        return value
    if "program" in value:
        return programs[value["program"]]
    array = WORDS[value["item_bytes"]]
    for length in reversed(value["shape"]):
        array *= length
    return memoryview(array.from_buffer_copy(value["bytes"]))


calls = pickle.load(sys.stdin.buffer)
for index, (name, before, after, expected) in enumerate(calls):
    arguments = live(before)
    result = getattr(core._core, name)(*arguments)
    if name.startswith("make_"):
        programs.append(result)
    if (arguments, result) != live((after, expected)):
        sys.exit(f"call {index}, to {name}, differs on {core.tier()}")
print(core.tier(), *sorted({name for name, *_ in calls}))
