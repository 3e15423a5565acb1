/* The distance field around one block, read across the borders to its 26 neighbours. */
#ifndef VOXELGRID_FIELD_H
#define VOXELGRID_FIELD_H

#include "plugin/voxelgrid/blocks.h"

enum { VG_NEIGHBOURS = 27, VG_OWN_BLOCK = 13 }; /* x fastest, from (-1, -1, -1) */

#define VG_CLIFF_VOXELS 4.75F /* the change of distance a voxel, when seen at 78 degrees */
#define VG_LEAST_FALL 0.75F   /* voxels a voxel; across a shadow's side it falls by less than 0.6 */
#define VG_UNSEEN 1e9F        /* in place of a distance; far from every real one */

typedef struct vg_field {
    const vg_blocks *blocks;
    const uint32_t *rows; /* of the neighbours; HC_NONE where there is none */
    uint32_t min_weight;  /* voxels with less count as unseen */
} vg_field;

/* A voxel, counted from the block's corner: -8 to 15 on each axis. */
typedef struct vg_point {
    int x, y, z;
} vg_point;

HC_FN vg_point vg_step(vg_point point, int axis, int steps)
{
    point.x += axis == 0 ? steps : 0;
    point.y += axis == 1 ? steps : 0;
    point.z += axis == 2 ? steps : 0;
    return point;
}

HC_FN int vg_neighbour_at(vg_point point)
{
    return VG_OWN_BLOCK + (point.x >> 3) + 3 * (point.y >> 3) + 9 * (point.z >> 3);
}

HC_FN int vg_voxel_at(vg_point point)
{
    return (point.x & 7) | (point.y & 7) << 3 | (point.z & 7) << 6;
}

HC_FN hc_key vg_neighbour_key(hc_key key, int neighbour)
{
    hc_key moved = {key.x + (neighbour % 3 - 1), key.y + (neighbour / 3 % 3 - 1),
                    key.z + (neighbour / 9 - 1)};
    return moved;
}

/* Where a voxel is stored. One in a missing block gets a harmless address and no weight, so that
 * loads need no branch and several can be in flight. */
typedef struct vg_address {
    uint32_t row;
    int voxel;
    int32_t weight_mask;
} vg_address;

HC_FN vg_address vg_locate_in(const vg_field *field, int neighbour, int voxel)
{
    const uint32_t row = field->rows[neighbour];
    vg_address address = {row == HC_NONE ? field->rows[VG_OWN_BLOCK] : row, voxel,
                          row == HC_NONE ? 0 : -1};
    return address;
}

HC_FN vg_address vg_locate(const vg_field *field, vg_point point)
{
    return vg_locate_in(field, vg_neighbour_at(point), vg_voxel_at(point));
}

HC_FN const int32_t *vg_sums_at(const vg_field *field, vg_address at)
{
    return &field->blocks->tsdf[at.row].voxels[at.voxel];
}

HC_FN const uint16_t *vg_weights_at(const vg_field *field, vg_address at)
{
    return &field->blocks->weight[at.row].voxels[at.voxel];
}

/* The mean distance in VG_TRUNCATION_UNITS, or VG_UNSEEN. */
HC_FN float vg_seen_distance(const vg_field *field, int32_t sum, int32_t weight)
{
    const float mean = vg_distance_mean(sum, weight);
    return weight >= (int32_t)field->min_weight ? mean : VG_UNSEEN;
}

HC_FN float vg_sample(const vg_field *field, vg_point point)
{
    const vg_address at = vg_locate(field, point);
    return vg_seen_distance(field, *vg_sums_at(field, at),
                            *vg_weights_at(field, at) & at.weight_mask);
}

/* A cliff is a sign change between two voxels that is no surface, but the side of the shadow that a
 * depth edge casts; meshing it would hang a skirt from the edge.
 *
 * There the outer voxel was only ever seen as free space, or the distance jumps in one voxel by
 * more than the truncation and VG_CLIFF_VOXELS. */
HC_FN bool vg_is_steep(const vg_blocks *blocks, float first, float second)
{
    const float voxel = blocks->voxel_size * blocks->units_per_metre;
    const float least_jump = hc_max((float)VG_TRUNCATION_UNITS, VG_CLIFF_VOXELS * voxel);
    return fabsf(second - first) >= least_jump ||
           hc_max(first, second) >= (float)VG_TRUNCATION_UNITS - 0.5F;
}

/* So it does on a surface seen at a grazing angle, but then it keeps falling on the inner side, at
 * the `deeper` voxel, or leaves the band. */
HC_FN bool vg_stops_falling(const vg_blocks *blocks, float first, float second, float deeper)
{
    const float voxel = blocks->voxel_size * blocks->units_per_metre;
    return deeper != VG_UNSEEN && HC_MIN(first, second) - deeper <
                                      hc_min(0.5F * fabsf(second - first), VG_LEAST_FALL * voxel);
}

/* For the sign change between `point` and the next voxel along `axis`. */
HC_FN bool vg_is_cliff(const vg_field *field, vg_point point, int axis)
{
    const float first = vg_sample(field, point);
    const float second = vg_sample(field, vg_step(point, axis, 1));
    return vg_is_steep(field->blocks, first, second) &&
           vg_stops_falling(field->blocks, first, second,
                            vg_sample(field, vg_step(point, axis, first < 0.0F ? -1 : 2)));
}

#endif
