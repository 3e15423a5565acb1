/* Compiled once for each target. */
#include "plugin/voxelgrid/channels/cloud_kernels.h"
#include "plugin/voxelgrid/channels/frame_kernels.h"
#include "plugin/voxelgrid/channels/merging_kernels.h"
#include "plugin/voxelgrid/channels/reading_kernels.h"
#include "plugin/voxelgrid/channels/upkeep_kernels.h"
#include "plugin/voxelgrid/channels/values_kernels.h"
