"""What the player writes over the picture. Importing this loads Pillow, so it waits until it is needed."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from yuvkit.analysis.probe import probe
from yuvkit.app.player.keys import help_lines
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.overlays import Box, Text

if TYPE_CHECKING:
    from yuvkit.app.player.player import Player

_PLATE = (0, 0, 0, 200)
_TEXT_SIZE, _SMALLEST_TEXT = 14, 6
_TIMELINE_HEIGHT = 6
_STATISTICS_S = 0.25  # figures that changed with every frame could not be read
_RATE_SPAN_S = 2.0


class Panels:
    def __init__(self, player: "Player") -> None:
        self.name_tags = [Text(name, anchor="top", size=_TEXT_SIZE, background=True) for name in player.names]
        self._player = player
        self._statistics: list[str] = []
        self._statistics_time = -math.inf

    def overlays(self, now: float) -> Iterator[Overlay]:
        player, footer = self._player, []
        if "statistics" in player.open_panels:
            if player.paused or player.message or now - self._statistics_time >= _STATISTICS_S:
                self._statistics, self._statistics_time = self._measure(now), now
            yield self._panel(self._statistics, "topright" if player.captions else "topleft")
        if player.message and player.message.words:
            footer.append(player.message.words)
        elif player.message:
            footer.append(f"{'Paused at' if player.paused else 'Frame'} {self._place()}")
            yield from self._timeline()
        if "values" in player.open_panels:
            footer += self._values()
        if footer:
            yield self._panel(footer, "bottomleft")
        if "help" in player.open_panels:
            yield self._panel(self._help(), "center")

    def _panel(self, lines: list[str], anchor: str) -> Overlay:
        """Shrunk, if need be, to fit a small window."""
        width, height = self._player.window.size
        fitting = min((width - 24) / (0.62 * max(map(len, lines)) + 1), (height - 24) / (1.25 * len(lines)))
        size = max(_SMALLEST_TEXT, min(_TEXT_SIZE, int(fitting)))
        text = "\n".join(lines)
        return Text(text, anchor=anchor, align="left", font="monospace", size=size, background=_PLATE)

    def _help(self) -> list[str]:
        lines, (width, height) = help_lines(), self._player.window.size
        if height >= min(width, 20 * len(lines)):
            return lines
        half, column = (len(lines) + 1) // 2, max(map(len, lines)) + 2
        return [
            left.ljust(column) + right for left, right in zip(lines[:half], [*lines[half:], ""], strict=False)
        ]

    def _timeline(self) -> Iterator[Overlay]:
        if length := self._player.reel.length():
            width, height = self._player.window.size
            played = width * min(1, (self._player.transport.position + 1) / length)
            for side, color in ((width, _PLATE), (played, (80, 170, 255))):
                rect = (0, height - _TIMELINE_HEIGHT, side, _TIMELINE_HEIGHT)
                yield Box(rect, thickness=0, fill=color, space="view")

    def _place(self) -> str:
        reel, shot = self._player.reel, self._player.transport.shot
        seconds = shot.number / reel.fps if shot.time is None else max(0.0, shot.time)
        minutes, rest = divmod(round(1000 * seconds), 60_000)
        length = f" of {count}" if (count := reel.length()) else ""
        return f"{shot.number}{length}  {minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}"

    def _measure(self, now: float) -> list[str]:
        player = self._player
        frame, transport = player.frames()[0], player.transport
        backend, stats = player.window.backend, player.window.stats
        recent = [] if player.paused else [then for then in player.show_times if now - then < _RATE_SPAN_S]
        rate = (len(recent) - 1) / (recent[-1] - recent[0]) if recent and recent[-1] > recent[0] else 0.0
        target = player.reel.fps * transport.speed
        color = " ".join(filter(None, (frame.matrix, frame.range)))
        return [
            f"picture   {frame.format} {frame.size[0]}x{frame.size[1]} {color}",
            f"frame     {self._place()}",
            f"back end  {backend.name} on {backend.caps.adapter[:40]}",
            f"rate      {rate:.1f} of {target:.4g} fps, {transport.dropped} dropped",
            f"time      upload {stats.upload_ms:.1f} ms, draw {stats.draw_ms:.1f} ms",
        ]

    def _values(self) -> list[str]:
        """The stored values under the pointer, and at the same place in every other picture."""
        frames, hit = self._player.frames(), self._player.viewport.hit()
        if hit is None or hit.picture_position is None:
            return ["Point at the picture to read its values"]
        (x, y), (width, height) = hit.picture_position, frames[hit.tile].display_size
        lines = [
            str(probe(f, (x * f.display_size[0] / width, y * f.display_size[1] / height))) for f in frames
        ]
        if len(lines) == 1:
            return lines
        return [f"{line}  {name}" for line, name in zip(lines, self._player.names, strict=True)]
