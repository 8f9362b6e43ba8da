"""OpenGL ES 3, OpenGL ES 2 and desktop OpenGL 3.3, in a window or with no display."""

from yuvkit.backends.gles.backend import GlBackend
from yuvkit.backends.interface import Backend, Request


def start(request: Request) -> Backend:
    return GlBackend(request)
