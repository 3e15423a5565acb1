"""The cases of slabvox-bench, through the Python package. Each function prepares a Run."""

import dataclasses
import itertools
import math
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from python_trial import MIN_WEIGHT, SOME_FRAMES, Place, Run, Trial, ms_per_frame, timed

import slabvox

Cases = Iterator[tuple[str, Callable[[], Run]]]

QUERIES, BOX_SIDE = 1_000_000, 128
WALL_VOXEL, WALL_DEPTH, WALL_TILE = 0.01, 1.955, 248
IMAGES = "depth", "normal", "color"


def plain(work: Callable[..., object], *arguments: Any, **options: Any) -> Run:
    return partial(timed, work, *arguments, **options)


def with_out(place: Place, work: Callable[..., Any], *arguments: Any, **options: Any) -> Run:
    out = place.like(work(*arguments, memory="host", **options))
    return plain(work, *arguments, out=out, **options)


def both(trial: Trial, name: str, prepare: Callable[..., Run], *arguments: Any) -> Cases:
    yield f"{name}_ms", partial(prepare, trial, trial.own, *arguments)
    if trial.own is not trial.host:
        yield f"{name}_to_host_ms", partial(prepare, trial, trial.host, *arguments)


# ---- Fusion ----


def fusion(trial: Trial, frames: list[Any], waits: bool, **options: Any) -> Run:
    def run() -> float:
        with trial.new_map(**options) as fresh:
            figure = ms_per_frame(fresh, fresh.integrate, frames, waits)
            if options.keys() <= {"initial_blocks", "budget_bytes"}:
                assert fresh.digest() == trial.digest, "the map differs from the first run's"
        return figure

    return run


def slowest_frame(trial: Trial) -> float:
    with trial.new_map(initial_blocks=None) as fresh:
        return max(timed(lambda it: fresh.wait(fresh.integrate(it)), it) for it in trial.resident)


def mesh(trial: Trial, place: Place) -> Run:
    return plain(trial.map.mesh, min_weight=MIN_WEIGHT, memory=place.memory)


def fuse_cases(trial: Trial) -> Cases:
    resident = partial(fusion, trial, trial.resident)
    grey = [dataclasses.replace(frame, color=None) for frame in trial.resident]
    yield "ms_per_frame", partial(resident, True)
    yield "ms_per_frame_queued", partial(resident, False)
    yield "ms_per_frame_depth_only", partial(fusion, trial, grey, True, color=False)
    if trial.own is not trial.host:
        yield "ms_per_frame_from_host", partial(fusion, trial, trial.on_host, True)
        yield "ms_per_frame_from_host_queued", partial(fusion, trial, trial.on_host, False)
    yield "ms_per_frame_queued_no_hint", partial(resident, False, initial_blocks=None)
    yield "slowest_frame_no_hint_ms", lambda: partial(slowest_frame, trial)
    yield from both(trial, "mesh", mesh)
    yield "list_blocks_ms", partial(plain, trial.map.active_blocks, memory=trial.own.memory)
    yield "digest_ms", partial(plain, trial.map.digest)


# ---- Viewing ----


class Wall:
    """A generated map, a corner of which is observed again and again."""

    def __init__(self, trial: Trial, tiles: int) -> None:
        self.map = slabvox.Map(WALL_VOXEL, color=False, device=trial.map.device)
        for x, y in itertools.product(range(0, tiles * WALL_TILE, WALL_TILE), repeat=2):
            self.observe(x, y, WALL_TILE)

    def observe(self, x: int = 0, y: int = 0, side: int = 32) -> None:
        middle, focal, pose = (side - 1) / 2, WALL_DEPTH / WALL_VOXEL, np.eye(4)
        pose[:2, 3] = (x + middle) * WALL_VOXEL, (y + middle) * WALL_VOXEL
        depth = np.full((side, side), WALL_DEPTH, np.float32)
        self.map.integrate(depth, (focal, focal, middle, middle), pose)
        self.map.flush()


def since_last_frame(trial: Trial, place: Place, method: str, options: dict[str, int]) -> Run:
    revisions = [0]

    def call(fresh: slabvox.Map, index: int) -> float:
        since = revisions[0] if index else 0
        figure = timed(getattr(fresh, method), since, memory=place.memory, **options)
        revisions[0] = fresh.revision()
        return figure

    return trial.live(call)


def since_corner(trial: Trial, place: Place, method: str, tiles: int) -> Run:
    wall = Wall(trial, tiles)

    def call(_: int) -> float:
        since = wall.map.revision()
        wall.observe()
        return timed(getattr(wall.map, method), since, memory=place.memory)

    return trial.mean_over_frames(call, SOME_FRAMES)


def surface(trial: Trial, place: Place, method: str, *arguments: object) -> Run:
    return plain(getattr(trial.map, method), *arguments, min_weight=MIN_WEIGHT, memory=place.memory)


def cameras(trial: Trial, width: int = 640, height: int = 480) -> list[slabvox.Camera]:
    def camera(frame: slabvox.Frame) -> slabvox.Camera:
        (rows, columns), (fx, fy, cx, cy) = frame.depth.shape, frame.intrinsics
        scale = width / columns
        cx = (cx - (columns - 1) / 2) * scale + (width - 1) / 2
        cy = (cy - (rows - 1) / 2) * scale + (height - 1) / 2
        intrinsics = fx * scale, fy * scale, cx, cy
        return slabvox.Camera(width, height, intrinsics, frame.pose, 0.1, frame.max_depth)

    return [camera(frame) for frame in trial.on_host]


def frustum(trial: Trial, place: Place) -> Run:
    views, work = cameras(trial), trial.map.active_blocks
    return trial.mean_over_frames(lambda i: timed(work, views[i], memory=place.memory))


def raycast(
    trial: Trial, place: Place, size: tuple[int, int], fields: Any = IMAGES, live: bool = False
) -> Run:
    views = cameras(trial, *size)
    out = place.like(trial.map.raycast(views[0], fields=fields))

    def call(source: slabvox.Map, index: int) -> float:
        return timed(source.raycast, views[index], min_weight=MIN_WEIGHT, out=out)

    most = SOME_FRAMES if size[0] > 640 else None
    return trial.live(call) if live else trial.mean_over_frames(partial(call, trial.map), most)


def casting(trial: Trial, place: Place, origins: Any, directions: Any) -> Run:
    rays = (place.put(np.float32(it)) for it in (origins, directions))
    return with_out(place, trial.map.cast_rays, *rays, min_weight=MIN_WEIGHT, fields=IMAGES)


def pick(trial: Trial, place: Place) -> Run:
    poses = [frame.pose for frame in trial.on_host]
    rays = [[place.put(pose[:3, i].astype(np.float32)) for i in (3, 2)] for pose in poses]
    work = trial.map.cast_rays
    out = place.like(work(*rays[0], fields=IMAGES, memory="host"))
    return trial.mean_over_frames(lambda i: timed(work, *rays[i], min_weight=MIN_WEIGHT, out=out))


def random_points(box: Any) -> Any:
    return np.random.default_rng(1).uniform(box[0], box[1], (QUERIES, 3)).astype(np.float32)


def rays(trial: Trial, place: Place) -> Run:
    directions = np.random.default_rng(2).uniform(-1, 1, (QUERIES, 3))
    return casting(trial, place, random_points(trial.info.bounds), directions)


def sample(trial: Trial, place: Place) -> Run:
    vertices, voxel = trial.map.points(min_weight=MIN_WEIGHT).positions, trial.map.voxel
    points = np.random.default_rng(2).choice(vertices, QUERIES) + random_points((-voxel, voxel))
    return with_out(place, trial.map.sample, place.put(points), min_weight=MIN_WEIGHT)


def box_around(trial: Trial, middle: Any) -> tuple[list[int], list[int]]:
    voxel = np.round((middle - np.array(trial.map.origin)) / trial.map.voxel).astype(int)
    return (voxel - BOX_SIDE // 2).tolist(), [BOX_SIDE] * 3


def box(trial: Trial, place: Place) -> Run:
    vertices = trial.map.points(min_weight=MIN_WEIGHT).positions
    return with_out(place, trial.map.read_box, *box_around(trial, vertices[len(vertices) // 2]))


def raw_view(trial: Trial) -> Run:
    def look() -> None:
        with trial.map.raw():
            pass

    return trial.mean_over_frames(lambda _: timed(look))


def view_cases(trial: Trial) -> Cases:
    yield from both(trial, "frame_changes", since_last_frame, "changes", {})
    yield from both(trial, "frame_pieces", since_last_frame, "pieces", {"min_weight": MIN_WEIGHT})
    yield from both(trial, "all_pieces", surface, "pieces")
    yield from both(trial, "stream", surface, "stream_mesh", lambda part, progress: None)
    yield from both(trial, "points", surface, "points")
    yield from both(trial, "frustum", frustum)
    yield from both(trial, "raycast", raycast, (640, 480))
    yield from both(trial, "raycast_depth", raycast, (640, 480), ["depth"])
    yield from both(trial, "raycast_live", raycast, (640, 480), IMAGES, True)
    yield from both(trial, "raycast_80x60", raycast, (80, 60))
    yield from both(trial, "raycast_1920x1080", raycast, (1920, 1080))
    for prepare in pick, rays, sample, box:
        yield from both(trial, prepare.__name__, prepare)
    yield "raw_view_ms", partial(raw_view, trial)
    for method, (size, tiles) in itertools.product(
        ("changes", "pieces"), (("1k", 1), ("100k", 10))
    ):
        yield from both(trial, f"corner_{method}_{size}", since_corner, method, tiles)


# ---- Files and edits ----


def through_file(trial: Trial, loads: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "map.svx"
        path.touch()
        saving = timed(trial.map.save, path)
        return timed(slabvox.Map.load, path, device=trial.map.device) if loads else saving


def removal(trial: Trial, waits: bool) -> float:
    with trial.copy() as made:
        figure = ms_per_frame(made, made.remove, trial.resident, waits)
        figure += timed(made.count_blocks) / len(trial.resident)
        assert made.count_blocks() == 0, "removing every frame left blocks"
    return figure


def repose(trial: Trial) -> Run:
    made, shift = trial.copy(), np.zeros((4, 4))
    shift[0, 3] = 0.05

    def call(index: int) -> float:
        frame = trial.resident[index]
        moved = dataclasses.replace(frame, pose=frame.pose + shift)
        figure = timed(made.repose, frame, moved.pose)
        made.repose(moved, frame.pose)
        return figure

    return trial.mean_over_frames(call, SOME_FRAMES)


def merge(trial: Trial) -> float:
    half = len(trial.resident) // 2
    with trial.new_map() as first, trial.new_map() as second:
        first.fuse(trial.resident[:half])
        second.fuse(trial.resident[half:])
        return timed(first.merge, second)


def edit(make: Callable[[], slabvox.Map], method: str, *arguments: Any, **options: Any) -> Run:
    def run() -> float:
        with make() as made:
            return timed(getattr(made, method), *arguments, **options)

    return run


def edit_cases(trial: Trial) -> Cases:
    low, high = np.array(trial.info.bounds)
    middle, turn = (low + high) / 2, np.eye(4)
    cosine, sine = math.cos(math.pi / 6), math.sin(math.pi / 6)
    turn[:3:2, :3:2] = (cosine, sine), (-sine, cosine)
    turn[:3, 3] = middle - turn[:3, :3] @ middle
    ball = tuple(middle.tolist()), float(np.linalg.norm(middle - low)) / 3
    voxel_bytes = trial.info.blocks * slabvox.BLOCK_EDGE**3 * (14 if trial.info.color else 6)
    queued = partial(fusion, trial, trial.resident, False)

    yield "save_ms", lambda: partial(through_file, trial, False)
    yield "load_ms", lambda: partial(through_file, trial, True)
    yield "remove_ms_per_frame", lambda: partial(removal, trial, True)
    yield "remove_ms_per_frame_queued", lambda: partial(removal, trial, False)
    yield "carve_ms_per_frame_queued", partial(queued, carve=True)
    yield "capped_ms_per_frame_queued", partial(queued, max_weight=16)
    yield "paged_ms_per_frame_queued", partial(queued, budget_bytes=voxel_bytes // 2)
    yield "repose_ms", partial(repose, trial)
    yield "merge_ms", lambda: partial(merge, trial)
    yield "merge_turned_ms", partial(edit, trial.new_map, "merge", trial.map, turn)
    yield "prune_ms", partial(edit, trial.copy, "prune", MIN_WEIGHT)
    yield "decay_ms", partial(edit, trial.copy, "decay", 0.5)
    yield "erase_ball_ms", partial(edit, trial.copy, "erase_ball", *ball, outside=True)
    yield "clear_ms", partial(edit, trial.copy, "clear")


# ---- Tracking ----


def tracking(trial: Trial, frames: list[Any]) -> float:
    with trial.new_map() as fresh:
        return timed(fresh.fuse, frames, track=True) / len(frames)


def locate(trial: Trial) -> Run:
    frames = trial.resident
    guesses = [
        dataclasses.replace(frame, pose=frames[max(i - 1, 0)].pose)
        for i, frame in enumerate(frames)
    ]
    return trial.mean_over_frames(lambda i: timed(trial.map.track, guesses[i]))


def track_cases(trial: Trial) -> Cases:
    yield "track_and_fuse_ms", lambda: partial(tracking, trial, trial.resident)
    if trial.own is not trial.host:
        yield "track_and_fuse_from_host_ms", lambda: partial(tracking, trial, trial.on_host)
    yield "locate_ms", partial(locate, trial)


# ---- Distances ----


def field_of(source: slabvox.Map) -> slabvox.DistanceField:
    return source.distances(min(2, 512 * source.voxel), min_weight=MIN_WEIGHT)


def update_after(field: slabvox.DistanceField, change: Callable[..., object], *given: Any) -> float:
    change(*given)
    return timed(field.update)


def update_copy(trial: Trial, whole: bool) -> Run:
    made = trial.new_map()
    made.fuse(trial.resident)
    call = partial(update_after, field_of(made), made.fuse)
    if whole:
        return partial(call, trial.resident)
    return trial.mean_over_frames(lambda i: call([trial.resident[i]]), SOME_FRAMES)


def update_corner(trial: Trial, tiles: int) -> Run:
    wall = Wall(trial, tiles)
    field = wall.map.distances(0.3)
    return trial.mean_over_frames(lambda _: update_after(field, wall.observe), SOME_FRAMES)


def read_field(trial: Trial, place: Place, shape: str) -> Run:
    field, voxel = field_of(trial.map), trial.map.voxel
    field.update()
    low, high = np.array(trial.info.bounds)
    if shape == "points":
        return with_out(place, field.sample, place.put(random_points((low, high))))
    if shape == "box":
        return with_out(place, field.read_box, *box_around(trial, (low + high) / 2))
    pose = np.array([[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1.0]])
    pose[:3, 3] = low[0], (low[1] + high[1]) / 2, low[2]
    width, height = (int((high[axis] - low[axis]) / voxel) for axis in (2, 0))
    return with_out(place, field.read_slice, width, height, pose, 0, 19 * voxel)


def distance_cases(trial: Trial) -> Cases:
    field = field_of(trial.map)
    yield "first_field_ms", lambda: partial(update_after, field, field.discard)
    yield "whole_field_ms", partial(update_copy, trial, True)
    yield "after_frame_ms", partial(update_copy, trial, False)
    yield "after_corner_1k_ms", partial(update_corner, trial, 1)
    yield "after_corner_100k_ms", partial(update_corner, trial, 10)
    for shape in "points", "box", "slice":
        yield from both(trial, shape, read_field, shape)
    for name, waits in ("", True), ("_queued", False):
        prepare = partial(fusion, trial, trial.resident, waits, free_space=True)
        yield f"ms_per_frame{name}_free_space", prepare


# ---- Channels ----


def made_up(channel: slabvox.Channel, width: int, pixels: int) -> Any:
    y, x = np.divmod(np.arange(pixels), width)
    if channel.range is None:
        return (x // 80 + 16 * (y // 80)).astype(np.uint16)
    if channel.size == 1:
        return (x + y).astype(np.uint8)
    return np.float32((np.outer(x, range(channel.size)) + y[:, None]) % 201 / 100 - 1)


def channel_case(trial: Trial, stem: str, channel: slabvox.Channel) -> Run:
    (height, width), place = trial.on_host[0].depth.shape, trial.own
    values = place.put(made_up(channel, width, width * height))
    step = 8 if channel.size > 1 and stem not in ("frame", "queued") else 1
    shape = height // step, width // step
    image = values[: math.prod(shape)].reshape(*shape, -1)
    frames = [dataclasses.replace(it, channels={channel.name: image}) for it in trial.resident]
    if stem in ("frame", "queued", "queued_coarse"):
        return fusion(trial, frames, stem == "frame", channels=[channel])
    made = trial.new_map(channels=[channel])
    if stem == "cloud":
        points, pose = trial.map.points().offsets[: len(values)], np.eye(4)
        pose[:3, 3] = trial.map.origin
        given = {channel.name: values[: len(points)]}
        return plain(made.fuse, [slabvox.Cloud(place.put(points), pose, channels=given)])
    made.fuse(frames)
    if stem == "mesh":
        return plain(made.mesh, min_weight=MIN_WEIGHT, channels=True, memory=place.memory)
    views = [slabvox.Camera(width, height, it.intrinsics, it.pose) for it in trial.on_host]
    out = place.like(made.raycast(views[0], fields=["depth"], channels=True))
    return trial.mean_over_frames(lambda i: timed(made.raycast, views[i], out=out), SOME_FRAMES)


def channels_cases(trial: Trial) -> Cases:
    kinds = (
        slabvox.Channel.label("labels"),
        slabvox.Channel.vector("intensity", (0, 255)),
        slabvox.Channel.vector("features", (-1, 1), 64),
    )
    for stem, kind in itertools.product(("frame", "queued", "cloud", "mesh", "raycast"), kinds):
        yield f"{stem}_{kind.name}_ms", partial(channel_case, trial, stem, kind)
    yield "queued_coarse_features_ms", partial(channel_case, trial, "queued_coarse", kinds[2])


# ---- The hash table ----

HASH_SIZES = 100_000, 1_000_000, 10_000_000


def hashing(trial: Trial, operation: str, count: int) -> Run:
    place = trial.own
    drawn = np.random.default_rng(1).integers(-(1 << 19), 1 << 19, (2, count, 3), np.int32)
    keys, others = place.put(drawn)
    values = place.put(np.arange(count, dtype=np.int32))
    out = slabvox.Lookup(place.zeros((count,), np.int32), place.zeros((count,), np.uint8))
    table = slabvox.HashMap(3, [np.int32], capacity=count, device=trial.map.device)
    works: dict[str, Callable[[], object]] = {
        "insert": partial(table.insert, keys, values, out=out),
        "find_present": partial(table.find, keys, out=out),
        "find_absent": partial(table.find, others, out=out),
        "erase": partial(table.erase, keys, out=out),
        "list_rows": partial(table.rows, memory=place.memory),
    }
    works["insert"]()
    stopwatch = place.stopwatch(table)

    def run() -> float:
        if operation in ("insert", "erase"):
            table.clear()
        if operation == "erase":
            works["insert"]()
        table.flush()
        return stopwatch(works[operation])

    return run


def hash_cases(trial: Trial) -> Cases:
    for operation in "insert", "find_present", "find_absent", "erase", "list_rows":
        for count in HASH_SIZES:
            yield f"{operation}_{count}_ms", partial(hashing, trial, operation, count)


GROUPS: dict[str, Callable[[Trial], Cases]] = {
    "fuse": fuse_cases,
    "view": view_cases,
    "edit": edit_cases,
    "track": track_cases,
    "distance": distance_cases,
    "channels": channels_cases,
    "hash": hash_cases,
}
