"""The readers that `plugin/Slabvox.xml` gives to ParaView. Only ParaView's Python can import it."""

from slabvox_paraview.display import set_display_defaults
from slabvox_paraview.readers import MapReader, ScanReader

__all__ = ["MapReader", "ScanReader"]

set_display_defaults()
