"""Which members of a run are figures, and what they are called."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    scale: float = 1  # from the member's value
    more_is_better: bool = False


MS = Unit("ms")
_UNITS = {
    "_ms": MS,
    "_bytes": Unit("MB", 1e-6),
    "_mm": Unit("mm"),
    "_percent": Unit("%", more_is_better=True),
    "_gkeys_per_s": Unit("G keys/s", more_is_better=True),
    "_bytes_per_key": Unit("B"),
    "_ratio": Unit("times"),
    "lost_frames": Unit("frames"),
}

# By kind of job. All times are figures, named here or not; other members only if they are named.
_WORK = {
    "scan": {
        "ms_per_frame": "A frame",
        "slowest_frame": "The slowest frame",
        "mesh": "The whole mesh",
        "list_blocks": "The list of blocks",
        "digest": "The digest",
        "files_to_ply": "Image files to PLY",
        "frame_changes": "Blocks that one frame changed",
        "frame_pieces": "Mesh pieces that one frame changed",
        "all_pieces": "All mesh pieces",
        "stream": "The mesh as a stream",
        "points": "Surface points",
        "frustum": "Blocks in a frustum",
        "raycast": "Raycast 640x480",
        "raycast_20_views": "Raycast 640x480, 20 views",
        "raycast_depth": "Raycast 640x480, depth only",
        "raycast_live": "Raycast 640x480 after a frame",
        "raycast_overview": "Raycast of the whole map",
        "pick": "One ray",
        "rays": "A million random rays",
        "sample": "A million point queries",
        "box": "A box of 128^3 voxels",
    },
    "edit": {
        "file_bytes": "The file",
        "ms_per_frame": "A frame",
        "remove_ms_per_frame": "Removing a frame",
        "remove_ms_per_frame_ratio": "Removing a frame, to fusing it",
        "remove_ms_per_frame_queued_ratio": "Removing a frame, to fusing it, queued",
        "carve_ms_per_frame": "A frame with carving",
        "capped_ms_per_frame": "A frame with a weight cap",
        "paged_ms_per_frame": "A frame under half the memory",
        "repose": "Re-posing a frame",
        "merge": "Merging two halves",
        "merge_turned": "Merging the whole, turned by 30 degrees",
        "peak_mesh": "The first mesh of a map",
        "peak_bytes": "Peak memory, output aside",
    },
    "distance": {
        "first_field": "The distance field, taking its memory",
        "field_bytes": "The field's memory",
        "whole_field": "The distance field, memory in place",
        "after_frame": "The distance field after one more frame",
        "points": "A million points",
        "box": "A box of 128^3 voxels",
        "ms_per_frame": "A frame",
    },
    "hash": {"table_bytes_bytes_per_key": "Table bytes a key"},
    "track": {
        "track_and_fuse": "Tracking and fusing a frame",
        "locate": "Tracking alone",
        "rms_error_mm": "Position error, RMS",
        "lost_frames": "Lost",
    },
    "sensors": {"plain": "640x480"},
    "lidar": {
        "scan": "A LiDAR scan",
        "covered_percent": "Points within a voxel of a vertex",
        "error_mm": "Mean error of a vertex",
    },
    "start": {
        "process_start": "Starting the process",
        "load": "Loading the plugin or package",
        "open_scan": "Opening the scan",
        "create": "Creating a map",
        "decode": "Decoding a frame",
        "first_frame": "The first frame",
        "first_mesh": "The first mesh",
        "first_result": "All of those",
        "whole_process": "The whole process, with its exit",
    },
    "large": {
        "ms_per_frame": "A frame",
        "slowest_frame": "The slowest frame",
        "mesh": "The whole mesh",
        "stream": "The mesh as a stream",
        "raycast_first": "The first raycast",
        "raycast_end": "A raycast at the newest end",
        "raycast_start": "A raycast at the oldest end",
        "peak_bytes": "Peak memory of the device",
        "end_ratio": "A frame at the end, to one after paging began",
    },
    "accuracy": {
        "exact_error_mm": "Mean error, exact depth",
        "noisy_error_mm": "Mean error, noisy depth",
        "weighted_error_mm": "Mean error, noisy depth weighted by distance",
        "exact_covered_percent": "Surface covered, exact depth",
        "noisy_covered_percent": "Surface covered, noisy depth",
        "weighted_covered_percent": "Surface covered, weighted",
    },
}
_WAYS = {
    "_from_host": "from host memory",
    "_to_host": "to host memory",
    "_to_pinned": "to pinned memory",
    "_pinned": "from pinned memory",
    "_queued": "queued",
    "_depth_only": "depth only",
    "_no_hint": "without a size hint",
    "_free_space": "recording free space",
    "_before_paging": "before paging",
    "_after_paging": "after paging began",
    "_at_end": "at the end",
}
_WAY = re.compile("|".join(_WAYS))


def unit_of(member: str) -> Unit | None:
    ending = next((unit for end, unit in _UNITS.items() if member.endswith(end)), None)
    return ending or (MS if "ms_per_frame" in member else None)


def label_of(kind: str, member: str) -> str | None:
    """None if the member is no figure."""
    names = _WORK.get(kind, {})
    if member in names:
        return names[member]
    if unit_of(member) not in (MS, _UNITS["_gkeys_per_s"]):
        return None
    stem = _WAY.sub("", member).removesuffix("_ms").removesuffix("_gkeys_per_s")
    work = names.get(stem, stem.replace("_", " ").capitalize())
    return ", ".join([work, *(_WAYS[way] for way in _WAY.findall(member))])
