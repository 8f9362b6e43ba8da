"""The C core, loaded on first use. Where it is not built, the decoders use their NumPy forms."""

from functools import cache
from types import ModuleType


@cache
def c_core() -> ModuleType | None:
    try:
        from yuvkit import core
    except ImportError:
        return None  # whatever draws the result says so
    return core
