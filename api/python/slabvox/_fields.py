"""What each array field of the ABI takes, and how other arrays are converted for it."""

import sys
from collections.abc import Iterable
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ._errors import ArgumentError
from ._native import View
from ._plugin import Layout, constants, offset_of
from ._producers import is_on_gpu

# A NumPy array, a DeviceArray, or any other with DLPack or the buffer protocol.
Array: TypeAlias = Any
Extent: TypeAlias = int | tuple[int, ...]  # of its elements: a count, or a shape

INPUT, OUTPUT, IMAGE, POSE, PINHOLE = range(5)  # as the C module numbers them

# By NumPy's letters: what each kind of number may become.
_CONVERSIONS = {"i": "iuf", "u": "iuf", "f": "f", "b": "b"}


class Choice(NamedTuple):
    """One type of element. The C module reads it by position, as it does a Field."""

    kind: int
    item_bytes: int
    components: int
    format: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


def choice(format_name: str, dtype: DTypeLike, *shape: int) -> Choice:
    item = np.dtype(dtype)
    number = getattr(constants, f"FORMAT_{format_name}")
    return Choice(ord(item.kind), item.itemsize, prod(shape), number, item, shape)


BOOL = choice("U8", bool)
U8 = choice("U8", np.uint8)
U16 = choice("U16", np.uint16)
F32 = choice("F32", np.float32)
F32X3 = choice("F32X3", np.float32, 3)
F64X3 = choice("F64X3", np.float64, 3)
KEY = choice("I32X3", np.int32, 3)
RGB = choice("RGB8", np.uint8, 3)
RGBA = choice("RGBA8", np.uint8, 4)
ROW_NUMBER = choice("U32", np.int32)  # signed, so that PyTorch can index with it
U32 = choice("U32", np.uint32)


class Field(NamedTuple):
    name: str
    offset: int
    form: int
    choices: tuple[Choice, ...]  # the first that suits an array's kind is what it is converted to


def field(struct: Layout, member: str, form: int, *choices: Choice, name: str = "") -> Field:
    return Field(name or member, offset_of(struct.name, member), form, choices)


def whole(name: str, form: int, *choices: Choice) -> Field:
    """For an argument that is not part of a struct."""
    return Field(name, 0, form, choices)


def outputs(struct: Layout, **members: Iterable[Choice]) -> tuple[Field, ...]:
    return tuple(field(struct, name, OUTPUT, *choices) for name, choices in members.items())


def _is_tensor(array: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def _type_name(array: Any) -> str:
    return str(getattr(array, "dtype", type(array).__name__)).removeprefix("torch.")


def _expected(wanted: Field) -> str:
    lead = ("height", "width") if wanted.form == IMAGE else ("...",)
    return " or ".join(
        f"{item.dtype} of shape ({', '.join(map(str, lead + item.shape))})"
        for item in wanted.choices
    )


def _refusal(wanted: Field, array: Any) -> str:
    return (
        f"{wanted.name} must be {_expected(wanted)}, not {_type_name(array)}"
        f" of shape {tuple(getattr(array, 'shape', ()))}"
    )


def _has_shape(shape: tuple[int, ...], item: Choice, form: int) -> bool:
    if form == IMAGE:
        return len(shape) >= 2 and prod(shape[2:]) == item.components and len(shape) <= 3
    return any(prod(shape[axis:]) == item.components for axis in range(len(shape) + 1))


def _choose(wanted: Field, array: Any) -> np.dtype[Any]:
    fitting = [item for item in wanted.choices if _has_shape(array.shape, item, wanted.form)]
    if not fitting:
        raise ValueError(_refusal(wanted, array))
    name = _type_name(array)
    if any(item.dtype.name == name for item in fitting):
        return np.dtype(name)
    if wanted.name == "depth" and name.endswith("int8"):
        raise TypeError(f"{_refusal(wanted, array)}; was the image read as 8 bits?")
    kind = "f" if "float" in name else "i" if "int" in name else "b" if name == "bool" else ""
    kind = array.dtype.kind if isinstance(array, np.ndarray) else kind
    for item in fitting:
        if item.dtype.kind in _CONVERSIONS.get(kind, ""):
            return item.dtype
    raise TypeError(_refusal(wanted, array))


def _check_range(wanted: Field, array: Any, target: np.dtype[Any]) -> None:
    if target.kind not in "iu" or _type_name(array) == target.name or 0 in array.shape:
        return
    if _is_tensor(array):  # which has no minimum of unsigned types
        array = array.long()
    low, high, limits = int(array.min()), int(array.max()), np.iinfo(target)
    if low < limits.min or high > limits.max:
        raise ValueError(
            f"{wanted.name} has values from {low} to {high}, but must fit in {target.name}"
        )


def _on_host(array: Any) -> Any:
    if isinstance(array, np.ndarray) or _is_tensor(array):
        return array
    if hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        return np.from_dlpack(array)
    return np.asarray(array)


def numbers(given: Any, name: str) -> np.ndarray[Any, np.dtype[np.float64]]:
    """A few numbers, from wherever they are."""
    if not isinstance(given, np.ndarray) and hasattr(given, "tolist"):
        given = given.tolist()
    elif hasattr(given, "__dlpack__"):
        given = _on_host(given)
    if given is None:
        raise TypeError(f"{name} is missing")
    try:
        return np.array(given, np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an array of numbers, not {given!r:.80}") from None


def pinhole(given: Any) -> tuple[float, ...]:
    """Intrinsics as fx, fy, cx, cy."""
    match given.tolist() if hasattr(given, "tolist") else given:
        case ((fx, 0, cx), (0, fy, cy), (0, 0, 1)) | (float(fx) | int(fx), fy, cx, cy):
            return float(fx), float(fy), float(cx), float(cy)
    matrix = numbers(given, "intrinsics")
    if matrix.shape == (4,):
        return tuple(matrix.tolist())
    if matrix.shape == (3, 3) and not isinstance(given, np.ndarray):
        return pinhole(matrix)
    if matrix.shape in ((3, 4), (4, 4)) and not matrix[:3, 3].any():
        return pinhole(matrix[:3, :3])
    raise ArgumentError(
        "intrinsics must be (fx, fy, cx, cy) or [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], "
        f"not {matrix.tolist()!s:.200}"
    )


def _convert_pose(given: Any, name: str) -> Any:
    pose = numbers(given, name)
    if pose.shape == (3, 4):
        return np.vstack([pose, (0, 0, 0, 1)])
    if pose.shape != (4, 4):
        raise ValueError(f"{name} must have the shape (4, 4) or (3, 4), not {pose.shape}")
    return pose


def convert(given: Any, wanted: Field) -> Any:
    """A copy that the field takes. An array on a GPU is copied there, by its own library."""
    if wanted.form == PINHOLE:
        return pinhole(given)
    if wanted.form == POSE:
        return _convert_pose(given, wanted.name)
    if wanted.form == OUTPUT:
        raise ValueError(
            f"out: {_refusal(wanted, given)}; it must also be writable, with evenly spaced elements"
        )
    if isinstance(given, View):
        raise TypeError(_refusal(wanted, given))
    array = given if is_on_gpu(given) else _on_host(given)
    if tuple(array.shape) == (0,) and wanted.form == INPUT:  # an empty list has no type
        return np.empty((0, *wanted.choices[0].shape), wanted.choices[0].dtype)
    target = _choose(wanted, array)
    _check_range(wanted, array, target)
    if _is_tensor(array):
        return array.detach().to(getattr(sys.modules["torch"], target.name)).contiguous()
    if hasattr(array, "flags"):
        return array.astype(target, order="C")
    return array.astype(target)
