"""Arrays of PyTorch, CuPy and other libraries, and the order of CUDA streams."""

import contextlib
import gc
import importlib
import importlib.util

import numpy as np
import pytest
from scenes import EYE, HEIGHT, WIDTH, K, digest_of, moved, need, paint, wall, wall_map

import slabvox

STALL_CYCLES = 200_000_000  # a tenth of a second
MANY = 20_000_000  # keys, which take a millisecond or so


class Torch:
    def __init__(self, torch):
        self.xp = torch
        self.Stream, self.using = torch.cuda.Stream, torch.cuda.stream
        self.synchronize = torch.cuda.synchronize

    def upload(self, array):
        return self.xp.from_numpy(array.copy()).cuda()

    def download(self, array):
        return self.xp.from_dlpack(array).cpu().numpy()

    def address(self, array):
        return array.data_ptr()

    def stall(self):
        self.xp.cuda._sleep(STALL_CYCLES)


class CuPy:
    def __init__(self, cupy):
        self.xp = cupy
        self.Stream = lambda: cupy.cuda.Stream(non_blocking=True)
        self.using = lambda stream: stream
        self.synchronize = cupy.cuda.runtime.deviceSynchronize
        self.upload = lambda array: cupy.asarray(array)
        self.spin = cupy.RawKernel(
            'extern "C" __global__ void spin() { long long start = clock64();'
            f"while (clock64() - start < {STALL_CYCLES}); }}",
            "spin",
        )

    def download(self, array):
        return self.xp.from_dlpack(array).get()

    def address(self, array):
        return array.data.ptr

    def stall(self):
        self.spin((1,), (1,), ())


def load(name):
    need(importlib.util.find_spec(name), f"{name} is not installed")
    return importlib.import_module(name)


@pytest.fixture(scope="module", params=["torch", "cupy"])
def lib(request, cuda):
    return {"torch": Torch, "cupy": CuPy}[request.param](load(request.param))


@pytest.fixture
def torch(cuda):
    return load("torch")


def metres():
    return (wall() / 1000).astype(np.float32)


def test_frames_on_the_gpu(lib):
    expected = digest_of("cpu", metres(), K, moved(x=1), paint())
    depth, color, pose = lib.upload(metres()), lib.upload(paint()), lib.upload(moved(x=1))
    wide = lib.upload(np.hstack([metres(), metres()]))
    for form in (
        depth,
        wide[:, WIDTH:],
        lib.upload(metres().T).T,
        lib.upload(metres().astype(float)),
    ):
        assert digest_of("cuda", form, lib.upload(np.array(K)), pose, color) == expected
    assert digest_of("cuda", metres(), K, pose, lib.upload(paint().astype(int))) == expected
    for dtype in np.uint16, np.int16, np.int64:
        given = lib.upload(wall().astype(dtype))
        assert digest_of("cuda", given, K, EYE) == digest_of("cpu", wall(), K, EYE)
    with pytest.raises(TypeError, match="color must be uint8"):
        digest_of("cuda", depth, K, pose, lib.upload(paint() / 255))
    with pytest.raises(slabvox.ArgumentError, match="CPU"):
        digest_of("cpu", depth, K, pose)


def test_results_on_the_gpu(lib):
    with wall_map("cuda") as m:
        mesh, on_host = m.mesh(memory="device"), m.mesh()
        viewed = [lib.xp.from_dlpack(mesh.positions) for _ in range(2)]
        assert lib.address(viewed[0]) == lib.address(viewed[1])
        np.testing.assert_array_equal(lib.download(mesh.triangles), on_host.triangles)
        np.testing.assert_array_equal(lib.download(m.pieces(memory="device").keys), m.pieces().keys)

        assert lib.download(m.has_blocks(m.active_blocks(memory="device"))).all()
        found = m.sample(viewed[0])
        assert isinstance(found.distance, slabvox.DeviceArray)
        np.testing.assert_array_equal(
            lib.download(found.weight), m.sample(mesh.positions, memory="host").weight
        )

        camera = slabvox.Camera(WIDTH, HEIGHT, K, EYE)
        depth = lib.upload(np.zeros((HEIGHT, WIDTH), np.float32))
        m.raycast(camera, out=slabvox.Hits(depth))
        np.testing.assert_array_equal(lib.download(depth), m.raycast(camera).depth)
        with m.raw() as raw:
            assert lib.download(raw.active).sum() == m.count_blocks()
        m.clear()
        assert lib.download(m.mesh(memory="device").positions).shape == (0, 3)
        with pytest.raises(TypeError, match="GPU memory"):
            np.asarray(mesh.positions)
        with pytest.raises(ValueError, match="GPU memory"):
            mesh.save("mesh.ply")
    del m, mesh, found
    gc.collect()
    np.testing.assert_array_equal(lib.download(viewed[0]), on_host.positions)


def test_positions_on_the_gpu_are_never_offsets(cuda):
    with wall_map("cuda", origin=(1, 2, 3)) as m:
        mesh = m.mesh(memory="device")
        assert len(mesh.offsets) > 0
        with pytest.raises(slabvox.ArgumentError, match="offsets"):
            mesh.positions  # noqa: B018


def test_a_hash_on_the_gpu(lib):
    keys = lib.upload(np.arange(300).reshape(-1, 3))
    with slabvox.HashMap(values=[np.float32], device="cuda") as h:
        rows, _ = h.insert(keys, lib.upload(np.arange(100, dtype=np.float32)))
        values = lib.xp.from_dlpack(h.value_buffer())
        values[lib.xp.from_dlpack(rows)] += 1
        np.testing.assert_array_equal(lib.download(h.read(rows)), np.arange(1, 101))
    assert float(values[lib.xp.from_dlpack(rows)].sum()) == 5050


# In each test of order, a first round loads the kernels and takes the memory, which would both
# synchronise by accident.


@pytest.mark.parametrize("on_side_stream", [True, False])
def test_order_a_frame_waits_for_the_work_that_makes_it(lib, on_side_stream):
    source, expected = lib.upload(metres()), digest_of("cpu", metres(), K, EYE)
    side = lib.Stream()
    with slabvox.Map(0.02, device="cuda", stream=None if on_side_stream else side) as m:
        for _ in range(2):
            m.clear()
            depth = source * 0
            lib.synchronize()
            with lib.using(side) if on_side_stream else contextlib.nullcontext():
                lib.stall()
                depth += source
                m.integrate(depth, K, EYE)
            assert m.digest() == expected


def test_a_temporary_frame_may_be_freed_at_once(lib):
    source = lib.upload(metres())
    with slabvox.Map(0.02, device="cuda") as m, slabvox.Map(0.02, device="cpu") as expected:
        lib.synchronize()
        with lib.using(lib.Stream()):
            for i in range(100):
                m.integrate(source + 0, K, moved(x=i / 100))
                source * 0  # takes the temporary's memory
        expected.fuse(slabvox.Frame(metres(), K, moved(x=i / 100)) for i in range(100))
        assert m.digest() == expected.digest()


def test_order_the_callers_stream_waits_for_a_queued_call(lib):
    keys = lib.upload(np.arange(MANY, dtype=np.int32))
    flags = lib.upload(np.zeros(MANY, np.uint8))
    with slabvox.HashMap(1, capacity=MANY, device="cuda") as h:
        h.activate(keys, out=slabvox.Lookup())
        side = lib.Stream()
        for _ in range(3):
            flags *= 0
            lib.synchronize()
            with lib.using(side):
                lib.stall()  # so that both of the next are queued before either starts
                h.find(keys, out=slabvox.Lookup(flags=flags))
                last = flags[-1000:] + 0
            lib.synchronize()
            assert int(last.sum()) == 1000


def test_order_a_consumer_waits_for_a_result(lib):
    own, side = lib.Stream(), lib.Stream()
    with slabvox.HashMap(1, [np.int32], capacity=1000, device="cuda", stream=own) as h:
        for value in 1, 2, 3:
            h.clear()
            rows = lib.upload(h.insert(np.arange(100), np.full(100, value)).rows)
            lib.synchronize()
            with lib.using(own):
                lib.stall()
                values = h.read(rows)
            with lib.using(side):
                copied = lib.xp.from_dlpack(values) + 0
            lib.synchronize()
            assert int(copied.sum()) == 100 * value


@pytest.mark.parametrize("closed", [False, True])
def test_order_a_result_is_not_reused_under_a_consumer(lib, closed):
    side = lib.Stream()
    for _ in range(2):
        with slabvox.HashMap(1, [np.int32], device="cuda") as h:
            rows = lib.upload(h.insert([1, 2], [1, 2]).rows)
            viewed = lib.xp.from_dlpack(h.read(rows[:1]))
            lib.synchronize()
            with lib.using(side):
                lib.stall()
                copied = viewed + 0
            if closed:
                h.close()
            del viewed
            if not closed:
                h.read(rows[1:])
            lib.synchronize()
            assert int(copied.sum()) == 1


def test_order_a_map_waits_for_a_hashs_result(lib):
    own = lib.Stream()
    with wall_map("cuda") as m, slabvox.HashMap(device="cuda", stream=own) as h:
        rows = h.activate([m.active_blocks()[0], (99, 99, 99)]).rows
        for row in 1, 0, 1, 0:
            given = lib.upload(rows[row : row + 1])
            lib.synchronize()
            with lib.using(own):
                lib.stall()
                keys = h.read_keys(given)
            assert m.has_blocks(keys, memory="host").tolist() == [row == 0]
            del keys


def test_a_stream_outlasts_a_call_that_uses_it(cuda):
    with wall_map("cuda") as m, wall_map("cuda") as other:

        class Closing:
            def __array__(self, *_, **__):
                other.close()
                return np.tile(np.float32([0, 0, 1]), (len(origins), 1))

        origins = other.mesh(memory="device").normals
        assert m.cast_rays(origins, Closing(), memory="host").depth.shape == (len(origins),)


def test_tensors_in_host_memory(torch):
    expected = digest_of("cpu", metres(), K, EYE, paint())
    depth, pose = torch.from_numpy(metres()), torch.eye(4)
    planes = torch.from_numpy(paint().transpose(2, 0, 1).copy())
    for form in depth, depth.double(), depth.clone().requires_grad_(), depth.pin_memory():
        assert digest_of("cuda", form, torch.tensor(K), pose, planes.permute(1, 2, 0)) == expected
    with slabvox.Map(0.02, device=torch.device("cuda", 0)) as m:
        m.integrate(depth.pin_memory(), K, pose, torch.from_numpy(paint()).pin_memory(), lend=True)
        assert m.digest() == expected
        with pytest.raises(slabvox.ArgumentError, match="pinned"):
            m.integrate(depth, K, pose, lend=True)


def test_a_library_that_tells_no_stream(torch):
    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

        __dlpack__ = None

    class WithoutExchange(torch.Tensor):
        __dlpack_c_exchange_api__ = None

    source, expected = torch.from_numpy(metres()).cuda(), digest_of("cpu", metres(), K, EYE)
    for wrap in Foreign, lambda tensor: tensor.as_subclass(WithoutExchange):
        with slabvox.Map(0.02, device="cuda") as m:
            depth = source * 0
            torch.cuda.synchronize()
            with torch.cuda.stream(torch.cuda.Stream()):
                torch.cuda._sleep(STALL_CYCLES)
                depth += source
                m.integrate(wrap(depth), K, EYE)
                depth.zero_()
            assert m.digest() == expected
