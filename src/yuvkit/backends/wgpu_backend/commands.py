"""The commands of one frame, given straight to wgpu's C functions.

wgpu-py checks and builds each call's structs in Python, which takes several times as long as the call.
Objects are still its own.
"""

from typing import Any

from yuvkit.backends.gpu.device import Draw
from yuvkit.backends.wgpu_backend import fatal_calls
from yuvkit.backends.wgpu_backend.gpu import Gpu
from yuvkit.backends.wgpu_backend.internals import ffi, handle, lib
from yuvkit.picture.pixel_format import Size

_WHOLE_BUFFER = 2**64 - 1


class Transfer:
    """The structs of a copy between rows of memory and an area at a texture's left edge."""

    __slots__ = ("buffer", "extent", "layout", "texture")

    def __init__(self, texture: Any, top: int, size: Size, pitch: int) -> None:
        place = {"texture": handle(texture), "origin": (0, top, 0), "aspect": lib.WGPUTextureAspect_All}
        self.texture = ffi.new("WGPUTexelCopyTextureInfo *", place)
        self.extent = ffi.new("WGPUExtent3D *", (*size, 1))
        self.buffer = ffi.new("WGPUTexelCopyBufferInfo *", {"layout": (0, pitch, size[1])})
        self.layout = ffi.addressof(self.buffer, "layout")


class Commands:
    """Records until `submit`, and then starts afresh. Use it in the GPU's `with` block."""

    def __init__(self, gpu: Gpu) -> None:
        device, self._gpu = gpu.device, gpu
        self.encoder: Any = None  # from `begin` until `submit`
        self._device, self._queue = handle(device), handle(device.queue)
        self._probe, self._no_bytes = gpu.probe, ffi.new("uint8_t *")
        self._finished = ffi.new("WGPUCommandBuffer *")
        self._seen_alive = False  # since the last `begin`
        attachment = {
            "depthSlice": lib.WGPU_DEPTH_SLICE_UNDEFINED,
            "loadOp": lib.WGPULoadOp_Clear,
            "storeOp": lib.WGPUStoreOp_Store,
            "clearValue": (0, 0, 0, 1),
        }
        self._attachment = ffi.new("WGPURenderPassColorAttachment *", attachment)
        self._pass = ffi.new(
            "WGPURenderPassDescriptor *", {"colorAttachmentCount": 1, "colorAttachments": self._attachment}
        )

    def write_texture(self, transfer: Transfer, data: Any) -> None:
        """It needs no `begin`, and happens ahead of all that is recorded."""
        memory = ffi.from_buffer(data)
        lib.wgpuQueueWriteTexture(
            self._queue, transfer.texture, memory, data.nbytes, transfer.layout, transfer.extent
        )
        self._seen_alive = True

    def begin(self) -> None:
        """Raises on a lost device, as any write does, so it goes ahead of the calls that would panic."""
        if not self._seen_alive:
            lib.wgpuQueueWriteBuffer(self._queue, handle(self._probe), 0, self._no_bytes, 0)
        self._seen_alive = False
        self._gpu.raise_any_error()
        if self.encoder is None:
            self.encoder = lib.wgpuDeviceCreateCommandEncoder(self._device, ffi.NULL)

    def copy_to_texture(self, transfer: Transfer, buffer: Any, offset: int) -> None:
        transfer.buffer.buffer, transfer.layout.offset = handle(buffer), offset
        lib.wgpuCommandEncoderCopyBufferToTexture(
            self.encoder, transfer.buffer, transfer.texture, transfer.extent
        )
        transfer.layout.offset = 0

    def copy_to_buffer(self, transfer: Transfer, buffer: Any) -> None:
        transfer.buffer.buffer = handle(buffer)
        lib.wgpuCommandEncoderCopyTextureToBuffer(
            self.encoder, transfer.texture, transfer.buffer, transfer.extent
        )

    def draw(self, view: Any, vertex_buffer: Any, draws: list[Draw]) -> None:
        """`view` is a WGPUTextureView."""
        self._attachment.view = view
        commands, current = lib.wgpuCommandEncoderBeginRenderPass(self.encoder, self._pass), None
        try:
            lib.wgpuRenderPassEncoderSetVertexBuffer(commands, 0, handle(vertex_buffer), 0, _WHOLE_BUFFER)
            for material, first, vertices in draws:
                if material.pipeline is not current:
                    current = material.pipeline
                    lib.wgpuRenderPassEncoderSetPipeline(commands, handle(current))
                lib.wgpuRenderPassEncoderSetBindGroup(commands, 0, handle(material.bind_group), 0, ffi.NULL)
                lib.wgpuRenderPassEncoderDraw(commands, vertices, 1, first, 0)
        finally:  # an open pass would spoil the encoder for the next frame
            lib.wgpuRenderPassEncoderEnd(commands)
            lib.wgpuRenderPassEncoderRelease(commands)

    def submit(self) -> None:
        finished = lib.wgpuCommandEncoderFinish(self.encoder, ffi.NULL)
        try:
            self._gpu.raise_any_error()
            self._finished[0] = finished
            fatal_calls.submit(self._queue, 1, self._finished)
        finally:
            lib.wgpuCommandBufferRelease(finished)
            self.discard()

    def discard(self) -> None:
        encoder, self.encoder = self.encoder, None
        if encoder is not None:
            lib.wgpuCommandEncoderRelease(encoder)
