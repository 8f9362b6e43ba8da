"""Printing. Results go to standard output and remarks to standard error; a file's name stays text in both."""

import errno
import io
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from yuvkit.errors import Error

_T = TypeVar("_T")

# Control codes, the marks that reorder text, and the surrogates that stand for undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_noted: set[str] = set()


def begin() -> None:
    """Start a command. A console that lacks a letter shows its code instead of failing."""
    _noted.clear()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def flush() -> None:
    if sys.stdout is not None:
        sys.stdout.flush()


def is_closed_pipe(error: BaseException) -> bool:
    """Whether a write failed because its reader has gone, which Windows reports as an invalid argument."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not isinstance(error, Error)
    return isinstance(error, BrokenPipeError) or (
        invalid and sys.platform == "win32" and not getattr(error, "filename", None)
    )


def plain(text: object) -> str:
    """One line, with whatever a terminal would obey spelled out instead."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def _lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def say(text: str = "") -> None:
    print(_lines(text))


def note(text: str, *, once: bool = True) -> None:
    """A remark, by default not repeated."""
    if sys.stderr is None or (once and text in _noted):
        return
    _noted.add(text)
    with suppress(OSError):  # there is nowhere left to report it
        print(f"yuvkit: {_lines(text)}", file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    """Strict JSON, which has no infinity or NaN: they become null."""
    import json

    print(json.dumps(_jsonable(value), indent=2))


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if hasattr(value, "tolist"):
        return _jsonable(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Cells are text, never markup. Off a terminal nothing wraps, so that `grep` finds whole rows."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(Text(plain(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 4096
    with console.capture() as captured:
        console.print(table)
    if title is not None:
        say(title)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def progress(items: Iterable[_T], label: str, total: int | None = None) -> Iterator[_T]:
    """`items`, with a bar on standard error while it is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield from items
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(plain(label), total=total)
        for item in items:
            yield item
            bar.advance(task)
