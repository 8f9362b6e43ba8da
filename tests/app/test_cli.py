"""What every command shares: dispatch, flags, messages and exits."""

import gzip
import json
import os
import shlex
import signal
import subprocess
import sys
from fractions import Fraction

import pytest

from support import needs
from support.commands import YUVKIT
from support.videos import ffmpeg, numbered, write, y4m
from yuvkit.app import cli, terminal
from yuvkit.app.flags import INPUT_FLAGS, command_line, in_flag_words, option_flags
from yuvkit.app.inputs import input_options
from yuvkit.sources.description import OpenOptions

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, names or devices")


def test_help_lists_every_command(yuvkit):
    done = yuvkit("--help")
    assert done.status == 0
    assert all(f"\n  {name} " in done.out for name in cli.COMMANDS)
    assert yuvkit().status == 2
    assert yuvkit("--version").out.startswith("yuvkit ")


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_each_command_has_help_and_a_section_in_the_manual_with_all_its_flags(name):
    parser, manual = cli.command_parser(name), (needs.ROOT / "docs" / "command-line.md").read_text("utf-8")
    assert parser.format_help().startswith(f"usage: yuvkit {name}")
    assert f"## {name}\n" in manual
    flags = [action.option_strings for action in parser._actions if action.help != "==SUPPRESS=="]
    assert [names for names in flags if names and not any(f"`{flag}" in manual for flag in names)] == []


def test_a_file_alone_means_play_and_a_misspelt_command_is_named(yuvkit):
    assert "`yuvkit play --help`" in yuvkit("clip.yuv", "--no-such-flag").error
    assert "did you mean `yuvkit render`" in yuvkit("rendre", "clip.yuv").error


def test_a_command_loads_only_what_it_needs(tmp_path):
    code = (
        "import sys; from yuvkit.app.cli import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'rich', 'PIL', 'av', 'wgpu', 'yuvkit.display', 'yuvkit.analysis'} & set(sys.modules)"
    )
    path = write(tmp_path / "a.y4m", y4m())
    subprocess.run([sys.executable, "-c", code, "info", "--json", path], check=True, capture_output=True)


def test_there_is_a_flag_for_each_option_of_open():
    assert set(INPUT_FLAGS) == set(OpenOptions.__annotations__) - {"time"}


@pytest.mark.parametrize(
    "flags",
    [
        "--size 4X2 --format NV12 --fps 30000/1001 --matrix BT.709 --range pc --rotate -90 --stride -4,-4",
        "--size=4×2 --format=nv12 --fps=ntsc --matrix=709 --range=Full --rotation=270 --strides=-0x4",
        "-f rawvideo -video_size 4x2 -pixel_format nv12 -framerate 30000/1001 -colorspace bt709 "
        "-color_range pc --rotate 270 --stride -4 -i",
        "-s 4*2 -pix_fmt nv12 --fps 30000:1001 --matrix rec709 --range jpeg --rotate 270 --stride -4 --",
    ],
)
def test_flags_as_people_type_them(yuvkit, tmp_path, flags):
    facts = yuvkit("info", "--json", *flags.split(), write(tmp_path / "dump", numbered(1))).json
    assert (facts["size"], facts["format"], facts["fps"]) == ([4, 2], "nv12", 30000 / 1001)
    assert (facts["matrix"], facts["range"], facts["rotation"]) == ("bt709", "full", 270)
    assert [plane["stride"] for plane in facts["planes"]] == [-4, -4]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "pass --size and --format"),
        ("--size 1920", "--size"),
        ("--size 100000x100000", "past the limit"),
        ("--size 1080p --format i420", "needs 3,110,400 bytes, got 24; check --size and --format"),
        ("--size 4x2 --format nv13", "did you mean"),
        ("--size 4x2 --rows 1", "--rows 1 is below"),
        ("--size 4x2 --crop 1,1,2,2", "WxH+X+Y"),
        ("--size 4x2 --offset -5", "negative"),
        ("--size 4x2 --stride 4,x", "not a whole number"),
        ("--size 4x2 --timeout nan", "finite"),
        ("--size 4x2 --frame 2", "has 2 frames"),
        ("--siz 4x2", "unrecognized"),
    ],
)
def test_a_failure_is_one_line_that_names_flags(yuvkit, tmp_path, flags, message):
    assert message in yuvkit("info", write(tmp_path / "dump.bin", numbered(2)), *flags.split()).error


def test_notes_and_warnings_are_plain_lines_said_once(yuvkit, tmp_path):
    done = yuvkit("render", write(tmp_path / "a_4x2.yuv", bytes(13)), "-o", "a.png")
    assert all(line.startswith("yuvkit: ") for line in done.err.splitlines())
    assert [done.err.count(words) for words in ("partial frame", "Assumed")] == [1, 1]


def test_keywords_become_flags_except_in_the_users_own_text():
    message = "the file's size: cannot open 'a size= b'; pass size=(width, height), rows=9 or strides=(4, 2)"
    assert (
        in_flag_words(message)
        == "the file's size: cannot open 'a size= b'; pass --size, --rows 9 or --stride 4,2"
    )


def test_values_go_with_their_flags():
    message = "try format='nv21', size=(640, 480), crop=(1, 2, 3, 4) and flip=True."
    assert in_flag_words(message) == "try --format nv21, --size 640x480, --crop 3x4+1+2 and --flip."


def test_options_come_back_from_their_command_line():
    options = {
        "size": (64, 48),
        "format": "nv12",
        "strides": (-80, -80),
        "plane_offsets": (0, 4096),
        "offset": 0,
        "fps": 30000 / 1001,
        "crop": (2, 4, 20, 10),
        "rotation": 90,
        "flip": True,
        "demuxer_options": {"rtsp_transport": "tcp"},
    }
    words = ["x", *option_flags(options | {"mirror": False, "rows": None})]
    assert input_options(cli.parse(cli.command_parser("info"), words)) == options
    assert option_flags({"pixel_aspect": Fraction(16, 11)}) == ["--pixel-aspect", "16:11"]


@posix
@pytest.mark.parametrize("name", ["片 [1].yuv", "it's $HOME `x`.yuv", "esc\x1b[31m\n'.yuv", "bad\udcff.yuv"])
def test_a_command_to_paste_survives_the_shell(name):
    line = command_line("play", name, {"size": (4, 2)})
    assert line.isprintable()
    shell = [needs.program("bash"), "-c", f"yuvkit() {{ printf '%s\\0' \"$@\"; }}; {line}"]
    assert os.fsdecode(subprocess.check_output(shell)).split("\0") == ["play", name, "--size", "4x2", ""]
    assert shlex.split(command_line("play", "-a.yuv", {})) == ["yuvkit", "play", "./-a.yuv"]


@posix
def test_a_name_stays_text(yuvkit, tmp_path):
    path = write(tmp_path / "[bold]100%s {0} \x1b]0;x\x07\n\u202e片\udcff_4x2.yuv", bytes(13))
    shown = "[bold]100%s {0} \\x1b]0;x\\x07\\n\\u202e片\\udcff_4x2.yuv"
    done, failed = yuvkit("info", path), yuvkit("info", path, "--frame", 9)
    assert shown in done.out
    assert shown in done.err
    assert shown in failed.error
    assert (done.out + done.err).replace("\n", "").isprintable()
    assert yuvkit("info", path, "--json").json["name"] == str(path)


def test_tables_hold_text_and_json_is_strict(capsys):
    terminal.print_table(["[b]Name"], [["[red]x[/red] :smile: \x1b"]])
    assert capsys.readouterr().out.splitlines() == ["[b]Name", "[red]x[/red] :smile: \\x1b"]
    terminal.print_json({"psnr": (float("inf"), 1.5)})
    assert json.loads(capsys.readouterr().out) == {"psnr": [None, 1.5]}


def test_a_console_that_lacks_a_letter_is_no_failure(tmp_path):
    path, ascii_only = write(tmp_path / "片.y4m", y4m()), os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"\\u7247.y4m" in subprocess.check_output([*YUVKIT, "info", path], env=ascii_only)


@posix
def test_a_closed_pipe_ends_the_command_quietly():
    read, written = os.pipe()
    os.close(read)
    done = subprocess.run([*YUVKIT, "formats", "--json"], stdout=written, stderr=subprocess.PIPE)
    os.close(written)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
def test_an_interrupted_write_leaves_the_old_output(tmp_path, name):
    output, number = write(tmp_path / "out.y4m", b"precious"), getattr(signal, name)
    with subprocess.Popen(
        [*YUVKIT, "convert", "-", "-o", output],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores some
    ) as process:
        process.stdin.write(y4m(9, "W512 H512 Cmono", 512 * 512))  # more than a pipe holds, so it has begun
        process.stdin.flush()
        assert len(os.listdir(tmp_path)) == 2
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert (os.listdir(tmp_path), output.read_bytes()) == (["out.y4m"], b"precious")


@posix
def test_ctrl_c_while_a_container_is_counted_leaves_the_old_output(tmp_path):
    needs.module("av")
    ffmpeg("-f", "lavfi", "-i", "color=s=16x16", "-frames:v", 20_000, "-c:v", "mpeg4", tmp_path / "in.mkv")
    output = write(tmp_path / "out.y4m", b"precious")
    code = """
import os, signal, sys; from yuvkit.app.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
preadv, reads = os.preadv, iter(range(9999))
def interrupting(*where):  # from inside FFmpeg's call for more bytes
    if next(reads) == 14:
        os.kill(os.getpid(), signal.SIGINT)
    return preadv(*where)
os.preadv = interrupting
sys.exit(main("convert in.mkv -o out.y4m".split()))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (130, False)
    assert (sorted(os.listdir(tmp_path)), output.read_bytes()) == (["in.mkv", "out.y4m"], b"precious")


@pytest.mark.parametrize("source", ["d", "d/f_4x2_%d.yuv", "d/*.yuv", "a.y4m.gz"])
def test_every_command_takes_folders_patterns_and_compressed_dumps(yuvkit, tmp_path, source):
    for index in range(11):
        write(tmp_path / "d" / f"f_4x2_{index}.yuv", bytes([index]) * 12)
    write(tmp_path / "a.y4m.gz", gzip.compress(y4m(11)))
    facts = yuvkit("info", source, "--json", "--diagnose").json
    assert (facts["frames"], facts["duration"]) == (11, pytest.approx(0.44))
    assert yuvkit("convert", source, "-o", "all_4x2.yuv").status == 0
    assert (tmp_path / "all_4x2.yuv").read_bytes() == numbered(11)
    assert yuvkit("compare", source, "all_4x2.yuv").status == 0
    assert yuvkit("render", source, "--frame", 10, "-o", "a.png", "--backend", "numpy").status == 0
    assert yuvkit("guess", source).status == (source != "a.y4m.gz")  # twelve bytes show no picture
    member = source if source.endswith("gz") else "d/f_4x2_3.yuv"
    assert "is the input" in yuvkit("compare", source, "all_4x2.yuv", "--csv", member).error


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_a_header_of_a_gigabyte_and_a_huge_size_are_refused_under_a_memory_cap(tmp_path):
    os.truncate(write(tmp_path / "long.y4m", b"YUV4MPEG2 X"), 1 << 30)
    write(tmp_path / "huge.y4m", y4m(1, "W100000 H100000"))
    code = """
import resource; from yuvkit.app.cli import main
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
assert [main(["render", name, "-o", "a.png"]) for name in ("long.y4m", "huge.y4m")] == [2, 2]
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True)
    first, second = done.stderr.decode().splitlines()
    assert (done.returncode, "longer than 4,096 bytes" in first, "past the limit" in second) == (
        0,
        True,
        True,
    )
