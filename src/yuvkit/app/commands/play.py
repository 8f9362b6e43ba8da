"""Play a file, pipe, stream or camera in a window. Several play side by side, in step."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from yuvkit.app import terminal
from yuvkit.app.inputs import FILE_HELP, add_input_flags, command_line, input_options, open_input
from yuvkit.app.player.launch import add_player_flags, play
from yuvkit.app.player.overrides import Overrides
from yuvkit.errors import OptionError
from yuvkit.picture.format_names import known_format, with_uv_swapped
from yuvkit.sources.clip import Clip, map_frames


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILE_HELP)
    add_input_flags(parser)
    add_player_flags(parser)


def run(args: Namespace) -> int:
    if args.files.count("-") > 1:
        raise OptionError("standard input can be played only once; name files for the others")
    with ExitStack() as stack:
        clips = [stack.enter_context(open_input(path, args, guess=True)) for path in args.files]
        for clip in clips:
            map_frames(clip)
        overrides = play(clips, args)
        if len(clips) == 1:
            _offer_command(clips[0], overrides, args)
    return 0


def _offer_command(clip: Clip, overrides: Overrides, args: Namespace) -> None:
    """Whoever has corrected a picture with the keys wants the flags that do the same."""
    changes = dict(overrides.options)
    if overrides.swapped and clip.format.model == "yuv":
        swapped = with_uv_swapped(clip.format).name
        if known_format(swapped) is None or "format" not in clip.options:  # no flag can say it
            return
        changes["format"] = swapped
    if changes:
        command = command_line("play", args.files[0], input_options(args) | changes)
        terminal.note(f"To open it as last shown: {command}")
