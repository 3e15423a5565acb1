"""The plugin's tables, constants and structs, as its header declares them."""

import os
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

from . import _abi
from ._abi import TABLES, ffi

CData: TypeAlias = Any
PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_ADDRESS = ffi.typeof("uintptr_t")
_NEVER_UNLOAD = ffi.RTLD_NOW | ffi.RTLD_LOCAL | ffi.RTLD_NODELETE  # results may outlive this module


def load(name: str) -> Any:
    """One of the package's libraries, which lie with its other built files."""
    try:
        return ffi.dlopen(str(Path(_abi.__file__).with_name(name)), _NEVER_UNLOAD)
    except OSError as cause:
        raise ImportError(str(cause)) from None


def address_of(pointer: CData) -> int:
    return int(ffi.cast(_ADDRESS, pointer))


class Addresses(dict[CData, int]):
    """Those of cffi's pointers, each found once."""

    def __missing__(self, pointer: CData) -> int:
        return self.setdefault(pointer, address_of(pointer))


def offset_of(struct: str, *member: str | int) -> int:
    return int(ffi.offsetof(struct, *member))


def text_of(characters: CData) -> str:
    return os.fsdecode(ffi.string(characters))


def path_bytes(path: PathLike) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {path!r} has a zero byte")
    return encoded


class Layout(NamedTuple):
    """A C type of which a call can borrow a value."""

    make: Callable[[], tuple[CData, int]]
    nbytes: int
    has_struct_size: bool
    made: list[tuple[CData, int]]
    name: str


def layout(name: str, length: int | None = None) -> Layout:
    """Of one value of a type, or of an array."""
    item = ffi.typeof(name)
    whole = ffi.typeof(f"{name} *" if length is None else f"{name}[{length}]")

    def make() -> tuple[CData, int]:
        value = ffi.new(whole)
        return value, address_of(value)

    is_sized = item.kind == "struct" and item.fields[0][0] == "struct_size"
    return Layout(make, ffi.sizeof(item) * (length or 1), is_sized, [], name)


def _slots(table: CData, name: str) -> Any:
    if table == ffi.NULL:
        raise ImportError(f"the plugin of the package lacks its {name}")
    table = ffi.cast(f"const {name} *", table)
    return SimpleNamespace(**{slot: getattr(table, slot) for slot in dir(table)})


_library = load("libslabvox.so")
constants: Any = SimpleNamespace(
    **{name[4:]: ffi.integer_const(name) for name in dir(_library) if name.startswith("SVX_")}
)
_version = constants.VERSION_MAJOR, constants.VERSION_MINOR

core_pointer = _library.svx_get_api(*_version)
core = _slots(core_pointer, "svx_api")
tables: Any = SimpleNamespace(
    **{
        table: _slots(core.get_table(name, *_version), f"svx_{table}_api")
        for table, name in TABLES.items()
    }
)

ARRAY = layout("svx_array")
U32 = layout("uint32_t")
U64 = layout("uint64_t")

# The values of the C module's enums.
FORK_NEVER, FORK_IF_IDLE, FORK_ALWAYS = range(3)
PIN_KNOWN, PIN_NONE, PIN_ALL = range(3)
