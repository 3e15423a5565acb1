#!/usr/bin/env python3
"""Times the Python package's adapters on one scan: grid files beside Open3D's own saving and
loading, and a local Dask cluster beside a single run.

Needs slabvox with its extra `distributed`, and open3d. Files are read from the page cache.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import load

import slabvox
import slabvox.distributed
import slabvox.open3d


def report(name: str, work: Callable[[], object], cpu: Callable[[], float], repeats: int) -> None:
    """The least of several runs, since a busy disk or core only ever adds."""
    runs = []
    for _ in range(repeats):
        cpu_start, start = cpu(), time.perf_counter()
        work()
        runs.append((time.perf_counter() - start, cpu() - cpu_start))
    wall, busy = map(min, zip(*runs, strict=True))
    print(f"{name:24}{wall:8.2f} s{busy:8.2f} s of CPU")


def time_files(fused: slabvox.Map, repeats: int) -> None:
    """Slabvox's save also waits for the disk, and its load tests checksums and values."""
    grids = load("open3d").t.geometry.VoxelBlockGrid
    truncation = fused.info().truncation
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = f"{folder}/ours.npz", f"{folder}/theirs.npz"
        slabvox.open3d.save(fused, ours)
        grid = grids.load(ours)
        print(f"{fused.count_blocks()} blocks, {Path(ours).stat().st_size / 1e6:.0f} MB")
        steps: dict[str, Callable[[], object]] = {
            "Open3D saves": lambda: grid.save(theirs),
            "Slabvox saves": lambda: slabvox.open3d.save(fused, ours),
            "Open3D loads": lambda: grids.load(theirs),
            "Slabvox loads": lambda: slabvox.open3d.load(theirs, truncation=truncation),
        }
        for name, step in steps.items():
            report(name, step, time.process_time, repeats)


def time_cluster(scan: slabvox.Scan, fused: slabvox.Map, repeats: int) -> None:
    """With a worker for each core, and without the time that they take to start."""
    workers = len(os.sched_getaffinity(0))
    local = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    report("A single run", lambda: scan.fuse(fused.voxel), time.process_time, repeats)
    with load("distributed").Client(n_workers=workers, **local) as client:

        def cpu() -> float:
            return time.process_time() + float(sum(client.run(time.process_time).values()))

        def spread() -> slabvox.Map:
            return slabvox.distributed.fuse(client, scan, fused.voxel)

        if spread().digest() != fused.digest():
            raise SystemExit("The cluster's map differs from the single run's.")
        report(f"{workers} workers", spread, cpu, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--voxel", type=float, help="metres (default: the sensor's)")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs (default 3)")
    arguments = parser.parse_args()
    scan = slabvox.Scan(arguments.scan)
    fused = scan.fuse(arguments.voxel)
    time_files(fused, arguments.repeats)
    time_cluster(scan, fused, arguments.repeats)


if __name__ == "__main__":
    main()
