"""Loads the C core and chooses its tier. Importing this raises `ImportError` where it is not built."""

import os
import warnings

try:
    import yuvkit.core._core as _core
except ImportError as why:
    raise ImportError(
        f"yuvkit's C core is not built ({why}); install a C compiler, then reinstall yuvkit from its "
        "folder: pip install --force-reinstall --no-cache-dir ."
    ) from why

from yuvkit.errors import Notice, OptionError
from yuvkit.options import choice

__all__ = ["THREADS", "TIERS", "_core", "set_tier", "thread_count", "tier"]

TIERS = _core.tiers()  # those that this processor runs, the fastest last

# Memory runs out of bandwidth before a large machine runs out of cores.
THREADS = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_MOST_THREADS = 64
_STREAM_BYTES = 3 << 20  # an output this large would mostly have left the cache before anyone read it

_tier = TIERS[-1]


def thread_count(asked: int | None) -> int:
    return THREADS if asked is None else min(asked, _MOST_THREADS)


def tier() -> str:
    return _tier


def set_tier(name: str) -> None:
    """Force one of `TIERS`, as `YUVKIT_CPU_TIER` does at the start. All of them give the same pixels."""
    global _tier
    _tier = choice("CPU tier", name, TIERS)
    _core.configure(_tier, _STREAM_BYTES)


try:
    set_tier(os.environ.get("YUVKIT_CPU_TIER") or _tier)
except OptionError as why:
    warnings.warn(f"ignoring YUVKIT_CPU_TIER: {why}", Notice, stacklevel=2)
    set_tier(_tier)
