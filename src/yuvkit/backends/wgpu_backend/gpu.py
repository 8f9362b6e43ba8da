"""One wgpu device for each adapter, shared by every window and renderer, with its pipelines."""

import threading
from collections.abc import Callable
from types import TracebackType
from typing import Any

import wgpu

from yuvkit.backends.gpu.device import VERTEX_BYTES, choose_adapter
from yuvkit.backends.interface import Caps, Request, Stats
from yuvkit.backends.shaders import modern, shader_source
from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.backends.wgpu_backend import fatal_calls, naga_errors
from yuvkit.backends.wgpu_backend.internals import ErrorTrap, handle, lib, make_instance
from yuvkit.errors import BackendError, BackendUnavailableError, DeviceLostError, Error

_APIS = {"D3D12": "d3d12", "Metal": "metal", "Vulkan": "vulkan"}  # wgpu's names and ours, best first
_WGPU_ERRORS = (wgpu.GPUError, RuntimeError)
_KINDS = ("DiscreteGPU", "IntegratedGPU", "Unknown", "CPU")
_REMEDIES = {
    "d3d12": "it needs Windows 10 or later",
    "metal": "it needs a Mac with a Metal GPU",
    "vulkan": "install the GPU's Vulkan driver (Debian: mesa-vulkan-drivers)",
}
_SOLID = modern.ModernVariant((), False, 0, False)
_OVER = {
    "color": {"src_factor": "src-alpha", "dst_factor": "one-minus-src-alpha"},
    "alpha": {"src_factor": "zero", "dst_factor": "one"},
}
_VERTEX_LAYOUT = {
    "array_stride": VERTEX_BYTES,
    "attributes": [{"format": "float32x4", "offset": 16 * n, "shader_location": n} for n in range(2)],
}


def glsl(variant: modern.ModernVariant, vertex: bool) -> str:
    return "#version 450\n" + shader_source("modern_wgpu.glsl", variant.switches() | {"VERTEX": int(vertex)})


class Gpu:
    """Use it in a `with` block, which takes its lock and turns wgpu's errors into ours.

    That includes those of its C functions, which raise nothing themselves.
    """

    def __init__(self, adapter: Any) -> None:
        info, limit = adapter.info, adapter.limits["max-texture-dimension-2d"]
        self.name = _APIS[info["backend_type"]]
        self.caps = Caps(
            info["device"], info["description"] or info["vendor"], _is_hardware(adapter), max_texture=limit
        )
        self.largest_buffer: int = adapter.limits["max-buffer-size"]
        self._lost = False
        self._lock = threading.RLock()
        self._errors = ErrorTrap()
        self._pipelines: dict[tuple[modern.ModernVariant, str, bool], Any] = {}
        with self:
            self.device = adapter.request_device_sync(required_limits={"max-texture-dimension-2d": limit})
            lib.wgpuDeviceAddRef(handle(self.device))  # never to be dropped: that panics if it is lost
            self.bindings = self._bindings([{"texture": {"sample_type": "uint"}}] * modern.MAX_TEXTURES)
            self.effect_bindings = self._bindings([{"texture": {}}, {"sampler": {}}])
            self.bilinear = self.device.create_sampler(mag_filter="linear", min_filter="linear")
            self._layout = self.device.create_pipeline_layout(bind_group_layouts=[self.bindings])
            spare = self.device.create_texture(size=(1, 1, 1), format="r8uint", usage="TEXTURE_BINDING")
            self._vertex_shader = self._compile(_SOLID, "vertex")
            self.probe = self.device.create_buffer(size=4, usage="COPY_DST")  # a write fails once it is lost
            self.unused_texture = spare.create_view()

    def pipeline(self, variant: modern.ModernVariant, format: str, blend: bool, stats: Stats) -> Any:
        key = (variant, format, blend)
        if key not in self._pipelines:
            self._pipelines[key] = self._link(self._layout, self._compile(variant, "fragment"), format, blend)
            stats.shaders_compiled += 1
        return self._pipelines[key]

    def effect_pipelines(self, shader: EffectShader, format: str) -> dict[bool, Any]:
        """By whether they blend. Both are made now, so that any error comes now."""
        source = shader.source(
            "effect.glsl", "#version 450\n", YK_WGPU=1, YK_SOFTWARE=int(not self.caps.hardware)
        )
        layout = self.device.create_pipeline_layout(bind_group_layouts=[self.effect_bindings])
        try:
            module = self.device.create_shader_module(label="fragment", code=source)
            return {blend: self._link(layout, module, format, blend) for blend in (False, True)}
        except wgpu.GPUError as why:
            if self.is_lost():
                raise
            raise naga_errors.explain(shader, source, str(why), self._log_of) from None

    def raise_any_error(self) -> None:
        """Ahead of a call that would panic after one."""
        if message := self._errors.take():
            raise wgpu.GPUError(message)

    def is_lost(self) -> bool:
        """wgpu has no working signal for a lost device but the failure of the next call."""
        try:
            if not (self._lost or fatal_calls.has_panicked()):
                # Not an empty command buffer, whose memory wgpu never frees unless it is submitted.
                self.device.queue.write_buffer(self.probe, 0, bytes(4))
                return False
        except (wgpu.GPUError, AttributeError):
            self._lost = True
        return True

    def _log_of(self, source: str) -> str:
        try:
            self.device.create_shader_module(label="fragment", code=source)
        except wgpu.GPUError as why:
            return str(why)
        return ""

    def _bindings(self, kinds: list[dict[str, Any]]) -> Any:
        kinds = [{"buffer": {"type": "uniform"}}, *kinds]
        entries = [{"binding": n, "visibility": "FRAGMENT", **kind} for n, kind in enumerate(kinds)]
        return self.device.create_bind_group_layout(entries=entries)

    def _link(self, layout: Any, fragment: Any, format: str, blend: bool) -> Any:
        return self.device.create_render_pipeline(
            layout=layout,
            vertex={"module": self._vertex_shader, "buffers": [_VERTEX_LAYOUT]},
            fragment={"module": fragment, "targets": [{"format": format, "blend": _OVER if blend else None}]},
        )

    def _compile(self, variant: modern.ModernVariant, stage: str) -> Any:
        # wgpu-py takes a GLSL module's stage from its label.
        return self.device.create_shader_module(label=stage, code=glsl(variant, stage == "vertex"))

    def __enter__(self) -> None:
        self._lock.acquire()
        if self._lost or fatal_calls.has_panicked():  # any further submit would panic
            self._lock.release()
            raise DeviceLostError(f"the {self.name} device on {self.caps.adapter} was lost")
        self._errors.begin()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            self._errors.end()
            if message := self._errors.take():
                error = error or wgpu.GPUError(message)
            if isinstance(error, _WGPU_ERRORS) and not isinstance(error, Error):
                detail = " ".join(str(error).split())
                raise (DeviceLostError if self.is_lost() else BackendError)(
                    f"{self.name}: {detail}"
                ) from error
        finally:
            self._lock.release()


def _is_hardware(adapter: Any) -> bool:
    return bool(adapter.info["adapter_type"] != "CPU")


_shared: dict[tuple[str, int], Gpu] = {}
_choosing = threading.Lock()


def adapters_for(name: str) -> list[Any]:
    """Best first."""
    make_instance()
    apis = [api for api, ours in _APIS.items() if name in ("wgpu", ours)]
    found = [
        adapter for adapter in wgpu.gpu.enumerate_adapters_sync() if adapter.info["backend_type"] in apis
    ]
    if not found:
        raise BackendUnavailableError(f"no adapter was found; {_REMEDIES.get(name, _REMEDIES['vulkan'])}")

    def rank(adapter: Any) -> tuple[int, int]:
        kind = adapter.info["adapter_type"]
        return _KINDS.index(kind if kind in _KINDS else "Unknown"), apis.index(adapter.info["backend_type"])

    return sorted(found, key=rank)


def find_gpu(request: Request, make_filter: Callable[[], Callable[[Any], bool]] | None) -> Gpu:
    """`make_filter` opens the window, so it is only called once some adapter is known to suit."""

    def choose(adapters: list[Any]) -> Any:
        return adapters[choose_adapter([(a.info["device"], _is_hardware(a)) for a in adapters], request)]

    fatal_calls.check_no_panic()
    with _choosing:
        adapters = adapters_for(request.name)
        adapter = choose(adapters)
        if make_filter is not None and not (presents := make_filter())(adapter):
            able = [] if request.adapter else list(filter(presents, adapters))
            if not able:
                raise BackendUnavailableError(f"{adapter.info['device']} cannot present to this window")
            adapter = choose(able)
        twins = [other for other in adapters if other.summary == adapter.summary]
        key = (adapter.summary, twins.index(adapter))
        if key not in _shared or _shared[key].is_lost():
            _shared[key] = Gpu(adapter)
        return _shared[key]
