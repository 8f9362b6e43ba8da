"""Built from mapping.c, except on Windows. Importing it installs a handler of SIGBUS."""

from typing import Any

def map_file(descriptor: int, offset: int, length: int, /) -> Any | None:
    """A read-only buffer, already read from the disk. None if the file cannot be mapped, or too many are."""

def faults() -> int:
    """How many of those buffers have turned to zeros, because their file shrank or could not be read."""
