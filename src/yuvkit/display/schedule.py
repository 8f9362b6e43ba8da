"""The old home of `Schedule`."""

from yuvkit.display.pacing import DEFAULT_FPS, Schedule

__all__ = ["DEFAULT_FPS", "Schedule"]
