#!/usr/bin/env python3
"""Times Open3D's VoxelBlockGrid and Slabvox on the CPU, on one scan in one run, and compares them.

Needs the open3d package and a scan with colour whose frames lie beside camera-intrinsics.txt.
Open3D gets 8^3 blocks, a presized table and, for each figure, the faster of its two voxel types.
Its raycast gets the fastest of several settings that hit as many pixels as the best of them.
"""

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
from peer import (
    Figures,
    elapsed_ms,
    load,
    make_parser,
    median_after_warm_up,
    print_ratios,
    run_slabvox,
)

o3d = load("open3d")

DEPTH_SCALE = 1000.0  # units per metre
MIN_DEPTH = 0.1  # metres
MAX_DEPTH = 4.0  # metres
TRUNCATION = 4.0  # voxels
MIN_WEIGHT = 4
WIDTH, HEIGHT = 640, 480  # pixels of a raycast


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
    with ThreadPoolExecutor() as pool:
        yield from pool.map(read_frame, sorted(scan.glob("frame-*.depth.png")))


@dataclass(frozen=True)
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

    def intrinsics(self) -> Any:
        return np.loadtxt(self.scan / "camera-intrinsics.txt")

    def integrate(self, grid: Any, frames: Iterable[Frame]) -> None:
        camera = o3d.core.Tensor(self.intrinsics())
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
        camera = self.peer.intrinsics()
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


def time_raycast(peer: Peer, grid: Any, frames: list[Frame], repeats: int) -> Figures:
    """Trying the settings on ten frames also warms up."""
    sample = frames[:: max(len(frames) // 10, 1)]
    casters = [Raycaster(peer, grid, *way) for way in itertools.product((False, True), (4, 8, 16))]
    trials = [(*caster.mean_over(sample), caster) for caster in casters]
    enough_hits = 0.99 * max(hit_share for _, hit_share, _ in trials)
    *_, best = min((one for one in trials if one[1] >= enough_hits), key=lambda one: one[0])
    runs = [best.mean_over(frames) for _ in range(repeats)]
    return {"raycast_ms": statistics.median(ms for ms, _ in runs), "raycast_hit_share": runs[0][1]}


def fresh_file_ms(write: Callable[[Path], object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return elapsed_ms(lambda: write(Path(folder) / "mesh.ply"))


def time_open3d(peer: Peer, frames: list[Frame], repeats: int) -> Figures:
    grid = peer.new_grid()

    def ms_per_frame() -> float:
        nonlocal grid
        grid = peer.new_grid()
        return elapsed_ms(lambda: peer.integrate(grid, frames)) / len(frames)

    frame_ms = median_after_warm_up(ms_per_frame, repeats)
    mesh = extract_mesh(grid)
    return {
        "ms_per_frame": frame_ms,
        "ms_per_frame_queued": frame_ms,  # it has no queue
        "mesh_ms": median_after_warm_up(lambda: elapsed_ms(lambda: extract_mesh(grid)), repeats),
        "points_ms": median_after_warm_up(
            lambda: elapsed_ms(lambda: extract_points(grid)), repeats
        ),
        "points_count": len(extract_points(grid).point.positions),
        **time_raycast(peer, grid, frames, repeats),
        "files_to_ply_ms": median_after_warm_up(lambda: fresh_file_ms(peer.files_to_ply), repeats),
        "blocks": grid.hashmap().size(),
        "triangles": len(mesh.triangle.indices),
        "area": mesh.get_surface_area(),
    }


def time_slabvox(build: Path, scan: Path, voxel: float, repeats: int) -> Figures:
    def run(program: str, command: str, *options: str) -> Any:
        settings = [f"--voxel={voxel}", f"--truncation={TRUNCATION}", f"--max-depth={MAX_DEPTH}"]
        settings += [f"--min-weight={MIN_WEIGHT}"]
        return run_slabvox(build, program, command, str(scan), *settings, *options)

    def files_to_ply_ms() -> float:
        return fresh_file_ms(lambda path: run("slabvox", "fuse", f"--mesh={path}"))

    figures: Figures = run("slabvox-bench", "fuse", f"--repeats={repeats}")
    figures |= run("slabvox-bench", "view", f"--repeats={repeats}", "--only=points_ms,raycast_ms")
    figures["files_to_ply_ms"] = median_after_warm_up(files_to_ply_ms, repeats)
    return figures


def print_comparison(ours: Figures, peers: list[Figures]) -> None:
    times = ["ms_per_frame", "ms_per_frame_queued", "mesh_ms", "points_ms", "raycast_ms"]
    print_ratios(ours, peers, [*times, "files_to_ply_ms"])
    for key in ("blocks", "triangles", "area", "points_count", "raycast_hit_share"):
        print(f"{key:22}{peers[0][key]:12.7g}{ours[key]:12.7g}")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--voxel", type=float, default=0.01, help="metres (default 0.01)")
    arguments = parser.parse_args()
    scan, voxel, repeats = arguments.scan, arguments.voxel, arguments.repeats

    frames = list(read_frames(scan))
    if not frames:
        parser.error(f"{scan} holds no frame-*.depth.png")
    ours = time_slabvox(arguments.build, scan, voxel, repeats)
    block_count = 2 * int(ours["blocks"])  # Open3D grows unless a whole frame's blocks still fit
    peers = [
        time_open3d(Peer(scan, voxel, block_count, attribute_type), frames, repeats)
        for attribute_type in (o3d.core.uint16, o3d.core.float32)
    ]
    print(f"{len(frames)} frames at {voxel} m, {ours['threads']} threads, Open3D {o3d.__version__}")
    print_comparison(ours, peers)


if __name__ == "__main__":
    main()
