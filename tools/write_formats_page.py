"""Write docs/formats.md from the table of pixel formats. Run it after changing the table."""

from pathlib import Path

from yuvkit.app.commands.formats import HEADERS, cells
from yuvkit.picture.format_names import ALL_FORMATS, known_format
from yuvkit.picture.vendor_names import OTHER_MEANINGS, REFUSALS

INTRODUCTION = """\
# Pixel formats

<!-- Written by tools/write_formats_page.py from the tables in src/yuvkit/picture/. -->

Any name in a row works wherever a format is asked for, and as a word or the extension of a
[file's name](files.md#file-names). `yuvkit formats` prints the same table. [Cameras and decoders](cameras.md)
has Bayer's options, row rules, tiles and fields.

## Names

- Case, dots, hyphens and underscores are ignored.
- A deep format's name without `le` or `be` means little-endian.
- Deep planar formats keep a sample in the low bits of its 16-bit word, and `p010` and `y210` and their kin in
  the high bits. The `msb` and `lsb` formats are the other way round.
- The suffix `:vu` swaps U and V in any Y'CbCr format, as in `p010:vu`.
- A suffix gives gray or RGB another sample type, as in `bgr24:f32`: `f16`, `f32`, `f64`, `s8`, `s16`, `s32`,
  `u16` or `u32`, and then `be` for big-endian. Floats run from 0 to 1, and integers over their whole type.
- An integer or four bytes is a FourCC, as V4L2 and DRM define it.
- PyAV's frames always go by FFmpeg's meaning.

A prefix decides what a name means:

| System | Prefixes | For example |
|---|---|---|
| FFmpeg | `AV_PIX_FMT_` | `RGB8` is `rgb332` |
| GStreamer | `GST_VIDEO_FORMAT_` | `RGBP` is `rgb_planar`, not V4L2's `rgb565le` |
| V4L2 | `V4L2_PIX_FMT_` | `YUV444` is `xyuv4444`, and `RGB32` is `0rgb` |
| DRM | `DRM_FORMAT_` | `RGB888` is `bgr24`, and `AYUV` is `vuya` |
| libcamera | `libcamera_`, `formats::` | as DRM, and `SRGGB10_CSI2P` |
| GenICam | `PFNC_`, `PixelType_`, `PixelFormat_` | `RGB8` is `rgb24`, and `RGB16` is `rgb48le` |
| RealSense | `RS2_FORMAT_` | `Z16` is `gray16le`, and `BGR8` is `bgr24` |

Without a prefix, a name in the tables below has the meaning shown there. Any other of V4L2's, DRM's and
GenICam's names works too, such as `XRGB8888` or `RG10`, unless it has two meanings. Then it is refused with
both: `RGB8`, `BGR8`, `BGR888`, `RGB32`, `NV20`, `v308`, `yuv420sp` and `rggb10p` are the commonest.

These have one meaning here and another elsewhere, so they give a `Notice`:

| Name | Read as | But |
|---|---|---|
{other_meanings}

## Formats that are refused

| Names | Why |
|---|---|
{refusals}

## Reading the tables

**Planes** lists each plane's components in storage order; within a packed word, from the lowest bit.
"""

SECTIONS = {  # a row goes in the last that it belongs to
    "Y'CbCr, up to 8 bits": lambda row: row.model == "yuv" and row.depth <= 8,
    "Y'CbCr, 9 to 16 bits": lambda row: row.model == "yuv" and row.depth > 8,
    "Gray": lambda row: row.model == "gray",
    "RGB": lambda row: row.model == "rgb",
    "Bayer": lambda row: row.model == "bayer",
    "Tiled": lambda row: row.tiles,
}


def _quoted(names: str) -> str:
    return " ".join(f"`{name}`" for name in names.split())


def page() -> str:
    meanings = (f"| `{name}` | `{known_format(name)}` | {other} |" for name, other in OTHER_MEANINGS.items())
    refusals = (f"| {_quoted(names)} | It {reason}. |" for names, reason in REFUSALS.items())
    lines = [INTRODUCTION.format(other_meanings="\n".join(meanings), refusals="\n".join(refusals)).rstrip()]
    section = {row: title for title, belongs in SECTIONS.items() for row in filter(belongs, ALL_FORMATS)}
    for title in SECTIONS:
        lines += ["", f"## {title}", "", f"| {' | '.join(HEADERS)} |", "|---" * len(HEADERS) + "|"]
        for name, *facts, aliases in (cells(row) for row in ALL_FORMATS if section[row] == title):
            lines.append(f"| `{name}` | {' | '.join(facts)} | {_quoted(aliases)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (Path(__file__).resolve().parents[1] / "docs" / "formats.md").write_text(page(), "utf-8")
