"""Making, describing, saving and loading a map."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from ._channels import Channel, ChannelSet, describe_channel, read_channel
from ._errors import ArgumentError
from ._fields import Array
from ._inputs import triple
from ._map_blocks import MapBlocks
from ._map_edits import MapEdits
from ._map_frames import MapFrames
from ._map_queries import MapQueries
from ._mesh import MapMeshes
from ._native import Call, call_without_handle
from ._options import SIMDS, positive, whole_number
from ._plugin import U64, CData, PathLike, constants, core, layout, path_bytes, tables, text_of
from ._resource import Simd, choose_device, device_of
from ._results import MapInfo, Triple, read_pixels

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DESC = layout("svx_map_desc")
_INFO = layout("svx_map_info")
_MAP = layout("svx_map *")

_OTHER_WRITERS = {".ply": "mesh().save", ".glb": "mesh().save", ".npz": "slabvox.open3d.save"}


class Placement(TypedDict, total=False):
    """Where a map lives, which does not affect what it holds. See svx_map_desc in slabvox.h."""

    device: Any  # "auto", "cpu", "cuda" or "cuda:N"
    stream: Any  # a CUDA stream to work on; default: the map's own
    threads: int | None
    max_simd: Simd
    paging: bool  # False refuses frames once the budget is spent
    initial_blocks: int | None
    max_blocks: int | None
    budget_bytes: int | None
    max_host_bytes: int | None
    batch_frames: int | None


def _place(desc: CData, placement: Placement) -> None:
    if unknown := placement.keys() - Placement.__optional_keys__:
        raise TypeError(f"Map got an unexpected keyword argument {min(unknown)!r}")
    choose_device(
        desc,
        placement.get("device", "auto"),
        placement.get("stream"),
        placement.get("threads"),
        placement.get("max_simd", "best"),
    )
    if not placement.get("paging", True):
        desc.flags |= constants.MAP_NO_PAGING
    given: dict[str, Any] = dict(placement)
    for name in ("initial_blocks", "max_blocks", "budget_bytes", "max_host_bytes"):
        setattr(desc, name, whole_number(name, given.get(name), 64))
    desc.batch_frames = whole_number("batch_frames", placement.get("batch_frames"))


def _read_info(info: CData) -> MapInfo:
    channels = tuple(read_channel(info.channels[i]) for i in range(info.channel_count))
    special = {
        "origin": tuple(info.origin),
        "color": not info.flags & constants.MAP_NO_COLOR,
        "carve": bool(info.flags & constants.MAP_CARVE),
        "free_space": bool(info.flags & constants.MAP_FREE_SPACE),
        "paging": not info.flags & constants.MAP_NO_PAGING,
        "max_weight": info.max_weight or None,
        "channels": channels,
        "device": device_of(info),
        "device_name": text_of(info.device_name),
        "device_note": text_of(info.device_note),
        "simd": SIMDS.by_value[info.simd] if info.device == constants.DEVICE_CPU else None,
        "bounds": (tuple(info.bounds.min), tuple(info.bounds.max)),
        "geometry_exact": bool(info.geometry_exact),
        "color_exact": bool(info.color_exact),
        "channel_exact": {it.name: bool(info.channel_exact[i]) for i, it in enumerate(channels)},
        "file_format": info.file_format or None,
        "pixels": read_pixels(info.pixels),
    }
    return MapInfo._make(
        special[name] if name in special else getattr(info, name) for name in MapInfo._fields
    )


class Map(MapFrames, MapBlocks, MapMeshes, MapQueries, MapEdits):
    """Sparse blocks of voxels that depth frames and point clouds are fused into.

    Lengths are in metres, and positions in the world of the poses. Any thread may call any method.
    """

    def __init__(
        self,
        voxel: float = 0.01,
        *,
        truncation: float | None = None,
        color: bool = True,
        carve: bool = False,
        free_space: bool = False,
        max_weight: int | None = None,
        origin: Sequence[float] | Array = (0, 0, 0),
        channels: Iterable[Channel] = (),
        **placement: Unpack[Placement],
    ) -> None:
        """An empty map.

        voxel: its size in metres.
        truncation: in voxels; the default is 4.
        color: False keeps geometry only, in less than half the memory.
        carve: frames wear away the surfaces that they see through.
        free_space: record the air that frames see through, for `distances`.
        max_weight: a cap, so that voxels follow a change.
        origin: where voxel (0, 0, 0) lies. Put it near survey coordinates.
        placement: `device` and the rest of Placement.
        """
        call = call_without_handle()
        desc = call.struct(_DESC)
        desc.voxel_size = positive("voxel", voxel)
        desc.truncation = positive("truncation", truncation)
        desc.flags = (
            (0 if color else constants.MAP_NO_COLOR)
            | (constants.MAP_CARVE if carve else 0)
            | (constants.MAP_FREE_SPACE if free_space else 0)
        )
        desc.max_weight = whole_number("max_weight", max_weight)
        desc.origin = triple(origin, "origin")
        for index, channel in enumerate(channels):
            if index == constants.MAX_CHANNELS:
                raise ArgumentError(f"a map has at most {index} channels")
            describe_channel(channel, desc.channels[index])
            desc.channel_count = index + 1
        self._open(call, desc, placement, core.create_map)

    @classmethod
    def load(cls, path: PathLike, **placement: Unpack[Placement]) -> Map:
        """The settings and voxels of an .svx file."""
        call = call_without_handle()
        self = cls.__new__(cls)
        self._open(call, call.struct(_DESC), placement, tables.store.load, path_bytes(path))
        return self

    def _open(
        self, call: Call, desc: CData, placement: Placement, slot: CData, *arguments: object
    ) -> None:
        super().__init__()
        _place(desc, placement)
        made = call.struct(_MAP)
        call.run(slot, *arguments, desc, made)
        self._adopt("map", made[0], core.destroy_map, (placement.get("stream"), self._lent))
        info = call.struct(_INFO)
        self._handle.call().run(core.get_info, info)
        self._settle_in(desc, info)
        known = _read_info(info)
        self._voxel, self._origin, self._has_color = known.voxel_size, known.origin, known.color
        self._is_offset = any(known.origin)
        self._channels = ChannelSet(known.channels)

    def save(self, path: PathLike) -> None:
        """Writes an .svx file, whole or not at all."""
        name = os.fsdecode(path)
        if writer := _OTHER_WRITERS.get(Path(name).suffix.lower()):
            raise ArgumentError(f"save writes an .svx file; for {name}, use {writer}")
        self._reading().run(tables.store.save, path_bytes(path))

    @property
    def voxel(self) -> float:
        return self._voxel

    @property
    def origin(self) -> Triple:
        return self._origin

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self._channels.channels

    def info(self) -> MapInfo:
        call = self._handle.call()
        info = call.struct(_INFO)
        call.run(core.get_info, info)
        return _read_info(info)

    def settings(self) -> dict[str, Any]:
        """The arguments for an empty map like this one."""
        info = self.info()
        names = "truncation", "color", "carve", "free_space", "max_weight", "origin", "channels"
        return {"voxel": info.voxel_size} | {name: getattr(info, name) for name in names}

    def digest(self) -> int:
        """A checksum of all that the map holds, the same on every device."""
        call = self._reading()
        digest = call.struct(U64)
        call.run(core.get_digest, digest)
        return int(digest[0])

    def __repr__(self) -> str:
        return f"<{'closed ' * self.closed}Map of {self.voxel:g} m voxels on {self.device}>"
