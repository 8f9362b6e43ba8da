"""The values of flags as people type them, for argparse's `type=`."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from yuvkit.errors import Error
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import check_size
from yuvkit.sources import parsing

_T = TypeVar("_T")


def _for_argparse(parse: Callable[[str], _T]) -> Callable[[str], _T]:
    """Of all errors, argparse shows the message of its own kind only."""

    @wraps(parse)
    def checked(text: str) -> _T:
        try:
            return parse(text)
        except Error as why:
            raise ArgumentTypeError(str(why)) from None

    return checked


@_for_argparse
def size(text: str) -> Size:
    return check_size(parsing.parse_size(text))


crop = _for_argparse(parsing.parse_crop)
rate = _for_argparse(parsing.parse_rate)


def integer(text: str) -> int:
    """Decimal, or hexadecimal as debuggers show it. Thousands may be grouped, as in our own messages."""
    tidy = parsing.folded(text).strip()
    if re.fullmatch(r"[+-]?([0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5})", tidy):
        return int(tidy.replace(",", ""))
    if re.fullmatch(r"[+-]?0x[0-9a-f]{1,15}", tidy):
        return int(tidy, 16)
    raise ArgumentTypeError(f"{text[:60]!r} is not a whole number")


def count(text: str) -> int:
    if (value := integer(text)) < 0:
        raise ArgumentTypeError(f"{value} is negative; it counts from 0")
    return value


def per_plane(text: str) -> int | tuple[int, ...]:
    numbers = tuple(map(integer, parsing.folded(text).strip("()[] ").split(",")))
    return numbers[0] if len(numbers) == 1 else numbers


def point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, parsing.folded(text).strip("()[] ").split(","))
    except ValueError:
        raise ArgumentTypeError(f"{text[:60]!r} is not a point; write it as X,Y") from None
    return x, y


def levels(text: str) -> tuple[float, float] | str:
    tidy = parsing.folded(text).strip("()[] ")
    if tidy == "auto":
        return tidy
    try:
        low, high = (
            int(n, 16) if "0x" in n else float(n) for n in re.split(":" if ":" in tidy else ",", tidy)
        )
    except ValueError:
        raise ArgumentTypeError(
            f"{text[:60]!r} is not two levels; write the codes of black and white as LOW:HIGH, or auto"
        ) from None
    return low, high


def numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, parsing.folded(text).strip("()[] ").split(",")))
    except ValueError:
        raise ArgumentTypeError(f"{text[:60]!r} is not a number, or several with commas between") from None


def uniform(text: str) -> tuple[str, tuple[float, ...]]:
    name, value = setting(text)
    return name, numbers(value)


def frames(text: str) -> slice:
    """START:STOP[:STEP] as in Python, or "all"."""
    parts = ["", ""] if text.lower() == "all" else text.split(":")
    if len(parts) not in (2, 3):
        raise ArgumentTypeError(
            f"{text[:60]!r} is not a range of frames; write START:STOP[:STEP], such as 0:100 for the first "
            "hundred, or all"
        )
    return slice(*(integer(part) if part.strip() else None for part in parts))


def setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise ArgumentTypeError(f"{text[:60]!r} is not NAME=VALUE")
    return name, value
