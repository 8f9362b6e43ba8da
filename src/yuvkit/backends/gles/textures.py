"""Making textures and filling them."""

import ctypes
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.driver import Driver
from yuvkit.backends.gles.functions import Functions
from yuvkit.backends.gpu import staging
from yuvkit.backends.gpu.device import Write
from yuvkit.backends.host import host
from yuvkit.errors import DeviceLostError
from yuvkit.scene.lowering import TextureShape

_WORDS = {1: GL.UNSIGNED_BYTE, 2: GL.UNSIGNED_SHORT, 4: GL.UNSIGNED_INT}
_NORMALIZED = {1: GL.LUMINANCE, 2: GL.LUMINANCE_ALPHA, 3: GL.RGB, 4: GL.RGBA}
_INTEGER = {  # by lanes: the layout, and the storage for each size of word
    1: (GL.RED_INTEGER, {1: GL.R8UI, 2: GL.R16UI, 4: GL.R32UI}),
    2: (GL.RG_INTEGER, {1: GL.RG8UI, 2: GL.RG16UI, 4: GL.RG32UI}),
    4: (GL.RGBA_INTEGER, {1: GL.RGBA8UI, 2: GL.RGBA16UI, 4: GL.RGBA32UI}),
}


@dataclass(slots=True)
class GlTexture:
    name: int
    shape: TextureShape
    layout: int
    sampling: int = GL.NEAREST
    framebuffer: int = 0


class Textures:
    """Its methods change what the active texture unit holds."""

    def __init__(self, gl: Functions, driver: Driver) -> None:
        self._gl = gl
        self._stages = driver.dialect.modern and driver.caps.hardware  # software would only copy twice
        self._pixel_buffers: list[tuple[int, int]] = []  # names and sizes, the least recently filled first
        self.row_length = 0  # the context's own setting, which stays zero on a legacy one

    def make(self, shape: TextureShape, integer: bool) -> GlTexture:
        gl = self._gl
        if integer:
            layout, by_word = _INTEGER[shape.lanes]
            storage = by_word[shape.word]
        else:
            layout = storage = _NORMALIZED[shape.lanes]
        texture = GlTexture(gl.create(gl.GenTextures), shape, layout)
        gl.BindTexture(GL.TEXTURE_2D, texture.name)
        self.set_sampling(texture, GL.NEAREST)
        # With this and no mipmaps, even ES 2.0 takes sides that are no power of two.
        gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_WRAP_S, GL.CLAMP_TO_EDGE)
        gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_WRAP_T, GL.CLAMP_TO_EDGE)
        gl.TexImage2D(GL.TEXTURE_2D, 0, storage, *shape[:2], 0, layout, _WORDS[shape.word], None)
        return texture

    def set_sampling(self, texture: GlTexture, sampling: int) -> None:
        """The texture must be bound."""
        self._gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, sampling)
        self._gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAG_FILTER, sampling)
        texture.sampling = sampling

    def write(self, writes: list[Write]) -> None:
        if self._stages and staging.worth_staging(writes):
            self._write_staged(writes)
            return
        for write in writes:
            words = write[1]
            self._copy(*write, host().address(words), 0 if words.flags.c_contiguous else words.strides[0])

    def release(self, texture: GlTexture) -> None:
        gl = self._gl
        if texture.framebuffer:
            gl.delete(gl.DeleteFramebuffers, texture.framebuffer)
        if staging.is_large(texture.shape):
            self.drop_pixel_buffers()
        gl.delete(gl.DeleteTextures, texture.name)

    def drop_pixel_buffers(self) -> None:
        while self._pixel_buffers:
            self._gl.delete(self._gl.DeleteBuffers, self._pixel_buffers.pop()[0])

    def _copy(self, texture: GlTexture, words: NDArray[Any], top: int, source: int, pitch: int) -> None:
        """`source` is an address, or an offset in the bound pixel buffer. A pitch of zero is a tight one."""
        gl, (rows, count), (_, _, lanes, word) = self._gl, words.shape, texture.shape
        if (row_length := pitch // (lanes * word)) != self.row_length:
            gl.PixelStorei(GL.UNPACK_ROW_LENGTH, row_length)
            self.row_length = row_length
        gl.BindTexture(GL.TEXTURE_2D, texture.name)
        gl.TexSubImage2D(GL.TEXTURE_2D, 0, 0, top, count // lanes, rows, texture.layout, _WORDS[word], source)

    def _write_staged(self, writes: list[Write]) -> None:
        gl, ring, (places, length) = self._gl, self._pixel_buffers, staging.lay_out(writes)
        name, size = (gl.create(gl.GenBuffers), 0) if len(ring) < staging.BUFFERS else ring.pop(0)
        ring.append((name, max(size, length)))
        gl.BindBuffer(GL.PIXEL_UNPACK_BUFFER, name)
        try:
            if size < length:
                gl.BufferData(GL.PIXEL_UNPACK_BUFFER, length, None, GL.STREAM_DRAW)
            self._fill_pixel_buffer(places, length)
            for write, (_, offset, pitch) in zip(writes, places, strict=True):
                self._copy(*write, offset, pitch)
        finally:
            gl.BindBuffer(GL.PIXEL_UNPACK_BUFFER, 0)

    def _fill_pixel_buffer(self, places: list[staging.Place], length: int) -> None:
        gl = self._gl
        # With no invalidation: NVIDIA's driver answers that, after some frames, by uploading far more slowly.
        if not (address := gl.MapBufferRange(GL.PIXEL_UNPACK_BUFFER, 0, length, GL.MAP_WRITE_BIT)):
            raise DeviceLostError("the OpenGL driver cannot map a pixel buffer")
        try:
            host().stage(memoryview((ctypes.c_char * length).from_address(address)), places)
        finally:
            intact = gl.UnmapBuffer(GL.PIXEL_UNPACK_BUFFER)
        if not intact:
            raise DeviceLostError("the OpenGL driver lost the contents of a pixel buffer")
