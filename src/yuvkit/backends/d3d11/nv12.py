"""`upload="native"`: 8-bit 4:2:0 pictures of even size go up as one NV12 texture, with a view for each plane.

The shaders read those views as they read separate textures, so the pixels are the same.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.com import UINT, IUnknown, rows_at
from yuvkit.backends.d3d11 import api, dxgi
from yuvkit.backends.d3d11.device import D3D11Device, D3D11Material, D3D11Texture
from yuvkit.backends.gpu.device import Write
from yuvkit.backends.host import host
from yuvkit.backends.hresult import CallError
from yuvkit.scene.lowering import RenderPass, TextureShape

_V = 2  # of three planes, the one that goes to the second lane of the chroma
_NO_WEIGHT = (0.0, 0.0, 0.0, 0.0)


@dataclass(slots=True, eq=False)
class _Nv12Texture:
    """What the views of one texture share."""

    texture: IUnknown
    planes: int
    chroma: NDArray[np.uint8]  # U and V are interleaved here, since mapped memory is slow to write by bytes
    kept: dict[int, NDArray[Any]] = field(default_factory=dict)  # planes that came without the others


@dataclass(slots=True, kw_only=True)
class _Nv12Plane(D3D11Texture):
    picture: _Nv12Texture
    index: int


class NV12Device(D3D11Device):
    def has_nv12(self) -> bool:
        uses = UINT()
        try:  # Wine's succeeds, with no use at all
            self._device.CheckFormatSupport(dxgi.DXGI_FORMAT_NV12, uses)
        except CallError:
            return False
        return bool(uses.value & api.D3D11_FORMAT_SUPPORT_TEXTURE2D)

    def make_planes(self, shapes: list[TextureShape]) -> list[D3D11Texture] | None:
        width, height = shapes[-1].width, shapes[-1].height
        luma, alone, paired = (2 * width, 2 * height, 1, 1), (width, height, 1, 1), (width, height, 2, 1)
        if shapes not in ([luma, paired], [luma, alone, alone]):
            return None
        about = api.D3D11_TEXTURE2D_DESC(
            *(2 * width, 2 * height, 1, 1, dxgi.DXGI_FORMAT_NV12, (1, 0)),
            *(api.D3D11_USAGE_DYNAMIC, api.D3D11_BIND_SHADER_RESOURCE, api.D3D11_CPU_ACCESS_WRITE),
        )
        planes: list[D3D11Texture] = []
        with self._explaining_removal():
            texture = IUnknown.out_of(self._device.CreateTexture2D, about, None)
            picture = _Nv12Texture(texture, len(shapes), np.empty((height, 2 * width), np.uint8))
            for index, shape in enumerate(shapes):
                format = dxgi.DXGI_FORMAT_R8G8_UINT if index else dxgi.DXGI_FORMAT_R8_UINT  # picks the plane
                view = api.D3D11_SHADER_RESOURCE_VIEW_DESC(format, api.D3D11_SRV_DIMENSION_TEXTURE2D, (0, 1))
                source = IUnknown.out_of(self._device.CreateShaderResourceView, texture, view)
                planes.append(_Nv12Plane(shape[:2], texture, source, picture=picture, index=index))
        return planes

    def write_textures(self, writes: list[Write]) -> None:
        super().write_textures([write for write in writes if not isinstance(write[0], _Nv12Plane)])
        pictures: dict[_Nv12Texture, dict[int, NDArray[Any]]] = {}
        for plane, words, _ in writes:
            if isinstance(plane, _Nv12Plane):
                pictures.setdefault(plane.picture, {})[plane.index] = words
        for picture, planes in pictures.items():
            if len(planes) < picture.planes:  # mapping discards every plane, so all are written each time
                picture.kept |= {index: words.copy() for index, words in planes.items()}
                planes = picture.kept
            if len(planes) == picture.planes:
                self._write(picture, planes)

    def make_material(self, step: RenderPass, textures: list[D3D11Texture], blend: bool) -> D3D11Material:
        fetches = list(step.fetches)
        for index, (fetch, texture) in enumerate(zip(step.fetches, textures, strict=False)):
            if isinstance(texture, _Nv12Plane) and texture.index == _V:
                weights = (_NO_WEIGHT, fetch.weights[0], _NO_WEIGHT, _NO_WEIGHT)
                fetches[index] = fetch._replace(lanes=2, weights=weights)
        return super().make_material(step._replace(fetches=tuple(fetches)), textures, blend)

    def _write(self, picture: _Nv12Texture, planes: dict[int, NDArray[Any]]) -> None:
        luma, chroma = planes[0], planes[1]
        if _V in planes:
            chroma = picture.chroma
            chroma[:, 0::2], chroma[:, 1::2] = planes[1], planes[_V]
        height, width = luma.shape
        with self._explaining_removal(), self._mapped(picture.texture, api.D3D11_MAP_WRITE_DISCARD) as memory:
            rows = rows_at(memory.pData, memory.RowPitch, (height + len(chroma), width), np.uint8)
            host().copy_plane(rows[:height], luma)
            host().copy_plane(rows[height:], chroma)
