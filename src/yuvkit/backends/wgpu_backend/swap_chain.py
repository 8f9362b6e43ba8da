"""A wgpu surface on a native window.

wgpu-native answers most failures of a surface with a panic, after which it is of no more use at best. So each
call here comes after a check of what it needs; docs/contributing.md lists them.
"""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from yuvkit.backends.interface import NativeWindow
from yuvkit.backends.wgpu_backend import fatal_calls
from yuvkit.backends.wgpu_backend.gpu import Gpu
from yuvkit.backends.wgpu_backend.internals import create_surface, ffi, handle, lib
from yuvkit.errors import BackendUnavailableError, DeviceLostError
from yuvkit.picture.pixel_format import Size

# Never an sRGB format, which would encode a second time.
_FORMATS = {lib.WGPUTextureFormat_BGRA8Unorm: "bgra8unorm", lib.WGPUTextureFormat_RGBA8Unorm: "rgba8unorm"}
_FIFO, _MAILBOX, _IMMEDIATE = (
    getattr(lib, f"WGPUPresentMode_{name}") for name in ("Fifo", "Mailbox", "Immediate")
)
_OPTIMAL, _SUBOPTIMAL, _TIMEOUT, _OCCLUDED, _OUTDATED = (
    getattr(lib, f"WGPUSurfaceGetCurrentTextureStatus_{name}")
    for name in ("SuccessOptimal", "SuccessSuboptimal", "Timeout", "Occluded", "Outdated")
)
_VULKAN_EXTENSIONS = {"x11": "VK_KHR_xlib_surface", "wayland": "VK_KHR_wayland_surface"}


class WgpuSwapChain:
    """Use it in the GPU's `with` block, and only just after the device has been seen not to be lost."""

    def __init__(self, window: NativeWindow, exists: Callable[[], bool], vsync: bool) -> None:
        if (extension := _VULKAN_EXTENSIONS.get(window.platform)) and extension not in _instance_extensions():
            raise BackendUnavailableError(f"the Vulkan driver cannot draw in a window: it lacks {extension}")
        try:
            self._surface = create_surface(window)
        except RuntimeError as why:
            raise BackendUnavailableError(f"wgpu cannot use this window: {why}") from why
        self.format = ""
        self._exists = exists
        # Under a compositor FIFO waits, for ever on Wayland, until the window can be seen again.
        self._modes = (
            (_MAILBOX, _IMMEDIATE)
            if window.composited
            else (_FIFO, _MAILBOX)
            if vsync
            else (_IMMEDIATE, _MAILBOX, _FIFO)
        )
        self._config = ffi.new("WGPUSurfaceConfiguration *", {"usage": lib.WGPUTextureUsage_RenderAttachment})
        self._size: Size | None = None  # None: it must be configured
        self._acquired = ffi.new("WGPUSurfaceTexture *")
        self._texture: Any = None  # with the next, from `acquire` until `present` or `discard`
        self._view: Any = None
        self._abandoned = False

    def suits(self, adapter: Any) -> bool:
        """Whether the adapter can present here. If so, `format` is the one that it would use."""
        offered = ffi.new("WGPUSurfaceCapabilities *")
        if lib.wgpuSurfaceGetCapabilities(self._surface, handle(adapter), offered) != lib.WGPUStatus_Success:
            return False
        # When a query fails the lists are empty. wgpu-py would make up defaults.
        formats = [offered.formats[n] for n in range(offered.formatCount)]
        modes = [offered.presentModes[n] for n in range(offered.presentModeCount)]
        alphas = [offered.alphaModes[n] for n in range(offered.alphaModeCount)]
        drawable = offered.usages & self._config.usage
        lib.wgpuSurfaceCapabilitiesFreeMembers(offered[0])
        formats = [format for format in _FORMATS if format in formats]
        modes = [mode for mode in self._modes if mode in modes]
        if not (formats and modes and alphas and drawable):
            return False
        config, opaque = self._config, lib.WGPUCompositeAlphaMode_Opaque
        config.format, config.presentMode = formats[0], modes[0]
        config.alphaMode = opaque if opaque in alphas else alphas[0]
        self.format = _FORMATS[formats[0]]
        return True

    def acquire(self, gpu: Gpu, size: Size) -> Any:
        """A WGPUTextureView to draw on, or None if the display has no image to give just now."""
        acquired = self._acquired
        for _ in range(2):
            if size != self._size:
                self._configure(gpu, size)
            fatal_calls.get_current_texture(self._surface, acquired)
            if acquired.status in (_SUBOPTIMAL, _OUTDATED):
                self._size = None
            if acquired.status != _OUTDATED:
                break
        if acquired.status in (_TIMEOUT, _OCCLUDED, _OUTDATED):
            return None
        if acquired.status not in (_OPTIMAL, _SUBOPTIMAL):
            raise DeviceLostError("the window's surface was lost")
        self._texture, self._view = acquired.texture, lib.wgpuTextureCreateView(acquired.texture, ffi.NULL)
        return self._view

    def present(self) -> None:
        if lib.wgpuSurfacePresent(self._surface) != lib.WGPUStatus_Success:
            self._abandon()
            raise DeviceLostError("the picture could not be presented")
        self._release_image()

    def discard(self, gpu: Gpu) -> None:
        """Give up an image that was acquired, if there is one, without showing it."""
        if self._texture is not None and gpu.is_lost():
            self._abandon()
        elif self._texture is not None:
            self._release_image()
            self._size = None  # Vulkan takes an image back only by presenting it, or with its swap chain

    def close(self) -> None:
        surface, self._surface = self._surface, None
        if surface is not None and not (self._abandoned or fatal_calls.has_panicked()):
            with suppress(DeviceLostError):
                fatal_calls.release_surface(surface)

    def _configure(self, gpu: Gpu, size: Size) -> None:
        if not self._exists() or not self.suits(gpu.device.adapter):
            raise DeviceLostError("the window's surface was lost")
        self._config.device, self._config.width, self._config.height = handle(gpu.device), *size
        fatal_calls.configure_surface(self._surface, self._config)
        self._size = size

    def _release_image(self) -> None:
        texture, view, self._texture, self._view = self._texture, self._view, None, None
        lib.wgpuTextureViewRelease(view)
        fatal_calls.release_texture(texture)

    def _abandon(self) -> None:
        """Leak the image and its surface: releasing either would panic, as the device cannot take it back."""
        self._texture = self._view = None
        self._abandoned = True


class _Extension(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char * 256), ("version", ctypes.c_uint32))


def _instance_extensions() -> set[str]:
    """Those that the installed Vulkan drivers offer. One built for computing alone has none for windows."""
    enumerate_extensions = ctypes.CDLL("libvulkan.so.1").vkEnumerateInstanceExtensionProperties
    count = ctypes.c_uint32()
    enumerate_extensions(None, ctypes.byref(count), None)
    found = (_Extension * count.value)()
    enumerate_extensions(None, ctypes.byref(count), found)
    return {extension.name.decode() for extension in found[: count.value]}
