"""The table of formats whose unsigned codes lie where `places` say. A new one is a row and nothing else.

A row's first name is FFmpeg's where it has one; the rest are FourCC, GStreamer, V4L2 and GenICam names.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from yuvkit.picture.pixel_format import Component, PixelFormat, Plane

_SAMPLING = {"420": (2, 2), "422": (2, 1), "444": (1, 1), "411": (4, 1), "440": (1, 2), "410": (4, 4)}


def _row(
    names: str, word: str, planes: Iterable[Plane], parts: Iterable[Component], jpeg: bool = False
) -> PixelFormat:
    name, *aliases = names.split()
    components = sorted(parts, key=lambda component: "yuvrgba".index(component.name))
    return PixelFormat(name, tuple(aliases), np.dtype(word), tuple(planes), tuple(components), jpeg)


def in_words(
    names: str, layout: str, sampling: str = "444", depth: int = 8, *, high: bool = False, jpeg: bool = False
) -> PixelFormat:
    """One sample to a word. `layout` spells each plane's words, x for padding; `high` aligns the bits."""
    spelt = [_plane(index, letters, sampling, depth, high) for index, letters in enumerate(layout.split())]
    word = "u1" if depth == 8 else ">u2" if names.partition(" ")[0].endswith("be") else "<u2"
    return _row(names, word, [plane for plane, _ in spelt], [c for _, parts in spelt for c in parts], jpeg)


@cache  # most planes are in several rows, and the table is built at import
def _plane(index: int, letters: str, sampling: str, depth: int, high: bool) -> tuple[Plane, list[Component]]:
    bits, parts = 8 if depth == 8 else 16, []
    across, down = _SAMPLING[sampling] if "u" in letters or "v" in letters else (1, 1)
    for name in set(letters) - {"x"}:
        step, place = len(letters) // letters.count(name), (letters.index(name), bits - depth if high else 0)
        parts.append(
            Component(name, index, depth, step, (place,), (across, down) if name in "uv" else (1, 1))
        )
    return Plane(len(letters) * bits, across, down), parts


def in_fields(names: str, word: str, **fields: tuple[int, int]) -> PixelFormat:
    """One pixel to a word, each component at its (lowest bit, depth)."""
    parts = [Component(name, 0, depth, 1, ((0, shift),)) for name, (shift, depth) in fields.items()]
    return _row(names, word, [Plane(8 * np.dtype(word).itemsize)], parts)


def in_both_orders(
    patterns: str, layout: str, sampling: str = "444", depth: int = 16, *, high: bool = False
) -> Iterator[PixelFormat]:
    """In a name, # stands for the depth and the byte order, and @ for the order alone. "le" is optional."""

    def names(order: str) -> str:
        return patterns.replace("#", f"{depth}@").replace("@", order)

    little = f"{names('le')} {names('')} {_DEEP_ALIASES.get(names('le').split()[0], '')}"
    yield in_words(" ".join(name.rstrip("_") for name in little.split()), layout, sampling, depth, high=high)
    yield in_words(names("be"), layout, sampling, depth, high=high)


def _packed(names: str, word: str, letters: str, *depths: int) -> PixelFormat:
    """One pixel to a word, spelt from the highest bit down, as DRM spells it. x is padding."""
    fields = {name: (sum(depths[i + 1 :]), depths[i]) for i, name in enumerate(letters) if name != "x"}
    return in_fields(names, word, **fields)


def _deep_planar() -> Iterator[PixelFormat]:
    for depth in (9, 10, 12, 14, 16):
        yield from in_both_orders("yuv420p# yuv420# i420_#", "y u v", "420", depth)
        yield from in_both_orders("yuv422p# yuv422# i422_#", "y u v", "422", depth)
        yield from in_both_orders("yuv444p# yuv444# y444_# i444_#", "y u v", "444", depth)
        yield from in_both_orders("gray# y#", "y", depth=depth)
        yield from in_both_orders("gbrp# gbr_#", "g b r", depth=depth)
    for sampling in ("420", "422", "444"):
        for depth in (10, 16, 9, 12):
            yield from in_both_orders(f"yuva{sampling}p# a{sampling}_#", "y u v a", sampling, depth)
        for depth in (10, 12):
            names = f"yuv{sampling}p{depth}msble yuv{sampling}p{depth}msb"
            yield in_words(names, "y u v", sampling, depth, high=True)
    for depth in (10, 12):
        yield from in_both_orders("yuv440p#", "y u v", "440", depth)
        yield in_words(f"gbrp{depth}msble gbrp{depth}msb", "g b r", depth=depth, high=True)
    for depth in (10, 12, 14, 16):
        yield from in_both_orders("gbrap# gbra_#", "g b r a", depth=depth)


def _deep_semi_planar() -> Iterator[PixelFormat]:
    for digit, sampling in (("0", "420"), ("2", "422"), ("4", "444")):
        for depth in (10, 12, 16):
            name = f"p{digit}{depth}"
            yield in_words(f"{name}le {name} {name}_{depth}le", "y uv", sampling, depth, high=True)
            yield in_words(f"{name}be {name}_{depth}be", "y uv", sampling, depth, high=True)
            if depth < 16:
                names = f"{name}lsb {_DEEP_ALIASES.get(f'{name}lsb', '')}"
                yield in_words(names, "y uv", sampling, depth)


_DEEP_ALIASES = {
    "yuv420p10le": "i010 s010",
    "yuv422p10le": "i210 s210",
    "yuv444p10le": "i410 s410",
    "yuv420p12le": "i012 s012",
    "yuv422p12le": "i212 s212",
    "yuv444p12le": "i412 s412",
    "gray10le": "gray10_le16 mono10",
    "gray12le": "mono12",
    "gray14le": "mono14",
    "gray16le": "mono16 z16",
    "rgb48le": "rgb6",
    "bgr48le": "bgr6",
    "p210lsb": "nv20le",
}

FORMATS: tuple[PixelFormat, ...] = (
    in_words("yuv420p i420 iyuv yu12 yuv420 yuv420m ym12", "y u v", "420"),
    in_words("yv12 yvu420 yvu420p yvu420m ym21", "y v u", "420"),
    in_words("nv12 nv12m nm12", "y uv", "420"),
    in_words("nv21 nv21m nm21 yvu420sp", "y vu", "420"),
    in_words("yuyv422 yuyv yuy2 yunv yuvs", "yuyv", "422"),
    in_words("uyvy422 uyvy 2vuy y422 uynv", "uyvy", "422"),
    in_words("yvyu422 yvyu", "yvyu", "422"),
    in_words("vyuy422 vyuy", "vyuy", "422"),
    in_words("yuv422p i422 y42b 422p yu16 yuv422 yuv422m ym16", "y u v", "422"),
    in_words("yv16 yvu422 yvu422p yvu422m ym61", "y v u", "422"),
    in_words("nv16 nv16m nm16", "y uv", "422"),
    in_words("nv61 nv61m nm61", "y vu", "422"),
    in_words("yuv444p i444 y444 444p yu24 yuv444 yuv444m ym24", "y u v"),
    in_words("yv24 yvu444 yvu444p yvu444m ym42", "y v u"),
    in_words("nv24", "y uv"),
    in_words("nv42", "y vu"),
    in_words("ayuv ayuv32", "ayuv"),
    in_words("vuya vuya32", "vuya"),
    in_words("vuyx vuyx32", "vuyx"),
    in_words("uyva v408", "uyva"),
    in_words("xyuv32", "xyuv"),
    in_words("yuva32", "yuva"),
    in_words("yuvx32", "yuvx"),
    in_words("yuv24", "yuv"),
    in_words("uyv444 iyu2", "uyv"),
    in_words("vyu444", "vyu"),
    in_words("av12", "y uv a", "420"),
    _packed("xyuv4444", "<u2", "xyuv", 4, 4, 4, 4),
    _packed("yuv555", "<u2", "xyuv", 1, 5, 5, 5),
    _packed("yuv565", "<u2", "yuv", 5, 6, 5),
    in_words("yuv411p i411 y41b 411p yuv411", "y u v", "411"),
    in_words("yuv440p i440 440p yuv440", "y u v", "440"),
    in_words("yuv410p yuv9 yuv410", "y u v", "410"),
    in_words("yvu410p yvu9 yvu410", "y v u", "410"),
    in_words("gray gray8 grey y8 y800 i400 yuv400 yuv400p mono8", "y"),
    in_words("ya8", "ya"),
    in_words("yuva420p a420 i420a", "y u v a", "420"),
    in_words("yuva422p a422", "y u v a", "422"),
    in_words("yuva444p a444", "y u v a"),
    *(in_words(f"yuvj{s}p j{s}", "y u v", s, jpeg=True) for s in ("420", "422", "444", "411", "440")),
    *_deep_planar(),
    *_deep_semi_planar(),
    in_words("nv20be", "y uv", "422", 10),
    *(row for depth in (10, 12, 16) for row in in_both_orders("y2#", "yuyv", "422", depth, high=True)),
    # Y410's top two bits are nominally alpha, but many decoders leave them zero.
    in_fields("xv30le xv30 y410", "<u4", u=(0, 10), y=(10, 10), v=(20, 10)),
    _packed("v30xle v30x v410", "<u4", "vyux", 10, 10, 10, 2),
    *in_both_orders("xv36@", "uyvx", depth=12, high=True),
    *in_both_orders("xv48@", "uyvx"),
    *in_both_orders("y412_@", "uyva", depth=12, high=True),
    *in_both_orders("y416_@", "uyva"),
    *in_both_orders("ayuv64@", "ayuv"),
    *in_both_orders("ya16@", "ya"),
    _row(
        "v210",
        "<u4",
        [Plane(bits=1024, pixels=48)],
        [
            Component("y", 0, 10, 4, ((0, 10), (1, 0), (1, 20), (2, 10), (3, 0), (3, 20))),
            Component("u", 0, 10, 4, ((0, 0), (1, 10), (2, 20)), (2, 1)),
            Component("v", 0, 10, 4, ((0, 20), (2, 0), (3, 10)), (2, 1)),
        ],
    ),
    _row(
        "nv15 nv12_10le40",
        "u1",
        [Plane(bits=10), Plane(bits=20, pixels=2, lines=2)],
        [
            Component("y", 0, 10, 5, ((0, 0), (1, 2), (2, 4), (3, 6))),
            Component("u", 1, 10, 5, ((0, 0), (2, 4)), (2, 2)),
            Component("v", 1, 10, 5, ((1, 2), (3, 6)), (2, 2)),
        ],
    ),
    in_words("rgb24 rgb rgb3 rgb888", "rgb"),
    in_words("bgr24 bgr bgr3", "bgr"),
    # V4L2's 32-bit names do not all spell the byte order: its ABGR32 is B, G, R, A in memory.
    in_words("rgba rgba32 ab24 rgba8 rgba8888", "rgba"),
    in_words("bgra abgr32 ar24 bgra8", "bgra"),
    in_words("argb argb32 ba24", "argb"),
    in_words("abgr bgra32 ra24", "abgr"),
    in_words("rgb0 rgbx rgbx32 xb24", "rgbx"),
    in_words("bgr0 bgrx xbgr32 xr24", "bgrx"),
    in_words("0rgb xrgb xrgb32 bx24", "xrgb"),
    in_words("0bgr xbgr bgrx32 rx24", "xbgr"),
    in_fields("rgb565le rgb565 rgb16 rgbp", "<u2", r=(11, 5), g=(5, 6), b=(0, 5)),
    in_fields("rgb565be rgb565x rgbr", ">u2", r=(11, 5), g=(5, 6), b=(0, 5)),
    in_fields("bgr565le bgr565 bgr16", "<u2", b=(11, 5), g=(5, 6), r=(0, 5)),
    in_fields("rgb555le rgb555 rgb15 rgbo xrgb555 xr15", "<u2", r=(10, 5), g=(5, 5), b=(0, 5)),
    in_fields("rgb555be rgb555x rgbq", ">u2", r=(10, 5), g=(5, 5), b=(0, 5)),
    in_fields("bgr555le bgr555 bgr15", "<u2", b=(10, 5), g=(5, 5), r=(0, 5)),
    in_fields("x2rgb10le x2rgb10 xr30 bgr10x2_le", "<u4", r=(20, 10), g=(10, 10), b=(0, 10)),
    in_fields("x2bgr10le x2bgr10 xb30 rgb10x2_le", "<u4", b=(20, 10), g=(10, 10), r=(0, 10)),
    _packed("bgr565be", ">u2", "bgr", 5, 6, 5),
    _packed("bgr555be", ">u2", "xbgr", 1, 5, 5, 5),
    _packed("rgb444le rgb444", "<u2", "xrgb", 4, 4, 4, 4),
    _packed("rgb444be", ">u2", "xrgb", 4, 4, 4, 4),
    _packed("bgr444le bgr444", "<u2", "xbgr", 4, 4, 4, 4),
    _packed("bgr444be", ">u2", "xbgr", 4, 4, 4, 4),
    *(_packed(f"{o}4444", "<u2", o, 4, 4, 4, 4) for o in ("argb", "abgr", "rgba", "bgra", "rgbx", "bgrx")),
    *(_packed(f"{o}1555", "<u2", o, 1, 5, 5, 5) for o in ("argb", "abgr")),
    *(_packed(f"{o}5551", "<u2", o, 5, 5, 5, 1) for o in ("rgba", "bgra", "rgbx", "bgrx")),
    _packed("rgb332", "u1", "rgb", 3, 3, 2),
    _packed("bgr233", "u1", "bgr", 2, 3, 3),
    _packed("rgb4_byte", "u1", "rgb", 1, 2, 1),
    _packed("bgr4_byte", "u1", "bgr", 1, 2, 1),
    _packed("x2rgb10be", ">u4", "xrgb", 2, 10, 10, 10),
    _packed("x2bgr10be", ">u4", "xbgr", 2, 10, 10, 10),
    replace(_packed("r210", ">u4", "xrgb", 2, 10, 10, 10), row_alignment=256),
    _packed("argb2101010 bgr10a2_le", "<u4", "argb", 2, 10, 10, 10),
    _packed("abgr2101010 rgb10a2_le", "<u4", "abgr", 2, 10, 10, 10),
    *(_packed(f"{o}1010102", "<u4", o, 10, 10, 10, 2) for o in ("rgba", "bgra", "rgbx", "bgrx")),
    *(in_words(f"{o}{depth}le {o}{depth}", o, depth=depth) for o in ("rgb", "bgr") for depth in (10, 12, 14)),
    *in_both_orders("rgb48@", "rgb"),
    *in_both_orders("bgr48@", "bgr"),
    *(row for o in ("rgba", "bgra", "argb", "abgr") for row in in_both_orders(f"{o}64@", o)),
    *(in_words(f"{o}64le {o}64", o, depth=16) for o in ("rgbx", "bgrx")),
    in_words("gbrp gbr", "g b r"),
    in_words("gbrap gbra", "g b r a"),
    in_words("rgb_planar", "r g b"),
    in_words("bgr_planar bgrp", "b g r"),
)
