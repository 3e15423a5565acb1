"""How a mesh first appears. No other data is affected, and the user's own settings come first."""

import json

from paraview.modules.vtkRemotingServerManager import vtkSMSettings

_DEFAULTS = {
    "MapScalars": 0,  # colours as they are, not their magnitude through a colour map
    "BackfaceRepresentation": "Cull Backface",  # so that a room is seen through its near walls
}
_LOWEST_PRIORITY = 0.0


def set_display_defaults() -> None:
    settings = {"representations": {"SlabvoxMeshRepresentation": _DEFAULTS}}
    vtkSMSettings.GetInstance().AddCollectionFromString(json.dumps(settings), _LOWEST_PRIORITY)
