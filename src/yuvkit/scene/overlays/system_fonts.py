"""Where each system keeps its fonts, and the order in which they are worth trying."""

import os
import sys
from functools import cache
from pathlib import Path

from yuvkit.options import squash

SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")

# File names with no suffix or punctuation: Windows, then macOS, then the free fonts.
FAMILIES = {
    "sans": ("segoeui", "helvetica", "dejavusans", "notosansregular", "liberationsansregular", "arial"),
    "serif": ("times", "dejavuserif", "notoserifregular", "liberationserifregular"),
    "monospace": (
        "consola",
        "menlo",
        "dejavusansmono",
        "notosansmonoregular",
        "liberationmonoregular",
        "cour",
    ),
}
_WIDE_COVERAGE = (
    *("msyh", "yugothr", "malgun", "simsun", "seguisym", "seguiemj", "nirmala", "leelawui"),
    *("pingfang", "hiraginosansgb", "applesdgothicneo", "applesymbols", "arialunicode"),
    *("notosanscjkscregular", "notosanscjkregular", "notosanscjkvf", "sourcehansansscregular"),
    *("wqymicrohei", "wqyzenhei", "droidsansfallbackfull", "notosanssymbols2regular", "symbola"),
)
_RANK = {stem: rank for rank, stem in enumerate((*FAMILIES["sans"], *_WIDE_COVERAGE))}
_STYLED = ("bold", "italic", "oblique", "light", "thin", "black", "condensed", "mono", "serif")

# Where the default font usually is, under a font folder. Finding it here spares a walk through them all.
_USUAL = (
    "segoeui.ttf",
    "Helvetica.ttc",
    "truetype/dejavu/DejaVuSans.ttf",
    "dejavu-sans-fonts/DejaVuSans.ttf",
)


def folders() -> list[Path]:
    home, environ = Path(os.path.expanduser("~")), os.environ
    if sys.platform == "win32":
        local = Path(environ.get("LOCALAPPDATA") or home / "AppData/Local")
        return [Path(environ.get("WINDIR") or "C:/Windows") / "Fonts", local / "Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    shared = [*environ.get("XDG_DATA_DIRS", "").split(":"), "/usr/local/share", "/usr/share"]
    data = [environ.get("XDG_DATA_HOME") or home / ".local/share", *filter(None, shared), sys.prefix]
    return [*dict.fromkeys(Path(folder, "fonts") for folder in data), home / ".fonts"]


def usual_font() -> str | None:
    paths = (str(folder / name) for name in _USUAL for folder in folders())
    return next(filter(os.path.isfile, paths), None)


@cache
def installed() -> dict[str, str]:
    """Each font's path by its squashed file name: the best general fonts first, bold and italic ones last."""
    paths: dict[str, str] = {}
    for folder in folders():
        for parent, _, names in os.walk(folder):
            for stem, suffix in map(os.path.splitext, names):
                if suffix.lower() in SUFFIXES:
                    paths.setdefault(squash(stem), os.path.join(parent, stem + suffix))

    def order(stem: str) -> tuple[int, int, str]:
        return _RANK.get(stem, len(_RANK)), sum(word in stem for word in _STYLED), stem

    # Colour emoji fonts draw nothing in one colour.
    return {stem: paths[stem] for stem in sorted(paths, key=order) if "coloremoji" not in stem}
