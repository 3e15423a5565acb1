"""Closing, threads, callbacks, forks and exits."""

import gc
import threading
from concurrent import futures
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scenes import EYE, K, digest_of, flat_wall, run_script, wall, wall_map

import slabvox


def test_use_after_close(device):
    with wall_map(device) as m:
        field = m.distances()
    m.close()
    assert m.closed
    for call in m.mesh, m.info, m.flush, field.update, lambda: m.integrate(wall(), K, EYE):
        with pytest.raises(slabvox.ClosedError, match="the map is closed"):
            call()


def test_threads_share_a_map(device):
    tiny = np.full((2, 2), 1000, np.uint16)

    def feed(_):
        return [m.integrate(tiny, K, EYE) for _ in range(600)]

    with slabvox.Map(0.1, device=device, threads=1) as m, ThreadPoolExecutor(4) as pool:
        tickets = [ticket for some in pool.map(feed, range(4)) for ticket in some]
        m.flush()
        assert sorted(tickets) == list(range(1, 2401))
        assert m.info().frames_fused == 2400


def test_closing_during_other_threads_calls(device):
    def read(m, started):
        with pytest.raises(slabvox.ClosedError):
            while True:
                assert len(m.mesh().triangles) > 0
                started.set()

    with ThreadPoolExecutor(3) as pool:
        for _ in range(10):
            m, started = wall_map(device), threading.Event()
            readers = [pool.submit(read, m, started) for _ in range(3)]
            assert started.wait(30)
            m.close()
            for reader in readers:
                reader.result(30)


def test_other_threads_run_during_a_call():
    """Opening a pipe waits for its reader, which here is this thread."""
    assert run_script("""
        import tempfile
        m = slabvox.Map(device="cpu")
        m.integrate(WALL, K, EYE)
        with tempfile.TemporaryDirectory() as folder:
            os.mkfifo(path := folder + "/mesh.ply")
            threading.Thread(target=m.mesh().save, args=[path]).start()
            time.sleep(0.05)
            print(open(path, "rb").read()[:3].decode())
    """) == ["ply"]


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt, slabvox.ArgumentError])
def test_an_exception_in_a_callback_comes_out(device, failure):
    def take(part, progress):
        raise failure("mine")

    with wall_map(device) as m:
        with pytest.raises(failure, match="mine"):
            m.stream_mesh(take)
        assert len(m.mesh().triangles) > 0


def test_a_callback_may_use_and_close_the_map(device):
    m, seen = wall_map(device), []

    def take(part, progress):
        seen.append(m.count_blocks())
        m.close()
        gc.collect()

    m.stream_mesh(take)
    assert seen[0] > 0
    assert m.closed


def test_a_change_waits_for_another_threads_raw_view():
    with slabvox.Map(0.02, device="cpu") as m, ThreadPoolExecutor(1) as pool:
        with m.raw() as raw:
            change = pool.submit(m.integrate, flat_wall(), K, EYE)
            with pytest.raises(futures.TimeoutError):
                change.result(0.05)
            assert not raw.active.any()
        change.result(30)
        assert m.digest() == digest_of("cpu", flat_wall(), K, EYE)


def test_ctrl_c_leaves_the_map_usable():
    assert run_script("""
        m = slabvox.Map(0.05, device="cpu")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for attempt in range(100):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.0001 + attempt * 0.00002)
                while True:
                    m.integrate(WALL, K, EYE)
                    m.stream_mesh(lambda part, progress: part.positions)
            except KeyboardInterrupt:
                pass

        def view():
            with m.raw():
                held.set()
                done.wait()

        held, done = threading.Event(), threading.Event()
        threading.Thread(target=view).start()
        held.wait()
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            m.clear()
        except KeyboardInterrupt:
            done.set()
        print(m.count_blocks() > 0)
    """) == ["True"]


def test_a_forked_child_goes_on_or_is_told():
    assert run_script("""
        idle, busy = slabvox.Map(device="cpu"), slabvox.Map(device="cpu")
        idle.integrate(WALL, K, EYE)
        mesh, digest = idle.mesh(), idle.digest()
        scan = slabvox.Scan(DATA + "/sphere")
        frames = iter(scan)
        next(frames)
        inside, done = threading.Event(), threading.Event()
        take = lambda *_: (inside.set(), done.wait())
        threading.Thread(target=busy.stream_mesh, args=[take]).start()
        inside.wait()
        if os.fork() == 0:
            print(idle.digest() == digest, len(mesh.positions) > 0, len(list(scan[:3])))
            for call in busy.digest, frames.__next__:
                try:
                    call()
                except slabvox.ClosedError as error:
                    print("fork" in str(error))
            del idle, mesh, frames
            busy.close()
            sys.exit()
        print(os.wait()[1], len(list(frames)))
        done.set()
    """) == ["True", "True", "3", "True", "True", "0", "25"]


def test_exit_with_everything_under_way(device):
    assert run_script(f"""
        m = slabvox.Map(0.005, device={device!r})
        frames = iter(slabvox.Scan(DATA + "/sphere"))
        m.integrate(next(frames))
        kept = m.mesh().positions, slabvox.HashMap(device={device!r}).key_buffer()

        def work():
            while True:
                m.integrate(WALL, K, EYE)
                m.stream_mesh(lambda *_: started.set())

        started = threading.Event()
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        print(started.wait())
    """) == ["True"]


def test_a_forked_child_is_told_of_a_gpu_map(cuda):
    assert run_script("""
        m = slabvox.Map(0.002, device="cuda")
        m.integrate(WALL, K, EYE)
        for _ in range(5):  # the memory of repeated results is pinned
            total = m.mesh().positions.sum()
        mesh, positions = m.mesh(memory="device"), m.mesh().positions
        if os.fork() == 0:
            print(positions.sum() == total)
            try:
                m.digest()
            except slabvox.ClosedError:
                print("told")
            del m, mesh
            sys.exit()
        print(os.wait()[1], m.count_blocks() > 0)
    """) == ["True", "told", "0", "True"]
