"""What the player writes over the picture. Importing this loads Pillow, so it waits until it is needed."""

import math
from collections.abc import Iterator, Sequence

from yuvkit.analysis.probe import probe
from yuvkit.app import keys
from yuvkit.app.playback.clip_group import ClipGroup
from yuvkit.app.playback.transport import Transport
from yuvkit.app.player.navigation import Navigation
from yuvkit.app.player.state import PlayerState
from yuvkit.display.window import Window
from yuvkit.picture.frame import Frame
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.overlays import Box, Text
from yuvkit.scene.view import look_of

_PANEL_COLOR = (0, 0, 0, 200)
_TEXT_SIZE, _SMALLEST_TEXT = 14, 6
_TIMELINE_HEIGHT = 6
_STATISTICS_S = 0.25  # figures that changed with every frame could not be read
_RATE_SPAN_S = 2.0


class Panels:
    def __init__(
        self,
        window: Window,
        clips: ClipGroup,
        transport: Transport,
        state: PlayerState,
        navigation: Navigation,
        statistics_anchor: str,
    ) -> None:
        self._window, self._clips, self._transport = window, clips, transport
        self._state, self._navigation = state, navigation
        self._statistics_anchor = statistics_anchor
        self._statistics: list[str] = []
        self._statistics_time = -math.inf

    def tile_labels(self) -> list[Overlay]:
        """Each clip's name and frame number, which differ between clips of different rates."""
        numbered = zip(self._clips.names, self._transport.current.indices, strict=True)
        return [Text(f"{name}  #{n}", anchor="top", size=_TEXT_SIZE, background=True) for name, n in numbered]

    def overlays(self, frames: Sequence[Frame], now: float) -> Iterator[Overlay]:
        state, footer = self._state, []
        if "statistics" in state.open_panels:
            if state.paused or state.message or now - self._statistics_time >= _STATISTICS_S:
                self._statistics, self._statistics_time = self._measure(frames[0], now), now
            yield self._panel(self._statistics, self._statistics_anchor)
        if state.message and state.message.text:
            footer += state.message.text.split("\n")
        elif state.message:
            footer.append(f"{'Paused at' if state.paused else 'Frame'} {self._position()}")
            yield from self._timeline()
        if "values" in state.open_panels:
            footer += self._values(frames)
        if footer:
            yield self._panel(footer, "bottomleft")
        if "help" in state.open_panels:
            yield self._panel(self._help(), "center")

    def _panel(self, lines: list[str], anchor: str) -> Overlay:
        """Shrunk, if need be, to fit a small window."""
        width, height = self._window.size
        fitting = min((width - 24) / (0.62 * max(map(len, lines)) + 1), (height - 24) / (1.25 * len(lines)))
        size = max(_SMALLEST_TEXT, min(_TEXT_SIZE, int(fitting)))
        text = "\n".join(lines)
        return Text(text, anchor=anchor, align="left", font="monospace", size=size, background=_PANEL_COLOR)

    def _help(self) -> list[str]:
        lines, (width, height) = keys.help_lines(keys.PLAYER), self._window.size
        if height >= min(width, 20 * len(lines)):
            return lines
        half, column = (len(lines) + 1) // 2, max(map(len, lines)) + 2
        return [
            left.ljust(column) + right for left, right in zip(lines[:half], [*lines[half:], ""], strict=False)
        ]

    def _timeline(self) -> Iterator[Overlay]:
        if length := self._clips.length():
            width, height = self._window.size
            played = width * min(1, (self._transport.position + 1) / length)
            for side, color in ((width, _PANEL_COLOR), (played, (80, 170, 255))):
                rect = (0, height - _TIMELINE_HEIGHT, side, _TIMELINE_HEIGHT)
                yield Box(rect, thickness=0, fill=color, space="view")

    def _position(self) -> str:
        clips, current = self._clips, self._transport.current
        seconds = current.number / clips.fps if current.time is None else max(0.0, current.time)
        minutes, rest = divmod(round(1000 * seconds), 60_000)
        length = f" of {count}" if (count := clips.length()) else ""
        return f"{current.number}{length}  {minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}"

    def _measure(self, frame: Frame, now: float) -> list[str]:
        state, transport = self._state, self._transport
        backend, stats = self._window.backend, self._window.stats
        recent = [] if state.paused else [then for then in state.show_times if now - then < _RATE_SPAN_S]
        rate = (len(recent) - 1) / (recent[-1] - recent[0]) if recent and recent[-1] > recent[0] else 0.0
        target = self._clips.fps * transport.speed
        color = " ".join(filter(None, (frame.matrix, frame.range, frame.transfer)))
        return [
            f"picture   {frame.format} {frame.size[0]}x{frame.size[1]} {color}",
            f"frame     {self._position()}",
            f"back end  {backend.name} on {backend.caps.adapter[:40]}",
            f"rate      {rate:.1f} of {target:.4g} fps, {transport.dropped} dropped",
            f"time      upload {stats.upload_ms:.1f} ms, draw {stats.draw_ms:.1f} ms",
        ]

    def _values(self, frames: Sequence[Frame]) -> list[str]:
        """The stored values under the pointer, and at the same place in every other picture."""
        hit = self._navigation.hit()
        if hit is None or hit.picture_position is None:
            return ["Point at the picture to read its values"]
        (x, y), (width, height) = hit.picture_position, frames[hit.tile].display_size
        points = [(x * f.display_size[0] / width, y * f.display_size[1] / height) for f in frames]
        look = look_of(self._navigation.view)
        lines = [str(probe(frame, point, look)) for frame, point in zip(frames, points, strict=True)]
        if len(lines) == 1:
            return lines
        return [f"{line}  {name}" for line, name in zip(lines, self._clips.names, strict=True)]
