"""Video in a notebook's cell. It needs the `jupyter` extra; a `Frame` shows itself without that."""

from yuvkit.integrations.jupyter.live_view import LiveView
from yuvkit.integrations.jupyter.player import Player

__all__ = ["LiveView", "Player"]
