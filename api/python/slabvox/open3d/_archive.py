"""The arrays of an `.npz` file, read and written a few rows at a time. Nothing is unpickled."""

import math
import os
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from slabvox import FileError, FormatError

_SUFFIX = ".npy"

# What zipfile and NumPy raise for bytes that they cannot make sense of.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise FormatError(f"{path} is damaged, or no .npz file of numbers: {error}") from error


def _require_regular(path: Path) -> None:
    if not stat.S_ISREG(path.stat().st_mode):
        raise OSError("it is not a regular file")


@dataclass(frozen=True)
class StoredArray:
    """An array whose header has been read and checked."""

    path: Path
    archive: zipfile.ZipFile
    member: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    header_bytes: int

    def batches(self, rows: int) -> Iterator[NDArray[Any]]:
        """The checksum is tested with the last."""
        with _reading(self.path), self.archive.open(self.member) as stream:
            stream.read(self.header_bytes)
            for first in range(0, self.shape[0], rows):
                shape = (min(rows, self.shape[0] - first), *self.shape[1:])
                data = stream.read(math.prod(shape) * self.dtype.itemsize)
                yield np.frombuffer(data, self.dtype).reshape(shape)


class Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _reading(path):
            _require_regular(path)
            self._archive = zipfile.ZipFile(path)
            for member in self._archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError(f"'{member.filename}' has an unusual compression")
                # No checksum covers the list of members. A comment there would hide later ones,
                # and opening a member compares the two copies of its name.
                if member.comment:
                    raise ValueError(f"'{member.filename}' has a comment")
                self._archive.open(member).close()
        self.names = [name.removesuffix(_SUFFIX) for name in self._archive.namelist()]

    def close(self) -> None:
        self._archive.close()

    def array(self, name: str) -> StoredArray:
        member = name + _SUFFIX
        if member not in self._archive.namelist():
            raise FormatError(f"{self.path} is no VoxelBlockGrid: it has no array '{name}'")
        with _reading(self.path), self._archive.open(member) as stream:
            if npy.read_magic(stream) != (1, 0):
                raise ValueError(f"'{name}' is not in version 1.0 of NumPy's format")
            shape, column_major, dtype = npy.read_array_header_1_0(stream)
            if dtype.kind not in "buif":
                raise ValueError(f"'{name}' has the type {dtype}")
            if column_major:
                raise ValueError(f"'{name}' is in Fortran order")
            data_bytes = self._archive.getinfo(member).file_size - stream.tell()
            if min(shape, default=0) < 0 or data_bytes != math.prod(shape) * dtype.itemsize:
                raise ValueError(f"'{name}' has {data_bytes} bytes for the shape {shape}")
            return StoredArray(
                self.path, self._archive, member, shape or (1,), dtype, stream.tell()
            )

    def small_array(self, name: str, most: int) -> NDArray[Any]:
        array = self.array(name)
        if not 1 <= (size := math.prod(array.shape)) <= most:
            raise FormatError(f"{self.path} is no VoxelBlockGrid: '{name}' has {size} elements")
        (whole,) = array.batches(most)
        return whole


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def write_batches(
        self, name: str, shape: tuple[int, ...], dtype: DTypeLike, batches: Iterable[NDArray[Any]]
    ) -> None:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        with self._archive.open(name + _SUFFIX, "w", force_zip64=True) as stream:
            npy.write_array_header_1_0(stream, header)
            for batch in batches:
                stream.write(np.ascontiguousarray(batch, dtype).data.cast("B"))

    def write(self, name: str, array: NDArray[Any]) -> None:
        self.write_batches(name, array.shape, array.dtype, [array])


@contextmanager
def replacing(path: Path) -> Iterator[Writer]:
    """The file takes the name once it is whole and on the disk. A link to it stays one."""
    try:
        target = Path(os.path.realpath(path))
        if replaces := target.exists():
            _require_regular(target)
        # Within a folder of its own, the new file gets the usual permissions and stays private.
        with tempfile.TemporaryDirectory(prefix=".slabvox-", dir=target.parent) as folder:
            draft = Path(folder) / "grid"
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    yield Writer(archive)
                if replaces:
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error
