"""Any text as input flags: typed errors only, and options that parse come back from their own flags."""

import warnings

import yuvkit as yk
from yuvkit.app.cli import command_parser, parse
from yuvkit.app.flags import INPUT_FLAGS, in_flag_words, option_flags
from yuvkit.app.inputs import input_options

SEEDS = [
    line.encode()
    for line in (
        "--size 4x2 --crop 2x2+1+0 --fps 30000/1001 --rotate -90",
        "-video_size 6×2 -pixel_format nv12 --stride 8,0x8 --rows 4 --offset 1 --frame-bytes 1,000",
        "--size 1080p --crop 4:2:0:0 --pixel-aspect 16:11 --matrix BT.709 --range pc",
        "--size 2x2 --plane-offsets 0,5,4 --pixel-stride 1,2,2 --stride -4 --flip",
        "--size 4x4 --format bayer_rggb8 --align 0x8 --black-level 1,2,3.5,4 --white-balance 1.8,1,1.5",
    )
]
WORDS = [
    *(f" {flag.names.split()[0]} ".encode() for flag in INPUT_FLAGS.values()),
    *(
        word.encode()
        for word in ("×", "+", ":", "/", ",", "0x", "-", "999999999", "1e9", "nan", "v210", "p010")
    ),
]
PARSER = command_parser("info")


def options_of(words):
    return input_options(parse(PARSER, ["file", *words]))


def check(data):
    words = [
        word
        for word in data.decode("utf-8", "surrogateescape").split(" ")
        if not word.startswith(("-h", "--help"))
    ]
    try:
        options = options_of(words)
        with warnings.catch_warnings(action="ignore", category=yk.Notice):
            yk.open(b"\x80" * 256, **options)[0]
    except yk.Error as error:
        in_flag_words(str(error))
        return
    for name in ("fps", "demuxer_options"):  # a rate is rounded, and FFmpeg's options are any text
        options.pop(name, None)
    assert options_of(option_flags(options)) == options


if __name__ == "__main__":
    from harness import fuzz

    fuzz(check, SEEDS, WORDS)
