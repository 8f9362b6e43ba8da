import runpy

from support import needs
from yuvkit.picture.format_names import ALL_FORMATS


def test_every_format_has_one_whole_line(yuvkit):
    lines = {line.split()[0]: " ".join(line.split()) for line in yuvkit("formats").out.splitlines()[1:]}
    assert list(lines) == [row.name for row in ALL_FORMATS]
    assert lines["yv12"].startswith("yv12 4:2:0 8 Y, V, U 12 yvu420")
    assert lines["v210"] == "v210 4:2:2 10 UYV 21.33"
    assert [lines[f"yuv{s}p"].split()[1] for s in (444, 440, 411, 410)] == [
        "4:4:4",
        "4:4:0",
        "4:1:1",
        "4:1:0",
    ]


def test_a_name_narrows_the_list(yuvkit):
    (row,) = yuvkit("formats", "YUY2", "--json").json["formats"]
    assert (row["name"], row["subsampling"], row["depth"], row["bits_per_pixel"]) == (
        "yuyv422",
        [2, 1],
        8,
        16,
    )
    assert "did you mean" in yuvkit("formats", "nv13").error


def test_the_manual_is_current():
    page = runpy.run_path(str(needs.ROOT / "tools" / "write_formats_page.py"))["page"]()
    assert (needs.ROOT / "docs" / "formats.md").read_text("utf-8") == page, "run tools/write_formats_page.py"
