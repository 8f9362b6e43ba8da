"""Pictures of known codes, and frames that hold them with garbage in every bit that must not show."""

import numpy as np

import yuvkit as yk
from support.reference import Picture
from yuvkit.picture.format_names import find_format


def noise(format, size, seed=0, **options):
    """Random codes over the whole range, a tenth of them at its very ends."""
    format, random = find_format(format), np.random.default_rng(seed)
    codes = {}
    for component in format.components:
        shape, top = component.size(size)[::-1], 2**component.depth - 1
        ends = top * random.integers(0, 2, shape)
        codes[component.name] = np.where(random.random(shape) < 0.1, ends, random.integers(0, top + 1, shape))
    return Picture(format, size, codes, options)


def flat(format, size, options=None, **codes):
    format = find_format(format)
    filled = {c.name: np.full(c.size(size)[::-1], codes[c.name]) for c in format.components}
    return Picture(format, size, filled, options or {})


def pack(picture, padding=0, seed=0):
    """Each plane as (rows, bytes), with `padding` more bytes in a row."""
    format, random = picture.format, np.random.default_rng(seed)
    word_bits, planes = 8 * format.word.itemsize, []
    for index, shape in enumerate(format.plane_shapes(picture.size)):
        words = random.integers(0, 2**word_bits, shape)
        for component in (c for c in format.components if c.plane == index):
            for place, (word, shift) in enumerate(component.places):
                codes = picture.codes[component.name][:, place :: len(component.places)].astype(np.int64)
                at, mask = (
                    word + np.arange(codes.shape[1]) * component.step,
                    (2**component.depth - 1) << shift,
                )
                words[:, at] = words[:, at] & ~mask | codes << shift
                if mask >> word_bits:  # the rest of each sample is in the next word
                    words[:, at + 1] = words[:, at + 1] & ~(mask >> word_bits) | codes << shift >> word_bits
        row_bytes = (words % 2**word_bits).astype(format.word).view(np.uint8)
        planes.append(np.hstack([row_bytes, random.integers(0, 256, (shape[0], padding), np.uint8)]))
    return planes


def frame_of(picture, padding=0, bottom_up=False):
    """The picture in one read-only buffer."""
    planes, direction = pack(picture, padding), -1 if bottom_up else 1
    data = b"".join(plane[::direction].tobytes() for plane in planes)
    return yk.Frame.from_buffer(
        data[: len(data) - padding],
        picture.format,
        picture.size,
        strides=[direction * plane.shape[1] for plane in planes],
        **picture.options,
    )
