"""Just enough COM for Direct3D, through ctypes.

Declarations keep the names of the Windows headers, against which a compiled test checks them. They use types
of fixed width, so they can be imported, and checked, on any system.
"""

import ctypes
import sys
import uuid
from collections.abc import Callable
from ctypes import POINTER, c_int32, c_uint32, c_void_p
from functools import cache
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from yuvkit.backends import hresult
from yuvkit.errors import BackendError, BackendUnavailableError

if sys.platform == "win32":
    from ctypes import WINFUNCTYPE
else:
    from ctypes import CFUNCTYPE as WINFUNCTYPE

_I = TypeVar("_I", bound="IUnknown")

BOOL = INT = c_int32
UINT = c_uint32
HANDLE = POINTER_TO_ANY = c_void_p
OUT = POINTER(c_void_p)  # where a call leaves an interface, and a reference to it
GUID = ctypes.c_ubyte * 16
_SEARCH_SYSTEM32 = 0x800


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (ctypes.Structure,), {"_fields_": list(fields.items())})


def guid(text: str) -> Any:
    return GUID.from_buffer_copy(uuid.UUID(text).bytes_le)


def _plain(returns: Any) -> Any:
    return c_int32 if returns is hresult.HRESULT else returns


class Method:
    """A slot of an interface's table. One that returns an HRESULT raises if that is a failure."""

    def __init__(self, slot: int, *arguments: Any, returns: Any = hresult.HRESULT) -> None:
        self.slot, self.arguments, self.returns = slot, arguments, returns
        self._prototype = WINFUNCTYPE(_plain(returns), c_void_p, *arguments)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: "IUnknown | None", owner: type) -> Any:
        if instance is None:
            return self
        # Read on every call: Direct3D rewrites its tables when a context is made thread-safe.
        if not (this := instance._as_parameter_).value:
            raise BackendError(f"{owner.__name__}::{self.name} was called on an object that is closed")
        table = c_void_p.from_address(this.value).value or 0
        function = self._prototype(c_void_p.from_address(table + self.slot * ctypes.sizeof(this)).value or 0)
        if self.returns is not hresult.HRESULT:
            return lambda *arguments: function(this, *arguments)
        return lambda *arguments: hresult.check(function(this, *arguments), owner.__name__, self.name)


class Function:
    """A function of a system DLL, which is loaded on the first call."""

    def __init__(self, dll: str, name: str, *arguments: Any, returns: Any = hresult.HRESULT) -> None:
        self.dll, self.name, self.arguments, self.returns = dll, name, arguments, returns

    def __call__(self, *arguments: Any) -> Any:
        try:
            function = WINFUNCTYPE(_plain(self.returns), *self.arguments)((self.name, system_dll(self.dll)))
        except AttributeError:
            raise BackendUnavailableError(f"this version of {self.dll} has no {self.name}") from None
        result = function(*arguments)
        return hresult.check(result, self.name) if self.returns is hresult.HRESULT else result


class IUnknown:
    """Owns one reference, until `release` or until it is collected. Pass it wherever its pointer is due."""

    IID: ClassVar[Any] = guid("00000000-0000-0000-c000-000000000046")
    QueryInterface = Method(0, POINTER_TO_ANY, OUT)
    AddRef = Method(1, returns=UINT)
    Release = Method(2, returns=UINT)

    def __init__(self, address: int | None = None) -> None:
        self._as_parameter_ = c_void_p(address)

    @classmethod
    def out_of(cls, call: Callable[..., Any], *arguments: Any) -> Self:
        """What `call` leaves in the argument marked `...`, or else in one more at the end."""
        made = cls()
        marked = arguments if any(item is ... for item in arguments) else (*arguments, ...)
        call(*(made._as_parameter_ if item is ... else item for item in marked))
        return made

    @property
    def pointer(self) -> c_void_p:
        """For arguments that take an array of interfaces, as an array of one."""
        return self._as_parameter_

    def query(self, interface: type[_I]) -> _I:
        return interface.out_of(self.QueryInterface, interface.IID)

    def release(self) -> int:
        """How many references remain."""
        if not self._as_parameter_:
            return 0
        remaining: int = self.Release()
        self._as_parameter_.value = None
        return remaining

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting():  # by then, what a call needs may be gone, and Windows frees everything anyway
            self.release()


def rows_at(address: int, pitch: int, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """(rows, words) of the memory that a driver has mapped, at its pitch. Valid until that is unmapped."""
    word = np.dtype(dtype).itemsize
    memory = (ctypes.c_char * ((shape[0] - 1) * pitch + shape[1] * word)).from_address(address)
    return np.ndarray(shape, dtype, memoryview(memory), 0, (pitch, word))


@cache
def system_dll(name: str) -> ctypes.CDLL:
    if sys.platform != "win32":
        raise BackendUnavailableError("Direct3D exists only on Windows; use backend='auto'")
    try:
        return ctypes.WinDLL(name, winmode=_SEARCH_SYSTEM32)  # never a namesake in the current folder
    except OSError as why:
        raise BackendUnavailableError(f"{name} is missing from Windows, or is disabled") from why


def driver_name(api: str, version: int) -> str:
    """From a driver's four 16-bit version numbers. Wine makes those up, and the adapter's name too."""
    if hasattr(system_dll("ntdll.dll"), "wine_get_version"):
        return f"{api} on Wine"
    numbers = ".".join(str(version >> shift & 0xFFFF) for shift in (48, 32, 16, 0))
    return f"{api}, driver {numbers}" if version else api
