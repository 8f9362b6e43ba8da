"""Choosing a font: the one asked for, and for each character that it lacks, one that has it."""

import os
import unicodedata
import warnings
from functools import cache, lru_cache
from typing import Any, NamedTuple

from PIL import ImageFont

from yuvkit.errors import ArgumentTypeError, Notice, OptionError
from yuvkit.options import squash
from yuvkit.scene.overlays import system_fonts
from yuvkit.scene.overlays.charmap import Charmap, face_count, read_charmap

_ASCII = Charmap((0x20, 0x7F))
_EVERYTHING = Charmap((0,))
_FAMILY_ALIASES = {"sansserif": "sans", "mono": "monospace"}
_CHINESE_FACE = 2  # Noto's CJK collections hold JP, KR, SC, TC and HK forms of the same characters

_warned: set[str] = set()


class Face(NamedTuple):
    path: str | None  # None: the font inside Pillow
    number: int = 0  # within a collection

    def has(self, character: str) -> bool:
        charmap = _ASCII if self.path is None else read_charmap(self.path, self.number) or _EVERYTHING
        return character in charmap


@lru_cache(maxsize=32)
def load(face: Face, size: int) -> ImageFont.FreeTypeFont:
    if face.path is not None:
        return ImageFont.FreeTypeFont(face.path, size, face.number)
    font = ImageFont.load_default(size)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


def find_face(font: Any) -> Face:
    """The face for a `font=` argument: None, a path, or the name of an installed font."""
    if font is None:
        return _default_face()
    if not isinstance(font, str | os.PathLike):
        raise ArgumentTypeError(f"font must be a font's name or the path of its file, got {font!r}")
    return _named_face(os.fsdecode(font))


def fallback_face(character: str) -> Face | None:
    """The best installed font that has `character`. If none has, a notice says so."""
    face = _first_with(character)
    if face is None:
        family, package = _font_to_install(character)
        _warn_once(
            package,
            f"no installed font has U+{ord(character):04X} ({unicodedata.name(character, 'unnamed')}), so it "
            f"is drawn as a box; install {family} (on Debian and Ubuntu, {package}) or pass font=",
        )
    return face


def _font_to_install(character: str) -> tuple[str, str]:
    if unicodedata.category(character).startswith("S"):
        return "Symbola", "fonts-symbola"
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return "Noto Sans CJK", "fonts-noto-cjk"
    return "Noto Sans", "fonts-noto-core"


@cache
def _default_face() -> Face:
    path = system_fonts.usual_font()
    return Face(path) if path and _names(Face(path)) else _family_face("sans") or Face(None)


def _family_face(family: str) -> Face | None:
    installed = system_fonts.installed()
    faces = (Face(installed[stem]) for stem in system_fonts.FAMILIES[family] if stem in installed)
    return next(filter(_names, faces), None)


@lru_cache(maxsize=256)
def _named_face(name: str) -> Face:
    path = os.path.expanduser(name)
    if os.path.isfile(path):
        face = Face(os.path.abspath(path))
        if not _names(face):
            raise OptionError(f"{name!r} is not a font that can be scaled; pass a TrueType or OpenType file")
        return face
    if found := _installed_face(name):
        return found
    _warn_once(
        f"font {name}",
        f"the font {name!r} was not found, so the default is used; install it, or pass the path of its file",
    )
    return _default_face()


def _installed_face(name: str) -> Face | None:
    stem, suffix = os.path.splitext(name)
    key = squash(stem if suffix.lower() in system_fonts.SUFFIXES else name)
    if (family := _FAMILY_ALIASES.get(key, key)) in system_fonts.FAMILIES:
        return _default_face() if family == "sans" else _family_face(family)
    installed = system_fonts.installed()
    if key in installed and _names(Face(installed[key])):
        return Face(installed[key])
    # Opening every font is slow, so start with the files whose names begin as this one does.
    likely = sorted(installed, key=lambda stem: (not stem.startswith(key), stem[:4] != key[:4]))
    in_family = None
    for path in (installed[stem] for stem in likely):
        for face in (Face(path, number) for number in range(face_count(path))):
            family, style = _names(face) or ("", "")
            if key and key in (family + style, family if style in ("regular", "book", "roman") else None):
                return face
            if key and key == family:
                in_family = in_family or face
    return in_family


@cache
def _names(face: Face) -> tuple[str, str] | None:
    """The squashed family and style, or None if FreeType cannot scale this font."""
    try:
        family, style = ImageFont.FreeTypeFont(face.path or "", 21, face.number).getname()
    except (OSError, ValueError):
        return None
    return squash(family or ""), squash(style or "")


@lru_cache(maxsize=8192)
def _first_with(character: str) -> Face | None:
    for stem, path in system_fonts.installed().items():
        chinese = stem.startswith("notosanscjk") and face_count(path) > _CHINESE_FACE
        face = Face(path, _CHINESE_FACE if chinese else 0)
        if character in (read_charmap(path, face.number) or ()) and _names(face):
            return face
    return None


def _warn_once(subject: str, message: str) -> None:
    if subject not in _warned:
        _warned.add(subject)
        warnings.warn(message, Notice, stacklevel=2)
