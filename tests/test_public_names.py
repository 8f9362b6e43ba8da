"""What programs may rely on. Lines are only ever added to the record: changing one breaks somebody.

Run this file as a program to print the present names in the record's form, or with --add to put the new ones
on record.
"""

import inspect
import re
import sys
from importlib import import_module
from pathlib import Path

import yuvkit as yk
from yuvkit.app import cli
from yuvkit.picture.format_names import ALL_FORMATS
from yuvkit.picture.spec import FrameOptions
from yuvkit.sources.description import OpenOptions

MODULES = ("yuvkit", "yuvkit.gl", "yuvkit.jupyter", "yuvkit.qt", "yuvkit.webrtc")


def parameters(name, function):
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self" and parameter.kind not in (
            parameter.VAR_POSITIONAL,
            parameter.VAR_KEYWORD,
        ):
            place = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{index}: "
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            yield f"{name}({place}{parameter.name}{default})"


def members(name, value):
    yield name
    if inspect.isfunction(value):
        yield from parameters(name, value)
    elif inspect.isclass(value) and issubclass(value, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-3])
    elif inspect.isclass(value):
        if value not in (yk.Frame, yk.Clip, yk.Event):  # callers are handed these
            yield from parameters(name, value.__init__)
        for member in vars(value):
            if not re.match("_|staticMetaObject|.*Event$", member):
                found = getattr(value, member)
                yield from members(f"{name}.{member}", getattr(found, "__func__", found))


def public_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    yield from (f"frame option {name}" for name in FrameOptions.__annotations__)
    yield from (f"open option {name}" for name in OpenOptions.__annotations__)
    yield from (f"format {row.name}" for row in ALL_FORMATS)
    for command in cli.COMMANDS:
        yield from (f"yuvkit {command} {flag}" for flag in cli.command_parser(command)._option_string_actions)


def test_the_public_names_are_those_on_record():
    from support import needs
    from support.processes import run_python

    needs.module("anywidget")
    # In a process of its own, since this loads Qt.
    present = set(run_python(Path(__file__).read_text(encoding="utf-8")).splitlines())
    record = Path(__file__).with_name("public_names.txt")
    recorded = set(record.read_text(encoding="utf-8").splitlines())
    assert not recorded - present, "these were public, and programs may use them"
    assert not present - recorded, f"add these to {record.name}, if they are to be kept for good"


if __name__ == "__main__":
    names = set(public_names())
    if "--add" in sys.argv:
        record = Path(__file__).with_name("public_names.txt")
        names |= set(record.read_text(encoding="utf-8").splitlines())
        record.write_text("\n".join(sorted(names)) + "\n", encoding="utf-8", newline="\n")
    else:
        print(*sorted(names), sep="\n")
