"""Vulkan, Metal and Direct3D 12, through wgpu."""

import sys
import warnings

from yuvkit.backends.gpu.backend import GpuBackend
from yuvkit.backends.interface import Backend, Request
from yuvkit.errors import BackendUnavailableError, Notice

_ONLY_ON = {"metal": ("darwin", "macOS"), "d3d12": ("win32", "Windows")}


def start(request: Request) -> Backend:
    platform, system = _ONLY_ON.get(request.name, (sys.platform, ""))
    if platform != sys.platform:
        raise BackendUnavailableError(f"it exists only on {system}")
    try:
        from yuvkit.backends.wgpu_backend.device import WgpuDevice
    except (ImportError, OSError, RuntimeError) as why:
        raise BackendUnavailableError(f"wgpu cannot be loaded ({why}); pip install wgpu") from why
    device = WgpuDevice(request)
    if device.name == "d3d12" and not device.caps.hardware and request.adapter is None:
        warnings.warn("d3d12 is drawing with WARP, in software: no GPU was found", Notice, stacklevel=2)
    return GpuBackend(device, request.stats)
