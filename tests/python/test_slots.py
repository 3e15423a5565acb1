"""The package reaches every slot that the header declares."""

import contextlib

import numpy as np
from scenes import EYE, K, wall, wall_points

import slabvox
from slabvox import _plugin
from slabvox._abi import ffi

WATCHERS = []  # kept for good, since maps that a failure leaves behind still call them


def use_a_map(path):
    frame, cloud = slabvox.Frame(wall(), K, EYE), slabvox.Cloud(wall_points(), EYE)
    camera, box, origin = slabvox.Camera(4, 3, K, EYE), ((0, 0, 0), (1, 1, 1)), (0, 0, 0)
    m = slabvox.Map(0.05, device="cpu")
    for seen in frame, cloud:
        m.wait(m.integrate(seen))
        m.compare(seen)
        m.repose(seen, EYE)
        m.remove(seen)
    m.track(frame, integrate=True)
    m.track(frame)
    for call in m.flush, m.info, m.digest, m.count_blocks, m.revision, m.changes, m.prune:
        call()
    for call in m.mesh, m.points, m.pieces:
        call()
    m.stream_mesh(lambda *_: None)
    m.empty(1, np.uint8, "pinned")
    m.follow_stream(0)
    m.precede_stream(0)
    keys = m.active_blocks()
    m.active_blocks(camera)
    m.has_blocks(keys)
    m.write_blocks(keys, *m.read_blocks(keys))
    m.raycast(camera)
    m.cast_rays(origin, (0, 0, 1))
    field = m.distances(0.1)
    for source in m, field:
        source.sample(origin)
        source.read_box(origin, (1, 1, 1))
    field.update()
    field.read_slice(1, 1, EYE, 0, 1)
    field.discard()
    with m.raw():
        m.save(path)
    m.merge(slabvox.Map.load(path, device="cpu"))
    m.erase_blocks(origin)
    m.erase_box(box)
    m.erase_ball(origin, 1)
    m.decay(0.5)
    m.set_forgetting(max_weight=3, carve=True)
    m.clear()


def use_a_hash():
    h = slabvox.HashMap(1, [np.int32], device="cpu")
    rows, _ = h.insert([1], [2])
    h.write(rows, h.read(rows))
    for call in h.activate, h.find, h.erase:
        call([1])
    for call in h.rows, h.bucket_sizes, h.clear, h.flush, h.info:
        call()
    h.reserve(10)
    h.empty(1, np.uint8, "pinned")
    h.follow_stream(0)
    h.precede_stream(0)
    with contextlib.suppress(slabvox.ArgumentError):
        h.kernel_view(0, 0)


def test_no_slot_is_left_unreached(monkeypatch, tmp_path):
    declared = {name for name in ffi.list_types()[0] if name.endswith("_api")}
    tables = {f"svx_{name}_api": table for name, table in vars(_plugin.tables).items()}
    tables["svx_api"] = _plugin.core
    assert tables.keys() == declared

    unreached = set()

    def watch(table, name):
        slot = getattr(tables[table], name)

        def note(*arguments):
            unreached.discard((table, name))
            return slot(*arguments)

        unreached.add((table, name))
        WATCHERS.append(ffi.callback(ffi.typeof(slot), note))
        monkeypatch.setattr(tables[table], name, WATCHERS[-1])

    for table in declared:
        for name, member in ffi.typeof(table).fields:
            if member.type.kind == "function" and name != "get_table":  # which gave the tables
                watch(table, name)
    assert len(unreached) > 50
    use_a_map(tmp_path / "map.svx")
    use_a_hash()
    assert not unreached
