"""From a plan's quads to textures, materials and vertices: all of a job but its pixels."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gpu.device import Device, Draw, Job, Material, Texture
from yuvkit.backends.gpu.effects import Effects
from yuvkit.backends.gpu.slots import BoundShading, Slot, Slots
from yuvkit.backends.gpu.uploads import Route, Uploader, shared_span
from yuvkit.backends.host import host
from yuvkit.backends.interface import Stats
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.lowering import Lowered, Pass, Vector, can_lower, lower
from yuvkit.scene.quad import Pixels, Plan, Quad, Shading
from yuvkit.scene.shading import picture_shading

Patch = tuple[Rect, tuple[int, int], bool, Vector, Size]  # rect, anchor, transposed, constant, target size

PER_QUAD = 6
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)])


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


Content = tuple[Pixels, NDArray[Any] | None]  # and the planes' one buffer, if it is to go up whole

_LOWERINGS_KEPT = 16  # for one shading; a stream's strides can change without its geometry


def _lowerings(shading: Shading) -> dict[Hashable, Lowered]:
    return {}


class Upload(NamedTuple):
    """Where one quad's pixels go, and what has to run when they change."""

    slot: Slot
    binding: BoundShading
    routes: list[Route]
    prepasses: list[tuple[Texture, Draw]]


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
        self._job = Job((0, 0), np.empty((0, 8), np.float32), [], [])
        self._uploads: list[Upload] = []

    def build(self, plan: Plan) -> tuple[Job, list[Upload], list[Content]]:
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
            contents, repeatable = self._build_afresh(plan)
            self._outline = outline if repeatable else None
        return self._job, self._uploads, contents

    def clear(self) -> None:
        self._outline, self._uploads, self._job = None, [], self._job._replace(prepasses=[], draws=[])
        self.effects.keep_only({}, 0)
        self._slots.clear()
        while self._solids:
            self._device.release(self._solids.popitem()[1])

    def _build_afresh(self, plan: Plan) -> tuple[list[Content], bool]:
        self._slots.begin_plan()
        self._solid(False)  # ahead of need, so that the first letterbox compiles nothing
        # A whole-buffer fetch depends on the planes' addresses, and an effect on the time.
        repeatable = not self._device.profile.single and not plan.effects
        under_effects: list[tuple[Texture, Material, Patch]] = []
        patches: list[Patch] = []
        draws: list[Draw] = []
        uploads: list[Upload] = []
        contents: list[Content] = []
        for quad in plan.quads:
            shading, pixels = quad.shading, quad.pixels
            effect = None
            if pixels is not None and (call := plan.effects.get(pixels.slot)):
                effect = self.effects.bind(call, pixels, quad.rect[2:], shading.blend)
                shading = shading.derive(_unblended)
            lowered, whole = None, None
            if can_lower(shading, self._device.profile):
                lowered, whole = self._lower(shading, pixels)
            if lowered is None or lowered.longest_side > self._limit:
                quad, repeatable = _painted_on_host(quad), False
                shading, pixels = quad.shading.derive(_unblended) if effect else quad.shading, quad.pixels
                lowered, whole = self._lower(shading, pixels, planes_only=True)
            if pixels is None:
                material = self._solid(shading.blend)
            else:
                slot = self._slots.slot(pixels.slot, lowered.sources)
                binding = self._slots.binding(slot, lowered, shading.blend)
                uploads.append(Upload(slot, binding, self._uploader.routes(slot, pixels.planes), []))
                contents.append((pixels, whole))
                material = binding.material
            patch = (quad.rect, quad.anchor, shading.transposed, lowered.final.constant, plan.size)
            if effect and call:
                under_effects.append((effect[0], material, _in_own_texture(patch, call.language == "glsl")))
                material, patch = effect[1], (quad.rect, quad.rect[:2], False, (0, 0, 0, 0), plan.size)
            if draws and draws[-1].material is material:
                draws[-1] = Draw(material, draws[-1].first, draws[-1].vertices + PER_QUAD)
            else:
                draws.append(Draw(material, PER_QUAD * len(patches), PER_QUAD))
            patches.append(patch)

        for upload in uploads:
            for result, material, step in upload.binding.prepasses:
                size = step.target[:2] if step.target else plan.size
                upload.prepasses.append((result, Draw(material, PER_QUAD * len(patches), PER_QUAD)))
                patches.append(((0, 0, *size), (0, 0), False, step.constant, size))
        prepasses = []
        for picture, material, patch in under_effects:
            prepasses.append((picture, Draw(material, PER_QUAD * len(patches), PER_QUAD)))
            patches.append(patch)
        vertices = self._job.vertices if patches == self._patches else triangles(patches)
        self._patches, self._job, self._uploads = patches, Job(plan.size, vertices, prepasses, draws), uploads
        self.effects.keep_only(plan.effects)
        self._slots.end_plan()
        return contents, repeatable

    def _solid(self, blend: bool) -> Material:
        if blend not in self._solids:
            self._solids[blend] = self._device.make_material(Pass((), (0, 0, 0, 0)), [], blend)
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
    return (0, top, width, height), moved, transposed, constant, (width, -height if bottom_up else height)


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
