"""Run by pvpython: uses the readers as a script would, and saves what each step gave."""

import pickle
import sys
from pathlib import Path

from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

data, survey, folder = map(Path, sys.argv[1:])
steps = {}


def arrays(attributes):
    found = [attributes.GetArray(index) for index in range(attributes.GetNumberOfArrays())]
    return {array.GetName(): vtk_to_numpy(array).copy() for array in found}


def geometry(dataset, cells):
    if not dataset.GetNumberOfCells():
        return None
    corners = vtk_to_numpy(cells(dataset).GetConnectivityArray())
    return {
        "points": vtk_to_numpy(dataset.GetPoints().GetData()).copy(),
        "cells": corners.reshape(dataset.GetNumberOfCells(), -1).copy(),
        **arrays(dataset.GetPointData()),
        **arrays(dataset.GetCellData()),
    }


def step(name, reader, abort=False, **properties):
    algorithm, progress, messages = reader.GetClientSideObject(), [], vtkStringOutputWindow()

    def note_progress(*_):
        progress.append((algorithm.GetProgressText(), algorithm.GetProgress()))
        algorithm.SetAbortExecute(abort and len(progress) > 3)

    vtkOutputWindow.SetInstance(messages)
    observer = algorithm.AddObserver("ProgressEvent", note_progress)
    simple.SetProperties(reader, **properties)
    reader.UpdatePipeline()
    algorithm.RemoveObserver(observer)
    said = algorithm.GetOutputDataObject(0).GetFieldData().GetAbstractArray("Assumptions")
    steps[name] = {
        "assumptions": said and [said.GetValue(i) for i in range(said.GetNumberOfValues())],
        "mesh": geometry(algorithm.GetOutputDataObject(0), lambda mesh: mesh.GetPolys()),
        "blocks": geometry(algorithm.GetOutputDataObject(1), lambda blocks: blocks.GetCells()),
        "progress": progress,
        "messages": messages.GetOutput() or "",
    }
    return reader


room = step("scan", simple.OpenDataFile(str(data / "room")), VoxelSize=0.04, FrameStep=4)
simple.Show(room)
view = simple.GetActiveView()
view.OrientationAxesVisibility = 0
view.CameraPosition = [1, 8, 1]
simple.ResetCamera()
simple.SaveScreenshot(str(folder / "room.png"), ImageResolution=[160, 120])
step("threshold", room, WeightThreshold=2)
step("voxel", room, VoxelSize=0.08)
step("threshold too high", room, WeightThreshold=1000)
step("bad threshold", room, WeightThreshold=-1)
step("aborted", room, abort=True, WeightThreshold=1, VoxelSize=0.1)
step("bad voxel", room, VoxelSize=1e-9)
step("mended", room, VoxelSize=0.04)
simple.SaveState(str(folder / "state.pvsm"))
simple.Delete(room)
simple.LoadState(str(folder / "state.pvsm"))
(restored,) = simple.GetSources().values()
simple.Delete(step("restored", restored))

options = {"MaxDepth": 4, "DepthScale": 990, "Truncation": 3, "Intrinsics": [99, 99, 80, 60]}
step("options", simple.OpenDataFile(str(data / "sphere")), VoxelSize=0.04, **options)
step("inverted", simple.OpenDataFile(str(data / "room")), VoxelSize=0.2, InvertPoses=1)
step("survey", simple.OpenDataFile(str(survey)))
step("no scan", simple.OpenDataFile(str(data / "formats")))
step("channels", simple.OpenDataFile(str(data / "formats/2.svx")))
step("resampled", step("map", simple.OpenDataFile(str(folder / "é 100%s.svx"))), VoxelSize=0.06)
step("open3d", simple.OpenDataFile(str(folder / "grid.npz")))
damaged = step("damaged", simple.OpenDataFile(str(folder / "damaged.svx")))
(folder / "damaged.svx").write_bytes((folder / "é 100%s.svx").read_bytes())
simple.ReloadFiles(damaged)
step("reloaded", damaged)
factory = servermanager.vtkSMProxyManager.GetProxyManager().GetReaderFactory()
steps["file types"] = factory.GetSupportedFileTypes(servermanager.ActiveConnection.Session)
(folder / "steps.pickle").write_bytes(pickle.dumps(steps))
