"""Naming the likely fault in a description that the user already has."""

from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from yuvkit.analysis.diagnose import colors, layout, words
from yuvkit.analysis.diagnose.finding import Finding
from yuvkit.analysis.guess.search_space import is_searched
from yuvkit.errors import Error
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.frame import Frame
from yuvkit.sources.description import check_options
from yuvkit.sources.opening import open_reader

__all__ = ["Finding", "diagnose"]


def diagnose(frame: Any, *, source: Any = None, options: Mapping[str, Any] | None = None) -> list[Finding]:
    """What the pixels say is wrong with how `frame` is described; nothing if it looks healthy.

    If it came from a file or a buffer, pass that as `source`, with the `options` that opened it. The rest of
    a raw file then counts as evidence too, and every fix is first tried on it.
    """
    frame, given = as_frame(frame), dict(options or {})
    if source is None:
        return _findings(frame, None, given)
    with closing(open_reader(source, check_options(given))) as reader:
        raw, described = reader.description.kind == "raw", reader.description.options
    findings = _findings(frame, source if raw else None, described)
    return [_tried(finding, source, given, raw) for finding in findings]


def _findings(frame: Frame, source: Any, options: dict[str, Any]) -> list[Finding]:
    if not is_searched(frame.format):
        return []
    # Each of these spoils the evidence for those after it, so only the first is reported.
    first = words.misread_words(frame) or colors.zeroed_chroma(frame)
    if first := first or layout.wrong_layout(frame, source, options):
        return [first]
    if frame.format.mosaic or frame.format.decoder:  # a sensor's codes have no range, and no U and V
        return []
    return [finding for check in (colors.swapped_uv, colors.wrong_range) if (finding := check(frame))]


def _tried(finding: Finding, source: Any, options: dict[str, Any], raw: bool) -> Finding:
    """The finding, with its fix only if the source opens with it. A crop may have to go with the old size."""
    if not finding.fix:
        return finding
    settable = raw or finding.fix.keys() <= {"format", "range"}  # a header settles the rest
    for fix in (finding.fix, finding.fix | {"crop": None}) if settable else ():
        with suppress(Error), closing(open_reader(source, check_options(options | fix))) as reader:
            frame = reader.read(0)
            if frame is not None and fix.get("format", frame.format.name) == frame.format.name:
                return replace(finding, fix=fix)
    cause = finding.message.partition(";")[0]
    return Finding(finding.fault, f"{cause}; no option mends that in this file, so check what wrote it.", {})
