"""Choosing among several GPUs."""

from collections.abc import Sequence

from yuvkit.backends.interface import Request
from yuvkit.errors import BackendUnavailableError


def choose_adapter(adapters: Sequence[tuple[str, bool]], request: Request) -> int:
    """The index of the one to use, among (name, is hardware) pairs that are given best first."""
    found = ", ".join(f"{index}: {name}" for index, (name, _) in enumerate(adapters)) or "none"
    wanted = (request.adapter or "").strip().lower()
    if wanted in ("software", "warp"):
        matches = [index for index, (_, hardware) in enumerate(adapters) if not hardware]
    elif wanted in map(str, range(len(adapters))):
        matches = [int(wanted)]
    elif wanted.isdecimal() and len(wanted) < 3:  # an index past the end; longer numbers are model names
        matches = []
    else:
        matches = [index for index, (name, _) in enumerate(adapters) if wanted in name.lower()]
    if not matches:
        raise BackendUnavailableError(f"no adapter matches {request.adapter!r}; the adapters are {found}")
    best = next((index for index in matches if adapters[index][1]), matches[0])
    if request.hardware_only and not adapters[best][1]:
        raise BackendUnavailableError(f"{adapters[best][0]} is a software driver, which is slower than cpu")
    return best
