"""An effect that follows its file while that is edited."""

import os
from collections.abc import Callable

from yuvkit.errors import EffectError, Error
from yuvkit.scene.effect import Effect

CHECK_S = 0.2


class EffectFile:
    """A version that cannot be read or compiled is reported, and the last one that drew stays in force."""

    def __init__(self, path: str, uniforms: dict[str, tuple[float, ...]]) -> None:
        self.enabled = True
        self._path, self._uniforms = path, uniforms
        self._loaded = self._seen = self._stamp()
        self.newest: Effect | None = Effect.from_file(path, uniforms)
        self.last_good: Effect | None = None

    @property
    def effect(self) -> Effect | None:
        return self.newest if self.enabled else None

    def reload(self, report: Callable[[str], None]) -> bool:
        """Call it every `CHECK_S`. True if there is a new version to draw."""
        before, self._seen = self._seen, self._stamp()
        # Editors save in steps, so the file must have stood still for one check.
        if self._seen is None or self._seen != before or self._seen == self._loaded:
            return False
        self._loaded = self._seen
        try:
            self.newest = Effect.from_file(self._path, self._uniforms)
        except Error as why:
            report(str(why))
            return False
        return True

    def draw(self, draw: Callable[[Effect | None], object], report: Callable[[EffectError], None]) -> None:
        try:
            draw(self.effect)
        except EffectError as why:
            self.newest = None if self.newest is self.last_good else self.last_good
            report(why)
            draw(self.effect)
        self.last_good = self.effect or self.last_good

    def toggle(self) -> str:
        self.enabled = not self.enabled
        return f"Effect {'on' if self.enabled else 'off'}"

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = os.stat(self._path)
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino
