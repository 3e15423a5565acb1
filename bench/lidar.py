#!/usr/bin/env python3
"""Times Slabvox or vdbfusion from Python on LiDAR scans, and measures the mesh.

The scans are generated, or those of a folder. Neither side gets colour, a size hint or space
carving. Missing returns are dropped beforehand, and for vdbfusion the points are moved into the
world, outside the timing. Needs scipy. vdbfusion's wheels end at Python 3.10.
"""

import importlib.metadata
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Figures, elapsed_ms, load, make_parser, median_after_warm_up, print_figures
from scenes import Array, Scenes, Sweep, in_world, percent_covered

MIN_RANGE, MAX_RANGE = 0.1, 100.0  # metres; Slabvox's defaults
TRUNCATION = 3.0  # voxels
POINT_STEP = 7  # of those that coverage is measured at


def within_range(sweep: Sweep) -> Sweep:
    ranges = np.linalg.norm(sweep.points, axis=1)
    return Sweep(sweep.points[(ranges >= MIN_RANGE) & (ranges <= MAX_RANGE)], sweep.pose)


def run_vdbfusion(sweeps: list[Sweep], voxel: float, repeats: int) -> tuple[float, Array]:
    """Returns the milliseconds for all scans, and the mesh's vertices."""
    inputs = [(in_world(one.points, one.pose), one.pose[:3, 3].copy()) for one in sweeps]
    volume: Any = None

    def fill_ms() -> float:
        nonlocal volume
        volume = load("vdbfusion").VDBVolume(voxel, voxel * TRUNCATION, space_carving=False)
        return elapsed_ms(lambda: [volume.integrate(*one) for one in inputs])

    ms = median_after_warm_up(fill_ms, repeats)
    return ms, np.asarray(volume.extract_triangle_mesh(fill_holes=False, min_weight=0.5)[0])


def run_slabvox(
    sweeps: list[Sweep], voxel: float, repeats: int, device: str
) -> tuple[float, Array]:
    """As run_vdbfusion. It waits after each scan, since the peer has no queue."""
    fused: Any = None

    def fill_ms() -> float:
        nonlocal fused
        fused = load("slabvox").Map(voxel, truncation=TRUNCATION, color=False, device=device)
        return elapsed_ms(
            lambda: [fused.wait(fused.integrate_cloud(one.points, one.pose)) for one in sweeps]
        )

    return median_after_warm_up(fill_ms, repeats), np.asarray(fused.mesh().positions)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="default: a generated street")
    parser.add_argument("--poses", type=Path, help="as for slabvox fuse")
    parser.add_argument("--scans", type=int, default=10, help="generated scans (default 10)")
    parser.add_argument("--voxel", type=float, default=0.1, help="metres (default 0.1)")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--vdbfusion", action="store_true", help="in place of Slabvox")
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()

    scenes = Scenes(given.build)
    if given.folder:
        clouds = load("slabvox").Scan(given.folder, poses=given.poses)
        sweeps = [Sweep(cloud.points, cloud.pose) for cloud in clouds]
    else:
        sweeps = scenes.street_sweeps(given.scans)
    sweeps = [within_range(sweep) for sweep in sweeps]

    figures: Figures = {}
    if given.vdbfusion:
        figures["version"] = importlib.metadata.version("vdbfusion")
        ms, vertices = run_vdbfusion(sweeps, given.voxel, given.repeats)
    else:
        ms, vertices = run_slabvox(sweeps, given.voxel, given.repeats, given.device)
    seen = np.concatenate([in_world(one.points[::POINT_STEP], one.pose) for one in sweeps])
    figures["scan_ms"] = ms / len(sweeps)
    figures["covered_percent"] = percent_covered(seen, vertices, given.voxel)
    if not given.folder:
        figures["error_mm"] = scenes.mean_error_mm("street", vertices)
    print_figures(figures)


if __name__ == "__main__":
    main()
