"""The best that a machine's rates allow for the work that a case was measured to have.

A case takes one launch and wait, if it waits, and the longest of its transfers. Voxels that could
still be in the cache cost nothing. A GPU's rates are the recorded ones. The CPU has only that of
copying, as measured in the same run.
"""

import re

from .runs import Members

BLOCK_VOXELS = 512
GEOMETRY_BYTES, COLOR_BYTES = 6, 8  # of a voxel
TABLE_ENTRY_BYTES = 16
BATCH_BYTES = 12 + 4 + 1  # for a key: itself, its row and its flag

Rates = dict[str, float]


def _frame(member: str, work: Members, cache_bytes: float) -> tuple[float, float]:
    voxel_bytes = GEOMETRY_BYTES + (COLOR_BYTES if work["color"] else 0)
    image_bytes = work["frame_bytes"]
    if "depth_only" in member:
        voxel_bytes, image_bytes = GEOMETRY_BYTES, 2 * sum(work["pixels"].values()) / work["frames"]
    block_bytes = BLOCK_VOXELS * voxel_bytes
    if "queued" in member:  # each block need only be written once in all
        uncached = (work["blocks"] * block_bytes - cache_bytes) / work["frames"]
    else:  # each that the frame touches is read and written
        uncached = 2 * (work["mean_blocks_touched"] * block_bytes - cache_bytes)
    return image_bytes + max(uncached, 0), image_bytes


def _bytes_moved(member: str, work: Members, cache_bytes: float) -> tuple[float, float] | None:
    """In the device's memory, and those of them that are the host's input or output."""
    if member.startswith("ms_per_frame"):
        return _frame(member, work, cache_bytes)
    if member in ("mesh_ms", "mesh_to_host_ms"):
        mesh_bytes = work["mesh_bytes"]
        uncached = work["blocks"] * BLOCK_VOXELS * GEOMETRY_BYTES + mesh_bytes - cache_bytes
        return max(uncached, 0), mesh_bytes
    # How much of the map a raycast must read is not known, so only its copy to the host has one.
    if cast := re.fullmatch(r"raycast(_depth|_1920x1080)?_to_(host|pinned)_ms", member):
        pixels = 1920 * 1080 if cast[1] == "_1920x1080" else 640 * 480
        image_bytes = pixels * (4 if cast[1] == "_depth" else 4 + 12 + 3)
        return 0, image_bytes
    return None


def _scan_ms(member: str, work: Members, rates: Rates) -> float | None:
    moved = _bytes_moved(member, work, rates["cache_bytes"]) if "frame_bytes" in work else None
    if not moved:
        return None
    seconds = moved[0] / rates["copy_bytes_per_s"]
    if "link_bytes_per_s" in rates and re.search("_host|_pinned", member):
        seconds = max(seconds, moved[1] / rates["link_bytes_per_s"])
    seconds += 0 if "queued" in member else rates.get("launch_and_wait_s", 0)
    return 1000 * seconds or None


def _hash_rate(member: str, work: Members, rates: Rates) -> float | None:
    """One random access for each key, cached as often as the keys' entries fit in the cache."""
    accesses = {
        "find_present": "reads",
        "find_absent": "reads",
        "insert": "swaps",
        "erase": "swaps",
    }
    access = accesses.get(member.removesuffix("_gkeys_per_s"))
    if not access or "launch_s" not in rates:
        return None
    keys: float = work["keys"]
    cached = min(1, rates["cache_bytes"] / (keys * TABLE_ENTRY_BYTES))
    seconds = max(
        keys / rates[f"cached_{access}_per_s"],
        keys * (1 - cached) / rates[f"uncached_{access}_per_s"],
        keys * BATCH_BYTES / rates["copy_bytes_per_s"],
        rates["launch_s"],
    )
    return keys / seconds / 1e9


def ceiling(kind: str, member: str, work: Members, rates: Rates) -> float | None:
    """In the member's unit; None where there is no sound one."""
    model = {"scan": _scan_ms, "hash": _hash_rate}.get(kind)
    return model(member, work, rates) if model and rates else None
