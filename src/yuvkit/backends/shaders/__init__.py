"""The shaders' source files. `modern.py` and `legacy.py` give each family's switches and constants."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files


def shader_source(name: str, switches: Mapping[str, int]) -> str:
    """A file's whole text, behind the definitions that it expects."""
    return "".join(f"#define {switch} {value}\n" for switch, value in switches.items()) + _with_includes(name)


@cache
def _with_includes(name: str) -> str:
    text = files(__name__).joinpath(name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"$', lambda found: _with_includes(found[1]), text, flags=re.M)
