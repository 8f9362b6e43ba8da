"""Making textures and filling them."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.driver import Driver
from yuvkit.backends.gles.functions import Functions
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

# For a large plane nearly all the cost of an upload is the driver's one-thread copy, which the C core can
# make on several threads into a pixel buffer. A software driver would only copy a second time.
STAGED_FROM_BYTES = 2 << 20
_PIXEL_BUFFERS = 2  # one that the GPU reads while the next is filled


@dataclass(slots=True)
class Texture:
    name: int
    shape: TextureShape
    layout: int
    sampling: int = GL.NEAREST
    framebuffer: int = 0
    pixel_buffers: list[int] = field(default_factory=list)  # the least recently filled first


class Textures:
    """Its methods change what the active texture unit holds."""

    def __init__(self, gl: Functions, driver: Driver) -> None:
        self._gl = gl
        self._stages = driver.dialect.modern and driver.caps.hardware
        self.row_length = 0  # the context's own setting, which stays zero on a legacy one

    def make(self, shape: TextureShape, integer: bool) -> Texture:
        gl = self._gl
        if integer:
            layout, by_word = _INTEGER[shape.lanes]
            storage = by_word[shape.word]
        else:
            layout = storage = _NORMALIZED[shape.lanes]
        texture = Texture(gl.create(gl.GenTextures), shape, layout)
        gl.BindTexture(GL.TEXTURE_2D, texture.name)
        self.set_sampling(texture, GL.NEAREST)
        # With this and no mipmaps, even ES 2.0 takes sides that are no power of two.
        gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_WRAP_S, GL.CLAMP_TO_EDGE)
        gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_WRAP_T, GL.CLAMP_TO_EDGE)
        gl.TexImage2D(GL.TEXTURE_2D, 0, storage, *shape[:2], 0, layout, _WORDS[shape.word], None)
        return texture

    def set_sampling(self, texture: Texture, sampling: int) -> None:
        """The texture must be bound."""
        self._gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, sampling)
        self._gl.TexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAG_FILTER, sampling)
        texture.sampling = sampling

    def write(self, texture: Texture, words: NDArray[Any], top: int) -> None:
        gl, (rows, count), (_, _, lanes, word) = self._gl, words.shape, texture.shape
        staged = self._stages and words.nbytes >= STAGED_FROM_BYTES
        row_length = 0 if staged or words.flags.c_contiguous else words.strides[0] // (lanes * word)
        if row_length != self.row_length:
            gl.PixelStorei(GL.UNPACK_ROW_LENGTH, row_length)
            self.row_length = row_length
        gl.BindTexture(GL.TEXTURE_2D, texture.name)
        try:
            if staged:
                self._stage(texture, words)
            source = None if staged else words.ctypes.data
            gl.TexSubImage2D(
                GL.TEXTURE_2D, 0, 0, top, count // lanes, rows, texture.layout, _WORDS[word], source
            )
        finally:
            if staged:
                gl.BindBuffer(GL.PIXEL_UNPACK_BUFFER, 0)

    def release(self, texture: Texture) -> None:
        gl = self._gl
        if texture.framebuffer:
            gl.delete(gl.DeleteFramebuffers, texture.framebuffer)
        for buffer in texture.pixel_buffers:
            gl.delete(gl.DeleteBuffers, buffer)
        gl.delete(gl.DeleteTextures, texture.name)

    def _stage(self, texture: Texture, words: NDArray[Any]) -> None:
        """Copy into one of the texture's pixel buffers, and leave that bound."""
        gl, ring = self._gl, texture.pixel_buffers
        fresh = len(ring) < _PIXEL_BUFFERS
        ring.append(gl.create(gl.GenBuffers) if fresh else ring.pop(0))
        gl.BindBuffer(GL.PIXEL_UNPACK_BUFFER, ring[-1])
        if fresh:
            width, height, lanes, word = texture.shape
            gl.BufferData(GL.PIXEL_UNPACK_BUFFER, width * height * lanes * word, None, GL.STREAM_DRAW)
        access = GL.MAP_WRITE_BIT | GL.MAP_INVALIDATE_BUFFER_BIT
        if not (address := gl.MapBufferRange(GL.PIXEL_UNPACK_BUFFER, 0, words.nbytes, access)):
            raise DeviceLostError("the OpenGL driver cannot map a pixel buffer")
        try:
            memory = memoryview((ctypes.c_char * words.nbytes).from_address(address))
            host().copy_plane(np.ndarray(words.shape, words.dtype, memory), words)
        finally:
            intact = gl.UnmapBuffer(GL.PIXEL_UNPACK_BUFFER)
        if not intact:
            raise DeviceLostError("the OpenGL driver lost the contents of a pixel buffer")
