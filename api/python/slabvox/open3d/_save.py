"""From a map to a `VoxelBlockGrid` file."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from slabvox import BLOCK_EDGE, ArgumentError, Error, Map
from slabvox.open3d import _layout as layout
from slabvox.open3d._archive import replacing
from slabvox.open3d._colors import read_colors

_DEVICE = "CPU:0"  # Open3D loads a grid onto the device that an array is named after


def save(
    source: Map,
    path: str | os.PathLike[str],
    *,
    block_resolution: int = BLOCK_EDGE,
    dtype: DTypeLike = np.float32,
    relative: bool = False,
) -> None:
    """Writes a file for Open3D's `VoxelBlockGrid.load`, whole or not at all.

    `dtype` is that of weight and colour: float32 or uint16. Channels become further attributes.
    Open3D has no origin, so a map with one needs `relative`, and positions then count from it.
    """
    if not isinstance(source, Map):
        raise TypeError(f"save takes a Map and then a path, not a {type(source).__name__} first")
    settings, dtype = source.settings(), np.dtype(dtype)
    _check(source, block_resolution, dtype, relative)
    attributes: dict[str, tuple[DTypeLike, int]] = {
        layout.TSDF: (np.float32, 1),
        layout.WEIGHT: (dtype, 1),
    }
    if settings["color"]:
        attributes[layout.COLOR] = (dtype, 3)
    for channel in source.channels:
        attributes[channel.name] = (np.float32 if channel.range else np.uint16, channel.size)

    revision = source.revision()
    keys = _keys(source, block_resolution)
    with replacing(Path(path)) as file:
        file.write(layout.VOXEL_SIZE, np.array([source.voxel], np.float32))
        file.write(layout.RESOLUTION, np.array([block_resolution], np.int64))
        file.write(_DEVICE, np.zeros((), np.uint8))
        file.write(layout.SETTINGS, layout.encode_settings(settings))
        file.write(layout.KEYS, keys)
        for number, (name, (element, width)) in enumerate(attributes.items()):
            file.write(layout.ATTRIBUTE_PREFIX + name, np.array([number], np.int32))
            file.write_batches(
                layout.values_name(number),
                (len(keys), *(block_resolution,) * 3, width),
                element,
                _batches(source, keys, name, block_resolution, width),
            )
        if source.revision() != revision:
            raise Error(f"{path} was not written, since the map changed meanwhile")


def _check(source: Map, resolution: int, dtype: np.dtype[Any], relative: bool) -> None:
    if not isinstance(resolution, int) or resolution not in layout.RESOLUTIONS:
        raise ArgumentError(f"block_resolution must be in {layout.RESOLUTIONS}, not {resolution!r}")
    if dtype not in (np.float32, np.uint16):
        raise ArgumentError(f"Open3D takes weight and colour as float32 or uint16, not {dtype}")
    if any(source.origin) and not relative:
        raise ArgumentError(
            f"the map's origin is {source.origin}, and Open3D's grids have none. Pass "
            "relative=True, and add the origin to the positions that Open3D gives"
        )
    for channel in source.channels:
        if channel.name in layout.OWN_ATTRIBUTES:
            raise ArgumentError(f"Open3D would take the channel '{channel.name}' for its own")


def _keys(source: Map, resolution: int) -> NDArray[np.int32]:
    keys: NDArray[np.int32] = source.active_blocks()
    if not len(keys):
        return np.zeros((1, 3), np.int32)  # Open3D loads no grid without a block
    return (
        keys if resolution == BLOCK_EDGE else np.unique(keys // (resolution // BLOCK_EDGE), axis=0)
    )


def _batches(
    source: Map, keys: NDArray[np.int32], name: str, resolution: int, width: int
) -> Iterator[NDArray[Any]]:
    rows = layout.batch_blocks(resolution, width)
    reach = source.settings()["truncation"] * source.voxel
    for first in range(0, len(keys), rows):
        ours = layout.split_keys(keys[first : first + rows], resolution).astype(np.int32)
        yield layout.join_voxels(_read(source, ours, name, reach), resolution, width)


def _read(source: Map, keys: NDArray[np.int32], name: str, reach: float) -> Any:
    if name == layout.COLOR:
        return read_colors(source, keys, reach)
    if name == layout.WEIGHT:
        return source.read_blocks(keys, fields=["weight"], channels=False).weight
    if name == layout.TSDF:
        distance = source.read_blocks(keys, fields=["distance"], channels=False).distance
        return (distance / np.float32(reach)).clip(-1, 1)
    return source.read_blocks(keys, fields=[], channels=name).channels[name]
