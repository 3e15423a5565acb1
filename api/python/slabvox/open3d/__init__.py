"""Loads and saves the `.npz` files of Open3D's `VoxelBlockGrid`, without Open3D."""

from slabvox.open3d._layout import ConversionWarning
from slabvox.open3d._load import load
from slabvox.open3d._save import save
from slabvox.open3d._truncation import estimate_truncation

__all__ = ["ConversionWarning", "estimate_truncation", "load", "save"]
