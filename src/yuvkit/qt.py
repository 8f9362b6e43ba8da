"""Video in a Qt application. It needs the `qt` extra, and uses PyQt6 if the host imported that first."""

from yuvkit.integrations.qt.widget import VideoWidget

__all__ = ["VideoWidget"]
