"""Fuses depth frames and LiDAR scans into a live 3D map, on a GPU or the CPU.

scan = slabvox.Scan("data/room")
with scan.fuse(voxel=0.01) as m:
    m.mesh().save("room.ply")
"""

import atexit

import numpy as np

from . import _errors, _fields, _native, _plugin, _producers
from ._abi import VERSION as _VERSION
from ._arrays import DeviceArray
from ._channels import Channel
from ._errors import (
    ArgumentError,
    ClosedError,
    DeviceError,
    DeviceLostError,
    Error,
    FileError,
    FormatError,
    FrameWarning,
    InexactError,
    NoDeviceError,
    OutOfMemoryError,
    ScanError,
)
from ._hash import HashInfo, HashMap, Lookup
from ._inputs import Camera, Cloud, ColorCamera, Frame, Lens
from ._map import Map, Placement
from ._map_blocks import Changes, RawView
from ._map_queries import DistanceField
from ._mesh import Mesh, Piece, Pieces, Points
from ._results import (
    Agreement,
    Distances,
    FrameReport,
    Hits,
    MapInfo,
    PixelCounts,
    Samples,
    Tracking,
    Voxels,
)
from ._scan import FrameFiles, Scan

__version__ = _VERSION

BLOCK_EDGE: int = _plugin.constants.BLOCK_EDGE
NO_LABEL: int = _plugin.constants.NO_LABEL
NO_ROW: int = _plugin.constants.NO_ROW - (1 << 32)  # as an int32
UNKNOWN: int = _plugin.constants.STATE_UNKNOWN
FREE: int = _plugin.constants.STATE_FREE
OCCUPIED: int = _plugin.constants.STATE_OCCUPIED

__all__ = [
    "BLOCK_EDGE",
    "FREE",
    "NO_LABEL",
    "NO_ROW",
    "OCCUPIED",
    "UNKNOWN",
    "Agreement",
    "ArgumentError",
    "Camera",
    "Changes",
    "Channel",
    "ClosedError",
    "Cloud",
    "ColorCamera",
    "DeviceArray",
    "DeviceError",
    "DeviceLostError",
    "DistanceField",
    "Distances",
    "Error",
    "FileError",
    "FormatError",
    "Frame",
    "FrameFiles",
    "FrameReport",
    "FrameWarning",
    "HashInfo",
    "HashMap",
    "Hits",
    "InexactError",
    "Lens",
    "Lookup",
    "Map",
    "MapInfo",
    "Mesh",
    "NoDeviceError",
    "OutOfMemoryError",
    "Piece",
    "Pieces",
    "PixelCounts",
    "Placement",
    "Points",
    "RawView",
    "Samples",
    "Scan",
    "ScanError",
    "Tracking",
    "Voxels",
]

for _name in __all__:  # so that tracebacks show their public names
    if hasattr(_errors, _name):
        getattr(_errors, _name).__module__ = __name__

_native.set_hooks(
    _plugin.layout("svx_error"),
    _errors.fail,
    _fields.convert,
    _producers.producer_of,
    ClosedError,
    np.ndarray,
    DeviceArray,
    _plugin.Addresses(),
)
atexit.register(_native.begin_exit)
