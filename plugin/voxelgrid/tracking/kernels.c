/* Compiled once for each target. */
#include "plugin/voxelgrid/tracking/freedom.h"
#include "plugin/voxelgrid/tracking/match.h"
#include "plugin/voxelgrid/tracking/pyramid_kernels.h"
#include "plugin/voxelgrid/tracking/step.h"
