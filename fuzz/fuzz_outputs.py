"""Any frame through `convert`, `to_tensor` and `compare`, with any overlays: typed errors only, and all tiers
agree. As a program, it runs against a sanitized core, as fuzz_core.py does."""

import warnings

import numpy as np
from fuzz_core import Choices, describe, on_each_tier

import yuvkit as yk
from yuvkit.picture.format_names import ALL_FORMATS

SEEDS = [bytes(128), *(np.random.default_rng(seed).bytes(128) for seed in range(64))]


def _overlays(pick):
    noise, far = np.random.default_rng(pick.below(256)), pick.of(40, 300, 1e4, 1e12)
    points = noise.uniform(-far / 4, far, (2 + pick.below(12), 2))
    width, opacity = pick.of(2, 0.3, 9, 400), pick.of(1, 0.4)
    makers = [
        lambda: yk.Polyline(points, thickness=width, closed=pick.of(False, True), opacity=opacity),
        lambda: yk.Points(points, radius=width, edges=pick.seldom([(0, 1)]), opacity=opacity),
        lambda: yk.Polygon(points, color=pick.seldom("red"), thickness=width),
        lambda: yk.Box.from_xyxy(points[:2].ravel(), label=pick.seldom("a 1"), thickness=width),
        lambda: yk.Mask(noise.integers(0, 4, pick.size()), filter=pick.of("bilinear", "nearest")),
        lambda: yk.Image(noise.random((5, 9), np.float32), points[0], size=pick.size(), colormap="turbo"),
    ]
    return [pick.of(*makers)() for _ in range(1 + pick.below(3))]


def _conversion(pick, frame, size, options):
    any_row = ALL_FORMATS[(256 * pick.below(256) + pick.below(256)) % len(ALL_FORMATS)]
    format = pick.of("nv12", "i420", "p010", "yuyv", "bgra", any_row, any_row, any_row)
    options |= {
        "overlays": _overlays(pick) if pick.of(False, False, True) else None,
        "matrix": pick.seldom("bt601", "bt2020"),
        "range": pick.seldom("limited", "full"),
        "siting": pick.seldom("center", "topleft"),
    }
    return lambda threads: yk.convert(frame, format, size, threads=threads, **options).planes


def _tensor(pick, frame, size, options):
    options |= {
        "layout": pick.of("chw", "hwc"),
        "dtype": pick.of("float32", "float16", "uint8"),
        "order": pick.of("rgb", "bgr"),
        **(pick.seldom({"mean": 0.4, "std": 0.2}, {"mean": (-9, 0, 1e4), "std": 1e-6}) or {}),
    }
    return lambda threads: [yk.to_tensor(frame, size, threads=threads, **options)]


def _comparison(pick, frame, size, options):
    other = frame.copy()
    other.planes[0][...] = other.planes[0][::-1]

    def run(threads):
        return [np.array(repr(yk.compare(frame, other, threads=threads)))]

    return run


def check(data):
    pick = Choices(data)
    with warnings.catch_warnings(action="ignore", category=yk.Notice):
        try:
            frame = describe(pick)
            options = {
                "fit": pick.of("stretch", "contain", "cover"),
                "filter": pick.of("bilinear", "nearest", "bicubic", "lanczos"),
                "levels": pick.seldom("auto", (200, 3)),
                "saturation": pick.seldom(0.5, 100) or 1,
            }
            make = pick.of(_conversion, _conversion, _conversion, _tensor, _comparison)
            results = on_each_tier(make(pick, frame, pick.of(None, pick.scaled(frame)), options))
        except yk.Error:
            return
    plain, *others = ([array.tobytes() for array in arrays] for arrays in results)
    assert all(other == plain for other in others)


if __name__ == "__main__":
    from harness import fuzz_sanitized

    fuzz_sanitized(check, SEEDS, [bytes(4), b"\x03\x01"])
