"""What each system calls the pixel formats, where the rows' own names do not say or another meaning is taken.

An entry is NAME=row, or NAME/FOURCC=row. In a FourCC, _ is a space, and a ^ after it marks big-endian.
"""

from typing import NamedTuple

from yuvkit.picture.decoded_formats import BAYER_ORDERS


class System(NamedTuple):
    title: str
    prefixes: tuple[str, ...]  # in lower case, without punctuation
    entries: str
    shares_names: bool = False  # a name that is not among the entries means what it does without a prefix
    bare: bool = True  # its names count without a prefix too


_V4L2_BAYER = {  # for each of BAYER_ORDERS
    "8": "RGGB BA81 GRBG GBRG",
    "10": "RG10 BG10 BA10 GB10",
    "12": "RG12 BG12 BA12 GB12",
    "14": "RG14 BG14 GR14 GB14",
    "16": "RG16 BYR2 GR16 GB16",
    "10p": "pRAA pBAA pgAA pGAA",
    "12p": "pRCC pBCC pgCC pGCC",
    "14p": "pREE pBEE pgEE pGEE",
}
_V4L2 = """
    RGB332/RGB1=rgb332 RGB444/R444=rgb444 ARGB444/AR12=argb4444 XRGB444/XR12=rgb444 RGBA444/RA12=rgba4444
    RGBX444/RX12=rgbx4444 ABGR444/AB12=abgr4444 XBGR444/XB12=bgr444 BGRA444/GA12=bgra4444
    BGRX444/BX12=bgrx4444 RGB555/RGBO=rgb555 ARGB555/AR15=argb1555 XRGB555/XR15=rgb555 RGBA555/RA15=rgba5551
    RGBX555/RX15=rgbx5551 ABGR555/AB15=abgr1555 XBGR555/XB15=bgr555 BGRA555/BA15=bgra5551
    BGRX555/BX15=bgrx5551 RGB565/RGBP=rgb565 RGB555X/RGBQ=rgb555be XRGB555X/XR15^=rgb555be
    RGB565X/RGBR=rgb565be BGR24/BGR3=bgr24 RGB24/RGB3=rgb24 BGR32/BGR4=bgr0 ABGR32/AR24=bgra XBGR32/XR24=bgr0
    BGRA32/RA24=abgr BGRX32/RX24=0bgr RGB32/RGB4=0rgb RGBA32/AB24=rgba RGBX32/XB24=rgb0 ARGB32/BA24=argb
    XRGB32/BX24=0rgb GREY/GREY=gray Y10/Y10_=gray10 Y12/Y12_=gray12 Y14/Y14_=gray14 Y16/Y16_=gray16
    Y16_BE/Y16_^=gray16be Z16/Z16_=gray16 Y10BPACK/Y10B=y10bpack Y10P/Y10P=y10p Y12P/Y12P=y12p Y14P/Y14P=y14p
    YUV444/Y444=xyuv4444 YUV555/YUVO=yuv555 YUV565/YUVP=yuv565 YUV24/YUV3=yuv24 YUV32/YUV4=xyuv32
    AYUV32/AYUV=ayuv XYUV32/XYUV=xyuv32 VUYA32/VUYA=vuya VUYX32/VUYX=vuyx YUVA32/YUVA=yuva32
    YUVX32/YUVX=yuvx32 NV20/NV20=nv16_10le40 NV12_4L4/VT12=nv12_4l4 NV12_16L16/HM12=nv12_16l16
    NV12_32L32/ST12=nv12_32l32 SUNXI_TILED_NV12=nv12_32l32 P010_4L4/T010=p010_4l4 NV12MT/TM12=nv12_64z32
    NV12MT_16X16/VM12=nv12_16l16 NV12M_8L128/NA12=nv12_8l128 NV12M_10BE_8L128/NT12^=nv12_10be_8l128
    NV12_COL128/NC12=sand128 NV12_10_COL128/NC30=p030
""" + " ".join(
    f"S{order}{depth}/{code}=s{order}{depth}"
    for depth, codes in _V4L2_BAYER.items()
    for order, code in zip(BAYER_ORDERS, codes.split(), strict=True)
)

# A name spells a little-endian word from its highest bit, so RGB888 is B, G, R in memory.
_DRM = """
    R8/R8__=gray R10/R10_=gray10 R12/R12_=gray12 R16/R16_=gray16 RGB332/RGB8=rgb332 BGR233/BGR8=bgr233
    XRGB4444/XR12=rgb444 XBGR4444/XB12=bgr444 RGBX4444/RX12=rgbx4444 BGRX4444/BX12=bgrx4444
    ARGB4444/AR12=argb4444 ABGR4444/AB12=abgr4444 RGBA4444/RA12=rgba4444 BGRA4444/BA12=bgra4444
    XRGB1555/XR15=rgb555 XBGR1555/XB15=bgr555 RGBX5551/RX15=rgbx5551 BGRX5551/BX15=bgrx5551
    ARGB1555/AR15=argb1555 ABGR1555/AB15=abgr1555 RGBA5551/RA15=rgba5551 BGRA5551/BA15=bgra5551
    RGB565/RG16=rgb565 RGB565_BE/RG16^=rgb565be BGR565/BG16=bgr565 RGB888/RG24=bgr24 BGR888/BG24=rgb24
    XRGB8888/XR24=bgr0 XBGR8888/XB24=rgb0 RGBX8888/RX24=0bgr BGRX8888/BX24=0rgb ARGB8888/AR24=bgra
    ABGR8888/AB24=rgba RGBA8888/RA24=abgr BGRA8888/BA24=argb XRGB2101010/XR30=x2rgb10 XBGR2101010/XB30=x2bgr10
    RGBX1010102/RX30=rgbx1010102 BGRX1010102/BX30=bgrx1010102 ARGB2101010/AR30=argb2101010
    ABGR2101010/AB30=abgr2101010 RGBA1010102/RA30=rgba1010102 BGRA1010102/BA30=bgra1010102
    RGB161616/RG48=bgr48 BGR161616/BG48=rgb48 XRGB16161616/XR48=bgrx64 XBGR16161616/XB48=rgbx64
    ARGB16161616/AR48=bgra64 ABGR16161616/AB48=rgba64 XRGB16161616F/XR4H=bgr0:f16 XBGR16161616F/XB4H=rgb0:f16
    ARGB16161616F/AR4H=bgra:f16 ABGR16161616F/AB4H=rgbaf16 YUYV=yuyv YVYU=yvyu UYVY=uyvy VYUY=vyuy
    AYUV/AYUV=vuya XYUV8888/XYUV=vuyx AVUY8888/AVUY=yuva32 XVUY8888/XVUY=yuvx32 VUY888/VU24=yuv24 Y210=y210
    Y212=y212 Y216=y216 Y410=y410 Y412=y412 Y416=y416 XVYU2101010=xv30 XVYU12_16161616=xv36 XVYU16161616=xv48
    NV12=nv12 NV21=nv21 NV16=nv16 NV61=nv61 NV24=nv24 NV42=nv42 NV15=nv15 NV20/NV20=nv16_10le40 NV30=nv30
    P010=p010 P012=p012 P016=p016 P210=p210 P030=p030 Q410/Q410=yuv444p10msb Q401/Q401=yuv444p10msb:vu
    YUV410=yuv410 YVU410=yvu410 YUV411/YU11=yuv411 YVU411/YV11=yuv411p:vu YUV420=yuv420 YVU420=yvu420
    YUV422=yuv422 YVU422=yvu422 YUV444=yuv444 YVU444=yvu444
"""
_LIBCAMERA = _DRM + " ".join(
    f"{stem}{depth}={stem}{depth}"
    for stem in ("R", *(f"S{order}" for order in BAYER_ORDERS))
    for depth in ("10_CSI2P", "12_CSI2P", "14_CSI2P", *(("8", "10", "12", "14", "16") if stem != "R" else ()))
)

_PFNC = """
    RGB10Packed=rgb10 RGB12Packed=rgb12 RGB16Packed=rgb48 BGR10Packed=bgr10 BGR12Packed=bgr12
    Mono8=gray Mono8s=gray:s8 Mono10=mono10 Mono12=mono12 Mono14=mono14 Mono16=mono16 Mono32=gray32
    Mono10p=mono10p Mono12p=mono12p Mono14p=mono14p Mono10Packed=mono10packed Mono12Packed=mono12packed
    RGB8=rgb24 BGR8=bgr24 RGBa8=rgba BGRa8=bgra RGB8Packed=rgb24 BGR8Packed=bgr24 RGBA8Packed=rgba
    BGRA8Packed=bgra RGB10=rgb10 RGB12=rgb12 RGB14=rgb14 RGB16=rgb48 BGR10=bgr10 BGR12=bgr12 BGR14=bgr14
    BGR16=bgr48 RGBa16=rgba64 BGRa16=bgra64 RGB8_Planar=rgb_planar RGB565p=bgr565 BGR565p=rgb565
    RGB10p32=x2bgr10 YUV422_8=yuyv YUV422_8_UYVY=uyvy YUV422Packed=uyvy YUV422_YUYV_Packed=yuyv
    YCbCr422_8=yuyv YCbCr422_8_CbYCrY=uyvy YUV411_8_UYYVYY=iyu1 YUV411Packed=iyu1 YCbCr411_8_CbYYCrYY=iyu1
    YUV8_UYV=iyu2 YUV444Packed=iyu2 YCbCr8_CbYCr=iyu2 YCbCr8=yuv24 YCbCr420_8_YY_CbCr_Semiplanar=nv12
    YCbCr420_8_YY_CrCb_Semiplanar=nv21 YCbCr422_8_YY_CbCr_Semiplanar=nv16 YCbCr422_8_YY_CrCb_Semiplanar=nv61
    Coord3D_C8=gray Coord3D_C16=gray16 Coord3D_C32f=grayf32 Confidence8=gray Confidence16=gray16
""" + " ".join(
    f"Bayer{order[:2]}{depth}=bayer{order[:2]}{depth}"
    for order in BAYER_ORDERS
    for depth in ("8", "10", "12", "14", "16", "10p", "12p", "14p", "10Packed", "12Packed")
)

_REALSENSE = """
    Z16=gray16 DISPARITY16=gray16 DISPARITY32=grayf32 DISTANCE=grayf32 Y8=gray Y16=gray16 YUYV=yuyv UYVY=uyvy
    RGB8=rgb24 BGR8=bgr24 RGBA8=rgba BGRA8=bgra RAW8=gray RAW10=raw10 RAW16=gray16
"""

_FFMPEG = """
    RGB8=rgb332 BGR8=bgr233 RGB4=rgb121 BGR4=bgr121 NV20=nv20le Y400A=ya8 GRAY8A=ya8 GBR24P=gbrp RGB32=bgra
    BGR32=rgba RGB32_1=abgr BGR32_1=argb 0RGB32=bgr0 0BGR32=rgb0
"""

_GSTREAMER = "RGBP=rgb_planar v308=yuv24 r210=x2rgb10be Y444/Y444=yuv444p"

SYSTEMS = (
    System("FFmpeg", ("avpixfmt",), _FFMPEG, shares_names=True),
    System("GStreamer", ("gstvideoformat",), _GSTREAMER, shares_names=True),
    System("V4L2", ("v4l2pixfmt",), _V4L2, shares_names=True),
    System("DRM", ("drmformat",), _DRM),
    System("libcamera", ("libcamera::formats::", "formats::", "libcamera"), _LIBCAMERA, bare=False),
    System("GenICam", ("pfnc", "pixeltypegvsp", "pixeltype", "pixelformat"), _PFNC),
    System("RealSense", ("rs2format",), _REALSENSE, bare=False),
)

# The rest are keyed by names in lower case, without punctuation.

# Meanings that no system above has, of names that one has or that are in common use.
AMBIGUOUS = {
    "yuv420sp": "nv12 (U first) or nv21 (V first, as on Android)",
    "yuv422sp": "nv16 (U first) or nv61 (V first)",
    "yuv444sp": "nv24 (U first) or nv42 (V first)",
    "nv12tiled": "nv12_4l4, nv12_32l32, nv12_64z32 or another shape of tile",
    "bgr888": "rgb24 (in DRM and libcamera) or bgr24 (by its letters)",
    "bgra8888": "argb (in DRM and libcamera) or bgra (on Android)",
    "bgrx8888": "0rgb (in DRM and libcamera) or bgr0 (by its letters)",
    "rgbx8888": "0bgr (in DRM and libcamera) or rgb0 (on Android)",
    "v308": "yuv24 (in GStreamer) or vyu444 (in QuickTime and FFmpeg)",
    **{
        f"{prefix}{order}{depth}p": f"s{order}{depth}p (MIPI) or bayer{order[:2]}{depth}p (GenICam)"
        for prefix in ("", "bayer")
        for order in BAYER_ORDERS
        for depth in (10, 12, 14)
    },
}

# Names that are read one way, although a much-used system means another by them.
OTHER_MEANINGS = {
    "rgb888": "libcamera and DRM mean bgr24",
    "rgba8888": "libcamera, DRM and SDL mean abgr",
    "argb8888": "Android's Bitmap means rgba",
    "bgra32": "SDL means bgra",
    "abgr32": "SDL means abgr",
    "bgrx32": "SDL means bgr0",
    "xbgr32": "SDL means 0bgr",
}

REFUSALS = {
    "pal8 rgb8p c8": "holds indices into a palette; look them up first, and pass palette[indices]",
    "xyz12 xyz12le xyz12be": "is CIE XYZ, not RGB or Y'CbCr; have FFmpeg convert it to rgb48le",
    "mt21 mt21c ubwc qc08c q08c qc10c q10c afbc yuv4208bit yuv42010bit": (
        "is compressed in a way that its maker has not published; have the driver give linear frames"
    ),
    "mt2t mt2r mt2110t mt2110r": "keeps its low bits in tiles of their own; have the decoder give mm21",
    "y8i y12i": "holds two cameras' pictures in one; read each from a stream of its own",
    "mjpeg mjpg jpeg h264 hevc": "is compressed; pass the bytes or the device to yuvkit.open",
}
REFUSED = {name: reason for names, reason in REFUSALS.items() for name in names.split()}
