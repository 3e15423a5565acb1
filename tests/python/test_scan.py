"""Scans, against the slabvox command."""

import json
import os
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scenes import DATA, wall_map

import slabvox

LAYOUTS = "redwood tum icl replica scannet 3dscanner stray nerfstudio-fisheye kitti ply"
SCANS = os.environ.get("SLABVOX_SCANS")
REAL = sorted(path for path in Path(SCANS).iterdir() if path.is_dir()) if SCANS else []


@pytest.fixture
def command_digest(programs):
    def digest(folder, *options):
        command = [programs / "slabvox", "fuse", folder, "--device=cpu", "--json", *options]
        return int(json.loads(subprocess.check_output(command))["digest"], 16)

    return digest


@pytest.fixture
def copied(tmp_path):
    for path in (DATA / "sphere").iterdir():
        if path.name < "frame-000006":
            shutil.copy(path, tmp_path)
    return tmp_path


def digest(scan, voxel=0.05, **options):
    with scan.fuse(voxel, **options) as m:
        assert m.count_blocks() > 0
        return m.digest()


def test_the_mesh_file_is_the_commands(device, command_digest, tmp_path):
    expected = command_digest(DATA / "sphere", "--mesh", tmp_path / "command.ply")
    with slabvox.Scan(DATA / "sphere").fuse(device=device) as m:
        assert m.digest() == expected
        m.mesh().save(tmp_path / "python.ply")
    assert (tmp_path / "python.ply").read_bytes() == (tmp_path / "command.ply").read_bytes()


@pytest.mark.parametrize("layout", LAYOUTS.split())
@pytest.mark.filterwarnings("ignore:.*the frames disagree")  # two are far apart
def test_every_layout(layout, programs, command_digest, tmp_path):
    folder = tmp_path / "scan"
    generate = [programs / "slabvox-generate", "--layout", layout, "--frames=2", folder]
    small = [] if layout in ("icl", "tum") else ["--width=128", "--height=96"]
    subprocess.run(generate + small, check=True, capture_output=True)
    folder /= "office0" if layout == "replica" else ""
    assert digest(slabvox.Scan(folder), 0.2) == command_digest(folder, "--voxel=0.2")


@pytest.mark.parametrize("folder", REAL, ids=str)
def test_real_scans(folder, command_digest):
    poses = next(folder.glob("T_*.txt"), None)
    expected = command_digest(folder, "--frames=:3", *(["--poses", poses] if poses else []))
    assert digest(slabvox.Scan(folder, poses=poses)[:3], None) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"frames": slice(None, 1, -2)}, "--frames=:1:-2"),
        ({"intrinsics": (99.5, 101, 80, 60)}, "--intrinsics=99.5,101,80,60"),
        ({"intrinsics": "99.5,101,80,60"}, "--intrinsics=99.5,101,80,60"),
        ({"depth_scale": 900, "weighting": "angle"}, "--depth-scale=900 --weighting=angle"),
        ({"invert_poses": True, "opengl_axes": True}, "--invert-poses --opengl-axes"),
        ({"min_depth": 0.77, "max_depth": 0.9}, "--min-depth=0.77 --max-depth=0.9"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*the frames disagree")
def test_options(options, words, command_digest, copied):
    expected = command_digest(copied, "--voxel=0.05", *words.split())
    assert digest(slabvox.Scan(copied, **options)) == expected != digest(slabvox.Scan(copied))


def test_poses_that_do_not_fit_give_a_warning(tmp_path):
    good = slabvox.Scan(DATA / "room")
    np.savetxt(tmp_path / "inverse.txt", np.linalg.inv(good.poses).reshape(-1, 16))
    given = {"folder": good.folder, "poses": tmp_path / "inverse.txt"}
    scan = slabvox.Scan(**given)
    for use in lambda: scan[:2].fuse(0.1), lambda: list(pickle.loads(pickle.dumps(scan[:1]))):
        with pytest.warns(slabvox.FrameWarning, match="camera: add invert_poses=True") as told:
            use()
        assert [warning.filename for warning in told] == [__file__]
    with pytest.warns(slabvox.FrameWarning, match="use depth_scale=1000"):
        slabvox.Scan(good.folder, depth_scale=5000).check_poses()
    for mended in {"invert_poses": True}, {"track": True}:
        slabvox.Scan(**given, **mended).check_poses()  # a warning would be raised


def test_long_messages_are_whole(tmp_path):
    folder = tmp_path.joinpath(*["long" * 50] * 3)
    folder.mkdir(parents=True)
    with pytest.raises(slabvox.ScanError, match=r"(?s)It is empty.*Replica.*\.ply"):
        slabvox.Scan(folder)
    with pytest.raises(slabvox.FileError, match="No such file"):
        wall_map().mesh().save(folder / "absent/mesh.ply")


def test_tracking(command_digest):
    scan = slabvox.Scan(DATA / "room", track=True, frames=slice(3))
    expected = command_digest(scan.folder, "--voxel=0.05", "--track", "--frames=:3")
    assert digest(scan) == expected != digest(slabvox.Scan(DATA / "room")[:3])
    with slabvox.Map(0.05, device="cpu") as m:
        with pytest.warns(slabvox.FrameWarning, match="lost 1 of 2 frames, the first at index 1"):
            course = m.fuse(slabvox.Scan(DATA / "room-noisy", track=True)[:2])
        assert [found.state for found in course] == ["started", "lost"]


def test_survey_coordinates_get_an_origin(copied, command_digest):
    poses = slabvox.Scan(copied).poses
    poses[:, :3, 3] += 512345, 4012345, 99
    np.savetxt(copied / "survey.txt", poses.reshape(-1, 16))
    scan = slabvox.Scan(copied, poses=copied / "survey.txt")
    assert scan[4:].map_settings(0.05)["origin"] == (512350, 4012350, 100)
    assert digest(scan) == command_digest(copied, "--voxel=0.05", "--poses", copied / "survey.txt")


def test_indexing_slicing_and_iterating_agree(copied):
    scan = slabvox.Scan(copied, threads=3)
    frames = list(scan)
    assert (len(scan), scan.has_color, scan.has_clouds, scan.times) == (6, True, False, None)
    for part, expected in (scan[::-2][1:], frames[::-2][1:]), (scan[9:], []):
        assert len(part) == len(part.poses) == len(part.files) == len(expected)
        for i, (frame, other) in enumerate(zip(part, expected, strict=True)):
            for found in frame, part[i]:
                np.testing.assert_array_equal(found.depth, other.depth)
                np.testing.assert_array_equal(found.color, other.color)
                np.testing.assert_array_equal(found.pose, part.poses[i])
    assert scan[::-2].files[1].depth == copied / "frame-000003.depth.png"
    np.testing.assert_array_equal(next(reversed(scan)).depth, scan[-1].depth)
    with pytest.raises(IndexError):
        scan[6]
    assert digest(scan, color=False) != digest(scan)


def test_a_pickle_holds_only_arguments(copied, monkeypatch):
    monkeypatch.chdir(copied)
    scan = slabvox.Scan(".", max_depth=0.9)[1::2]
    pickled = pickle.dumps(scan)
    monkeypatch.chdir("/")
    assert len(pickled) < 1000
    assert digest(pickle.loads(pickled)) == digest(scan)
    for path in copied.glob("frame-000005*"):
        path.unlink()
    with pytest.raises(slabvox.ScanError, match="has 5 frames here, but had 6"):
        pickle.loads(pickled)


def test_bad_files_are_named(copied):
    (copied / "frame-000002.depth.png").write_bytes(b"not a picture")
    for kind in "depth", "color":
        shutil.copy(
            DATA / f"room-noisy/frame-000000.{kind}.png", copied / f"frame-000004.{kind}.png"
        )
    scan = slabvox.Scan(copied)
    with pytest.raises(slabvox.ScanError, match=r"frame-000002\.depth\.png"):
        scan.fuse()
    for read in lambda: scan[4], lambda: list(scan[4:5]):
        with pytest.raises(slabvox.ScanError, match="320x240 pixels, but"):
            read()
    (copied / "camera-intrinsics.txt").unlink()
    with pytest.raises(slabvox.ScanError, match="Give intrinsics="):
        slabvox.Scan(copied)
    with pytest.raises(TypeError, match="frames must be a slice"):
        slabvox.Scan(copied, frames=3)
    with pytest.raises(OSError, match="absent"):
        slabvox.Scan(copied / "absent")
