"""An effect's code as a whole shader for each API, its constants, and a compiler's errors in its own lines.

Its uniforms become plain globals, which start from one array of constants. So no API needs reflection, and
wgpu, which takes uniforms only in blocks, reads the same code as OpenGL.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from yuvkit.backends.shaders import shader_source
from yuvkit.errors import EffectError
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.effect import ENTRY_POINTS, MAX_UNIFORMS, EffectCall, Language

ALPHA_UNIT = 3  # where HLSL finds the picture again, for its alpha; the effect's own name for it is unknown
_VECTORS = 1 + MAX_UNIFORMS

_GLOBAL = {
    "glsl": r"\b(?P<qualifiers>(?:layout\s*\(\s*\)\s*)?uniform\s+)"
    r"(?P<type>float|u?int|bool|[iub]?vec[234]|mat[234]|sampler2D)",
    "hlsl": r"\b(?P<qualifiers>(?:(?:static|typedef|uniform|extern|const)\s+){0,3})"
    r"(?P<type>(?:float|half|u?int|bool)(?:[1-4](?:x[1-4])?)?)",
}
_DECLARATORS = r"\s+(?P<declarators>\w+\s*(?:[=,:\[][^;]*)?);"
_BUILT_IN = {
    "iResolution": ("{}3", "{}3(YK_VECTOR(0).xy, 1.0)"),
    "iTime": ("float", "YK_VECTOR(0).z"),
    "iFrame": ("int", "int(YK_VECTOR(0).w)"),
}
# Each API gets the same version and precision, whatever the effect asks for.
_IGNORED = {
    "glsl": r"(?m)^[ \t]*#[ \t]*(version|line|extension)\b.*|\bprecision[ \t]+\w+[ \t]+\w+[ \t]*;"
    r"|\b(high|medium|low)p\b",
    "hlsl": r"(?m)^[ \t]*#[ \t]*(version|line)\b.*",
}
_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.M)
_VARIABLES = re.compile(
    r"\s*(?P<type>(?!const\b)\w+\s*(?:\[[^]]*\]\s*|\s))(?P<declarators>\w+\s*[=,\[][^;{}]*);"
)
_WAS_COMPILED = "#define YK_COMPILED_"  # takes two lines that the effect's author does not count
_FIRST_LINE = "// The effect's first line follows.\n"
_ERROR_LABEL = re.compile(r"(?i)\berror(?: \w+)?:\s*")
_PLACE_IN_LOG = re.compile(r"(?:\b0[:(]|effect\()(\d+)")  # as Mesa, NVIDIA and Microsoft write it


class EffectShader(NamedTuple):
    """What decides the compiled code: all of an effect but its uniforms' values."""

    name: str
    language: Language
    code: str
    uniforms: tuple[tuple[str, int], ...]  # each name, with how many numbers it has

    def source(self, wrapper: str, version: str = "", **switches: int) -> str:
        """`wrapper` names the file that puts an entry point around the code."""
        parts = _parts(self) | {"CODE": "@CODE@"}
        text = shader_source(wrapper, switches | {"YK_VECTORS": _VECTORS, "YK_ALPHA_UNIT": ALPHA_UNIT})
        before, after = re.sub(r"@(\w+)@", lambda mark: parts[mark[1]], text).split("@CODE@")
        return f"{version}{before}{_FIRST_LINE}{_parts(self)['CODE']}{after}"

    def error(self, source: str, line: int | None, reason: str) -> EffectError:
        """`line` counts in `source`, which is what the compiler was given."""
        lines = self.code.split("\n")
        added = 2 * sum(text.startswith(_WAS_COMPILED) for text in source.split("\n")[: line or 0])
        own = (line or 0) - added - source[: source.index(_FIRST_LINE)].count("\n") - 1
        reason = reason.replace("yk_", "")
        if not 1 <= own <= len(lines):
            entry = ENTRY_POINTS[self.language]
            return EffectError(f"{self.name}: {reason}; check its braces, and the form of {entry}")
        return EffectError(f"{self.name}, line {own}: {reason}\n    {lines[own - 1].strip()[:200]}", own)

    def error_in_log(self, source: str, log: str) -> EffectError:
        """The first that OpenGL's or Direct3D's compiler reports."""
        complaint = next((line for line in log.splitlines() if _ERROR_LABEL.search(line)), log)
        place = _PLACE_IN_LOG.search(complaint)
        reason = re.sub(r"^0:\d+:", "", _ERROR_LABEL.split(complaint, 1)[-1]).strip()
        return self.error(source, int(place[1]) if place else None, reason or "it does not compile")


def effect_shader(call: EffectCall) -> EffectShader:
    sizes = tuple((name, len(values)) for name, values in call.uniforms.items())
    return EffectShader(call.name, call.language, call.code, sizes)


def constants(call: EffectCall, size: Size, frame: int) -> bytes:
    vectors = np.zeros((_VECTORS, 4), np.float32)
    vectors[0] = (*size, call.time, frame)
    for vector, values in zip(vectors[1:], call.uniforms.values(), strict=False):
        vector[: len(values)] = values
    return vectors.tobytes()


@lru_cache(maxsize=16)
def _parts(shader: EffectShader) -> dict[str, str]:
    """What stands for each mark in a wrapper."""
    hlsl = shader.language == "hlsl"
    vector, sizes = "float" if hlsl else "vec", dict(shader.uniforms)
    code, types = _without_uniforms(shader)
    if not hlsl and "iMouse" not in types and not re.search(r"\bvec\d\s+iMouse\b", code):
        types["iMouse"] = f"vec{sizes.get('iMouse', 4)}"  # zero, as on Shadertoy before any click
    values = {name: (kind.format(vector), value.format(vector)) for name, (kind, value) in _BUILT_IN.items()}
    for index, (name, size) in enumerate(shader.uniforms, 1):
        kind = types.get(name, f"{vector}{size}" if size > 1 else "float")
        if int(kind[-1] if kind[-1].isdigit() else 1) != size:
            raise EffectError(f"{shader.name}: the uniform {name} is a {kind}, but was given {size} numbers")
        values[name] = (kind, f"{kind}(YK_VECTOR({index}).{'xyzw'[:size]})")
    values |= {name: (kind, f"{kind}(0)") for name, kind in types.items() if name not in sizes}
    code, call = (code, _call_of_main(code)) if hlsl else _with_late_globals(_with_stand_ins(code))
    return {
        "CODE": code,
        "GLOBALS": " ".join(f"YK_GLOBAL({kind}, {name}, {value})" for name, (kind, value) in values.items()),
        "CALL": call,
    }


def _without_uniforms(shader: EffectShader) -> tuple[str, dict[str, str]]:
    """The code, line for line, less the uniforms that the wrapper declares; and their types."""
    hlsl, given, types = shader.language == "hlsl", dict(shader.uniforms), {}
    code = re.sub(_IGNORED[shader.language], "", shader.code)
    code = re.sub(r"\b(cbuffer\b[^{};]*)\{([^{}]*)\}", lambda b: "\n" * b[1].count("\n") + b[2], code)
    outline = _outline(code)
    for found in reversed(list(re.finditer(_GLOBAL[shader.language] + _DECLARATORS, outline))):
        kind, kept = found["type"], []
        if re.search("static|typedef", found["qualifiers"]):
            continue
        for declarator in _split(code, outline, *found.span("declarators")):
            name, rest = re.findall(r"(?s)(\w*)\s*(.*)", declarator.strip())[0]
            if name in (*_BUILT_IN, "iChannel0", "iChannelResolution"):
                continue
            if kind == "sampler2D":
                raise EffectError(
                    f"{shader.name}: the only texture is iChannel0; use that in place of {name}"
                )
            if not rest.startswith("[") and (name in given or not (hlsl or rest)):
                types[name] = kind
            else:  # it keeps its default
                kept.append(re.sub(r":\s*\w+\s*\([^)]*\)", "", declarator))
        qualifiers = "static " * hlsl + "const " * ("const" in found["qualifiers"])
        left = f"{qualifiers}{kind} {','.join(kept)};" if kept else ""
        left += "\n" * (found[0].count("\n") - left.count("\n"))
        code = code[: found.start()] + left + code[found.end() :]
    return code, types


def _with_stand_ins(code: str) -> str:
    """GLSL that uses the wrapper's forms of what differs from one API or target to the next."""

    def matrix(found: re.Match[str]) -> str:
        statement = code[code.rfind(";", 0, found.start()) + 1 : found.start()]
        arguments = _arguments(code, found.end())
        if len(arguments) != 1 or re.search(r"\bconst\s+mat2\s+\w+\s*=", statement):  # no call is constant
            return found[0]
        return f"yk_{found[0]}"

    # WebGL clears an `out` parameter, and many effects add to theirs.
    code = re.sub(r"(\bmainImage\s*\(\s*)out\b", r"\1inout", code)
    return re.sub(r"\b(?=gl_FragCoord\b|dFdy\s*\()", "yk_", re.sub(r"\bmat2\s*\(", matrix, code))


def _with_late_globals(code: str) -> tuple[str, str]:
    """GLSL whose global variables get their first values in functions, and the calls of those.

    OpenGL ES refuses a first value that is not constant, and naga drops it without a word.
    """
    outline, copied = _outline(code), 0
    pieces: list[str] = []
    calls: list[str] = []
    for start in [0, *(found.end() for found in re.finditer("[;}]", outline))]:
        found = _VARIABLES.match(outline, start)
        if not found or "=" not in found["declarators"] or "#" in code[found.start("type") : found.end()]:
            continue
        declared, assigned, number = [], "", len(calls)
        kind = code[slice(*found.span("type"))]
        for declarator in _split(code, outline, *found.span("declarators")):
            name, _, value = declarator.partition("=")
            if unsized := re.search(r"\[\s*\]", kind + name) and re.search(r"\]\s*\(", value):
                length = f"[{len(_arguments(value, unsized.end()))}]"
                kind, name = (re.sub(r"\[\s*\]", length, text) for text in (kind, name))
            declared.append(name)
            assigned += f"{name.partition('[')[0].strip()} = {value};" if value else ""
        start_values = f"void yk_start_{number}() {{ {assigned} }}"
        # The declaration may be under an #if, so a macro tells `main` whether there is such a function.
        pieces += [code[copied : found.start("type")], kind, ",".join(declared), "; ", start_values]
        pieces.append(f"\n{_WAS_COMPILED}{number}\n")
        calls.append(f"#ifdef YK_COMPILED_{number}\nyk_start_{number}();\n#endif")
        copied = found.end()
    return "".join([*pieces, code[copied:]]), "\n".join(calls)


def _arguments(code: str, start: int) -> list[str]:
    """Those of the call whose opening bracket is just before `start`."""
    arguments, depth = [], 0
    for mark in re.compile("[(),;]").finditer(code, start):
        if not depth and mark[0] != "(":
            arguments.append(code[start : mark.start()])
            start = mark.end()
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth < 0 or mark[0] == ";":
            break
    return arguments


def _outline(code: str) -> str:
    """The code with blanks for directives, and for all that stands within brackets."""
    letters, depth = [], 0
    for letter in _DIRECTIVE.sub(lambda found: re.sub(".", " ", found[0]), code):
        depth -= letter in ")}"
        letters.append(letter if depth <= 0 or letter == "\n" else " ")
        depth += letter in "({"
    return "".join(letters)


def _split(code: str, outline: str, start: int, end: int) -> Iterator[str]:
    for part in outline[start:end].split(","):
        yield code[start : start + len(part)]
        start += len(part) + 1


def _call_of_main(code: str) -> str:
    """HLSL that fills `Main`'s arguments by their semantics, whether they stand alone or in a struct."""

    def value(kind: str, semantic: str) -> str:
        meaning = (
            "uv" if "TEXCOORD" in semantic.upper() else "position" if "POS" in semantic.upper() else "one"
        )
        return f"({kind})yk_{meaning}"

    parameters = re.search(r"\bMain\s*\(([^()]*)\)", code)
    statements: list[str] = []
    names: list[str] = []
    for kind, _, semantic in re.findall(
        r"(\w+)\s+(\w+)\s*(?::\s*(\w+)\s*)?(?:,|$)", parameters[1] if parameters else ""
    ):
        names.append(name := f"yk_argument_{len(names)}")
        struct = re.search(rf"\bstruct\s+{kind}\s*\{{([^{{}}]*)\}}", code)
        statements.append(f"{kind} {name} = {f'({kind})0' if struct else value(kind, semantic)};")
        for field in re.finditer(r"(\w+)\s+(\w+)\s*:\s*(\w+)", struct[1] if struct else ""):
            statements.append(f"{name}.{field[2]} = {value(field[1], field[3])};")
    return " ".join([*statements, f"float3 yk_color = Main({', '.join(names)}).rgb;"])
