"""Describe a file and the planes of one frame. With --diagnose, say what looks wrong and how to fix it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.app import inputs, terminal, values
from yuvkit.app.flags import in_flag_words
from yuvkit.picture.color import HDR_TRANSFERS
from yuvkit.picture.frame import Frame
from yuvkit.scene.tone_mapping import USUAL_PEAK
from yuvkit.sources.clip import Clip
from yuvkit.sources.opening import files_of

_COLOR = ("matrix", "range", "siting", "transfer", "primaries", "peak", "field_order")
_FIRST_BYTES = 16


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--frame", type=values.integer, default=0, metavar="N", help="the frame to look at (default 0)"
    )
    parser.add_argument("--diagnose", action="store_true", help="look for faults in the description")
    parser.add_argument("--json", action="store_true", help="print JSON")
    inputs.add_file(parser)


def run(args: Namespace) -> int:
    with inputs.open_input(args.file, args, args.guess) as clip:
        frame = clip[args.frame]
        facts = _facts(clip, frame) | {"frame": args.frame, "planes": list(_planes(clip, frame))}
        if args.diagnose:
            facts["findings"] = list(_findings(clip, frame, args.file, inputs.input_options(args)))
    if args.json:
        terminal.print_json(facts)
    else:
        _print(facts)
    return 0


def _facts(clip: Clip, frame: Frame) -> dict[str, Any]:
    layout, count = clip._description.layout, len(clip) if clip.seekable else None
    return {
        "name": clip.name,
        "kind": clip._description.kind,
        "format": frame.format.name,
        "depth": frame.format.depth,
        "size": frame.size,
        "display_size": frame.display_size,
        "frames": count,
        "fps": clip.fps,
        "duration": clip.duration,
        "frame_bytes": layout and clip.options.get("frame_bytes", layout.stored),
        **{name: getattr(frame, name) for name in (*_COLOR, "flip", "crop", "rotation", "mirror")},
        "pixel_aspect": frame.pixel_aspect.as_integer_ratio(),
        "assumed": clip.assumed,
        "notes": [in_flag_words(note) for note in clip.notes],
    }


def _planes(clip: Clip, frame: Frame) -> Iterator[dict[str, Any]]:
    layout = clip._description.layout
    for index, plane in enumerate(frame.planes):
        codes = {c.name: frame.component(c.name) for c in frame.format.components if c.plane == index}
        yield {
            "name": frame.format.plane_name(index),
            "offset": layout and clip.options.get("offset", 0) + layout.spans[index].start,
            "stride": plane.strides[0],
            "rows": len(plane),
            "row_bytes": plane[0].nbytes,
            "values": {name: _extremes(these) for name, these in codes.items()},
            "first_bytes": plane[:_FIRST_BYTES, :_FIRST_BYTES].tobytes()[:_FIRST_BYTES].hex(" "),
        }


def _extremes(values: NDArray[Any]) -> tuple[float, float]:
    """NaN only if every sample is."""
    low, high = (each.reduce(values, axis=None).item() for each in (np.fmin, np.fmax))
    return low, high


def _findings(clip: Clip, frame: Frame, path: str, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    from yuvkit.analysis.diagnose import diagnose

    opened = given if clip._description.layout is None else clip.options
    for finding in diagnose(frame, source=path if files_of(path) else None, options=opened):
        fix = dict(finding.fix)
        options = opened | fix
        yield {
            "fault": finding.fault,
            "message": in_flag_words(finding.message),
            "fix": fix,
            "command": inputs.command_line("play", clip.name, options) if fix else None,
        }


def _print(facts: dict[str, Any]) -> None:
    for label, text in _summary(facts):
        terminal.say(f"{label:<10} {terminal.plain(text)}")
    terminal.say()
    rows = [
        (
            plane["name"].upper(),
            "-" if plane["offset"] is None else plane["offset"],
            plane["stride"],
            plane["rows"],
            ", ".join(
                f"{name.upper()} {low:.10g}..{high:.10g}" for name, (low, high) in plane["values"].items()
            ),
            plane["first_bytes"],
        )
        for plane in facts["planes"]
    ]
    terminal.print_table(("Plane", "Offset", "Stride", "Rows", "Values", "First bytes"), rows)
    if facts.get("findings") == []:
        terminal.say("\nNo fault found.")
    for finding in facts.get("findings", ()):
        terminal.say(f"\n{finding['message']}")
        if finding["command"]:
            terminal.say(f"  {finding['command']}")


def _summary(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    def marked(name: str, text: object) -> str:
        return f"{text} (assumed)" if name in facts["assumed"] else str(text)

    size, shown = ("{}x{}".format(*facts[name]) for name in ("size", "display_size"))
    stored = f", {facts['frame_bytes']:,} bytes a frame" if facts["frame_bytes"] else ""
    yield "File", f"{facts['name']} ({facts['kind']})"
    yield "Format", f"{marked('format', facts['format'])}, {facts['depth']}-bit{stored}"
    yield "Size", marked("size", size) + (f", shown as {shown}" if shown != size else "")
    count = facts["frames"]
    yield (
        "Frames",
        "not known: a pipe or live stream" if count is None else f"{count:,} ({facts['duration']:.2f} s)",
    )
    yield "Rate", marked("fps", f"{facts['fps']:g} fps")
    for name in _COLOR:
        if facts[name] is not None and name not in ("peak", "field_order"):
            yield name.capitalize(), marked(name, facts[name])
    if facts["transfer"] in HDR_TRANSFERS:
        stated = facts["peak"] is not None and facts["transfer"] == "pq"
        why = "HLG is shown for such a display" if facts["transfer"] == "hlg" else "assumed"
        yield "Peak", f"{facts['peak']:g} nits" if stated else f"{USUAL_PEAK} nits ({why})"
    if facts["field_order"] != "progressive":
        yield "Fields", f"interlaced, {facts['field_order']}"
    geometry = {
        "flipped": facts["flip"],
        "cropped to {2}x{3}+{0}+{1}".format(*facts["crop"]): facts["crop"][2:] != facts["size"],
        "pixel aspect {}:{}".format(*facts["pixel_aspect"]): facts["pixel_aspect"] != (1, 1),
        f"rotated {facts['rotation']} degrees": facts["rotation"],
        "mirrored": facts["mirror"],
    }
    if any(geometry.values()):
        yield "Geometry", ", ".join(text for text, applies in geometry.items() if applies)
