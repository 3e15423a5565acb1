"""The library of scan readers and mesh writers."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from ._errors import ArgumentError, FileError
from ._plugin import load, text_of

_Outcome = TypeVar("_Outcome")


@cache
def files() -> Any:
    """Loaded on first use, so that maps need none of its image libraries."""
    return load("libslabvox_files.so")


def call_files(method: Callable[..., _Outcome], *arguments: object) -> _Outcome:
    """Runs one of its functions through a method of a Call. A failure has its whole message."""
    try:
        return method(*arguments)
    except (ArgumentError, FileError) as error:
        raise type(error)(text_of(files().svx_files_get_message())) from None
