"""Seeded scenes that between them reach every loop of the C core, and builds of that core for tests."""

import itertools
import random
import subprocess
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import yuvkit as yk
from support import needs
from support.pictures import frame_of, noise, pack
from yuvkit.picture.decode import decoded
from yuvkit.scene.plan import frame_area, frame_quads
from yuvkit.scene.quad import Axis, Channel, Pixels, Quad
from yuvkit.scene.shading import solid_shading

CORE = needs.ROOT / "src" / "yuvkit" / "core"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

# One for each way that samples can lie in memory.
LAYOUTS = (
    *("i420", "nv12", "nv21", "yuyv", "uyvy", "yvyu", "i422", "nv16", "i444", "nv24", "yuv410p", "ayuv"),
    *("p010", "p016", "p010be", "p010lsb", "yuv420p10", "yuv420p14be", "y210", "y410", "v210", "nv15"),
    *("yuva420p", "gray", "ya8", "gray12", "rgb24", "bgra", "xrgb", "rgb565", "x2rgb10", "rgb48", "rgba64"),
)
ORDERS = ("rgb", "bgr", "rgba", "bgra")
FILTERS = ("nearest", "bilinear", "bicubic", "lanczos")


class Case(NamedTuple):
    name: str
    quad: Quad
    order: str
    magnifies: bool = False  # a stage magnifies its filter's error, so only the tiers are sure to agree

    def canvas(self):
        """Noise to draw on, a little larger than the quad."""
        x, y, width, height = self.quad.rect
        return np.random.default_rng(0).integers(0, 256, (y + height, x + width, len(self.order)), np.uint8)


def build(compiler, output, flags, sources):
    """Compile the core, less its Python module unless that is among `sources`."""
    core = sorted(path for path in CORE.rglob("*.c") if path.name != "module.c")
    strict = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{CORE}"]
    strict += ["-ffp-contract=off", "-fno-math-errno"]
    subprocess.run(
        [needs.program(compiler), *strict, *flags, *core, *sources, "-lm", "-o", output], check=True
    )
    return output


def picture_quad(frame, size, filter, blend=False, **look):
    target = (0, 0, *size)
    framing = frame_area(frame._spec, yk.View(fit="stretch", filter=filter, **look), target, target, blend)
    return frame_quads(framing, decoded(frame), (0, None))[-1]


def part_of(quad, pick):
    x, y, width, height = quad.rect
    left, top = pick.randrange(width // 3 + 1), pick.randrange(height // 3 + 1)
    return quad._replace(
        rect=(x + left, y + top, width - left - pick.randrange(width // 3 + 1), height - top)
    )


def _pictures(pick):
    def case(format, size, scaled, filter, order, clipped=False, **options):
        frame = frame_of(
            noise(format, size, **options), pick.choice([0, 0, 3]), bottom_up=pick.random() < 0.2
        )
        quad = picture_quad(frame, scaled or frame.display_size, filter, blend=pick.random() < 0.5)
        name = f"{format} {size} to {scaled} {filter} {order} {options}"
        return Case(name, part_of(quad, pick) if clipped else quad, order)

    def anyhow():
        return {
            "rotation": pick.choice([0, 0, 0, 180]),
            "mirror": pick.random() < 0.2,
            "matrix": pick.choice(["bt601", "bt709", "bt2020"]),
            "range": pick.choice(["limited", "full"]),
            "clipped": pick.random() < 0.4,
        }

    for format, order in itertools.product(LAYOUTS, ("rgb", "bgra")):
        for filter, siting in [("nearest", "left"), ("bilinear", "left"), ("bilinear", "center")]:
            yield case(format, (pick.choice([32, 64, 70, 98]), 5), None, filter, order, siting=siting)
        crop = (pick.randrange(4), 1, pick.randrange(60, 73), 3)
        yield case(format, (77, 6), None, pick.choice(FILTERS), pick.choice(ORDERS), crop=crop, **anyhow())
    for format, filter in itertools.product(LAYOUTS, FILTERS):
        for width in pick.sample([20, 48, 72, 96, 105, 144, 197, 410], 3):
            size, order = (144, pick.randrange(2, 14)), pick.choice(ORDERS)
            yield case(format, size, (width, pick.randrange(1, 12)), filter, order, **anyhow())
    for size, order in itertools.product([(72, 40), (48, 24), (288, 8), (1100, 8)], ("rgb", "bgra")):
        yield case("i420", size, (144, 8), "bilinear", order)  # weights that fit in a byte, and wide steps
    for format, rotation, order in itertools.product(("nv12", "rgba"), (90, 270), ORDERS):
        yield case(format, (38, 70), None, "nearest", order, rotation=rotation, mirror=order == "rgba")
        yield case(format, (50, 30), (83, 21), "bilinear", order, rotation=rotation, clipped=True)
    for size in itertools.product((1, 2, 15, 16, 17, 31, 33), (1, 3)):
        yield case("nv12", size, None, "bilinear", "bgra", mirror=size[1] > 1)
        yield case("i420", size, (35, 4), pick.choice(FILTERS), "rgb")
    for format in ("i420", "p010"):  # weights of 16 bits, then of 28
        yield case(format, (700, 200), (20, 6), "lanczos", "rgb")
        yield case(format, (900, 8), (3, 1), "lanczos", "rgb")
        yield case(format, (36, 900), (20, 3), "lanczos", "rgb")
    yield case("nv12", (4200, 2), None, "bilinear", "rgb", mirror=True)  # longer than a strip
    yield case("i420", (1100, 20), None, "nearest", "bgra", rotation=90)  # longer than a tile
    for width, clipped in itertools.product((64, 96, 70), (False, True)):  # halved
        yield case("i420", (width, 12), (width // 2, 6), "bilinear", "bgra", clipped=clipped)
    # Rows that start inside a cache line.
    for rotation, height in itertools.product((90, 270), (16, 120, 204)):
        yield case("i420", (21, height), None, "bilinear", "bgra", rotation=rotation)
    for rotation in (0, 90):  # enough work for threads
        yield case("nv12", (640, 416), None, "nearest", "bgra", rotation=rotation)


def _periodic(pick):
    """Rows long enough for taps that repeat, and for whole blocks of the widest vectors."""
    formats = ("i420", "nv12", "nv21", "yuyv", "uyvy", "i444", "yuv411p", "ayuv", "p010", "yuv420p10")
    scales = [(1, 1), (0.5, 0.5), (0.5, 1), (2, 2), (2 / 3, 2 / 3), (4, 0.7), (0.25, 0.5)]
    for format, (across, down), order in itertools.product(formats, scales, ("rgb", "bgra")):
        size = (pick.choice([384, 400, 404, 522, 576]), pick.choice([4, 8]))
        source = noise(
            format, (round(size[0] / across), round(size[1] / down)), siting=pick.choice(["left", "center"])
        )
        frame = frame_of(source, pick.choice([0, 3]), bottom_up=pick.random() < 0.2)
        filter, saturation = (
            pick.choice(["nearest", "bilinear", "bilinear", "bicubic"]),
            pick.choice([1, 1, 0.7]),
        )
        quad = picture_quad(frame, size, filter, saturation=saturation)
        x, y, width, height = quad.rect
        left = pick.choice([0, 0, 4, 7, 16, 36])  # where in a cache line the rows start
        quad = quad._replace(rect=(x + left, y, width - left - pick.choice([0, 0, 16, 48]), height))
        yield Case(f"{format} {frame.size} to {size} {filter} {order} from {left}", quad, order)


def _strided():
    picture = noise("i420", (70, 6))
    for step, size in itertools.product((2, 3, 5, 7, 9, -1), [(70, 6), (50, 5)]):
        planes = [np.repeat(plane, abs(step), axis=1)[:, ::step] for plane in pack(picture)]
        quad = picture_quad(yk.Frame.from_planes(planes, "i420"), size, "bilinear")
        yield Case(f"a pixel stride of {step} to {size}", quad, "bgra")


def _staged(pick):
    looks = [
        *({"contrast": contrast, "saturation": 1.3} for contrast in (0.8, 1.9, 3.5, 7, 30)),
        {"brightness": -0.2, "contrast": 2},
        {"levels": (200, 30)},
        {"levels": (100, 104), "gamma": 1.8},
        {"colormap": [(0, 0, 90), (255, 40, 0), (250, 250, 200)]},
    ]
    tags = [{"transfer": "pq"}, {"transfer": "hlg"}, {"primaries": "p3"}]
    floats = np.random.default_rng(1).random((9, 300, 4), np.float32)
    floats[2:4, 7:30, 0], floats[6, 50:52] = np.nan, np.inf
    frames = [
        frame_of(noise(name, (300, 9))) for name in ("nv12", "p010", "gray", "gray16", "rgba", "rgba64")
    ]
    frames += [yk.Frame.from_array(floats[..., 0]), yk.Frame.from_array(floats, "rgba")]
    for frame, options in itertools.product(frames, looks + tags):
        frame, look = (frame.replace(**options), {}) if options in tags else (frame, options)
        for size, filter in [
            ((300, 9), "bilinear"),
            (pick.choice([(150, 4), (333, 11)]), pick.choice(FILTERS)),
        ]:
            turned = frame.replace(rotation=pick.choice([0, 0, 0, 180]))
            quad = picture_quad(turned, size, filter, pick.random() < 0.5, **look)
            name = f"{frame.format} to {size} {filter} {options}"
            yield Case(name, part_of(quad, pick), pick.choice(ORDERS), magnifies=size != frame.size)


def mask_quad(mask, color, opacity):
    (height, width), component = mask.shape, yk.Frame.from_array(mask).format.components[0]
    alpha = Channel(component, Axis(0.5, 1.0, 0, width - 1), Axis(0.5, 1.0, 0, height - 1))
    shading = replace(solid_shading(color), alpha=alpha, size=(width, height), opacity=opacity, blend=True)
    return Quad((0, 0, width, height), (0, 0), shading, Pixels((mask,), "mask"))


def _overlays(pick):
    mask = noise("gray", (61, 5)).codes["y"].astype(np.uint8)
    mask[:, 8:30] = 0
    image = picture_quad(frame_of(noise("rgba", (45, 4))), (45, 4), "nearest", blend=True)
    for order, opacity in itertools.product(ORDERS, (1.0, 0.37)):
        yield Case("a mask", part_of(mask_quad(mask, (250, 30, 99, 255), opacity), pick), order)
        yield Case("an image", image._replace(shading=replace(image.shading, opacity=opacity)), order)
        for width in (2, 16, 53):
            solid = solid_shading((3, 200, 128, 255), opacity, blend=True)
            yield Case("a solid", Quad((4, 1, width, 3), (0, 0), solid), order)
    mixed = ((0.001, 0.002, 0.001, 0.0), (0.0, 0.003, 0.001, 0.1), (0.002, -0.001, 0.003, -0.1))
    yield Case("any matrix", image._replace(shading=replace(image.shading, transform=mixed)), "bgra")


def cases():
    pick = random.Random(7)
    return [*_pictures(pick), *_strided(), *_overlays(pick), *_staged(pick), *_periodic(pick)]
