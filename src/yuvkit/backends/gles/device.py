"""The OpenGL calls. The caller makes the context current first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.driver import Driver
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.gles.programs import ATTRIBUTES, GlProgram, Programs
from yuvkit.backends.gles.textures import GlTexture, Textures
from yuvkit.backends.gpu.device import VERTEX_BYTES, Draw, GpuJob, Write
from yuvkit.backends.host import host
from yuvkit.backends.interface import Image, Stats
from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.errors import BackendError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.lowering import GpuProfile, RenderPass, TextureShape

# OpenGL's first row is a screen's lowest, but the highest of a texture or an array.
_FOR_SCREEN, _FOR_MEMORY = 1.0, -1.0


@dataclass(slots=True)
class GlMaterial:
    program: GlProgram
    constants: bytes
    units: list[tuple[int, GlTexture, int]]  # each with its texture, and how that is sampled
    blend: bool


class GlDevice:
    """`show` follows each picture that is drawn on the screen."""

    def __init__(
        self, gl: Functions, driver: Driver, stats: Stats, upload: str | None, show: Callable[[], None]
    ) -> None:
        self._modern = driver.dialect.modern
        self.name, self.caps = driver.dialect.name, driver.caps
        self.profile = (
            GpuProfile("modern", single=upload == "single")
            if self._modern
            else GpuProfile("legacy", (1, 2, 3, 4))
        )
        self.pitches: Literal["bytes", "texels", "tight"] = "texels" if self._modern else "tight"
        self.screen = 0  # the framebuffer that `present` draws in
        self.clears = True  # which spares a tiling GPU from loading the last picture
        self._gl = gl
        self._show = show
        self._programs = Programs(gl, driver, stats)
        self._textures = Textures(gl, driver)
        self._target = GL.DRAW_FRAMEBUFFER if self._modern else GL.FRAMEBUFFER
        self._vertex_array = gl.create(gl.GenVertexArrays) if self._modern else 0
        self._vertex_buffer = gl.create(gl.GenBuffers)
        self._vertices: NDArray[np.float32] | None = None
        self._offscreen: GlTexture | None = None
        self._has_targets = False

    def set_up(self) -> None:
        """Turn a new context's state into that which every other method counts on."""
        gl = self._gl
        gl.Disable(GL.DITHER)
        gl.BlendFuncSeparate(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA, GL.ZERO, GL.ONE)
        gl.PixelStorei(GL.UNPACK_ALIGNMENT, 1)
        self._textures.row_length = 0
        if self._modern:
            gl.BindVertexArray(self._vertex_array)
        gl.BindBuffer(GL.ARRAY_BUFFER, self._vertex_buffer)
        for location in range(len(ATTRIBUTES)):
            gl.VertexAttribPointer(location, 4, GL.FLOAT, False, VERTEX_BYTES, 16 * location)
            gl.EnableVertexAttribArray(location)

    def make_texture(self, shape: TextureShape, target: bool) -> GlTexture:
        texture = self._textures.make(shape, integer=self._modern)
        return self._as_target(texture) if target else texture

    def write_textures(self, writes: list[Write]) -> None:
        self._textures.write(writes)

    def make_material(self, step: RenderPass, textures: list[GlTexture], blend: bool) -> GlMaterial:
        program, constants = self._programs.prepare(step, [texture.shape for texture in textures])
        units = [
            (
                GL.TEXTURE0 + unit,
                texture,
                GL.NEAREST if self._modern or step.fetches[unit].filter == "nearest" else GL.LINEAR,
            )
            for unit, texture in enumerate(textures)
        ]
        return GlMaterial(program, constants, units, blend)

    def make_color_target(self, size: Size) -> GlTexture:
        return self._as_target(self._textures.make(TextureShape(*size, 4, 1), integer=False))

    def compile_effect(self, shader: EffectShader) -> GlProgram:
        return self._programs.compile_effect(shader)

    def make_effect(self, shader: GlProgram, constants: bytes, picture: GlTexture, blend: bool) -> GlMaterial:
        return GlMaterial(shader, constants, [(GL.TEXTURE0, picture, GL.LINEAR)], blend)

    def release(self, resource: GlTexture | GlMaterial | GlProgram) -> None:
        if isinstance(resource, GlTexture):
            self._textures.release(resource)
        elif isinstance(resource, GlProgram):
            self._gl.DeleteProgram(resource.name)

    def render(self, job: GpuJob) -> Image:
        gl, (width, height) = self._gl, job.size
        if self._offscreen is None or self._offscreen.shape[:2] != job.size:
            self._drop_offscreen()
            self._offscreen = self.make_color_target(job.size)
        self._run_prepasses(job)
        gl.BindFramebuffer(GL.FRAMEBUFFER, self._offscreen.framebuffer)
        gl.Clear(GL.COLOR_BUFFER_BIT)
        self._draw(job.draws, job.size, _FOR_MEMORY)
        image = np.empty((height, width, 4), np.uint8)
        gl.ReadPixels(0, 0, width, height, GL.RGBA, GL.UNSIGNED_BYTE, host().address(image))
        return image

    def present(self, job: GpuJob) -> bool:
        gl = self._gl
        self._run_prepasses(job)
        if self._has_targets:  # OpenGL 2.1 lacks the function, and never needs it
            gl.BindFramebuffer(self._target, self.screen)
        if self.clears:
            gl.Clear(GL.COLOR_BUFFER_BIT)
        self._draw(job.draws, job.size, _FOR_SCREEN)
        self._show()
        return True

    def read_screen(self, job: GpuJob) -> Image:
        # A window's own pixels are undefined wherever another window covers it.
        return self.render(job)

    def close(self) -> None:
        gl = self._gl
        self._drop_offscreen()
        self._textures.drop_pixel_buffers()
        self._programs.close()
        gl.delete(gl.DeleteBuffers, self._vertex_buffer)
        if self._modern:
            gl.delete(gl.DeleteVertexArrays, self._vertex_array)

    def _as_target(self, texture: GlTexture) -> GlTexture:
        gl = self._gl
        self._has_targets = True
        texture.framebuffer = gl.create(gl.GenFramebuffers)
        gl.BindFramebuffer(self._target, texture.framebuffer)
        gl.FramebufferTexture2D(self._target, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture.name, 0)
        if (status := gl.CheckFramebufferStatus(self._target)) != GL.FRAMEBUFFER_COMPLETE:
            self._textures.release(texture)
            width, height = texture.shape[:2]
            raise BackendError(f"{self.caps.adapter} cannot draw in a {width}x{height} texture ({status:#x})")
        return texture

    def _drop_offscreen(self) -> None:
        if self._offscreen is not None:
            self._textures.release(self._offscreen)
            self._offscreen = None

    def _run_prepasses(self, job: GpuJob) -> None:
        gl = self._gl
        if job.vertices is not self._vertices:
            gl.BufferData(GL.ARRAY_BUFFER, job.vertices.nbytes, job.vertices.ctypes.data, GL.DYNAMIC_DRAW)
            self._vertices = job.vertices
        for result, draw in job.prepasses:
            gl.BindFramebuffer(self._target, result.framebuffer)
            self._draw((draw,), result.shape[:2], _FOR_MEMORY)

    def _draw(self, draws: Iterable[Draw], size: Size, upward: float) -> None:
        gl = self._gl
        gl.Viewport(0, 0, *size)
        program = blend = None
        for material, first, vertices in draws:
            if material.program is not program:
                program = material.program
                gl.UseProgram(program.name)
                if program.upward != upward:
                    gl.Uniform1f(program.upward_at, upward)
                    program.upward = upward
            if material.constants != program.constants:
                self._programs.set_constants(program, material.constants)
            if material.blend is not blend:
                blend = material.blend
                (gl.Enable if blend else gl.Disable)(GL.BLEND)
            for unit, texture, sampling in material.units:
                gl.ActiveTexture(unit)
                gl.BindTexture(GL.TEXTURE_2D, texture.name)
                if texture.sampling != sampling:
                    self._textures.set_sampling(texture, sampling)
            gl.DrawArrays(GL.TRIANGLES, first, vertices)
