"""Timing calls in turn, so that whatever disturbs the machine disturbs them all alike."""

import gc
import time
from collections.abc import Callable, Mapping

_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6}


def race(
    calls: Mapping[str, Callable[[], object]],
    *,
    seconds: float = 0.7,
    least_rounds: int = 5,
    burst: int = 2,
    unit: str = "ms",
) -> dict[str, list[float]]:
    """The time of each call, over at least so many rounds and seconds.

    In each round a contender makes one call that is not timed, in which it inherits the last one's dirty
    cache lines and cold code, and then `burst` that are.
    """
    samples: dict[str, list[float]] = {name: [] for name in calls}
    deadline, rounds = time.perf_counter() + seconds, 0
    gc.collect()
    while rounds < least_rounds or time.perf_counter() < deadline:
        for name, call in calls.items():
            call()
            for _ in range(burst):
                start = time.perf_counter()
                call()
                samples[name].append((time.perf_counter() - start) * _PER_SECOND[unit])
        rounds += 1
    return samples
