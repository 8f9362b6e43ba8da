"""The table of pixel formats. A new format is a new row here and nothing else.

A row's first name is FFmpeg's where it has one; the rest are FourCC, GStreamer and V4L2 names.
"""

from collections.abc import Iterator

import numpy as np

from yuvkit.picture.pixel_format import Component, PixelFormat, Plane, Size

_SAMPLING = {"420": (2, 2), "422": (2, 1), "444": (1, 1), "411": (4, 1), "440": (1, 2), "410": (4, 4)}


def _row(
    names: str, word: str, planes: list[Plane], parts: list[Component], jpeg: bool = False
) -> PixelFormat:
    name, *aliases = names.split()
    components = sorted(parts, key=lambda component: "yuvrgba".index(component.name))
    return PixelFormat(name, tuple(aliases), np.dtype(word), tuple(planes), tuple(components), jpeg)


def _words(
    names: str, layout: str, sampling: str = "444", depth: int = 8, *, high: bool = False, jpeg: bool = False
) -> PixelFormat:
    """One sample to a word. `layout` spells each plane's words, x for padding; `high` aligns the bits."""
    bits = 8 if depth == 8 else 16
    planes, parts = [], []
    for index, letters in enumerate(layout.split()):
        across, down = _SAMPLING[sampling] if "u" in letters or "v" in letters else (1, 1)
        planes.append(Plane(len(letters) * bits, across, down))
        for name in set(letters) - {"x"}:
            place = (letters.index(name), bits - depth if high else 0)
            subsampling: Size = (across, down) if name in "uv" else (1, 1)
            parts.append(
                Component(name, index, depth, len(letters) // letters.count(name), (place,), subsampling)
            )
    word = "u1" if depth == 8 else ">u2" if names.split()[0].endswith("be") else "<u2"
    return _row(names, word, planes, parts, jpeg)


def _fields(names: str, word: str, **fields: tuple[int, int]) -> PixelFormat:
    """One pixel to a word, each component at its (lowest bit, depth)."""
    parts = [Component(name, 0, depth, 1, ((0, shift),)) for name, (shift, depth) in fields.items()]
    return _row(names, word, [Plane(8 * np.dtype(word).itemsize)], parts)


def _deep_planar() -> Iterator[PixelFormat]:
    for depth in (9, 10, 12, 14, 16):
        for order in ("le", "be"):
            # Each pattern gives FFmpeg's name first. A name with no byte order means little-endian.
            for patterns, layout, sampling in (
                ("yuv420p# yuv420# i420_#", "y u v", "420"),
                ("yuv422p# yuv422# i422_#", "y u v", "422"),
                ("yuv444p# yuv444# y444_# i444_#", "y u v", "444"),
                ("gray# y#", "y", "444"),
                ("gbrp# gbr_#", "g b r", "444"),
            ):
                names = patterns.replace("#", f"{depth}{order}")
                if order == "le":
                    names += " " + patterns.replace("#", str(depth))
                yield _words(f"{names} {_DEEP_ALIASES.get(names.split()[0], '')}", layout, sampling, depth)
    for sampling in ("420", "422", "444"):
        for depth in (10, 16):
            names = f"yuva{sampling}p{depth}le yuva{sampling}p{depth} a{sampling}_{depth}le"
            yield _words(names, "y u v a", sampling, depth)
        for depth in (10, 12):
            names = f"yuv{sampling}p{depth}msble yuv{sampling}p{depth}msb"
            yield _words(names, "y u v", sampling, depth, high=True)


def _deep_semi_planar() -> Iterator[PixelFormat]:
    for digit, sampling in (("0", "420"), ("2", "422"), ("4", "444")):
        for depth in (10, 12, 16):
            name = f"p{digit}{depth}"
            yield _words(f"{name}le {name} {name}_{depth}le", "y uv", sampling, depth, high=True)
            yield _words(f"{name}be {name}_{depth}be", "y uv", sampling, depth, high=True)
            if depth < 16:
                names = f"{name}lsb {_DEEP_ALIASES.get(f'{name}lsb', '')}"
                yield _words(names, "y uv", sampling, depth)


_DEEP_ALIASES = {
    "yuv420p10le": "i010 s010",
    "yuv422p10le": "i210 s210",
    "yuv444p10le": "i410 s410",
    "yuv420p12le": "i012 s012",
    "yuv422p12le": "i212 s212",
    "yuv444p12le": "i412 s412",
    "gray10le": "gray10_le16",
    "p210lsb": "nv20le",
}

FORMATS: tuple[PixelFormat, ...] = (
    _words("yuv420p i420 iyuv yu12 yuv420 yuv420m ym12", "y u v", "420"),
    _words("yv12 yvu420 yvu420p yvu420m ym21", "y v u", "420"),
    _words("nv12 nv12m nm12", "y uv", "420"),
    _words("nv21 nv21m nm21 yvu420sp", "y vu", "420"),
    _words("yuyv422 yuyv yuy2 yunv yuvs", "yuyv", "422"),
    _words("uyvy422 uyvy 2vuy y422 uynv", "uyvy", "422"),
    _words("yvyu422 yvyu", "yvyu", "422"),
    _words("vyuy422 vyuy", "vyuy", "422"),
    _words("yuv422p i422 y42b 422p yu16 yuv422 yuv422m ym16", "y u v", "422"),
    _words("yv16 yvu422 yvu422p yvu422m ym61", "y v u", "422"),
    _words("nv16 nv16m nm16", "y uv", "422"),
    _words("nv61 nv61m nm61", "y vu", "422"),
    _words("yuv444p i444 y444 444p yu24 yuv444 yuv444m ym24", "y u v"),
    _words("yv24 yvu444 yvu444p yvu444m ym42", "y v u"),
    _words("nv24", "y uv"),
    _words("nv42", "y vu"),
    _words("ayuv ayuv32", "ayuv"),
    _words("vuya vuya32", "vuya"),
    _words("vuyx vuyx32", "vuyx"),
    _words("yuv411p i411 y41b 411p yuv411", "y u v", "411"),
    _words("yuv440p i440 440p yuv440", "y u v", "440"),
    _words("yuv410p yuv9 yuv410", "y u v", "410"),
    _words("yvu410p yvu9 yvu410", "y v u", "410"),
    _words("gray gray8 grey y8 y800 i400 yuv400 yuv400p", "y"),
    _words("ya8", "ya"),
    _words("yuva420p a420 i420a", "y u v a", "420"),
    _words("yuva422p a422", "y u v a", "422"),
    _words("yuva444p a444", "y u v a"),
    *(_words(f"yuvj{s}p j{s}", "y u v", s, jpeg=True) for s in ("420", "422", "444", "411", "440")),
    *_deep_planar(),
    *_deep_semi_planar(),
    *(_words(f"y2{depth}le y2{depth}", "yuyv", "422", depth, high=True) for depth in (10, 12, 16)),
    # Y410's top two bits are nominally alpha, but many decoders leave them zero.
    _fields("xv30le xv30 y410", "<u4", u=(0, 10), y=(10, 10), v=(20, 10)),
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
    _words("rgb24 rgb rgb3 rgb888", "rgb"),
    _words("bgr24 bgr bgr3", "bgr"),
    # V4L2's 32-bit names do not all spell the byte order: its ABGR32 is B, G, R, A in memory.
    _words("rgba rgba32 ab24", "rgba"),
    _words("bgra abgr32 ar24", "bgra"),
    _words("argb argb32 ba24", "argb"),
    _words("abgr bgra32 ra24", "abgr"),
    _words("rgb0 rgbx rgbx32 xb24", "rgbx"),
    _words("bgr0 bgrx xbgr32 xr24", "bgrx"),
    _words("0rgb xrgb xrgb32 bx24", "xrgb"),
    _words("0bgr xbgr bgrx32 rx24", "xbgr"),
    _fields("rgb565le rgb565 rgb16 rgbp", "<u2", r=(11, 5), g=(5, 6), b=(0, 5)),
    _fields("rgb565be rgb565x rgbr", ">u2", r=(11, 5), g=(5, 6), b=(0, 5)),
    _fields("bgr565le bgr565 bgr16", "<u2", b=(11, 5), g=(5, 6), r=(0, 5)),
    _fields("rgb555le rgb555 rgb15 rgbo xrgb555 xr15", "<u2", r=(10, 5), g=(5, 5), b=(0, 5)),
    _fields("rgb555be rgb555x rgbq", ">u2", r=(10, 5), g=(5, 5), b=(0, 5)),
    _fields("bgr555le bgr555 bgr15", "<u2", b=(10, 5), g=(5, 5), r=(0, 5)),
    _fields("x2rgb10le x2rgb10 xr30 bgr10x2_le", "<u4", r=(20, 10), g=(10, 10), b=(0, 10)),
    _fields("x2bgr10le x2bgr10 xb30 rgb10x2_le", "<u4", b=(20, 10), g=(10, 10), r=(0, 10)),
    _words("rgb48le rgb48 rgb6", "rgb", depth=16),
    _words("rgb48be", "rgb", depth=16),
    _words("bgr48le bgr48 bgr6", "bgr", depth=16),
    _words("rgba64le rgba64", "rgba", depth=16),
    _words("gbrp gbr", "g b r"),
    _words("gbrap gbra", "g b r a"),
)
