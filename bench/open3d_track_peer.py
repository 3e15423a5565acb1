#!/usr/bin/env python3
"""Tracks a scan from its first pose with Open3D's t.pipelines.slam, as `slabvox-bench track` does.

Needs the open3d package and a scan as for open3d_peer.py. It tracks, raycasts and fuses each frame,
with colour, and is judged by the distance of its positions from the scan's own, unaligned. It has
a wider search and band than its defaults, with which it loses a camera that moves fast. There is
one run, whose many frames stand in for repeats.
"""

import time
from typing import Any

import numpy as np
from measuring import Figures, print_figures
from open3d_peer import (
    DEPTH_SCALE,
    MIN_DEPTH,
    Frame,
    count_blocks,
    make_scan_parser,
    o3d,
    read_frames,
    read_intrinsics,
)

BLOCK_SIDE = 16  # voxels
TRUNCATION = 24.0  # voxels
DEPTH_DIFFERENCE = 0.15  # metres
ITERATIONS = (20, 10, 5)  # from coarse to fine
MAX_DEPTH = 3.0  # metres


def track(frames: list[Frame], camera: Any, voxel: float, blocks: int) -> Figures:
    odometry = o3d.t.pipelines.odometry
    criteria = [odometry.OdometryConvergenceCriteria(most) for most in ITERATIONS]
    method = odometry.Method.PointToPlane
    search = (MAX_DEPTH, DEPTH_DIFFERENCE, method, criteria)
    casting = (MAX_DEPTH, TRUNCATION, False)  # without colour
    slam, cpu = o3d.t.pipelines.slam, o3d.core.Device("CPU:0")
    given = [np.linalg.inv(frame.world_to_camera.numpy()) for frame in frames]
    pose = o3d.core.Tensor(given[0])
    model = slam.Model(voxel, BLOCK_SIDE, blocks, pose, cpu)
    size = (frames[0].depth.rows, frames[0].depth.columns)
    measured, cast = (slam.Frame(*size, o3d.core.Tensor(camera), cpu) for _ in range(2))
    errors, lost = [], 0
    start = time.perf_counter()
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
            model.integrate(measured, DEPTH_SCALE, MAX_DEPTH, TRUNCATION)
            model.synthesize_model_frame(cast, DEPTH_SCALE, MIN_DEPTH, *casting)
        errors.append(np.linalg.norm(pose.numpy()[:3, 3] - given[index][:3, 3]))
    return {
        "track_and_fuse_ms": (time.perf_counter() - start) * 1000 / len(frames),
        "version": o3d.__version__,
        "rms_error_mm": 1000 * float(np.sqrt(np.mean(np.square(errors)))),
        "worst_error_mm": 1000 * float(max(errors)),
        "lost_frames": lost,
    }


def main() -> None:
    given = make_scan_parser(__doc__).parse_args()
    frames = list(read_frames(given.scan))
    blocks = count_blocks(given.scan, frames, given.voxel)  # of the larger kind, more than enough
    print_figures(track(frames, read_intrinsics(given.scan), given.voxel, blocks))


if __name__ == "__main__":
    main()
