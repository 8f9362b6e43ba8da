"""Raw dumps of known layout, made from RGB pictures, for judging `guess` and `diagnose`."""

import io
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import yuvkit as yk
from yuvkit.picture.format_names import find_format
from yuvkit.picture.samples import write_codes

FORMATS = {
    "i420": 16,
    "nv12": 16,
    "p010": 7,
    "yuyv": 6,
    "yuv420p10": 6,
    "nv21": 5,
    "uyvy": 5,
    **dict.fromkeys(("yv12", "rgb24", "gray"), 4),
    **dict.fromkeys(("i422", "i444", "rgba", "bgra"), 3),
    **dict.fromkeys(("nv16", "bgr24"), 2),
    **dict.fromkeys(("nv24", "yvyu", "argb", "bgr0", "rgb565", "yuv422p10", "yuv444p10", "yuv420p12"), 0.8),
    **dict.fromkeys(("p016", "p010lsb", "p012lsb", "yuv420p10be", "p210", "y210", "v210", "gray10"), 0.6),
    **dict.fromkeys(("gray16", "rgb48", "gbrp", "yuv411p", "x2rgb10", "vuya", "yuva420p", "y410"), 0.3),
}
TREATMENTS = {
    "plain": 50,
    "jpeg": 13,
    "noisy": 9,
    "letterbox": 8,
    "dark": 7,
    "gray": 6,
    "pillarbox": 4,
    "blocky": 3,
}
FILLINGS = {"zeros": 40, "noise": 25, "edge": 15, "constant": 12, "black": 8}
_USUAL = [(176, 144), (320, 240), (352, 288), (416, 240), (480, 270), (640, 360), (640, 480), (854, 480)]
_USUAL += [(720, 576), (360, 640), (1280, 720)]
_LARGE = [(1920, 1080), (1920, 1080), (1080, 1920), (2560, 1440), (3840, 2160)]


@dataclass
class Dump:
    data: bytes
    options: dict  # the true ones, for `yuvkit.open`
    frames: int  # none where the guesser does not know the format
    traits: list = field(default_factory=list)

    @cached_property
    def truth(self):
        return components(self.data, self.options)


def scene(size, seed=0):
    """A made-up photograph: warm, textured shapes of all sizes under a blue sky."""
    random, (width, height) = np.random.default_rng(seed), size
    sky = np.linspace((70, 120, 215), (215, 225, 240), height)[:, None].repeat(width, axis=1)
    image = Image.fromarray(sky.astype(np.uint8))
    draw = ImageDraw.Draw(image)
    palette = np.array(
        [(225, 160, 125), (90, 130, 40), (150, 100, 60), (240, 200, 30), (200, 30, 30), (255,) * 3]
    )
    for radius in np.sort(min(size) * 0.02 / random.uniform(0.08, 1, 300))[::-1]:
        x, y = random.uniform(0, width), height * random.uniform(0.25, 1)
        color = palette[random.integers(len(palette))] * random.uniform(0.02, 1) ** 0.6
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), tuple(color.astype(int).tolist()))
    grain = random.normal(0, 1.5, (height, width, 1))
    return (np.asarray(image.filter(ImageFilter.GaussianBlur(0.7))) + grain).clip(0, 255).astype(np.uint8)


def encode(rgb, format, full_range=False, matrix="bt601"):
    """The codes of each component."""
    format, (r, g, b) = find_format(format), np.moveaxis(rgb.astype(np.float32) / 255, 2, 0)
    kr, kb = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}[matrix]
    y = kr * r + (1 - kr - kb) * g + kb * b
    values = {"r": r, "g": g, "b": b, "a": np.ones_like(y), "y": y}
    values |= {"u": (b - y) / (2 - 2 * kb), "v": (r - y) / (2 - 2 * kr)}
    codes = {}
    for part in format.components:
        value, top, unit = values[part.name], 2**part.depth - 1, 2.0 ** (part.depth - 8)
        value = np.asarray(Image.fromarray(value).reduce(part.subsampling))
        limited = format.model == "yuv" and not full_range and part.name != "a"
        if part.name in "uv":
            value = 128 * unit + value * (224 * unit if limited else top)
        else:
            value = 16 * unit + value * 219 * unit if limited else value * top
        codes[part.name] = np.rint(value).clip(0, top).astype(np.uint16)
    return codes


def planes_of(codes, format, size):
    """Each plane as (rows, bytes)."""
    planes = [np.zeros(shape, format.word) for shape in format.plane_shapes(size)]
    for part in format.components:
        write_codes(planes[part.plane], part, codes[part.name])
    return [plane.view(np.uint8) for plane in planes]


def store(rgb, format, *, strides=None, rows=None, filling="zeros", seed=0, **color):
    """One frame's planes, each as (stored rows, stride)."""
    format, size, random = find_format(format), rgb.shape[1::-1], np.random.default_rng(seed)
    planes = planes_of(encode(rgb, format, **color), format, size)
    blacks = planes_of(encode(np.zeros((1, 48, 3)), format, **color), format, (48, 1))
    stored = []
    for index, (plane, kind) in enumerate(zip(planes, format.planes, strict=True)):
        shape = (kind.rows(rows or size[1]), strides[index] if strides else plane.shape[1])
        if filling == "noise":
            padded = random.integers(0, 256, shape, np.uint8)
        elif filling == "edge":
            last = plane[:, -max(1, min(kind.bits // 8, 16)) :]
            wide = np.hstack([plane, np.tile(last, shape[1] - plane.shape[1])])[:, : shape[1]]
            padded = np.pad(wide, ((0, shape[0] - len(plane)), (0, 0)), "edge")
        elif filling == "black":
            padded = np.tile(np.resize(blacks[index][0], shape[1]), (shape[0], 1))
        else:
            padded = np.full(shape, 0 if filling == "zeros" else (0x80, 0xFF, 0xAA, 0xCD)[seed % 4], np.uint8)
        padded[: len(plane), : plane.shape[1]] = plane
        stored.append(padded)
    return stored


def frame_bytes(rgb, format, **how):
    return b"".join(plane.tobytes() for plane in store(rgb, format, **how))


def without_last_padding(planes, format, size):
    """The bytes of each stored plane, up to its last sample."""
    pairs = zip(planes, find_format(format).planes, strict=True)
    return [plane.tobytes()[: plane.size - plane.shape[1] + kind.row_bytes(size[0])] for plane, kind in pairs]


def android_planes(planes, size, stride):
    """From I420: the three buffers of a camera image whose U and V overlap, none padded at its end."""
    y, u, v = planes
    width, pairs = (size[0] + 1) // 2, np.zeros((len(u), stride), np.uint8)
    pairs[:, 0 : 2 * width : 2], pairs[:, 1 : 2 * width : 2] = v[:, :width], u[:, :width]
    used = (len(u) - 1) * stride + 2 * width
    return [y.ravel()[: (len(y) - 1) * stride + size[0]], pairs.ravel()[1:used], pairs.ravel()[: used - 1]]


def pick(random, weights):
    return str(random.choice(list(weights), p=np.array(list(weights.values())) / sum(weights.values())))


def round_up(count, unit):
    return -(-int(count) // int(unit)) * int(unit)


def random_size(random, largest):
    kind = pick(random, {"usual": 33, "even": 45, "odd": 12, "tiny": 6, "large": 4})
    if kind in ("usual", "large"):
        sizes = [size for size in (_USUAL if kind == "usual" else _LARGE) if max(size) <= largest] or _USUAL[
            :1
        ]
        return sizes[random.integers(len(sizes))], kind if sizes[0] != _USUAL[0] else "usual"
    width = random.integers(32, 72) if kind == "tiny" else random.integers(72, min(largest, 900))
    height = max(24, width * (random.uniform(0.45, 1) if random.random() < 0.85 else random.uniform(1, 1.8)))
    if kind == "odd":
        return (int(width) | 1, int(height)), kind
    return (round_up(width, 2), round_up(height, 2)), kind


def views(pictures, size, count, random):
    """`count` frames: those of a video in turn, or a pan over one picture."""
    width, height = pictures[0].size
    scale = min(width / size[0], height / size[1]) * random.uniform(0.55, 0.94)
    if scale > 1 and random.random() < 0.25:
        scale = 1  # its own pixels, with their grain and the blocks of their compression
    window = np.array(size) * scale
    start, end = (random.random(2) * (np.array((width, height)) - window) for _ in range(2))
    speed = 0 if len(pictures) > 1 or random.random() < 0.15 else random.uniform(0.005, 0.1)
    for index in range(count):
        corner = np.floor(start + (end - start) * min(1, speed * index))
        picture = pictures[index % len(pictures)]
        yield np.asarray(picture.resize(size, Image.Resampling.BICUBIC, (*corner, *(corner + window))))


def treat(rgb, treatment, strength, random):
    """`strength` is from 0 to 1, and the same for all frames of a dump."""
    rgb, (height, width) = rgb.copy(), rgb.shape[:2]
    if treatment == "jpeg":
        file = io.BytesIO()
        Image.fromarray(rgb).save(file, "JPEG", quality=int(15 + 60 * strength))
        return np.asarray(Image.open(file))
    if treatment in ("noisy", "dark"):
        gain, sigma = (1, 3 + 12 * strength) if treatment == "noisy" else (0.08 + 0.2 * strength, 1)
        return (rgb * gain + random.standard_normal(rgb.shape, np.float32) * sigma).clip(0, 255)
    if treatment == "gray":
        return rgb.mean(axis=2, keepdims=True).repeat(3, axis=2)
    if treatment == "blocky":
        times = 2 + int(strength * 3)
        return rgb[::times, ::times].repeat(times, axis=0).repeat(times, axis=1)[:height, :width]
    if treatment in ("letterbox", "pillarbox"):
        lines = rgb if treatment == "letterbox" else rgb.swapaxes(0, 1)
        bar = max(1, int(len(lines) * (0.04 + 0.12 * strength)))
        lines[:bar] = lines[-bar:] = 0
    return rgb


def random_strides(format, size, random):
    tight = [plane.row_bytes(size[0]) for plane in format.planes]
    unit, way = (
        random.choice([16, 32, 64, 64, 128, 256]),
        pick(random, {"first": 65, "each": 15, "extra": 20}),
    )
    if way == "each":
        return [round_up(row, unit) for row in tight]
    extra = 4 * int(random.integers(1, 25))
    first = round_up(tight[0], unit) if way == "first" else round_up(tight[0], 4) + extra
    ratios = [p.bits * format.planes[0].pixels / (format.planes[0].bits * p.pixels) for p in format.planes]
    return [int(first * ratio) for ratio in ratios]


def random_dump(pictures, seed, largest=4096):
    """A dump of Pillow images (one picture, or a video's frames), with everything else drawn at random."""
    random = np.random.default_rng(seed)
    android = random.random() < 0.04
    format = find_format("i420" if android else pick(random, FORMATS))
    size, kind = random_size(random, largest)
    if len(format.planes) == 1 and format.subsampling[0] > 1:  # such formats store pairs of pixels
        size = (round_up(size[0], 2), size[1])
    count = 1 if random.random() < 0.55 or kind == "large" else int(random.integers(2, 9))
    treatment, strength, filling = pick(random, TREATMENTS), random.random(), pick(random, FILLINGS)
    options, traits = {"format": format.name, "size": size}, [f"{kind} size", treatment]
    traits.append("one frame" if count == 1 else "several frames")
    if android:
        stride = round_up(size[0], random.choice([2, 16, 64]))
        options["strides"] = (stride, stride // 2, stride // 2)
    elif random.random() < 0.45:
        options["strides"] = tuple(random_strides(format, size, random))
    if not android and random.random() < 0.3:
        options["rows"] = round_up(size[1], random.choice([16, 16, 32, 64]))
    how = {"full_range": random.random() < 0.2, "matrix": pick(random, {"bt601": 1, "bt709": 1})}
    how |= {"strides": options.get("strides"), "rows": options.get("rows"), "filling": filling}
    frames = []
    for index, rgb in enumerate(views(pictures, size, count, random)):
        planes = store(treat(rgb, treatment, strength, random), format, seed=seed + 4 * index, **how)
        planes = android_planes(planes, size, stride) if android else planes
        frames.append(b"".join(plane.tobytes() for plane in planes))
    if android:
        starts = (0, planes[0].size, planes[0].size + planes[1].size)
        options |= {"strides": (stride,) * 3, "pixel_strides": (1, 2, 2), "plane_offsets": starts}
        traits.append("Android buffers")
    elif len(frames[0]) > format.frame_bytes(size):
        traits.append(f"padding of {filling}")
    return _with_filler(frames, options, traits, random)


def _with_filler(frames, options, traits, random):
    def filler(count):
        return bytes(count) if empty else random.bytes(count)

    empty, header, gap = random.random() < 0.4, 0, 0
    kind = pick(random, {"": 79, "header": 11, "frame headers": 3, "gaps": 7})
    if "header" in kind:
        round_one = random.choice([16, 32, 54, 64, 128, 256, 512, 1024, 4096])
        header = int(round_one if random.random() < 0.6 else random.integers(4, 600))
    elif kind:
        gap = -len(frames[0]) % 4096 if random.random() < 0.6 else 16 * int(random.integers(1, 65))
    each = header if kind == "frame headers" else 0
    data = filler(header - each) + b"".join(filler(each) + frame + filler(gap) for frame in frames)
    options |= {"offset": header, "frame_bytes": each + len(frames[0]) + gap}
    return Dump(data, options, len(frames), traits + [kind] * bool(kind))


def components(data, options):
    """Of the first and the last frame."""
    with yk.open(data, **options) as clip:
        ends = (clip[0], clip[len(clip) - 1])
        return len(clip), {c.name: np.stack([f.component(c.name) for f in ends]) for c in clip.format.color}


def judge(dump, candidates):
    """Whether the first candidate has the geometry and layout, and whether one of three is exact.

    The first must give the same frames and the same samples, though the order of the colors and the depth
    may differ. An exact one gives every color component under its own name and at its own depth.
    """
    if not dump.frames:
        return False, False
    count, truth = dump.truth
    true_format, layout, exact = find_format(dump.options["format"]), False, False
    for rank, candidate in enumerate(candidates[:3]):
        format = find_format(candidate.options["format"])
        if (candidate.options["size"], format.model) != (dump.options["size"], true_format.model):
            continue
        frames, found = components(dump.data, candidate.options)
        if not frames == candidate.frames == count:
            continue
        exact |= (format.depth, format.mosaic) == (true_format.depth, true_format.mosaic) and all(
            np.array_equal(found[n], truth[n]) for n in truth
        )
        if rank == 0:
            shifts = [
                f.components[0].places[0][1] if f.word.itemsize == 2 and f.depth > 8 else 0
                for f in (format, true_format)
            ]
            found, wanted = (
                {n: c << s for n, c in d.items()} for d, s in zip((found, truth), shifts, strict=True)
            )
            layout = all(
                any(np.array_equal(codes, other) for other in found.values()) for codes in wanted.values()
            )
    return layout, exact


def layout_confidence(candidates):
    """The first candidate's, with that of those which differ from it only in the order of their colors."""

    def layout(candidate):
        format = find_format(candidate.options["format"])
        places = sorted(part[1:] for part in format.components)
        return (
            format.model,
            format.word,
            places,
            format.decoder and format.decoder[1:],
            candidate.options | {"format": None},
        )

    return sum(each.confidence for each in candidates if layout(each) == layout(candidates[0]))
