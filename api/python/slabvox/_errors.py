"""The exceptions, which carry the plugin's message."""

import os
import sys
import warnings
from typing import NoReturn

from ._plugin import constants


class Error(Exception):
    """The base of Slabvox's own exceptions."""


class ArgumentError(Error, ValueError):
    """The call was refused, and changed nothing."""


class ClosedError(Error, ValueError):
    """The map or hash is closed, or did not survive a fork."""


class NoDeviceError(Error):
    """The GPU that was asked for is not available."""


class OutOfMemoryError(Error, MemoryError):
    """Memory, or a limit on it, ran out. The map or hash stays usable."""


class DeviceError(Error):
    """A call into CUDA or the system failed."""


class DeviceLostError(DeviceError):
    """The CUDA context is broken for good. Close the map or hash."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class ScanError(FileError):
    """A scan's files are missing, damaged or ambiguous."""


class FormatError(Error, ValueError):
    """A file is damaged, is no map, or is from a later release."""


class InexactError(Error):
    """A removal could not be exact, and changed nothing."""


class FrameWarning(UserWarning):
    """Frames were taken, but probably not as they were meant: with wrong poses or units, say."""


_BY_STATUS: dict[int, type[Error]] = {
    constants.ERROR_ARGUMENT: ArgumentError,
    constants.ERROR_NO_DEVICE: NoDeviceError,
    constants.ERROR_MEMORY: OutOfMemoryError,
    constants.ERROR_DEVICE: DeviceError,
    constants.ERROR_DEVICE_LOST: DeviceLostError,
    constants.ERROR_FILE: FileError,
    constants.ERROR_FORMAT: FormatError,
    constants.ERROR_INEXACT: InexactError,
}


def fail(status: int, message: str | bytes) -> NoReturn:
    text = os.fsdecode(message).replace("made with SVX_MAP_NO_COLOR", "made with color=False")
    raise _BY_STATUS.get(status, Error)(text)


def warn(message: str) -> None:
    """At the caller's line, however deep in the package this is."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FrameWarning, stacklevel=level)
