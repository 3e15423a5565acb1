"""Fuses a scan on a Dask cluster. Needs the extra `slabvox[distributed]`.

Each task is a function of its arguments and the scan's files, and makes a map of its own. So Dask
may run it any number of times, anywhere, and no frame counts twice.
"""

import hashlib
import itertools
import math
import os
import pickle
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slabvox import ArgumentError, Error, FrameWarning, Map, Scan, ScanError, __version__

try:
    from distributed import Client, get_worker
except ImportError as error:
    raise ImportError(
        "slabvox.distributed needs Dask. Install slabvox with its extra [distributed], or run: "
        "pip install distributed"
    ) from error

__all__ = ["InexactWarning", "fuse"]

_FAN_IN = 4  # maps that one task merges
_POSE_DECIMALS = 9  # of a fingerprint: machines may interpolate poses a last bit apart
_MAX_SHARD_FRAMES = 1000  # by default. Leaves work for late workers, and little to redo


class InexactWarning(UserWarning):
    """Some voxels' sums were full, so the digest depends on how the frames were divided."""


@dataclass(frozen=True)
class _Part:
    """The sum of some shards."""

    saved: bytes  # as an .svx file
    warning: str  # the first that a frame gave

    def __sizeof__(self) -> int:
        return len(self.saved)  # Dask spills and places tasks by this


def fuse(
    client: Client,
    scan: Scan | str | os.PathLike[str],
    voxel: float | None = None,
    *,
    shards: int | None = None,
    worker_options: Mapping[str, Any] | None = None,
    **map_options: Any,
) -> Map:
    """As `scan.fuse(voxel, **map_options)`, with the frames read and fused by the client's workers.

    `shards` is the number of runs of frames: by default one for each of the cluster's threads.
    `worker_options` say where the workers' maps go, such as `device` and `budget_bytes`. Each has
    one thread unless they say otherwise.
    """
    if not isinstance(scan, Scan):
        scan = Scan(scan)
    if client.asynchronous:
        raise ArgumentError("fuse waits for the cluster, so it needs a synchronous Client")
    placement = {"threads": 1, **(worker_options or {})}

    with ExitStack() as on_failure:
        result = on_failure.enter_context(Map(**{**scan.map_settings(voxel), **map_options}))
        settings = result.settings()
        _check(scan, settings, placement)
        scan.check_poses()  # here, so that the shards carry the outcome
        parts = _run(client, _divide(client, scan, shards), settings, placement)
        here = {name: value for name, value in map_options.items() if name not in settings}
        if warning := _add(result, parts, here):
            warnings.warn(warning, FrameWarning, stacklevel=2)
        _warn_if_inexact(result)
        on_failure.pop_all()
        return result


def _check(scan: Scan, settings: Mapping[str, Any], placement: Mapping[str, Any]) -> None:
    in_order = {"track": scan.track, **{name: settings[name] for name in ("carve", "max_weight")}}
    for name, chosen in in_order.items():
        if chosen:
            raise ArgumentError(f"{name} depends on the order of the frames, so it needs one map")
    if shared := sorted(settings.keys() & placement.keys()):
        raise ArgumentError(
            f"{shared} hold for every map: pass them to fuse, not in worker_options"
        )


def _divide(client: Client, scan: Scan, shards: int | None) -> list[Scan]:
    """Into runs, since neighbouring frames share blocks, which keeps each map small."""
    if shards is None:
        shards = max(sum(client.nthreads().values()), math.ceil(len(scan) / _MAX_SHARD_FRAMES))
    elif shards < 1:
        raise ArgumentError(f"shards must be at least 1, not {shards}")
    shards = min(shards, len(scan))
    ends = [len(scan) * index // shards for index in range(1, shards + 1)]
    return [scan[start:end] for start, end in itertools.pairwise([0, *ends])]


def _run(
    client: Client, shards: list[Scan], settings: dict[str, Any], placement: dict[str, Any]
) -> list[_Part]:
    """The last few parts. The caller merges them, which spares saving the whole map."""
    # Pickled here, so that only a task opens the scan: the scheduler need not have its files.
    # No key is reused (pure=False), since the files may have changed since an earlier call.
    common = pickle.dumps((settings, placement))
    level = [
        client.submit(_fuse_shard, pickle.dumps(shard), _fingerprint(shard), common, pure=False)
        for shard in shards
    ]
    while len(level) > _FAN_IN:
        groups = [level[first : first + _FAN_IN] for first in range(0, len(level), _FAN_IN)]
        level = [
            client.submit(_merge_parts, group, common, pure=False) if group[1:] else group[0]
            for group in groups
        ]
        del groups  # the cluster frees a part once it is merged, unless a future is held for it
    try:
        return list(client.gather(level))
    except BaseException:
        client.cancel(level)
        raise


def _fingerprint(shard: Scan) -> str:
    """Tells an incomplete copy of a scan, which opens too but has other frames or defaults."""
    facts = (
        __version__,
        shard.files,
        shard.assumptions,
        shard.poses.round(_POSE_DECIMALS).tolist(),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _warn_if_inexact(result: Map) -> None:
    info = result.info()
    exact = {"weights": info.geometry_exact, "colours": info.color_exact}
    if full := [name for name, is_exact in exact.items() if not is_exact]:
        warnings.warn(
            f"some voxels had more {' and '.join(full)} than their sums hold. Their means are "
            "kept, but the digest is not a single run's, and repeats only for the same shards=",
            InexactWarning,
            stacklevel=3,
        )


def _add(target: Map, parts: Sequence[_Part], placement: Mapping[str, Any]) -> str:
    """Returns the first warning, if any."""
    for part in parts:
        with _load(part.saved, placement) as source:
            target.merge(source)
    return next((part.warning for part in parts if part.warning), "")


def _load(saved: bytes, placement: Mapping[str, Any]) -> Map:
    with os.fdopen(os.memfd_create("slabvox"), "wb") as file:
        file.write(saved)
        file.flush()
        path = f"/proc/self/fd/{file.fileno()}"
        try:
            return Map.load(path, **placement)
        except Error as error:
            raise type(error)(str(error).replace(path, "a part of the map")) from None


# ---- On the workers ----


def _fuse_shard(pickled: bytes, fingerprint: str, common: bytes) -> _Part:
    settings, placement = pickle.loads(common)
    with _naming_the_worker():
        shard = pickle.loads(pickled)
        if _fingerprint(shard) != fingerprint:
            raise ScanError(
                f"{shard.folder} has other frames or poses than on the client, or Slabvox "
                f"{__version__} is not the client's version"
            )
        shard.threads = placement["threads"]
        with Map(**settings, **placement) as fused:
            warning = ""
            for files, frame in zip(shard.files, shard, strict=True):
                if not settings["color"]:
                    frame.color = None
                # The report, since Python's warnings cannot be caught for one thread alone.
                try:
                    report = fused.wait(fused.integrate(frame))
                except Error as error:
                    raise type(error)(f"{files.depth}: {error}") from error
                if report.warning and not warning:
                    warning = f"{files.depth}: {report.warning}"
            return _Part(_save(fused), warning)


def _merge_parts(parts: Sequence[_Part], common: bytes) -> _Part:
    _, placement = pickle.loads(common)
    with _naming_the_worker(), _load(parts[0].saved, placement) as merged:
        warning = _add(merged, parts[1:], placement)
        return _Part(_save(merged), parts[0].warning or warning)


def _save(source: Map) -> bytes:
    # Dask clears this folder, even of a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        path = Path(folder) / "part.svx"
        source.save(path)
        return path.read_bytes()


@contextmanager
def _naming_the_worker() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise type(error)(f"on the worker {get_worker().address}: {error}") from error
