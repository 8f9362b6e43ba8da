"""The wgpu calls."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends import shaders
from yuvkit.backends.gpu import staging
from yuvkit.backends.gpu.device import Draw, Job, Write
from yuvkit.backends.gpu.uploads import as_flat_bytes
from yuvkit.backends.interface import Image, Request
from yuvkit.backends.shaders import modern
from yuvkit.backends.wgpu_backend.gpu import find_gpu
from yuvkit.backends.wgpu_backend.staging import StagingRing
from yuvkit.backends.wgpu_backend.swap_chain import SwapChain
from yuvkit.errors import BackendError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.lowering import Pass, Profile, TextureShape


def _format(shape: TextureShape) -> str:
    return f"{'rgba'[: shape.lanes]}{8 * shape.word}uint"


@dataclass(slots=True)
class _Texture:
    shape: TextureShape
    texture: Any
    view: Any


def _area(texture: _Texture, words: NDArray[Any], top: int) -> tuple[dict[str, Any], tuple[int, int, int]]:
    rows, count = words.shape
    return {"texture": texture.texture, "origin": (0, top, 0)}, (count // texture.shape.lanes, rows, 1)


@dataclass(slots=True)
class _Material:
    pipeline: Any
    bind_group: Any


@dataclass(slots=True)
class _Offscreen:
    size: Size
    texture: Any
    view: Any
    readback: Any
    pitch: int


class WgpuDevice:
    pitches: Literal["bytes", "texels", "tight"] = "bytes"

    def __init__(self, request: Request) -> None:
        self._stats = request.stats
        self._swap_chain: SwapChain | None = None
        surface = request.surface

        def open_window() -> Callable[[Any], bool]:
            assert surface is not None
            self._swap_chain = SwapChain(surface.open_native(), request.vsync)
            return self._swap_chain.suits

        try:
            self._gpu = find_gpu(request, open_window if surface else None)
        except BaseException:
            if self._swap_chain is not None:
                self._swap_chain.close()
            raise
        self.name, self.caps = self._gpu.name, self._gpu.caps
        self._llvmpipe = shaders.is_llvmpipe(self.caps)
        self.profile = Profile("modern", pairs=self._llvmpipe)
        self._device = self._gpu.device
        self._encoder: Any = None  # open from the first staged upload until the job is submitted
        self._ring = StagingRing(self._device)
        self._vertices: NDArray[np.float32] | None = None
        self._vertex_buffer: Any = None
        self._offscreen: _Offscreen | None = None

    def make_texture(self, shape: TextureShape, target: bool) -> _Texture:
        usage = "TEXTURE_BINDING|" + ("RENDER_ATTACHMENT" if target else "COPY_DST")
        with self._gpu:
            texture = self._device.create_texture(size=(*shape[:2], 1), format=_format(shape), usage=usage)
            return _Texture(shape, texture, texture.create_view())

    def write_textures(self, writes: list[Write]) -> None:
        with self._gpu:
            # A direct write would overtake the copies in an open encoder.
            staged = self._encoder is not None or staging.worth_staging(writes)
            places, length = staging.lay_out(writes) if staged else ([], 0)
            if 0 < length <= self._gpu.largest_buffer:
                buffer = self._ring.fill(places, length)
                self._encoder = self._encoder or self._device.create_command_encoder()
                for (texture, words, top), (_, offset, pitch) in zip(writes, places, strict=True):
                    source = {"buffer": buffer, "offset": offset, "bytes_per_row": pitch}
                    self._encoder.copy_buffer_to_texture(source, *_area(texture, words, top))
                return
            for texture, words, top in writes:
                destination, extent = _area(texture, words, top)
                layout = {"bytes_per_row": words.strides[0]}
                self._device.queue.write_texture(destination, as_flat_bytes(words), layout, extent)

    def make_material(self, step: Pass, textures: list[_Texture], blend: bool) -> _Material:
        views, sizes = [texture.view for texture in textures], [texture.shape[:2] for texture in textures]
        views += [self._gpu.unused_texture] * (modern.MAX_FETCHES - len(views))
        with self._gpu:
            block = self._device.create_buffer_with_data(data=modern.constants(step, sizes), usage="UNIFORM")
            entries = [
                {"binding": n, "resource": resource}
                for n, resource in enumerate([block, *views, self._gpu.sampler])
            ]
            bind_group = self._device.create_bind_group(layout=self._gpu.bindings, entries=entries)
            format = _format(step.target) if step.target else self._color_format
            programs = modern.programs(step, sizes, True, self._llvmpipe)
            pipelines = [self._gpu.pipeline(switches, format, blend, self._stats) for switches in programs]
            return _Material(pipelines[0], bind_group)

    def release(self, resource: _Texture | _Material) -> None:
        # The rest goes with its last reference: submitting work that uses a destroyed texture aborts.
        if isinstance(resource, _Texture) and prod(resource.shape) >= staging.WORTH_IT_BYTES:
            with self._gpu:
                self._ring.empty()

    def render(self, job: Job) -> Image:
        with self._gpu:
            if self._offscreen is None or self._offscreen.size != job.size:
                self._offscreen = self._make_offscreen(job.size)
            target, (width, height) = self._offscreen, job.size
            encoder = self._encode(job, target.view)
            layout = {"buffer": target.readback, "bytes_per_row": target.pitch}
            encoder.copy_texture_to_buffer({"texture": target.texture}, layout, (width, height, 1))
            self._submit(encoder)
            self._offscreen = None  # until its buffer is unmapped again
            target.readback.map_sync("READ")
            memory = target.readback.read_mapped(copy=False)
            image = np.ndarray((height, width, 4), np.uint8, memory, 0, (target.pitch, 4, 1)).copy()
            target.readback.unmap()
            self._offscreen = target
        return image if self._color_format == "rgba8unorm" else image.take([2, 1, 0, 3], axis=2)

    def present(self, job: Job) -> None:
        if self._swap_chain is None:
            raise BackendError(f"this {self.name} back end has no window to present to")
        with self._gpu:
            # Made first, since it raises on a lost device where asking for the next view would abort.
            self._encoder = self._encoder or self._device.create_command_encoder()
            view = self._swap_chain.next_view(self._device, job.size)
            self._submit(self._encode(job, view))
            self._swap_chain.present()

    def read_screen(self, job: Job) -> Image:
        # A swap chain's images cannot be read everywhere; the same pipelines draw a texture of their format.
        return self.render(job)

    def close(self) -> None:
        self._encoder = self._offscreen = self._vertex_buffer = None
        with suppress(BackendError), self._gpu:
            self._ring.empty()
        if self._swap_chain is not None:
            self._swap_chain.close()

    @property
    def _color_format(self) -> str:
        return self._swap_chain.format if self._swap_chain else "rgba8unorm"

    def _make_offscreen(self, size: Size) -> _Offscreen:
        usage, pitch = "RENDER_ATTACHMENT|COPY_SRC", staging.aligned(4 * size[0])
        texture = self._device.create_texture(size=(*size, 1), format=self._color_format, usage=usage)
        readback = self._device.create_buffer(size=pitch * size[1], usage="COPY_DST|MAP_READ")
        return _Offscreen(size, texture, texture.create_view(), readback, pitch)

    def _encode(self, job: Job, view: Any) -> Any:
        encoder, self._encoder = self._encoder or self._device.create_command_encoder(), None
        if job.vertices is not self._vertices:
            if self._vertex_buffer is None or self._vertex_buffer.size < job.vertices.nbytes:
                self._vertex_buffer = self._device.create_buffer(
                    size=2 * job.vertices.nbytes, usage="VERTEX|COPY_DST"
                )
            self._device.queue.write_buffer(self._vertex_buffer, 0, job.vertices)
            self._vertices = job.vertices
        for result, draw in job.prepasses:
            self._encode_pass(encoder, result.view, [draw])
        if view is not None:
            self._encode_pass(encoder, view, job.draws)
        return encoder

    def _encode_pass(self, encoder: Any, view: Any, draws: list[Draw]) -> None:
        attachment = {"view": view, "load_op": "clear", "store_op": "store", "clear_value": (0, 0, 0, 1)}
        commands = encoder.begin_render_pass(color_attachments=[attachment])
        commands.set_vertex_buffer(0, self._vertex_buffer)
        current = None
        for material, first, vertices in draws:
            if material.pipeline is not current:
                current = material.pipeline
                commands.set_pipeline(current)
            commands.set_bind_group(0, material.bind_group)
            commands.draw(vertices, 1, first)
        commands.end()

    def _submit(self, encoder: Any) -> None:
        self._device.queue.submit([encoder.finish()])
        self._ring.submitted()
