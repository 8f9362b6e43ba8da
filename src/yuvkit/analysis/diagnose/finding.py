"""What a diagnosis is made of."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Finding:
    """One likely fault in a frame's description."""

    fault: str  # a short name
    message: str  # the cause and the fix
    fix: dict[str, Any]  # the options of `open` to change; none if the data itself is at fault
