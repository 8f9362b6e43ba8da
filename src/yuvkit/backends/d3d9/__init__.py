"""Direct3D 9, through ctypes."""

from yuvkit.backends.d3d9.backend import D3D9Backend
from yuvkit.backends.interface import Backend, Request


def start(request: Request) -> Backend:
    return D3D9Backend(request)
