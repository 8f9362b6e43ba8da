"""How a `Frame` and a `Clip` show themselves in a notebook.

Drawing them needs layers far above theirs, so they look it up here, and the package's root fills this in.
"""

from collections.abc import Callable
from typing import Any

displays: dict[str, Callable[[Any], Any]] = {}
