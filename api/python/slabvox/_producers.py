"""How to get at the arrays of other libraries, none of which is imported here."""

import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ._native import View

DL_CUDA = 2
DEFAULT_STREAM = 1  # in DLPack's numbering


class Producer(NamedTuple):
    exchange: object  # DLPack's table of C functions, which is used in place of the next two
    export: Callable[[Any], object]  # a capsule, or a tuple like the one below
    current_stream: Callable[[int], int] | None  # of a GPU; None if the library does not tell


# Several times faster than CuPy's __dlpack__, which asks the driver about every pointer.
_CUPY_ATTRIBUTES = attrgetter(
    "data.ptr", "data.device_id", "dtype.kind", "itemsize", "shape", "strides"
)


def _export_to_default_stream(array: Any) -> object:
    stream = DEFAULT_STREAM if array.__dlpack_device__()[0] == DL_CUDA else None
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # before DLPack 1.0
        return array.__dlpack__(stream=stream)


def _refuse_masked(_: Any) -> object:
    raise TypeError("a masked array would lose its mask; pass array.filled(...)")


def producer_of(kind: type) -> Producer | None:
    """None for what has the buffer protocol or is no array. It is asked once for each type."""
    if (masked := sys.modules.get("numpy.ma")) and issubclass(kind, masked.MaskedArray):
        return Producer(None, _refuse_masked, None)
    if issubclass(kind, np.ndarray | View) or not hasattr(kind, "__dlpack__"):
        return None
    exchange = getattr(kind, "__dlpack_c_exchange_api__", None)
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        return Producer(
            exchange,
            torch.utils.dlpack.to_dlpack,
            lambda index: torch.cuda.current_stream(index).cuda_stream,
        )
    if (cupy := sys.modules.get("cupy")) and issubclass(kind, cupy.ndarray):
        current = cupy.cuda.get_current_stream
        return Producer(exchange, _CUPY_ATTRIBUTES, lambda index: current(index).ptr)
    return Producer(exchange, _export_to_default_stream, None)


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == DL_CUDA


def stream_address(stream: Any) -> int:
    """From a stream of PyTorch, CuPy or cuda.core, or a cudaStream_t as an int."""
    if isinstance(stream, int):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for name in ("cuda_stream", "ptr"):
        if hasattr(stream, name):
            return int(getattr(stream, name))
    raise TypeError(f"stream must be a CUDA stream or its address, not {type(stream).__name__}")
