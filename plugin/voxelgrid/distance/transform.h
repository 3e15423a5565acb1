/* Computes tiles of the distance field from the grid's surface. */
#ifndef DISTANCE_TRANSFORM_H
#define DISTANCE_TRANSFORM_H

#include "plugin/voxelgrid/distance/distances.h"

/* The tiles have rows, and lose them if they turn out to be beyond the range throughout. `keys` is
 * on the host, and is reordered. `reached` holds the same where kernels can read them. */
bool vg_transform(vg_distances *field, hc_key *keys, const hc_rows *reached);

#endif
