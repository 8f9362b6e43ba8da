"""Direct3D 11, through ctypes."""

from yuvkit.backends.d3d11.device import D3D11Device
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import Backend, Request


def start(request: Request) -> Backend:
    return GpuBackend(D3D11Device(request), request.stats)
