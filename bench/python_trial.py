"""What the cases of python_bench.py share: the scan in memory, arrays and the clock."""

import dataclasses
import importlib
import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import slabvox

MIN_WEIGHT = 4
SOME_FRAMES = 20

Run = Callable[[], float]  # one run of a case, which gives its figure in milliseconds


def timed(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """Dropping the result is not timed, as releasing it is not in C."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    elapsed = time.perf_counter() - start
    del result
    return elapsed * 1000


class Place:
    """Where arrays lie: in host memory with NumPy, or on the GPU with PyTorch or CuPy."""

    def __init__(self, library: str) -> None:
        self.library = library
        self.xp: Any = importlib.import_module(library)
        self.memory: Any = "host" if library == "numpy" else "device"

    def put(self, array: Any) -> Any:
        if array is None or self.library == "numpy":
            return array
        if self.library == "torch":
            return self.xp.from_numpy(np.array(array)).cuda()
        return self.xp.asarray(array)

    def zeros(self, shape: tuple[int, ...], dtype: type) -> Any:
        return self.put(np.full(shape, 0, dtype))

    def like(self, result: Any) -> Any:
        """Arrays to pass as `out`, from a result in host memory."""
        return type(result)(
            *(
                {name: self.put(it) for name, it in item.items()}
                if isinstance(item, dict)
                else self.put(item)
                for item in result
            )
        )

    def enter_side_stream(self) -> None:
        cuda = self.xp.cuda
        if self.library == "torch":
            cuda.set_stream(cuda.Stream())
        else:
            cuda.Stream(non_blocking=True).use()

    def stopwatch(self, table: slabvox.HashMap) -> Callable[[Callable[[], object]], float]:
        """For work that is queued on a hash's stream, by events there, as in C."""
        if self.library == "numpy":
            return timed
        cuda, is_torch = self.xp.cuda, self.library == "torch"
        stream = cuda.ExternalStream(table.stream)
        start, stop = (cuda.Event(enable_timing=True) if is_torch else cuda.Event() for _ in "ab")
        between = cuda.Event.elapsed_time if is_torch else cuda.get_elapsed_time

        def measure(work: Callable[[], object]) -> float:
            start.record(stream)
            result = work()
            stop.record(stream)
            stop.synchronize()
            del result
            return float(between(start, stop))

        return measure


class Trial:
    """A scan that has been decoded, uploaded and fused once."""

    def __init__(self, scan: slabvox.Scan, voxel: float, device: str) -> None:
        self.settings: dict[str, Any] = scan.map_settings(voxel) | {"device": device}
        self.host = Place("numpy")
        self.on_host: list[Any] = list(scan)
        self.map = slabvox.Map(**self.settings)
        self.map.fuse(self.on_host)
        self.info, self.digest = self.map.info(), self.map.digest()
        self.own, self.resident = self.host, self.on_host

    def move_to(self, place: Place) -> None:
        self.own = place
        self.resident = [
            dataclasses.replace(
                it, depth=place.put(it.depth), color=place.put(it.color), mask=place.put(it.mask)
            )
            for it in self.on_host
        ]

    def new_map(self, **options: Any) -> slabvox.Map:
        presized: dict[str, Any] = {"initial_blocks": self.info.blocks * 5 // 4}
        return slabvox.Map(**self.settings | presized | options)

    def copy(self) -> slabvox.Map:
        made = self.new_map()
        made.merge(self.map)
        return made

    def mean_over_frames(self, call: Callable[[int], float], most: int | None = None) -> Run:
        count = len(self.on_host)
        calls = min(count, most or count)
        return lambda: statistics.fmean(call(i * count // calls) for i in range(calls))

    def live(self, call: Callable[[slabvox.Map, int], float]) -> Run:
        """The mean of a call after each frame that goes into a fresh map."""

        def run() -> float:
            with self.new_map() as fresh:
                times = []
                for index, frame in enumerate(self.resident):
                    fresh.wait(fresh.integrate(frame))
                    times.append(call(fresh, index))
            return statistics.fmean(times)

        return run


def ms_per_frame(
    target: slabvox.Map, submit: Callable[[Any], int], frames: Iterable[Any], waits: bool
) -> float:
    start, count = time.perf_counter(), 0
    for frame in frames:
        ticket = submit(frame)
        if waits:
            target.wait(ticket)
        count += 1
    target.flush()
    return (time.perf_counter() - start) * 1000 / count
