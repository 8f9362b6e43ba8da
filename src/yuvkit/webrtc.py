"""RetainedScene aiortc's video tracks. It needs the `webrtc` extra."""

from yuvkit.integrations.webrtc import play

__all__ = ["play"]
