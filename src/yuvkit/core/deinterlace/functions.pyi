"""What this folder adds to `_core`."""

from typing import Any

from numpy.typing import NDArray

def deinterlace(
    target: NDArray[Any],
    plane: NDArray[Any],
    kept_was: NDArray[Any],
    other_was: NDArray[Any],
    parity: int,
    second: bool,
    depth: int,
    shift: int,
    /,
) -> None:
    """Copy the rows of one parity, and work out the others. The target must not overlap a source.

    `kept_was` has the previous frame's rows of that parity, and `other_was` its other rows.
    """
