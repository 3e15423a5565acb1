"""Generated from the C headers when the package is built."""

from typing import Any

ffi: Any
TABLES: dict[str, bytes]
VERSION: str
