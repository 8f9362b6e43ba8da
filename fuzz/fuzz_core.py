"""Any description of a frame, drawn in any way by the C core: typed errors only, and all tiers agree.

Run as a program, it builds the core with ASan, UBSan and coverage (this needs clang), and fuzzes that.
"""

import numpy as np

import yuvkit as yk
from yuvkit.picture.decode import unpacked
from yuvkit.picture.format_names import ALL_FORMATS, find_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.layout import buffer_layout
from yuvkit.scene.plan import plan

SEEDS = [bytes(64), *(np.random.default_rng(seed).bytes(64) for seed in range(64))]

_MOST_BYTES = 1 << 22
_COMMON = ("i420", "nv12", "nv21", "yuyv", "uyvy", "p010", "bgra", "rgb24")
_DECODED = [row for row in ALL_FORMATS if row.mosaic == "grbg" or (row.decoder and not row.mosaic)]


class Choices:
    """Decisions, one for each byte. The first option is the plainest."""

    def __init__(self, data):
        self._bytes = iter(data)

    def below(self, count):
        return next(self._bytes, 0) % count

    def of(self, *options):
        return options[self.below(len(options))]

    def seldom(self, *options):
        return options[self.below(len(options))] if self.below(4) == 3 else None

    def size(self):
        long, short = 1 + self.below(256) * self.of(1, 1, 1, 2, 20), 1 + self.below(20)
        return self.of((long, short), (long + 1, 2 * short), (short, long), (long % 150 + 1, 7 * short))

    def scaled(self, frame):
        """Any size, or one in a simple ratio to the frame's."""
        ratio = self.of(0.5, 2, 2 / 3)
        return self.of(self.size(), tuple(max(1, int(side * ratio)) for side in frame.display_size))


def on_each_tier(call):
    """`call(threads)`, with another number each time."""
    from yuvkit import core

    before, results = core.tier(), []
    try:
        for threads, tier in enumerate(core.TIERS, start=1):
            core.set_tier(tier)
            results.append(call(threads))
    finally:
        core.set_tier(before)
    return results


def describe(pick):
    """A frame whose memory ends where its last sample does, so that ASan sees any read beyond."""
    any_row = FORMATS[(256 * pick.below(256) + pick.below(256)) % len(FORMATS)]
    format, size = pick.of(find_format(pick.of(*_COMMON)), any_row, pick.of(*_DECODED)), pick.size()
    size = (size[0] + -size[0] % format.width_multiple, size[1])
    row = format.planes[0].row_bytes(size[0])
    layout = {
        "strides": pick.seldom(row + pick.below(70), -row - pick.below(9), row - 1, 0, 8 * row),
        "rows": pick.seldom(size[1] + 3, size[1] - 1),
        "offset": pick.below(4),
        "plane_offsets": pick.seldom(tuple(pick.below(200) for _ in format.planes)),
        "pixel_strides": pick.seldom(2, 3, 4, 5, 8, 64, 0, -1),
        "align": pick.seldom("gstreamer", "android", 64),
    }
    needs = buffer_layout(format, size, **layout).needs
    length = min(needs - (pick.below(32) == 31), _MOST_BYTES)
    x, y = pick.below(size[0]), pick.below(size[1])
    return yk.Frame.from_buffer(
        np.random.default_rng(length).integers(0, 256, length, np.uint8),
        format,
        size,
        **layout,
        crop=pick.seldom((x, y, size[0] - x, size[1] - y), (0, 0, x + 1, y + 1), (x, y, *size)),
        rotation=pick.of(0, 0, 90, 180, 270),
        mirror=pick.of(False, False, True),
        flip=pick.of(False, True),
        siting=pick.of("left", "center", "topleft", "top"),
        matrix=pick.of("bt601", "bt709", "bt2020", "smpte240m", "fcc"),
        range=pick.of("limited", "full"),
        field_order=pick.seldom("tff", "bff"),
        black_level=pick.seldom(1, 254) if format.mosaic else None,
        white_balance=pick.seldom("auto", (64, 1, 1 / 64)) if format.mosaic else None,
        transfer=pick.seldom("pq", "hlg", "linear"),
    )


def check(data):
    from yuvkit.backends import cpu

    pick = Choices(data)
    try:
        frame = describe(pick)
        size = pick.of(frame.display_size, pick.scaled(frame))
        view = yk.View(
            filter=pick.of("nearest", "bilinear", "bicubic", "lanczos"),
            fit=pick.of("stretch", "contain", "cover", "none"),
            zoom=pick.seldom(0.5, 2, 1 / 4096, 4096, 1.001, 37.3) or 1,
            pan=pick.seldom((0, 0), (1, 1), (0.99, 0.3), (-0.1, 1.1)) or (0.5, 0.5),
            levels=pick.seldom("auto", (200, 3), (100, 101), (-1e20, 1e20), (0, 1e-19)),
            colormap=pick.seldom([(0, 0, 255), (255, 9, 0)]),
            contrast=pick.seldom(0.5, 3, 7, 100) or 1,
            saturation=pick.seldom(0.5, 2, 100) or 1,
            gamma=pick.seldom(0.1, 2.2) or 1,
        )
    except yk.Error:
        return
    order = pick.of("bgra", "rgb", "rgba", "bgr")

    def paint(threads):
        image = np.full((size[1], size[0], len(order)), threads, np.uint8)
        cpu.paint(plan(frame, size, view).quads, image, order, threads)  # planning decodes
        return image

    images = on_each_tier(paint)
    assert all(np.array_equal(images[0], image) for image in images[1:])
    _check_deinterlacing(frame.replace(field_order=pick.of("tff", "bff")))
    frame = unpacked(frame) if frame.format.decoder else frame
    for component in frame.format.components:
        codes = frame.component(component.name)
        target = np.empty(codes.shape, codes.dtype)
        cpu.unpack(target, frame.planes[component.plane], component)
        assert np.array_equal(target, codes)
    for plane in frame.planes:
        target = np.empty(plane.shape, plane.dtype)
        cpu.copy_plane(target, plane)
        assert np.array_equal(target, plane)
        staged = np.empty_like(target)
        cpu.stage(staged.reshape(-1).view(np.uint8).data, [(target, 0, target[0].nbytes)])
        assert np.array_equal(staged, plane)


def _check_deinterlacing(frame):
    """A copy upside down is the frame before, so that something moves."""
    earlier = frame.copy()
    for plane in earlier.planes:
        plane[...] = plane[::-1]

    def deinterlace(_):
        fields = list(yk.deinterlaced([earlier, frame]))[2:]
        return [plane.tobytes() for field in fields for plane in field.planes]

    plain, *others = on_each_tier(deinterlace)
    assert all(other == plain for other in others)


if __name__ == "__main__":
    from harness import fuzz_sanitized

    fuzz_sanitized(check, SEEDS, [bytes(4), b"\x03\x01"])
