"""Write docs/formats.md from the table of pixel formats. Run it after changing the table."""

from pathlib import Path

from yuvkit.app.commands.formats import HEADERS, cells
from yuvkit.picture.formats import FORMATS

INTRODUCTION = """\
# Pixel formats

<!-- Written by tools/write_formats_page.py from src/yuvkit/picture/formats.py. -->

Any name in a row works wherever a format is asked for, and as a word or the extension of a
[file's name](files.md#file-names). `yuvkit formats` prints the same table.

- Case, dots, hyphens and underscores are ignored, and so are the prefixes `AV_PIX_FMT_`, `V4L2_PIX_FMT_` and
  `GST_VIDEO_FORMAT_`.
- A deep format's name without `le` or `be` means little-endian.
- Deep planar formats keep a sample in the low bits of its 16-bit word, and `p010` and `y210` and their kin in
  the high bits. The `msb` and `lsb` formats are the other way round.
- The suffix `:vu` swaps U and V in any Y'CbCr format, as in `p010:vu`.
- `yuv420sp`, `yuv422sp`, `yuv444sp`, `rgb32` and `bgr32` each mean two layouts, so they are refused with both
  choices.
- Tiled, Bayer, palette and floating-point formats are not read from raw memory.

**Planes** lists each plane's components in storage order; within a packed word, from the lowest bit.
"""

SECTIONS = {
    "Y'CbCr, 8 bits": lambda row: row.model == "yuv" and row.depth == 8,
    "Y'CbCr, 9 to 16 bits": lambda row: row.model == "yuv" and row.depth > 8,
    "Gray": lambda row: row.model == "gray",
    "RGB": lambda row: row.model == "rgb",
}


def page() -> str:
    lines = [INTRODUCTION.rstrip()]
    for title, belongs in SECTIONS.items():
        lines += ["", f"## {title}", "", f"| {' | '.join(HEADERS)} |", "|---" * len(HEADERS) + "|"]
        for name, *facts, aliases in map(cells, filter(belongs, FORMATS)):
            others = " ".join(f"`{alias}`" for alias in aliases.split())
            lines.append(f"| `{name}` | {' | '.join(facts)} | {others} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (Path(__file__).resolve().parents[1] / "docs" / "formats.md").write_text(page(), "utf-8")
