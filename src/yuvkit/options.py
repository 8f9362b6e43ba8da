"""Checks that turn what callers pass into plain values, or into an error that names the argument."""

import math
import operator
from collections.abc import Callable, Collection, Mapping, Set
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from yuvkit.errors import OptionError

_P = ParamSpec("_P")
_T = TypeVar("_T")


def squash(name: str) -> str:
    """Drop the case and punctuation that people vary: 'BT.709' and 'bt-709' are both 'bt709'."""
    return "".join(name.lower().split()).replace("_", "").replace("-", "").replace(".", "")


def choice(what: str, value: object, names: Collection[str], aliases: Mapping[str, str] | None = None) -> str:
    """The one of `names` that `value` spells."""
    if isinstance(value, str):
        name = squash(value)
        name = (aliases or {}).get(name, name)
        if name in names:
            return name
    raise OptionError(f"unknown {what} {value!r}; use one of {', '.join(names)}")


def integer(what: str, value: Any, least: int | None = None) -> int:
    try:  # 8.0 passes, since OpenCV reports sizes so, and a cache cannot tell it from 8
        whole = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        raise OptionError(f"{what} must be a whole number, got {value!r}") from None
    if least is not None and whole < least:
        raise OptionError(f"{what} must be at least {least}, got {whole}")
    return whole


def number(what: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    try:
        real = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        real = math.nan
    if not math.isfinite(real):
        raise OptionError(f"{what} must be a finite number, got {value!r}")
    if not least <= real <= most:
        bounds = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise OptionError(f"{what} must be {bounds}, got {value!r}")
    return real


def switch(what: str, value: Any) -> bool:
    if not hasattr(value, "__len__") and value in (True, False):
        return bool(value)
    raise OptionError(f"{what} must be True or False, got {value!r}")


def fields(what: str, value: Any, *names: str) -> tuple[Any, ...]:
    """`value` as a tuple with one item for each of `names`."""
    try:
        if not isinstance(value, str | bytes | Set | Mapping) and len(value) == len(names):
            return tuple(value)
    except TypeError:
        pass
    raise OptionError(f"{what} must be ({', '.join(names)}), got {value!r}")


def remembered(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Cache a function of callers' raw arguments, which may be lists or arrays and so have no hash."""
    cached: Callable[..., _T] = lru_cache(maxsize=256)(function)

    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return cached(*args, **kwargs)
        except TypeError:
            pass
        return function(*args, **kwargs)

    return call
