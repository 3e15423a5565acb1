/* Compiled once for each target. */
#include "plugin/voxelgrid/distance/air_kernels.h"
#include "plugin/voxelgrid/distance/air_parcel_kernels.h"
#include "plugin/voxelgrid/distance/reading_kernels.h"
#include "plugin/voxelgrid/distance/slice_kernels.h"
#include "plugin/voxelgrid/distance/transform_kernels.h"
