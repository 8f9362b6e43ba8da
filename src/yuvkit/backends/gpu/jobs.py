"""From a plan's quads to textures, materials and vertices: all of a job but its pixels."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gpu.device import Device, Draw, GpuJob, Material, Texture
from yuvkit.backends.gpu.effects import Effects
from yuvkit.backends.gpu.slots import BoundShading, Slot, Slots
from yuvkit.backends.gpu.uploads import Route, Uploader, shared_span
from yuvkit.backends.host import host
from yuvkit.backends.interface import Stats
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.effect import EffectCall
from yuvkit.scene.lowering import Lowered, RenderPass, Vector, can_lower, lower
from yuvkit.scene.quad import Pixels, Plan, Quad, Shading
from yuvkit.scene.shading import picture_shading

Content = tuple[Pixels, NDArray[Any] | None]  # and the planes' one buffer, if it is to go up whole

PER_QUAD = 6
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)])
_LOWERINGS_KEPT = 16  # for one shading; a stream's strides can change without its geometry


class Patch(NamedTuple):
    """What a quad's vertices are made from."""

    rect: Rect
    anchor: tuple[int, int]
    transposed: bool
    constant: Vector
    target_size: Size


def triangles(patches: list[Patch]) -> NDArray[np.float32]:
    """Quads as the triangle list that `device.py` describes."""
    numbers = [
        (*rect, *anchor, transposed, *constant, *size) for rect, anchor, transposed, constant, size in patches
    ]
    table = np.array(numbers, np.float64)[:, None]
    corners = table[..., 0:2] + _CORNERS * table[..., 2:4]
    from_anchor = corners - table[..., 4:6]
    vertices = np.empty((len(patches), PER_QUAD, 8), np.float32)
    vertices[..., 0:2] = (2 * corners / table[..., 11:13] - 1) * (1, -1)
    vertices[..., 2:4] = np.where(table[..., 6:7], from_anchor[..., ::-1], from_anchor)
    vertices[..., 4:8] = table[..., 7:11]
    return vertices.reshape(-1, 8)


def _lowerings(shading: Shading) -> dict[Hashable, Lowered]:
    return {}


class Upload(NamedTuple):
    """Where one quad's pixels go, and what has to run when they change."""

    slot: Slot
    binding: BoundShading
    routes: list[Route]
    prepasses: list[tuple[Texture, Draw]]


class _BoundQuad(NamedTuple):
    material: Material
    patch: Patch
    upload: Upload | None = None
    content: Content | None = None
    painted_on_host: bool = False
    effect_input: tuple[Texture, Material, Patch] | None = None  # the picture, drawn first in this texture


class JobBuilder:
    def __init__(self, device: Device, uploader: Uploader, stats: Stats, limit: int) -> None:
        self._uploader = uploader
        self._device = device
        self._limit = limit
        self._slots = Slots(device, stats)
        self.effects = Effects(device, stats)
        self._solids: dict[bool, Material] = {}  # by blend
        self._patches: list[Patch] = []
        self._outline: list[Any] | None = None  # of the last plan, if one like it can take its job
        self._job = GpuJob((0, 0), np.empty((0, 8), np.float32), [], [])
        self._uploads: list[Upload] = []

    def build(self, plan: Plan) -> tuple[GpuJob, list[Upload], list[Content]]:
        """A job with only its effects' prepasses, and the upload and content of each quad that has pixels."""
        outline: list[Any] = [plan.size]
        contents: list[Content] = []
        for rect, anchor, shading, pixels in plan.quads:
            outline += (rect, anchor, shading)
            if pixels is not None:
                contents.append((pixels, None))
                outline.append(pixels.slot)
                for plane in pixels.planes:
                    outline += (plane.shape, plane.strides, plane.itemsize == 1 or plane.flags.aligned)
        if plan.effects or outline != self._outline:
            self._outline = None
            quads = self._build_afresh(plan)
            contents = [quad.content for quad in quads if quad.content]
            # An effect depends on the time, a whole-buffer fetch on the planes' addresses, and a quad that
            # the host painted on their pixels.
            if not (plan.effects or self._device.profile.single or any(q.painted_on_host for q in quads)):
                self._outline = outline
        return self._job, self._uploads, contents

    def clear(self) -> None:
        self._outline, self._uploads, self._job = None, [], self._job._replace(prepasses=[], draws=[])
        self.effects.keep_only({}, 0)
        self._slots.clear()
        while self._solids:
            self._device.release(self._solids.popitem()[1])

    def _build_afresh(self, plan: Plan) -> list[_BoundQuad]:
        self._slots.begin_plan()
        self._solid(False)  # ahead of need, so that the first letterbox compiles nothing
        quads = [
            self._bind_with_effect(quad, call, plan.size)
            if quad.pixels and (call := plan.effects.get(quad.pixels.slot))
            else self._bind(quad, plan.size, quad.shading.blend)
            for quad in plan.quads
        ]
        self._uploads = [quad.upload for quad in quads if quad.upload]
        self._job = self._assemble(quads, plan.size)
        self.effects.keep_only(plan.effects)
        self._slots.end_plan()
        return quads

    def _bind(self, quad: Quad, size: Size, blend: bool) -> _BoundQuad:
        """Without `blend`, the quad's alpha is stored even if its shading blends."""

        def shading() -> Shading:
            return quad.shading if blend == quad.shading.blend else quad.shading.derive(_unblended)

        lowered, whole, on_host = None, None, False
        if can_lower(quad.shading, self._device.profile):
            lowered, whole = self._lower(shading(), quad.pixels)
        if lowered is None or lowered.longest_side > self._limit:
            quad, on_host = _painted_on_host(quad), True
            lowered, whole = self._lower(shading(), quad.pixels, planes_only=True)
        patch = Patch(quad.rect, quad.anchor, quad.shading.transposed, lowered.final.constant, size)
        if quad.pixels is None:
            return _BoundQuad(self._solid(blend), patch)
        slot = self._slots.slot(quad.pixels.slot, lowered.sources)
        binding = self._slots.binding(slot, lowered, blend)
        upload = Upload(slot, binding, self._uploader.routes(slot, quad.pixels.planes), [])
        return _BoundQuad(binding.material, patch, upload, (quad.pixels, whole), on_host)

    def _bind_with_effect(self, quad: Quad, call: EffectCall, size: Size) -> _BoundQuad:
        assert quad.pixels is not None
        texture, material = self.effects.bind(call, quad.pixels, quad.rect[2:], quad.shading.blend)
        picture = self._bind(quad, size, blend=False)
        return picture._replace(
            material=material,
            patch=Patch(quad.rect, quad.rect[:2], False, (0, 0, 0, 0), size),
            effect_input=(texture, picture.material, _in_own_texture(picture.patch, call.language == "glsl")),
        )

    def _assemble(self, quads: list[_BoundQuad], size: Size) -> GpuJob:
        """Also gives each upload the draws of its prepasses."""
        patches: list[Patch] = []

        def draw(material: Material, *added: Patch) -> Draw:
            first = PER_QUAD * len(patches)
            patches.extend(added)
            return Draw(material, first, PER_QUAD * len(added))

        runs = [list(run) for _, run in groupby(quads, lambda quad: id(quad.material))]
        draws = [draw(run[0].material, *(quad.patch for quad in run)) for run in runs]
        for upload in self._uploads:
            for result, material, step in upload.binding.prepasses:
                assert step.target is not None
                whole = Patch((0, 0, *step.target[:2]), (0, 0), False, step.constant, step.target[:2])
                upload.prepasses.append((result, draw(material, whole)))
        inputs = [quad.effect_input for quad in quads if quad.effect_input]
        prepasses = [(texture, draw(material, patch)) for texture, material, patch in inputs]
        vertices = self._job.vertices if patches == self._patches else triangles(patches)
        self._patches = patches
        return GpuJob(size, vertices, prepasses, draws)

    def _solid(self, blend: bool) -> Material:
        if blend not in self._solids:
            self._solids[blend] = self._device.make_material(RenderPass((), (0, 0, 0, 0)), [], blend)
        return self._solids[blend]

    def _lower(
        self, shading: Shading, pixels: Pixels | None, planes_only: bool = False
    ) -> tuple[Lowered, NDArray[Any] | None]:
        """The lowered shading, and the planes' one buffer if it is to go up whole."""
        profile, planes = self._device.profile, pixels.planes if pixels else ()
        span, whole = shared_span(planes) if profile.single and planes and not planes_only else (None, None)
        key = (profile, span, *[(plane.shape, plane.strides) for plane in planes])
        known = shading.derive(_lowerings)
        lowered = known.get(key)
        if lowered is None:
            if len(known) >= _LOWERINGS_KEPT:
                known.clear()
            lowered = known[key] = lower(shading, planes, profile, span)
        return lowered, whole


def _in_own_texture(patch: Patch, bottom_up: bool) -> Patch:
    """The same pixels, filling a target of their own size."""
    (x, y, width, height), anchor, transposed, constant, _ = patch
    top = -height if bottom_up else 0  # rows from -height to 0, in a target of height -height, lie reversed
    moved = (anchor[0] - x, anchor[1] - y + top)
    return Patch((0, top, width, height), moved, transposed, constant, (width, top or height))


def _unblended(shading: Shading) -> Shading:
    return replace(shading, blend=False)


def _painted_on_host(quad: Quad) -> Quad:
    """For what is too large or too fine for the device: the same quad as RGBA at the output's resolution."""
    (x, y, width, height), anchor, shading, pixels = quad
    assert pixels is not None
    area = (0, 0, width, height)
    image = np.empty((height, width, 4), np.uint8)
    host().paint(
        [Quad(area, (anchor[0] - x, anchor[1] - y), shading.derive(_unblended), pixels)], image, "rgba", None
    )
    frame = Frame.from_buffer(image, "rgba" if shading.blend else "rgb0", (width, height))
    copied = picture_shading(spec_of(frame), area, area, "nearest", 1.0, shading.blend)
    return Quad(quad.rect, (x, y), copied, Pixels(frame.planes, (__name__, pixels.slot, anchor)))
