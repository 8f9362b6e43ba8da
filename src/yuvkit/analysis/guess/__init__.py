"""Working out how a raw dump is laid out, from its bytes alone."""

from dataclasses import replace
from typing import Any

from yuvkit.analysis.guess.candidates import Candidate, candidates
from yuvkit.analysis.guess.dump import Dump, open_dump
from yuvkit.analysis.guess.search import search
from yuvkit.analysis.guess.search_space import FixedOptions, check_fixed
from yuvkit.analysis.guess.signatures import from_header, holds_floats
from yuvkit.analysis.guess.tiles import tiled_candidates

__all__ = ["Candidate", "guess"]

_SHORTEST = 64  # bytes; fewer are too few to measure
_PLAINLY_TILED = 8.0  # log odds above which plain rows are not tried


def guess(source: Any, /, **fixed: Any) -> list[Candidate]:
    """Descriptions of a file or a buffer, best first; none if it is not raw video.

    Each one's `options` go straight into `yuvkit.open`. Options that are given here are held fixed.
    """
    held = check_fixed(fixed)
    with open_dump(source) as dump:
        answer = from_header(dump, held)
        if answer is None:
            answer = _from_pixels(dump, held) if dump.length >= _SHORTEST else []
    if dump.compression:
        note = f"The file is compressed with {dump.compression}, and these figures are of what it holds."
        return [replace(each, evidence=(*each.evidence, note)) for each in answer]
    return answer


def _from_pixels(dump: Dump, fixed: FixedOptions) -> list[Candidate]:
    odds, tiled = tiled_candidates(dump, fixed)
    if odds > _PLAINLY_TILED or not fixed.families:
        return tiled
    result = search(dump, fixed)
    if "format" not in fixed.options and holds_floats(dump):  # they are not searched, and pass for RGB
        result = result._replace(likeness=0.05 * result.likeness)
    if result.readings and result.readings[0].odds > odds:
        return candidates(result, fixed, dump.length)
    return tiled
