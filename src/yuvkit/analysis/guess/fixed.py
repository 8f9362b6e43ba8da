"""The options that the caller holds fixed, checked before the search starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from yuvkit.analysis.guess.families import Family, all_families, family_of
from yuvkit.errors import ArgumentTypeError, FrameError, OptionError
from yuvkit.options import integer
from yuvkit.picture.format_names import find_format
from yuvkit.picture.layout import LayoutOptions, buffer_layout
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import MAX_SIDE, FrameOptions, describe
from yuvkit.sources.description import check_options

_NAMES = (
    "format",
    "size",
    *LayoutOptions.__annotations__,
    "frame_bytes",
    "fps",
    *FrameOptions.__annotations__,
)
_PER_PLANE = ("strides", "plane_offsets", "pixel_strides")


@dataclass(frozen=True, slots=True)
class Fixed:
    """None stands for what is still to be guessed."""

    options: dict[str, Any]  # as given
    families: tuple[Family, ...]  # those that can take them
    size: Size | None
    rows: int | None
    offset: int | None
    frame_bytes: int | None

    def per_plane(self) -> dict[str, Any]:
        return {name: self.options[name] for name in _PER_PLANE if name in self.options}


def check_fixed(given: Mapping[str, Any]) -> Fixed:
    if unknown := given.keys() - _NAMES:
        raise ArgumentTypeError(f"guess has no option {min(unknown)!r}; it takes {', '.join(_NAMES)}")
    options = check_options(given)

    def count(name: str, least: int, most: int = 1 << 48) -> int | None:
        if name in options and integer(name, options[name], least) > most:
            raise OptionError(f"{name} must be at most {most:,}, got {options[name]}")
        return int(options[name]) if name in options else None

    size = options.get("size")
    rows, offset, frame_bytes = count("rows", 1, 2 * MAX_SIDE), count("offset", 0), count("frame_bytes", 1)
    looks: Any = {name: options[name] for name in FrameOptions.__annotations__.keys() & options.keys()}
    for name in ("time", "crop"):  # a crop is checked against each size that is found
        looks.pop(name, None)
    families = (family_of(find_format(options["format"])),) if "format" in options else all_families()
    describe(families[0].shape, (1, 1), **looks)
    per_plane = {name: options[name] for name in _PER_PLANE if name in options}
    able, refusals = [], []
    for family in families:
        try:
            buffer_layout(family.shape, size or (1, 1), rows=rows, **per_plane)
        except FrameError as refusal:
            refusals.append(refusal)
        else:
            able.append(family)
    if not able:
        raise refusals[0]
    return Fixed(options, tuple(able), size, rows, offset, frame_bytes)
