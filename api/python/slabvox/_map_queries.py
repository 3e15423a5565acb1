"""Rays, point queries and the distance field."""

from collections.abc import Iterable, Sequence

from ._arrays import Memory
from ._channels import ChannelNames
from ._errors import ArgumentError
from ._fields import BOOL, F32, F32X3, F64X3, INPUT, POSE, RGB, U8, Array, field, outputs, whole
from ._inputs import Box, Camera, describe_box, describe_camera, describe_voxel_box
from ._map_base import MapBase
from ._native import Call
from ._options import positive, unsigned
from ._plugin import ARRAY, CData, constants, layout, tables
from ._resource import memory_like
from ._results import Distances, Hits, Samples

# The ABI counts floats from the map's origin. Here every position is in the world, so a map with an
# origin takes and gives only doubles. These pairs are indexed by whether it has one.
_POSITIONS_IN = (F64X3, F32X3), (F64X3,)
_POSITIONS_OUT = (F32X3, F64X3), (F64X3,)

_CAST = layout("svx_cast_desc")
_HITS = [
    outputs(_CAST, depth=[F32], position=choices, normal=[F32X3], color=[RGB])
    for choices in _POSITIONS_OUT
]
_RAYS = layout("svx_rays")
_ORIGINS = [field(_RAYS, "origins", INPUT, *choices) for choices in _POSITIONS_IN]
_DIRECTIONS = field(_RAYS, "directions", INPUT, F32X3)

_SAMPLE = layout("svx_sample_desc")
_SAMPLE_POINTS = [field(_SAMPLE, "points", INPUT, *choices) for choices in _POSITIONS_IN]
_SAMPLES = outputs(
    _SAMPLE, known=[BOOL, U8], distance=[F32], gradient=[F32X3], weight=[F32], color=[RGB]
)

_DISTANCE_DESC = layout("svx_distance_desc")
_DISTANCE_ARRAYS = layout("svx_distance_arrays")
_DISTANCES = outputs(_DISTANCE_ARRAYS, distance=[F32], gradient=[F32X3], state=[U8])
_POINTS = [whole("points", INPUT, *choices) for choices in _POSITIONS_IN]
_SLICE = layout("svx_slice")
_SLICE_POSE = field(_SLICE, "pose", POSE)


def _image_shape(width: int, height: int) -> tuple[int, int]:
    """Checked here too, since the arrays are made before the plugin sees it."""
    most = constants.MAX_IMAGE_SIDE
    if not (0 < width <= most and 0 < height <= most):
        raise ArgumentError(f"the size is {width}x{height}, but each must be from 1 to {most}")
    return height, width


class DistanceField:
    """The Euclidean distance to the nearest surface. The map keeps it, and updates it on demand."""

    def __init__(self, source: MapBase, range: float | None, min_weight: int) -> None:
        self._source = source
        self._range = positive("range", range)
        self._min_weight = unsigned("min_weight", min_weight)

    def _desc(self, call: Call) -> CData:
        desc = call.struct(_DISTANCE_DESC)
        desc.range, desc.min_weight = self._range, self._min_weight
        return desc

    def _read(
        self,
        call: Call,
        slot: CData,
        where: CData,
        shape: tuple[int, ...],
        fields: Iterable[str] | None,
        memory: Memory,
        out: Distances | None,
    ) -> Distances:
        arrays = call.struct(_DISTANCE_ARRAYS)
        if out is None:
            out = self._source._new_outputs(Distances, _DISTANCES, shape, fields, False, memory)
        self._source._fill_outputs(call, arrays, _DISTANCES, out, shape)
        call.read(slot, self._desc(call), where, arrays)
        return out

    def update(self, within: Box = None) -> None:
        """Computes the field ahead of its use, everywhere or within a box."""
        call = self._source._reading()
        call.read(tables.distance.update, self._desc(call), describe_box(call, within))

    def sample(
        self,
        points: Array,
        *,
        fields: Iterable[str] | None = None,
        memory: Memory | None = None,
        out: Distances | None = None,
    ) -> Distances:
        call = self._source._reading()
        given = call.struct(ARRAY)
        call.fill(given, _POINTS[self._source._is_offset], points)
        memory = memory or memory_like(call)
        return self._read(call, tables.distance.sample, given, call.shape, fields, memory, out)

    def read_box(
        self,
        first: Sequence[int],
        size: Sequence[int],
        *,
        fields: Iterable[str] | None = None,
        memory: Memory = "host",
        out: Distances | None = None,
    ) -> Distances:
        """As `Map.read_box`."""
        call = self._source._reading()
        box, shape = describe_voxel_box(call, first, size)
        return self._read(call, tables.distance.read_box, box, shape, fields, memory, out)

    def read_slice(
        self,
        width: int,
        height: int,
        pose: Array,
        low: float,
        high: float,
        *,
        fields: Iterable[str] | None = None,
        memory: Memory = "host",
        out: Distances | None = None,
    ) -> Distances:
        """A floor plan in the plane z = 0 of `pose`, of what lies from `low` to `high` metres."""
        call = self._source._reading()
        plan = call.struct(_SLICE)
        shape = _image_shape(width, height)
        plan.width, plan.height, plan.low, plan.high = width, height, low, high
        call.fill(plan, _SLICE_POSE, pose)
        return self._read(call, tables.distance.read_slice, plan, shape, fields, memory, out)

    def discard(self) -> None:
        """Frees the field's memory."""
        self._source._handle.call().run(tables.distance.discard)


class MapQueries(MapBase):
    def raycast(
        self,
        camera: Camera,
        *,
        min_weight: int = 1,
        fields: Iterable[str] | None = None,
        channels: ChannelNames = False,
        memory: Memory = "host",
        out: Hits | None = None,
    ) -> Hits:
        """Images of the surface. `fields` names those of Hits to make; the default is all."""
        call = self._reading()
        shape = _image_shape(camera.width, camera.height)
        desc, members = call.struct(_CAST), _HITS[self._is_offset]
        desc.min_weight = unsigned("min_weight", min_weight)
        if out is None:
            out = self._new_outputs(Hits, members, shape, fields, channels, memory)
        self._fill_outputs(call, desc, members, out, shape)
        call.read(tables.view.raycast, describe_camera(call, camera), desc)
        return out

    def cast_rays(
        self,
        origins: Array,
        directions: Array,
        *,
        max_range: float | None = None,
        min_weight: int = 1,
        fields: Iterable[str] | None = None,
        channels: ChannelNames = False,
        memory: Memory | None = None,
        out: Hits | None = None,
    ) -> Hits:
        """Where rays first meet the surface from its free side."""
        call = self._reading()
        rays, desc, members = call.struct(_RAYS), call.struct(_CAST), _HITS[self._is_offset]
        count = call.fill(rays, _ORIGINS[self._is_offset], origins)
        call.fill(rays, _DIRECTIONS, directions, count)
        if max_range is not None:
            rays.max_range = positive("max_range", max_range)
        desc.min_weight = unsigned("min_weight", min_weight)
        shape = call.shape
        if out is None:
            memory = memory or memory_like(call)
            out = self._new_outputs(Hits, members, shape, fields, channels, memory)
        self._fill_outputs(call, desc, members, out, shape)
        call.read(tables.view.cast_rays, rays, desc)
        return out

    def sample(
        self,
        points: Array,
        *,
        min_weight: int = 1,
        fields: Iterable[str] | None = None,
        channels: ChannelNames = False,
        memory: Memory | None = None,
        out: Samples | None = None,
    ) -> Samples:
        """The voxels, interpolated at points of shape (..., 3)."""
        call = self._reading()
        desc = call.struct(_SAMPLE)
        desc.min_weight = unsigned("min_weight", min_weight)
        call.fill(desc, _SAMPLE_POINTS[self._is_offset], points)
        shape = call.shape
        if out is None:
            memory = memory or memory_like(call)
            out = self._new_outputs(Samples, _SAMPLES, shape, fields, channels, memory)
        self._fill_outputs(call, desc, _SAMPLES, out, shape)
        call.read(tables.field.sample, desc)
        return out

    def distances(self, range: float | None = None, *, min_weight: int = 1) -> DistanceField:
        """The distance field up to `range` metres; the default is 50 voxels.

        A map keeps one field, so using another range or weight computes it afresh.
        """
        return DistanceField(self, range, min_weight)
