"""Showing and sending aiortc's video tracks. It needs the `webrtc` extra."""

from typing import TYPE_CHECKING, Any

from yuvkit.integrations.webrtc import play

if TYPE_CHECKING:
    from yuvkit.integrations.webrtc_track import Track

__all__ = ["Track", "play"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """`Track` derives from a class of aiortc's, which this module must import without."""
        if name != "Track":
            raise AttributeError(f"module 'yuvkit.webrtc' has no attribute {name!r}")
        from yuvkit.integrations.webrtc_track import Track

        return Track
