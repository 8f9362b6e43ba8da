"""Working out how a raw dump is laid out, from its bytes alone."""

from typing import Any

from yuvkit.analysis.guess.candidates import Candidate, candidates
from yuvkit.analysis.guess.dump import Dump, open_dump
from yuvkit.analysis.guess.search import search
from yuvkit.analysis.guess.search_space import FixedOptions, check_fixed
from yuvkit.errors import Error
from yuvkit.sources import npy, y4m
from yuvkit.sources.opening import is_encoded

__all__ = ["Candidate", "guess"]

_SHORTEST = 64  # bytes; fewer are too few to measure


def guess(source: Any, /, **fixed: Any) -> list[Candidate]:
    """Descriptions of a file or a buffer, best first; none if it is not raw video.

    Each one's `options` go straight into `yuvkit.open`. Options that are given here are held fixed.
    """
    held = check_fixed(fixed)
    with open_dump(source) as dump:
        if (answer := _from_header(dump, held)) is not None:
            return answer
        if dump.length < _SHORTEST:
            return []
        return candidates(search(dump, held), held, dump.length)


def _from_header(dump: Dump, fixed: FixedOptions) -> list[Candidate] | None:
    """The answer for Y4M, .npy or a container, and else None. An offset skips whatever they say."""
    head = dump.read(0, min(dump.length, y4m.MAX_LINE)).tobytes()
    if fixed.offset:
        return None
    if head.startswith(npy.MAGIC):
        return _array(head, fixed)
    if not head.startswith(y4m.MAGIC):
        return [] if is_encoded("", head) else None
    line = head[: head.find(b"\n") + 1]
    try:
        format, size, *_ = y4m.read_header(line, "")
    except Error:
        return None
    frames = (dump.length - len(line)) // (len(b"FRAME\n") + format.frame_bytes(size))
    options = {**fixed.options, "format": format.name, "size": size}
    return [Candidate(1.0, options, frames, ("This is Y4M, whose header states the size and the format.",))]


def _array(head: bytes, fixed: FixedOptions) -> list[Candidate] | None:
    """None for an array whose shape is not a picture's, such as a flat one."""
    try:
        header = npy.read_header(head, "")
        format = fixed.options.get("format") or npy.default_format(header)
        frame, layout = npy.first_frame(header, format)
    except Error:
        return None
    options = {**fixed.options, "format": format or frame.format.name, "size": frame.size}
    evidence = "This is a NumPy array, whose header states the size, but not the order of its channels."
    return [Candidate(1.0, options, header.array_bytes // layout.needs, (evidence,))]
