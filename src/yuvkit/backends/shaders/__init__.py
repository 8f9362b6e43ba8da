"""The shaders' source files. `modern.py` and `legacy.py` hold what each family's members have in common."""

from functools import cache
from importlib.resources import files


@cache
def shader_source(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
