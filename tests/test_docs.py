"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest

from support import needs
from support.processes import run_python
from yuvkit.app import cli

PAGES = [needs.ROOT / "README.md", *sorted((needs.ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def sections(page):
    """Its headings, as links spell them."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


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
    for target, section in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not section or section in sections(linked), f"{target}#{section}"


def test_the_api_page_has_the_signature_of_every_public_name():
    needs.module("anywidget")
    tool = needs.ROOT / "tools" / "write_api_page.py"  # in a process of its own, since it loads Qt
    done = subprocess.run([sys.executable, tool, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
