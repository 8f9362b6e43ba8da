"""Pictures stored one way and described another, for judging `diagnose`."""

from typing import NamedTuple

import numpy as np

import yuvkit as yk
from support.dumps import components, frame_bytes
from yuvkit.picture.format_names import find_format


class Case(NamedTuple):
    fault: str
    data: bytes
    wrong: dict  # arguments of `Frame.from_buffer`
    fix: dict

    def frame(self, fixed=False):
        return yk.Frame.from_buffer(self.data, **{**self.wrong, **(self.fix if fixed else {})})


def cases(rgb, filling="zeros"):
    """One of each fault, by a name of its own. The picture's sides must be even."""
    height, width = rgb.shape[:2]

    def case(fault, stored, read, fix, *, told=None, **how):
        data = frame_bytes(rgb, stored, filling=filling, **how)
        return Case(fault, data * 2, {"format": read, "size": (width, height), **(told or {})}, fix)

    stride, rows = width + 16, height + 8
    gray = frame_bytes(rgb, "nv12")[: width * height] + bytes(width * height // 2)
    return {
        "stride": case("stride", "nv12", "nv12", {"strides": stride}, strides=(stride, stride)),
        "rows": case("rows", "nv12", "nv12", {"rows": rows}, rows=rows),
        "rows-planar": case("rows", "i420", "i420", {"rows": rows}, rows=rows),
        "planar-as-interleaved": case("planar-as-interleaved", "i420", "nv12", {"format": "yuv420p"}),
        "planar-as-packed": case("planar-as-interleaved", "i420", "yuyv", {"format": "yuv420p"}),
        "interleaved-as-planar": case("interleaved-as-planar", "nv12", "i420", {"format": "nv12"}),
        "packing": case("packing", "yuyv", "uyvy", {"format": "yuyv422"}),
        "zero-chroma": Case("zero-chroma", gray, {"format": "nv12", "size": (width, height)}, {}),
        "swapped-uv": case("swapped-uv", "nv21", "nv12", {"format": "nv21"}),
        "limited-as-full": case(
            "limited-as-full", "i420", "i420", {"range": "limited"}, told={"range": "full"}
        ),
        "full-as-limited": case("full-as-limited", "i420", "i420", {"range": "full"}, full_range=True),
        "low-aligned": case("low-aligned", "p010lsb", "p010", {"format": "p010lsb"}),
        "high-aligned": case("high-aligned", "p010", "p010lsb", {"format": "p010le"}),
        "depth": case("depth", "yuv420p12", "yuv420p10", {"format": "yuv420p12le"}),
        "byte-order": case("byte-order", "yuv420p10be", "yuv420p10", {"format": "yuv420p10be"}),
    }


def follow_fixes(dump, *, whole_file=False):
    """Whether a user who knows only the size and the format ends with the right picture, and the fixes tried.

    A fix that does not open raises an error.
    """
    options, fixes = {name: dump.options[name] for name in ("format", "size")}, []
    # Without a stride, `open` might find the alignment from the length and leave nothing to diagnose.
    options["strides"] = find_format(options["format"]).planes[0].row_bytes(options["size"][0])
    for _ in range(4):
        with yk.open(dump.data, **options) as clip:
            findings = yk.diagnose(clip[0], source=dump.data if whole_file else None, options=clip.options)
        fix = {name: value for finding in findings for name, value in finding.fix.items()}
        if not fix:
            break
        options |= fix
        fixes.append(fix)
    (count, found), (true_count, truth) = (components(dump.data, how) for how in (options, dump.options))
    same = found.keys() == truth.keys() and all(np.array_equal(found[name], truth[name]) for name in truth)
    return same and count == true_count and "range" not in options, fixes
