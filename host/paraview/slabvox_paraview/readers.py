"""Two readers for ParaView's pipeline. Each keeps its map, so a new threshold only meshes."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paraview import print_error, print_warning
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonDataModel import vtkDataObject

from slabvox import ArgumentError, Cloud, Error, Frame, Map, Scan, open3d
from slabvox_paraview.datasets import blocks_dataset, mesh_dataset

_OUTPUT_TYPES = ("vtkPolyData", "vtkUnstructuredGrid")  # the mesh, and the blocks
_MESHING_STARTS = 0.9  # on the progress bar
_OPEN3D_TRUNCATION = 8  # voxels: its default


class _AbortedError(Exception):
    pass


class _Reader(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """ParaView calls the methods in its own style by name, and the setters as the XML says."""

    def __init__(self) -> None:
        super().__init__(nInputPorts=0, nOutputPorts=len(_OUTPUT_TYPES))
        self._map: Map | None = None
        self._options: dict[str, Any] = {}  # all that the map depends on
        self._min_weight = 1
        self._assumptions: tuple[str, ...] = ()

    def set_file_name(self, path: str | None) -> None:
        self._choose("path", path)

    def set_voxel_size(self, meters: float) -> None:
        self._choose("voxel", meters)

    def set_truncation(self, voxels: float) -> None:
        self._choose("truncation", voxels)

    def set_device(self, device: str | None) -> None:
        self._choose("device", device)

    def set_weight_threshold(self, weight: int) -> None:
        if weight != self._min_weight:
            self._min_weight = weight
            self.Modified()

    def FillOutputPortInformation(self, port: int, info: Any) -> int:  # noqa: N802
        info.Set(vtkDataObject.DATA_TYPE_NAME(), _OUTPUT_TYPES[port])
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:  # noqa: N802
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                for port, dataset in enumerate(self._datasets()):
                    self.GetOutputData(outputs, port).ShallowCopy(dataset)
            except Error as error:
                print_error("%s", error)
            except _AbortedError:
                print_warning("%s: fusing was aborted", self._options["path"])
        for warning in caught:
            print_warning("%s", warning.message)
        # After a failure the outputs are empty. To return 0 would have every render try again.
        return 1

    def _choose(self, name: str, value: Any) -> None:
        """Zero and empty text select the default."""
        value = value or None
        if value != self._options.get(name):
            self._options[name] = value
            if self._map is not None:
                self._map.close()
                self._map = None
            self.Modified()

    def _datasets(self) -> tuple[Any, Any]:
        if self._min_weight < 1:
            raise ArgumentError(f"WeightThreshold must be at least 1, not {self._min_weight}")
        if self._map is None:
            options = {name: value for name, value in self._options.items() if value is not None}
            if "path" not in options:
                raise ArgumentError("the Slabvox reader has no FileName")
            self._map = self._make_map(**options)
        self._report("Meshing", _MESHING_STARTS)
        mesh = self._map.mesh(min_weight=self._min_weight, channels=True)
        if not len(mesh.triangles):
            warnings.warn(
                f"{self._options['path']}: voxels of {self._map.voxel:g} m show no surface with a "
                f"weight of {self._min_weight}",
                stacklevel=1,
            )
        return mesh_dataset(mesh, self._assumptions), blocks_dataset(self._map)

    def _make_map(self, path: str, **options: Any) -> Map:
        raise NotImplementedError

    def _report(self, step: str, share: float) -> None:
        self.SetProgressText(step)
        self.UpdateProgress(share)


class MapReader(_Reader):
    """Reads a map file, or Open3D's. Another voxel size resamples it."""

    def _make_map(self, path: str, **options: Any) -> Map:
        self._report("Loading", 0)
        voxel = options.pop("voxel", None)
        if Path(path).suffix.lower() == ".npz":
            # Nothing more is fused here, and a mesh hardly depends on the truncation.
            estimate = open3d.estimate_truncation(path) or _OPEN3D_TRUNCATION
            stored = open3d.load(path, truncation=min(max(estimate, 1), 32), **options)
        else:
            stored = Map.load(path, **options)
        if voxel in (None, stored.voxel):
            return stored
        self._report("Resampling", _MESHING_STARTS / 2)
        with stored:
            resampled = Map(**{**stored.settings(), "voxel": voxel}, **options)
            resampled.merge(stored)
        return resampled


class ScanReader(_Reader):
    """Fuses the frames in a folder."""

    def CanReadFile(self, path: str) -> int:  # noqa: N802
        return Path(path).is_dir()

    def set_max_depth(self, meters: float) -> None:
        self._choose("max_depth", meters)

    def set_frame_step(self, step: int) -> None:
        self._choose("step", step)

    def set_intrinsics(self, *pinhole: float) -> None:
        self._choose("intrinsics", pinhole if any(pinhole) else None)

    def set_poses(self, path: str | None) -> None:
        self._choose("poses", path)

    def set_depth_scale(self, units_per_meter: float) -> None:
        self._choose("depth_scale", units_per_meter)

    def set_invert_poses(self, chosen: int) -> None:
        self._choose("invert_poses", bool(chosen))

    def set_opengl_axes(self, chosen: int) -> None:
        self._choose("opengl_axes", bool(chosen))

    def _make_map(self, path: str, **options: Any) -> Map:
        voxel, step = options.pop("voxel", None), options.pop("step", None)
        for_map = {name: options.pop(name) for name in ("truncation", "device") if name in options}
        scan = Scan(path, frames=slice(None, None, step), **options)
        self._assumptions = (f"The layout is {scan.layout}.", *scan.assumptions)
        fused = Map(**scan.map_settings(voxel), **for_map)
        fused.fuse(self._with_progress(scan))
        return fused

    def _with_progress(self, scan: Scan) -> Iterator[Frame | Cloud]:
        for done, frame in enumerate(scan):
            self._report("Fusing", _MESHING_STARTS * done / len(scan))
            if self.GetAbortExecute():
                raise _AbortedError
            yield frame
