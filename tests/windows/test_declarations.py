"""Our Direct3D declarations against the mingw-w64 headers, judged by the compiler.

Wine forgives much that Windows does not, such as a wrong flag or a structure that is too short.
"""

import ctypes
import re
import struct
import subprocess
import sys

import pytest

from support import needs
from yuvkit.backends import com, hresult
from yuvkit.backends.d3d9 import api as d3d9
from yuvkit.backends.d3d11 import api as d3d11
from yuvkit.backends.d3d11 import dxgi

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cross compiler is run on Linux")

DECLARED = {name: value for module in (com, dxgi, d3d11, d3d9) for name, value in vars(module).items()}
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stddef", "initguid", "d3d11", "dxgi1_5", "d3d9"))
SCALARS = {
    "i": "int",
    "I": "unsigned",
    "l": "long long",
    "L": "unsigned long long",
    "f": "float",
    "P": "void *",
}


def compiler(source, *flags):
    command = [needs.program("x86_64-w64-mingw32-gcc"), "-xc", "-", "-DWIN32_LEAN_AND_MEAN", *flags]
    return subprocess.run(command, input=HEADERS + source, capture_output=True, text=True)


def complaints(lines):
    """What the compiler has against these lines of C."""
    strict = ["-fsyntax-only", "-Werror", "-Wconversion", "-Wno-sign-conversion"]
    return compiler("\n".join(lines), *strict).stderr


def subclasses(base):
    return [value for value in DECLARED.values() if isinstance(value, type) and issubclass(value, base)]


def holds(condition):
    return f'_Static_assert({condition}, "");'


def c_type(kind):
    if isinstance(kind._type_, str):
        return SCALARS[kind._type_]
    if issubclass(kind._type_, ctypes.Structure):
        return f"{kind._type_.__name__} *"
    return "LARGE_INTEGER *" if kind._type_ is ctypes.c_int64 else "void *"


def layout(structure):
    name = structure.__name__
    yield holds(f"sizeof({name}) == {ctypes.sizeof(structure)}")
    for field, kind in structure._fields_:
        if not field.startswith("_"):  # those stand for runs of fields that we skip
            member = f"(({name} *)0)->{field}"
            yield holds(f"offsetof({name}, {field}) == {getattr(structure, field).offset}")
            yield holds(f"sizeof({member}) == {ctypes.sizeof(kind)}")
            yield holds(f"_Generic({member}, float: 1, default: 0) == {int(kind is ctypes.c_float)}")


def signature(label, declared, callee, *this):
    """A call that compiles cleanly only if the arguments' number and kinds, and the result, are right."""
    names = [f"a{index}" for index in range(len(declared.arguments))]
    parameters = [f"{c_type(kind)} {name}" for kind, name in zip(declared.arguments, names, strict=True)]
    call = f"{callee}({', '.join(['self'] * len(this) + names)})"
    if declared.returns in (None, hresult.HRESULT):
        result = (
            f"__builtin_types_compatible_p(__typeof__({call}), {'HRESULT' if declared.returns else 'void'})"
        )
    else:
        result = f"sizeof({call}) == {ctypes.sizeof(declared.returns)}"
    return f"void check_{label}({', '.join([*this, *parameters]) or 'void'}) {{ {call}; {holds(result)} }}"


def slot(interface, name, method):
    yield holds(f"offsetof({interface}Vtbl, {name}) == {method.slot} * sizeof(void *)")
    yield signature(f"{interface}_{name}", method, f"self->lpVtbl->{name}", f"{interface} *self")


def test_constants_structures_slots_and_signatures():
    constants = {name: value for name, value in DECLARED.items() if type(value) is int and name[0] != "_"}
    constants |= {name: code for code, name in hresult.NAMES.items()}
    lines = [holds(f"(unsigned)({name}) == {value}u") for name, value in constants.items()]
    for structure in subclasses(ctypes.Structure):
        lines += layout(structure)
    for interface in subclasses(com.IUnknown):
        for name, method in vars(interface).items():
            if isinstance(method, com.Method):
                lines += slot(interface.__name__, name, method)
    lines += [signature(f.name, f, f.name) for f in DECLARED.values() if isinstance(f, com.Function)]
    assert len(lines) > 500
    assert not (said := complaints(lines)), said


def test_the_compiler_objects_to_wrong_declarations():
    wrong = [
        com.Method(9, com.UINT, com.UINT),
        com.Method(8, com.UINT),
        com.Method(8, com.UINT, com.HANDLE),
        com.Method(8, com.UINT, ctypes.c_float),
        com.Method(8, com.UINT, com.UINT, returns=None),
    ]
    lines = []
    for index, method in enumerate(wrong):
        lines += [f'#line 1 "case{index}"', *slot("IDXGISwapChain", "Present", method)]
        lines[-1] = lines[-1].replace("check_", f"check{index}_")
    lines += ['#line 1 "case5"', *layout(com.struct("RECT", top=com.INT, left=com.INT, _rest=com.INT * 2))]
    assert set(re.findall(r"case(\d):\d+:\d+: error", complaints(lines))) == set("012345")


def test_interface_ids():
    text = compiler("", "-E", "-P").stdout
    interfaces = [interface for interface in subclasses(com.IUnknown) if "IID" in vars(interface)]
    assert len(interfaces) > 5
    for interface in interfaces:
        numbers = re.search(rf"\bIID_{interface.__name__} = \{{(.*?)\}}", text)[1]
        expected = struct.pack("<IHH8B", *(int(number, 16) for number in re.findall(r"0x(\w+)", numbers)))
        assert bytes(interface.IID) == expected, interface.__name__
