"""Naming the likely fault in a description that the user already has."""

from typing import Any

from yuvkit.analysis.diagnose import colors, planes, words
from yuvkit.analysis.diagnose.finding import Finding
from yuvkit.analysis.guess.search_space import is_searched
from yuvkit.picture.coerce import as_frame

__all__ = ["Finding", "diagnose"]

# Each of these spoils the evidence for those after it, so only the first is reported.
_STRUCTURE = (
    words.misread_words,
    colors.zeroed_chroma,
    planes.planar_read_as_packed,
    planes.wrong_stride,
    planes.wrong_packing,
    planes.wrong_interleaving,
    planes.padded_rows,
)
_COLOR = (colors.swapped_uv, colors.wrong_range)


def diagnose(frame: Any) -> list[Finding]:
    """What the pixels say is wrong with how `frame` is described; nothing if it looks healthy."""
    frame = as_frame(frame)
    if not is_searched(frame.format):
        return []
    for check in _STRUCTURE:
        if finding := check(frame):
            return [finding]
    return [finding for check in _COLOR if (finding := check(frame))]
