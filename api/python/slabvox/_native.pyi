"""The C module in api/python/native."""

from collections.abc import Callable, Mapping
from typing import Any, final

import numpy as np

from ._fields import Array, Choice, Extent, Field
from ._plugin import CData, Layout
from ._producers import Producer

def set_hooks(
    error: Layout,
    fail: Callable[[int, bytes], None],
    convert: Callable[[Any, Field], Any],
    producer_of: Callable[[type], Producer | None],
    closed_error: type[Exception],
    host_array: type,
    device_array: type[View],
    slot_addresses: Mapping[CData, int],
    /,
) -> None: ...
def call_without_handle() -> Call: ...
def begin_exit() -> None: ...
def view(
    owner: Result,
    address: int,
    element: Choice,
    shape: tuple[int, ...],
    on_device: bool,
    writable: bool,
    stride: int = ...,
    /,
) -> Array:
    """An array that keeps its owner alive. `stride` is in bytes, of a padded first axis."""

def view_of(owner: Result, offset: int, element: Choice, writable: bool = ..., /) -> Array:
    """The same for the svx_array at an offset in the owner's struct."""

@final
class Handle:
    """Destroys a map, hash or scan once it is closed or dropped, and no call is under way."""

    def __new__(
        cls,
        name: str,
        pointer: CData,
        address: int,
        destroy: int,
        release: int,
        fork_rule: int,
        needs: object,
        /,
    ) -> Handle: ...
    @property
    def closed(self) -> bool: ...
    def close(self) -> None: ...
    def place_on_gpu(
        self, index: int, stream: int, follows_default_stream: bool, follow: int, precede: int, /
    ) -> None: ...
    def call(self, pinning: int = ..., /) -> Call: ...
    def adopt(self, result: int, /) -> Result: ...
    def pin(self) -> Result:
        """Puts off destroying it while the result lives."""
    def wait(
        self, slot: int, first: int, last: int, /
    ) -> tuple[int, int, str, tuple[int, ...], int, int]:
        """Waits for frames in turn, up to one with an error or a warning, or else the last.

        Gives its ticket, status, message or warning, pixel counts, and blocks touched and new.
        """

@final
class Result:
    """Releases a result of the plugin's when it is dropped."""

    def note_pinned(self) -> None: ...

@final
class Call:
    """One call of a slot, with its structs and arrays. It passes the handle and the error."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the elements of the latest array."""
    @property
    def on_device(self) -> bool:
        """Of the latest array."""
    @property
    def must_wait(self) -> bool:
        """Whether a GPU array's library could reuse it on a stream that is not known."""
    def struct(self, layout: Layout, /) -> CData:
        """Zeroed but for struct_size, and good while the call lives."""
    def fill(
        self, struct: CData, field: Field, array: Any, wanted: Extent = ..., bgr: bool = ..., /
    ) -> int:
        """Returns the number of elements, which must be as `wanted` if that is given."""
    def fill_each(
        self, struct: CData, fields: tuple[Field, ...], arrays: tuple[Any, ...], wanted: Extent, /
    ) -> None: ...
    def held(self) -> tuple[object, ...]: ...
    def run(self, slot: CData, /, *arguments: object) -> None: ...
    def read(self, slot: CData, /, *arguments: object) -> None:
        """As run, for a slot that is done with all arrays on return."""
    def take(self, slot: CData, /, *arguments: object) -> Result:
        """As read, for a slot whose last argument gets a result."""

class View:
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def _cuda_index(self) -> int: ...
    def _lend(self, stream: int | None, versioned: bool, /) -> Any: ...
