"""Unusual, damaged and foreign grid files, and saves that fail."""

import os
import resource
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import slabvox
from slabvox.open3d import ConversionWarning, load, save

KEYS = np.array([[-3, 0, 7], [5, -1, 2]], np.int32)


def voxels(value, width=1, dtype=np.float32, resolution=8):
    return np.full((len(KEYS), *(resolution,) * 3, width), value, dtype)


def grid_arrays(**attributes):
    attributes = {"tsdf": voxels(0.5), "weight": voxels(3), **attributes}
    arrays = {
        "key": KEYS,
        "voxel_size": np.array([0.01], np.float32),
        "block_resolution": np.array([attributes["tsdf"].shape[1]]),
        "CUDA:0": np.zeros((), np.uint8),
    }
    for number, (name, values) in enumerate(attributes.items()):
        arrays[f"attr_name_{name}"] = np.array([number], np.int32)
        arrays[f"value_{number:03d}"] = values
    return arrays


@pytest.fixture
def path(tmp_path):
    return tmp_path / "grid.npz"


@pytest.fixture
def load_arrays(path):
    def write_and_load(arrays, **options):
        np.savez(path, **{name: one for name, one in arrays.items() if one is not None})
        return load(path, truncation=8, **options)

    return write_and_load


@pytest.fixture(scope="module")
def sphere(data):
    return slabvox.Scan(data / "sphere").fuse(0.02, truncation=3)


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_a_grid_from_a_gpu_loads_on_the_cpu(path, write):
    write(path, **grid_arrays(color=voxels([10, 20, 30], 3, np.uint16)))
    read = load(path, truncation=8, device="cpu").read_blocks(KEYS)
    np.testing.assert_allclose(read.distance, 0.04, atol=1e-5)
    assert (read.weight == 3).all()
    assert (read.color == [10, 20, 30]).all()


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        ([0.4, 127.6, 255.0001], {}, [0, 128, 255]),
        ([0.2, 0.4, 1], {}, [51, 102, 255]),
        ([0, 255 * 100, 255 * 255], {"full_color": 255 * 255}, [0, 100, 255]),
        ([0, 0, 0], {}, [0, 0, 0]),
    ],
)
def test_colour_ranges(load_arrays, stored, options, expected):
    loaded = load_arrays(grid_arrays(color=voxels(stored, 3)), **options)
    assert (loaded.read_blocks(KEYS).color == expected).all()


def test_black_stays_black(load_arrays):
    tsdf, color = voxels(0.1), voxels(0, 3)
    tsdf[:, :4], color[1] = -0.1, 200
    colors = load_arrays(grid_arrays(tsdf=tsdf, color=color)).mesh().colors
    assert set(colors.max(axis=1)) == {1, 200}


@pytest.mark.parametrize(
    ("stored", "words", "kept", "scale", "scaled"),
    [(0.25, "rounded", 1, 16, 4), (2.75, "rounded", 3, 4, 11), (1e5, "cut off", 65535, 0.5, 50000)],
)
def test_weights_that_do_not_fit(load_arrays, stored, words, kept, scale, scaled):
    arrays = grid_arrays(weight=voxels(stored))
    with pytest.warns(ConversionWarning, match=words):
        read = load_arrays(arrays).read_blocks(KEYS)
    assert (read.weight == kept).all()
    np.testing.assert_allclose(read.distance, 0.04, atol=1e-5)
    assert (load_arrays(arrays, weight_scale=scale).read_blocks(KEYS).weight == scaled).all()


def test_unobserved_voxels_may_hold_anything(load_arrays):
    tsdf, weight, color = voxels(0.5), voxels(1), voxels(9, 3)
    tsdf[0], weight[0], color[0] = np.nan, 0, np.nan
    loaded = load_arrays(grid_arrays(tsdf=tsdf, weight=weight, color=color))
    assert np.array_equal(loaded.active_blocks(), KEYS[1:])
    assert (loaded.read_blocks(KEYS[1:]).color == 9).all()


def test_further_attributes_become_channels_on_request(load_arrays):
    arrays = grid_arrays(heat=voxels([1, 2], 2), kind=voxels(7, 1, np.int64))
    with pytest.warns(ConversionWarning, match=r"\['heat', 'kind'\] left out"):
        assert not load_arrays(arrays).channels
    assert not load_arrays(arrays, channels=()).channels
    wanted = [slabvox.Channel.label("kind"), slabvox.Channel.vector("heat", (0, 4), size=2)]
    read = load_arrays(arrays, channels=wanted).read_blocks(KEYS)
    assert (read.channels["kind"] == 7).all()
    np.testing.assert_allclose(read.channels["heat"], arrays["value_002"], atol=1e-4)
    with pytest.warns(ConversionWarning, match="'heat' was cut off"):
        load_arrays(arrays, channels=[slabvox.Channel.vector("heat", (0, 1), size=2)])
    with pytest.raises(slabvox.FormatError, match="not all labels"):
        load_arrays(grid_arrays(kind=voxels(0.5)), channels=wanted[:1])


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"points": np.zeros(3)}, "no VoxelBlockGrid"),
        (grid_arrays() | {"attr_name_weight": None}, "no attribute 'weight'"),
        (grid_arrays() | {"value_002": voxels(1, 3)}, "belong to no attribute"),
        (grid_arrays() | {"value_001": None}, "no array 'value_001'"),
        (grid_arrays() | {"attr_name_tsdf": np.array([0.5])}, "no integer"),
        (grid_arrays() | {"key": KEYS[:1]}, "shape"),
        (grid_arrays() | {"key": KEYS / 2}, "keys are float64"),
        (grid_arrays() | {"key": KEYS[[0, 0]]}, "twice|differ|repeat"),
        (grid_arrays() | {"key": KEYS.astype(np.int64) + 2**32}, "131,?071"),
        (grid_arrays() | {"key": np.asfortranarray(KEYS)}, "Fortran"),
        (grid_arrays() | {"key": KEYS.astype(object)}, "type object"),
        (grid_arrays() | {"voxel_size": np.array([np.nan])}, "voxel_size is nan"),
        (grid_arrays() | {"slabvox_settings": np.frombuffer(b"[]", np.uint8)}, "damaged"),
        (grid_arrays(tsdf=voxels(0, resolution=4)), "block_resolution is 4"),
        (grid_arrays(tsdf=voxels(5, 1, np.int16)), "integers"),
        (grid_arrays(tsdf=voxels(4)), "outside -1 to 1"),
        (grid_arrays(tsdf=voxels(np.nan)), "tsdf reaches nan"),
        (grid_arrays(weight=voxels(-1)), "weight of -1"),
        (grid_arrays(weight=voxels(np.nan)), "weight of nan"),
        (grid_arrays(color=voxels(1, 4)), "4 components"),
        (grid_arrays(color=voxels(65025, 3)), "full_color="),
    ],
)
def test_a_foreign_file_is_refused(load_arrays, arrays, words):
    with pytest.raises(slabvox.FormatError, match=rf"grid\.npz.*({words})"):
        load_arrays(arrays)


def test_a_key_twice_in_batches_apart(load_arrays):
    tsdf, weight = voxels(0.5, resolution=64), voxels(1, resolution=64)
    with pytest.raises(slabvox.FormatError, match="key twice"):
        load_arrays(grid_arrays(tsdf=tsdf, weight=weight) | {"key": KEYS[[0, 0]]})


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_damage_is_refused_or_harmless(path, write):
    write(path, **grid_arrays(color=voxels(9, 3, np.uint16)))
    whole, digest = path.read_bytes(), load(path, truncation=8).digest()
    random, refusals = np.random.default_rng(1), 0
    for trial in range(150):
        damaged, place = bytearray(whole), random.integers(len(whole))
        damaged[place] ^= random.integers(1, 256)
        path.write_bytes(damaged if trial % 5 else whole[:place])
        try:
            assert load(path, truncation=8, threads=1).digest() == digest
        except (slabvox.FormatError, slabvox.FileError) as error:
            assert "grid.npz" in str(error)
            refusals += 1
    assert refusals > 75


def test_a_damaged_name_does_not_hide_the_origin(path):
    save(slabvox.Map(origin=(8000, 0, 0)), path, relative=True)
    before, _, after = path.read_bytes().rpartition(b"slabvox_settings")
    path.write_bytes(before + b"slabvox_sattings" + after)
    with pytest.raises(slabvox.FormatError, match="damaged"):
        load(path, truncation=4)


def test_what_is_no_file_is_refused(path, sphere):
    with pytest.raises(slabvox.FileError, match="No such file"):
        load(path)
    with pytest.raises(slabvox.FileError, match="No such file"):
        save(sphere, path / "below.npz")
    os.mkfifo(path)
    with pytest.raises(slabvox.FileError, match="not a regular file"):
        load(path)
    with pytest.raises(slabvox.FileError, match="not a regular file"):
        save(sphere, path)


@pytest.mark.parametrize("resolution", [8, 16, 32])
def test_a_round_trip_needs_no_settings(path, sphere, resolution):
    save(sphere, path, block_resolution=resolution)
    again, keys = load(path), sphere.active_blocks()
    assert again.settings() == sphere.settings()
    assert np.array_equal(again.active_blocks(), keys)
    before, after = sphere.read_blocks(keys), again.read_blocks(keys)
    assert np.array_equal(after.weight, before.weight)
    colored = before.color.any(axis=-1)
    assert np.array_equal(after.color[colored], before.color[colored])
    np.testing.assert_allclose(after.distance, before.distance, atol=1e-6)
    with pytest.raises(slabvox.ArgumentError, match="truncation of 3, not 8"):
        load(path, truncation=8)


@pytest.mark.parametrize("options", [{"block_resolution": 12}, {"dtype": np.uint8}])
def test_what_open3d_cannot_mesh_is_not_saved(path, sphere, options):
    with pytest.raises(slabvox.ArgumentError, match=r"not (12|uint8)"):
        save(sphere, path, **options)


def test_a_channel_does_not_pass_for_the_weight(path):
    with pytest.raises(slabvox.ArgumentError, match="channel 'weight'"):
        save(slabvox.Map(channels=[slabvox.Channel.label("weight")]), path)


def test_a_failed_save_leaves_the_earlier_file(path, sphere):
    path.write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(slabvox.FileError, match="too large"):
            save(sphere, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_a_map_that_changes_meanwhile_is_not_saved(path, data):
    class Changing(slabvox.Map):
        def read_blocks(self, *arguments, **options):
            self.integrate(slabvox.Scan(data / "sphere")[0])
            return super().read_blocks(*arguments, **options)

    with pytest.raises(slabvox.Error, match="changed meanwhile"):
        save(Changing(0.05), path)
    assert not list(path.parent.iterdir())


def test_saving_keeps_a_link_and_permissions(path, sphere):
    path.touch(0o600)
    link = path.with_name("link.npz")
    link.symlink_to(path)
    save(sphere, link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert load(path).count_blocks() == sphere.count_blocks()


def test_neither_way_holds_a_whole_attribute(path, data):
    large = slabvox.Scan(data / "room")[::4].fuse(0.008)
    tracemalloc.start()
    save(large, path)
    load(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 25e6 < path.stat().st_size / 4


def test_open3d_is_not_imported():
    check = "import sys, slabvox.open3d; assert 'open3d' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_open3ds_order_of_arguments_is_named(tmp_path):
    with pytest.raises(TypeError, match="a Map and then a path"):
        slabvox.open3d.save(tmp_path / "grid.npz", slabvox.Map())
