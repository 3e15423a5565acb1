"""A map's blocks and voxels."""

import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ._arrays import Memory
from ._channels import ChannelNames
from ._errors import ClosedError
from ._fields import BOOL, F32, INPUT, KEY, OUTPUT, RGB, U8, U16, U32, Array, choice, outputs, whole
from ._inputs import Box, Camera, describe_box, describe_camera, describe_voxel_box
from ._map_base import MapBase
from ._native import Result, view, view_of
from ._options import MAX_U64, MEMORIES, unsigned
from ._plugin import ARRAY, U64, CData, address_of, constants, core, layout, offset_of, tables
from ._resource import memory_like
from ._results import Triple, Voxels

KEYS = whole("keys", INPUT, KEY)

_BLOCK_SHAPE = (constants.BLOCK_EDGE,) * 3
_BLOCK_LIST = layout("const svx_block_list *")
_LISTED_KEYS = offset_of("svx_block_list", "keys")
_CHANGES = layout("const svx_changes *")
_RAW_VIEW = layout("const svx_raw_view *")
_FOUND = whole("found", OUTPUT, BOOL, U8)
_VOXELS = layout("svx_voxel_arrays")
_VOXELS_OUT = outputs(_VOXELS, distance=[F32], weight=[U16], color=[RGB])
_VOXELS_IN = tuple(member._replace(form=INPUT) for member in _VOXELS_OUT)


class Changes:
    """The keys of the blocks that came, went or changed. Apply `removed` first."""

    def __init__(self, owner: Result, changes: CData) -> None:
        self._owner = owner
        self.revision: int = changes.revision  # `since` for the next call
        self.reset: bool = changes.reset != 0  # drop all that you hold; every block is in `added`

    @cached_property
    def removed(self) -> Array:
        return view_of(self._owner, offset_of("svx_changes", "removed"), KEY)

    @cached_property
    def added(self) -> Array:
        return view_of(self._owner, offset_of("svx_changes", "added"), KEY)

    @cached_property
    def changed(self) -> Array:
        return view_of(self._owner, offset_of("svx_changes", "changed"), KEY)


class RawView:
    """A map's own buffers, in its device's memory, with a row for each block. Use it in `with`.

    The map cannot change until the block has ended and all of these arrays are gone.
    """

    def __init__(self, source: MapBase) -> None:
        self._source = source
        self._owner: Result | None = None

    def __enter__(self) -> "RawView":
        source = self._source
        if source._waiting_changes:
            source._let_changes_go_first()
        call = source._reading()
        given = call.struct(_RAW_VIEW)
        self._owner = call.take(tables.field.acquire_raw, given)
        self._view = given[0]
        views = source._raw_views
        self._mark = weakref.ref(self._owner, views.pop)
        views[self._mark] = threading.get_ident()
        return self

    def __exit__(self, *_: object) -> None:
        self._owner = None
        if (escaped := self._mark()) is not None:
            self._source._raw_views[self._mark] = None
            del escaped

    def _held(self) -> tuple[Result, CData]:
        if self._owner is None:
            raise ClosedError("a raw view is open only within its `with` block")
        return self._owner, self._view

    def _voxels(self, name: str, dtype: type) -> Array:
        owner, raw = self._held()
        array = getattr(raw, name)
        shape = (raw.keys.count, *_BLOCK_SHAPE)
        on_device = array.memory == constants.MEMORY_DEVICE
        return view(owner, address_of(array.data), choice("ROW", dtype), shape, on_device, False)

    @property
    def revision(self) -> int:
        return int(self._held()[1].revision)

    @property
    def origin(self) -> Triple:
        x, y, z = self._held()[1].origin
        return x, y, z

    @property
    def meters_per_unit(self) -> float:
        """A voxel's distance is tsdf / weight * meters_per_unit."""
        return float(self._held()[1].meters_per_unit)

    @property
    def active(self) -> Array:
        """uint32: 1, or 0 for a row that means nothing."""
        return view_of(self._held()[0], offset_of("svx_raw_view", "active"), U32)

    @property
    def keys(self) -> Array:
        return view_of(self._held()[0], offset_of("svx_raw_view", "keys"), KEY)

    @property
    def tsdf(self) -> Array:
        """int32 (rows, 8, 8, 8): the weighted sum of the observed distances."""
        return self._voxels("tsdf", np.int32)

    @property
    def weight(self) -> Array:
        return self._voxels("weight", np.uint16)

    @property
    def color(self) -> Array:
        """uint64: from the low end, 18-bit sums of red, green and blue, and their count."""
        return self._voxels("color", np.uint64) if self._source._has_color else None


class MapBlocks(MapBase):
    def active_blocks(self, within: Box | Camera = None, *, memory: Memory = "host") -> Array:
        """The int32 keys of all blocks, or of those that meet a box or a camera's frustum."""
        call = self._reading()
        if isinstance(within, Camera):
            slot, shape = tables.view.list_blocks, describe_camera(call, within)
        else:
            slot, shape = core.list_blocks, describe_box(call, within)
        owner = call.take(slot, shape, MEMORIES[memory], call.struct(_BLOCK_LIST))
        return view_of(owner, _LISTED_KEYS, KEY)

    def count_blocks(self, within: Box = None) -> int:
        call = self._reading()
        count = call.struct(U64)
        call.read(core.count_blocks, describe_box(call, within), count)
        return int(count[0])

    def has_blocks(self, keys: Array, *, memory: Memory | None = None, out: Array = None) -> Array:
        """For each key, whether that block is active."""
        call = self._reading()
        given, found = call.struct(ARRAY), call.struct(ARRAY)
        count = call.fill(given, KEYS, keys)
        if out is None:
            (out,) = self._allocate(call.shape, [BOOL], memory or memory_like(call))
        call.fill(found, _FOUND, out, count)
        call.read(core.find_blocks, given, found)
        return out

    def read_blocks(
        self,
        keys: Array,
        *,
        fields: Iterable[str] | None = None,
        channels: ChannelNames = True,
        memory: Memory | None = None,
        out: Voxels | None = None,
    ) -> Voxels:
        """8 x 8 x 8 voxels for each key. An absent block reads as never observed."""
        call = self._reading()
        given, voxels = call.struct(ARRAY), call.struct(_VOXELS)
        call.fill(given, KEYS, keys)
        shape = call.shape + _BLOCK_SHAPE
        if out is None:
            memory = memory or memory_like(call)
            out = self._new_outputs(Voxels, _VOXELS_OUT, shape, fields, channels, memory)
        self._fill_outputs(call, voxels, _VOXELS_OUT, out, shape)
        call.read(core.read_blocks, given, voxels)
        return out

    def write_blocks(
        self,
        keys: Array,
        distance: Array,
        weight: Array,
        color: Array = None,
        channels: Mapping[str, Array] | None = None,
    ) -> None:
        """Replaces blocks: the reverse of `read_blocks`. What is left out is emptied."""
        call = self._changing()
        given, voxels = call.struct(ARRAY), call.struct(_VOXELS)
        count = call.fill(given, KEYS, keys) * constants.BLOCK_VOXELS
        call.fill_each(voxels, _VOXELS_IN, (distance, weight, color), count)
        if channels:
            voxels.channels = self._channels.fill(call, channels, INPUT, count)
        call.read(tables.edit.write_blocks, given, voxels)

    def read_box(
        self,
        first: Sequence[int],
        size: Sequence[int],
        *,
        fields: Iterable[str] | None = None,
        channels: ChannelNames = False,
        memory: Memory = "host",
        out: Voxels | None = None,
    ) -> Voxels:
        """A dense copy. `first` and `size` are in voxels along x, y, z; the arrays run z, y, x."""
        call = self._reading()
        box, shape = describe_voxel_box(call, first, size)
        voxels = call.struct(_VOXELS)
        if out is None:
            out = self._new_outputs(Voxels, _VOXELS_OUT, shape, fields, channels, memory)
        self._fill_outputs(call, voxels, _VOXELS_OUT, out, shape)
        call.read(tables.field.read_box, box, voxels)
        return out

    def raw(self) -> RawView:
        """The map's own buffers, without a copy: `with m.raw() as raw:`."""
        return RawView(self)

    def revision(self) -> int:
        """Names the present state of the map. The empty map is 0."""
        call = self._reading()
        revision = call.struct(U64)
        call.read(tables.changes.get_revision, revision)
        return int(revision[0])

    def changes(self, since: int = 0, *, memory: Memory = "host") -> Changes:
        call = self._reading()
        given = call.struct(_CHANGES)
        owner = call.take(
            tables.changes.list, unsigned("since", since, MAX_U64), MEMORIES[memory], given
        )
        return Changes(owner, given[0])
