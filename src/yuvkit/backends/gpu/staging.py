"""Where a job's uploads lie in one mapped buffer.

On a real GPU nearly all the cost of a large upload is the driver's one-thread copy. The C core makes that
copy instead, for all the planes at once and on several threads.
"""

from math import prod
from typing import Any

from numpy.typing import NDArray

from yuvkit.backends.gpu.device import Write
from yuvkit.scene.lowering import TextureShape

Place = tuple[NDArray[Any], int, int]  # a plane's words, and their offset and pitch in the buffer

WORTH_IT_BYTES = 1 << 20  # below this the extra calls cost more than they save
BUFFERS = 2  # one that the GPU reads while the next is filled
ALIGNMENT = 256  # of offsets and pitches, as WebGPU demands


def worth_staging(writes: list[Write]) -> bool:
    return sum(words.nbytes for _, words, _ in writes) >= WORTH_IT_BYTES


def is_large(shape: TextureShape) -> bool:
    """Whether the buffers may have grown for such a texture, and so should go when it does."""
    return prod(shape) >= WORTH_IT_BYTES


def aligned(length: int) -> int:
    return length + -length % ALIGNMENT


def lay_out(writes: list[Write]) -> tuple[list[Place], int]:
    """Each write's place, and the length of them all."""
    places, length = [], 0
    for _, words, _ in writes:
        rows, count = words.shape
        pitch = aligned(count * words.itemsize)
        places.append((words, length, pitch))
        length += rows * pitch
    return places, length
