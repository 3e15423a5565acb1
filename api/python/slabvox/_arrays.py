"""Arrays in GPU memory of the plugin's, which they keep alive."""

from typing import Any, Literal, NoReturn, TypeAlias

from ._native import View
from ._producers import DEFAULT_STREAM, DL_CUDA

Memory: TypeAlias = Literal["host", "pinned", "device"]


class DeviceArray(View):
    """An array in GPU memory. `torch.from_dlpack` and `cupy.from_dlpack` view it without a copy."""

    __slots__ = ()

    def __dlpack_device__(self) -> tuple[int, int]:
        return DL_CUDA, self._cuda_index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a DeviceArray cannot copy itself; view it, and copy the view")
        consumer = DEFAULT_STREAM if stream is None else None if stream == -1 else stream
        return self._lend(consumer, max_version is not None and max_version[0] >= 1)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            'the array is in GPU memory; ask the call that made it for memory="host", or copy it '
            "with torch.from_dlpack(array).cpu() or cupy.from_dlpack(array).get()"
        )

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the array has no axes")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, cuda:{self._cuda_index})"
