"""`upload="surface"`: a YUV surface and StretchRect. The driver chooses the matrix, the range and the siting.

It takes upright 8-bit pictures in the layouts below, cut at even pixels. The shaders draw everything else.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from yuvkit.backends.com import rows_at
from yuvkit.backends.d3d9 import api
from yuvkit.backends.d3d9.card import Card
from yuvkit.backends.host import host
from yuvkit.backends.interface import Stats
from yuvkit.errors import BackendUnavailableError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.quad import PLAIN_BITS, Axis, Plan, Quad
from yuvkit.scene.rects import subtract
from yuvkit.scene.shading import solid_shading

_YV12, _NV12 = (int.from_bytes(code, "little") for code in (b"YV12", b"NV12"))
# By the chroma's subsampling, then the (step, first word) of Y, U and V.
_FORMATS: dict[tuple[tuple[int, int], ...], int] = {
    ((2, 2), (1, 0), (1, 0), (1, 0)): _YV12,
    ((2, 2), (1, 0), (2, 0), (2, 1)): _NV12,
    ((2, 1), (2, 0), (4, 1), (4, 3)): api.D3DFMT_YUY2,
    ((2, 1), (2, 1), (4, 0), (4, 2)): api.D3DFMT_UYVY,
}
_LINEAR = api.D3DPTFILTERCAPS_MINFLINEAR | api.D3DPTFILTERCAPS_MAGFLINEAR
_LARGEST_TARGET = 4096  # pixels a side; a larger one may be drawn in pieces
_NOTHING = Quad((0, 0, 1, 1), (0, 0), solid_shading((0, 0, 0, 0), blend=True))  # a plan may not be empty


class _Stretch(NamedTuple):
    surface: api.IDirect3DSurface9
    source: Any  # a RECT, as is the next
    destination: Any
    filter: int


class YuvSurfaces:
    def __init__(self, card: Card, stats: Stats) -> None:
        self._card, self._stats = card, stats
        self._limit = card.caps.max_texture or 0
        self._formats = {layout: format for layout, format in _FORMATS.items() if card.converts(format)}
        if not self._formats:
            raise BackendUnavailableError(f"{card.caps.adapter} has no YUV surfaces; leave upload= out")
        self._surfaces: dict[Hashable, api.IDirect3DSurface9] = {}
        self._stretches: list[_Stretch] = []

    def take_pictures(self, plan: Plan) -> Plan:
        """Upload the pictures that `stretch` can paint, and return what is left to draw over them."""
        earlier, self._surfaces, self._stretches = self._surfaces, {}, []
        if plan.effects or max(plan.size) > min(_LARGEST_TARGET, self._limit):
            return plan
        rest: list[Quad] = []
        for quad in plan.quads:
            if stretch := self._upload(quad, earlier):
                self._stretches.append(stretch)
                rest = [
                    below._replace(rect=part) for below in rest for part in subtract(below.rect, [quad.rect])
                ]
            else:
                rest.append(quad)
        return Plan(plan.size, rest or [_NOTHING])

    def stretch(self, target: api.IDirect3DSurface9) -> None:
        for surface, source, destination, filter in self._stretches:
            self._card.device.StretchRect(surface, source, target, destination, filter)

    def release(self) -> None:
        self._stretches = []
        while self._surfaces:
            self._surfaces.popitem()[1].release()

    def _upload(self, quad: Quad, earlier: dict[Hashable, api.IDirect3DSurface9]) -> _Stretch | None:
        (x, y, width, height), anchor, shading, pixels = quad
        components = [channel.component for channel in shading.channels]
        if pixels is None or shading.blend or shading.transposed or [c.depth for c in components] != [8] * 3:
            return None
        if shading.sample_bits != PLAIN_BITS:  # a driver would leave out tone mapping, levels and controls
            return None
        format = self._formats.get(
            (components[1].subsampling, *((c.step, c.places[0][0]) for c in components))
        )
        luma, stored = shading.color[0], pixels.planes[components[0].plane]
        size = (stored.shape[1] // components[0].step, len(stored))
        across, down = _even_span(luma.x, x - anchor[0], width), _even_span(luma.y, y - anchor[1], height)
        if not (format and across and down) or size[0] % 2 or size[1] % 2 or max(size) > self._limit:
            return None
        key = (pixels.slot, format, size)
        if key not in self._surfaces:
            self._surfaces[key] = earlier.get(key) or self._make_surface(format, size)
            in_order = dict.fromkeys(components[index].plane for index in (0, 2, 1))  # YV12 has V before U
            self._write(self._surfaces[key], [pixels.planes[plane] for plane in in_order])
        smooth = shading.filter != "nearest" and self._card.limits.StretchRectFilterCaps & _LINEAR == _LINEAR
        filter = api.D3DTEXF_LINEAR if smooth else api.D3DTEXF_NONE
        source = api.RECT(across[0], down[0], across[1], down[1])
        return _Stretch(self._surfaces[key], source, api.RECT(x, y, x + width, y + height), filter)

    def _make_surface(self, format: int, size: Size) -> api.IDirect3DSurface9:
        self._stats.textures_made += 1
        make = self._card.device.CreateOffscreenPlainSurface
        return api.IDirect3DSurface9.out_of(make, *size, format, api.D3DPOOL_DEFAULT, ..., None)

    def _write(self, surface: api.IDirect3DSurface9, planes: list[NDArray[Any]]) -> None:
        """The planes follow one another, each with a pitch in proportion to its width."""
        memory = api.D3DLOCKED_RECT()
        surface.LockRect(memory, None, 0)
        try:
            address = memory.pBits
            for plane in planes:
                pitch = memory.Pitch * plane.shape[1] // planes[0].shape[1]
                host().copy_plane(rows_at(address, pitch, plane.shape, plane.dtype), plane)
                address += pitch * len(plane)
        finally:
            surface.UnlockRect()
        self._stats.uploads += 1


def _even_span(axis: Axis, first: int, count: int) -> tuple[int, int] | None:
    """The samples that these output pixels cover, if they run forwards between even edges."""
    edges = [axis.start + (pixel - 0.5) * axis.step for pixel in (first, first + count)]
    low, high = (2 * round(edge / 2) for edge in edges)
    exact = abs(edges[0] - low) < 1 / 64 and abs(edges[1] - high) < 1 / 64  # `nearest` adds a bias of 1/128
    return (low, high) if exact and low < high else None
