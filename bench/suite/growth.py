"""Figures that compare two runs: a size with ten times that size, and one core with all."""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .figure import Figure
from .labels import label_of
from .recorded import RECORDED
from .runs import Members
from .samples import Sample

Amount = Callable[[Members], float]


def _product(*members: str) -> Amount:
    return lambda found: math.prod(found[member] for member in members)


def _batch_time(operation: str) -> Amount:
    return lambda found: found["keys"] / found[f"{operation}_gkeys_per_s"]


class Growth(NamedTuple):
    kind: str
    grown: str  # what there is ten times more of
    label: str
    cost: Amount
    work: Amount  # which the cost may grow with


_BLOCKS = _product("blocks")
GROWTHS = [
    Growth("scan", "frames", "image files to PLY", _product("files_to_ply_ms"), _product("frames")),
    Growth(
        "scan", "frames", "the command's memory", _product("resident_bytes"), _product("frames")
    ),
    Growth("large", "blocks", "fusing", _product("ms_per_frame", "frames"), _product("frames")),
    Growth("large", "blocks", "the whole mesh", _product("mesh_ms"), _product("mesh_triangles")),
    Growth("large", "blocks", "the mesh as a stream", _product("stream_ms"), _BLOCKS),
    Growth("large", "blocks", "the first raycast", _product("raycast_first_ms"), _BLOCKS),
    Growth("large", "blocks", "peak memory", _product("peak_bytes"), _BLOCKS),
    Growth("sensors", "pixels", "a frame", _product("plain_ms"), _product("plain_used")),
    Growth(
        "sensors", "pixels", "peak memory", _product("plain_peak_bytes"), _product("plain_used")
    ),
    *(
        Growth("sensors", "points", label, _product(cost), _product("lidar_10cm_used"))
        for label, cost in (("a scan", "lidar_10cm_ms"), ("peak memory", "lidar_10cm_peak_bytes"))
    ),
    Growth("hash", "keys", "insert", _batch_time("insert"), _product("keys")),
    Growth("hash", "keys", "find", _batch_time("find_present"), _product("keys")),
]


def growth_figures(samples: list[Sample], device: str) -> Iterator[Figure]:
    """The growth of each cost between the two largest sizes. Its target is that of the work."""
    for growth in GROWTHS:
        costs: dict[float, float] = {}
        for one in samples:
            if one.job.kind == growth.kind and "growth" in one.job.parts:
                with contextlib.suppress(KeyError):  # another operation, or a run that failed
                    costs[growth.work(one.members)] = growth.cost(one.members)
        if len(costs) > 1:
            less, more = sorted(costs)[-2:]
            value = costs[more] / costs[less]
            names = growth.kind, f"More {growth.grown}: {growth.label}", ""
            yield Figure("growth", device, *names, value, "times", target=more / less)


def core_figures(samples: list[Sample]) -> Iterator[Figure]:
    runs = {one.job.kind: one for one in samples if one.job.parts == ["cores"]}
    if len(runs) < 2:
        return
    one, every = runs["one core"].members, runs["cores"].members
    for member in ("ms_per_frame", "ms_per_frame_queued", "mesh_ms"):
        if member in one and member in every:
            threads, label = every["threads"], label_of("scan", member) or member
            case = runs["cores"].case
            for on, members in (("1 core", one), (f"{threads} cores", every)):
                yield Figure(
                    "cores", "cpu", member, f"{label}, on {on}", case, members[member], "ms"
                )
            wanted = RECORDED["cores"]
            yield Figure(
                *("cores", "cpu", f"{member}_gain", f"{label}, the gain", case),
                *(one[member] / every[member], "times", True),
                target=wanted["target"] if threads == wanted["threads"] else None,
                ceiling=threads,
            )
