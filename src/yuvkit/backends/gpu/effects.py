"""The shaders and textures that effects keep from one plan to the next."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from yuvkit.backends.gpu.device import Device, Material, Shader, Texture
from yuvkit.backends.interface import Stats
from yuvkit.backends.shaders.effects import EffectShader, constants, effect_shader
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.effect import EffectCall
from yuvkit.scene.quad import Pixels

_IDLE_SHADERS = 8


@dataclass(slots=True)
class _Stream:
    shader: EffectShader
    size: Size
    picture: Texture
    material: Material | None = None
    version: Hashable | None = None
    frames: int = 0


class Effects:
    def __init__(self, device: Device, stats: Stats) -> None:
        self._device = device
        self._stats = stats
        self._shaders: dict[EffectShader, Shader] = {}  # least recently used first
        self._streams: dict[Hashable, _Stream] = {}

    def compile(self, calls: Mapping[Hashable, EffectCall]) -> None:
        """Ahead of all else in a plan, so that an error leaves the last picture as it was."""
        for shader in map(effect_shader, calls.values()):
            if shader not in self._shaders:
                self._shaders[shader] = self._device.compile_effect(shader)
                self._stats.shaders_compiled += 1
            self._shaders[shader] = self._shaders.pop(shader)

    def bind(self, call: EffectCall, pixels: Pixels, size: Size, blend: bool) -> tuple[Texture, Material]:
        """The texture to draw the picture in, and the material that then draws the effect."""
        shader, stream = effect_shader(call), self._streams.get(pixels.slot)
        if stream is None:
            stream = self._streams[pixels.slot] = _Stream(shader, size, self._make_picture(size))
        if stream.size != size:
            earlier, stream.picture, stream.size = stream.picture, self._make_picture(size), size
            self._device.release(earlier)
        if stream.shader != shader:
            stream.shader, stream.frames = shader, 0
        if pixels.version is None or pixels.version != stream.version or not stream.frames:
            stream.version, stream.frames = pixels.version, stream.frames + 1
        numbers = constants(call, size, stream.frames - 1)
        material = self._device.make_effect(self._shaders[shader], numbers, stream.picture, blend)
        earlier, stream.material = stream.material, material
        if earlier is not None:
            self._device.release(earlier)
        return stream.picture, material

    def keep_only(self, calls: Mapping[Hashable, EffectCall], idle_shaders: int = _IDLE_SHADERS) -> None:
        for slot in self._streams.keys() - calls.keys():
            stream = self._streams.pop(slot)
            for resource in filter(None, (stream.material, stream.picture)):
                self._device.release(resource)
        while len(self._shaders) > len(calls) + idle_shaders:
            self._device.release(self._shaders.pop(next(iter(self._shaders))))

    def _make_picture(self, size: Size) -> Texture:
        self._stats.textures_made += 1
        return self._device.make_color_target(size)
