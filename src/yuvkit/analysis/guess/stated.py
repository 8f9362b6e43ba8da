"""Files that say what they are, and need no guessing."""

from yuvkit.analysis.guess.candidates import Candidate
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.fixed import Fixed
from yuvkit.errors import Error
from yuvkit.sources import npy, y4m
from yuvkit.sources.opening import is_encoded


def stated(dump: Dump, fixed: Fixed) -> list[Candidate] | None:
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


def _array(head: bytes, fixed: Fixed) -> list[Candidate] | None:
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
