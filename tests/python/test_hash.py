import gc
import re

import numpy as np
import pytest
from scenes import ROOT

import slabvox


@pytest.mark.parametrize("words", [1, 3, 8])
def test_it_behaves_as_a_dict(device, words):
    random = np.random.default_rng(words)
    model = {}
    with slabvox.HashMap(words, [np.int64, (np.float32, (2, 2))], device=device, seed=7) as h:
        for _ in range(10):
            numbers = random.integers(-60, 60, 50)
            keys = numbers if words == 1 else numbers[:, None] * np.arange(1, words + 1)
            if random.random() < 0.6:
                values = random.integers(0, 1 << 40, 50)
                rows, new = h.insert(keys, values, np.tile(numbers[:, None, None], (1, 2, 2)))
                assert sorted(numbers[new]) == sorted(set(numbers) - model.keys())
                model.update(zip(numbers[new], values[new], strict=True))
            else:
                rows, gone = h.erase(keys)
                assert sorted(numbers[gone]) == sorted(set(numbers) & model.keys())
                model = {key: value for key, value in model.items() if key not in numbers}
            rows, found = h.find(keys)
            assert found.tolist() == [number in model for number in numbers]
            assert (rows[~found] == slabvox.NO_ROW).all()
            assert h.read(rows).tolist() == [model.get(number, 0) for number in numbers]
            np.testing.assert_array_equal(h.read(rows, 1)[:, 1, 1], numbers * found)
            np.testing.assert_array_equal(h.read_keys(rows[found]), keys[found])
            assert len(h) == len(h.rows()) == h.bucket_sizes().sum() == len(model)


def test_rows_are_written_and_the_table_grows(device):
    with slabvox.HashMap(values=[np.float16], capacity=4, device=device) as h:
        rows, _ = h.activate([(1, 2, 3), (4, 5, 6)])
        assert h.read(rows).tolist() == [0, 0]
        h.write(rows, [0.5, 1.5])
        h.reserve(1000)
        assert h.info().capacity >= 1000
        out = slabvox.Lookup(rows=np.empty(1, np.uint32))
        assert h.read(h.find([(4, 5, 6)], out=out).rows).tolist() == [1.5]
        assert (1, 2, 3) in h
        h.clear()
        h.flush()
        assert (1, 2, 3) not in h


def test_buffers_are_the_tables_own_and_outlive_it():
    h = slabvox.HashMap(2, [np.int32], device="cpu")
    row = h.insert((7, 8), 5).rows
    values, keys = h.value_buffer(), h.key_buffer()
    values[row] += 1
    assert (h.read(row), keys.flags.writeable) == (6, False)
    h.close()
    del h
    gc.collect()
    assert (values[row], keys[row].tolist()) == (6, [7, 8])


def test_refusals(device):
    with slabvox.HashMap(values=[np.uint8], max_capacity=2, device=device) as h:
        with pytest.raises(ValueError, match=r"keys must be int32 of shape \(\.\.\., 3\)"):
            h.find(np.zeros((5, 2), np.int32))
        with pytest.raises(ValueError, match="1 value buffers, but got 0"):
            h.insert([(0, 0, 0)])
        with pytest.raises(ValueError, match=r"values\[0\] has values from 256"):
            h.insert([(0, 0, 0)], [256])
        with pytest.raises(ValueError, match="buffer is 1"):
            h.read([0], 1)
        with pytest.raises(MemoryError):
            h.activate(np.arange(3000).reshape(-1, 3))
    with pytest.raises(slabvox.ClosedError, match="the hash is closed"):
        len(h)
    with pytest.raises(ValueError, match="must be a number"):
        slabvox.HashMap(values=[object])


def test_a_kernel_view_needs_the_headers_layout():
    header = (ROOT / "hashcore/slab_hash.h").read_text()
    version = int(re.search(r"HC_LAYOUT_VERSION (\d+)", header)[1])
    with slabvox.HashMap(device="cpu") as h:
        views = []
        for size in range(8, 512, 8):
            try:
                views.append(h.kernel_view(version, size))
            except slabvox.ArgumentError:
                continue
        assert len(views) == 1
        assert h.key_buffer().ctypes.data in np.frombuffer(views[0], np.uint64)
