"""The wgpu calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gpu import staging
from yuvkit.backends.gpu.device import GpuJob, Write
from yuvkit.backends.gpu.uploads import as_one_run
from yuvkit.backends.interface import Image, Request
from yuvkit.backends.shaders import modern
from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.backends.wgpu_backend.buffers import MappedBuffer, StagingRing
from yuvkit.backends.wgpu_backend.commands import Commands, Transfer
from yuvkit.backends.wgpu_backend.gpu import find_gpu
from yuvkit.backends.wgpu_backend.internals import handle
from yuvkit.backends.wgpu_backend.swap_chain import WgpuSwapChain
from yuvkit.errors import BackendError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.lowering import GpuProfile, RenderPass, TextureShape


def _format(shape: TextureShape) -> str:
    return f"{'rgba'[: shape.lanes]}{8 * shape.word}uint"


@dataclass(slots=True)
class WgpuTexture:
    shape: TextureShape
    texture: Any
    view: Any
    last_write: tuple[Any, Transfer] | None = None

    def transfer(self, words: NDArray[Any], top: int, pitch: int) -> Transfer:
        key = (words.shape, top, pitch)
        if self.last_write is None or self.last_write[0] != key:
            size = (words.shape[1] // self.shape.lanes, len(words))
            self.last_write = (key, Transfer(self.texture, top, size, pitch))
        return self.last_write[1]


@dataclass(slots=True)
class WgpuMaterial:
    pipeline: Any
    bind_group: Any


@dataclass(slots=True)
class _Offscreen:
    size: Size
    texture: Any
    view: Any
    readback: MappedBuffer
    pitch: int
    transfer: Transfer


class WgpuDevice:
    profile = GpuProfile("modern")
    pitches: Literal["bytes", "texels", "tight"] = "bytes"

    def __init__(self, request: Request) -> None:
        self._stats = request.stats
        self._swap_chain: WgpuSwapChain | None = None
        surface = request.surface

        def open_window() -> Callable[[Any], bool]:
            assert surface is not None
            self._swap_chain = WgpuSwapChain(surface.open_native(), surface.exists, request.vsync)
            return self._swap_chain.suits

        try:
            self._gpu = find_gpu(request, open_window if surface else None)
            with self._gpu:
                self._commands = Commands(self._gpu)
        except BaseException:
            if self._swap_chain is not None:
                self._swap_chain.close()
            raise
        self.name, self.caps = self._gpu.name, self._gpu.caps
        self._device = self._gpu.device
        self._ring = StagingRing(self._device)
        self._vertices: NDArray[np.float32] | None = None
        self._vertex_buffer: Any = None
        self._offscreen: _Offscreen | None = None

    def make_texture(self, shape: TextureShape, target: bool) -> WgpuTexture:
        usage = "TEXTURE_BINDING|" + ("RENDER_ATTACHMENT" if target else "COPY_DST")
        with self._gpu:
            texture = self._device.create_texture(size=(*shape[:2], 1), format=_format(shape), usage=usage)
            return WgpuTexture(shape, texture, texture.create_view())

    def write_textures(self, writes: list[Write]) -> None:
        commands = self._commands
        with self._gpu:
            # A direct write would overtake the copies that wait to be submitted.
            if commands.encoder is not None or staging.worth_staging(writes):
                places, length = staging.lay_out(writes)
                if length <= self._gpu.largest_buffer:
                    commands.begin()
                    buffer = self._ring.fill(places, length)
                    for (texture, words, top), (_, offset, pitch) in zip(writes, places, strict=True):
                        commands.copy_to_texture(texture.transfer(words, top, pitch), buffer, offset)
                    return
            for texture, words, top in writes:
                commands.write_texture(texture.transfer(words, top, words.strides[0]), as_one_run(words))

    def make_material(self, step: RenderPass, textures: list[WgpuTexture], blend: bool) -> WgpuMaterial:
        views = [texture.view for texture in textures]
        views += [self._gpu.unused_texture] * (modern.MAX_TEXTURES - len(views))
        with self._gpu:
            bind_group = self._bind(self._gpu.bindings, modern.constants(step), views)
            format = _format(step.target) if step.target else self._color_format
            return WgpuMaterial(
                self._gpu.pipeline(modern.variant(step), format, blend, self._stats), bind_group
            )

    def make_color_target(self, size: Size) -> WgpuTexture:
        usage = "TEXTURE_BINDING|RENDER_ATTACHMENT"
        with self._gpu:
            texture = self._device.create_texture(size=(*size, 1), format=self._color_format, usage=usage)
            return WgpuTexture(TextureShape(*size, 4, 1), texture, texture.create_view())

    def compile_effect(self, shader: EffectShader) -> dict[bool, Any]:
        with self._gpu:
            return self._gpu.effect_pipelines(shader, self._color_format)

    def make_effect(
        self, shader: dict[bool, Any], constants: bytes, picture: WgpuTexture, blend: bool
    ) -> WgpuMaterial:
        with self._gpu:
            resources = [picture.view, self._gpu.bilinear]
            return WgpuMaterial(shader[blend], self._bind(self._gpu.effect_bindings, constants, resources))

    def release(self, resource: object) -> None:
        # The rest goes with its last reference: submitting work that uses a destroyed texture panics.
        if isinstance(resource, WgpuTexture) and staging.is_large(resource.shape):
            self._ring.empty()

    def render(self, job: GpuJob) -> Image:
        with self._gpu:
            if self._offscreen is None or self._offscreen.size != job.size:
                self._offscreen = self._make_offscreen(job.size)
            target, (width, height) = self._offscreen, job.size
            self._commands.begin()
            self._record(job, handle(target.view))
            self._commands.copy_to_buffer(target.transfer, target.readback.buffer)
            self._submit()
            self._offscreen = None  # until its buffer is unmapped again
            target.readback.ask_back()
            memory = target.readback.memory()
            image = np.ndarray((height, width, 4), np.uint8, memory, 0, (target.pitch, 4, 1)).copy()
            target.readback.unmap()
            self._offscreen = target
        return image if self._color_format == "rgba8unorm" else image.take([2, 1, 0, 3], axis=2)

    def present(self, job: GpuJob) -> bool:
        if self._swap_chain is None:
            raise BackendError(f"this {self.name} back end has no window to present to")
        with self._gpu:
            self._commands.begin()
            try:
                view = self._swap_chain.acquire(self._gpu, job.size)
                self._record(job, view)
                self._submit()
                if view is not None:
                    self._swap_chain.present()
            except BaseException:
                self._commands.discard()  # which would hold on to the image
                self._swap_chain.discard(self._gpu)
                raise
        return view is not None

    def read_screen(self, job: GpuJob) -> Image:
        # A swap chain's images cannot be read everywhere; the same pipelines draw a texture of their format.
        return self.render(job)

    def close(self) -> None:
        self._offscreen = self._vertex_buffer = None
        self._commands.discard()
        self._ring.empty()
        if self._swap_chain is not None:
            self._swap_chain.close()

    @property
    def _color_format(self) -> str:
        return self._swap_chain.format if self._swap_chain else "rgba8unorm"

    def _bind(self, layout: Any, constants: bytes, resources: list[Any]) -> Any:
        block = self._device.create_buffer_with_data(data=constants, usage="UNIFORM")
        entries = [{"binding": n, "resource": resource} for n, resource in enumerate([block, *resources])]
        return self._device.create_bind_group(layout=layout, entries=entries)

    def _make_offscreen(self, size: Size) -> _Offscreen:
        usage, pitch = "RENDER_ATTACHMENT|COPY_SRC", staging.aligned(4 * size[0])
        texture = self._device.create_texture(size=(*size, 1), format=self._color_format, usage=usage)
        readback = MappedBuffer(self._device, pitch * size[1], writing=False)
        return _Offscreen(
            size, texture, texture.create_view(), readback, pitch, Transfer(texture, 0, size, pitch)
        )

    def _record(self, job: GpuJob, view: Any) -> None:
        if job.vertices is not self._vertices:
            if self._vertex_buffer is None or self._vertex_buffer.size < job.vertices.nbytes:
                self._vertex_buffer = self._device.create_buffer(
                    size=2 * job.vertices.nbytes, usage="VERTEX|COPY_DST"
                )
            self._device.queue.write_buffer(self._vertex_buffer, 0, job.vertices)
            self._vertices = job.vertices
        for result, draw in job.prepasses:
            self._commands.draw(handle(result.view), self._vertex_buffer, [draw])
        if view is not None:
            self._commands.draw(view, self._vertex_buffer, job.draws)

    def _submit(self) -> None:
        self._commands.submit()
        self._ring.submitted()
