"""What a grid's values suggest of the truncation, which Open3D does not save."""

import os

import numpy as np

from slabvox.open3d import _layout as layout
from slabvox.open3d._grid import Grid, open_grid

_MIN_SAMPLES, _ENOUGH_SAMPLES = 100, 5000
_MAX_BATCHES = 16
_NEAR_SURFACE = 0.25  # of the truncation
_CUT_OFF = 0.99  # likewise
_HEAD_ON_PERCENTILE = 25  # of the slopes: above those that noise has flattened


def estimate_truncation(path: str | os.PathLike[str]) -> float | None:
    """The truncation in voxels that a file records, or else that its values suggest.

    The suggestion is good to about a fifth for a room. It can be half the truth for a small object
    or where all was seen at a slant. None if the grid has too little surface to tell.
    """
    with open_grid(path) as grid:
        return grid.settings.get("truncation") or truncation_from_slopes(grid)


def truncation_from_slopes(grid: Grid) -> float | None:
    """Before a surface that was seen head on, the tsdf rises by 1 / truncation a voxel."""
    slopes = np.empty(0)
    batches = grid.batches([layout.TSDF, layout.WEIGHT])
    for _, (_, tsdf, weight) in zip(range(_MAX_BATCHES), batches, strict=False):
        field = np.where((weight > 0) & (np.abs(tsdf) < _CUT_OFF), tsdf, np.nan)[..., 0]
        inner = (slice(None), *(slice(1, -1),) * 3)
        squares = sum(np.gradient(field, axis=axis)[inner] ** 2 for axis in (1, 2, 3))
        near = np.sqrt(squares)[np.abs(field[inner]) < _NEAR_SURFACE]
        slopes = np.append(slopes, near[near > 0])
        if len(slopes) >= _ENOUGH_SAMPLES:
            break
    if len(slopes) < _MIN_SAMPLES:
        return None
    return 1 / float(np.percentile(slopes, _HEAD_ON_PERCENTILE))
