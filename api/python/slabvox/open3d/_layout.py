"""What loading and saving share: the names in a file, and how its blocks divide into ours."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slabvox import BLOCK_EDGE, Channel

KEYS = "key"
VOXEL_SIZE = "voxel_size"
RESOLUTION = "block_resolution"
ATTRIBUTE_PREFIX = "attr_name_"  # and an attribute's name: holds its number
VALUES_PREFIX = "value_"  # and that number
SETTINGS = "slabvox_settings"  # JSON. Open3D passes over it, and does not save it again

TSDF, WEIGHT, COLOR = OWN_ATTRIBUTES = ("tsdf", "weight", "color")
RESOLUTIONS = (8, 16, 32, 64)

_BATCH_VOXELS = 1 << 18  # few enough for the processor's cache


class ConversionWarning(UserWarning):
    """Something in an Open3D file did not carry over as it was."""


def values_name(number: int) -> str:
    return f"{VALUES_PREFIX}{number:03d}"


def batch_blocks(resolution: int, widest: int) -> int:
    """How many of a file's blocks to convert at once, if a voxel has up to `widest` components."""
    return max(1, _BATCH_VOXELS * 4 // (resolution**3 * max(widest, 4)))


def split_keys(keys: NDArray[Any], resolution: int) -> NDArray[np.int64]:
    """The keys of our blocks within each of a file's, x fastest."""
    parts = resolution // BLOCK_EDGE
    steps = np.indices((parts, parts, parts)).reshape(3, -1)[::-1].T
    within: NDArray[np.int64] = keys.astype(np.int64)[:, np.newaxis] * parts + steps
    return within.reshape(-1, 3)


def split_voxels(voxels: NDArray[Any], resolution: int) -> NDArray[Any]:
    """From (n, r, r, r, components) to our blocks, in the order of `split_keys`."""
    parts, width = resolution // BLOCK_EDGE, voxels.shape[-1]
    nested = voxels.reshape(-1, *(parts, BLOCK_EDGE) * 3, width).transpose(0, 1, 3, 5, 2, 4, 6, 7)
    return np.ascontiguousarray(nested).reshape(-1, *(BLOCK_EDGE,) * 3, width)


def join_voxels(voxels: NDArray[Any], resolution: int, width: int) -> NDArray[Any]:
    """The reverse of `split_voxels`."""
    parts = resolution // BLOCK_EDGE
    nested = voxels.reshape(-1, *(parts,) * 3, *(BLOCK_EDGE,) * 3, width)
    return nested.transpose(0, 1, 4, 2, 5, 3, 6, 7).reshape(-1, *(resolution,) * 3, width)


def encode_settings(settings: dict[str, Any]) -> NDArray[np.uint8]:
    """Those of a map's settings that give the voxels their meaning."""
    record = {name: settings[name] for name in ("voxel", "truncation", "origin")}
    record["channels"] = [[one.name, one.size, one.range] for one in settings["channels"]]
    return np.frombuffer(json.dumps(record).encode(), np.uint8)


def decode_settings(text: NDArray[Any]) -> dict[str, Any]:
    record = json.loads(text.tobytes())
    return {
        "voxel": float(record["voxel"]),
        "truncation": float(record["truncation"]),
        "origin": tuple(map(float, record["origin"])),
        "channels": [
            Channel.vector(name, tuple(span), size=size) if span else Channel.label(name)
            for name, size, span in record["channels"]
        ],
    }
