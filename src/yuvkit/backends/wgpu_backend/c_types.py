"""A short cut through wgpu-py's start-up.

cffi resolves each C type that wgpu-py names by parsing it behind every typedef of the header, which adds
seconds to the first frame. Nearly all of them are a declared name, a pointer to one or an array of one, and
can be looked up instead. Anything else, and any cffi whose insides differ, takes the usual way.
"""

import re
from contextlib import suppress
from typing import Any

_SIMPLE = re.compile(r"(\w+) ?(\*|\[\])?")


def look_up_simple_types(ffi: Any) -> None:
    with suppress(AttributeError, ImportError):
        from cffi import model

        declared, parse = ffi._parser._declarations, ffi._parser.parse_type

        def parse_type(text: str) -> Any:
            name, suffix = match.groups() if (match := _SIMPLE.fullmatch(text)) else ("", None)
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
