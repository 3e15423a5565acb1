"""Folders of depth images or point clouds, through the readers of the slabvox command."""

import contextlib
import copy
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from ._abi import ffi
from ._errors import ArgumentError, FileError, ScanError, warn
from ._fields import F32X3, RGB, U8, U16, Array, Choice, pinhole
from ._files import call_files, files
from ._inputs import Cloud, ColorCamera, Frame, Intrinsics, Lens, Weighting
from ._map import Map
from ._native import Call, Result, call_without_handle, view, view_of
from ._options import WEIGHTINGS, positive, whole_number
from ._plugin import (
    FORK_ALWAYS,
    FORK_NEVER,
    CData,
    PathLike,
    address_of,
    constants,
    core_pointer,
    layout,
    offset_of,
    path_bytes,
    text_of,
)
from ._resource import handle_for
from ._results import Triple

_DESC = layout("svx_scan_desc")
_SCAN = layout("svx_scan *")
_READER = layout("svx_scan_reader *")
_FRAME = layout("const svx_scan_frame *")

# The readers' advice names the command's options.
_VALUE_OPTION = re.compile(
    r"(?<![^ (])--(intrinsics|poses|depth-scale|frames)\b(?![-/.]\w)( (?=\d))?"
)
_SWITCH = re.compile(r"(?<![^ (])--(invert-poses|opengl-axes|track)\b(?![-/.]\w)")


def _in_python(message: str) -> str:
    message = message.replace("--intrinsics fx,fy,cx,cy", "intrinsics=(fx, fy, cx, cy)")
    message = message.replace("--intrinsics FILE", "intrinsics=FILE")
    message = _VALUE_OPTION.sub(lambda found: found[1].replace("-", "_") + "=", message)
    return _SWITCH.sub(lambda found: found[1].replace("-", "_") + "=True", message)


def _absolute(path: PathLike) -> Path:
    return Path(os.fsdecode(path_bytes(path))).absolute()


def _matrix(pose: CData) -> NDArray[np.float64]:
    return np.ndarray((4, 4), np.float64, bytearray(ffi.buffer(pose)))


def _image(owner: Result, image: CData, element: Choice) -> Array:
    if image.data == ffi.NULL:
        return None
    return view(owner, address_of(image.data), element, (image.height, image.width), False, True)


def _lens(lens: CData) -> Lens | None:
    if lens.model == constants.LENS_PINHOLE:
        return None
    return Lens(tuple(lens.coefficients), lens.model == constants.LENS_FISHEYE)


def _color_camera(camera: CData) -> ColorCamera | None:
    if camera.fx == 0:
        return None
    intrinsics = camera.fx, camera.fy, camera.cx, camera.cy
    return ColorCamera(intrinsics, _matrix(camera.pose), _lens(camera.lens))


def _read(method: Callable[..., Any], *arguments: object) -> Any:
    try:
        return call_files(method, *arguments)
    except FileError as error:
        raise ScanError(_in_python(str(error))) from None


class FrameFiles(NamedTuple):
    depth: Path  # or the cloud
    color: Path | None
    mask: Path | None


class _Folder:
    """An open scan, which its slices share."""

    def __init__(self, folder: Path, flags: int, depth_scale: float, **texts: str | None) -> None:
        self._arguments = (folder, flags, depth_scale), texts
        self._pose_warning: str | None = None  # until it has been checked
        call = call_without_handle()
        desc, made = call.struct(_DESC), call.struct(_SCAN)
        desc.flags, desc.depth_scale = flags, depth_scale
        given = {name: ffi.new("char[]", path_bytes(it)) for name, it in texts.items() if it}
        for name, characters in given.items():
            setattr(desc, name, characters)
        library = files()
        _read(call.run, library.svx_scan_open, path_bytes(folder), desc, made)
        self.pointer = made[0]
        self.handle = handle_for(
            "scan", self.pointer, library.svx_scan_close, library.svx_scan_release, FORK_ALWAYS
        )
        self.info = library.svx_scan_get_info(self.pointer)

    def pose_warning(self) -> str:
        if self._pose_warning is None:
            call = self.handle.call()
            try:
                _read(call.run, files().svx_scan_check_poses, core_pointer)
                self._pose_warning = ""
            except ScanError as error:
                self._pose_warning = str(error)
        return self._pose_warning

    def __getstate__(self) -> object:
        return self._arguments, self.info.frame_count, self._pose_warning

    def __setstate__(self, state: Any) -> None:
        (arguments, texts), count, pose_warning = state
        _Folder.__init__(self, *arguments, **texts)
        self._pose_warning = pose_warning
        if self.info.frame_count != count:
            raise ScanError(
                f"{arguments[0]} has {self.info.frame_count} frames here, but had {count} when the "
                "scan was pickled"
            )


class Scan(Sequence[Frame | Cloud]):
    """The frames of a folder in any layout that `slabvox fuse` reads, decoded on demand.

    Iterating decodes ahead on threads. A slice is a Scan too, and a pickle holds only arguments.
    """

    def __init__(
        self,
        folder: PathLike,
        *,
        frames: slice | None = None,
        intrinsics: Intrinsics | PathLike = None,
        poses: PathLike | None = None,
        depth_scale: float | None = None,
        invert_poses: bool = False,
        opengl_axes: bool = False,
        track: bool = False,
        min_depth: float | None = None,
        max_depth: float | None = None,
        weighting: Weighting = "uniform",
        threads: int | None = None,
    ) -> None:
        """The options are those of `slabvox fuse`.

        Unlike slicing afterwards, `frames` also passes over frames with damaged poses, and under
        `track` chooses the pose to start from.
        """
        self.folder = _absolute(folder)
        self.track = track
        self._min_depth = min_depth
        self._max_depth = positive("max_depth", max_depth)
        self._weighting: Weighting = WEIGHTINGS.by_value[WEIGHTINGS[weighting]]
        self.threads = threads  # that decode while iterating; None is one for each core
        if isinstance(intrinsics, str | bytes | os.PathLike):
            file = _absolute(intrinsics)  # unless it is the command's "fx,fy,cx,cy"
            intrinsics = os.fsdecode(file if os.access(file, os.F_OK) else intrinsics)
        elif intrinsics is not None:
            intrinsics = ",".join(repr(number) for number in pinhole(intrinsics))
        if not isinstance(frames, slice | None):
            raise TypeError(f"frames must be a slice, such as slice(0, 100, 2), not {frames!r}")
        parts = () if frames is None else (frames.start, frames.stop, frames.step)
        self._source = _Folder(
            self.folder,
            (constants.SCAN_INVERT_POSES if invert_poses else 0)
            | (constants.SCAN_OPENGL_AXES if opengl_axes else 0)
            | (constants.SCAN_TRACK if track else 0),
            positive("depth_scale", depth_scale),
            frames=":".join("" if part is None else str(part) for part in parts),
            intrinsics=intrinsics,
            poses=None if poses is None else str(_absolute(poses)),
        )
        self._indices = range(self._source.info.frame_count)

    # ---- What is known without decoding ----

    @property
    def layout(self) -> str:
        return text_of(self._source.info.layout)

    @property
    def has_color(self) -> bool:
        return bool(self._source.info.has_color)

    @property
    def has_clouds(self) -> bool:
        return bool(self._source.info.has_clouds)

    @property
    def voxel(self) -> float:
        """A size in metres that suits the sensor."""
        return float(self._source.info.voxel_size)

    @property
    def up(self) -> Triple | None:
        """The world's, if the layout tells."""
        x, y, z = self._source.info.up
        return (x, y, z) if x or y or z else None

    @property
    def assumptions(self) -> tuple[str, ...]:
        """Sentences on what the files left open, and on frames that were skipped."""
        info = self._source.info
        return tuple(_in_python(text_of(info.assumptions[i])) for i in range(info.assumption_count))

    def _entries(self) -> list[CData]:
        entries = self._source.info.frames
        return [entries[index] for index in self._indices]

    @property
    def poses(self) -> NDArray[np.float64]:
        """Of shape (frames, 4, 4), sensor-to-world."""
        return np.array([_matrix(entry.pose) for entry in self._entries()]).reshape(-1, 4, 4)

    @property
    def times(self) -> NDArray[np.float64] | None:
        """In seconds, if the layout has them."""
        is_timed = self._source.info.is_timed
        return np.array([entry.stamp for entry in self._entries()]) if is_timed else None

    @property
    def files(self) -> list[FrameFiles]:
        def optional(path: CData) -> Path | None:
            return None if path == ffi.NULL else Path(text_of(path))

        return [
            FrameFiles(Path(text_of(it.path)), optional(it.color_path), optional(it.mask_path))
            for it in self._entries()
        ]

    def __len__(self) -> int:
        return len(self._indices)

    def __repr__(self) -> str:
        return f"<Scan of {len(self)} frames ({self.layout}) in {self.folder}>"

    # ---- Frames ----

    def check_poses(self) -> None:
        """Gives a FrameWarning if the frames do not fit together, with the option that mends it.

        Iterating does this too. It decodes a few frames of the whole scan, once for all slices.
        """
        if warning := self._source.pose_warning():
            warn(f"{self.folder}: {warning}")

    def _decode(self, call: Call, slot: CData, *arguments: object) -> Frame | Cloud:
        given = call.struct(_FRAME)
        owner = _read(call.take, slot, *arguments, given)
        frame, cloud = given[0].frame, given[0].cloud
        if self.has_clouds:
            start = address_of(cloud) - address_of(given[0])
            points, color = (start + offset_of("svx_cloud", name) for name in ("points", "color"))
            return Cloud(
                view_of(owner, points, F32X3, True),
                _matrix(cloud.pose),
                None if cloud.color.data == ffi.NULL else view_of(owner, color, RGB, True),
                min_range=self._min_depth,
                max_range=self._max_depth or cloud.max_range,
                weighting=self._weighting,
            )
        return Frame(
            _image(owner, frame.depth, U16),
            (frame.fx, frame.fy, frame.cx, frame.cy),
            _matrix(frame.pose),
            _image(owner, frame.color, RGB),
            depth_scale=frame.depth_scale,
            min_depth=self._min_depth,
            max_depth=self._max_depth or frame.max_depth,
            lens=_lens(frame.lens),
            color_camera=_color_camera(frame.color_camera),
            mask=_image(owner, frame.mask, U8),
            weighting=self._weighting,
        )

    @overload
    def __getitem__(self, index: int) -> Frame | Cloud: ...

    @overload
    def __getitem__(self, index: slice) -> "Scan": ...

    def __getitem__(self, index: int | slice) -> "Frame | Cloud | Scan":
        if isinstance(index, slice):
            part = copy.copy(self)
            part._indices = self._indices[index]
            return part
        return self._decode(self._source.handle.call(), files().svx_scan_read, self._indices[index])

    def __iter__(self) -> Iterator[Frame | Cloud]:
        if not (indices := self._indices):
            return
        library, call = files(), call_without_handle()
        made = call.struct(_READER)
        selection = indices.start, indices.step, len(indices), whole_number("threads", self.threads)
        _read(call.run, library.svx_scan_start, self._source.pointer, *selection, made)
        reader = handle_for(
            "scan's iterator", made[0], library.svx_scan_stop, library.svx_scan_release, FORK_NEVER
        )
        del call
        try:
            self.check_poses()  # while the first frames are decoded
            for _ in indices:
                yield self._decode(reader.call(), library.svx_scan_next)
        finally:
            reader.close()

    def __reversed__(self) -> Iterator[Frame | Cloud]:
        return iter(self[::-1])

    # ---- Maps ----

    def map_settings(self, voxel: float | None = None) -> dict[str, Any]:
        """The arguments of Map that `slabvox fuse` would choose. They are equal for all slices."""
        size = positive("voxel", voxel) or self.voxel
        origin = ffi.new("double[3]")
        files().svx_scan_get_origin(self._source.pointer, size, origin)
        return {"voxel": size, "color": self.has_color, "origin": tuple(origin)}

    def fuse(self, voxel: float | None = None, **options: Any) -> Map:
        """A new Map of all frames, as `slabvox fuse` makes it. `options` are those of Map."""
        settings = self.map_settings(voxel) | options
        if self.has_clouds and settings.get("carve"):
            raise ArgumentError(f"carve needs depth images, but {self.folder} holds point clouds")
        entry = None

        def frames() -> Iterator[Frame | Cloud]:
            nonlocal entry
            for entry, frame in zip(self._entries(), self, strict=True):  # noqa: B007
                if not settings["color"]:
                    frame.color = None
                yield frame

        with contextlib.ExitStack() as on_failure:
            made = on_failure.enter_context(Map(**settings))
            try:
                made.fuse(frames(), track=self.track)
            except ArgumentError as error:
                name = self.folder if entry is None else text_of(entry.path)
                raise ArgumentError(f"{name}: {error}") from None
            on_failure.pop_all()
        return made
