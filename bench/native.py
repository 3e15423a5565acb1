"""The few calls of the plugin and of data/scene.h that the comparisons need, through ctypes."""

import ctypes as c
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# From slabvox.h. A struct is given as the offsets of those fields that are used here.
HOST, CPU, NO_COLOR = 0, 1, 1
U16, F32X3 = 2, 9
WEIGHTINGS = ("uniform", "distance", "angle")
IMAGE = np.dtype("u8, u4, u4, u4, u4, u8")
ARRAY = np.dtype("u8, u4, u4, u8, u8")


def layout(size: int, /, **fields: tuple[int, Any]) -> np.dtype[np.void]:
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    )


SIZE = (0, "u4")
ROOMY = 2048  # bytes; the plugin takes any longer struct whose tail is zero, so these can grow
MAP_DESC = layout(
    ROOMY,
    size=SIZE,
    flags=(4, "u4"),
    voxel=(8, "f8"),
    truncation=(16, "f8"),
    device=(504, "u4"),
    threads=(520, "u4"),
)
FRAME = layout(
    ROOMY,
    size=SIZE,
    depth=(8, IMAGE),
    intrinsics=(144, "4f8"),
    pose=(248, "(4,4)f8"),
    weighting=(4, "u4"),
)
CLOUD = layout(ROOMY, size=SIZE, points=(8, ARRAY), pose=(80, "(4,4)f8"))
SCENE_CAMERA = layout(240, extent=(0, "2u4"), intrinsics=(8, "4f8"), pose=(40, "(4,4)f8"))
CREATE_MAP, DESTROY_MAP, RELEASE, INTEGRATE, FLUSH = 2, 3, 4, 7, 9  # slots, the table's head being 0
GET_TABLE = EXTRACT = INTEGRATE_CLOUD = 1


def struct(kind: np.dtype[np.void], **fields: Any) -> Array:
    made = np.zeros(1, kind)
    for name, value in fields.items():
        made[name] = value
    return made


def sized(kind: np.dtype[np.void], **fields: Any) -> Array:
    return struct(kind, size=kind.itemsize, **fields)


def word_at(address: int, index: int) -> int:
    return c.c_uint64.from_address(address + 8 * index).value


def call(function: int, *arguments: Array | int | bytes, result: Any = c.c_uint64) -> Any:
    """Calls a C function whose arguments are all integers or pointers."""
    words = [one.ctypes.data if isinstance(one, np.ndarray) else one for one in arguments]
    return c.CFUNCTYPE(result, *[c.c_void_p] * len(words))(function)(*words)


def symbol(library: c.CDLL, name: str) -> int:
    return c.cast(library[name], c.c_void_p).value or 0


@dataclass(frozen=True)
class DepthFrame:
    millimetres: Array
    intrinsics: Array  # fx, fy, cx, cy
    pose: Array


@dataclass(frozen=True)
class Scan:
    points: Array  # float32, in the sensor's frame
    pose: Array

    def in_world(self) -> Array:
        return np.asarray(self.points @ self.pose[:3, :3].T + self.pose[:3, 3])


class Plugin:
    def __init__(self, build: Path) -> None:
        library = c.CDLL(str(build / "lib" / "libslabvox.so"))
        self.core: int = call(symbol(library, "svx_get_api"), 1, 0)

    def table(self, name: bytes) -> int:
        found: int = call(word_at(self.core, GET_TABLE), name, 1, 0)
        if not found:
            raise RuntimeError(f"the plugin has no {name.decode()} table")
        return found

    @contextmanager
    def new_map(self, voxel: float, truncation: float, threads: int = 0) -> Iterator["Map"]:
        """On the CPU, without colour."""
        desc = sized(
            MAP_DESC,
            flags=NO_COLOR,
            voxel=voxel,
            truncation=truncation,
            device=CPU,
            threads=threads,
        )
        handle = np.zeros(1, np.uint64)
        check(self.core, CREATE_MAP, desc, handle)
        try:
            yield Map(self, int(handle[0]))
        finally:
            call(word_at(self.core, DESTROY_MAP), int(handle[0]))


def check(table: int, slot: int, *arguments: Array | int) -> None:
    error = np.zeros(512, np.uint8)
    if call(word_at(table, slot), *arguments, error, result=c.c_int32):
        raise RuntimeError(error[4:].tobytes().rstrip(b"\0").decode())


@dataclass(frozen=True)
class Map:
    plugin: Plugin
    handle: int

    def add_frame(self, frame: DepthFrame, weighting: str) -> None:
        height, width = frame.millimetres.shape
        depth = (frame.millimetres.ctypes.data, HOST, U16, width, height, 0)
        given = sized(
            FRAME,
            depth=depth,
            intrinsics=frame.intrinsics,
            pose=frame.pose,
            weighting=WEIGHTINGS.index(weighting),
        )
        check(self.plugin.core, INTEGRATE, self.handle, given, 0)

    def add_scan(self, scan: Scan) -> None:
        points = (scan.points.ctypes.data, HOST, F32X3, len(scan.points), scan.points.strides[0])
        given = sized(CLOUD, points=points, pose=scan.pose)
        check(self.plugin.table(b"sensor"), INTEGRATE_CLOUD, self.handle, given, 0)

    def flush(self) -> None:
        check(self.plugin.core, FLUSH, self.handle)

    def vertices(self) -> Array:
        table = self.plugin.table(b"mesh")
        handle = np.zeros(1, np.uint64)
        check(table, EXTRACT, self.handle, 0, handle)
        mesh = int(handle[0])
        data, count = word_at(mesh, 4), word_at(mesh, 6)
        positions = np.frombuffer(c.string_at(data, 12 * count), np.float32).reshape(-1, 3)
        call(word_at(self.plugin.core, RELEASE), mesh)
        return positions


class Vec3(c.Structure):
    _fields_ = (("x", c.c_double), ("y", c.c_double), ("z", c.c_double))


class Lidar(c.Structure):
    _fields_ = (("extent", c.c_uint32 * 2), ("limits", c.c_double * 3), ("pose", c.c_double * 16))


class Scenes:
    """Generated input, and its true surface. A world is the address of a C scene."""

    def __init__(self, build: Path) -> None:
        self.library = c.CDLL(str(build / "lib" / "libslabvox-scene.so"))
        self.library.scene_street_lidar.restype = Lidar
        self.library.scene_distance.restype = c.c_double

    def call(self, name: str, *arguments: Array | int | bytes) -> int:
        return int(call(symbol(self.library, name), *arguments))

    def world_of(self, tour: str) -> int:
        return self.call("scene_find_tour", tour.encode()) + 8

    def frame(self, tour: str, index: int, count: int, noisy: bool) -> DepthFrame:
        width, height = 640, 480
        camera = struct(
            SCENE_CAMERA,
            extent=(width, height),
            intrinsics=(525, 525, 319.5, 239.5),
            pose=np.eye(4),
        )
        world = self.world_of(tour)
        place_camera = word_at(world, 2)
        call(place_camera, camera, index, count)
        depth = np.empty((height, width), np.float32)
        millimetres = np.empty((height, width), np.uint16)
        self.call("scene_render", world, camera, depth, np.empty((depth.size, 3), np.uint8))
        if noisy:
            self.call("scene_add_noise", depth, depth.size, index)
        self.call("scene_depth_to_millimetres", depth, depth.size, millimetres)
        return DepthFrame(millimetres, camera["intrinsics"][0], camera["pose"][0])

    def street_scan(self, index: int) -> Scan:
        lidar = self.library.scene_street_lidar(index)
        points = np.empty((lidar.extent[0] * lidar.extent[1], 3), np.float32)
        colors = np.empty(points.shape, np.uint8)
        self.call("scene_lidar_scan", self.call("scene_street"), c.addressof(lidar), points, colors)
        return Scan(points, np.array(lidar.pose).reshape(4, 4))

    def distances(self, world: int, points: Array) -> Array:
        """From the true surface, unsigned, in metres."""
        distance = self.library.scene_distance
        return np.abs([distance(c.c_void_p(world), Vec3(*point)) for point in points.tolist()])
