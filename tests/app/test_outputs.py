import os
import shlex
import stat
import subprocess
import sys

import pytest

import yuvkit as yk
from support.commands import YUVKIT
from support.videos import noise, write
from yuvkit.app.outputs import replacing

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links, modes or limits")


def test_nothing_changes_until_the_block_ends_well(tmp_path):
    path = write(tmp_path / "out", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    with replacing(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert (os.listdir(tmp_path), path.read_bytes()) == (["out"], b"new")


@posix
def test_a_link_is_followed_and_the_mode_kept(tmp_path):
    target = write(tmp_path / "target", b"old")
    target.chmod(0o640)
    (tmp_path / "link").symlink_to(target)
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o640)
    assert (tmp_path / "link").is_symlink()


@posix
def test_a_named_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with open(tmp_path / "fifo", "r+b", buffering=0) as reader:
        with replacing(tmp_path / "fifo") as file:
            file.write(b"new")
        assert reader.read(9) == b"new"


@posix
@pytest.mark.parametrize("output", ["/dev/stdout", "/dev/fd/1", "link", "/dev/fd/3"])
def test_a_redirected_descriptor_is_written_in_place(tmp_path, output):
    write(tmp_path / "a_4x2.yuv", frames := noise(24))
    (tmp_path / "link").symlink_to("/dev/stdout")
    log, program = write(tmp_path / "log", b"earlier\n"), shlex.join(YUVKIT)
    commands = (
        f"{program} compare a_4x2.yuv a_4x2.yuv --csv {output}; {program} convert a_4x2.yuv -o {output}"
    )
    subprocess.run(f"({commands}; printf end) >> log 3>&1", shell=True, cwd=tmp_path, check=True)
    assert log.read_bytes().startswith(b"earlier\n")
    assert b"\nframe," in log.read_bytes()
    assert log.read_bytes().endswith(b"\n" + frames + b"end")


@pytest.mark.parametrize("plot", ["x.png", "./x.png", "link.png"])
def test_two_results_cannot_share_a_file(yuvkit, tmp_path, plot):
    source = write(tmp_path / "a_4x2.yuv", noise(24))
    (tmp_path / "link.png").hardlink_to(write(tmp_path / "x.png", b"old")) if "link" in plot else None
    assert "a file of its own" in yuvkit("compare", source, source, "--csv", "x.png", "--plot", plot).error


@posix
def test_the_input_is_refused_under_any_name(tmp_path):
    source = write(tmp_path / "in.yuv", b"precious")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in ("in.yuv", "soft", "hard", f"../{tmp_path.name}/in.yuv"):
        with pytest.raises(yk.SourceError, match="is the input"), replacing(tmp_path / name, [source]):
            pass
    with open(source, "rb") as redirected:
        command = [*YUVKIT, "convert", "-", "--size", "2x2", "--format", "gray", "-o", source]
        assert b"is the input" in subprocess.run(command, stdin=redirected, capture_output=True).stderr
    assert source.read_bytes() == b"precious"


@pytest.mark.parametrize("name", ["missing/out.png", ".", "", "nul\0", "x" * 300])
def test_a_path_that_cannot_be_written_is_a_typed_error(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(yk.SourceError, match="cannot write"), replacing(name):
        pass
    assert os.listdir(tmp_path) == []


@posix
def test_a_full_disk_leaves_the_old_outputs(tmp_path):
    write(tmp_path / "in_256x256.y", noise(256 * 256))
    outputs = [write(tmp_path / name, b"precious") for name in ("out.png", "out.y4m")]
    code = """
import resource; from yuvkit.app.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))  # writes fail as they do on a full disk
assert main("render in_256x256.y -o out.png --backend numpy".split()) == 2
assert main("convert in_256x256.y -o out.y4m".split()) == 2
"""
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("error: cannot write 'out.")) == (0, 2), done.stderr
    assert [path.read_bytes() for path in outputs] == [b"precious"] * 2
    assert len(os.listdir(tmp_path)) == 3
