/* The kernels behind sighting.c. */
#ifndef DISTANCE_SIGHTING_KERNELS_H
#define DISTANCE_SIGHTING_KERNELS_H

#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/cloud_ray.h"
#include "plugin/voxelgrid/depth_image.h"
#include "plugin/voxelgrid/distance/air_view.h"
#include "plugin/voxelgrid/distance/sighting.h"
#include "plugin/voxelgrid/projection.h"

HC_FN uint32_t *vg_marks_of(const vg_marks *marks, uint32_t row)
{
    return &marks->bits[(size_t)row * VG_MARK_WORDS];
}

/* ---- A frame sees through a cell if it sees all eight corners ---- */

enum {
    VG_CORNERS_ALONG = VG_EDGE + 1,
    VG_TILE_CORNERS = VG_CORNERS_ALONG * VG_CORNERS_ALONG * VG_CORNERS_ALONG,
    VG_PADDED_CORNERS = 6 * HC_CUDA_GROUP_THREADS
};

typedef struct vg_frame_sight_args {
    vg_marks marks;
    vg_frame frame;
    vg_frustum frustum;
    vg_key_range tiles;
} vg_frame_sight_args;

typedef struct vg_corner_views {
    float depths[HC_SLOTS(VG_PADDED_CORNERS)];
    int pixels[HC_SLOTS(VG_PADDED_CORNERS)];
} vg_corner_views;

/* `block` is the tile's first. With a constant `model`, the loop can be widened. */
HC_FN void vg_project_corners(const vg_frame *frame, vg_lens_model model, hc_key block,
                              vg_corner_views *views)
{
    const vg_lattice lattice = {-0.5F, (float)VG_AIR_EDGE};
    const vg_projector rows[3] = {vg_make_projector(&frame->camera, 0, block, lattice),
                                  vg_make_projector(&frame->camera, 1, block, lattice),
                                  vg_make_projector(&frame->camera, 2, block, lattice)};
    const vg_lens lens = frame->lens;
    const vg_xy size = {(float)frame->width, (float)frame->height};
    const int pitch = frame->pitch;
    HC_FOR_SLOTS (slot, VG_PADDED_CORNERS) {
        const int line = hc_slot_item(slot) / VG_CORNERS_ALONG;
        const int z = line / VG_CORNERS_ALONG;
        const int y = line - z * VG_CORNERS_ALONG;
        const int x = hc_slot_item(slot) - line * VG_CORNERS_ALONG;
        const float depth = vg_project_at(rows[2], x, y, z);
        const vg_xy ray = {vg_project_at(rows[0], x, y, z) / depth,
                           vg_project_at(rows[1], x, y, z) / depth};
        vg_xy at;
        const bool inside = vg_lands_in_image(&lens, model, size, ray, depth, &at);
        views->depths[slot] = depth;
        views->pixels[slot] =
            inside ? (int)(inside ? at.y : 0.0F) * pitch + (int)(inside ? at.x : 0.0F) : VG_OUTSIDE;
    }
}

/* Returns whether any corner is seen. A pixel that is too far shows air as far as the range goes. */
HC_FN bool vg_see_corners(const vg_frame_sight_args *args, hc_key block, uint8_t *seen)
{
    vg_corner_views views;
    if (args->frame.lens.model == VG_PINHOLE) {
        vg_project_corners(&args->frame, VG_PINHOLE, block, &views);
    } else {
        vg_project_corners(&args->frame, args->frame.lens.model, block, &views);
    }
    bool any = false;
    HC_FOR_SLOTS (slot, VG_TILE_CORNERS) {
        const float depth = args->frame.pixels[views.pixels[slot]].depth;
        const bool too_far = depth < 0.5F * (VG_MARK_TOO_NEAR + VG_MARK_TOO_FAR);
        seen[hc_slot_item(slot)] = views.depths[slot] < (too_far ? args->frustum.far : depth);
        any |= seen[hc_slot_item(slot)] != 0;
    }
    return hc_group_any(any);
}

/* Bit x for each cell of the line at y + 8 * z. */
HC_FN uint32_t vg_seen_cells(const uint8_t *seen, int line)
{
    const int up_y = VG_CORNERS_ALONG;
    const int up_z = VG_CORNERS_ALONG * VG_CORNERS_ALONG;
    const uint8_t *first = &seen[(line & 7) * up_y + (line >> 3) * up_z];
    uint32_t sides = 0;
    HC_UNROLL
    for (int x = 0; x < VG_CORNERS_ALONG; x++) {
        sides |= (uint32_t)(first[x] & first[x + up_y] & first[x + up_z] & first[x + up_y + up_z])
                 << x;
    }
    return sides & sides >> 1;
}

HC_FN void vg_sight_tile(const vg_frame_sight_args *args, uint32_t group)
{
    HC_SCRATCH uint8_t seen[VG_TILE_CORNERS];
    HC_SCRATCH uint8_t lines[VG_EDGE * VG_EDGE];
    HC_SCRATCH uint32_t row;
    const hc_key tile = vg_key_in_range(&args->tiles, group);
    const hc_key block = {tile.x * VG_TILE_BLOCKS, tile.y * VG_TILE_BLOCKS, tile.z * VG_TILE_BLOCKS};
    const vg_cell_box whole = {{0, 0, 0}, {VG_TILE_EDGE, VG_TILE_EDGE, VG_TILE_EDGE}};
    vg_footprint footprint;
    if (!vg_project_box(&args->frustum, block, whole, &footprint) ||
        !vg_see_corners(args, block, seen)) {
        return;
    }
    uint32_t cells = 0;
    HC_FOR_ITEMS (line, VG_EDGE * VG_EDGE) {
        lines[line] = (uint8_t)vg_seen_cells(seen, line);
        cells |= lines[line];
    }
    const bool any = hc_group_any(cells != 0);
    if (hc_is_leader()) {
        row = any ? vg_claim_row(&args->marks.air, tile) : HC_NONE;
    }
    hc_barrier();
    HC_FOR_ITEMS (line, row == HC_NONE ? 0 : VG_EDGE * VG_EDGE) {
        ((uint8_t *)vg_marks_of(&args->marks, row))[line] = lines[line];
    }
}
HC_KERNEL(vg_sight_tile, vg_frame_sight_args)

/* ---- A ray sees through the cells where it crosses their middle layer ---- */

typedef struct vg_cloud_sight_args {
    vg_marks marks;
    hc_extent extent; /* the rays */
    vg_camera sensor;
    const vg_cloud_ray *rays;
} vg_cloud_sight_args;

HC_FN void vg_sight_ray(const vg_cloud_sight_args *args, hc_index index)
{
    const vg_cloud_ray ray = args->rays[index.flat];
    if (ray.kind != VG_USED) {
        return;
    }
    /* From the sensor to where the band around the point begins. */
    const int sensor = vg_floor(args->sensor.to_point[ray.axis][3]);
    const int from = ray.heading > 0.0F ? sensor + 1 : ray.layers[1];
    const int to = ray.heading > 0.0F ? ray.layers[0] : sensor;
    const int back = (3 - ray.axis) % 3;
    const hc_key anchor = args->sensor.anchor;
    vg_cursor cursor = vg_new_cursor();
    HC_ROLLED
    for (int layer = ((from + 1) & -VG_AIR_EDGE) + 2; layer <= to; layer += VG_AIR_EDGE) {
        const int turned[3] = {
            layer, vg_floor(vg_cut_at(ray.end[0], ray.end[1], ray.slopes[0], layer) + 0.5F),
            vg_floor(vg_cut_at(ray.end[0], ray.end[2], ray.slopes[1], layer) + 0.5F)};
        const int voxel[3] = {anchor.x * VG_EDGE + VG_TURNED(turned, back, 0),
                              anchor.y * VG_EDGE + VG_TURNED(turned, back, 1),
                              anchor.z * VG_EDGE + VG_TURNED(turned, back, 2)};
        const hc_key tile = vg_key_around(voxel, VG_TILE_SHIFT);
        if (!hc_same_key(tile, cursor.key)) {
            cursor.key = tile;
            cursor.row = vg_claim_row(&args->marks.air, tile);
        }
        if (cursor.row == HC_NONE) {
            return;
        }
        const int cell = vg_air_cell_at(voxel);
        uint32_t *word = &vg_marks_of(&args->marks, cursor.row)[cell / 32];
        if (!(hc_atomic_load(word) >> cell % 32 & 1)) {
            hc_atomic_or(word, 1U << cell % 32);
        }
    }
}
HC_EACH_KERNEL(vg_sight_ray, vg_cloud_sight_args)

/* ---- Counting ---- */

typedef struct vg_count_air_args {
    vg_marks marks;
    int change;
} vg_count_air_args;

HC_FN void vg_count_air_tile(const vg_count_air_args *args, uint32_t row)
{
    const uint32_t *words = vg_marks_of(&args->marks, row);
    uint16_t *counts = vg_air_at(&args->marks.air, row)->counts;
    uint32_t any = 0;
    for (int i = 0; i < VG_MARK_WORDS; i++) {
        any |= words[i];
    }
    HC_FOR_ITEMS (cell, any ? VG_VOXELS : 0) {
        const int count = counts[cell] + args->change * (int)(words[cell / 32] >> cell % 32 & 1);
        counts[cell] = (uint16_t)HC_MIN(HC_MAX(count, 0), UINT16_MAX);
    }
}
HC_SCRATCHLESS_KERNEL(vg_count_air_tile, vg_count_air_args)

#endif
