"""The library of scan readers and mesh writers."""

from functools import cache
from typing import Any

from ._plugin import load


@cache
def files() -> Any:
    """Loaded on first use, so that maps need none of its image libraries."""
    return load("libslabvox_files.so")
