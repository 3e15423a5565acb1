/* The kernels behind sighting.c. */
#ifndef DISTANCE_SIGHTING_KERNELS_H
#define DISTANCE_SIGHTING_KERNELS_H

#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/cloud_ray.h"
#include "plugin/voxelgrid/depth_image.h"
#include "plugin/voxelgrid/distance/air_view.h"
#include "plugin/voxelgrid/distance/sighting.h"
#include "plugin/voxelgrid/projection.h"

HC_FN vg_tile_marks *vg_marks_at(const hc_table_view *air, uint32_t row)
{
    return (vg_tile_marks *)hc_value_at(air, VG_AIR_MARKS, row);
}

/* Gives a tile a row and a place on the list, and returns its marks; NULL if the table is full. */
HC_FN vg_tile_marks *vg_claim_tile(const vg_marks *marks, hc_key tile)
{
    const uint32_t row = vg_claim_row(&marks->air, tile);
    vg_tile_marks *own = row == HC_NONE ? NULL : vg_marks_at(&marks->air, row);
    if (own && !hc_atomic_load(&own->listed) && !hc_atomic_or(&own->listed, row + 1)) {
        *(uint32_t *)hc_value_at(&marks->air, VG_AIR_LIST, hc_atomic_add(marks->listed, 1)) = row;
    }
    return own;
}

typedef struct vg_collect_args {
    hc_table_view air;
    vg_tile_marks *sighting; /* NULL to drop them */
} vg_collect_args;

HC_FN void vg_collect_marks(const vg_collect_args *args, uint32_t index)
{
    const uint32_t row = *(const uint32_t *)hc_value_at(&args->air, VG_AIR_LIST, index);
    uint32_t *words = (uint32_t *)vg_marks_at(&args->air, row);
    HC_FOR_ITEMS (word, sizeof(vg_tile_marks) / sizeof(uint32_t)) {
        if (args->sighting) {
            ((uint32_t *)&args->sighting[index])[word] = words[word];
        }
        words[word] = 0;
    }
}
HC_SCRATCHLESS_KERNEL(vg_collect_marks, vg_collect_args)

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
    float depth_of_matter; /* metres: a cell's edge if the frame carves, and else 0 */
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
    const vg_xy size = frame->sampler.size;
    const int pitch = frame->pitch;
    const int outside = (int)frame->sampler.outside;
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
            inside ? (int)(inside ? at.y : 0.0F) * pitch + (int)(inside ? at.x : 0.0F) : outside;
    }
}

/* False if the tile is out of view. */
HC_FN bool vg_look_at_tile(const vg_frame_sight_args *args, hc_key tile, vg_corner_views *views)
{
    const hc_key block = vg_first_block_of(tile);
    const vg_cell_box whole = {{0, 0, 0}, {VG_TILE_EDGE, VG_TILE_EDGE, VG_TILE_EDGE}};
    vg_footprint footprint;
    if (!vg_project_box(&args->frustum, block, whole, &footprint)) {
        return false;
    }
    if (args->frame.lens.model == VG_PINHOLE) {
        vg_project_corners(&args->frame, VG_PINHOLE, block, views);
    } else {
        vg_project_corners(&args->frame, args->frame.lens.model, block, views);
    }
    return true;
}

/* Bit x for each cell of the line at y + 8 * z whose corners all have their flag. */
HC_FN uint32_t vg_flagged_cells(const uint8_t *flags, int line)
{
    const int up_y = VG_CORNERS_ALONG;
    const int up_z = VG_CORNERS_ALONG * VG_CORNERS_ALONG;
    const uint8_t *first = &flags[(line & 7) * up_y + (line >> 3) * up_z];
    uint32_t sides = 0;
    HC_UNROLL
    for (int x = 0; x < VG_CORNERS_ALONG; x++) {
        sides |= (uint32_t)(first[x] & first[x + up_y] & first[x + up_z] & first[x + up_y + up_z])
                 << x;
    }
    return sides & sides >> 1;
}

typedef struct vg_tile_scratch {
    uint8_t flags[VG_TILE_CORNERS];
    vg_tile_marks *marks;
} vg_tile_scratch;

/* Marks the cells whose corners all have their flag as seen; or the others as lost. */
HC_FN void vg_mark_cells(const vg_marks *marks, hc_key tile, bool as_seen, vg_tile_scratch *scratch)
{
    uint32_t lines[HC_SLOTS(VG_EDGE * VG_EDGE)];
    uint32_t cells = 0;
    HC_FOR_SLOTS (slot, VG_EDGE * VG_EDGE) {
        lines[slot] = vg_flagged_cells(scratch->flags, hc_slot_item(slot)) ^ (as_seen ? 0 : 0xFF);
        cells |= lines[slot];
    }
    if (!hc_group_any(cells != 0)) {
        return;
    }
    if (hc_is_leader()) {
        scratch->marks = vg_claim_tile(marks, tile);
    }
    hc_barrier();
    vg_tile_marks *own = scratch->marks;
    if (!own) {
        return;
    }
    HC_FOR_SLOTS (slot, VG_EDGE * VG_EDGE) {
        ((uint8_t *)(as_seen ? own->seen : own->lost))[hc_slot_item(slot)] = (uint8_t)lines[slot];
    }
}

/* A pixel that is too far shows air as far as the range goes. */
HC_FN void vg_sight_tile(const vg_frame_sight_args *args, uint32_t group)
{
    HC_SCRATCH vg_tile_scratch scratch;
    const hc_key tile = vg_key_in_range(&args->tiles, group);
    vg_corner_views views;
    if (!vg_look_at_tile(args, tile, &views)) {
        return;
    }
    bool any = false;
    HC_FOR_SLOTS (slot, VG_TILE_CORNERS) {
        const float depth = args->frame.pixels[views.pixels[slot]].depth;
        const bool too_far = depth < 0.5F * (VG_MARK_TOO_NEAR + VG_MARK_TOO_FAR);
        const bool seen = views.depths[slot] < (too_far ? args->frustum.far : depth);
        scratch.flags[hc_slot_item(slot)] = seen;
        any |= seen;
    }
    if (hc_group_any(any)) {
        vg_mark_cells(&args->marks, tile, true, &scratch);
    }
}
HC_KERNEL(vg_sight_tile, vg_frame_sight_args)

/* ---- In a grid that carves, what has moved into known air may fill all of its shadow ---- */

/* Whether air is known at a share of the way from the camera to a corner of a tile. */
HC_FN bool vg_is_air_towards(const vg_frame_sight_args *args, hc_key tile, int corner, float share,
                             vg_cursor *cursor)
{
    const vg_camera *camera = &args->frame.camera;
    const int anchor[3] = {camera->anchor.x, camera->anchor.y, camera->anchor.z};
    const int first[3] = {tile.x, tile.y, tile.z};
    int voxel[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++, corner /= VG_CORNERS_ALONG) {
        const int end = first[axis] * VG_TILE_EDGE + corner % VG_CORNERS_ALONG * VG_AIR_EDGE -
                        anchor[axis] * VG_EDGE;
        voxel[axis] = anchor[axis] * VG_EDGE +
                      vg_floor(vg_mix(camera->to_point[axis][3] + 0.5F, (float)end, share));
    }
    return vg_air_count_at(&args->marks.air, cursor, voxel) > 0;
}

/* Noise puts a surface into the air before it, and a thin one has air behind it. Only one that is
 * new has both. This claims no tile that is not there. */
HC_FN void vg_shade_tile(const vg_frame_sight_args *args, uint32_t group)
{
    HC_SCRATCH vg_tile_scratch scratch;
    const hc_key tile = vg_key_in_range(&args->tiles, group);
    vg_corner_views views;
    if (vg_find_in(&args->marks.air, tile) == HC_NONE || !vg_look_at_tile(args, tile, &views)) {
        return;
    }
    vg_cursor cursor = vg_new_cursor();
    HC_FOR_SLOTS (slot, VG_TILE_CORNERS) {
        const int corner = hc_slot_item(slot);
        const float surface = args->frame.pixels[views.pixels[slot]].depth;
        const float depth = views.depths[slot];
        scratch.flags[corner] =
            !(surface > 0.0F && depth >= surface &&
              vg_is_air_towards(args, tile, corner, surface / depth, &cursor) &&
              vg_is_air_towards(args, tile, corner, (surface + args->depth_of_matter) / depth,
                                &cursor));
    }
    hc_barrier();
    vg_mark_cells(&args->marks, tile, false, &scratch);
}
HC_KERNEL(vg_shade_tile, vg_frame_sight_args)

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
    hc_key last_tile = {0, 0, 0};
    vg_tile_marks *marks = NULL;
    HC_ROLLED
    for (int layer = ((from + 1) & -VG_AIR_EDGE) + 2; layer <= to; layer += VG_AIR_EDGE) {
        const int turned[3] = {
            layer, vg_floor(vg_cut_at(ray.end[0], ray.end[1], ray.slopes[0], layer) + 0.5F),
            vg_floor(vg_cut_at(ray.end[0], ray.end[2], ray.slopes[1], layer) + 0.5F)};
        const int voxel[3] = {anchor.x * VG_EDGE + VG_TURNED(turned, back, 0),
                              anchor.y * VG_EDGE + VG_TURNED(turned, back, 1),
                              anchor.z * VG_EDGE + VG_TURNED(turned, back, 2)};
        const hc_key tile = vg_key_around(voxel, VG_TILE_SHIFT);
        marks = marks && hc_same_key(tile, last_tile) ? marks : vg_claim_tile(&args->marks, tile);
        last_tile = tile;
        if (!marks) {
            return;
        }
        const int cell = vg_air_cell_at(voxel);
        uint32_t *word = &marks->seen[cell / 32];
        if (!(hc_atomic_load(word) >> cell % 32 & 1)) {
            hc_atomic_or(word, 1U << cell % 32);
        }
    }
}
HC_EACH_KERNEL(vg_sight_ray, vg_cloud_sight_args)

/* ---- Counting ---- */

typedef struct vg_count_air_args {
    vg_blocks blocks;
    hc_table_view air;
    const vg_tile_marks *sighting;
    int change;
} vg_count_air_args;

HC_FN void vg_count_air_tile(const vg_count_air_args *args, uint32_t index)
{
    const vg_tile_marks *marks = &args->sighting[index];
    uint16_t *counts = vg_air_at(&args->air, marks->listed - 1)->counts;
    uint32_t inexact = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int cell = hc_slot_item(slot);
        const int sum =
            counts[cell] + args->change * (int)(marks->seen[cell / 32] >> cell % 32 & 1);
        const int count =
            marks->lost[cell / 32] >> cell % 32 & 1 ? 0 : HC_MIN(HC_MAX(sum, 0), UINT16_MAX);
        inexact |= count != sum;
        counts[cell] = (uint16_t)count;
    }
    vg_note_inexact(&args->blocks, inexact ? VG_INEXACT_GEOMETRY : 0);
}
HC_SCRATCHLESS_KERNEL(vg_count_air_tile, vg_count_air_args)

#endif
