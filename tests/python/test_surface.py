"""Meshes, pieces, rays, samples, distances and raw views."""

import json
import struct

import numpy as np
import pytest
from scenes import EYE, HEIGHT, RADIUS, WIDTH, K, flat_wall, moved, wall_map

import slabvox

SURVEY = (500000.0, 4000000.0, 100.0)


def corners(positions, triangles):
    return sorted(map(bytes, positions[triangles]))


def test_the_mesh_is_the_sphere(sphere):
    mesh = sphere.mesh()
    radii = np.linalg.norm(mesh.positions, axis=1)
    assert np.abs(radii - RADIUS).mean() < 0.004
    assert (mesh.normals * mesh.positions).sum(axis=1).mean() > 0.95 * RADIUS
    assert mesh.positions is mesh.offsets
    assert mesh.colors.shape == mesh.positions.shape
    assert mesh.triangles.max() == len(mesh.positions) - 1
    assert len(sphere.mesh(min_weight=3).triangles) < len(mesh.triangles)
    np.testing.assert_array_equal(sphere.points().positions, mesh.positions)
    assert wall_map(color=False).mesh().colors is None


def test_pieces_make_up_the_mesh(sphere):
    mesh, pieces = sphere.mesh(), sphere.pieces()
    expected = corners(mesh.positions, mesh.triangles)
    assert sorted(c for it in pieces for c in corners(it.positions, it.triangles)) == expected
    assert [it.key for it in pieces] == list(map(tuple, pieces.keys))
    assert len(sphere.pieces(pieces.revision)) == 0
    sphere.erase_blocks(pieces.keys[0])
    assert pieces.keys[0].tolist() in sphere.pieces(pieces.revision).removed.tolist()


def test_a_streams_parts_may_be_kept(device):
    with slabvox.Map(0.004, device=device) as m:
        m.integrate(flat_wall(), K, EYE)
        parts = []
        m.stream_mesh(lambda part, progress: parts.append((part, progress)), scratch_bytes=1 << 18)
        whole = m.pieces()
    assert len(parts) > 1
    assert parts[-1][1] == 1
    np.testing.assert_array_equal(np.vstack([it.positions for it, _ in parts]), whole.positions)


def test_meshes_are_saved(tmp_path):
    channels = [slabvox.Channel.label("kind"), slabvox.Channel.vector("heat", (0, 1))]
    with slabvox.Map(0.02, channels=channels, color=False, device="cpu") as m:
        m.integrate(flat_wall(), K, EYE, channels={"heat": np.ones((1, 1))})
        mesh = m.points(channels="heat")
        mesh.save(tmp_path / "points.PLY")
        head, body = (tmp_path / "points.PLY").read_bytes().split(b"end_header\n")
        assert head.endswith(b"float nz\nproperty float heat\n")
        rows = np.column_stack([mesh.positions, mesh.normals, mesh.channels["heat"]])
        assert body == rows.tobytes()

        m.mesh().save(tmp_path / "mesh.glb")
        glb = (tmp_path / "mesh.glb").read_bytes()
        accessors = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])["accessors"]
        assert accessors[0]["count"] == m.mesh().triangles.size

        with pytest.raises(ValueError, match=r"must end in \.ply or \.glb"):
            m.mesh().save(tmp_path / "mesh.obj")
        with pytest.raises(OSError, match="cannot write"):
            m.mesh().save(tmp_path / "absent/mesh.ply")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mesh.glb", "points.PLY"]


def test_rays_and_samples(sphere):
    camera = slabvox.Camera(41, 31, (50, 50, 20, 15), moved(z=-1))
    hits = sphere.raycast(camera)
    assert [it.shape for it in hits[:4]] == [(31, 41), (31, 41, 3), (31, 41, 3), (31, 41, 3)]
    assert (hits.depth[15, 20], hits.depth[0, 0]) == (pytest.approx(1 - RADIUS, abs=0.01), 0)
    np.testing.assert_allclose(hits.normal[15, 20], (0, 0, -1), atol=0.25)
    camera.max_depth = 0.5
    assert not sphere.raycast(camera, out=hits).depth.any()
    camera.min_depth, camera.max_depth = 1.5, None
    assert not sphere.raycast(camera, fields="depth").depth.any()

    origins = np.array([[(1, 0, 0), (0, 2, 0)]])
    rays = sphere.cast_rays(origins, -origins, max_range=1.5)
    np.testing.assert_allclose(rays.position, [[(RADIUS, 0, 0), (0, 0, 0)]], atol=0.01)
    assert not sphere.cast_rays(origins, -origins, min_weight=999).depth.any()
    with pytest.raises(ValueError, match="directions has 1 elements, but must have 2"):
        sphere.cast_rays(origins, (1, 0, 0))

    found = sphere.sample([(0, 0, -RADIUS), (5, 5, 5)])
    assert found.known.tolist() == [True, False]
    np.testing.assert_allclose(found.distance, [0, np.nan], atol=0.01)
    assert found.gradient[0, 2] < -0.5
    assert not sphere.sample((0, 0, -RADIUS), min_weight=999).known


def test_every_position_is_in_the_world(device):
    point = np.add(SURVEY, (0, 0, 1))
    with slabvox.Map(0.02, origin=SURVEY, device=device) as m:
        m.integrate(flat_wall(), K, moved(*SURVEY))
        mesh = m.mesh()
        np.testing.assert_allclose(mesh.positions.mean(axis=0), point, rtol=0, atol=0.02)
        np.testing.assert_array_equal(mesh.positions, mesh.offsets + np.array(mesh.origin))
        np.testing.assert_allclose(next(iter(m.pieces())).positions[0], point, rtol=0, atol=1)
        for given in point, point.astype(np.float32):
            assert m.sample(given).known
            assert abs(m.distances(0.1).sample(given).distance) < 0.02
        hit = m.cast_rays(np.float32(SURVEY), (0, 0, 1)).position
        np.testing.assert_allclose(hit, point, rtol=0, atol=1e-3)
        with pytest.raises(ValueError, match="position must be float64"):
            m.cast_rays(SURVEY, (0, 0, 1), out=slabvox.Hits(position=np.zeros(3, np.float32)))


def test_distances(device):
    with wall_map(device, free_space=True) as m:
        field = m.distances(0.5)
        field.update(((0, 0, 0.5), (0.1, 0.1, 1)))
        found = field.sample([(0, 0, 0.7), (0, 0, 1.02), (0, 0, 3)])
        np.testing.assert_allclose(found.distance, [0.3, -0.02, 0.5], atol=0.02)
        np.testing.assert_allclose(found.gradient[0], (0, 0, -1), atol=0.05)
        assert found.state.tolist() == [slabvox.FREE, slabvox.OCCUPIED, slabvox.UNKNOWN]
        box = field.read_box((0, 0, 35), (1, 2, 3))
        np.testing.assert_allclose(box.distance[:, 1, 0], [0.3, 0.28, 0.26], atol=0.02)
        across_y = np.array([[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0.7], [0, 0, 0, 1]])
        plan = field.read_slice(20, 2, across_y, -0.05, 0.05, fields=["distance"])
        np.testing.assert_allclose(plan.distance[1, [0, 10]], [0.3, 0.1], atol=0.02)
        field.update()
        held = m.info().host_bytes + m.info().device_bytes
        field.discard()
        assert device == "cuda" or m.info().host_bytes < held
        assert m.distances(0.5, min_weight=2).sample((0, 0, 0.7)).distance == 0.5


def test_a_raw_view_shows_the_voxels():
    with wall_map() as m:
        with m.raw() as raw:
            rows = raw.active == 1
            voxels = m.read_blocks(raw.keys[rows])
            assert (rows.sum(), raw.revision, raw.origin) == (m.count_blocks(), 1, (0, 0, 0))
            np.testing.assert_array_equal(raw.weight[rows], voxels.weight)
            np.testing.assert_allclose(
                raw.tsdf[rows] * raw.meters_per_unit, voxels.distance, atol=1e-6
            )
            assert raw.color.dtype == np.uint64
            with pytest.raises(slabvox.ArgumentError, match="holds a raw view"):
                m.integrate(flat_wall(), K, EYE)
            escaped = raw.weight
        with pytest.raises(slabvox.ClosedError):
            raw.weight  # noqa: B018
        with pytest.raises(slabvox.ArgumentError, match="still referenced"):
            m.clear()
        np.testing.assert_array_equal(escaped[rows], voxels.weight)
        del escaped
        m.clear()
        assert not m.raycast(slabvox.Camera(WIDTH, HEIGHT, K, EYE)).depth.any()
