#!/usr/bin/env python3
"""Measures the meshes of Open3D's VoxelBlockGrid and of Slabvox against a generated room.

Both get the same 40 views of millimetre depth, 1 cm voxels and a truncation of 4, and are meshed at
weight 1 or more. Needs the open3d and scipy packages.
"""

import numpy as np
from native import WEIGHTINGS, Array, DepthFrame, Plugin, Scenes
from peer import load, make_parser, nearest_distances

o3d = load("open3d")

TOURS = ("room", "room-grazing")
VIEWS = 40
VOXEL = 0.01  # metres
TRUNCATION = 4.0  # voxels
MAX_DEPTH = 5.0  # metres; Slabvox's default
PIXEL_STEP = 61  # a prime, so that samples do not line up in columns


def open3d_vertices(frames: list[DepthFrame]) -> Array:
    grid = o3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight"), (o3d.core.float32,) * 2, (1, 1), VOXEL, 8, 50000
    )
    for frame in frames:
        fx, fy, cx, cy = frame.intrinsics
        camera = o3d.core.Tensor([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], o3d.core.float64)
        view = (camera, o3d.core.Tensor(np.linalg.inv(frame.pose)), 1000.0, MAX_DEPTH, TRUNCATION)
        depth = o3d.t.geometry.Image(frame.millimetres)
        grid.integrate(grid.compute_unique_block_coordinates(depth, *view), depth, *view)
    return np.array(grid.extract_triangle_mesh(0).vertex.positions.numpy())


def slabvox_vertices(plugin: Plugin, frames: list[DepthFrame], weighting: str) -> Array:
    with plugin.new_map(VOXEL, TRUNCATION) as fused:
        for frame in frames:
            fused.add_frame(frame, weighting)
        return fused.vertices()


def seen_points(frame: DepthFrame) -> Array:
    fx, fy, cx, cy = frame.intrinsics
    pixels = np.flatnonzero(frame.millimetres)[::PIXEL_STEP]
    v, u = np.divmod(pixels, frame.millimetres.shape[1])
    rays = np.stack([(u - cx) / fx, (v - cy) / fy, np.ones(len(u))], axis=1)
    points = rays * frame.millimetres.reshape(-1, 1)[pixels] / 1000
    return np.asarray(points @ frame.pose[:3, :3].T + frame.pose[:3, 3])


def compare(plugin: Plugin, scenes: Scenes, tour: str, weightings: list[str]) -> None:
    exact = [scenes.frame(tour, index, VIEWS, noisy=False) for index in range(VIEWS)]
    noisy = [scenes.frame(tour, index, VIEWS, noisy=True) for index in range(VIEWS)]
    seen = np.concatenate([seen_points(frame) for frame in exact])
    for depth, frames in (("exact", exact), ("noisy", noisy)):
        meshes = {"Open3D": open3d_vertices(frames)}
        meshes |= {f"Slabvox, {one}": slabvox_vertices(plugin, frames, one) for one in weightings}
        errors: dict[str, float] = {}
        for name, vertices in meshes.items():
            errors[name] = scenes.distances(scenes.world_of(tour), vertices).mean()
            coverage = np.mean(nearest_distances(seen, vertices) <= VOXEL)
            print(
                f"{tour:14}{depth:7}{name:19}{1000 * errors[name]:9.3f}"
                f"{errors[name] / errors['Open3D']:11.3f}{coverage:10.2%}{len(vertices):10}",
                flush=True,
            )


def main() -> None:
    parser = make_parser(__doc__, timed=False)
    parser.add_argument("--tours", nargs="+", choices=TOURS, default=TOURS)
    parser.add_argument("--weightings", nargs="+", choices=WEIGHTINGS, default=WEIGHTINGS)
    arguments = parser.parse_args()
    print(f"{'Open3D ' + o3d.__version__:40}error, mm  of Open3D  coverage  vertices")
    for tour in arguments.tours:
        compare(Plugin(arguments.build), Scenes(arguments.build), tour, arguments.weightings)


if __name__ == "__main__":
    main()
