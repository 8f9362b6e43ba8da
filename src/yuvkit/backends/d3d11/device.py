"""The Direct3D 11 calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Array, c_void_p
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends import hresult
from yuvkit.backends.com import UINT, IUnknown, rows_at
from yuvkit.backends.d3d11 import api, dxgi, shaders
from yuvkit.backends.d3d11.adapters import open_device
from yuvkit.backends.d3d11.swap_chain import COLOR_FORMAT, DxgiSwapChain
from yuvkit.backends.gpu.device import VERTEX_BYTES, Draw, GpuJob, Write
from yuvkit.backends.hlsl_compiler import compile_effect
from yuvkit.backends.host import host
from yuvkit.backends.interface import Image, Request
from yuvkit.backends.shaders import modern
from yuvkit.backends.shaders.bytecode import bytecode
from yuvkit.backends.shaders.effects import ALPHA_UNIT, EffectShader
from yuvkit.errors import BackendError, DeviceLostError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.lowering import GpuProfile, RenderPass, TextureShape

_Views = c_void_p * modern.MAX_TEXTURES
_CPU_ACCESS = {
    api.D3D11_USAGE_DYNAMIC: api.D3D11_CPU_ACCESS_WRITE,
    api.D3D11_USAGE_STAGING: api.D3D11_CPU_ACCESS_READ,
}
_VERTEX_LAYOUT = (api.D3D11_INPUT_ELEMENT_DESC * 3)(
    (b"POSITION", 0, dxgi.DXGI_FORMAT_R32G32_FLOAT, 0, 0),
    (b"FROM_ANCHOR", 0, dxgi.DXGI_FORMAT_R32G32_FLOAT, 0, 8),
    (b"BASE", 0, dxgi.DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 16),
)
_OVER = api.D3D11_RENDER_TARGET_BLEND_DESC(
    True,
    *(api.D3D11_BLEND_SRC_ALPHA, api.D3D11_BLEND_INV_SRC_ALPHA, api.D3D11_BLEND_OP_ADD),
    *(api.D3D11_BLEND_ZERO, api.D3D11_BLEND_ONE, api.D3D11_BLEND_OP_ADD),
    api.D3D11_COLOR_WRITE_ENABLE_ALL,
)


def _format(shape: TextureShape) -> int:
    lanes = "".join(f"{lane}{8 * shape.word}" for lane in "RGBA"[: shape.lanes])
    return int(getattr(dxgi, f"DXGI_FORMAT_{lanes}_UINT"))


@dataclass(slots=True)
class D3D11Texture:
    size: Size
    texture: IUnknown
    source: IUnknown | None = None  # the view that shaders read
    target: IUnknown | None = None  # the view that they draw on

    def release(self) -> None:
        for held in filter(None, (self.source, self.target, self.texture)):
            held.release()


@dataclass(slots=True)
class D3D11Material:
    shader: IUnknown
    constants: IUnknown
    sources: Array[c_void_p]
    blend: IUnknown | None

    def release(self) -> None:
        self.constants.release()


class D3D11Device:
    name = "d3d11"
    profile = GpuProfile("modern")
    pitches: Literal["bytes", "texels", "tight"] = "bytes"

    def __init__(self, request: Request) -> None:
        self._stats, self._vsync = request.stats, request.vsync
        self._device, self.caps = open_device(request)
        self._window = request.surface.open_native() if request.surface else None
        # Made by the first `present`, so that a device which fails its self-check leaves the window unspoilt.
        self._swap_chain: DxgiSwapChain | None = None
        self._offscreen: D3D11Texture | None = None
        self._staging: D3D11Texture | None = None
        self._shaders: dict[str, IUnknown] = {}
        self._vertices: NDArray[np.float32] | None = None
        self._vertex_buffer, self._vertex_room = IUnknown(), 0

        device, code = self._device, bytecode("vs_4_0")
        self._context = context = api.ID3D11DeviceContext.out_of(device.GetImmediateContext)
        self._over = IUnknown.out_of(device.CreateBlendState, api.D3D11_BLEND_DESC(RenderTarget=(_OVER,)))
        # The context keeps these two. Its default rasterizer state suits, since our triangles run clockwise.
        context.VSSetShader(IUnknown.out_of(device.CreateVertexShader, code, len(code), None), None, 0)
        context.IASetInputLayout(
            IUnknown.out_of(device.CreateInputLayout, _VERTEX_LAYOUT, len(_VERTEX_LAYOUT), code, len(code))
        )
        context.IASetPrimitiveTopology(api.D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST)

    def make_texture(self, shape: TextureShape, target: bool) -> D3D11Texture:
        usage = api.D3D11_USAGE_DEFAULT if target else api.D3D11_USAGE_DYNAMIC
        uses = api.D3D11_BIND_SHADER_RESOURCE | (api.D3D11_BIND_RENDER_TARGET if target else 0)
        with self._explaining_removal():
            return self._texture(shape[:2], _format(shape), usage, uses)

    def write_textures(self, writes: list[Write]) -> None:
        with self._explaining_removal():
            for texture, words, top in writes:
                assert top == 0, "mapping discards the texture, so it is written whole"
                with self._mapped(texture.texture, api.D3D11_MAP_WRITE_DISCARD) as memory:
                    host().copy_plane(rows_at(memory.pData, memory.RowPitch, words.shape, words.dtype), words)

    def make_material(self, step: RenderPass, textures: list[D3D11Texture], blend: bool) -> D3D11Material:
        names = [shaders.name_of(form) for form in shaders.forms_of(modern.variant(step))]
        with self._explaining_removal():
            for name in set(names) - self._shaders.keys():  # both at once, so that no new look makes one
                self._shaders[name] = self._pixel_shader(bytecode(name))
                self._stats.shaders_compiled += 1
            name = names[bool(step.stages)]
            return self._material(self._shaders[name], modern.constants(step), textures, blend)

    def make_color_target(self, size: Size) -> D3D11Texture:
        uses = api.D3D11_BIND_SHADER_RESOURCE | api.D3D11_BIND_RENDER_TARGET
        with self._explaining_removal():
            return self._texture(size, COLOR_FORMAT, api.D3D11_USAGE_DEFAULT, uses)

    def compile_effect(self, shader: EffectShader) -> IUnknown:
        with self._explaining_removal():
            return self._pixel_shader(compile_effect(shader, 4))

    def make_effect(
        self, shader: IUnknown, constants: bytes, picture: D3D11Texture, blend: bool
    ) -> D3D11Material:
        # No sampler is set, since the default one is bilinear and clamps.
        with self._explaining_removal():
            return self._material(shader, constants, [picture] * (ALPHA_UNIT + 1), blend)

    def release(self, resource: D3D11Texture | D3D11Material | IUnknown) -> None:
        resource.release()

    def render(self, job: GpuJob) -> Image:
        with self._explaining_removal():
            if self._offscreen is None or self._offscreen.size != job.size:
                self._offscreen = self._texture(
                    job.size, COLOR_FORMAT, api.D3D11_USAGE_DEFAULT, api.D3D11_BIND_RENDER_TARGET
                )
            self._run(job, self._offscreen.target)
            return self._read(self._offscreen.texture, job.size)

    def present(self, job: GpuJob) -> bool:
        with self._explaining_removal():
            swap_chain = self._swap_chain_of(job.size)
            seen = swap_chain.can_be_seen()
            self._run(job, swap_chain.view if seen else None)
            if seen:
                return swap_chain.present()
            self._context.Flush()  # or the driver would hoard every discarded upload
            return False

    def read_screen(self, job: GpuJob) -> Image:
        with self._explaining_removal():
            swap_chain = self._swap_chain_of(job.size)
            self._run(job, swap_chain.view)
            return self._read(swap_chain.buffer, job.size)

    def close(self) -> None:
        self._context.ClearState()
        if self._swap_chain is not None:
            self._swap_chain.close()
        for held in (
            self._offscreen,
            self._staging,
            self._vertex_buffer,
            self._over,
            *self._shaders.values(),
        ):
            if held is not None:
                held.release()
        # Destruction is deferred until a flush, and until then the window would refuse another swap chain.
        self._context.Flush()
        self._context.release()
        self._device.release()

    @contextmanager
    def _explaining_removal(self) -> Iterator[None]:
        try:
            yield
        except hresult.CallError as why:
            if (reason := self._device.GetDeviceRemovedReason()) < 0:
                raise DeviceLostError(
                    f"{why}; the device was removed with {hresult.describe(reason)}"
                ) from why
            raise

    @contextmanager
    def _mapped(self, resource: IUnknown, how: int) -> Iterator[Any]:
        memory = api.D3D11_MAPPED_SUBRESOURCE()
        self._context.Map(resource, 0, how, 0, memory)
        try:
            yield memory
        finally:
            self._context.Unmap(resource, 0)

    def _pixel_shader(self, code: bytes) -> IUnknown:
        return IUnknown.out_of(self._device.CreatePixelShader, code, len(code), None)

    def _material(
        self, shader: IUnknown, block: bytes, textures: list[D3D11Texture], blend: bool
    ) -> D3D11Material:
        about = api.D3D11_BUFFER_DESC(len(block), api.D3D11_USAGE_IMMUTABLE, api.D3D11_BIND_CONSTANT_BUFFER)
        constants = IUnknown.out_of(self._device.CreateBuffer, about, api.D3D11_SUBRESOURCE_DATA(block))
        sources = _Views(*(texture.source.pointer.value for texture in textures if texture.source))
        return D3D11Material(shader, constants, sources, self._over if blend else None)

    def _texture(self, size: Size, format: int, usage: int, uses: int) -> D3D11Texture:
        about = api.D3D11_TEXTURE2D_DESC(*size, 1, 1, format, (1, 0), usage, uses, _CPU_ACCESS.get(usage, 0))
        made = D3D11Texture(size, IUnknown.out_of(self._device.CreateTexture2D, about, None))
        if uses & api.D3D11_BIND_SHADER_RESOURCE:
            made.source = IUnknown.out_of(self._device.CreateShaderResourceView, made.texture, None)
        if uses & api.D3D11_BIND_RENDER_TARGET:
            made.target = IUnknown.out_of(self._device.CreateRenderTargetView, made.texture, None)
        return made

    def _swap_chain_of(self, size: Size) -> DxgiSwapChain:
        if self._window is None:
            raise BackendError("this d3d11 back end has no window to present to")
        if self._swap_chain is None:
            self._swap_chain = DxgiSwapChain(self._device, self._window, size, self._vsync)
        elif self._swap_chain.size != size:
            self._context.OMSetRenderTargets(0, None, None)
            self._context.Flush()
            self._swap_chain.resize(size)
        return self._swap_chain

    def _run(self, job: GpuJob, target: IUnknown | None) -> None:
        if job.vertices is not self._vertices:
            self._write_vertices(job.vertices)
        for result, draw in job.prepasses:
            self._draw(result.target, result.size, [draw])
        if target is not None:
            self._draw(target, job.size, job.draws)

    def _write_vertices(self, vertices: NDArray[np.float32]) -> None:
        if self._vertex_room < vertices.nbytes:
            about = api.D3D11_BUFFER_DESC(
                2 * vertices.nbytes,
                api.D3D11_USAGE_DYNAMIC,
                api.D3D11_BIND_VERTEX_BUFFER,
                api.D3D11_CPU_ACCESS_WRITE,
            )
            self._vertex_buffer = IUnknown.out_of(self._device.CreateBuffer, about, None)
            self._vertex_room = about.ByteWidth
            self._context.IASetVertexBuffers(0, 1, self._vertex_buffer.pointer, UINT(VERTEX_BYTES), UINT(0))
        with self._mapped(self._vertex_buffer, api.D3D11_MAP_WRITE_DISCARD) as memory:
            rows_at(memory.pData, VERTEX_BYTES, vertices.shape, np.float32)[:] = vertices
        self._vertices = vertices

    def _draw(self, target: IUnknown, size: Size, draws: list[Draw]) -> None:
        context = self._context
        context.OMSetRenderTargets(1, target.pointer, None)
        context.RSSetViewports(1, api.D3D11_VIEWPORT(0, 0, *size, 0, 1))
        for material, first, vertices in draws:
            context.OMSetBlendState(material.blend, None, 0xFFFFFFFF)
            context.PSSetShader(material.shader, None, 0)
            context.PSSetConstantBuffers(0, 1, material.constants.pointer)
            context.PSSetShaderResources(0, modern.MAX_TEXTURES, material.sources)
            context.Draw(vertices, first)
        # The next pass may draw on one of them.
        context.PSSetShaderResources(0, modern.MAX_TEXTURES, _Views())

    def _read(self, texture: IUnknown, size: Size) -> Image:
        if self._staging is None or self._staging.size != size:
            self._staging = self._texture(size, COLOR_FORMAT, api.D3D11_USAGE_STAGING, 0)
        self._context.CopyResource(self._staging.texture, texture)
        image = np.empty((size[1], 4 * size[0]), np.uint8)
        with self._mapped(self._staging.texture, api.D3D11_MAP_READ) as memory:
            host().copy_plane(image, rows_at(memory.pData, memory.RowPitch, image.shape, np.uint8))
        return image.reshape(size[1], size[0], 4)
