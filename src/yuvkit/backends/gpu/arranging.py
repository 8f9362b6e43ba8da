"""From a plan's quads to textures, materials and vertices: all of a job but its pixels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gpu.device import Device, Draw, Job, Material, Texture
from yuvkit.backends.gpu.oversize import painted_on_host
from yuvkit.backends.gpu.slots import Binding, Slot, Slots
from yuvkit.backends.gpu.uploads import Route, Uploader, shared_span
from yuvkit.backends.gpu.vertices import PER_QUAD, Patch, triangles
from yuvkit.backends.interface import Stats
from yuvkit.scene.lowering import Lowered, Pass, lower
from yuvkit.scene.quad import Pixels, Plan, Shading

Content = tuple[Pixels, NDArray[Any] | None]  # and the planes' one buffer, if it is to go up whole

_LOWERINGS_KEPT = 16  # for one shading; a stream's strides can change without its geometry


class Stream(NamedTuple):
    """Where one quad's pixels go, and what has to run when they change."""

    slot: Slot
    binding: Binding
    routes: list[Route]
    prepasses: list[tuple[Texture, Draw]]


class Arranger:
    def __init__(self, device: Device, uploader: Uploader, stats: Stats, limit: int) -> None:
        self._uploader = uploader
        self._device = device
        self._limit = limit
        self._slots = Slots(device, stats)
        self._solids: dict[bool, Material] = {}  # by blend
        self._patches: list[Patch] = []
        self._outline: list[Any] | None = None  # of the last plan, if one like it can take its job
        self._job = Job((0, 0), np.empty((0, 8), np.float32), [], [])
        self._streams: list[Stream] = []

    def arrange(self, plan: Plan) -> tuple[Job, list[Stream], list[Content]]:
        """A job with no prepasses yet, and the stream and content of each quad that has pixels."""
        outline: list[Any] = [plan.size]
        contents: list[Content] = []
        for rect, anchor, shading, pixels in plan.quads:
            outline += (rect, anchor, shading)
            if pixels is not None:
                contents.append((pixels, None))
                outline.append(pixels.slot)
                for plane in pixels.planes:
                    outline += (plane.shape, plane.strides, plane.itemsize == 1 or plane.flags.aligned)
        if outline != self._outline:
            self._outline = None
            contents, repeatable = self._arrange_afresh(plan)
            self._outline = outline if repeatable else None
        return self._job, self._streams, contents

    def clear(self) -> None:
        self._outline, self._streams, self._job = None, [], self._job._replace(draws=[])
        self._slots.clear()
        while self._solids:
            self._device.release(self._solids.popitem()[1])

    def _arrange_afresh(self, plan: Plan) -> tuple[list[Content], bool]:
        self._slots.begin_plan()
        self._solid(False)  # ahead of need, so that the first letterbox compiles nothing
        repeatable = not self._device.profile.single  # whose fetches depend on the planes' addresses
        patches: list[Patch] = []
        draws: list[Draw] = []
        streams: list[Stream] = []
        contents: list[Content] = []
        for quad in plan.quads:
            shading, pixels = quad.shading, quad.pixels
            lowered, whole = self._lower(shading, pixels)
            if pixels is not None and lowered.longest_side > self._limit:
                quad, repeatable = painted_on_host(quad, pixels), False
                shading, pixels = quad.shading, quad.pixels
                lowered, whole = self._lower(shading, pixels, planes_only=True)
            if pixels is None:
                material = self._solid(shading.blend)
            else:
                slot = self._slots.slot(pixels.slot, lowered.sources)
                binding = self._slots.binding(slot, lowered, shading.blend)
                streams.append(Stream(slot, binding, self._uploader.routes(slot, pixels.planes), []))
                contents.append((pixels, whole))
                material = binding.material
            if draws and draws[-1].material is material:
                draws[-1] = Draw(material, draws[-1].first, draws[-1].vertices + PER_QUAD)
            else:
                draws.append(Draw(material, PER_QUAD * len(patches), PER_QUAD))
            patches.append((quad.rect, quad.anchor, shading.transposed, lowered.final.constant, plan.size))

        for stream in streams:
            for result, material, step in stream.binding.prepasses:
                size = step.target[:2] if step.target else plan.size
                stream.prepasses.append((result, Draw(material, PER_QUAD * len(patches), PER_QUAD)))
                patches.append(((0, 0, *size), (0, 0), False, step.constant, size))
        vertices = self._job.vertices if patches == self._patches else triangles(patches)
        self._patches, self._job, self._streams = patches, Job(plan.size, vertices, [], draws), streams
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
        known = shading.derived.setdefault(__name__, {})
        lowered = known.get(key)
        if lowered is None:
            if len(known) >= _LOWERINGS_KEPT:
                known.clear()
            lowered = known[key] = lower(shading, planes, profile, span)
        return lowered, whole
