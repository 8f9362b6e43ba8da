"""From what wgpu says of an effect that naga refuses, to the reason and the line."""

import re
from bisect import bisect_left
from collections.abc import Callable

from yuvkit.backends.shaders.effects import EffectShader
from yuvkit.errors import EffectError

_PARSE_ERROR = re.compile(r"kind: (.*?), meta: Span \{ start: \d+, end: (\d+)")


def explain(shader: EffectShader, source: str, log: str, log_of: Callable[[str], str]) -> EffectError:
    """`log_of` compiles other source, and gives what wgpu says of that."""
    if found := _PARSE_ERROR.search(log):
        return shader.error(source, source.encode()[: int(found[2]) - 1].count(b"\n") + 1, found[1])
    reason = log.strip().splitlines()[-1].strip()
    # wgpu gives a validation error no place. It is in the first statement that the source needs to cause it.
    ends = [found.end() for found in re.finditer(r";(?![^(){}]*\))", source[: source.rindex("void main()")])]

    def causes_it(end: int) -> bool:
        closing = "}" * (source.count("{", 0, end) - source.count("}", 0, end))
        return reason in log_of(f"{source[:end]}{closing}\nvoid main() {{}}\n")

    first = bisect_left(ends, True, key=causes_it)
    line = source.count("\n", 0, ends[first]) + 1 if first < len(ends) else None
    return shader.error(source, line, reason)
