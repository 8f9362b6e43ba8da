"""Files whose first bytes say what they are: those with a header, and those that are not raw video."""

import re

from yuvkit.analysis.guess.candidates import Candidate
from yuvkit.analysis.guess.dump import Dump
from yuvkit.analysis.guess.residuals import spread_indices
from yuvkit.analysis.guess.search_space import FixedOptions
from yuvkit.errors import Error
from yuvkit.sources import npy, y4m
from yuvkit.sources.opening import is_encoded

_HEAD = 4096
_ARCHIVE = re.compile(rb"PK\x03\x04|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|.{257}ustar", re.DOTALL)
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_HEX = re.compile(rb"(?:(?:0x)?[0-9a-f]{2}[ ,]*){8}", re.IGNORECASE)


def other_content(dump: Dump) -> str | None:
    """What the dump is and what to do with it, if it is plainly not raw video."""
    head = dump.read(0, min(dump.length, _HEAD)).tobytes()
    if is_encoded("", head):
        return "it is an encoded video or image, which `yuvkit info` describes"
    if _ARCHIVE.match(head):
        return "it is an archive; unpack it, and guess what it holds"
    text = head[2::2] if head.startswith(b"\xff\xfe") else head  # PowerShell redirects into UTF-16
    # A picture with the code of a line feed also has those near it, which no text has.
    lines = text.splitlines() if b"\n" in text and not _CONTROL.search(text) and len(set(text)) > 4 else []
    unbroken = len(set(text)) > 11 and re.fullmatch(rb"[0-9a-f ]+|[0-9A-F ]+", text)
    if unbroken or sum(bool(_HEX.search(line)) for line in lines) > len(lines) / 2:
        return "it is a hex dump; turn it back into bytes, as `xxd -r` or `xxd -r -p` does"
    return "it is text" if len(lines) > 2 else None


def holds_floats(dump: Dump) -> bool:
    """Whether its words, as 32-bit floats, nearly all have a moderate size and varied digits."""
    words = dump.take(spread_indices(512, dump.length // 4) * 4, 4)
    words = words[words.any(axis=1)]
    moderate = abs((words[:, 3] & 127).astype(int) - 0x3F) <= 10
    return bool(len(words) > 64 and moderate.mean() > 0.99 and words[:, 1:3].std(axis=0).min() > 40)


def from_header(dump: Dump, fixed: FixedOptions) -> list[Candidate] | None:
    """The answer for Y4M, .npy or what is not raw video, and else None. An offset skips whatever they say."""
    head = dump.read(0, min(dump.length, y4m.MAX_LINE)).tobytes()
    if fixed.offset:
        return None
    if head.startswith(npy.MAGIC):
        return _array(head, fixed)
    if not head.startswith(y4m.MAGIC):
        return [] if other_content(dump) else None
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
