/* For resampling: the cell of the source that a voxel of the target lies in, if it is known. */
#ifndef VOXELGRID_SOURCE_CELL_H
#define VOXELGRID_SOURCE_CELL_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/placement.h"
#include "plugin/voxelgrid/voxel.h"

enum {
    VG_MAX_VOXEL_RATIO = 4,
    VG_SOURCE_RIM = 2, /* voxels that are read beyond a cell */
    /* The source's blocks along an axis that one of the target's can need, however it is turned. */
    VG_SOURCE_SIDE = 8,
    VG_SOURCE_ROWS = VG_SOURCE_SIDE * VG_SOURCE_SIDE * VG_SOURCE_SIDE
};

/* The source's blocks around one of the target's. Points count from the corner of the first. */
typedef struct vg_surroundings {
    const vg_blocks *source;
    const uint32_t *rows;  /* x fastest */
    int first[3], size[3]; /* blocks */
    float to_point[3][4];  /* from (a voxel of the target's block, 1) */
} vg_surroundings;

HC_FN void vg_bound_surroundings(const vg_placement *placement, hc_key key, vg_surroundings *around)
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double *transform = placement->to_source[axis];
        double span[2];
        vg_span_of_block(transform, key, 0, VG_EDGE - 1, span);
        around->first[axis] = (vg_floor_of_double(span[0] - 0.01) - VG_SOURCE_RIM) >> 3;
        const int last = (vg_floor_of_double(span[1] + 0.01) + 1 + VG_SOURCE_RIM) >> 3;
        around->size[axis] = HC_MIN(last - around->first[axis] + 1, (int)VG_SOURCE_SIDE);
        vg_span_of_block(transform, key, 0, 0, span);
        around->to_point[axis][3] = (float)(span[0] - (double)around->first[axis] * VG_EDGE);
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            around->to_point[axis][i] = (float)transform[i];
        }
    }
}

/* For the whole group, with `rows` in scratch. `target` is the key of the target's block. */
HC_FN vg_surroundings vg_survey_source(const vg_blocks *source, const vg_placement *placement,
                                       hc_key target, uint32_t rows[VG_SOURCE_ROWS])
{
    vg_surroundings around = {source, rows, {0}, {0}, {{0}}};
    vg_bound_surroundings(placement, target, &around);
    const int *size = around.size;
    HC_FOR_ITEMS (i, size[0] * size[1] * size[2]) {
        const hc_key key = {around.first[0] + i % size[0], around.first[1] + i / size[0] % size[1],
                            around.first[2] + i / size[0] / size[1]};
        rows[i] = vg_find_active(source, key);
    }
    hc_barrier();
    return around;
}

HC_FN uint32_t vg_source_row(const vg_surroundings *around, vg_point point)
{
    return around->rows[(point.x >> 3) +
                        around->size[0] * ((point.y >> 3) + around->size[1] * (point.z >> 3))];
}

/* A voxel of the source. */
typedef struct vg_reading {
    float distance; /* in VG_TRUNCATION_UNITS, or VG_UNSEEN */
    uint32_t weight;
    uint64_t color;
} vg_reading;

HC_FN vg_reading vg_read_source(const vg_surroundings *around, vg_point point)
{
    const uint32_t row = vg_source_row(around, point);
    vg_reading reading = {VG_UNSEEN, 0, 0};
    if (row != HC_NONE && around->source->weight[row].voxels[vg_voxel_at(point)] > 0) {
        const vg_voxel voxel = vg_load_voxel(around->source, row, vg_voxel_at(point));
        reading.distance = vg_distance_mean(voxel.tsdf, (int32_t)voxel.weight);
        reading.weight = voxel.weight;
        reading.color = voxel.color;
    }
    return reading;
}

/* Continues the field into a voxel just behind the band, which is hardly a voxel deep where a
 * surface was seen at a grazing angle. A voxel beside free space stays unseen. */
HC_FN vg_reading vg_extrapolate(const vg_surroundings *around, vg_point point)
{
    const vg_reading unseen = {VG_UNSEEN, 0, 0};
    vg_reading deepest = unseen;
    HC_ROLLED
    for (int way = 0; way < 6; way++) {
        const int step = way % 2 ? 1 : -1;
        vg_reading next = vg_read_source(around, vg_step(point, way / 2, step));
        if (next.weight == 0) {
            continue;
        }
        if (next.distance >= 0.0F) {
            return unseen;
        }
        const vg_reading before = vg_read_source(around, vg_step(point, way / 2, 2 * step));
        next.distance += before.weight > 0 ? hc_min(next.distance - before.distance, 0.0F) : 0.0F;
        deepest = next.distance < deepest.distance ? next : deepest;
    }
    return deepest;
}

/* The cell of the source that a voxel lies in. */
typedef struct vg_source_cell {
    vg_point first;
    float place[3];
    int spread; /* a bit for each axis along which the place is not 0 */
    vg_reading corners[8];
} vg_source_cell;

/* A voxel that lies on a face to within rounding is put right on it, and needs nothing beyond. */
HC_FN void vg_place_voxel(const vg_surroundings *around, int voxel, vg_source_cell *cell)
{
    const float rounding = 1e-3F;
    int first[3];
    cell->spread = 0;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float *row = around->to_point[axis];
        const float at = row[3] + row[0] * (float)(voxel & 7) + row[1] * (float)(voxel >> 3 & 7) +
                         row[2] * (float)(voxel >> 6);
        first[axis] = (int)(at + rounding);
        const bool between = at - (float)first[axis] >= rounding;
        cell->place[axis] = between ? at - (float)first[axis] : 0.0F;
        cell->spread |= between << axis;
    }
    const vg_point point = {first[0], first[1], first[2]};
    cell->first = point;
}

HC_FN vg_point vg_corner_of(const vg_source_cell *cell, int corner)
{
    corner &= cell->spread;
    const vg_point point = {cell->first.x + (corner & 1), cell->first.y + (corner >> 1 & 1),
                            cell->first.z + (corner >> 2)};
    return point;
}

/* Mixing across a cliff would smooth it into a surface. */
HC_FN bool vg_has_cliff(const vg_surroundings *around, const vg_source_cell *cell)
{
    HC_ROLLED
    for (int edge = 0; edge < 3 * 8; edge++) {
        const int axis = edge / 8;
        const int corner = edge % 8;
        const float inner = cell->corners[corner].distance;
        const float outer = cell->corners[corner ^ 1 << axis].distance;
        if (inner < 0.0F && outer >= 0.0F && outer != VG_UNSEEN &&
            vg_is_steep(around->source, inner, outer)) {
            const vg_point deeper =
                vg_step(vg_corner_of(cell, corner), axis, corner >> axis & 1 ? 1 : -1);
            if (vg_stops_falling(around->source, inner, outer,
                                 vg_read_source(around, deeper).distance)) {
                return true;
            }
        }
    }
    return false;
}

/* Fills in the unseen corners of a cell that has some inside. False if that cannot be done. */
HC_FN bool vg_complete_cell(const vg_surroundings *around, vg_source_cell *cell)
{
    bool all_inside = true;
    vg_reading deepest = cell->corners[0];
    HC_ROLLED
    for (int i = 0; i < 8; i++) {
        vg_reading *corner = &cell->corners[i];
        all_inside &= corner->weight == 0 || corner->distance < 0.0F;
        if (corner->weight == 0) {
            *corner = vg_extrapolate(around, vg_corner_of(cell, i));
        }
        deepest = corner->distance < deepest.distance ? *corner : deepest;
    }
    bool whole = true;
    HC_ROLLED
    for (int i = 0; i < 8; i++) {
        whole &= cell->corners[i].weight > 0;
        cell->corners[i] = cell->corners[i].weight > 0 ? cell->corners[i] : deepest;
    }
    return whole || all_inside;
}

/* False if the cell is not known. */
HC_FN bool vg_read_cell(const vg_surroundings *around, vg_source_cell *cell)
{
    float least = VG_UNSEEN;
    float most = -VG_UNSEEN;
    HC_UNROLL
    for (int i = 0; i < 8; i++) {
        cell->corners[i] = vg_read_source(around, vg_corner_of(cell, i));
        least = hc_min(least, cell->corners[i].distance);
        most = hc_max(most, cell->corners[i].distance);
    }
    if (least >= 0.0F) {
        return most != VG_UNSEEN;
    }
    return (most < 0.0F || !vg_has_cliff(around, cell)) &&
           (most != VG_UNSEEN || vg_complete_cell(around, cell));
}

#endif
