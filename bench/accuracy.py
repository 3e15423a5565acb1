#!/usr/bin/env python3
"""Measures the mesh of Slabvox, or of Open3D's VoxelBlockGrid, against a generated room.

Both get the same views of millimetre depth and a truncation of 4, and are meshed at weight 1 or
more. Open3D has no weighting, so its one mesh stands for both. Needs scipy.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from measuring import Figures, load, load_open3d, print_figures
from scenes import Array, DepthFrame, Scenes, in_world, percent_covered

TRUNCATION = 4.0  # voxels
MAX_DEPTH = 5.0  # metres; Slabvox's default
PIXEL_STEP = 61  # a prime, so that samples do not line up in columns


def open3d_vertices(frames: list[DepthFrame], voxel: float) -> Array:
    o3d = load_open3d()
    grid = o3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight"), (o3d.core.float32,) * 2, (1, 1), voxel, 8, 50000
    )
    for frame in frames:
        fx, fy, cx, cy = frame.intrinsics
        camera = o3d.core.Tensor([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], o3d.core.float64)
        view = (camera, o3d.core.Tensor(np.linalg.inv(frame.pose)), 1000.0, MAX_DEPTH, TRUNCATION)
        depth = o3d.t.geometry.Image(frame.millimetres)
        grid.integrate(grid.compute_unique_block_coordinates(depth, *view), depth, *view)
    return np.array(grid.extract_triangle_mesh(0).vertex.positions.numpy())


def slabvox_vertices(frames: list[DepthFrame], voxel: float, weighting: str, device: str) -> Array:
    with load("slabvox").Map(voxel, truncation=TRUNCATION, color=False, device=device) as fused:
        for frame in frames:
            fused.integrate(frame.millimetres, frame.intrinsics, frame.pose, weighting=weighting)
        return np.asarray(fused.mesh().positions)


def seen_points(frame: DepthFrame) -> Array:
    fx, fy, cx, cy = frame.intrinsics
    pixels = np.flatnonzero(frame.millimetres)[::PIXEL_STEP]
    v, u = np.divmod(pixels, frame.millimetres.shape[1])
    rays = np.stack([(u - cx) / fx, (v - cy) / fy, np.ones(len(u))], axis=1)
    return in_world(rays * frame.millimetres.reshape(-1, 1)[pixels] / 1000, frame.pose)


def measure(given: argparse.Namespace) -> Figures:
    scenes, tour, voxel = Scenes(given.build), given.tour, given.voxel
    exact, noisy = (
        scenes.depth_frames(tour, given.views, given.width, noise) for noise in (False, True)
    )
    figures: Figures = {}
    if given.open3d:
        figures["version"] = load_open3d().__version__
        meshes = {"exact": open3d_vertices(exact, voxel), "noisy": open3d_vertices(noisy, voxel)}
        meshes["weighted"] = meshes["noisy"]
    else:
        meshes = {
            "exact": slabvox_vertices(exact, voxel, "uniform", given.device),
            "noisy": slabvox_vertices(noisy, voxel, "uniform", given.device),
            "weighted": slabvox_vertices(noisy, voxel, "distance", given.device),
        }
    seen = np.concatenate([seen_points(frame) for frame in exact])

    def judge(name: str) -> Figures:
        return {
            f"{name}_error_mm": scenes.mean_error_mm(tour, meshes[name]),
            f"{name}_covered_percent": percent_covered(seen, meshes[name], voxel),
        }

    with ThreadPoolExecutor() as pool:
        for judged in pool.map(judge, meshes):
            figures |= judged
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--open3d", action="store_true", help="in place of Slabvox")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--tour", choices=("room", "room-grazing"), default="room")
    parser.add_argument("--voxel", type=float, default=0.01, help="metres (default 0.01)")
    parser.add_argument("--views", type=int, default=40)
    parser.add_argument("--width", type=int, default=640, help="pixels (default 640)")
    print_figures(measure(parser.parse_args()))


if __name__ == "__main__":
    main()
