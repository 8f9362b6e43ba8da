"""The ways a source can fail, each also the built-in exception that a caller would try to catch."""

from typing import Any

from yuvkit.errors import Error, FrameError, SourceError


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


class UndescribedError(SourceError, FrameError):
    """Nothing says what size or format raw frames have. `known` holds the options that are settled."""

    def __init__(self, message: str, known: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.known = known or {}


class NoSuchFrameError(Error, IndexError):
    """An index lies outside a clip, or behind the point that a pipe has reached."""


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


def closed(name: str) -> SourceError:
    return SourceError(f"the clip {name!r} is closed; read its frames before it is closed")
