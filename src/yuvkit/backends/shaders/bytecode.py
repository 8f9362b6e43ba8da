"""The HLSL shaders, compiled ahead of time: users need no compiler, and wait for none."""

import json
import zlib
from base64 import b64decode
from functools import cache
from itertools import accumulate

from yuvkit.backends.shaders.compiled import PACKED


@cache
def _unpacked() -> dict[str, bytes]:
    index, _, data = zlib.decompress(b64decode(PACKED)).partition(b"\n")
    lengths = json.loads(index)
    ends = accumulate(lengths.values())
    return {name: data[end - length : end] for (name, length), end in zip(lengths.items(), ends, strict=True)}


def bytecode(name: str) -> bytes:
    return _unpacked()[name]
