"""Any text as a file's name: typed errors only, and whatever is found in it is a valid option."""

import io
import warnings

import yuvkit as yk
import yuvkit.sources.opening
from yuvkit.sources.description import check_options
from yuvkit.sources.names import read_name

SEEDS = [
    name.encode()
    for name in (
        "c_4x2_60Hz_10bit_444.yuv",
        "n_w4_h2_s8_rows4_bt709_fullrange.yv12",
        "1280x720_p010/2024-05-17_0001.bin",
        "测试/片2×2p29.97_I420_10LE.yuv",
        "g_352_288_cif_1080p50_420sp.gray",
    )
]
WORDS = [*b"x _ . / 0 16 1080p fps hz bit be nv12 yuv 420 p10 sp mm21 stride rgb".split(), "×".encode()]


def check(data):
    file = io.BytesIO(b"\x80" * 96)
    file.name = data.decode("utf-8", "surrogateescape")
    try:
        options = read_name(file.name)
    except yk.FormatError:
        return
    check_options({name: value for name, value in options.items() if name != "size"})
    assert all(1 <= side <= 32768 for side in options.get("size", ()))
    try:
        with warnings.catch_warnings(action="ignore", category=yk.Notice), yk.open(file) as clip:
            assert len(list(clip)) == len(clip) > 0
    except yk.Error:
        pass


if __name__ == "__main__":
    from harness import fuzz

    fuzz(check, SEEDS, WORDS)
