"""`Effect`: a caller's own fragment shader, run over the picture."""

import os
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from yuvkit.errors import ArgumentTypeError, EffectError, failure

Language = Literal["glsl", "hlsl"]
Uniforms = Mapping[str, Any]

MAX_SOURCE = 1 << 16  # characters
MAX_OPERATORS = 1000  # in one expression; compilers recurse over them, and a full stack ends the process
MAX_UNIFORMS = 24  # shader model 2 has 32 constants in all
ENTRY_POINTS: dict[Language, str] = {"glsl": "mainImage", "hlsl": "Main"}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_BUILT_IN = ("iChannel0", "iResolution", "iChannelResolution", "iTime", "iFrame")


class Effect:
    """GLSL that defines `mainImage`, as on Shadertoy, or HLSL that defines `Main`.

    `uniforms` maps names to numbers, or to two to four of them. It is read at each draw, so it may be changed
    in place, and no change of value compiles anything.
    """

    __slots__ = ("_code", "_language", "_name", "_source", "uniforms")

    def __init__(self, source: str, uniforms: Uniforms | None = None) -> None:
        if not isinstance(source, str):
            raise ArgumentTypeError(f"an effect is made from text, got {source!r}; for a path use from_file")
        if not isinstance(uniforms, Mapping | None):
            raise ArgumentTypeError(f"uniforms must be a dict such as {{'amount': 0.5}}, got {uniforms!r}")
        if len(source) > MAX_SOURCE:
            raise EffectError(
                f"an effect may have {MAX_SOURCE:,} characters at most; check that it is a shader"
            )
        self._source, self._name = source, "the effect"
        self._code = _without_comments(source)
        if (
            max(len(re.findall(r"[-+*/%&|^<>?!~.(\[]", part)) for part in re.split("[,;]", self._code))
            > MAX_OPERATORS
        ):
            raise EffectError(
                f"an expression may have {MAX_OPERATORS:,} operators at most; split the longest"
            )
        defined = [name for name, entry in ENTRY_POINTS.items() if re.search(rf"\b{entry}\s*\(", self._code)]
        if not defined:
            raise EffectError(
                "an effect must define `void mainImage(out vec4 color, in vec2 position)` in GLSL, or "
                "`float4 Main(float2 uv : TEXCOORD0)` in HLSL; a file must be UTF-8, and goes to "
                "Effect.from_file"
            )
        self._language = defined[0]
        self.uniforms: dict[str, Any] = dict(uniforms or {})
        effect_call(self, None)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], uniforms: Uniforms | None = None) -> Self:
        """The file is UTF-8. Errors name it."""
        try:
            name = os.fspath(path)
        except TypeError:
            raise ArgumentTypeError(f"an effect's path must be text or a Path, got {path!r}") from None
        try:
            with open(name, encoding="utf-8-sig", errors="replace") as file:
                effect = cls(file.read(MAX_SOURCE + 1), uniforms)
        except EffectError as why:
            raise EffectError(f"{name}: {why}") from None
        except (OSError, ValueError) as why:
            raise failure("read", name, why) from why
        effect._name = name
        return effect

    @property
    def source(self) -> str:
        return self._source

    @property
    def language(self) -> Language:
        return self._language

    def __repr__(self) -> str:
        return f"<Effect in {self._language.upper()}: {self._name}, {self.uniforms}>"


class EffectCall(NamedTuple):
    """An effect as it stands for one picture."""

    name: str  # for errors
    language: Language
    code: str  # the source without its comments, line for line
    uniforms: dict[str, tuple[float, ...]]
    time: float


def effect_call(effect: Effect, time: float | None) -> EffectCall:
    if len(effect.uniforms) > MAX_UNIFORMS:
        raise EffectError(f"an effect takes {MAX_UNIFORMS} uniforms at most; pack some of them into vectors")
    uniforms = {name: _check_uniform(name, value, effect._code) for name, value in effect.uniforms.items()}
    return EffectCall(effect._name, effect._language, effect._code, uniforms, time or 0.0)


def _check_uniform(name: Any, value: Any, code: str) -> tuple[float, ...]:
    if name in _BUILT_IN:
        raise EffectError(f"the uniform {name} is set by yuvkit; leave it out")
    if not (isinstance(name, str) and name.isidentifier() and re.search(rf"\b{name}\b", code)):
        raise EffectError(f"the effect does not use a uniform {name!r}; check its spelling")
    try:
        numbers = np.asarray(value)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    usable = numbers.dtype.kind in "biuf" and numbers.ndim <= 1 and 1 <= numbers.size <= 4
    if not usable or not (np.abs(numbers.astype(float)) <= np.finfo(np.float32).max).all():
        raise EffectError(
            f"the uniform {name} must be a finite number, or two to four of them, got {value!r}"
        )
    return tuple(numbers.astype(float).ravel().tolist())


def _without_comments(source: str) -> str:
    """Compilers differ over what may be in a comment, and over line ends."""
    text = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
