#!/usr/bin/env python3
"""Times Open3D's VoxelBlockGrid on the CPU, on the work of `slabvox-bench fuse` and `view`.

Needs the open3d package and a scan with colour whose frames lie beside camera-intrinsics.txt.
Open3D gets 8^3 blocks, a presized table and, for each figure, the faster of its two voxel types.
Its raycast gets the fastest of several settings that hit as many pixels as the best of them.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from measuring import (
    Figures,
    elapsed_ms,
    load_open3d,
    make_parser,
    median_of_fastest,
    print_figures,
)

o3d = load_open3d()

DEPTH_SCALE = 1000.0  # units per metre
MIN_DEPTH = 0.1  # metres
MAX_DEPTH = 4.0  # metres
TRUNCATION = 4.0  # voxels
MIN_WEIGHT = 4
WIDTH, HEIGHT = 640, 480  # pixels of a raycast
VIEWS = 20  # that are raycast, evenly spread


@dataclass(frozen=True)
class Frame:
    depth: Any
    color: Any
    world_to_camera: Any


def read_frame(depth_path: Path) -> Frame:
    stem = depth_path.name.removesuffix(".depth.png")
    color_path = depth_path.with_name(f"{stem}.color.jpg")
    if not color_path.exists():
        color_path = color_path.with_suffix(".png")
    pose = np.loadtxt(depth_path.with_name(f"{stem}.pose.txt"))
    return Frame(
        o3d.t.io.read_image(str(depth_path)),
        o3d.t.io.read_image(str(color_path)),
        o3d.core.Tensor(np.linalg.inv(pose)),
    )


def read_frames(scan: Path) -> Iterator[Frame]:
    """Decodes on threads, as the slabvox command does."""
    paths = sorted(scan.glob("frame-*.depth.png"))
    if not paths:
        raise SystemExit(f"{scan} holds no frame-*.depth.png")
    with ThreadPoolExecutor() as pool:
        yield from pool.map(read_frame, paths)


def count_blocks(scan: Path, frames: list[Frame], voxel: float) -> int:
    """Those of 8^3 voxels that Open3D will need."""
    grid = Peer(scan, voxel, 1000, o3d.core.uint16).new_grid()
    camera = o3d.core.Tensor(read_intrinsics(scan))
    blocks = o3d.core.HashSet(1000, o3d.core.int32, (3,))
    for frame in frames:
        view = (camera, frame.world_to_camera, DEPTH_SCALE, MAX_DEPTH, TRUNCATION)
        blocks.insert(grid.compute_unique_block_coordinates(frame.depth, *view))
    return int(blocks.size())


def read_intrinsics(scan: Path) -> Any:
    return np.loadtxt(scan / "camera-intrinsics.txt")


@dataclass(frozen=True, eq=False)
class Peer:
    """One configuration of Open3D."""

    scan: Path
    voxel: float  # metres
    block_count: int
    attribute_type: Any  # of weight and colour

    def new_grid(self) -> Any:
        return o3d.t.geometry.VoxelBlockGrid(
            attr_names=("tsdf", "weight", "color"),
            attr_dtypes=(o3d.core.float32, self.attribute_type, self.attribute_type),
            attr_channels=(1, 1, 3),
            voxel_size=self.voxel,
            block_resolution=8,
            block_count=self.block_count,
        )

    def integrate(self, grid: Any, frames: Iterable[Frame]) -> None:
        camera = o3d.core.Tensor(read_intrinsics(self.scan))
        for frame in frames:
            view = (camera, frame.world_to_camera, DEPTH_SCALE, MAX_DEPTH, TRUNCATION)
            blocks = grid.compute_unique_block_coordinates(frame.depth, *view)
            grid.integrate(blocks, frame.depth, frame.color, *view)

    def files_to_ply(self, path: Path) -> None:
        grid = self.new_grid()
        self.integrate(grid, read_frames(self.scan))
        o3d.t.io.write_triangle_mesh(str(path), extract_mesh(grid))


def extract_mesh(grid: Any) -> Any:
    return grid.extract_triangle_mesh(MIN_WEIGHT - 1)  # it keeps weights above the threshold


def extract_points(grid: Any) -> Any:
    return grid.extract_point_cloud(MIN_WEIGHT - 1)


@dataclass(frozen=True)
class Raycaster:
    """One way to set up Open3D's raycast, which first bounds each ray by the blocks it is given."""

    peer: Peer
    grid: Any
    all_blocks: bool  # else only those at the frame's own depth, found outside the timing
    range_down_factor: int

    def cast(self, frame: Frame) -> tuple[float, float]:
        """Returns the milliseconds and the share of pixels hit."""
        camera = read_intrinsics(self.peer.scan)
        if self.all_blocks:
            table = self.grid.hashmap()
            blocks = table.key_tensor()[table.active_buf_indices().to(o3d.core.int64)]
        else:
            view = (frame.world_to_camera, DEPTH_SCALE, MAX_DEPTH, TRUNCATION)
            blocks = self.grid.compute_unique_block_coordinates(frame.depth, camera, *view)
        middle = np.array([frame.depth.columns - 1, frame.depth.rows - 1]) / 2
        camera[:2, 2] -= middle
        camera[:2] *= WIDTH / frame.depth.columns
        camera[:2, 2] += ((WIDTH - 1) / 2, (HEIGHT - 1) / 2)
        start = time.perf_counter()
        images = self.grid.ray_cast(
            blocks,
            camera,
            frame.world_to_camera,
            WIDTH,
            HEIGHT,
            render_attributes=["depth", "normal", "color"],
            depth_scale=DEPTH_SCALE,
            depth_min=MIN_DEPTH,
            depth_max=MAX_DEPTH,
            weight_threshold=MIN_WEIGHT,  # here it keeps weights from the threshold on
            trunc_voxel_multiplier=TRUNCATION,
            range_map_down_factor=self.range_down_factor,
        )
        return (time.perf_counter() - start) * 1000, float(np.mean(images["depth"].numpy() > 0))

    def mean_over(self, frames: list[Frame]) -> tuple[float, float]:
        times, hit_shares = zip(*map(self.cast, frames), strict=True)
        return statistics.mean(times), statistics.mean(hit_shares)


def time_raycast(grids: dict[Peer, Any], frames: list[Frame], repeats: int) -> Figures:
    """Trying the settings on a few of the views also warms up."""
    count = min(len(frames), VIEWS)
    views = [frames[i * len(frames) // count] for i in range(count)]
    ways = itertools.product(grids.items(), (False, True), (4, 8, 16))
    casters = [Raycaster(peer, grid, every, factor) for (peer, grid), every, factor in ways]
    trials = [(*caster.mean_over(views[::7]), caster) for caster in casters]
    enough_hits = 0.99 * max(hit_share for _, hit_share, _ in trials)
    *_, best = min((one for one in trials if one[1] >= enough_hits), key=lambda one: one[0])
    runs = [best.mean_over(views) for _ in range(repeats)]
    return {
        "raycast_20_views_ms": statistics.median(ms for ms, _ in runs),
        "raycast_20_views_hit_share": runs[0][1],
    }


def time_open3d(scan: Path, voxel: float, repeats: int) -> Figures:
    frames = list(read_frames(scan))
    blocks = count_blocks(scan, frames, voxel)
    # Open3D grows unless a whole frame's blocks still fit.
    peers = [Peer(scan, voxel, 2 * blocks, kind) for kind in (o3d.core.uint16, o3d.core.float32)]
    grids: dict[Peer, Any] = {}

    def fill_ms(peer: Peer) -> float:
        grids[peer] = peer.new_grid()
        return elapsed_ms(lambda: peer.integrate(grids[peer], frames)) / len(frames)

    def read_ms(extract: Callable[[Any], object]) -> float:
        return median_of_fastest(
            grids.values(), lambda grid: elapsed_ms(lambda: extract(grid)), repeats
        )[0]

    frame_ms, fastest = median_of_fastest(peers, fill_ms, repeats)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mesh.ply"
        runs = [elapsed_ms(lambda: fastest.files_to_ply(path)) for _ in range(repeats)]
    mesh = extract_mesh(grids[fastest])
    return {
        "version": o3d.__version__,
        "ms_per_frame": frame_ms,
        "ms_per_frame_queued": frame_ms,  # it has no queue
        "mesh_ms": read_ms(extract_mesh),
        "points_ms": read_ms(extract_points),
        **time_raycast(grids, frames, repeats),
        "files_to_ply_ms": statistics.median(runs),
        "blocks": blocks,
        "triangles": len(mesh.triangle.indices),
        "area": mesh.get_surface_area(),
    }


def make_scan_parser(description: str | None) -> argparse.ArgumentParser:
    parser = make_parser(description)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--voxel", type=float, default=0.01, help="metres (default 0.01)")
    return parser


if __name__ == "__main__":
    given = make_scan_parser(__doc__).parse_args()
    print_figures(time_open3d(given.scan, given.voxel, given.repeats))
