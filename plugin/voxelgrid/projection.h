/* Where a frame sees the voxels of a block. */
#ifndef VOXELGRID_PROJECTION_H
#define VOXELGRID_PROJECTION_H

#include "plugin/voxelgrid/frame.h"
#include "plugin/voxelgrid/voxel.h"

/* A thread's voxels stand in columns along z, which share most of their projection. */
enum { VG_COLUMNS = VG_EDGE * VG_EDGE, VG_COLUMN_SLOTS = HC_SLOTS(VG_COLUMNS) };

/* One row of the camera's projection, for voxels numbered from a block's corner. */
typedef struct vg_projector {
    float per_x, per_y, per_z, corner;
} vg_projector;

/* Eight points along each axis of a block, in voxels from its corner. */
typedef struct vg_lattice {
    float first, spacing;
} vg_lattice;

HC_FN vg_lattice vg_voxel_lattice(void)
{
    const vg_lattice lattice = {0.0F, 1.0F};
    return lattice;
}

HC_FN vg_projector vg_make_projector(const vg_camera *camera, int row, hc_key key,
                                     vg_lattice lattice)
{
    const float *m = camera->to_image[row];
    float corner = m[0] * (float)((key.x - camera->anchor.x) * VG_EDGE) +
                   m[1] * (float)((key.y - camera->anchor.y) * VG_EDGE) +
                   m[2] * (float)((key.z - camera->anchor.z) * VG_EDGE) + m[3];
    if (lattice.first != 0.0F) {
        corner += (m[0] + m[1] + m[2]) * lattice.first;
    }
    vg_projector projector = {m[0] * lattice.spacing, m[1] * lattice.spacing,
                              m[2] * lattice.spacing, corner};
    return projector;
}

HC_FN float vg_project_column(vg_projector row, int x, int y)
{
    return row.corner + row.per_x * (float)x + row.per_y * (float)y;
}

HC_FN float vg_project_at(vg_projector row, int x, int y, int z)
{
    return vg_project_column(row, x, y) + row.per_z * (float)z;
}

/* Gives the image position of a point on a ray, and returns whether an image of that size has it.
 */
HC_FN bool vg_lands_in_image(const vg_lens *lens, vg_lens_model model, vg_xy size, vg_xy ray,
                             float depth, vg_xy *at)
{
    *at = model == VG_PINHOLE ? ray : vg_to_image(lens, model, ray);
    /* As whole numbers, the bits of negative floats and of NaN lie beyond all others. */
    return (depth > 0x1p-60F) & (model == VG_PINHOLE || vg_lens_holds(lens, ray)) &
           (hc_bits_of_float(at->x) < hc_bits_of_float(size.x)) &
           (hc_bits_of_float(at->y) < hc_bits_of_float(size.y));
}

/* Where a frame sees this thread's voxels. */
typedef struct vg_projections {
    float depths[VG_VOXEL_SLOTS];
    uint32_t indices[VG_VOXEL_SLOTS];           /* of the pixels */
    float x[VG_VOXEL_SLOTS], y[VG_VOXEL_SLOTS]; /* pixels from their centres */
} vg_projections;

/* Called with a constant `model`. */
HC_FN void vg_project_voxels(const vg_frame *frame, vg_lens_model model, hc_key key,
                             vg_lattice lattice, vg_projections *seen)
{
    const vg_projector to_u = vg_make_projector(&frame->camera, 0, key, lattice);
    const vg_projector to_v = vg_make_projector(&frame->camera, 1, key, lattice);
    const vg_projector to_depth = vg_make_projector(&frame->camera, 2, key, lattice);
    const vg_lens lens = frame->lens;
    const vg_sampler sampler = frame->sampler;
    const uint32_t pitch = (uint32_t)frame->pitch;
    const vg_pixel *image = frame->pixels;
    float base_u[VG_COLUMN_SLOTS];
    float base_v[VG_COLUMN_SLOTS];
    float base_depth[VG_COLUMN_SLOTS];
    HC_FOR_SLOTS (column, VG_COLUMN_SLOTS * HC_GROUP_THREADS) {
        const int x = hc_slot_item(column) & 7;
        const int y = hc_slot_item(column) >> 3 & 7;
        base_u[column] = vg_project_column(to_u, x, y);
        base_v[column] = vg_project_column(to_v, x, y);
        base_depth[column] = vg_project_column(to_depth, x, y);
    }
    HC_WIDE
    for (int first = 0; first < VG_VOXEL_SLOTS; first += VG_COLUMN_SLOTS) {
        const int layer = hc_slot_item(first) / VG_COLUMNS;
        const float z = (float)layer;
        HC_FOR_SLOTS (column, VG_COLUMN_SLOTS * HC_GROUP_THREADS) {
            const int slot = first + column;
            const float depth = base_depth[column] + to_depth.per_z * z;
            const float inverse = hc_reciprocal(depth);
            const vg_xy ray = {(base_u[column] + to_u.per_z * z) * inverse,
                               (base_v[column] + to_v.per_z * z) * inverse};
            vg_xy at;
            const bool inside = vg_lands_in_image(&lens, model, sampler.size, ray, depth, &at);
            const vg_xy place = {at.x - 0.5F, at.y - 0.5F}; /* with the centres at whole numbers */
            const uint32_t index = hc_bits_of_float(place.y + VG_ROUNDER) * pitch +
                                   hc_bits_of_float(place.x + VG_ROUNDER) - sampler.rounding;
            seen->depths[slot] = depth;
            seen->indices[slot] = inside ? index : sampler.outside;
            /* NaN in the camera's plane, which compares as unseen. */
            seen->x[slot] = place.x - (place.x + VG_ROUNDER - VG_ROUNDER);
            seen->y[slot] = place.y - (place.y + VG_ROUNDER - VG_ROUNDER);
        }
        HC_UNROLL
        for (int column = 0; column < VG_COLUMN_SLOTS; column++) {
            hc_prefetch(&image[seen->indices[first + column]]);
        }
    }
}

HC_FN void vg_look_at(const vg_frame *frame, bool is_plain, hc_key key, vg_lattice lattice,
                      vg_projections *seen)
{
    if (is_plain || frame->lens.model == VG_PINHOLE) {
        vg_project_voxels(frame, VG_PINHOLE, key, lattice, seen);
    } else if (frame->lens.model == VG_RADTAN) {
        vg_project_voxels(frame, VG_RADTAN, key, lattice, seen);
    } else {
        vg_project_voxels(frame, VG_FISHEYE, key, lattice, seen);
    }
}

HC_FN void vg_fetch_pixels(const vg_frame *frame, const vg_projections *seen,
                           vg_pixel pixels[VG_VOXEL_SLOTS])
{
    const vg_pixel *image = frame->pixels;
    HC_UNROLL
    for (int slot = 0; slot < VG_VOXEL_SLOTS; slot++) {
        pixels[slot] = image[seen->indices[slot]];
    }
}

/* Metres from a voxel to the surface in its pixel. `slope_step` is as for vg_depth_within. */
HC_FN float vg_distance_seen(const vg_projections *seen, int slot, vg_pixel pixel, float slope_step)
{
    return vg_depth_within(pixel, seen->x[slot], seen->y[slot], slope_step) - seen->depths[slot];
}

#endif
