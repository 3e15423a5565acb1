"""An open `VoxelBlockGrid` file, whose arrays are known to fit each other."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slabvox import FormatError
from slabvox.open3d import _layout as layout
from slabvox.open3d._archive import Reader, StoredArray

_MAX_SETTINGS_BYTES = 65536


class Grid:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.path = reader.path
        resolution = self._number(layout.RESOLUTION)
        if resolution not in layout.RESOLUTIONS:
            raise self.fault(f"its block_resolution is {resolution}, not in {layout.RESOLUTIONS}")
        self.resolution = int(resolution)
        self.keys = reader.array(layout.KEYS)
        if self.keys.shape[1:] != (3,) or self.keys.dtype.kind != "i":
            raise self.fault(f"its keys are {self.keys.dtype} {self.keys.shape}, not int (n, 3)")
        self.attributes = {
            name.removeprefix(layout.ATTRIBUTE_PREFIX): self._values(name)
            for name in reader.names
            if name.startswith(layout.ATTRIBUTE_PREFIX)
        }
        self.require(layout.TSDF, 1)
        self.require(layout.WEIGHT, 1)
        if self.attributes[layout.TSDF].dtype.kind != "f":
            raise self.fault("its tsdf holds integers, whose scale is unknown")
        named = {values.member for values in self.attributes.values()}
        if len(named) != sum(name.startswith(layout.VALUES_PREFIX) for name in reader.names):
            raise self.fault("it has values that belong to no attribute")
        self.is_from_slabvox = layout.SETTINGS in reader.names
        self.settings = self._settings()

    def fault(self, cause: str) -> FormatError:
        return FormatError(f"{self.path}: {cause}")

    def width(self, name: str) -> int:
        """An attribute's components."""
        return math.prod(self.attributes[name].shape[4:])

    def require(self, name: str, width: int) -> None:
        if name not in self.attributes:
            raise self.fault(f"it has no attribute '{name}', only {sorted(self.attributes)}")
        if self.width(name) != width:
            raise self.fault(f"its '{name}' has {self.width(name)} components, not {width}")

    def batches(self, names: Sequence[str]) -> Iterator[tuple[NDArray[Any], ...]]:
        """A few blocks at a time: the keys, then each attribute as (n, r, r, r, components)."""
        widths = [self.width(name) for name in names]
        rows = layout.batch_blocks(self.resolution, max(widths))
        streams = [self.attributes[name].batches(rows) for name in names]
        for keys, *values in zip(self.keys.batches(rows), *streams, strict=True):
            yield keys, *(one.reshape(*one.shape[:4], -1) for one in values)

    def _number(self, name: str) -> Any:
        return self._reader.small_array(name, 1).flat[0]

    def _values(self, number_name: str) -> StoredArray:
        number = self._number(number_name)
        if not isinstance(number, np.integer):
            raise self.fault(f"its '{number_name}' is no integer")
        values = self._reader.array(layout.values_name(int(number)))
        expected = (self.keys.shape[0], *(self.resolution,) * 3)
        if values.shape[:4] != expected:
            raise self.fault(f"its {values.member} has the shape {values.shape}, not {expected}")
        return values

    def _settings(self) -> dict[str, Any]:
        """Arguments for `Map`, as far as the file tells."""
        # The shortest decimal of the float32 is what its user wrote: 0.01, not 0.0099999998.
        voxel = float(str(self._number(layout.VOXEL_SIZE) + np.float32(0)))
        if not 0 < voxel < math.inf:
            raise self.fault(f"its voxel_size is {voxel}")
        if not self.is_from_slabvox:
            return {"voxel": voxel}
        text = self._reader.small_array(layout.SETTINGS, _MAX_SETTINGS_BYTES)
        try:
            settings = layout.decode_settings(text)
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            raise self.fault(f"its '{layout.SETTINGS}' is damaged: {error!r}") from error
        if not math.isclose(settings["voxel"], voxel, rel_tol=1e-6):
            raise self.fault(f"its voxel_size and its '{layout.SETTINGS}' disagree")
        return settings


@contextmanager
def open_grid(path: str | os.PathLike[str]) -> Iterator[Grid]:
    with closing(Reader(Path(path))) as reader:
        yield Grid(reader)
