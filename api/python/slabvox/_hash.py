"""The slab hash, as a hash map of the user's own."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ._abi import ffi
from ._arrays import Memory
from ._errors import ArgumentError
from ._fields import (
    BOOL,
    INPUT,
    OUTPUT,
    ROW_NUMBER,
    U8,
    U32,
    Array,
    Choice,
    Field,
    choice,
    field,
    outputs,
    whole,
)
from ._native import Call, call_without_handle, view, view_of
from ._options import MAX_U64, MEMORIES, SIMDS, unsigned, whole_number
from ._plugin import ARRAY, CData, address_of, constants, layout, offset_of, tables, text_of
from ._resource import Resource, Simd, choose_device, device_of, memory_like
from ._results import new_tuple

_table = tables.hash

_DESC = layout("svx_hash_desc")
_INFO = layout("svx_hash_info")
_HASH = layout("svx_hash *")
_LIST = layout("const svx_u32_list *")
_ITEMS = offset_of("svx_u32_list", "items")
_VALUES = layout("svx_array", constants.MAX_VALUE_BUFFERS)
_BATCH = layout("svx_hash_batch")
_LOOKUP = outputs(_BATCH, rows=[ROW_NUMBER, U32], flags=[BOOL, U8])
_ROWS = whole("rows", INPUT, ROW_NUMBER, U32)


class Lookup(NamedTuple):
    rows: Array = None  # int32: each key's row, or NO_ROW
    flags: Array = None  # bool, as each method describes


class HashInfo(NamedTuple):
    """See svx_hash_info in slabvox.h."""

    device: str
    device_name: str
    device_note: str
    threads: int
    simd: str | None
    size: int
    capacity: int
    buckets: int
    load_factor: float
    pool_slabs: int
    taken_slabs: int
    device_bytes: int
    host_bytes: int
    table_bytes: int


def _value_element(given: DTypeLike) -> Choice:
    dtype = np.dtype(given)
    if dtype.base.kind not in "biuf" or not dtype.base.isnative or dtype.itemsize == 0:
        raise ArgumentError(f"a value must be a number or an array of them, not {dtype}")
    return choice("ROW", dtype.base, *dtype.shape)


class HashMap(Resource):
    """Keys of int32 words. Each owns a row, which stays put, in every buffer of values.

    With arrays on the GPU, calls are queued in the order of the caller's stream, and do not wait.
    """

    _table = _table

    def __init__(
        self,
        key_words: int = 3,
        values: Iterable[DTypeLike] = (),
        *,
        capacity: int | None = None,
        max_capacity: int | None = None,
        seed: int = 0,
        keys_per_bucket: int | None = None,
        device: Any = "auto",
        stream: Any = None,
        threads: int | None = None,
        max_simd: Simd = "best",
    ) -> None:
        """`values` has a dtype for each buffer, such as np.int32 or (np.float32, 4)."""
        self._values = [_value_element(dtype) for dtype in values]
        if len(self._values) > constants.MAX_VALUE_BUFFERS:
            raise ArgumentError(f"a hash has at most {constants.MAX_VALUE_BUFFERS} value buffers")
        call = call_without_handle()
        desc, made, info = call.struct(_DESC), call.struct(_HASH), call.struct(_INFO)
        desc.key_words = whole_number("key_words", key_words)
        desc.value_bytes = [item.components * item.item_bytes for item in self._values]
        desc.capacity = whole_number("capacity", capacity or None, 64)
        desc.max_capacity = whole_number("max_capacity", max_capacity, 64)
        desc.seed = unsigned("seed", seed, MAX_U64)
        desc.keys_per_bucket = whole_number("keys_per_bucket", keys_per_bucket)
        choose_device(desc, device, stream, threads, max_simd)
        call.run(_table.create, desc, made)
        self._adopt("hash", made[0], _table.destroy, stream)
        self._handle.call().run(_table.get_info, info)
        self._settle_in(desc, info)

        self._key = choice("ROW", np.int32, *(() if key_words == 1 else (key_words,)))
        self._keys = field(_BATCH, "keys", INPUT, self._key)
        self._value_inputs = tuple(
            Field(f"values[{i}]", i * ffi.sizeof("svx_array"), INPUT, (item,))
            for i, item in enumerate(self._values)
        )

    # ---- Keys ----

    def _look_up(
        self,
        slot: CData,
        keys: Array,
        memory: Memory | None,
        out: Lookup | None,
        values: tuple[Array, ...] | None = None,
    ) -> Lookup:
        call = self._handle.call()
        batch = call.struct(_BATCH)
        count = call.fill(batch, self._keys, keys)
        if out is None:
            memory = memory or memory_like(call)
            out = new_tuple(Lookup, self._allocate(call.shape, (ROW_NUMBER, BOOL), memory))
        call.fill_each(batch, _LOOKUP, out, count)
        if values is None:
            call.run(slot, batch)
        else:
            arrays = call.struct(_VALUES)
            call.fill_each(arrays, self._value_inputs, values, count)
            call.run(slot, batch, arrays)
        if call.must_wait:
            self.flush()
        return out

    def insert(
        self, keys: Array, *values: Array, memory: Memory | None = None, out: Lookup | None = None
    ) -> Lookup:
        """Gives each new key a row, with its values. Of equal new keys, one is flagged."""
        if len(values) != len(self._values):
            raise ArgumentError(
                f"the hash has {len(self._values)} value buffers, but got {len(values)} arrays"
            )
        return self._look_up(_table.insert, keys, memory, out, values)

    def activate(
        self, keys: Array, *, memory: Memory | None = None, out: Lookup | None = None
    ) -> Lookup:
        """As `insert`, with values of zero."""
        return self._look_up(_table.activate, keys, memory, out)

    def find(
        self, keys: Array, *, memory: Memory | None = None, out: Lookup | None = None
    ) -> Lookup:
        """Flags the keys that are present."""
        return self._look_up(_table.find, keys, memory, out)

    def erase(
        self, keys: Array, *, memory: Memory | None = None, out: Lookup | None = None
    ) -> Lookup:
        """Flags one of each set of equal keys that was present, and gives its former row."""
        return self._look_up(_table.erase, keys, memory, out)

    def __contains__(self, key: Array) -> bool:
        return bool(self.find(key, memory="host").flags.item())

    # ---- Rows ----

    def _value(self, buffer: int) -> Choice:
        if not 0 <= buffer < len(self._values):
            raise ArgumentError(f"buffer is {buffer}, but the hash has {len(self._values)}")
        return self._values[buffer]

    def _copy(self, call: Call, slot: CData, *arguments: object) -> None:
        call.run(slot, *arguments)
        if call.must_wait:
            self.flush()

    def _read(
        self, buffer: int, element: Choice, rows: Array, memory: Memory | None, out: Array
    ) -> Array:
        call = self._handle.call()
        given, elements = call.struct(ARRAY), call.struct(ARRAY)
        count = call.fill(given, _ROWS, rows)
        if out is None:
            (out,) = self._allocate(call.shape, [element], memory or memory_like(call))
        call.fill(elements, whole("values", OUTPUT, element), out, count)
        self._copy(call, _table.read_rows, buffer, given, elements)
        return out

    def read(
        self, rows: Array, buffer: int = 0, *, memory: Memory | None = None, out: Array = None
    ) -> Array:
        """The values in some rows. NO_ROW reads as zeros."""
        return self._read(buffer, self._value(buffer), rows, memory, out)

    def read_keys(self, rows: Array, *, memory: Memory | None = None, out: Array = None) -> Array:
        return self._read(constants.KEY_BUFFER, self._key, rows, memory, out)

    def write(self, rows: Array, values: Array, buffer: int = 0) -> None:
        """The rows must differ and be in use. NO_ROW is skipped."""
        call = self._handle.call()
        given, elements = call.struct(ARRAY), call.struct(ARRAY)
        count = call.fill(given, _ROWS, rows)
        call.fill(elements, whole("values", INPUT, self._value(buffer)), values, count)
        self._copy(call, _table.write_rows, buffer, given, elements)

    def _list(self, slot: CData, memory: Memory) -> Array:
        call = self._handle.call()
        return view_of(call.take(slot, MEMORIES[memory], call.struct(_LIST)), _ITEMS, ROW_NUMBER)

    def rows(self, *, memory: Memory = "host") -> Array:
        """The rows in use, ascending."""
        return self._list(_table.list_rows, memory)

    def bucket_sizes(self, *, memory: Memory = "host") -> Array:
        return self._list(_table.list_bucket_sizes, memory)

    def _buffer(self, buffer: int | None) -> Array:
        element = self._key if buffer is None else self._value(buffer)
        owner, call = self._handle.pin(), self._handle.call()
        info = call.struct(_INFO)
        call.run(_table.get_info, info)
        address = address_of(info.keys if buffer is None else info.values[buffer])
        on_device = info.device == constants.DEVICE_CUDA
        return view(owner, address, element, (info.capacity,), on_device, buffer is not None)

    def value_buffer(self, buffer: int = 0) -> Array:
        """A buffer itself, writable, in the device's memory, up to the present capacity.

        It keeps the whole hash in memory, even after `close`.
        """
        return self._buffer(buffer)

    def key_buffer(self) -> Array:
        """Likewise, and read-only."""
        return self._buffer(None)

    # ---- The whole ----

    def clear(self) -> None:
        self._handle.call().run(_table.clear)

    def reserve(self, capacity: int) -> None:
        self._handle.call().run(_table.reserve, whole_number("capacity", capacity or None, 64))

    def flush(self) -> None:
        """Waits for all earlier calls."""
        self._handle.call().run(_table.flush)

    def info(self) -> HashInfo:
        call = self._handle.call()
        info = call.struct(_INFO)
        call.run(_table.get_info, info)
        return HashInfo(
            device_of(info),
            text_of(info.device_name),
            text_of(info.device_note),
            info.threads,
            SIMDS.by_value[info.simd] if info.device == constants.DEVICE_CPU else None,
            *(getattr(info, name) for name in HashInfo._fields[5:]),
        )

    def __len__(self) -> int:
        return self.info().size

    def kernel_view(self, layout_version: int, nbytes: int) -> bytes:
        """An hc_table_view to pass to your own kernels, good until the hash next grows.

        Give the HC_LAYOUT_VERSION and sizeof(hc_table_view) that they were compiled with.
        """
        table = ffi.new("char[]", nbytes)
        self._handle.call().run(_table.get_kernel_view, layout_version, table, nbytes)
        return bytes(ffi.buffer(table))

    def __repr__(self) -> str:
        return f"<{'closed ' * self.closed}HashMap on {self.device}>"
