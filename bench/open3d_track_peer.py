#!/usr/bin/env python3
"""Tracks one scan from its first pose with Open3D's t.pipelines.slam and with Slabvox, on the CPU.

Needs the open3d package and a scan as for open3d_peer.py. Both track, raycast and fuse each frame,
with colour, and are judged by the distance of their positions from the scan's own, unaligned.
Open3D runs with its defaults, with the blocks and truncation of Slabvox, and with the wider search
and band that it needs when frames lie far apart.
"""

import resource
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from open3d_peer import DEPTH_SCALE, MAX_DEPTH, MIN_DEPTH, TRUNCATION, Frame, o3d, read_frames
from peer import Figures, make_parser, run_slabvox


@dataclass(frozen=True)
class Configuration:
    name: str
    block_side: int = 16  # voxels
    truncation: float = 8.0  # voxels
    depth_difference: float = 0.07  # metres
    iterations: tuple[int, ...] = (6, 3, 1)  # from coarse to fine
    max_depth: float = MAX_DEPTH  # metres


CONFIGURATIONS = [
    Configuration("defaults"),
    Configuration("small blocks", 8, TRUNCATION),
    Configuration("wide search", 16, 24.0, 0.15, (20, 10, 5), 3.0),
]


def track_with_open3d(
    frames: list[Frame], camera: Any, voxel: float, blocks: int, configuration: Configuration
) -> Figures:
    """`blocks` is how many of 8^3 voxels Slabvox needed."""
    side, truncation = configuration.block_side, configuration.truncation
    odometry = o3d.t.pipelines.odometry
    criteria = [odometry.OdometryConvergenceCriteria(most) for most in configuration.iterations]
    method = odometry.Method.PointToPlane
    search = (configuration.max_depth, configuration.depth_difference, method, criteria)
    casting = (configuration.max_depth, truncation, False)  # without colour
    slam, cpu = o3d.t.pipelines.slam, o3d.core.Device("CPU:0")
    given = [np.linalg.inv(frame.world_to_camera.numpy()) for frame in frames]
    pose = o3d.core.Tensor(given[0])
    model = slam.Model(voxel, side, 4 * blocks * 8**2 // side**2, pose, cpu)
    size = (frames[0].depth.rows, frames[0].depth.columns)
    measured, cast = (slam.Frame(*size, o3d.core.Tensor(camera), cpu) for _ in range(2))
    errors, lost = [], 0
    start, cpu_start = time.perf_counter(), time.process_time()
    for index, frame in enumerate(frames):
        measured.set_data_from_image("depth", frame.depth)
        measured.set_data_from_image("color", frame.color)
        try:
            if index > 0:
                found = model.track_frame_to_model(measured, cast, DEPTH_SCALE, *search)
                pose = pose @ found.transformation
        except RuntimeError:
            lost += 1
        else:
            model.update_frame_pose(index, pose)
            model.integrate(measured, DEPTH_SCALE, configuration.max_depth, truncation)
            model.synthesize_model_frame(cast, DEPTH_SCALE, MIN_DEPTH, *casting)
        errors.append(np.linalg.norm(pose.numpy()[:3, 3] - given[index][:3, 3]))
    return {
        "track_and_fuse_ms": (time.perf_counter() - start) * 1000 / len(frames),
        "processor_ms": (time.process_time() - cpu_start) * 1000 / len(frames),
        "rms_error_mm": 1000 * float(np.sqrt(np.mean(np.square(errors)))),
        "worst_error_mm": 1000 * float(max(errors)),
        "lost_frames": lost,
    }


def track_with_slabvox(build: Path, scan: Path, voxel: float, repeats: int) -> Figures:
    """Its processor time is an upper bound: it includes decoding the scan and fusing it once."""
    settings = [f"--voxel={voxel}", f"--truncation={TRUNCATION}", f"--max-depth={MAX_DEPTH}"]
    settings += [f"--repeats={repeats}", "--only=track_and_fuse_ms"]
    figures: Figures = run_slabvox(build, "slabvox-bench", "track", str(scan), *settings)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    calls = (repeats + 1) * figures["frames"]
    return figures | {"processor_ms": (used.ru_utime + used.ru_stime) * 1000 / calls}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--voxel", type=float, default=0.01, help="metres (default 0.01)")
    arguments = parser.parse_args()
    scan, voxel = arguments.scan, arguments.voxel

    o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
    frames = list(read_frames(scan))
    if not frames:
        parser.error(f"{scan} holds no frame-*.depth.png")
    ours = track_with_slabvox(arguments.build, scan, voxel, arguments.repeats)
    camera = np.loadtxt(scan / "camera-intrinsics.txt")
    peers = [
        track_with_open3d(frames, camera, voxel, int(ours["blocks"]), configuration)
        for configuration in CONFIGURATIONS
    ]
    print(f"{len(frames)} frames at {voxel} m, {ours['threads']} threads, Open3D {o3d.__version__}")
    names = [configuration.name for configuration in CONFIGURATIONS] + ["Slabvox"]
    print(" " * 22 + "".join(f"{name:>14}" for name in names))
    for key in peers[0]:
        print(f"{key:22}" + "".join(f"{figures[key]:14.2f}" for figures in [*peers, ours]))


if __name__ == "__main__":
    main()
