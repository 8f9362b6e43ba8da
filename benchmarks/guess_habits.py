"""More makers of dumps, with the habits that `support.dumps` lacks.

Weights fitted on one generator alone would learn its habits: that a header is all zeros or all noise, that
rows and columns are padded alike, that no file is cut short.
"""

import io
import struct

import numpy as np
from PIL import Image

from support import dumps
from support.dumps import round_up
from yuvkit.picture.format_names import find_format
from yuvkit.picture.pixel_format import PixelFormat, Size

Random = np.random.Generator

_SIZES = [(128, 96), (160, 120), (176, 144), (320, 180), (320, 240), (352, 288), (426, 240), (480, 270)]
_SIZES += [(640, 360), (640, 480), (720, 480), (800, 600), (960, 540), (1280, 720), (1366, 768), (720, 1280)]
_FILLINGS = {"zeros": 30, "edge": 22, "stale": 12, "noise": 12, "gray": 8, "black": 8, "word": 4, "smear": 4}
_SHORT_ROWED = {"nv12": 4, "nv21": 4, "i420": 2, "yv12": 1, "p010": 1}
_ENDINGS = {"": 68, "header": 12, "frame headers": 6, "gaps": 7, "cut short": 4, "trailer": 3}


def _codes(rgb: np.ndarray, format: PixelFormat, habits: dict) -> dict[str, np.ndarray]:
    codes = dumps.encode(rgb, format, habits["full_range"], habits["matrix"])
    if "a" in codes and habits["alpha"] != "opaque":
        codes["a"] = codes["a"] * (habits["alpha"] == "matte") * (rgb[..., 1] > rgb[..., 1].mean())
    if habits["widened"] and format.depth > 8:  # made from 8 bits by a shift
        spare = format.depth - 8
        codes |= {part.name: codes[part.name] >> spare << spare for part in format.color}
    return codes


def _filled(filling: str, plane: np.ndarray, black: np.ndarray, shape: Size, random: Random) -> np.ndarray:
    """A stored plane that holds nothing but padding."""
    if filling == "noise":
        return random.integers(0, 256, shape, np.uint8)
    if filling == "stale":  # the buffer last held another picture, of another width
        return np.resize(plane[::-1], shape)
    line = {"zeros": [0], "gray": [128], "word": [0xEF, 0xBE, 0xAD, 0xDE]}.get(filling, black[0])
    return np.tile(np.resize(np.array(line, np.uint8), shape[1]), (shape[0], 1))


def _planes(rgb: np.ndarray, format: PixelFormat, habits: dict, random: Random) -> list[np.ndarray]:
    (height, width), strides, rows = rgb.shape[:2], habits["strides"], habits["rows"]
    wide = round_up(strides[0] * 8 * format.planes[0].pixels // format.planes[0].bits + 48, 12)
    extended = np.pad(rgb, ((0, rows - height), (0, wide - width), (0, 0)), "edge").astype(np.uint8)
    if "smear" in habits["fillings"]:  # as an encoder pads before it compresses
        Image.fromarray(extended).save(file := io.BytesIO(), "JPEG", quality=70)
        extended = np.asarray(Image.open(file))
    copies = dumps.planes_of(_codes(extended, format, habits), format, (wide, rows))
    blacks = dumps.planes_of(_codes(np.zeros((1, 48, 3)), format, habits), format, (48, 1))
    stored = []
    for copy, black, kind, stride in zip(copies, blacks, format.planes, strides, strict=True):
        plane = np.pad(copy, ((0, 0), (0, max(0, stride - copy.shape[1]))))[:, :stride].copy()
        picture = plane[: kind.rows(height), : kind.row_bytes(width)].copy()
        areas = np.s_[:, picture.shape[1] :], np.s_[len(picture) :]
        for filling, area in zip(habits["fillings"], areas, strict=True):
            if filling not in ("edge", "smear"):
                plane[area] = _filled(filling, picture, black, plane.shape, random)[area]
        stored.append(plane)
    return stored


def _filler(kind: str, count: int, size: Size, number: int, random: Random) -> bytes:
    if kind == "fields":
        return struct.pack("<4s4I", b"FRM0", *size, number, 33_367 * number).ljust(count, b"\0")[:count]
    if kind == "text":
        return (f"width={size[0]} height={size[1]} frame={number}\n".encode() * count)[:count]
    return random.bytes(count) if kind == "noise" else {"zeros": b"\0", "ones": b"\xff"}[kind] * count


def _habits(format: PixelFormat, size: Size, random: Random) -> dict:
    tight = [plane.row_bytes(size[0]) for plane in format.planes]
    filling = dumps.pick(random, _FILLINGS)
    return {
        "strides": tuple(dumps.random_strides(format, size, random) if random.random() < 0.5 else tight),
        "rows": round_up(size[1], random.choice([8, 16, 32, 64])) if random.random() < 0.35 else size[1],
        "fillings": (filling, filling if random.random() < 0.75 else dumps.pick(random, _FILLINGS)),
        "full_range": random.random() < 0.3,
        "matrix": dumps.pick(random, {"bt601": 1, "bt709": 1}),
        "alpha": dumps.pick(random, {"opaque": 85, "matte": 8, "clear": 7}),
        "widened": random.random() < 0.3,
    }


def habitual_dump(pictures: list[Image.Image], seed: int, largest: int = 4096) -> dumps.Dump:
    """Like `dumps.random_dump`."""
    random = np.random.default_rng(seed)
    format = find_format(dumps.pick(random, dumps.FORMATS))
    size, kind = dumps.random_size(random, largest)
    if random.random() < 0.3 and max(usual := _SIZES[random.integers(len(_SIZES))]) <= largest:
        size, kind = usual, "usual"
    if len(format.planes) == 1 and format.subsampling[0] > 1:
        size = (round_up(size[0], 2), size[1])
    most = min(30, 2_000_000 // (size[0] * size[1]))
    count = 1 if random.random() < 0.5 or most < 2 else int(random.integers(2, most + 1))
    habits, treatment = _habits(format, size, random), dumps.pick(random, dumps.TREATMENTS)
    strength, upright, paged = random.random(), random.random() < 0.9, random.random() < 0.04
    frames = []
    for rgb in dumps.views(pictures, size, count, random):
        rgb = dumps.treat(rgb if upright else rgb[::-1], treatment, strength, random)
        planes = [plane.tobytes() for plane in _planes(rgb, format, habits, random)]
        planes = [plane + bytes(-len(plane) % 4096 * paged) for plane in planes]
        frames.append(b"".join(planes))
    options = {"format": format.name, "size": size, "strides": habits["strides"], "rows": habits["rows"]}
    traits = [f"{kind} size", treatment, "one frame" if count == 1 else "several frames"]
    if paged:
        options["plane_offsets"] = tuple(np.cumsum([0, *map(len, planes[:-1])]).tolist())
        traits.append("planes on pages")
    padded = habits["strides"][0] > format.planes[0].row_bytes(size[0]), habits["rows"] > size[1]
    traits += {f"padding of {name}": 0 for name, used in zip(habits["fillings"], padded, strict=True) if used}
    return _joined(frames, options, traits, random)


def _joined(frames: list[bytes], options: dict, traits: list[str], random: Random) -> dumps.Dump:
    ending = dumps.pick(random, _ENDINGS)
    kind = dumps.pick(random, {"fields": 40, "zeros": 20, "noise": 20, "text": 15, "ones": 5})
    count = int(random.choice([8, 12, 16, 20, 24, 32, 40, 44, 64, 100, 128, 256, 512, 1000, 1024, 2048]))
    fillers = [_filler(kind, count, options["size"], number, random) for number in range(len(frames))]
    pairs = zip(fillers, frames, strict=True)
    if ending == "frame headers":
        data = b"".join(filler + frame for filler, frame in pairs)
    elif ending == "gaps":
        data = b"".join(frame + filler for filler, frame in pairs)
    else:
        part = frames[-1][: int(len(frames[0]) * random.uniform(0.05, 0.6))]
        after = {"cut short": part, "trailer": fillers[0]}.get(ending, b"")
        data = fillers[0] * (ending == "header") + b"".join(frames) + after
    options["offset"] = count * ("header" in ending)
    options["frame_bytes"] = len(frames[0]) + count * (ending in ("frame headers", "gaps"))
    return dumps.Dump(data, options, len(frames), traits + [ending] * bool(ending))


def round_dump(pictures: list[Image.Image], seed: int, largest: int = 4096) -> dumps.Dump:
    """A third maker: tight frames whose round sides could pass for padded ones, and short last rows."""
    random = np.random.default_rng(seed)
    short = random.random() < 0.3
    format = find_format(dumps.pick(random, _SHORT_ROWED if short else dumps.FORMATS))
    width, height = _SIZES[random.integers(len(_SIZES))]
    across, down = random.choice([16, 32, 64, 128]), random.choice([1, 1, 1, 16, 32])
    size = (round_up(width + random.choice([0, 1]), across), round_up(height, down))
    if short or random.random() < 0.3 or size[0] > largest:
        width = int(random.integers(128, min(largest, 1100)))
        size = (round_up(width, 2 if short else 16), round_up(width * random.choice([9 / 16, 3 / 4]), 2))
    count, treatment = int(random.choice([1, 1, 2, 3])), dumps.pick(random, dumps.TREATMENTS)
    options, strength = {"format": format.name, "size": size}, random.random()
    if short:
        options["strides"] = tuple(dumps.random_strides(format, size, random))
    frames, filling = [], dumps.pick(random, dumps.FILLINGS)
    for rgb in dumps.views(pictures, size, count, random):
        rgb = dumps.treat(rgb, treatment, strength, random)
        planes = dumps.store(rgb, format, strides=options.get("strides"), filling=filling)
        frames.append(dumps.without_last_padding(planes, format, size))
    if short:
        options["plane_offsets"] = tuple(np.cumsum([0, *map(len, frames[0][:-1])]).tolist())
        options["frame_bytes"] = sum(map(len, frames[0]))
    traits = ["short last rows" if short else "tight", treatment]
    return dumps.Dump(b"".join(map(b"".join, frames)), options, count, traits)
