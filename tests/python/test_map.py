"""Settings, files, blocks, edits and channels."""

import copy
import functools
import re

import numpy as np
import pytest
from scenes import DATA, EYE, HEIGHT, ROOT, WIDTH, K, flat_wall, moved, wall_map, wall_points

import slabvox

CHANNELS = (
    slabvox.Channel.label("kind"),
    slabvox.Channel.vector("heat", (-10, 10)),
    slabvox.Channel.vector("feature", (0, 1), size=5),
)
FEATURE = np.linspace(0, 1, 5)


def painted_wall(device):
    m = slabvox.Map(0.02, channels=CHANNELS, device=device)
    channels = {
        "kind": np.full((HEIGHT, WIDTH), 300),
        "heat": np.full((HEIGHT, WIDTH), -3),
        "feature": np.tile(FEATURE, (3, 4, 1)),
    }
    m.integrate(flat_wall(), K, EYE, channels=channels)
    return m


def test_the_version_is_the_projects():
    declared = re.search(r"slabvox VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert slabvox.__version__ == declared[1]


def test_settings_survive_a_file(device, tmp_path):
    settings = {
        "voxel": 0.05,
        "truncation": 3,
        "color": False,
        "carve": True,
        "free_space": True,
        "max_weight": 9,
        "origin": (1, 2, 3),
        "channels": CHANNELS,
    }
    path = tmp_path / "wänd 1.svx"
    with slabvox.Map(**settings, device=device) as m:
        m.integrate(flat_wall(), K, EYE)
        m.save(path)
        with slabvox.Map.load(path, device="cpu", threads=1, paging=False) as loaded:
            assert (loaded.settings(), loaded.digest()) == (settings, m.digest())
            info = loaded.info()
            assert (info.threads, info.paging, info.file_format, info.device) == (
                1,
                False,
                2,
                "cpu",
            )
        assert m.device.startswith(device)
        assert (m.stream is None) == (device == "cpu")
        m.set_forgetting(max_weight=None, carve=False)
        assert m.settings() == settings | {"max_weight": None, "carve": False}


def test_errors_carry_the_plugins_message(tmp_path):
    with pytest.raises(OSError, match=r"absent\.svx"):
        slabvox.Map.load(tmp_path / "absent.svx")
    with pytest.raises(slabvox.FormatError, match=r"intrinsics\.txt"):
        slabvox.Map.load(DATA / "room/camera-intrinsics.txt")
    with pytest.raises(slabvox.NoDeviceError):
        slabvox.Map(device="cuda:99")
    with pytest.raises(ValueError, match="zero byte"):
        wall_map().save(tmp_path / "a.svx\0b")
    with pytest.raises(TypeError, match="pickled"):
        copy.copy(wall_map())
    with pytest.raises(TypeError, match="its arrays can"):
        copy.copy(wall_map().mesh())
    with pytest.raises(slabvox.ArgumentError, match="made with color=False"):
        wall_map(color=False).integrate(flat_wall(), K, EYE, np.ones((30, 40), np.uint8))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"voxel": 0}, "voxel is 0"),
        ({"voxel": 1000}, "voxel_size is 1000"),
        ({"device": "gpu"}, "auto, cpu, cuda"),
        ({"device": "cuda:x"}, "cuda:N"),
        ({"threads": -1}, "threads is -1"),
        ({"max_blocks": 0}, "max_blocks is 0"),
        ({"origin": (1, 2)}, "origin must be three"),
        ({"channels": [slabvox.Channel("x" * 32)]}, "at most 31"),
        ({"channels": [slabvox.Channel(f"c{i}") for i in range(9)]}, "at most 8"),
        ({"voxel": "0.1"}, "voxel must be a number"),
        ({"channels": ["heat"]}, "like Channel.label"),
        ({"voxel_size": 0.1}, "unexpected keyword argument 'voxel_size'"),
    ],
)
def test_bad_settings(options, words):
    with pytest.raises((slabvox.ArgumentError, TypeError), match=words):
        slabvox.Map(**options)


def test_negative_counts_are_named():
    m, point = wall_map(), (0, 0, 1)
    for call in m.mesh, m.pieces, m.prune, m.distances, functools.partial(m.sample, point):
        with pytest.raises(slabvox.ArgumentError, match="min_weight is -1"):
            call(min_weight=-1)
    for call in m.pieces, m.changes:
        with pytest.raises(slabvox.ArgumentError, match="since is -1"):
            call(-1)
    with pytest.raises(slabvox.ArgumentError, match="ticket is -1"):
        m.wait(-1)


def test_whole_numbers_of_any_type():
    m = wall_map()
    assert m.wait(np.int64(1)).pixels.used > 0
    assert len(m.mesh(min_weight=1.0).triangles) > len(m.mesh(min_weight=np.uint8(2)).triangles)
    with pytest.raises(slabvox.ArgumentError, match=r"min_weight is 0\.5, but must be a whole"):
        m.mesh(min_weight=0.5)
    for size in 4, (1, 1, 0.5), (1, 1, -1), np.full(3, 2048, np.int32):
        with pytest.raises(slabvox.ArgumentError, match="voxels"):
            m.read_box((0, 0, 0), size)


@pytest.mark.parametrize("name", ["room.ply", "room.GLB", "room.npz"])
def test_a_map_is_not_saved_under_another_formats_name(name, tmp_path):
    with pytest.raises(slabvox.ArgumentError, match=r"writes an \.svx file; .* use .*save"):
        wall_map().save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_blocks_are_listed_by_box_and_frustum(sphere):
    keys = sphere.active_blocks()
    assert (keys.dtype, keys.shape) == (np.int32, (sphere.count_blocks(), 3))
    right = ((0.01, -np.inf, -np.inf), (np.inf,) * 3)
    np.testing.assert_array_equal(sphere.active_blocks(right), keys[keys[:, 0] >= 0])
    assert sphere.count_blocks(right) == (keys[:, 0] >= 0).sum()
    before = slabvox.Camera(WIDTH, HEIGHT, K, moved(z=-3))
    assert len(sphere.active_blocks(before)) == len(keys)
    assert len(sphere.active_blocks(slabvox.Camera(WIDTH, HEIGHT, K, moved(z=3)))) == 0


def test_voxels_run_z_y_x(device):
    with wall_map(device) as m:
        block = m.read_blocks([(0, 0, 6)])
        assert block.color.shape == (1, 8, 8, 8, 3)
        np.testing.assert_allclose(
            block.distance[0, :5, 2, 3], [0.04, 0.02, 0, -0.02, -0.04], atol=1e-4
        )
        box = m.read_box((1, 2, 48), (3, 4, 5), fields=["distance"])
        assert box.weight is None
        np.testing.assert_array_equal(box.distance, block.distance[0, :5, 2:6, 1:4])
        with pytest.raises(slabvox.ArgumentError, match="fields has 'tsdf'"):
            m.read_box((0, 0, 0), (1, 1, 1), fields=["tsdf"])
        with pytest.raises(slabvox.ArgumentError, match=r"2\^31"):
            m.read_box((0, 0, 0), (9999, 9999, 9999))


def test_written_blocks_read_back_with_their_channels(device):
    with painted_wall(device) as m, slabvox.Map(**m.settings(), device=device) as twin:
        keys = m.active_blocks()
        voxels = m.read_blocks(keys)
        twin.write_blocks(keys, *voxels)
        again = twin.read_blocks(keys)
        np.testing.assert_array_equal(again.weight, voxels.weight)
        np.testing.assert_allclose(again.distance, voxels.distance, atol=1e-5)
        for name in "kind", "heat", "feature":
            np.testing.assert_allclose(again.channels[name], voxels.channels[name], atol=1e-3)
        with pytest.raises(ValueError, match="weight has 512 elements"):
            twin.write_blocks(keys, voxels.distance, voxels.weight[:1])


def test_channels_come_out_everywhere(device):
    with painted_wall(device) as m:
        for found in (
            m.mesh(channels=True).channels,
            next(iter(m.pieces(channels=True))).channels,
            m.sample([(0, 0, 1)], channels=True).channels,
            m.cast_rays([(0, 0, 0)], [(0, 0, 1)], channels=True).channels,
        ):
            assert found["kind"][0] == 300
            assert found["heat"][0] == pytest.approx(-3, abs=1e-3)
            np.testing.assert_allclose(found["feature"][0], FEATURE, atol=1e-4)
        assert m.mesh().channels == {}
        hits = m.raycast(slabvox.Camera(WIDTH, HEIGHT, K, EYE), channels="feature")
        assert {name: it.shape for name, it in hits.channels.items()} == {"feature": (30, 40, 5)}

        m.clear()
        with pytest.warns(slabvox.FrameWarning, match="cut off in channels: heat"):
            m.wait(m.integrate_cloud(wall_points(), EYE, channels={"heat": np.full(1200, 11.0)}))
        assert m.sample((0, 0, 1), channels=["heat"]).channels["heat"] == pytest.approx(10)


def test_changes_follow_the_map(sphere):
    keys, start = sphere.active_blocks(), sphere.revision()
    np.testing.assert_array_equal(sphere.changes().added, keys)
    assert sphere.erase_blocks(keys[:2]) == 2
    sphere.integrate(flat_wall(), K, moved(x=9))
    changes = sphere.changes(start)
    np.testing.assert_array_equal(changes.removed, keys[:2])
    assert len(changes.added) == sphere.count_blocks() - len(keys) + 2
    assert (len(changes.changed), changes.reset, changes.revision) == (0, False, sphere.revision())


def test_erasing_and_forgetting(sphere):
    triangles, count = len(sphere.mesh().triangles), sphere.count_blocks()
    count -= sphere.prune()
    assert (len(sphere.mesh().triangles), sphere.count_blocks()) == (triangles, count)
    assert sphere.erase_ball((0, 0, 0), 9, outside=True) == 0
    assert sphere.erase_box(((0.01, -9, -9), (9, 9, 9))) > 0
    assert sphere.active_blocks()[:, 0].max() == -1
    assert sphere.erase_box(((-9, 0.01, -9), (9, 9, 9)), outside=True) > 0
    assert sphere.active_blocks()[:, 1].min() == 0
    assert sphere.erase_ball((-0.24, 0.08, 0.08), 0.01) == 1
    keys = sphere.active_blocks()
    weights = sphere.read_blocks(keys).weight
    sphere.decay(0.5)
    np.testing.assert_array_equal(sphere.read_blocks(keys).weight, weights // 2)
    assert not sphere.info().geometry_exact
    sphere.clear()
    assert (sphere.count_blocks(), sphere.mesh().triangles.shape) == (0, (0, 3))


def test_merging(sphere, frames):
    with slabvox.Map(0.02, device=sphere.device) as m, slabvox.Map(0.02, device="cpu") as rest:
        m.fuse(frames[:4])
        rest.fuse(frames[4:])
        assert m.merge(rest) is False
        assert m.digest() == sphere.digest()
        m.clear()
        assert m.merge(sphere, moved(x=5.005)) is True
        assert m.mesh().positions[:, 0].max() == pytest.approx(5.255, abs=0.02)
        with pytest.raises(slabvox.ArgumentError):
            m.merge(m)
        rest.close()
        with pytest.raises(slabvox.ClosedError):
            m.merge(rest)
