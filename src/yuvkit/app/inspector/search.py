"""Looking ahead for the next frame in which two clips differ. No Qt here."""

import threading
from typing import Any

from yuvkit import opening
from yuvkit.analysis.compare import Mismatch, compare


def next_difference(
    sources: list[tuple[str, dict[str, Any]]], start: int, cancelled: threading.Event
) -> tuple[int, Mismatch] | None:
    """It opens each (path, options) for itself, so that the timeline can go on seeking meanwhile."""
    (path_a, options_a), (path_b, options_b) = sources
    with opening.open(path_a, **options_a) as a, opening.open(path_b, **options_b) as b:
        for index, pair in enumerate(zip(a[start:], b[start:], strict=False), start):
            if cancelled.is_set():
                break
            if first := compare(*pair).first:
                return index, first
    return None
