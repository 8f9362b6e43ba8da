"""The values of flags as people type them, for argparse's `type=`."""

import math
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


def _number(text: str) -> float:
    """Decimal, or a whole number in hexadecimal."""
    try:
        value = float.fromhex(text) if "0x" in text else float(text)
    except (ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"{text[:60]!r} is not a number")
    return value


def numbers(text: str) -> tuple[float, ...]:
    return tuple(map(_number, parsing.folded(text).strip("()[] ").split(",")))


def levels(text: str) -> tuple[float, float] | str:
    tidy = parsing.folded(text).strip("()[] ")
    if tidy == "auto":
        return tidy
    if len(parts := tidy.split(":" if ":" in tidy else ",")) != 2:
        raise ArgumentTypeError(
            f"{text[:60]!r} is not two levels; write the codes of black and white as LOW:HIGH, or auto"
        )
    return _number(parts[0]), _number(parts[1])


def align(text: str) -> int | str:
    word = parsing.folded(text).strip()
    return word if word[:1].isalpha() else integer(text)


def black_level(text: str) -> float | tuple[float, ...]:
    codes = numbers(text)
    return codes[0] if len(codes) == 1 else codes


def white_balance(text: str) -> tuple[float, ...] | str:
    return "auto" if parsing.folded(text).strip() == "auto" else numbers(text)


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
