"""Every error and warning that yuvkit raises. Each message names the cause and the fix."""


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


class Notice(UserWarning):
    """Something worth knowing that does not stop the work."""
