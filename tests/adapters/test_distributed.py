"""A cluster of three processes on this machine gives the map of a single run."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream

import slabvox
from slabvox.distributed import InexactWarning, fuse

VOXEL = 0.02
WORKERS = 3


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("workers")


@pytest.fixture(scope="module")
def client(scratch):
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=scratch,
        ) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def scan(data):
    return slabvox.Scan(data / "sphere")


def assert_as_single_run(client, scan, shards=None, **options):
    single, spread = (
        scan.fuse(VOXEL, **options),
        fuse(client, scan, VOXEL, shards=shards, **options),
    )
    assert single.count_blocks() > 0
    assert spread.digest() == single.digest()
    assert spread.settings() == single.settings()
    assert spread.info().geometry_exact


@pytest.mark.parametrize("shards", [None, 1, 5, 1000])
def test_any_number_of_shards(client, scan, scratch, shards):
    assert_as_single_run(client, scan, shards)
    assert not list(scratch.rglob("*.svx"))


def test_workers_share_the_frames_and_merge_in_a_tree(client, scan):
    with get_task_stream(client) as stream:
        fuse(client, scan, VOXEL, shards=18)
    fusing = [task for task in stream.data if "fuse_shard" in task["key"]]
    assert len(fusing) == 18
    assert len({task["worker"] for task in fusing}) > 1
    assert len(stream.data) == 18 + 5 + 1


def test_more_workers_than_frames(client, scan):
    assert_as_single_run(client, scan[3:5])
    assert fuse(client, scan[:0]).count_blocks() == 0


def test_slices_and_settings(client, data):
    scan = slabvox.Scan(data / "room-noisy", max_depth=2.5, weighting="angle")[::-2]
    assert_as_single_run(client, scan, truncation=3, free_space=True, color=False)


def test_a_survey_origin(client, survey_sphere):
    assert_as_single_run(client, slabvox.Scan(survey_sphere))
    assert any(fuse(client, survey_sphere, VOXEL).origin)


def test_point_clouds(client, tmp_path):
    random = np.random.default_rng(1)
    for number in range(5):
        points = random.uniform([-0.3, -0.3, 1], [0.3, 0.3, 1.01], (500, 3))
        header = "ply\nformat ascii 1.0\nelement vertex 500\n"
        header += "".join(f"property float {axis}\n" for axis in "xyz") + "end_header"
        np.savetxt(tmp_path / f"{number}.ply", points, header=header, comments="")
    np.savetxt(tmp_path / "poses.txt", [np.eye(4).ravel()] * 5)
    assert_as_single_run(client, slabvox.Scan(tmp_path), free_space=True)


def test_relative_paths(client, sphere_copy, monkeypatch):
    monkeypatch.chdir(sphere_copy.parent)
    Path("sphere/camera-intrinsics.txt").rename("camera.txt")
    assert_as_single_run(client, slabvox.Scan("sphere", intrinsics="camera.txt"))


def test_changed_files_are_read_again(client, data, tmp_path):
    room = shutil.copytree(data / "room-noisy", tmp_path / "room")
    before = fuse(client, room, 0.1).digest()
    shutil.copy(room / "frame-000001.color.png", room / "frame-000000.color.png")
    assert before != fuse(client, room, 0.1).digest() == slabvox.Scan(room).fuse(0.1).digest()


def test_full_sums_give_a_warning_and_the_same_surface(client, data, tmp_path):
    shutil.copy(data / "sphere/camera-intrinsics.txt", tmp_path)
    for number in range(1030):
        for kind in ("depth.png", "color.png", "pose.txt"):
            (tmp_path / f"frame-{number:06d}.{kind}").symlink_to(
                data / f"sphere/frame-000000.{kind}"
            )
    with pytest.warns(InexactWarning, match="more colours than"):
        spread = fuse(client, tmp_path, 0.1).mesh(min_weight=1030)
    single = slabvox.Scan(tmp_path)[:1].fuse(0.1).mesh()
    assert len(single.positions) > 0
    np.testing.assert_allclose(spread.positions, single.positions, atol=1e-6)
    np.testing.assert_allclose(spread.colors, single.colors, atol=1)


def test_a_frames_warning_reaches_the_client(client, data):
    with pytest.warns(slabvox.FrameWarning, match="depth.scale"):
        fuse(client, slabvox.Scan(data / "sphere", depth_scale=1), VOXEL, shards=6)


def test_poses_are_checked_on_the_client(client, data):
    with pytest.warns(slabvox.FrameWarning, match="drop invert_poses=True"):
        fuse(client, slabvox.Scan(data / "room", invert_poses=True)[:2], 0.1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"carve": True}, "carve depends on the order"),
        ({"max_weight": 10}, "max_weight depends on the order"),
        ({"shards": 0}, "at least 1"),
        ({"worker_options": {"truncation": 2}}, "not in worker_options"),
        ({"worker_options": {"threads": 100_000}}, "on the worker .*threads"),
    ],
)
def test_refusals(client, scan, options, words):
    with pytest.raises(slabvox.ArgumentError, match=words):
        fuse(client, scan, VOXEL, **options)


def test_a_part_that_does_not_fit_is_called_so(client, scan):
    with pytest.raises(slabvox.OutOfMemoryError, match="a part of the map has"):
        fuse(client, scan, VOXEL, max_blocks=10)


def test_tracking_is_refused(client, data):
    with pytest.raises(slabvox.ArgumentError, match="track depends on the order"):
        fuse(client, slabvox.Scan(data / "sphere", track=True))


def test_a_bad_frame_is_named(client, sphere_copy):
    (sphere_copy / "frame-000020.depth.png").write_text("no image")
    with pytest.raises(slabvox.ScanError, match=r"on the worker .*frame-000020\.depth\.png"):
        fuse(client, sphere_copy, VOXEL, shards=9)


@pytest.mark.parametrize("lacking", ["*", "frame-000003.*", "*20.color.png", "*25.depth.png"])
def test_a_worker_that_lacks_files(client, sphere_copy, lacking):
    scan = slabvox.Scan(sphere_copy)
    for path in sphere_copy.glob(lacking):
        path.unlink()
    with pytest.raises(slabvox.ScanError, match=r"on the worker .*sphere"):
        fuse(client, scan, VOXEL)


def test_without_dask():
    script = "import sys; sys.modules['distributed'] = None; import slabvox.distributed"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ImportError: slabvox.distributed needs Dask" in run.stderr


def test_workers_are_killed_while_fusing_and_merging(client, scan, tmp_path):
    def arm(method, fatal_call):
        """The first process to get this far dies within its task, with the parts that it holds."""
        real, calls = getattr(slabvox.Map, method), []

        def counted(*arguments, **options):
            result = real(*arguments, **options)
            calls.append(None)
            if len(calls) == fatal_call:
                try:
                    (tmp_path / method).touch(exist_ok=False)
                except FileExistsError:
                    return result
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        setattr(slabvox.Map, method, counted)

    # Shards have two frames, so the third is half way through a worker's second.
    for method, fatal_call in (("integrate", 3), ("merge", 1)):
        client.wait_for_workers(WORKERS)
        before = set(client.run(os.getpid).values())
        client.run(arm, method, fatal_call)
        assert_as_single_run(client, scan, shards=13)
        assert (tmp_path / method).exists()
        client.wait_for_workers(WORKERS)
        assert len(before - set(client.run(os.getpid).values())) == 1
