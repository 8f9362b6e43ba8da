"""Shader programs: their source, compiling them, and giving them a pass's constants."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.driver import Dialect, Driver
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.interface import Stats
from yuvkit.backends.shaders import legacy, modern, shader_source
from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.errors import BackendError
from yuvkit.scene.lowering import RenderPass, TextureShape

ATTRIBUTES = (b"corner", b"constant")  # by location; each is four floats
TEXTURE_UNITS = max(modern.MAX_TEXTURES, legacy.MAX_FETCHES)

_VECTOR_BYTES = 16
_LOG_BYTES = 4096


def legacy_switches(step: RenderPass, highp: bool, direct: bool) -> dict[str, int]:
    return legacy.variant(step).switches() | {"HIGHP": int(highp), "DIRECT": int(direct)}


def sources(dialect: Dialect, switches: dict[str, int]) -> tuple[str, str]:
    """The vertex and the fragment shader."""
    names = ("modern_opengl.glsl",) * 2 if dialect.modern else ("legacy.vert", "legacy.frag")
    vertex, fragment = (
        f"#version {dialect.glsl}\n" + shader_source(name, switches | {"VERTEX": is_vertex})
        for name, is_vertex in zip(names, (1, 0), strict=True)
    )
    return vertex, fragment


@dataclass(slots=True)
class GlProgram:
    name: int
    constants_at: list[int]
    upward_at: int
    set_vectors: Callable[[int, int, bytes], None]
    # What its uniforms now hold
    constants: bytes = b""
    upward: float = 0.0


class _ShaderError(BackendError):
    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class Programs:
    def __init__(self, gl: Functions, driver: Driver, stats: Stats) -> None:
        self._gl = gl
        self._driver = driver
        self._stats = stats
        self._linked: dict[tuple[int, ...], GlProgram] = {}
        # Modern constants mix floats and integers, and only integers are sure to arrive bit for bit.
        self._set_vectors = gl.Uniform4iv if driver.dialect.modern else gl.Uniform4fv

    def prepare(self, step: RenderPass, shapes: Sequence[TextureShape]) -> tuple[GlProgram, bytes]:
        """A pass's program and constants."""
        driver = self._driver
        if driver.dialect.modern:
            return self._program(modern.variant(step).switches()), modern.constants(step)
        # Without highp, a position is better left to the sampler than snapped.
        general = legacy.needs_clamping(step, shapes) or (driver.highp and legacy.needs_snapping(step))
        # Both are made at once, so that no change of geometry compiles anything.
        program, _ = (
            self._program(legacy_switches(step, driver.highp, way)) for way in (not general, general)
        )
        return program, legacy.constants(step, shapes)

    def compile_effect(self, shader: EffectShader) -> GlProgram:
        dialect = self._driver.dialect
        vertex = sources(dialect, {})[0].replace("from_anchor", "yk_from_anchor")
        fragment = shader.source("effect.glsl", f"#version {dialect.glsl}\n", YK_WGPU=0, YK_SOFTWARE=0)
        try:
            program = self._link(vertex, fragment)
        except _ShaderError as why:
            raise shader.error_in_log(fragment, why.log) from None
        at = self._gl.GetUniformLocation(program.name, b"yk_constants")
        return replace(program, constants_at=[at], set_vectors=self._gl.Uniform4fv)

    def set_constants(self, program: GlProgram, constants: bytes) -> None:
        """The program must be in use."""
        for location in program.constants_at:
            program.set_vectors(location, len(constants) // _VECTOR_BYTES, constants)
        program.constants = constants

    def close(self) -> None:
        while self._linked:
            self._gl.DeleteProgram(self._linked.popitem()[1].name)

    def _program(self, switches: dict[str, int]) -> GlProgram:
        key = tuple(switches.values())
        if key not in self._linked:
            self._linked[key] = self._link(*sources(self._driver.dialect, switches))
            self._stats.shaders_compiled += 1
        return self._linked[key]

    def _link(self, vertex: str, fragment: str) -> GlProgram:
        gl = self._gl
        name = gl.CreateProgram()
        try:
            self._attach(name, GL.VERTEX_SHADER, "vertex", vertex)
            self._attach(name, GL.FRAGMENT_SHADER, "fragment", fragment)
            for location, attribute in enumerate(ATTRIBUTES):
                gl.BindAttribLocation(name, location, attribute)
            gl.LinkProgram(name)
            if not gl.ask(gl.GetProgramiv, name, GL.LINK_STATUS):
                raise self._failure("link the shaders", gl.GetProgramInfoLog, name)
        except BaseException:
            gl.DeleteProgram(name)
            raise
        gl.UseProgram(name)
        for unit in range(TEXTURE_UNITS):
            gl.Uniform1i(gl.GetUniformLocation(name, b"texture_%d" % unit), unit)
        copies = [gl.GetUniformLocation(name, uniform) for uniform in (b"constants", b"placing")]
        upward_at = gl.GetUniformLocation(name, b"upward")
        return GlProgram(name, [at for at in copies if at >= 0], upward_at, self._set_vectors)

    def _attach(self, program: int, kind: int, stage: str, source: str) -> None:
        gl = self._gl
        shader = gl.CreateShader(kind)
        try:
            gl.ShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode(errors="replace"))), None)
            gl.CompileShader(shader)
            if not gl.ask(gl.GetShaderiv, shader, GL.COMPILE_STATUS):
                raise self._failure(f"compile a {stage} shader", gl.GetShaderInfoLog, shader)
            gl.AttachShader(program, shader)
        finally:
            gl.DeleteShader(shader)  # once attached, it lasts as long as the program

    def _failure(self, work: str, get_log: Any, name: int) -> BackendError:
        log = ctypes.create_string_buffer(_LOG_BYTES)
        get_log(name, _LOG_BYTES, None, log)
        said = log.value.decode(errors="replace").strip() or "it gives no reason"
        return _ShaderError(f"{self._driver.caps.adapter} cannot {work}: {said}", said)
