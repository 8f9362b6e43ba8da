"""What this folder adds to `_core`. output/passes.py says what the arguments mean."""

from typing import Any, NewType

from numpy.typing import NDArray

Conversion = NewType("Conversion", object)

def make_conversion(
    passes: tuple[tuple[Any, ...], ...], word_bytes: int, opaque: tuple[Any, ...] | None, /
) -> Conversion: ...
def convert(
    conversion: Conversion,
    source: tuple[NDArray[Any], ...],
    target: tuple[NDArray[Any], ...],
    top: int,
    bottom: int,
    source_top: int,
    target_top: int,
    threads: int,
    /,
) -> bool:
    """False, with the target partly written, if the source had to be opaque and is not."""
