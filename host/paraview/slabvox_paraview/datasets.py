"""A map's mesh and blocks as VTK's data sets, in the world's coordinates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkPoints, vtkStringArray
from vtkmodules.vtkCommonDataModel import VTK_VOXEL, vtkCellArray, vtkPolyData, vtkUnstructuredGrid

from slabvox import BLOCK_EDGE, Map, Mesh

_NORMALS, _COLORS = "Normals", "RGB"  # as ParaView's PLY reader names them
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1)[::-1].T  # x fastest, as in a VTK_VOXEL


def mesh_dataset(mesh: Mesh, assumptions: Sequence[str]) -> vtkPolyData:
    surface = vtkPolyData()
    surface.SetPoints(_points(mesh.positions))
    surface.SetPolys(_cells(mesh.triangles))
    arrays = surface.GetPointData()
    arrays.SetNormals(_array(_NORMALS, mesh.normals))
    if mesh.colors is not None:
        arrays.SetScalars(_array(_COLORS, mesh.colors))
    for name, values in mesh.channels.items():
        # No channel's own name has a blank.
        arrays.AddArray(_array(f"{name} channel" if name in (_NORMALS, _COLORS) else name, values))
    if assumptions:
        sentences = vtkStringArray()
        sentences.SetName("Assumptions")
        for sentence in assumptions:
            sentences.InsertNextValue(sentence.encode(errors="replace"))
        surface.GetFieldData().AddArray(sentences)
    return surface


def blocks_dataset(source: Map) -> vtkUnstructuredGrid:
    """A cube for each active block. Neighbours share corners, so filters see them as connected."""
    blocks = vtkUnstructuredGrid()
    keys = source.active_blocks()
    if len(keys):
        lowest = keys.min(axis=0)
        extent = tuple(keys.max(axis=0) - lowest + 2)
        corners = ((keys - lowest)[:, np.newaxis] + _CORNERS).reshape(-1, 3)
        numbers, cubes = np.unique(np.ravel_multi_index(corners.T, extent), return_inverse=True)
        shared = np.column_stack(np.unravel_index(numbers, extent)) + lowest
        blocks.SetPoints(_points(shared * (BLOCK_EDGE * source.voxel) + source.origin))
        blocks.SetCells(VTK_VOXEL, _cells(cubes.reshape(-1, len(_CORNERS))))
        blocks.GetCellData().AddArray(_array("Key", keys))
    return blocks


def _array(name: str, values: NDArray[Any]) -> Any:
    array = numpy_to_vtk(values, deep=True)  # a copy, since VTK may write to it
    array.SetName(name)
    return array


def _points(positions: NDArray[Any]) -> vtkPoints:
    points = vtkPoints()
    points.SetData(_array("Points", positions))
    return points


def _cells(corners: NDArray[Any]) -> vtkCellArray:
    offsets = np.arange(0, corners.size + 1, corners.shape[1], dtype=np.int64)
    cells = vtkCellArray()
    cells.SetData(_array("Offsets", offsets), _array("Corners", corners.astype(np.int64).ravel()))
    return cells
