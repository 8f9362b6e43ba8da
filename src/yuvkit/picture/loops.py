"""The C core, for the decoders. Where it is not built they have NumPy forms."""

from functools import cache
from types import ModuleType


@cache
def compiled() -> ModuleType | None:
    try:
        from yuvkit import core
    except ImportError:
        return None  # whatever draws the result says so
    return core
