"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess

import pytest

from support import needs
from support.processes import run_python
from yuvkit.app import cli

PAGES = [needs.ROOT / "README.md", *sorted((needs.ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the examples name."""
    folder = tmp_path_factory.mktemp("manual")
    command = [needs.program("ffmpeg"), "-v", "error", "-f", "lavfi", "-i", "mandelbrot=s=320x180:r=25"]
    for name in ("clip_320x180.yuv", "clip.y4m", "clip.mp4"):
        command += ["-frames:v", "12", "-pix_fmt", "yuv420p", name]
    command += ["-frames:v", "2", "-vf", "pad=384:192", "-pix_fmt", "nv12", "-f", "rawvideo", "dump.bin"]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, folder, screen, monkeypatch):
    monkeypatch.chdir(folder)
    run_python("\n".join(blocks(page, "python")), env=screen.env)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_resolve(page):
    for command in re.findall(r"(?:^|\| )yuvkit (.*)", "".join(blocks(page, "sh")).replace("\\\n", ""), re.M):
        words = shlex.split(re.split(r" [|>] ", command)[0], comments=True)
        if not {"--help", "--version"} & set(words):
            name = words.pop(0) if words[0] in cli.COMMANDS else "play"
            cli.parse(cli.command_parser(name), words)
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
