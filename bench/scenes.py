"""Generated input, and how well a mesh fits it. The scenes come through scene_module.h."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from measuring import load
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class DepthFrame:
    millimetres: Array
    intrinsics: Array  # fx, fy, cx, cy
    pose: Array


@dataclass(frozen=True)
class Sweep:
    points: Array  # float32, in the sensor's frame
    pose: Array


def in_world(points: Array, pose: Array) -> Array:
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def percent_covered(seen: Array, vertices: Array, voxel: float) -> float:
    """Of the points that were seen, those within a voxel of a vertex."""
    tree = load("scipy.spatial").cKDTree(vertices, balanced_tree=False, compact_nodes=False)
    return 100 * float(np.mean(tree.query(seen, distance_upper_bound=2 * voxel)[0] <= voxel))


class Scenes:
    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build / "lib" / "libslabvox-scene.so"))
        self.library.scenes_mean_distance.restype = ctypes.c_double

    def depth_frames(self, tour: str, count: int, width: int, noisy: bool) -> list[DepthFrame]:
        height = width * 3 // 4

        def render(index: int) -> DepthFrame:
            made = DepthFrame(np.empty((height, width), np.uint16), np.empty(4), np.empty((4, 4)))
            arrays = made.millimetres.ctypes, made.intrinsics.ctypes, made.pose.ctypes
            view = tour.encode(), index, count, noisy, width, height
            self.library.scenes_depth_frame(*view, *arrays)
            return made

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(render, range(count)))

    def street_sweeps(self, count: int) -> list[Sweep]:
        def scan(index: int) -> Sweep:
            points = np.empty((self.library.scenes_street_points(), 3), np.float32)
            pose = np.empty((4, 4))
            self.library.scenes_street_scan(index, points.ctypes, pose.ctypes)
            return Sweep(points, pose)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(scan, range(count)))

    def mean_error_mm(self, world: str, vertices: Array) -> float:
        points = np.ascontiguousarray(vertices, np.float64)
        metres = self.library.scenes_mean_distance(world.encode(), points.ctypes, len(points))
        return 1000 * float(metres)
