"""The shaders' source files. `modern.py` and `legacy.py` hold what each family's members have in common."""

from functools import cache
from importlib.resources import files

from yuvkit.backends.interface import Caps

Switches = tuple[tuple[str, int], ...]  # the constants that a shader's source expects ahead of it


def is_llvmpipe(caps: Caps) -> bool:
    """Mesa's software driver, which virtual machines draw with, and whose costs are not a GPU's.

    It loads uniforms afresh for every eight pixels but varyings once, and a fetch costs more than a copy.
    """
    return not caps.hardware and "llvmpipe" in caps.adapter


@cache
def shader_source(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
