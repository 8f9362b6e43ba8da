"""What a diagnosis is made of."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Finding:
    """One likely fault in a frame's description."""

    fault: str  # a short name
    message: str  # the cause and the fix
    fix: dict[str, Any]  # the options of `open` to change, or as None to drop; empty if the data is at fault
