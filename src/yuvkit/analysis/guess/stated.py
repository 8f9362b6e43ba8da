"""Files that say what they are, and need no guessing."""

from yuvkit.analysis.guess.candidates import Candidate
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.errors import Error
from yuvkit.sources import kinds, y4m_header


def stated(dump: Dump, fixed: Fixed) -> list[Candidate] | None:
    """The answer for Y4M or a container, or None for anything else. An offset skips whatever they say."""
    head = dump.read(0, min(dump.length, y4m_header.MAX_LINE)).tobytes()
    if fixed.offset:
        return None
    if not head.startswith(y4m_header.MAGIC):
        return [] if kinds.is_encoded("", head[: kinds.HEAD_BYTES]) else None
    line = head[: head.find(b"\n") + 1]
    try:
        format, size, *_ = y4m_header.read_header(line, "")
    except Error:
        return None
    frames = (dump.length - len(line)) // (len(b"FRAME\n") + format.frame_bytes(size))
    options = {**fixed.options, "format": format.name, "size": size}
    return [Candidate(1.0, options, frames, ("This is Y4M, whose header states the size and the format.",))]
