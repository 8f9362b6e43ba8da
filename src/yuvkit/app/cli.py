"""The `yuvkit` command: picks one command's module, runs it, and turns any failure into one line."""

import argparse
import gc
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

from yuvkit.app import terminal
from yuvkit.errors import Error, Notice, OptionError

COMMANDS = {
    "play": "play a file, pipe, stream or camera in a window",
    "render": "write one frame, or a range of them, as images",
    "info": "describe a file and its planes, and diagnose a wrong picture",
    "formats": "list the pixel formats and their names",
    "demo": "play a moving test pattern",
    "check": "test each back end on this machine",
    "guess": "find a raw dump's size, format and stride from its pixels",
    "compare": "measure PSNR and SSIM between two clips",
    "convert": "write frames back as tightly packed raw video or Y4M",
    "inspect": "examine and compare frames in a desktop application",
}

FAILED = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message} (see `{self.prog} --help`)")


def command_parser(name: str) -> argparse.ArgumentParser:
    """The parser of one command. Only now is the command's module imported."""
    module = import_module(f"yuvkit.app.commands.{name}")
    # An abbreviation that works today would break when a later release adds a flag.
    parser = _Parser(prog=f"yuvkit {name}", description=module.__doc__, allow_abbrev=False)
    module.configure(parser)
    parser.set_defaults(_run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if ours_alone := arguments is None:
        _hasten_start_up()
    terminal.begin()
    try:
        with _notices_as_lines():
            status = _run(list(sys.argv[1:] if arguments is None else arguments), ours_alone)
            terminal.flush()
            return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (Error, OSError, MemoryError) as error:
        if terminal.is_closed_pipe(error):
            _abandon_output()
            return _PIPE_CLOSED
        _report(f"error: {str(error) or 'out of memory'}", once=False)
        try:
            terminal.flush()
        except OSError:
            _abandon_output()
        return FAILED


def _hasten_start_up() -> None:
    """For when the process is ours alone."""
    gc.set_threshold(50_000)  # importing makes many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a spinning thread for each core


def _connect_meanwhile() -> None:
    from yuvkit.display.native.sdl_video import start_early

    os.environ.setdefault("OPENBLAS_MAIN_FREE", "1")  # or NumPy would set it while the other thread reads
    # Reading its table of accented letters is half of Xlib's start, and nobody types text here.
    os.environ.setdefault("XCOMPOSEFILE", os.devnull)
    start_early()


def _report(message: str, once: bool = True) -> None:
    from yuvkit.app.flags import in_flag_words  # which loads NumPy, and must wait for the above

    terminal.note(in_flag_words(message), once=once)


def _run(arguments: list[str], ours_alone: bool) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if not arguments or arguments[0] in ("-h", "--help"):
        terminal.say(_overview())
        return 0 if arguments else FAILED
    if arguments[0] in ("-V", "--version"):
        from importlib.metadata import PackageNotFoundError, version

        try:
            terminal.say(f"yuvkit {version('yuvkit')}")
        except PackageNotFoundError:
            terminal.say("yuvkit (not installed, so of no known version)")
        return 0
    if arguments[0] in COMMANDS:
        name = arguments.pop(0)
    else:
        _refuse_misspelt_command(arguments[0])
        name = "play"
    if ours_alone and name in ("play", "demo"):
        _connect_meanwhile()
    args = parse(command_parser(name), arguments)
    status: int = args._run(args)
    return status


def _overview() -> str:
    commands = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: yuvkit COMMAND [options]\n"
        "       yuvkit FILE [options]     the same as `yuvkit play FILE`\n\n"
        f"Raw YUV and RGB video on screen.\n\ncommands:\n{commands}\n\n"
        "`yuvkit COMMAND --help` lists a command's options, and `yuvkit --version` prints the version."
    )


def _refuse_misspelt_command(word: str) -> None:
    if word.isalpha() and not os.path.exists(word):
        from difflib import get_close_matches

        close = get_close_matches(word.lower()[:40], COMMANDS, 1)
        hint = f"did you mean `yuvkit {close[0]}`?" if close else "`yuvkit --help` lists the commands"
        raise OptionError(f"{word!r} is neither a command nor a file; {hint}")


def parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """As argparse does, but taking negative values, and passing over the words that only ffplay needs."""
    from yuvkit.app.flags import DEINTERLACING

    end = arguments.index("--") if "--" in arguments else len(arguments)
    words: list[str] = []
    bare: list[str] = []
    for word in arguments[:end]:
        last = words[-1] if words else ""
        if re.fullmatch(r"-\.?[0-9][0-9a-fx,:.+-]*", word) and re.fullmatch(r"--[a-z-]+", last):
            words[-1] += f"={word}"
        elif last == "-f" and word in ("rawvideo", "yuv4mpegpipe"):
            words.pop()
        elif word != "-i":
            words.append(word)
    for index in reversed(range(len(words))):
        if (
            words[index] == "--deinterlace"
            and "".join(words[index + 1 : index + 2]).lower() not in DEINTERLACING
        ):
            bare.append(words.pop(index))  # last of all, so that it takes no file for its value
    # Python 3.11 loses a "--" when it parses flags and files intermixed.
    words += [f"./{word}" if word[:1] == "-" and word != "-" else word for word in arguments[end + 1 :]]
    return parser.parse_intermixed_args(words + bare)


@contextmanager
def _notices_as_lines() -> Iterator[None]:
    with warnings.catch_warnings(action="always", category=Notice):
        show_others = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *where: Any, **how: Any) -> None:
            if issubclass(category, Notice):
                _report(str(message))
            else:
                show_others(message, category, *where, **how)

        warnings.showwarning = show
        yield


def _abandon_output() -> None:
    """Python flushes standard output again as it exits, and would print that second failure."""
    with suppress(OSError, ValueError, AttributeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
