"""A wgpu surface on a native window."""

import weakref
from typing import Any

import wgpu

from yuvkit.backends.interface import NativeWindow
from yuvkit.errors import BackendUnavailableError, DeviceLostError
from yuvkit.picture.pixel_format import Size

_FORMATS = ("bgra8unorm", "rgba8unorm")  # never an sRGB one, which would encode a second time


class SwapChain:
    def __init__(self, window: NativeWindow, vsync: bool) -> None:
        info = {**window._asdict(), "method": "screen", "vsync": vsync}
        try:
            self._context: Any = wgpu.gpu.get_canvas_context(info)
        except RuntimeError as why:
            raise BackendUnavailableError(f"wgpu cannot use this window: {why}") from why
        self._size: Size | None = None
        self.format = ""
        configure, exists = type(self._context)._configure_screen_real, window.exists
        context = weakref.proxy(self._context)

        # wgpu-py configures an outdated surface again by itself, which aborts if the window is gone.
        def configure_if_it_exists() -> None:
            if not exists():
                raise DeviceLostError("the window was destroyed")
            configure(context)

        self._context._configure_screen_real = configure_if_it_exists

    def suits(self, adapter: Any) -> bool:
        """Whether the adapter can present here, which must be known first: `configure` aborts if not."""
        try:
            offered = self._context._get_capabilities_screen(adapter)
        except RuntimeError:
            return False
        # For a surface that offers nothing wgpu-py invents defaults, and gives this one as a string.
        if not isinstance(offered["alpha_modes"], list):
            return False
        self.format = next((format for format in _FORMATS if format in offered["formats"]), "")
        self._alpha = "opaque" if "opaque" in offered["alpha_modes"] else offered["alpha_modes"][0]
        return bool(self.format)

    def next_view(self, device: Any, size: Size) -> Any:
        """The view to draw on, or None while the window cannot be seen."""
        if size != self._size:
            if not self.suits(device.adapter):
                raise DeviceLostError("the window's surface was lost")
            self._context.set_physical_size(*size)
            if self._size is None:
                self._context.configure(device=device, format=self.format, alpha_mode=self._alpha)
            self._size = size
        try:
            return self._context.get_current_texture().create_view()
        except wgpu.DrawCancelled as why:
            if str(why).startswith(("Lost", "Error")):
                raise DeviceLostError(f"the window's surface was lost: {why}") from why
            return None

    def present(self) -> None:
        self._context.present()

    def close(self) -> None:
        # Now, not when it is collected: the native window may be destroyed as soon as this returns.
        self._context._release()
