"""Arrays in every form that users have them."""

import array
import gc
import tracemalloc
import weakref

import numpy as np
import pytest
from scenes import EYE, HEIGHT, WIDTH, K, digest_of, moved, paint, wall, wall_map, wall_points

import slabvox


class OnlyDLPack:
    def __init__(self, source):
        self.source = source

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


def cropped(image):
    padded = np.zeros((HEIGHT + 3, WIDTH + 5, *image.shape[2:]), image.dtype)
    padded[2:-1, 4:-1] = image
    return padded[2:-1, 4:-1]


def misaligned(image):
    return np.frombuffer(b"\0" + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


FORMS = {
    "cropped": cropped,
    "column-major": np.asfortranarray,
    "upside down": lambda image: image[::-1].copy()[::-1],
    "every other column": lambda image: image.repeat(2, axis=1)[:, ::2],
    "misaligned": misaligned,
    "big-endian": lambda image: image.astype(image.dtype.newbyteorder(">")),
    "int64": lambda image: image.astype(np.int64),
    "list": lambda image: image.tolist(),
    "memoryview": memoryview,
    "DLPack": lambda image: OnlyDLPack(cropped(image)),
    "DLPack, converted": lambda image: OnlyDLPack(image.astype(np.int32)),
    "DLPack 0.x": OldDLPack,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_an_image_gives_the_same_map(device, form):
    plain = digest_of(device, wall(), K, EYE, paint())
    assert digest_of(device, form(wall()), K, EYE, form(paint())) == plain


def test_colour_orders(device):
    def with_color(color, **options):
        return digest_of(device, wall(), K, EYE, color, **options)

    rgb = paint()
    bgr = rgb[..., ::-1].copy()
    alpha = np.full((HEIGHT, WIDTH, 1), 7, np.uint8)
    expected = with_color(rgb)
    assert with_color(bgr) != expected
    assert with_color(bgr, bgr=True) == expected
    assert with_color(bgr[..., ::-1]) == expected
    assert with_color(rgb[..., ::-1], bgr=True) == expected
    assert with_color(np.dstack([rgb, alpha])) == expected
    assert with_color(np.dstack([rgb, alpha])[..., :3]) == expected
    assert with_color(np.dstack([bgr, alpha]), bgr=True) == expected
    assert with_color(rgb[..., 0].copy()) == with_color(rgb[..., :1].repeat(3, axis=2))


def test_floats_are_metres_and_integers_millimetres(device):
    metres = (wall() / 1000).astype(np.float32)
    expected = digest_of(device, metres, K, EYE)
    assert digest_of(device, metres.astype(np.float64), K, EYE) == expected
    assert digest_of(device, metres[..., None], K, EYE) == expected
    assert digest_of(device, wall() * 5, K, EYE, depth_scale=5000) == digest_of(
        device, wall(), K, EYE
    )


def test_poses_and_intrinsics_in_every_form():
    pose = np.array([[0, -1, 0, 0.5], [1, 0, 0, 0.25], [0, 0, 1, 0], [0, 0, 0, 1]])
    matrix = np.array([[K[0], 0, K[2]], [0, K[1], K[3]], [0, 0, 1]])
    padded = np.eye(4)
    padded[:3, :3] = matrix
    expected = digest_of("cpu", wall(), K, pose)
    for form in pose.astype(np.float32), np.asfortranarray(pose), pose[:3], pose.tolist():
        assert digest_of("cpu", wall(), K, form) == expected
    for form in matrix, matrix.tolist(), padded, np.array(K), [np.float32(k) for k in K]:
        assert digest_of("cpu", wall(), form, pose) == expected
    assert digest_of("cpu", wall(), OnlyDLPack(matrix), OnlyDLPack(pose[:3])) == expected
    with pytest.raises(slabvox.ArgumentError, match="intrinsics must be"):
        digest_of("cpu", wall(), matrix.T, pose)


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        ({"depth": wall().ravel()}, ValueError, r"depth must be uint16 of shape \(height, width\)"),
        ({"depth": wall().astype(int) * 100}, ValueError, "depth has values .* fit in uint16"),
        ({"depth": wall() > 0}, TypeError, "depth must be .* not bool"),
        ({"depth": (wall() >> 3).astype(np.uint8)}, TypeError, "read as 8 bits"),
        ({"depth": "depth.png"}, ValueError, "depth must be"),
        ({"depth": None}, ValueError, "depth must be"),
        ({"depth": np.ma.masked_equal(wall(), 1000)}, TypeError, "masked"),
        ({"color": paint() / 255}, TypeError, "color must be uint8 .* not float64"),
        ({"color": paint().transpose(2, 0, 1)}, ValueError, r"color must be .*\(3, 30, 40\)"),
        ({"color": paint()[1:]}, slabvox.ArgumentError, "must have the size of depth"),
        ({"pose": np.eye(3)}, ValueError, r"pose must have the shape \(4, 4\)"),
        ({"pose": moved(x=1).T}, slabvox.ArgumentError, "pose"),
        ({"pose": None}, TypeError, "pose is missing"),
        ({"intrinsics": None}, TypeError, "intrinsics is missing"),
        ({"depth_scale": 0}, slabvox.ArgumentError, "depth_scale is 0"),
        ({"max_depth": 0}, slabvox.ArgumentError, "max_depth is 0"),
        ({"weighting": "cosine"}, slabvox.ArgumentError, "uniform, distance, angle"),
        ({"channels": {"heat": wall()}}, slabvox.ArgumentError, "no channel 'heat'"),
        ({"depth_scale": "1000"}, TypeError, "depth_scale must be a number"),
        ({"color_camera": K}, TypeError, "color_camera must be a ColorCamera"),
        ({"depth": "a/scan", "intrinsics": None}, TypeError, "str is no Frame"),
        ({"colour": paint()}, TypeError, "colour"),
    ],
)
def test_a_bad_frame_is_named_and_changes_nothing(change, kind, words):
    with slabvox.Map(device="cpu") as m:
        with pytest.raises(kind, match=words):
            m.integrate(**{"depth": wall(), "intrinsics": K, "pose": EYE} | change)
        assert m.count_blocks() == 0


def test_points_and_keys_in_every_form(device):
    points = wall_points().reshape(-1, 3)
    with_intensity = np.hstack([points, np.ones((len(points), 1), np.float32)])
    expected = digest_of(device, slabvox.Cloud(points, EYE))
    for form in wall_points(), with_intensity[:, :3], points.astype(float), points.T.copy().T:
        assert digest_of(device, slabvox.Cloud(form, EYE)) == expected
    with wall_map(device) as m:
        keys = m.active_blocks()
        assert m.has_blocks(keys.astype(np.int64)).all()
        assert m.has_blocks([keys[0].tolist(), (99, 99, 99)]).tolist() == [True, False]
        assert m.has_blocks(array.array("i", keys[0])).shape == ()
        assert m.has_blocks([]).shape == (0,)
        assert m.sample(np.empty((0, 3))).gradient.shape == (0, 3)
        with pytest.raises(ValueError, match="keys has values from 0 to 4294967296"):
            m.has_blocks([(0, 0, 2**32)])
        with pytest.raises(TypeError, match="keys must be int32"):
            m.has_blocks([(0.5, 0, 0)])
        with pytest.raises(ValueError, match="color has 5 elements, but must have 1200"):
            m.integrate_cloud(points, EYE, np.zeros((5, 3), np.uint8))


def test_what_the_plugin_can_take_is_not_copied():
    depth = np.full((400, 700), 1000, np.uint16)[:, :600]
    bgr = np.zeros((400, 600, 3), np.uint8)
    points = np.zeros((50000, 4))[:, :3]
    out = slabvox.Samples(distance=np.empty(100000, np.float32)[::2])
    with slabvox.Map(0.1, device="cpu") as m:
        tracemalloc.start()
        m.integrate(depth, (600, 600, 300, 200), EYE, bgr[..., ::-1])
        m.sample(points, out=out)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 100000


def test_out_is_filled_in_place_or_refused(device):
    with wall_map(device) as m:
        points = [(0, 0, 0.99), (0, 0, 1.01)]
        table = np.full((2, 3), 7, np.float32)
        out = slabvox.Samples(distance=table[:, 1])
        assert m.sample(points, out=out) is out
        np.testing.assert_allclose(table, [[7, 0.01, 7], [7, -0.01, 7]], atol=1e-4)
        frozen = np.zeros(2, np.float32)
        frozen.flags.writeable = False
        for wrong in frozen, np.zeros(2), np.zeros(3, np.float32), [0.0, 0.0], table[::-1, 0]:
            with pytest.raises(ValueError, match="distance"):
                m.sample(points, out=slabvox.Samples(distance=wrong))
        with pytest.raises(TypeError, match="out must be a tuple"):
            m.sample(points, out=frozen)


def test_a_transposed_out_is_refused():
    camera = slabvox.Camera(4, 3, K, EYE)
    with wall_map(channels=[slabvox.Channel.label("kind")]) as m:
        flat = m.raycast(camera, out=slabvox.Hits(np.zeros(12, np.float32))).depth
        np.testing.assert_array_equal(flat, m.raycast(camera).depth.ravel())
        for wrong in (
            slabvox.Hits(normal=np.zeros((4, 3, 3), np.float32)),
            slabvox.Hits(channels={"kind": np.zeros((4, 3), np.uint16)}),
        ):
            with pytest.raises(ValueError, match=r"must have the shape \(3, 4\)"):
                m.raycast(camera, out=wrong)
        with pytest.raises(ValueError, match=r"weight must have the shape \(3, 2, 1\)"):
            m.read_box((0, 0, 0), (1, 2, 3), out=slabvox.Voxels(None, np.zeros((1, 2, 3), "u2")))


@pytest.mark.skipif(np.__version__ < "2.1", reason="NumPy's DLPack has no flags yet")
def test_out_is_refused_if_dlpack_gives_a_copy_or_forbids_writing():
    class Copying(OnlyDLPack):
        def __dlpack__(self, **options):
            return self.source.__dlpack__(**options, copy=True)

    distance = np.zeros(1, np.float32)
    with wall_map() as m:
        m.sample([(0, 0, 0.99)], out=slabvox.Samples(distance=OnlyDLPack(distance)))
        assert distance[0] == pytest.approx(0.01, abs=1e-4)
        for wrong in Copying(distance), OnlyDLPack(np.broadcast_to(distance, 1)):
            with pytest.raises(ValueError, match="writable"):
                m.sample([(0, 0, 0.99)], out=slabvox.Samples(distance=wrong))


def test_results_are_read_only_and_outlive_everything(device):
    m = wall_map(device)
    views = [m.mesh().positions[1:], m.active_blocks(), m.changes().added, m.pieces().keys]
    copies = [view.copy() for view in views]
    m.clear()
    m.close()
    del m
    gc.collect()
    with wall_map(device, origin=(1, 2, 3)) as other:
        other.mesh()
        for view, copy in zip(views, copies, strict=True):
            assert copy.size > 0
            np.testing.assert_array_equal(view, copy)
            with pytest.raises(ValueError, match="WRITEABLE"):
                view.flags.writeable = True


def test_results_are_released():
    with wall_map() as m:
        m.mesh()
        before = m.info().host_bytes
        held = [m.empty(1 << 20, np.uint8, "pinned")[5:] for _ in range(64)]
        assert m.info().host_bytes >= before + (64 << 20)
        held.clear()
        assert m.info().host_bytes < before + (64 << 20)


def test_pinned_frames_are_lent_only_on_request(device):
    expected = digest_of(device, wall(), K, EYE)
    with slabvox.Map(0.02, device=device) as m:
        depth = m.empty((HEIGHT, WIDTH), np.uint16, "pinned")
        depth[:] = wall()
        m.integrate(depth, K, EYE)
        depth[:] = 0
        assert m.digest() == expected

        m.clear()
        depth[:] = wall()
        m.integrate(depth, K, EYE, lend=True)
        lent = weakref.ref(depth)
        del depth
        assert lent() is not None
        m.flush()
        assert lent() is None
        assert m.digest() == expected
        assert m.raycast(slabvox.Camera(WIDTH, HEIGHT, K, EYE), memory="pinned").depth[9, 9] > 1
