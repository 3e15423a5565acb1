"""What the calls of a map return. An array that was not asked for is None."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from ._channels import Channel
from ._fields import Array
from ._plugin import CData, text_of

Triple = tuple[float, float, float]

NO_CHANNELS: Mapping[str, Array] = MappingProxyType({})

new_tuple = tuple.__new__  # twice as fast as a named tuple's own constructor


class PixelCounts(NamedTuple):
    """Each pixel of a frame, or point of a cloud, is in one of these."""

    used: int
    invalid: int
    too_near: int
    too_far: int
    flying: int


class FrameReport(NamedTuple):
    pixels: PixelCounts
    blocks_touched: int
    blocks_new: int
    warning: str


def read_pixels(counts: CData) -> PixelCounts:
    return PixelCounts(counts.used, counts.invalid, counts.too_near, counts.too_far, counts.flying)


def read_report(report: CData) -> FrameReport:
    return FrameReport(
        read_pixels(report.pixels),
        report.blocks_touched,
        report.blocks_new,
        text_of(report.warning),
    )


class MapInfo(NamedTuple):
    """See svx_map_info in slabvox.h. Lengths are in metres, but truncation is in voxels."""

    voxel_size: float
    truncation: float
    origin: Triple
    color: bool
    carve: bool
    free_space: bool
    paging: bool
    max_weight: int | None
    channels: tuple[Channel, ...]
    device: str
    device_name: str
    device_note: str  # why "auto" took the CPU
    threads: int
    simd: str | None
    blocks: int
    block_capacity: int
    bounds: tuple[Triple, Triple]
    geometry_exact: bool
    color_exact: bool
    channel_exact: dict[str, bool]
    file_format: int | None
    frames_fused: int
    frames_removed: int
    frames_refused: int
    pixels: PixelCounts
    device_bytes: int
    host_bytes: int
    peak_bytes: int
    budget_bytes: int
    paged_bytes: int


class Agreement(NamedTuple):
    """Of the sampled rays, those that agree with the map, end before it, and end behind it."""

    samples: int
    agreeing: int
    nearer: int
    farther: int
    median_difference: float  # metres
    median_range: float  # metres


class Tracking(NamedTuple):
    state: Literal["lost", "good", "under_constrained", "started"]
    pose: Array  # 4x4, camera-to-world; the guess if the frame is lost
    inlier_share: float
    residual: float  # metres
    free_directions: int
    iterations: int
    ticket: int | None  # if the frame was fused


class Voxels(NamedTuple):
    """Indexed by z, y, x. A voxel that was never observed has a weight of 0."""

    distance: Array = None  # float32, metres; positive in free space
    weight: Array = None  # uint16
    color: Array = None  # uint8 RGB
    channels: Mapping[str, Array] = NO_CHANNELS


class Hits(NamedTuple):
    """A ray that hits nothing has zero in the first four."""

    depth: Array = None  # float32, metres: along a camera's z, or along a ray
    position: Array = None  # in the world: float32, or float64 if the map has an origin
    normal: Array = None  # float32
    color: Array = None  # uint8 RGB
    channels: Mapping[str, Array] = NO_CHANNELS


class Samples(NamedTuple):
    """An unknown point has a distance of NaN."""

    known: Array = None  # bool
    distance: Array = None  # float32, metres, within the truncation distance
    gradient: Array = None  # float32, not normalised
    weight: Array = None  # float32
    color: Array = None  # uint8 RGB
    channels: Mapping[str, Array] = NO_CHANNELS


class Distances(NamedTuple):
    distance: Array = None  # float32, metres, to the nearest surface; negative within it
    gradient: Array = None  # float32, of unit length or zero
    state: Array = None  # uint8: UNKNOWN, FREE or OCCUPIED
