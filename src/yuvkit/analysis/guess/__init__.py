"""Working out how a raw dump is laid out, from its bytes alone."""

from typing import Any

from yuvkit.analysis.guess.candidates import Candidate, candidates
from yuvkit.analysis.guess.dump import open_dump
from yuvkit.analysis.guess.fixed import check_fixed
from yuvkit.analysis.guess.search import search
from yuvkit.analysis.guess.stated import stated

__all__ = ["Candidate", "guess"]

_SHORTEST = 64  # bytes; fewer show no texture


def guess(source: Any, /, **fixed: Any) -> list[Candidate]:
    """Descriptions of a file or a buffer, best first; none if it is not raw video.

    Each one's `options` go straight into `yuvkit.open`. Options that are given here are held fixed.
    """
    held = check_fixed(fixed)
    with open_dump(source) as dump:
        if (answer := stated(dump, held)) is not None:
            return answer
        if dump.length < _SHORTEST:
            return []
        return candidates(search(dump, held), held, dump.length)
