"""The mouse in the player: zoom on the wheel, pan and seek by dragging, fullscreen on a double click."""

from typing import TYPE_CHECKING

from yuvkit.display.events import Event

if TYPE_CHECKING:
    from yuvkit.app.player.player import Player

_ZOOM_PER_NOTCH = 2**0.25
_MOST_NOTCHES = 16
_TIMELINE_REACH = 20  # logical pixels up from the window's bottom edge


class Pointer:
    def __init__(self, player: "Player") -> None:
        self._player = player
        self._scrubbing = False

    def on_wheel(self, event: Event) -> None:
        if event.delta and event.delta[1]:
            viewport, notches = self._player.viewport, min(max(event.delta[1], -_MOST_NOTCHES), _MOST_NOTCHES)
            viewport.pointer = event.position
            self._player.tell(viewport.zoom(_ZOOM_PER_NOTCH**notches, about=event.position))

    def on_mouse(self, event: Event) -> None:
        assert event.position is not None
        player = self._player
        before, player.viewport.pointer = player.viewport.pointer, event.position
        (x, y), (width, height) = event.position, player.window.size
        on_timeline = player.reel.seekable and y >= height - _TIMELINE_REACH
        player.stale |= "values" in player.open_panels
        if event.button != "left" or event.action == "release":
            self._scrubbing = False
            if on_timeline and event.action == "move":
                player.tell(None)
        elif self._scrubbing or (event.action == "press" and on_timeline):
            self._scrubbing = True
            if length := player.reel.length():
                player.seek(int(x / width * length))
        elif event.action == "move" and before is not None:
            player.viewport.drag((x - before[0], y - before[1]))
            player.stale = True
        elif event.clicks == 2:
            player.toggle_fullscreen()
