#!/usr/bin/env python3
"""Times the vdbfusion package and Slabvox on the CPU, on the same LiDAR scans in one run.

The scans are generated, or the binary PLY files of a folder. Neither side gets colour, a size hint
or space carving. Missing returns are dropped beforehand, and for vdbfusion the points are moved
into the world, outside the timing. Needs vdbfusion, whose wheels end at Python 3.10, and scipy.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from native import Array, Map, Plugin, Scan, Scenes
from peer import elapsed_ms, load, make_parser, median_after_warm_up, nearest_distances

vdbfusion = load("vdbfusion")

MIN_RANGE, MAX_RANGE = 0.1, 100.0  # metres; Slabvox's defaults


def read_points(path: Path) -> Array:
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    properties = [line[1:] for line in lines if line[:1] == ["property"]]
    if b"binary_little_endian" not in header or any(kind != "float" for kind, *_ in properties):
        raise SystemExit(f"{path}: only little-endian PLY with float properties is read here")
    records = np.frombuffer(body, [(name, "<f4") for _, name in properties])
    return np.stack([records[axis] for axis in "xyz"], axis=1)


def read_scans(folder: Path, poses_path: Path) -> list[Scan]:
    paths = sorted(folder.glob("*.ply"))
    poses = list(np.loadtxt(poses_path).reshape(-1, 4, 4))
    if len(paths) == 2 and len(poses) == 1:
        poses.append(np.eye(4))
    if len(paths) != len(poses):
        raise SystemExit(f"{folder} has {len(paths)} scans, and {poses_path} {len(poses)} poses")
    return [Scan(read_points(path), pose) for path, pose in zip(paths, poses, strict=True)]


def within_range(scan: Scan) -> Scan:
    ranges = np.linalg.norm(scan.points, axis=1)
    return Scan(scan.points[(ranges >= MIN_RANGE) & (ranges <= MAX_RANGE)], scan.pose)


def run_vdbfusion(
    scans: list[Scan], voxel: float, truncation: float, repeats: int
) -> tuple[float, Array]:
    """Returns the milliseconds for a scan, and the mesh's vertices."""
    inputs = [(scan.in_world(), scan.pose[:3, 3].copy()) for scan in scans]
    volume: Any = None

    def fill_ms() -> float:
        nonlocal volume
        volume = vdbfusion.VDBVolume(voxel, voxel * truncation, space_carving=False)
        return elapsed_ms(lambda: [volume.integrate(*one) for one in inputs])

    ms = median_after_warm_up(fill_ms, repeats) / len(scans)
    return ms, np.asarray(volume.extract_triangle_mesh(fill_holes=False, min_weight=0.5)[0])


def run_slabvox(
    new_map: Callable[[], AbstractContextManager[Map]], scans: list[Scan], repeats: int
) -> tuple[float, Array]:
    """As run_vdbfusion. It waits after each scan, since the peer has no queue."""

    def fill(fused: Map) -> None:
        for scan in scans:
            fused.add_scan(scan)
            fused.flush()

    def fill_ms() -> float:
        with new_map() as fused:
            return elapsed_ms(lambda: fill(fused))

    ms = median_after_warm_up(fill_ms, repeats) / len(scans)
    with new_map() as fused:
        fill(fused)
        return ms, fused.vertices()


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="PLY scans (default: a generated street)"
    )
    parser.add_argument(
        "--poses",
        type=Path,
        help="a 4x4 matrix for each scan by name; of two scans, the second may go without",
    )
    parser.add_argument("--scans", type=int, default=10, help="generated scans (default 10)")
    parser.add_argument("--voxel", type=float, default=0.1, help="metres (default 0.1)")
    parser.add_argument("--truncation", type=float, default=3, help="voxels (default 3)")
    arguments = parser.parse_args()
    if bool(arguments.folder) != bool(arguments.poses):
        parser.error("a folder and --poses go together")
    voxel, truncation, repeats = arguments.voxel, arguments.truncation, arguments.repeats
    plugin, scenes = Plugin(arguments.build), Scenes(arguments.build)
    if arguments.folder:
        scans = read_scans(arguments.folder, arguments.poses)
    else:
        scans = [scenes.street_scan(index) for index in range(arguments.scans)]
    scans = [within_range(scan) for scan in scans]
    points = np.concatenate([scan.in_world() for scan in scans])

    print(f"{len(scans)} scans, {len(points)} points, {voxel} m voxels, truncation {truncation}")
    print("Covered: points within a voxel of a vertex. Gap: from a vertex to the nearest point.")
    print(f"{'':20} ms a scan  ratio  vertices  covered  gap, mm  error, mm")
    results = {
        "vdbfusion": run_vdbfusion(scans, voxel, truncation, repeats),
        "Slabvox": run_slabvox(lambda: plugin.new_map(voxel, truncation), scans, repeats),
        "Slabvox, one thread": run_slabvox(
            lambda: plugin.new_map(voxel, truncation, 1), scans, repeats
        ),
    }
    for name, (ms, vertices) in results.items():
        covered = np.mean(nearest_distances(points[::7], vertices) <= voxel)
        gap = nearest_distances(vertices, points).mean()
        street = scenes.call("scene_street")
        error = np.nan if arguments.folder else scenes.distances(street, vertices).mean()
        print(
            f"{name:20}{ms:10.2f}{results['vdbfusion'][0] / ms:6.1f}x{len(vertices):10}"
            f"{covered:9.1%}{1000 * gap:9.1f}{1000 * error:11.1f}"
        )


if __name__ == "__main__":
    main()
