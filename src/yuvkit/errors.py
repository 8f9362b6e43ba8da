"""Every error and warning that yuvkit raises. Each message names the cause and the fix."""

from typing import Any


class Error(Exception):
    """Base of all yuvkit errors."""


class OptionError(Error, ValueError):
    """An argument has a value that it cannot take."""


class ArgumentTypeError(Error, TypeError):
    """An argument is of the wrong kind, or is not one that the call takes."""


class FrameError(Error, ValueError):
    """A frame's description is impossible, or does not fit its memory."""


class FormatError(FrameError):
    """A pixel format is unknown, or cannot do what was asked of it."""


class SourceError(Error, OSError):
    """A file, pipe or stream cannot be read or written."""


class NoSuchFileError(SourceError, FileNotFoundError):
    """A path leads nowhere."""


class NotPermittedError(SourceError, PermissionError):
    """The system refuses access to a path."""


class StalledError(SourceError, TimeoutError):
    """A stream or camera stopped sending."""


class ContentError(SourceError, FrameError):
    """A source's bytes are not what its header, its name or the caller says they are."""


class LengthError(ContentError):
    """A source ends before its first frame does."""


class EncoderError(SourceError):
    """An encoder is missing, refuses its settings, or failed."""


class UndescribedError(SourceError, FrameError):
    """Nothing says what size or format raw frames have. `known` holds the options that are settled."""

    def __init__(self, message: str, known: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.known = known or {}


class NoSuchFrameError(Error, IndexError):
    """An index lies outside a clip, or behind the point that a pipe has reached."""


class MissingExtraError(Error, ImportError):
    """A feature needs an optional package that is not installed."""


class DisplayError(Error, RuntimeError):
    """A window cannot be opened or used."""


class BackendError(Error, RuntimeError):
    """A back end failed."""


class BackendUnavailableError(BackendError):
    """A back end cannot start on this machine."""


class DeviceLostError(BackendError):
    """A back end lost its device, context or surface; starting it afresh may cure that."""


class EffectError(Error, ValueError):
    """An effect does not compile, or cannot run here. `line` is the faulty one in its source, if known."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Notice(UserWarning):
    """Something worth knowing that does not stop the work."""


def failure(verb: str, name: str, why: BaseException) -> SourceError:
    """What the system said when we tried to `verb` the file `name`, as one of our errors."""
    kind, hint = SourceError, ""
    if isinstance(why, FileNotFoundError):
        kind, hint = NoSuchFileError, "; check the path"
    elif isinstance(why, PermissionError):
        kind = NotPermittedError
    error = kind(f"cannot {verb} {name!r}: {getattr(why, 'strerror', None) or why}{hint}")
    error.errno = getattr(why, "errno", None)
    return error


def closed_error(name: str) -> SourceError:
    return SourceError(f"the clip {name!r} is closed; read its frames before it is closed")


def stalled_error(name: str, seconds: float) -> StalledError:
    return StalledError(
        f"{name!r} timed out: it sent nothing for {seconds:g} s; check the sender, or raise timeout="
    )
