"""From a `VoxelBlockGrid` file to a map."""

import math
import os
import warnings
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slabvox import NO_LABEL, ArgumentError, Channel, Map
from slabvox.open3d import _layout as layout
from slabvox.open3d._grid import Grid, open_grid
from slabvox.open3d._truncation import truncation_from_slopes

_MAX_WEIGHT = 65535
_FULL_COLOR = 255
_SLACK = 1.01  # running means of floats drift a little past their range
_PLAUSIBLE_RATIO = 1.5  # between the truncation that is given and the one that the values suggest


def load(
    path: str | os.PathLike[str],
    *,
    truncation: float | None = None,
    weight_scale: float = 1,
    full_color: float | None = None,
    **map_options: Any,
) -> Map:
    """Makes a map of a file that Open3D's `VoxelBlockGrid.save`, or `save`, has written.

    `truncation` is the `trunc_voxel_multiplier` that the grid was fused with, and is required
    unless `save` wrote the file. Weights are multiplied by `weight_scale` and rounded. `full_color`
    is the value of white: by default 255, or 1 if no colour is above that.

    The other options are those of `Map`. Each of `channels` is filled from the attribute of its
    name.
    """
    for name, factor in (("weight_scale", weight_scale), ("full_color", full_color)):
        if factor is not None and not 0 < factor < math.inf:
            raise ArgumentError(f"{name} must be above zero, not {factor}")
    if "voxel" in map_options:
        raise ArgumentError("the voxel size is the file's. For another, merge into a new Map")

    with open_grid(path) as grid, ExitStack() as on_failure:
        conversion = _Conversion(grid, weight_scale)
        settings = {**grid.settings, "color": layout.COLOR in grid.attributes, **map_options}
        settings["truncation"] = conversion.choose_truncation(truncation)
        result = on_failure.enter_context(Map(**settings))
        conversion.fill(result, full_color, all_wanted="channels" not in map_options)
        for note in conversion.notes:
            warnings.warn(f"{grid.path}: {note}", layout.ConversionWarning, stacklevel=2)
        on_failure.pop_all()
        return result


class _Conversion:
    def __init__(self, grid: Grid, weight_scale: float) -> None:
        self._grid = grid
        self._weight_scale = weight_scale
        self.notes: dict[str, None] = {}  # a set that keeps its order

    def choose_truncation(self, given: float | None) -> float:
        grid = self._grid
        if recorded := grid.settings.get("truncation"):
            if given not in (None, recorded):
                raise ArgumentError(f"{grid.path} has a truncation of {recorded:g}, not {given}")
            return float(recorded)
        estimate = truncation_from_slopes(grid)
        if not given:
            hint = f" The values suggest about {estimate:.1f}." if estimate else ""
            raise ArgumentError(
                f"{grid.path} does not record its truncation. Pass truncation=, the "
                f"trunc_voxel_multiplier that it was fused with; Open3D's default is 8.{hint}"
            )
        if estimate and not 1 / _PLAUSIBLE_RATIO < estimate / given < _PLAUSIBLE_RATIO:
            self._note(
                f"the values suggest a truncation of about {estimate:.1f} voxels. If {given:g} is "
                "not the trunc_voxel_multiplier that it was fused with, distances are wrong"
            )
        return given

    def fill(self, target: Map, full_color: float | None, *, all_wanted: bool) -> None:
        grid, settings = self._grid, target.settings()
        names = [layout.TSDF, layout.WEIGHT]
        if settings["color"] and layout.COLOR in grid.attributes:
            grid.require(layout.COLOR, 3)
            if full_color := full_color or self._find_full_color():
                names.append(layout.COLOR)
        for channel in target.channels:
            grid.require(channel.name, channel.size)
            names.append(channel.name)
        if all_wanted and (rest := sorted({*grid.attributes} - {*names, layout.COLOR})):
            self._note(f"{rest} left out. Pass channels= with a Channel for each that you want")

        reach = np.float32(settings["truncation"] * target.voxel)
        for keys, *values in grid.batches(names):
            given = dict(zip(names, values, strict=True))
            weight = self._weights(given[layout.WEIGHT])
            seen = weight > 0
            distance = self._split(self._distances(given[layout.TSDF], seen) * reach)
            color = None
            if full_color and layout.COLOR in given:
                color = self._split(self._colors(given[layout.COLOR], seen, full_color))
            channels = {
                one.name: self._split(self._channel(one, given[one.name], seen))
                for one in target.channels
            }
            keys = self._keys(keys, target)
            try:
                target.write_blocks(keys, distance, self._split(weight), color, channels)
            except ArgumentError as error:
                raise grid.fault(str(error)) from error

    def _note(self, text: str) -> None:
        self.notes[text] = None

    def _split(self, voxels: NDArray[Any]) -> NDArray[Any]:
        ours = layout.split_voxels(voxels, self._grid.resolution)
        return ours[..., 0] if ours.shape[-1] == 1 else ours

    def _keys(self, keys: NDArray[Any], target: Map) -> NDArray[np.int32]:
        # Clipped keys stay beyond a map's range, and are refused there.
        far = np.iinfo(np.int32).max // self._grid.resolution
        ours = layout.split_keys(keys.astype(np.int64).clip(-far, far), self._grid.resolution)
        narrow = ours.astype(np.int32)
        if np.any(target.has_blocks(narrow)):
            raise self._grid.fault("it has a key twice")
        return narrow

    def _distances(self, tsdf: NDArray[Any], seen: NDArray[np.bool_]) -> NDArray[np.float32]:
        """In truncations."""
        if not np.abs(tsdf).max() <= _SLACK:
            tsdf = np.where(seen, tsdf, 0)
            if not (farthest := np.abs(tsdf).max()) <= _SLACK:
                raise self._grid.fault(f"its tsdf reaches {farthest:g}, outside -1 to 1")
        return tsdf.astype(np.float32, copy=False)

    def _weights(self, given: NDArray[Any]) -> NDArray[np.uint16]:
        if given.dtype == np.uint16 and self._weight_scale == 1:
            return given
        if not (least := given.min()) >= 0:
            raise self._grid.fault(f"it has a weight of {least:g}")
        scaled = given.astype(np.float32, copy=False) * np.float32(self._weight_scale)
        if scaled.max() > _MAX_WEIGHT:
            self._note(f"weights were cut off at {_MAX_WEIGHT}. A weight_scale below 1 keeps them")
            scaled = np.minimum(scaled, _MAX_WEIGHT)
        whole: NDArray[np.uint16] = scaled.astype(np.uint16)
        if np.array_equal(whole, scaled):
            return whole
        if self._weight_scale == 1:
            self._note("weights were rounded, to at least 1. A weight_scale above 1 loses less")
        whole[...] = np.maximum(np.rint(scaled), given > 0)
        return whole

    def _find_full_color(self) -> float | None:
        """None if the grid was fused without colour, which leaves the attribute zero."""
        if self._grid.is_from_slabvox:
            return _FULL_COLOR
        brightest = 0.0
        for _, color, weight in self._grid.batches([layout.COLOR, layout.WEIGHT]):
            brightest = max(brightest, np.max(color, where=weight > 0, initial=0))
            if brightest > _SLACK or (brightest and color.dtype.kind != "f"):
                return _FULL_COLOR
        return 1 if brightest else None

    def _colors(
        self, given: NDArray[Any], seen: NDArray[np.bool_], full: float
    ) -> NDArray[np.uint8]:
        if not (given.min() >= 0 and given.max() <= full * _SLACK):
            given = np.where(seen, given, 0)
            if not (given.min() >= 0 and given.max() <= full * _SLACK):
                raise self._grid.fault(
                    f"it has colours from {given.min():g} to {given.max():g}, outside 0 to "
                    f"{full:g}. Pass full_color=, the value of white, or color=False"
                )
        if given.dtype.kind == "f" or full != _FULL_COLOR:
            given = given * np.float32(_FULL_COLOR / full) + np.float32(0.5)
        color: NDArray[np.uint8] = np.minimum(given, _FULL_COLOR).astype(np.uint8)
        if not self._grid.is_from_slabvox:
            # Zero is black to Open3D, and no colour to a map.
            color[..., 2] |= (color[..., 0] | color[..., 1] | color[..., 2]) == 0
        return color

    def _channel(
        self, channel: Channel, given: NDArray[Any], seen: NDArray[np.bool_]
    ) -> NDArray[Any]:
        if channel.range:
            vectors = np.where(seen, given.astype(np.float32), np.float32(np.nan))
            low, high = channel.range
            margin = (high - low) / 65534  # one of the channel's steps
            if np.any((vectors < low - margin) | (vectors > high + margin)):
                self._note(f"'{channel.name}' was cut off at its range of {low:g} to {high:g}")
            return vectors
        labels = np.where(seen, given.astype(np.float64), NO_LABEL)
        if not np.array_equal(labels, np.rint(labels).clip(0, NO_LABEL)):
            raise self._grid.fault(f"its '{channel.name}' is not all labels from 0 to {NO_LABEL}")
        return labels.astype(np.uint16)
