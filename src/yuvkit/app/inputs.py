"""Opening a command's input: the same flags everywhere, and the same account of what was assumed."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from yuvkit import opening
from yuvkit.app import terminal, values
from yuvkit.app.flags import INPUT_FLAGS, command_line, flag_name, in_flag_words, option_flags
from yuvkit.errors import LengthError, NoSuchFrameError
from yuvkit.picture.frame import Frame
from yuvkit.sources.clip import Clip
from yuvkit.sources.description import STORAGE_OPTIONS, check_options, only

__all__ = [
    "FILE_HELP",
    "add_file",
    "add_input_flags",
    "command_line",
    "input_options",
    "open_input",
    "option_flags",
    "select_frames",
]

FILE_HELP = (
    "raw video, Y4M, a container, a folder or pattern of frames, a URL, a camera, or - for standard input"
)
SIDES = "abcd"  # the clips that can have flags of their own


def add_input_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("input", "These beat what the file's name or header says.")
    for option, flag in INPUT_FLAGS.items():
        group.add_argument(*flag.names.split(), dest=option, help=flag.help, **_parsing(option))


def add_flags_by_side(parser: ArgumentParser) -> None:
    """For a command that takes clips A, B and so on: the input flags, and each again for one clip alone."""
    add_input_flags(parser)
    endings = ", ".join(f"-{side}" for side in SIDES)
    group = parser.add_argument_group(
        "one input alone", f"An input flag serves all; end it in {endings} for one, as in --format-b nv12."
    )
    for option in INPUT_FLAGS:
        for side in SIDES:
            name = f"{flag_name(option)}-{side}"
            group.add_argument(name, dest=f"{option}_{side}", help=SUPPRESS, **_parsing(option))


def add_offset_flags(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--frame-offset",
        type=values.per_plane,
        default=0,
        metavar="N[,N]",
        help="set A's frame n against frame n + N of every other clip, or of each",
    )
    either.add_argument("--auto-offset", action="store_true", help="find that offset from the pictures")


def frame_offset(args: Namespace) -> Any:
    """As `yuvkit.compare` takes it."""
    return "auto" if args.auto_offset else args.frame_offset


def _parsing(option: str) -> dict[str, Any]:
    flag = INPUT_FLAGS[option]
    if flag.metavar is None:
        return {"action": "store_true", "default": None}
    action = "append" if option == "demuxer_options" else "store"
    return {"action": action, "type": flag.parse, "metavar": flag.metavar}


def add_file(parser: ArgumentParser) -> None:
    """For a command that reads one input, and guesses only if asked."""
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument(
        "--guess", action="store_true", help="find from the pixels what the name does not say"
    )
    add_input_flags(parser)


def select_frames(clip: Clip, frames: slice) -> tuple[Iterator[tuple[int, Frame]], int | None]:
    """The frames of `--frames` with their indices, and their number if known. None at all is an error."""
    part = clip if frames == slice(None) else clip[frames]  # which goes on as long as the decoder does
    total = len(part) if clip.seekable else None

    def numbered() -> Iterator[tuple[int, Frame]]:
        index = None
        for index, frame in zip(part._indices, part, strict=False):
            yield index, frame
        if index is None:
            has = f", which has {len(clip):,}" if clip.seekable else ""
            raise NoSuchFrameError(f"--frames selects no frame of {clip.name!r}{has}; frames count from 0")

    return numbered(), total


def input_options(args: Namespace) -> dict[str, Any]:
    """The options of `open` that the flags gave."""
    options = {name: value for name in INPUT_FLAGS if (value := getattr(args, name, None)) is not None}
    if "demuxer_options" in options:
        options["demuxer_options"] = dict(options["demuxer_options"])
    return options


def options_by_side(args: Namespace, count: int) -> list[dict[str, Any]]:
    """The options of `open` for each of so many clips."""
    own = [
        input_options(Namespace(**{option: getattr(args, f"{option}_{side}") for option in INPUT_FLAGS}))
        for side in SIDES
    ]
    for side, unused in zip(SIDES[count:], own[count:], strict=True):
        for option in unused:
            terminal.note(f"There is no clip {side.upper()}, so {flag_name(option)}-{side} is not used.")
    return [input_options(args) | (own[index] if index < len(own) else {}) for index in range(count)]


def open_input(path: str | os.PathLike[str], args: Namespace, guess: bool = False) -> Clip:
    """Open `path` as the flags say, and print the clip's notes.

    With `guess`, the pixels fill in what the name leaves out. A name that disagrees with the file's length
    is kept, and the best guess printed beside it.
    """
    options = input_options(args)
    try:
        clip = open_quietly(path, guess=guess, **options)
    except LengthError as error:
        if guess and (command := better_reading(path, options)):
            raise LengthError(f"{error}. The best guess from its pixels is `{command}`") from None
        raise
    for sentence in clip.notes:
        terminal.note(in_flag_words(sentence))
    if guess and clip._description.misfit and (command := better_reading(path, options)):
        terminal.note(f"If the picture is wrong, the best guess from its pixels is `{command}`")
    return clip


def open_quietly(path: str | os.PathLike[str], **options: Any) -> Clip:
    """Without printing the clip's notes."""
    return opening.open(path, on_state=_retrying if options.get("reconnect") else None, **options)


def _retrying(state: Any) -> None:
    if state == "lost":
        terminal.note(f"{in_flag_words(str(state.error))}. Connecting again.", once=False)


def better_reading(path: str | os.PathLike[str], options: dict[str, Any]) -> str | None:
    if not opening.can_guess(path):
        return None
    best = opening.best_guess(path, check_options(options))
    if best is None and only(options, STORAGE_OPTIONS):  # the flags may be what is wrong
        best, options = (
            opening.best_guess(path, {}),
            {n: options[n] for n in options if n not in STORAGE_OPTIONS},
        )
    return None if best is None else command_line("play", path, options | best.options)
