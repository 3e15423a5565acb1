"""What a map and a hash have in common: a device, a stream, memory and an end."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any, Literal, NoReturn, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ._abi import ffi
from ._arrays import Memory
from ._errors import ArgumentError
from ._fields import Array, Choice, choice
from ._native import Call, Handle, view
from ._options import DEVICES, MEMORIES, SIMDS, whole_number
from ._plugin import FORK_IF_IDLE, CData, address_of, constants, core, layout
from ._producers import DEFAULT_STREAM, stream_address

Simd = Literal["best", "baseline", "avx2", "avx512"]
_Resource = TypeVar("_Resource", bound="Resource")

_BUFFER = layout("const svx_buffer *")
_ALIGNMENT = 256  # bytes, as CUDA's own allocations have


def _stream_pointer(stream: Any) -> CData:
    return ffi.cast("void *", stream_address(stream))


def choose_device(
    desc: CData, device: object, stream: Any, threads: int | None, max_simd: Simd
) -> None:
    kind, colon, index = str(device).partition(":")
    if colon and not (kind == "cuda" and index.isdecimal()):
        raise ArgumentError(f'device must be "auto", "cpu", "cuda" or "cuda:N", not {device!r}')
    desc.device = DEVICES[kind]
    desc.cuda_index = int(index or 0)
    desc.threads = whole_number("threads", threads)
    desc.max_simd = SIMDS[max_simd]
    if stream is not None:
        desc.cuda_stream = _stream_pointer(stream)


def handle_for(
    name: str, pointer: CData, destroy: CData, release: CData, fork_rule: int, needs: object = None
) -> Handle:
    """`needs` is kept until it has been destroyed."""
    address, ending, releasing = map(address_of, (pointer, destroy, release))
    return Handle(name, pointer, address, ending, releasing, fork_rule, needs)


def memory_like(call: Call) -> Memory:
    """That of the call's latest array."""
    return "device" if call.on_device else "host"


def device_of(info: CData) -> str:
    return f"cuda:{info.cuda_index}" if info.device == constants.DEVICE_CUDA else "cpu"


class Resource:
    _handle: Handle
    _table: Any  # with allocate, follow_stream and precede_stream
    _device: str
    _stream: int | None

    def _adopt(self, name: str, pointer: CData, destroy: CData, needs: object) -> None:
        self._handle = handle_for(name, pointer, destroy, core.release, FORK_IF_IDLE, needs)

    def _settle_in(self, desc: CData, info: CData) -> None:
        self._device = device_of(info)
        self._stream = None
        if info.device == constants.DEVICE_CUDA:
            self._stream = address_of(info.cuda_stream)
            follows_default = address_of(desc.cuda_stream) <= DEFAULT_STREAM
            slots = map(address_of, (self._table.follow_stream, self._table.precede_stream))
            self._handle.place_on_gpu(info.cuda_index, self._stream, follows_default, *slots)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._device

    @property
    def stream(self) -> int | None:
        """The address of the cudaStream_t in use; None on the CPU."""
        return self._stream

    @property
    def closed(self) -> bool:
        return self._handle.closed

    def close(self) -> None:
        """Frees it, as soon as calls under way have ended. Results stay valid."""
        self._handle.close()

    def __enter__(self: _Resource) -> _Resource:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied")

    def follow_stream(self, stream: Any) -> None:
        """Makes its later work follow the earlier work on a CUDA stream.

        Only kernels of your own need this: arrays that go in or out are ordered without it.
        """
        self._handle.call().run(self._table.follow_stream, _stream_pointer(stream))

    def precede_stream(self, stream: Any) -> None:
        """The reverse: makes later work on a CUDA stream follow its earlier work."""
        self._handle.call().run(self._table.precede_stream, _stream_pointer(stream))

    def empty(self, shape: int | Iterable[int], dtype: DTypeLike, memory: Memory) -> Array:
        """An array with any content: "pinned" for the fastest copies to and from the GPU."""
        lengths = tuple(map(int, shape)) if isinstance(shape, Iterable) else (int(shape),)
        item = np.dtype(dtype)
        if min(lengths, default=0) < 0 or item.kind not in "biuf" or not item.isnative:
            raise ArgumentError(f"there is no array of numbers with shape {lengths} and {item}")
        return self._allocate(lengths, [choice("ROW", item)], memory)[0]

    def _allocate(
        self, shape: tuple[int, ...], elements: Sequence[Choice], memory: Memory
    ) -> list[Array]:
        """An array of each element. Beyond ordinary memory, they share one allocation."""
        if memory == "host":
            return [np.empty(shape + item.shape, item.dtype) for item in elements]
        count = prod(shape)
        offsets = [0]
        for item in elements:
            end = offsets[-1] + count * item.components * item.item_bytes
            offsets.append(-(-end // _ALIGNMENT) * _ALIGNMENT)
        call = self._handle.call()
        buffer = call.struct(_BUFFER)
        owner = call.take(self._table.allocate, MEMORIES[memory], offsets[-1], buffer)
        if memory == "pinned":
            owner.note_pinned()
        start, on_device = address_of(buffer[0].data), memory == "device"
        return [
            view(owner, start + at, item, shape, on_device, True)
            for at, item in zip(offsets, elements, strict=False)
        ]
