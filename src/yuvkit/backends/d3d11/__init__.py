"""Direct3D 11, through ctypes."""

from contextlib import ExitStack

from yuvkit.backends.d3d11.device import D3D11Device
from yuvkit.backends.d3d11.nv12 import NV12Device
from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import Backend, Request
from yuvkit.backends.self_check import quick_check
from yuvkit.errors import BackendError, BackendUnavailableError


def start(request: Request) -> Backend:
    if request.upload != "native":
        return GpuBackend(D3D11Device(request), request.stats)
    device = NV12Device(request)
    backend = GpuBackend(device, request.stats)
    with ExitStack() as on_failure:
        on_failure.callback(backend.close)
        if not device.has_nv12():
            raise BackendUnavailableError(f"{device.caps.adapter} has no NV12 textures; leave upload= out")
        try:  # even when d3d11 is asked for by name, since drivers differ most in their video formats
            quick_check(backend)
        except BackendError as why:
            raise BackendUnavailableError(f"with NV12 textures, {why}, or leave upload= out") from why
        on_failure.pop_all()
    return backend
