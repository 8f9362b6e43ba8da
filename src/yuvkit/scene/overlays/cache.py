"""A least-recently-used cache that is bounded in bytes and safe to share among threads."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

_T = TypeVar("_T")

_ENTRY_BYTES = 1024  # about what a key and the objects around a value take
_FEW = 256


class ByteCache(Generic[_T]):
    """Holds `budget` bytes, or up to `ceiling` while its entries are few.

    So a stream of small values (a clock) levels off early, and yet a screenful of large ones stays whole.
    The newest entry is always kept.
    """

    def __init__(self, budget: int, ceiling: int) -> None:
        self._budget = budget
        self._ceiling = ceiling
        self._entries: OrderedDict[Hashable, tuple[_T, int]] = OrderedDict()
        self._lock = threading.Lock()
        self.nbytes = 0

    def get(self, key: Hashable) -> _T | None:
        # No lock: each step is atomic, and an eviction between them is just a miss.
        try:
            self._entries.move_to_end(key)
            return self._entries[key][0]
        except KeyError:
            return None

    def put(self, key: Hashable, value: _T, nbytes: int) -> _T:
        """Returns the value now held, which is another thread's if that came first."""
        entries = self._entries
        with self._lock:
            if key in entries:
                return entries[key][0]
            entries[key] = (value, nbytes + _ENTRY_BYTES)
            self.nbytes += nbytes + _ENTRY_BYTES
            while len(entries) > 1 and self.nbytes > (self._budget if len(entries) > _FEW else self._ceiling):
                self.nbytes -= entries.popitem(last=False)[1][1]
        return value
