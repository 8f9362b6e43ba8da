"""Every use of wgpu-py's private parts, which are why yuvkit asks for one minor version of it.

Each frame's work goes straight to wgpu's C functions, in `lib`, with the handles of wgpu-py's objects.
"""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from wgpu.backends.wgpu_native import ffi, lib
from wgpu.backends.wgpu_native._api import error_handler
from wgpu.backends.wgpu_native._helpers import ErrorSlot, get_surface_id_from_info
from wgpu.backends.wgpu_native.extras import set_instance_extras

from yuvkit.backends.interface import NativeWindow

__all__ = ["ErrorTrap", "create_surface", "ffi", "handle", "lib", "make_instance"]

_SIMPLE_TYPE = re.compile(r"(\w+) ?(\*|\[\])?")

handle: Callable[[Any], Any] = operator.attrgetter("_internal")


@cache
def make_instance() -> None:
    look_up_simple_types()
    # wgpu's own GL back end is slow to probe and cannot present. If the host program made the instance
    # first, its choice stands.
    with suppress(RuntimeError):
        set_instance_extras(backends=["Primary"], flags=[])


def create_surface(window: NativeWindow) -> Any:
    """A WGPUSurface. Raises `RuntimeError` on a platform that wgpu-py does not know."""
    return get_surface_id_from_info(window._asdict())


class ErrorTrap:
    """Between `begin` and `end`, collects what the C functions report on this thread: they raise nothing."""

    def __init__(self) -> None:
        self._slot = ErrorSlot(__name__)

    def begin(self) -> None:
        self._listeners = error_handler._get_proxy_stack()
        self._listeners.append(self._slot)

    def end(self) -> None:
        self._listeners.pop()

    def take(self) -> str | None:
        message: str | None = self._slot.message
        self._slot.message = None
        return message


def look_up_simple_types() -> None:
    """Shorten start-up by seconds.

    cffi resolves each C type that wgpu-py names by parsing it behind every typedef of the header. Nearly all
    of them are a declared name, a pointer to one or an array of one, and can be looked up instead. Anything
    else, and any cffi whose insides differ, takes the usual way.
    """
    with suppress(AttributeError, ImportError):
        from cffi import model

        declared, parse = ffi._parser._declarations, ffi._parser.parse_type

        def parse_type(text: str) -> Any:
            name, suffix = match.groups() if (match := _SIMPLE_TYPE.fullmatch(text)) else ("", None)
            if f"typedef {name}" in declared:
                base, qualifiers = declared[f"typedef {name}"]
            elif name in model.PrimitiveType.ALL_PRIMITIVE_TYPES:
                base, qualifiers = model.PrimitiveType(name), 0
            elif name == "void":
                base, qualifiers = model.void_type, 0
            else:
                return parse(text)
            if suffix == "*":
                return model.PointerType(base, qualifiers)
            return model.ArrayType(base, None) if suffix else base

        ffi._parser.parse_type = parse_type
