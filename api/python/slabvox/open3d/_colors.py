"""A map's colours as Open3D needs them."""

import numpy as np
from numpy.typing import NDArray

from slabvox import BLOCK_EDGE, Map

_STEPS = np.concatenate([np.eye(3, dtype=np.int32), -np.eye(3, dtype=np.int32)])
_AT_TRUNCATION = 0.9999


def read_colors(source: Map, keys: NDArray[np.int32], reach: float) -> NDArray[np.uint8]:
    """`reach` is the truncation in metres.

    A voxel that far in front of a surface has no colour, which Open3D takes for black. Where the
    surface was seen at a slant, such a voxel borders on it and would darken it. So it gets the
    colour of its neighbour behind the surface.
    """
    own = source.read_blocks(keys, fields=["distance", "color"], channels=False)
    color: NDArray[np.uint8] = own.color
    far = own.distance >= _AT_TRUNCATION * reach

    # The blocks themselves and all beside them, each read once.
    around = np.concatenate([keys, (keys + _STEPS[:, np.newaxis]).reshape(-1, 3)])
    _, first, rows = np.unique(around.view("V12").ravel(), return_index=True, return_inverse=True)
    beside = source.read_blocks(around[first], fields=["distance", "color"], channels=False)
    inside = beside.distance < 0
    own_rows, *step_rows = rows.reshape(-1, len(keys))
    own_inside = inside[own_rows]

    for step, next_rows in zip(_STEPS[:, ::-1], step_rows, strict=True):
        axis, forwards = 1 + int(np.flatnonzero(step)[0]), bool(step.sum() > 0)
        face = (*(slice(None),) * axis, -1 if forwards else 0)
        borders = np.roll(own_inside, -1 if forwards else 1, axis)
        borders[face] = inside.take(0 if forwards else -1, axis)[next_rows]
        block, *voxel = np.unravel_index(np.flatnonzero(far & borders), far.shape)
        neighbour = np.array(voxel) + step[:, np.newaxis]
        leaves = (neighbour // BLOCK_EDGE).any(axis=0)
        row = np.where(leaves, next_rows[block], own_rows[block])
        color[(block, *voxel)] = beside.color[(row, *(neighbour % BLOCK_EDGE))]
    return color
