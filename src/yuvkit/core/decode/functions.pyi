"""What this folder adds to `_core`. decode.h describes the structures."""

from typing import Any

from numpy.typing import NDArray

def decode_rows(
    targets: tuple[NDArray[Any], ...],
    source: NDArray[Any],
    tiles: tuple[int, int, int],
    packings: bytes,
    threads: int,
    /,
) -> None: ...
def demosaic(
    targets: tuple[NDArray[Any], ...],
    source: NDArray[Any],
    depth_and_shift: tuple[int, int],
    first_red: tuple[int, int],
    balances: bytes,
    threads: int,
    /,
) -> None: ...
