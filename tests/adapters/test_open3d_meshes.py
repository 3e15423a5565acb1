"""Files pass between Slabvox and the real Open3D, and both mesh them alike."""

import numpy as np
import open3d as o3d
import pytest

import slabvox
import slabvox.open3d

VOXEL = 0.04
Grid = o3d.t.geometry.VoxelBlockGrid
F32, U16 = o3d.core.float32, o3d.core.uint16


@pytest.fixture(scope="module")
def scan(data):
    return slabvox.Scan(data / "room")[::10]


@pytest.fixture(scope="module")
def room(scan):
    with scan.fuse(VOXEL) as fused:
        yield fused


def integrate(grid, frames, truncation, color=True):
    for frame in frames:
        fx, fy, cx, cy = frame.intrinsics
        camera = o3d.core.Tensor([[fx, 0, cx], [0, fy, cy], [0, 0, 1.0]])
        view = (camera, o3d.core.Tensor(np.linalg.inv(frame.pose)), 1000.0, 5.0, truncation)
        images = [frame.depth, frame.color] if color else [frame.depth]
        images = [o3d.t.geometry.Image(o3d.core.Tensor(np.array(one))) for one in images]
        grid.integrate(grid.compute_unique_block_coordinates(images[0], *view), *images, *view)
    return grid


def new_grid(resolution=8, dtype=F32, names=("tsdf", "weight", "color")):
    dtypes = [F32 if name == "tsdf" else dtype for name in names]
    widths = [3 if name == "color" else 1 for name in names]
    return Grid(names, dtypes, widths, VOXEL, resolution, 1_000_000 // resolution**3)


def nearest(points, among):
    search = o3d.core.nns.NearestNeighborSearch(o3d.core.Tensor(np.array(among, np.float32)))
    search.knn_index()
    indices, squares = search.knn_search(o3d.core.Tensor(np.array(points, np.float32)), 1)
    return indices.numpy()[:, 0], np.sqrt(squares.numpy()[:, 0])


def assert_same_surface(source, grid, min_weight=1):
    """Open3D's mesh has our vertices, and some more in the skirts that it hangs from edges."""
    ours = source.mesh(min_weight=min_weight)
    theirs = grid.extract_triangle_mesh(min_weight - 0.5).vertex
    assert len(ours.offsets) > 500
    assert 1 <= len(theirs.positions) / len(ours.offsets) < 1.15
    partners, gaps = nearest(ours.offsets, theirs.positions.numpy())
    assert np.percentile(gaps, 99) < source.voxel / 400
    assert gaps.max() < source.voxel / 50
    assert ("colors" in theirs) == (ours.colors is not None)
    if ours.colors is not None:
        errors = np.abs(theirs.colors.numpy()[partners] * 255 - ours.colors).max(axis=1)
        assert errors.max() < 1.5


@pytest.mark.parametrize(
    ("resolution", "dtype", "names"),
    [
        (8, F32, ("tsdf", "weight", "color")),
        (16, U16, ("color", "weight", "tsdf")),
        (16, F32, ("weight", "tsdf")),
    ],
)
def test_a_grid_of_open3d_loads(tmp_path, scan, resolution, dtype, names):
    grid = integrate(new_grid(resolution, dtype, names), scan, 4.0, "color" in names)
    grid.save(str(tmp_path / "grid.npz"))
    loaded = slabvox.open3d.load(tmp_path / "grid.npz", truncation=4)
    assert loaded.voxel == VOXEL
    assert loaded.active_blocks().min() < 0
    assert_same_surface(loaded, grid)
    assert_same_surface(loaded, grid, min_weight=2)


@pytest.mark.parametrize(("resolution", "dtype"), [(8, np.float32), (16, np.uint16)])
def test_open3d_loads_a_map(tmp_path, room, resolution, dtype):
    slabvox.open3d.save(room, tmp_path / "map.npz", block_resolution=resolution, dtype=dtype)
    grid = Grid.load(str(tmp_path / "map.npz"))
    assert grid.attribute("weight").numpy().dtype == dtype
    assert grid.attribute("tsdf").shape[1] == resolution
    assert_same_surface(room, grid)
    assert_same_surface(room, grid, min_weight=2)


def test_open3d_loads_a_map_without_colour_or_blocks(tmp_path, scan):
    plain = slabvox.Map(VOXEL, color=False)
    slabvox.open3d.save(plain, tmp_path / "map.npz")
    grid = integrate(Grid.load(str(tmp_path / "map.npz")), scan, 4.0, color=False)
    assert_same_surface(fetch(grid, tmp_path, 4), grid)


def fetch(grid, folder, truncation):
    grid.save(str(folder / "fetched.npz"))
    return slabvox.open3d.load(folder / "fetched.npz", truncation=truncation)


def test_an_empty_grid_loads(tmp_path):
    assert fetch(new_grid(), tmp_path, 8).count_blocks() == 0


def test_erased_and_unobserved_rows_are_no_blocks(tmp_path, scan):
    grid = integrate(new_grid(), scan, 4.0)
    keys = fetch(grid, tmp_path, 4).active_blocks()
    grid.hashmap().activate(o3d.core.Tensor(np.array([[99, 99, 99]], np.int32)))
    grid.hashmap().erase(o3d.core.Tensor(keys[::2].copy()))
    assert np.array_equal(fetch(grid, tmp_path, 4).active_blocks(), keys[1::2])


def distance_errors(source, truth):
    """In metres, a voxel and a half before the true surface."""
    mesh = truth.mesh()
    points = mesh.positions + 1.5 * VOXEL * mesh.normals
    return np.nanmedian(np.abs(source.sample(points).distance - truth.sample(points).distance))


def test_fusing_goes_on_in_either_library(tmp_path, scan):
    whole = scan.fuse(VOXEL, truncation=8)
    begun_there = fetch(integrate(new_grid(), scan[:2], 8.0), tmp_path, 8)
    begun_there.fuse(scan[2:])
    slabvox.open3d.save(scan[:2].fuse(VOXEL, truncation=8), tmp_path / "map.npz")
    begun_here = integrate(Grid.load(str(tmp_path / "map.npz")), scan[2:], 8.0)
    assert distance_errors(begun_there, whole) < VOXEL / 20
    assert distance_errors(fetch(begun_here, tmp_path, 8), whole) < VOXEL / 20


@pytest.mark.parametrize(("real", "wrong"), [(4, 8), (8, 4)])
def test_the_truncation_is_asked_for_and_checked(tmp_path, scan, real, wrong):
    path = tmp_path / "grid.npz"
    integrate(new_grid(), scan, float(real)).save(str(path))
    assert slabvox.open3d.estimate_truncation(path) == pytest.approx(real, rel=0.15)
    with pytest.raises(slabvox.ArgumentError, match=r"trunc_voxel_multiplier.*suggest about"):
        slabvox.open3d.load(path)
    with pytest.warns(slabvox.open3d.ConversionWarning, match="suggest a truncation"):
        slabvox.open3d.load(path, truncation=wrong)


def test_a_survey_map_is_saved_from_its_origin(tmp_path, survey_sphere, survey_place):
    far, path = slabvox.Scan(survey_sphere).fuse(0.02), tmp_path / "far.npz"
    with pytest.raises(slabvox.ArgumentError, match="relative=True"):
        slabvox.open3d.save(far, path)
    assert not path.exists()
    slabvox.open3d.save(far, path, relative=True)
    offsets = Grid.load(str(path)).extract_triangle_mesh(0.5).vertex.positions.numpy()
    for positions in (offsets + np.array(far.origin), slabvox.open3d.load(path).mesh().positions):
        radii = np.linalg.norm(positions - survey_place, axis=1)
        assert np.median(radii) == pytest.approx(0.25, abs=0.005)


def test_channels_are_attributes(tmp_path, data):
    source, path = slabvox.Map.load(data / "formats/2.svx"), tmp_path / "map.npz"
    slabvox.open3d.save(source, path, relative=True)
    grid, keys = Grid.load(str(path)), source.active_blocks()
    rows = grid.hashmap().find(o3d.core.Tensor(keys.copy()))[0].numpy()
    wanted, again = source.read_blocks(keys), slabvox.open3d.load(path).read_blocks(keys)
    assert len(wanted.channels) == 4
    for name, values in wanted.channels.items():
        np.testing.assert_array_equal(grid.attribute(name).numpy()[rows].ravel(), values.ravel())
        np.testing.assert_allclose(again.channels[name], values, rtol=1e-3, atol=1e-3)
