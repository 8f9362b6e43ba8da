"""Rewrite the signatures in docs/api.md from the code. It needs the extras: pip install -e ".[test]"

Each `api` block of the page is rewritten for the names that begin its lines. To add a public name, put it on
a line of its own in the block where it belongs, and run this. With --check the page is only compared.
"""

import difflib
import inspect
import re
import sys
import textwrap
import typing
from importlib import import_module
from pathlib import Path

import yuvkit as yk

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
SUBMODULES = ("gl", "jupyter", "qt", "webrtc")
HANDED_OUT = ("Frame", "Clip", "Event")  # callers do not call these classes
WIDTH = 112


def public_objects():
    found = {name: getattr(yk, name) for name in yk.__all__}
    for name in SUBMODULES:
        module = import_module(f"yuvkit.{name}")
        found |= {f"{name}.{each}": getattr(module, each) for each in module.__all__}
    return found


def wrapped(start, items, end=""):
    """A list that is broken only between its items."""
    text = ", ".join(item.replace(" ", "\0") for item in items) + end
    lines = textwrap.wrap(
        text, WIDTH, initial_indent=start, subsequent_indent=" " * 8, break_on_hyphens=False
    )
    return "\n".join(lines or [start]).replace("\0", " ")


def call(name, function, shown_options):
    """The signature with no annotations, and the keys of its `**options` the first time that they appear."""
    items, keys = [], []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and not any(item[0] == "*" for item in items):
            items.append("*")
        if parameter.name not in ("self", "cls"):
            items.append(str(parameter.replace(annotation=parameter.empty)).replace("'", '"'))
        if parameter.kind == parameter.VAR_KEYWORD:
            for options in typing.get_args(parameter.annotation):
                if typing.is_typeddict(options) and options not in shown_options:
                    shown_options.add(options)
                    keys = list(options.__annotations__)
    yield wrapped(f"{name}(", items, ")")
    if keys:
        yield wrapped("    options: ", keys)


def signatures(name, value):
    if not inspect.isclass(value):
        yield from call(name, value, set())
        return
    if issubclass(value, BaseException):
        yield wrapped(f"{name}: ", [base.__name__ for base in value.__bases__])
        return
    shown_options, attributes, signals = set(), [], []
    yield from [name] if name in HANDED_OUT else call(name, value.__init__, shown_options)
    members = {}
    for base in reversed(value.__mro__):
        if base.__module__.startswith("yuvkit"):
            members |= vars(base)
    for member, found in members.items():
        if re.match("_|staticMetaObject|.*Event$", member):  # Qt's own are not ours to promise
            continue
        if isinstance(found, classmethod | staticmethod):
            yield from call(f"{name}.{member}", found.__func__, shown_options)
        elif inspect.isfunction(found):
            yield from call(f"    .{member}", found, shown_options)
        else:
            (signals if "Signal" in type(found).__name__ else attributes).append(member)
    for label, names in (("attributes", attributes), ("signals", signals)):
        if names:
            yield wrapped(f"    {label}: ", sorted(names))


def rewritten(page):
    left = public_objects()

    def block(match):
        lines = []
        for start in re.findall(r"^[\w.]+", match[1], re.M):
            if start in left:
                lines += signatures(start, left.pop(start))
        return "```api\n" + "".join(f"{line}\n" for line in lines) + "```"

    page = re.sub(r"^```api\n(.*?)^```", block, page, flags=re.M | re.S)
    if left:
        sys.exit(
            f"put these in an api block of {PAGE.name}, a line each, and run this again: {', '.join(left)}"
        )
    return page


def main():
    old = PAGE.read_text(encoding="utf-8")
    new = rewritten(old)
    if "--check" not in sys.argv:
        PAGE.write_text(new, encoding="utf-8", newline="\n")
    elif new != old:
        changes = "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))
        sys.exit(f"{changes}{PAGE.name} is out of date; run: python tools/{Path(__file__).name}")


if __name__ == "__main__":
    main()
