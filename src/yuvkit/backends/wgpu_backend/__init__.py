"""Vulkan, Metal and Direct3D 12, through wgpu."""

import sys

from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import Backend, Request
from yuvkit.errors import BackendUnavailableError

_ONLY_ON = {"metal": ("darwin", "macOS"), "d3d12": ("win32", "Windows")}


def start(request: Request) -> Backend:
    platform, system = _ONLY_ON.get(request.name, (sys.platform, ""))
    if platform != sys.platform:
        raise BackendUnavailableError(f"it exists only on {system}")
    try:
        from yuvkit.backends.wgpu_backend.device import WgpuDevice
    except (ImportError, OSError, RuntimeError) as why:
        raise BackendUnavailableError(f"wgpu cannot be loaded ({why}); pip install wgpu") from why
    return GpuBackend(WgpuDevice(request), request.stats)
