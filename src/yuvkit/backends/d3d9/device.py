"""The Direct3D 9 calls that draw. Everything here is released before a reset, and made again after it."""

import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yuvkit.backends.com import IUnknown, rows_at
from yuvkit.backends.d3d9 import api, shaders
from yuvkit.backends.d3d9.card import COLOR_FORMAT, TEXTURE_FORMATS, Card, presentation
from yuvkit.backends.gpu.device import VERTEX_BYTES, Draw, GpuJob, Write
from yuvkit.backends.hlsl_compiler import compile_effect
from yuvkit.backends.host import host
from yuvkit.backends.hresult import CallError
from yuvkit.backends.interface import Image, Request
from yuvkit.backends.shaders import legacy
from yuvkit.backends.shaders.bytecode import bytecode
from yuvkit.backends.shaders.effects import ALPHA_UNIT, EffectShader
from yuvkit.errors import BackendError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.lowering import GpuProfile, RenderPass, TextureShape

_MOST_VERTICES = 3 * 0x4000  # in one call: within the 16-bit counts of old drivers
_VERTEX_LAYOUT = (api.D3DVERTEXELEMENT9 * 4)(
    (0, 0, api.D3DDECLTYPE_FLOAT2, 0, api.D3DDECLUSAGE_POSITION, 0),
    (0, 8, api.D3DDECLTYPE_FLOAT2, 0, api.D3DDECLUSAGE_TEXCOORD, 0),
    (0, 16, api.D3DDECLTYPE_FLOAT4, 0, api.D3DDECLUSAGE_TEXCOORD, 1),
    (0xFF, 0, api.D3DDECLTYPE_UNUSED),  # the end
)


@dataclass(slots=True)
class D3D9Texture:
    shape: TextureShape
    texture: api.IDirect3DTexture9


@dataclass(slots=True)
class D3D9Material:
    shader: IUnknown
    constants: bytes
    samplers: list[tuple[api.IDirect3DTexture9, int]]  # each texture with its filter
    blend: bool
    vertex_shader: IUnknown


@dataclass(slots=True)
class _SizedSurface:
    size: Size
    surface: api.IDirect3DSurface9
    swap_chain: api.IDirect3DSwapChain9 | None = None  # whose back buffer it is

    def release(self) -> None:
        self.surface.release()
        if self.swap_chain is not None:
            self.swap_chain.release()


class D3D9Device:
    name = "d3d9"
    profile = GpuProfile("legacy")
    pitches: Literal["bytes", "texels", "tight"] = "bytes"

    def __init__(self, card: Card, request: Request) -> None:
        self.caps = card.caps
        self.underlay: Callable[[api.IDirect3DSurface9], None] | None = None  # paints a target before a job
        self._device = device = card.device
        self._window, self._vsync, self._stats = card.window, request.vsync, request.stats
        self._shader_model = card.shader_model
        self._shaders: dict[str, IUnknown] = {}
        self._surfaces: dict[Literal["screen", "offscreen", "readback"], _SizedSurface] = {}

        self._vertex_shader = IUnknown.out_of(device.CreateVertexShader, bytecode("vs_2_0"))
        self._vertex_layout = IUnknown.out_of(device.CreateVertexDeclaration, _VERTEX_LAYOUT)
        device.SetVertexDeclaration(self._vertex_layout)
        device.SetRenderState(api.D3DRS_CULLMODE, api.D3DCULL_NONE)
        device.SetRenderState(api.D3DRS_SRCBLEND, api.D3DBLEND_SRCALPHA)
        device.SetRenderState(api.D3DRS_DESTBLEND, api.D3DBLEND_INVSRCALPHA)
        for unit in range(legacy.MAX_FETCHES):
            device.SetSamplerState(unit, api.D3DSAMP_ADDRESSU, api.D3DTADDRESS_CLAMP)
            device.SetSamplerState(unit, api.D3DSAMP_ADDRESSV, api.D3DTADDRESS_CLAMP)

    def make_texture(self, shape: TextureShape, target: bool) -> D3D9Texture:
        kind = (api.D3DUSAGE_DYNAMIC, TEXTURE_FORMATS[shape.lanes], api.D3DPOOL_DEFAULT)
        return D3D9Texture(
            shape, api.IDirect3DTexture9.out_of(self._device.CreateTexture, *shape[:2], 1, *kind, ..., None)
        )

    def write_textures(self, writes: list[Write]) -> None:
        memory = api.D3DLOCKED_RECT()
        for texture, words, top in writes:
            assert top == 0, "locking discards the texture, so it is written whole"
            texture.texture.LockRect(0, memory, None, api.D3DLOCK_DISCARD)
            try:
                host().copy_plane(rows_at(memory.pBits, memory.Pitch, words.shape, words.dtype), words)
            finally:
                texture.texture.UnlockRect(0)

    def make_material(self, step: RenderPass, textures: list[D3D9Texture], blend: bool) -> D3D9Material:
        name = shaders.name_of(legacy.variant(step))
        if name not in self._shaders:
            self._shaders[name] = IUnknown.out_of(self._device.CreatePixelShader, bytecode(name))
            self._stats.shaders_compiled += 1
        samplers = [
            (texture.texture, api.D3DTEXF_POINT if fetch.filter == "nearest" else api.D3DTEXF_LINEAR)
            for texture, fetch in zip(textures, step.fetches, strict=True)
        ]
        constants = legacy.constants(step, [texture.shape for texture in textures])
        return D3D9Material(self._shaders[name], constants, samplers, blend, self._vertex_shader)

    def make_color_target(self, size: Size) -> D3D9Texture:
        kind = (api.D3DUSAGE_RENDERTARGET, api.D3DFMT_A8R8G8B8, api.D3DPOOL_DEFAULT)
        texture = api.IDirect3DTexture9.out_of(self._device.CreateTexture, *size, 1, *kind, ..., None)
        return D3D9Texture(TextureShape(*size, 4, 1), texture)

    def compile_effect(self, shader: EffectShader) -> IUnknown:
        return IUnknown.out_of(self._device.CreatePixelShader, compile_effect(shader, self._shader_model))

    def make_effect(
        self, shader: IUnknown, constants: bytes, picture: D3D9Texture, blend: bool
    ) -> D3D9Material:
        name = f"vs_{self._shader_model}_0"  # both shaders must be of one model
        if name not in self._shaders:
            self._shaders[name] = IUnknown.out_of(self._device.CreateVertexShader, bytecode(name))
        samplers = [(picture.texture, api.D3DTEXF_LINEAR)] * (ALPHA_UNIT + 1)
        return D3D9Material(shader, constants, samplers, blend, self._shaders[name])

    def release(self, resource: D3D9Texture | D3D9Material | IUnknown) -> None:
        if not isinstance(resource, D3D9Material):
            (resource.texture if isinstance(resource, D3D9Texture) else resource).release()

    def render(self, job: GpuJob) -> Image:
        target = self._surface("offscreen", job.size, self._make_offscreen)
        self._run(job, target.surface)
        return self._read(target)

    def present(self, job: GpuJob) -> bool:
        screen = self._surface("screen", job.size, self._make_screen)
        self._run(job, screen.surface)
        assert screen.swap_chain is not None
        return bool(screen.swap_chain.Present(None, None, None, None, 0) != api.S_PRESENT_OCCLUDED)

    def read_screen(self, job: GpuJob) -> Image:
        return self._read(self._surfaces["screen"])

    def close(self) -> None:
        with suppress(CallError):  # a removed device holds nothing
            self._device.SetPixelShader(None)
            self._device.SetVertexShader(None)
            self._unbind()
        for surface in self._surfaces.values():
            surface.release()
        for held in (*self._shaders.values(), self._vertex_shader, self._vertex_layout):
            held.release()

    def _unbind(self) -> None:
        """The device holds on to what is bound, and a reset fails until it lets go."""
        for unit in range(legacy.MAX_FETCHES):
            self._device.SetTexture(unit, None)
        own = IUnknown.out_of(self._device.GetBackBuffer, 0, 0, api.D3DBACKBUFFER_TYPE_MONO)
        self._device.SetRenderTarget(0, own)

    def _surface(
        self,
        role: Literal["screen", "offscreen", "readback"],
        size: Size,
        make: Callable[[Size], _SizedSurface],
    ) -> _SizedSurface:
        if role in self._surfaces and self._surfaces[role].size != size:
            self._unbind()
            self._surfaces.pop(role).release()  # first, for cards with little memory
        if role not in self._surfaces:
            self._surfaces[role] = make(size)
        return self._surfaces[role]

    def _make_screen(self, size: Size) -> _SizedSurface:
        if self._window is None:
            raise BackendError("this d3d9 back end has no window to present to")
        wanted = presentation(self._window, size, self._vsync)
        chain = api.IDirect3DSwapChain9.out_of(self._device.CreateAdditionalSwapChain, wanted)
        return _SizedSurface(
            size, api.IDirect3DSurface9.out_of(chain.GetBackBuffer, 0, api.D3DBACKBUFFER_TYPE_MONO), chain
        )

    def _make_offscreen(self, size: Size) -> _SizedSurface:
        make = self._device.CreateRenderTarget
        return _SizedSurface(
            size, api.IDirect3DSurface9.out_of(make, *size, COLOR_FORMAT, 0, 0, False, ..., None)
        )

    def _make_readback(self, size: Size) -> _SizedSurface:
        make = self._device.CreateOffscreenPlainSurface
        return _SizedSurface(
            size, api.IDirect3DSurface9.out_of(make, *size, COLOR_FORMAT, api.D3DPOOL_SYSTEMMEM, ..., None)
        )

    def _run(self, job: GpuJob, target: api.IDirect3DSurface9) -> None:
        for result, draw in job.prepasses:
            self._unbind()  # the texture may not be sampled while it is drawn in
            surface = api.IDirect3DSurface9.out_of(result.texture.GetSurfaceLevel, 0)
            self._draw(job, [draw], surface, result.shape[:2])
        if self.underlay is not None:
            self.underlay(target)
        self._draw(job, job.draws, target, job.size)

    def _draw(self, job: GpuJob, draws: list[Draw], target: api.IDirect3DSurface9, size: Size) -> None:
        device, (width, height), vertices = self._device, size, job.vertices.ctypes.data
        device.SetRenderTarget(0, target)  # which also sets the viewport
        device.SetVertexShaderConstantF(0, struct.pack("4f", -1 / width, 1 / height, 0, 0), 1)
        device.BeginScene()
        try:
            for material, first, count in draws:
                self._use(material)
                for start in range(first, first + count, _MOST_VERTICES):
                    triangles = min(_MOST_VERTICES, first + count - start) // 3
                    device.DrawPrimitiveUP(
                        api.D3DPT_TRIANGLELIST, triangles, vertices + start * VERTEX_BYTES, VERTEX_BYTES
                    )
        finally:
            device.EndScene()

    def _use(self, material: D3D9Material) -> None:
        device = self._device
        device.SetRenderState(api.D3DRS_ALPHABLENDENABLE, material.blend)
        device.SetVertexShader(material.vertex_shader)
        device.SetPixelShader(material.shader)
        if material.constants:
            device.SetPixelShaderConstantF(0, material.constants, len(material.constants) // 16)
        for unit, (texture, filter) in enumerate(material.samplers):
            device.SetTexture(unit, texture)
            device.SetSamplerState(unit, api.D3DSAMP_MINFILTER, filter)
            device.SetSamplerState(unit, api.D3DSAMP_MAGFILTER, filter)

    def _read(self, target: _SizedSurface) -> Image:
        width, height = target.size
        copy, memory = (
            self._surface("readback", target.size, self._make_readback).surface,
            api.D3DLOCKED_RECT(),
        )
        self._device.GetRenderTargetData(target.surface, copy)
        copy.LockRect(memory, None, api.D3DLOCK_READONLY)
        try:
            image = rows_at(memory.pBits, memory.Pitch, (height, width), ">u4").astype("<u4")
        finally:
            copy.UnlockRect()
        image >>= 8  # the bytes were B, G, R, X, and the swap made them X, R, G, B
        image |= 0xFF000000
        return image.view(np.uint8).reshape(height, width, 4)
