import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from support.overlays import drawn
from support.processes import run_python
from yuvkit.scene.overlays import system_fonts
from yuvkit.scene.overlays.charmap import read_charmap
from yuvkit.scene.overlays.fonts import Face, find_face


def installed(stem):
    return system_fonts.installed().get(stem) or needs.missing(f"the font {stem} is not installed")


def test_chinese_accents_and_symbols_each_have_their_own_glyph():
    installed("notosanscjkregular")
    with warnings.catch_warnings(action="error"):
        glyphs = [drawn([yk.Text(character)]) for character in "摄像头éèñßЖΩ→✓°한か"]
    assert len({glyph.tobytes() for glyph in glyphs}) == len(glyphs)
    assert all(glyph.any() for glyph in glyphs)


def test_fallback_leaves_the_other_glyphs_in_their_font():
    installed("notosanscjkregular")
    alone, mixed = drawn([yk.Text("CAM")]), drawn([yk.Text("CAM摄")])
    end = np.flatnonzero(alone.any(axis=(0, 2)))[-1] + 1
    assert np.array_equal(alone[:, :end], mixed[:, :end]) and mixed[:, end:].any()


def test_a_decomposed_accent_is_the_composed_one():
    assert np.array_equal(drawn([yk.Text("cafe\u0301")]), drawn([yk.Text("caf\xe9")]))


@pytest.mark.parametrize(
    ("name", "stem", "number"),
    [
        ("DejaVu Serif", "dejavuserif", 0),
        ("dejavu sans bold", "dejavusansbold", 0),
        ("DejaVuSansMono.ttf", "dejavusansmono", 0),
        ("Noto Sans CJK KR", "notosanscjkregular", 1),
    ],
)
def test_fonts_are_found_by_name(name, stem, number):
    assert find_face(name) == Face(installed(stem), number)


def test_a_font_by_path_or_kind():
    def width(text, font):
        return drawn([yk.Text(text, font=font, background="red")]).any(axis=(0, 2)).sum()

    for font in (Path(installed("dejavusansmono")), "monospace"):
        assert width("iiii", font) == width("WWWW", font)
    assert width("iiii", None) < width("WWWW", None)


def test_a_missing_font_warns_once_and_the_default_stands_in():
    with pytest.warns(yk.Notice, match="'No Such Font' was not found") as caught:
        images = [drawn([yk.Text("Hi", font="No Such Font", size=size)]) for size in (20, 21)]
    assert len(caught) == 1
    assert np.array_equal(images[0], drawn([yk.Text("Hi")]))


def test_with_no_fonts_at_all_ascii_draws_and_chinese_warns_once():
    run_python("""
        import warnings, numpy, yuvkit as yk
        from yuvkit.scene.overlays import system_fonts
        system_fonts.folders = list
        frame, renderer = numpy.zeros((40, 90), "u1"), yk.Renderer("numpy")
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert renderer.render(frame, overlays=[yk.Text("CAM 1")])[..., 0].max() > 200
            assert not caught
            for text in ("\\u6444\\u50cf", "\\u5934"):
                renderer.render(frame, overlays=[yk.Text(text)])
        assert [w.category for w in caught] == [yk.Notice] and "fonts-noto-cjk" in str(caught[0].message)
    """)


def test_an_ascii_caption_does_not_search_the_font_folders():
    installed("dejavusans")
    run_python("""
        import numpy, yuvkit as yk
        from yuvkit.scene.overlays import system_fonts
        yk.Renderer("numpy").render(numpy.zeros((40, 90), "u1"), overlays=[yk.Text("CAM 1")])
        assert not system_fonts.installed.cache_info().misses
    """)


@pytest.mark.parametrize("stem", ["dejavusans", "dejavusansmono", "dejavuserifbold", "notosanscjkregular"])
def test_charmaps_agree_with_fontconfig(stem):
    command = [needs.program("fc-query"), "--index=0", "--format=%{charset}", installed(stem)]
    want = set()
    for span in subprocess.run(command, capture_output=True, text=True, check=True).stdout.split():
        first, _, last = span.partition("-")
        want.update(range(int(first, 16), int(last or first, 16) + 1))
    charmap = read_charmap(installed(stem))
    tried = {code + step for code in want for step in (-1, 0, 1) if code + step >= 0x20}
    assert {code for code in tried if chr(code) in charmap} == tried & want


def test_damaged_fonts_have_no_charmap_or_a_harmless_one(tmp_path):
    sound, random = Path(installed("dejavusansmono")).read_bytes(), np.random.default_rng(0)
    table = int.from_bytes(sound[sound.index(b"cmap") + 8 :][:4])
    found = []
    for number in range(60):
        damaged = np.frombuffer(sound[: random.integers(0, table + 9000)], np.uint8).copy()
        if number % 2:
            damaged = np.frombuffer(sound[: table + 20000], np.uint8).copy()
            damaged[table + random.integers(0, 90, 4)] = random.integers(0, 256, 4)
        (tmp_path / f"{number}.ttf").write_bytes(damaged)
        charmap = read_charmap(str(tmp_path / f"{number}.ttf"))
        found.append(charmap and "A" in charmap)
    assert None in found and True in found
