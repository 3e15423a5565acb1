"""Frames, clouds, cameras and shapes, and their structs."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from ._abi import ffi
from ._channels import ChannelSet
from ._errors import ArgumentError
from ._fields import (
    BOOL,
    F32,
    F32X3,
    IMAGE,
    INPUT,
    PINHOLE,
    POSE,
    RGB,
    RGBA,
    U8,
    U16,
    Array,
    Field,
    field,
    numbers,
)
from ._native import Call
from ._options import WEIGHTINGS, least_range, positive
from ._plugin import CData, constants, layout, offset_of

Weighting: TypeAlias = Literal["uniform", "distance", "angle"]
Intrinsics: TypeAlias = Any  # (fx, fy, cx, cy) in pixels, or the 3x3 camera matrix
Box: TypeAlias = Any  # its lowest and its highest corner, in metres


@dataclass(frozen=True, eq=False)
class Lens:
    """OpenCV's coefficients: k1, k2, p1, p2, k3 to k6; or k1 to k4 of its fisheye model."""

    coefficients: Sequence[float] | Array
    fisheye: bool = False


@dataclass(frozen=True, eq=False)
class ColorCamera:
    """A camera of the colour image's own. `pose` leads from it to the depth camera."""

    intrinsics: Intrinsics
    pose: Array = None
    lens: Lens | Array = None


@dataclass(slots=True, eq=False)
class Frame:
    """A depth image. None selects the default."""

    depth: Array  # (height, width): z, as integers or floats
    intrinsics: Intrinsics
    pose: Array  # 4x4, camera-to-world; x right, y down, z forward
    color: Array = None  # uint8: RGB, RGBA or grey
    _: KW_ONLY
    bgr: bool = False
    depth_scale: float | None = None  # units per metre: 1000 for integers, 1 for floats
    min_depth: float | None = None  # metres: 0.1
    max_depth: float | None = None  # metres: 5
    lens: Lens | Array = None  # or just its coefficients
    color_camera: ColorCamera | None = None
    mask: Array = None  # a pixel with False or 0 has no depth
    weight: Array = None  # of each pixel, 0 to 16
    weighting: Weighting = "uniform"
    full_weight_depth: float | None = None  # metres: 1
    channels: Mapping[str, Array] | None = None


class FrameOptions(TypedDict, total=False):
    bgr: bool
    depth_scale: float | None
    min_depth: float | None
    max_depth: float | None
    lens: Lens | Array
    color_camera: ColorCamera | None
    mask: Array
    weight: Array
    weighting: Weighting
    full_weight_depth: float | None
    channels: Mapping[str, Array] | None


@dataclass(slots=True, eq=False)
class Cloud:
    """Points in any order, as a LiDAR gives them. None selects the default."""

    points: Array  # (..., 3), metres, in the sensor's frame
    pose: Array  # 4x4, sensor-to-world
    color: Array = None  # uint8 for each point: RGB, RGBA or grey
    _: KW_ONLY
    bgr: bool = False
    min_range: float | None = None  # metres: 0.1
    max_range: float | None = None  # metres: 100
    weighting: Weighting = "uniform"
    full_weight_range: float | None = None  # metres: 10
    channels: Mapping[str, Array] | None = None


class CloudOptions(TypedDict, total=False):
    bgr: bool
    min_range: float | None
    max_range: float | None
    weighting: Weighting
    full_weight_range: float | None
    channels: Mapping[str, Array] | None


@dataclass(slots=True, eq=False)
class Camera:
    """A pinhole camera that looks at the map. Depths are in metres, and unlimited by default."""

    width: int
    height: int
    intrinsics: Intrinsics
    pose: Array  # 4x4, camera-to-world
    min_depth: float = 0
    max_depth: float | None = None


_FRAME = layout("svx_frame")
_DEPTH = field(_FRAME, "depth", IMAGE, U16, F32)
_COLOR = field(_FRAME, "color", IMAGE, RGB, RGBA, U8)
_MASK = field(_FRAME, "mask", IMAGE, U8, BOOL)
_WEIGHT = field(_FRAME, "weight", IMAGE, U8)
_FRAME_PINHOLE = field(_FRAME, "fx", PINHOLE)
_FRAME_POSE = field(_FRAME, "pose", POSE)
_COLOR_PINHOLE = Field("fx", offset_of("svx_frame", "color_camera", "fx"), PINHOLE, ())
_COLOR_POSE = Field("color_camera.pose", offset_of("svx_frame", "color_camera", "pose"), POSE, ())

_CLOUD = layout("svx_cloud")
_POINTS = field(_CLOUD, "points", INPUT, F32X3)
_POINT_COLORS = field(_CLOUD, "color", INPUT, RGB, RGBA, U8)
_CLOUD_POSE = field(_CLOUD, "pose", POSE)

_CAMERA = layout("svx_camera")
_CAMERA_PINHOLE = field(_CAMERA, "fx", PINHOLE)
_CAMERA_POSE = field(_CAMERA, "pose", POSE)

_BOX = layout("svx_box")
_VOXEL_BOX = layout("svx_voxel_box")


def _describe_lens(given: Lens | Array, to: CData) -> None:
    lens = given if isinstance(given, Lens) else Lens(given)
    coefficients = numbers(lens.coefficients, "a lens").ravel().tolist()
    room = len(to.coefficients)
    if any(coefficients[room:]):
        raise ArgumentError(f"a lens has at most {room} coefficients: no prism and no tilt")
    if lens.fisheye or any(coefficients):
        to.model = constants.LENS_FISHEYE if lens.fisheye else constants.LENS_RADTAN
        to.coefficients = coefficients[:room]


def _describe_color_camera(call: Call, camera: ColorCamera, frame: CData) -> None:
    if not isinstance(camera, ColorCamera):
        raise TypeError(f"color_camera must be a ColorCamera, not {type(camera).__name__}")
    call.fill(frame, _COLOR_PINHOLE, camera.intrinsics)
    if camera.pose is not None:
        call.fill(frame, _COLOR_POSE, camera.pose)
    if camera.lens is not None:
        _describe_lens(camera.lens, frame.color_camera.lens)


def describe_images(
    call: Call, depth: Array, intrinsics: Intrinsics, pose: Array, color: Array, bgr: bool = False
) -> CData:
    to = call.struct(_FRAME)
    call.fill(to, _DEPTH, depth)
    call.fill(to, _FRAME_PINHOLE, intrinsics)
    call.fill(to, _FRAME_POSE, pose)
    if color is not None:
        call.fill(to, _COLOR, color, -1, bgr)
    return to


def describe_frame(call: Call, frame: Frame, channels: ChannelSet) -> CData:
    to = describe_images(call, frame.depth, frame.intrinsics, frame.pose, frame.color, frame.bgr)
    if frame.depth_scale is not None:
        to.depth_scale = positive("depth_scale", frame.depth_scale)
    if frame.min_depth is not None:
        to.min_depth = least_range(frame.min_depth)
    if frame.max_depth is not None:
        to.max_depth = positive("max_depth", frame.max_depth)
    if frame.lens is not None:
        _describe_lens(frame.lens, to.lens)
    if frame.color_camera is not None:
        _describe_color_camera(call, frame.color_camera, to)
    if frame.mask is not None:
        call.fill(to, _MASK, frame.mask)
    if frame.weight is not None:
        call.fill(to, _WEIGHT, frame.weight)
    if frame.weighting != "uniform":
        to.weighting = WEIGHTINGS[frame.weighting]
        to.full_weight_depth = positive("full_weight_depth", frame.full_weight_depth)
    if frame.channels:
        to.channels = channels.fill(call, frame.channels, IMAGE)
    return to


def describe_cloud(call: Call, cloud: Cloud, channels: ChannelSet) -> CData:
    to = call.struct(_CLOUD)
    count = call.fill(to, _POINTS, cloud.points)
    call.fill(to, _CLOUD_POSE, cloud.pose)
    if cloud.color is not None:
        call.fill(to, _POINT_COLORS, cloud.color, count, cloud.bgr)
    to.min_range = least_range(cloud.min_range)
    to.max_range = positive("max_range", cloud.max_range)
    to.weighting = WEIGHTINGS[cloud.weighting]
    to.full_weight_range = positive("full_weight_range", cloud.full_weight_range)
    if cloud.channels:
        to.channels = channels.fill(call, cloud.channels, INPUT, count)
    return to


def describe_input(call: Call, given: Frame | Cloud, channels: ChannelSet) -> CData:
    if isinstance(given, Frame):
        return describe_frame(call, given, channels)
    if isinstance(given, Cloud):
        return describe_cloud(call, given, channels)
    raise TypeError(f"a Frame or a Cloud is needed, not {type(given).__name__}")


def describe_camera(call: Call, camera: Camera) -> CData:
    to = call.struct(_CAMERA)
    to.width, to.height = camera.width, camera.height
    call.fill(to, _CAMERA_PINHOLE, camera.intrinsics)
    call.fill(to, _CAMERA_POSE, camera.pose)
    if camera.min_depth:
        to.min_depth = camera.min_depth
    if camera.max_depth is not None:
        to.max_depth = positive("max_depth", camera.max_depth)
    return to


def triple(given: Any, name: str) -> tuple[float, float, float]:
    match given:
        case (float(x) | int(x), float(y) | int(y), float(z) | int(z)):
            return x, y, z
    values = numbers(given, name)
    if values.shape != (3,):
        raise ArgumentError(f"{name} must be three numbers, not of shape {values.shape}")
    x, y, z = values.tolist()
    return x, y, z


def describe_box(call: Call, box: Box | None) -> CData:
    if box is None:
        return ffi.NULL
    corners = numbers(box, "a box")
    if corners.shape != (2, 3):
        raise ArgumentError(f"a box must be two corners, not of shape {corners.shape}")
    to = call.struct(_BOX)
    to.min, to.max = corners.tolist()
    return to


def describe_voxel_box(
    call: Call, first: Sequence[int], size: Sequence[int]
) -> tuple[CData, tuple[int, int, int]]:
    """Also the shape of its arrays: z, y, x."""
    to = call.struct(_VOXEL_BOX)
    try:
        (i, j, k), (width, height, depth) = first, size
        to.first, to.size = (i, j, k), (width, height, depth)
    except (OverflowError, TypeError, ValueError):
        raise ArgumentError(
            f"first and size must each be three whole numbers of voxels, not {first} and {size}"
        ) from None
    if 1.0 * width * height * depth >= 2**31:  # NumPy's integers could wrap
        raise ArgumentError(f"a box of {width} x {height} x {depth} voxels must have below 2^31")
    return to, (depth, height, width)
