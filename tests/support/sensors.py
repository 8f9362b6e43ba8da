"""Raw dumps as an image sensor gives them: mosaics and gray, in words or packed."""

import numpy as np

from support import dumps, written
from support.dumps import Dump, round_up

# A kind of packing: its depths, and its names for a mosaic and for gray.
KINDS = {
    "words": ((8, 8, 10, 10, 12, 12, 14, 16), "bayer_{order}{depth}", "gray{depth}"),
    "mipi": ((10, 10, 10, 12, 12, 14), "S{order}{depth}P", "Y{depth}P"),
    "stream": ((10, 12), "Bayer{order:.2}{depth}p", "Mono{depth}p"),
    "gige": ((10, 12, 12), "Bayer{order:.2}{depth}Packed", "Mono{depth}Packed"),
}


def expose(rgb, order, depth, *, gains=(0.55, 1, 0.6), gamma=2.2, black=1 / 16, noise=0.003, seed=0):
    """The codes behind a color filter in that order, or with None, behind none."""
    light = (np.asarray(rgb, np.float32) / 255) ** gamma
    raw = light.mean(axis=2) * gains[1]
    for index, color in enumerate(order or ""):
        cell, channel = np.s_[index // 2 :: 2, index % 2 :: 2], "rgb".index(color)
        raw[cell] = (0.8 * light[cell][..., channel] + 0.2 * light[cell].mean(axis=2)) * gains[channel]
    raw += np.random.default_rng(seed).standard_normal(raw.shape, np.float32) * noise * np.sqrt(raw + 0.05)
    return np.rint((black + raw * (1 - black)).clip(0, 1) * (2**depth - 1)).astype(np.uint16)


def _bit_stream(codes, depth):
    bits = (codes[..., None] >> np.arange(depth, dtype=np.uint16) & 1).astype(np.uint8)
    return np.packbits(bits.reshape(*codes.shape[:-1], -1), axis=-1, bitorder="little")


def pack(codes, kind, depth):
    """Rows of bytes, by the rules of MIPI CSI-2, GenICam's PFNC and GigE Vision."""
    if kind == "words":
        return codes.astype("u1" if depth == 8 else "<u2").view(np.uint8)
    if kind == "stream":
        return _bit_stream(codes, depth)
    groups = codes.reshape(len(codes), -1, 2 if depth == 12 or kind == "gige" else 4)
    high, low = (groups >> depth - 8).astype(np.uint8), groups & (1 << depth - 8) - 1
    if kind == "mipi":
        return np.concatenate([high, _bit_stream(low, depth - 8)], axis=2).reshape(len(codes), -1)
    return np.concatenate([high[..., :1], _bit_stream(low, 4), high[..., 1:]], axis=2).reshape(len(codes), -1)


def format_name(kind, order, depth):
    return KINDS[kind][1 if order else 2].format(order=order, depth=depth)


def random_dump(pictures, seed, largest=4096):
    random = np.random.default_rng(seed)
    kind = dumps.pick(random, {"words": 40, "mipi": 32, "stream": 16, "gige": 12})
    depth = int(random.choice(KINDS[kind][0]))
    order = (
        str(random.choice(["rggb", "bggr", "grbg", "gbrg"]))
        if kind == "words" or random.random() < 0.65
        else None
    )
    (width, height), _, count = written.random_shape(random, min(largest, 1400))
    size, count = (round_up(width, 4), height), min(count, 3)
    if kind == "words" and depth == 8 and random.random() < 0.3:
        pattern = str(random.choice(["smpte", "smpte100", "colors"]))
        data = written.gstreamer_bytes(pattern, f"video/x-bayer,format={order}", size, count)
        return Dump(
            data, {"format": format_name(kind, order, 8), "size": size}, count, ["GStreamer's mosaic"]
        )
    exposure = random.uniform(0.25, 1.1)
    balance = (random.uniform(0.35, 0.9), 1, random.uniform(0.35, 0.9))
    how = {"gains": np.multiply(balance, exposure), "gamma": random.choice([2.2, 2.2, 1])}
    how |= {"black": random.choice([0, 1 / 16]), "noise": random.choice([0, 0.003, 0.01, 0.03])}
    unit, noisy = random.choice([1, 1, 1, 16, 32, 64]), random.random() < 0.25
    rows, frames = round_up(height, random.choice([1, 1, 1, 1, 16])), []
    for index, rgb in enumerate(dumps.views(pictures, size, count, random)):
        plane = pack(expose(rgb, order, depth, seed=seed + index, **how), kind, depth)
        stored = random.integers(0, 256 if noisy else 1, (rows, round_up(plane.shape[1], unit)), np.uint8)
        stored[:height, : plane.shape[1]] = plane
        frames.append(stored)
    options = {
        "format": format_name(kind, order, depth),
        "size": size,
        "strides": (stored.shape[1],),
        "rows": rows,
    }
    return Dump(np.stack(frames).tobytes(), options, count, [f"{kind}, {'mosaic' if order else 'gray'}"])
