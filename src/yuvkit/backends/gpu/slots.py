"""The textures and materials that are kept from one plan to the next, and when they are let go."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from yuvkit.backends.gpu.device import Device, Material, MultiPlanarDevice, Texture
from yuvkit.backends.interface import Stats
from yuvkit.backends.shaders import modern
from yuvkit.scene.lowering import Lowered, RenderPass, TextureShape, TextureSource
from yuvkit.scene.stages import Table

# Slots that the last plan did not use are kept up to these bounds, for captions and streams that come back.
_IDLE_SLOTS = 128
_IDLE_BYTES = 32 << 20


@dataclass(slots=True)
class BoundShading:
    """A lowered shading over one slot's textures."""

    material: Material
    prepasses: list[tuple[Texture, Material, RenderPass]]
    used: int = 0  # the number of the last plan that drew it
    filtered: int = -1  # the upload that its prepasses' results come from


@dataclass(slots=True)
class Slot:
    sources: tuple[TextureSource, ...]
    textures: list[Texture]
    version: Hashable | None = None
    uploads: int = 0
    used: int = 0
    bindings: dict[Lowered, BoundShading] = field(default_factory=dict)
    tables: dict[tuple[Table, ...], Texture] = field(default_factory=dict)  # which outlast a change of levels


class Slots:
    def __init__(self, device: Device, stats: Stats) -> None:
        self._device = device
        self._stats = stats
        self._slots: dict[Hashable, Slot] = {}  # least recently used first
        self._plan = 0
        self._needs_sweep = False

    def begin_plan(self) -> None:
        self._plan += 1

    def slot(self, key: Hashable, sources: tuple[TextureSource, ...]) -> Slot:
        """Its textures are made once, and again only when their shapes change."""
        slot = self._slots.pop(key, None)
        if slot is not None and slot.sources is not sources and slot.sources != sources:
            if slot.used == self._plan:  # this plan draws from those textures too, so they must stay
                self._slots[object()] = slot
                slot = None
            elif [old.shape for old in slot.sources] == [new.shape for new in sources]:
                slot.sources, slot.version = sources, None
            else:
                self._release(slot)
                slot = None
        if slot is None:
            slot = Slot(sources, self._make_planes([source.shape for source in sources]))
        self._slots[key] = slot
        slot.used = self._plan
        return slot

    def binding(self, slot: Slot, lowered: Lowered, blend: bool) -> BoundShading:
        binding = slot.bindings.get(lowered)
        if binding is None:
            results = [self._make_texture(step.target, True) for step in lowered.prepasses if step.target]
            textures = slot.textures + results

            def material(step: RenderPass, blend: bool) -> Material:
                sampled = [textures[fetch.texture] for fetch in step.fetches]
                return self._device.make_material(step, sampled + self._tables(slot, step), blend)

            prepasses = [
                (result, material(step, False), step)
                for result, step in zip(results, lowered.prepasses, strict=True)
            ]
            binding = slot.bindings[lowered] = BoundShading(material(lowered.final, blend), prepasses)
            self._needs_sweep = True
        binding.used = self._plan
        return binding

    def end_plan(self) -> None:
        """Let go of bindings that were superseded, and of idle slots past the bounds."""
        if not self._needs_sweep:
            return
        self._needs_sweep = False
        idle_slots = idle_bytes = 0
        for key, slot in reversed(list(self._slots.items())):
            if slot.used != self._plan:
                idle_slots += 1
                idle_bytes += sum(w * h * lanes * word for (w, h, lanes, word), *_ in slot.sources)
                if idle_slots > _IDLE_SLOTS or idle_bytes > _IDLE_BYTES:
                    self._release(self._slots.pop(key))
            elif len(slot.bindings) > 1:
                for lowered in [old for old, binding in slot.bindings.items() if binding.used != self._plan]:
                    self._release_binding(slot.bindings.pop(lowered))
                for tables in slot.tables.keys() - {modern.tables(kept.final) for kept in slot.bindings}:
                    self._device.release(slot.tables.pop(tables))

    def clear(self) -> None:
        while self._slots:
            self._release(self._slots.popitem()[1])

    def _tables(self, slot: Slot, step: RenderPass) -> list[Texture]:
        if not (tables := modern.tables(step)):
            return []
        if tables not in slot.tables:
            texels = modern.table_texels(tables)
            texture = self._make_texture(TextureShape(texels.shape[1], len(texels), 1, 4), False)
            self._device.write_textures([(texture, texels, 0)])
            slot.tables[tables] = texture
        return [slot.tables[tables]]

    def _make_planes(self, shapes: list[TextureShape]) -> list[Texture]:
        if isinstance(self._device, MultiPlanarDevice) and (planes := self._device.make_planes(shapes)):
            self._stats.textures_made += 1
            return planes
        return [self._make_texture(shape, False) for shape in shapes]

    def _make_texture(self, shape: TextureShape, target: bool) -> Texture:
        self._stats.textures_made += 1
        return self._device.make_texture(shape, target)

    def _release(self, slot: Slot) -> None:
        for binding in slot.bindings.values():
            self._release_binding(binding)
        for texture in (*slot.textures, *slot.tables.values()):
            self._device.release(texture)

    def _release_binding(self, binding: BoundShading) -> None:
        self._device.release(binding.material)
        for result, material, _ in binding.prepasses:
            self._device.release(material)
            self._device.release(result)
