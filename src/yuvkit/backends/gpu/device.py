"""The narrow seam between the shared GPU code and one graphics API, and choosing among its adapters."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.interface import Caps, Image, Request
from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.errors import BackendUnavailableError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.lowering import GpuProfile, RenderPass, TextureShape

Texture = Any
Material = Any
Shader = Any
# Words of (rows, words) for the texture's left edge, from a row on. Their rows are contiguous and ascending.
Write = tuple[Texture, NDArray[Any], int]

# A vertex is eight floats: x and y in clip space, with the target's top row at y = 1; the position (i, j)
# from the anchor, where output pixel n spans n to n + 1; and the pass's constant as R, G, B, A.
VERTEX_BYTES = 32


class Draw(NamedTuple):
    material: Material
    first: int  # vertices, as a triangle list
    vertices: int


class GpuJob(NamedTuple):
    """One picture's work. `vertices` is the last job's own array when nothing has moved."""

    size: Size
    vertices: NDArray[np.float32]
    prepasses: list[tuple[Texture, Draw]]  # each fills a whole texture; run them first, in order
    draws: list[Draw]  # in order; they cover the target


class Device(Protocol):
    """API calls alone. Failures are `BackendError`, or `DeviceLostError` where a restart may help."""

    name: str
    caps: Caps
    profile: GpuProfile
    # The row strides that `write_textures` takes: any bytes, whole texels, or only those with no padding.
    pitches: Literal["bytes", "texels", "tight"]

    def make_texture(self, shape: TextureShape, target: bool) -> Texture:
        """Integers on a modern device, normalised bytes on a legacy one. A `target` is a prepass's."""

    def write_textures(self, writes: list[Write]) -> None:
        """Copy the words before returning. Most jobs make one call, so that a device can batch them."""

    def make_material(self, step: RenderPass, textures: list[Texture], blend: bool) -> Material:
        """The shader, constants and textures of a pass, less its `constant`.

        There is a texture for each fetch, then one of its stages' tables if they have any.
        Blending is source alpha over the target, whose own alpha stays 1.
        """

    def make_color_target(self, size: Size) -> Texture:
        """Normalised RGBA that materials draw in as on the screen, and that an effect samples bilinearly."""

    def compile_effect(self, shader: EffectShader) -> Shader:
        """Raises `EffectError`, and stays usable."""

    def make_effect(self, shader: Shader, constants: bytes, picture: Texture, blend: bool) -> Material: ...

    def release(self, resource: Texture | Material | Shader) -> None: ...

    def render(self, job: GpuJob) -> Image:
        """Draw off screen, and read the result back as RGBA."""

    def present(self, job: GpuJob) -> bool:
        """Draw on the surface and show it. If the display refuses, still run the prepasses, and say False."""

    def read_screen(self, job: GpuJob) -> Image:
        """Draw the job that was last presented once more, as for the screen, and read it back unshown."""

    def close(self) -> None: ...


@runtime_checkable
class MultiPlanarDevice(Protocol):
    def make_planes(self, shapes: list[TextureShape]) -> list[Texture] | None:
        """All of a picture's textures as views of one, or None if these shapes have no such form."""


def choose_adapter(adapters: Sequence[tuple[str, bool]], request: Request) -> int:
    """The index of the one to use, among (name, is hardware) pairs that are given best first."""
    found = ", ".join(f"{index}: {name}" for index, (name, _) in enumerate(adapters)) or "none"
    wanted = (request.adapter or "").strip().lower()
    if wanted in ("software", "warp"):
        matches = [index for index, (_, hardware) in enumerate(adapters) if not hardware]
    elif wanted in map(str, range(len(adapters))):
        matches = [int(wanted)]
    elif wanted.isdecimal() and len(wanted) < 3:  # an index past the end; longer numbers are model names
        matches = []
    else:
        matches = [index for index, (name, _) in enumerate(adapters) if wanted in name.lower()]
    if not matches:
        raise BackendUnavailableError(f"no adapter matches {request.adapter!r}; the adapters are {found}")
    best = next((index for index in matches if adapters[index][1]), matches[0])
    if request.hardware_only and not adapters[best][1]:
        raise BackendUnavailableError(f"{adapters[best][0]} is a software driver, which is slower than cpu")
    return best
