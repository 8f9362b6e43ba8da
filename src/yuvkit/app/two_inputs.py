"""Commands that take clips A and B: input flags for one side alone, and one side describing the other."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from yuvkit.app.flags import INPUT_FLAGS, flag_name
from yuvkit.app.inputs import add_input_flags, input_options
from yuvkit.sources.clip import Clip

_SIDES = "ab"


def add_two_input_flags(parser: ArgumentParser) -> None:
    add_input_flags(parser)
    group = parser.add_argument_group(
        "one input alone", "An input flag serves both; end it in -a or -b for one, as in --format-b nv12."
    )
    for option, flag in INPUT_FLAGS.items():
        how: dict[str, Any] = {"action": "store_true"} if flag.metavar is None else {"type": flag.parse}
        if option == "demuxer_options":
            how["action"] = "append"
        for side in _SIDES:
            name = f"{flag_name(option)}-{side}"
            group.add_argument(name, dest=f"{option}_{side}", default=None, help=SUPPRESS, **how)


def side_options(args: Namespace, side: str) -> dict[str, Any]:
    """The options of `open` for "a" or "b"."""
    own = Namespace(**{option: getattr(args, f"{option}_{side}") for option in INPUT_FLAGS})
    return input_options(args) | input_options(own)


def borrowed_options(described: Clip, known: dict[str, Any]) -> dict[str, Any]:
    """For a raw file that says too little of itself: a decoder's output is usually shaped as its source."""
    return {"size": described.size, "format": described.format.name} | known
