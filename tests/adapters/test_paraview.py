"""One session of the real ParaView, whose outputs are compared with the package's own."""

import importlib.util
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import open3d as o3d
import pytest

import slabvox
import slabvox.open3d


@pytest.fixture(scope="module")
def room(data):
    return slabvox.Scan(data / "room")[::4].fuse(0.04)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("paraview")


@pytest.fixture(scope="module")
def steps(data, survey_sphere, room, folder):
    room.save(folder / "é 100%s.svx")
    (folder / "damaged.svx").write_bytes((folder / "é 100%s.svx").read_bytes()[:500])
    slabvox.open3d.save(room, folder / "grid.npz")
    o3d.t.geometry.VoxelBlockGrid.load(str(folder / "grid.npz")).save(str(folder / "grid.npz"))

    packages = folder / "packages"  # these two alone, since ParaView has a NumPy of its own
    packages.mkdir()
    for name in ("slabvox", "slabvox_paraview"):
        (packages / name).symlink_to(Path(importlib.util.find_spec(name).origin).parent)
    subprocess.run(
        [
            *("xvfb-run", "--auto-servernum", "--server-args=-screen 0 640x480x24 -noreset"),
            *("pvpython", "--disable-registry", Path(__file__).with_name("paraview_session.py")),
            *(data, survey_sphere, folder),
        ],
        env={
            **os.environ,
            "PYTHONPATH": str(packages),
            "PV_PLUGIN_PATH": str(packages / "slabvox_paraview/plugin"),
        },
        check=True,
        timeout=300,
    )
    return pickle.loads((folder / "steps.pickle").read_bytes())


def complaints(step):
    return step["messages"].count("ERR") + step["messages"].count("WARN")


def assert_shows(step, source, min_weight=1):
    mesh = source.mesh(min_weight=min_weight, channels=True)
    assert not complaints(step)
    wanted = {"points": mesh.positions, "cells": mesh.triangles, "Normals": mesh.normals}
    wanted |= mesh.channels | ({} if mesh.colors is None else {"RGB": mesh.colors})
    assert step["mesh"].keys() == wanted.keys()
    for name, values in wanted.items():
        np.testing.assert_array_equal(step["mesh"][name].ravel(), values.ravel(), name)

    blocks, keys, edge = step["blocks"], source.active_blocks(), 8 * source.voxel
    assert np.array_equal(blocks["Key"], keys)
    corners = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    cubes = (keys[:, np.newaxis] + corners) * edge + source.origin
    np.testing.assert_allclose(blocks["points"][blocks["cells"]], cubes, rtol=0, atol=1e-6)
    assert len(blocks["points"]) == len(np.unique(blocks["points"], axis=0))


def shares(step, text):
    return [share for said, share in step["progress"] if said == text]


def test_a_scan(steps, room):
    assert_shows(steps["scan"], room)
    assert "7-Scenes" in steps["scan"]["assumptions"][0]
    progress = shares(steps["scan"], "Fusing")
    assert len(set(progress)) == 10
    assert progress == sorted(progress)


def test_a_new_threshold_does_not_fuse_again(steps, room):
    assert_shows(steps["threshold"], room, min_weight=2)
    assert shares(steps["threshold"], "Meshing")
    assert not shares(steps["threshold"], "Fusing")


def test_a_new_voxel_size_does(steps, data):
    assert_shows(steps["voxel"], slabvox.Scan(data / "room")[::4].fuse(0.08), min_weight=2)


def test_a_scans_options(steps, data):
    scan = slabvox.Scan(data / "sphere", max_depth=4, depth_scale=990, intrinsics=(99, 99, 80, 60))
    assert_shows(steps["options"], scan.fuse(0.04, truncation=3))


def test_poses_that_do_not_fit_give_a_warning(steps):
    assert complaints(steps["inverted"]) == 1
    assert "the frames disagree" in steps["inverted"]["messages"]


def test_other_files_are_not_listed_as_supported(steps):
    patterns = steps["file types"].split(";;")[0].partition("(")[2].removesuffix(")").split()
    assert "*.svx" in patterns
    assert "*" not in patterns


def test_survey_coordinates(steps, survey_sphere, survey_place):
    assert_shows(steps["survey"], slabvox.Scan(survey_sphere).fuse())
    radii = np.linalg.norm(steps["survey"]["mesh"]["points"] - survey_place, axis=1)
    assert np.abs(radii - 0.25).max() < 0.01


def test_maps(steps, room, data):
    assert_shows(steps["map"], room)
    assert_shows(steps["channels"], slabvox.Map.load(data / "formats/2.svx"))
    coarser = slabvox.Map(0.06)
    coarser.merge(room)
    assert_shows(steps["resampled"], coarser)


def test_a_grid_of_open3d(steps, room):
    points = steps["open3d"]["mesh"]["points"]
    assert not complaints(steps["open3d"])
    assert len(points) == pytest.approx(len(room.mesh().positions), rel=0.01)
    np.testing.assert_allclose(points.mean(axis=0), room.mesh().positions.mean(axis=0), atol=0.02)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("damaged", ["ERR", "damaged.svx"]),
        ("no scan", ["ERR", "formats", "no frames found"]),
        ("bad voxel", ["ERR", "voxel"]),
        ("bad threshold", ["ERR", "at least 1"]),
        ("aborted", ["WARN", "aborted"]),
        ("threshold too high", ["WARN", "weight of 1000"]),
    ],
)
def test_a_failure_gives_one_message_and_no_stale_mesh(steps, name, words):
    message = steps[name]["messages"]
    assert complaints(steps[name]) == 1
    assert all(word in message for word in words), message
    assert steps[name]["mesh"] is None


def test_the_reader_goes_on_after_failures(steps, room):
    assert_shows(steps["mended"], room)
    assert_shows(steps["reloaded"], room)


def test_a_saved_state_is_restored(steps, room):
    assert_shows(steps["restored"], room)


def test_the_picture_has_the_rooms_own_colours(steps, folder, room):
    """Shading keeps a colour's proportions, which a colour map would not."""
    pixels = np.asarray(o3d.io.read_image(str(folder / "room.png"))).reshape(-1, 3)
    shown = np.unique(pixels[(pixels != pixels[0]).any(axis=1)], axis=0) + 1.0
    real = np.unique(room.mesh().colors // 2 * 2, axis=0) + 1.0
    shown, real = (one / np.linalg.norm(one, axis=1, keepdims=True) for one in (shown, real))
    assert len(shown) > 200
    assert np.percentile((shown @ real.T).max(axis=1), 5) > 0.9995
