/* The kernel behind reading.c. */
#ifndef VOXELGRID_CHANNELS_READING_KERNELS_H
#define VOXELGRID_CHANNELS_READING_KERNELS_H

#include "plugin/voxelgrid/channels/blend.h"
#include "plugin/voxelgrid/channels/reading.h"

typedef struct vg_read_args {
    vg_blocks blocks;
    vg_channels channels;
    vg_places places;
    vg_channel_outputs outputs;
    uint32_t count; /* of each output's elements */
} vg_read_args;

/* The blocks that a thread last looked up, which are mostly the next ones too. Each has a place by
 * the lowest bits of its key, so those of one cell never share one. Starts zeroed. */
typedef struct vg_last_blocks {
    uint32_t known; /* a bit for each place */
    hc_key keys[8];
    uint32_t rows[8];
} vg_last_blocks;

HC_FN uint32_t vg_find_again(const vg_blocks *blocks, hc_key key, vg_last_blocks *last)
{
    const int place = (key.x & 1) | (key.y & 1) << 1 | (key.z & 1) << 2;
    hc_key *kept = &last->keys[place];
    if (!(last->known >> place & 1) || key.x != kept->x || key.y != kept->y || key.z != kept->z) {
        last->known |= 1U << place;
        *kept = key;
        last->rows[place] = vg_find(blocks, key);
    }
    return last->rows[place];
}

HC_FN uint32_t vg_weight_or_none(const vg_blocks *blocks, uint32_t row, int voxel)
{
    return row == HC_NONE ? 0 : blocks->weight[row].voxels[voxel];
}

HC_FN void vg_spot_point(const vg_read_args *args, uint32_t element, vg_last_blocks *last,
                         vg_spot *spot)
{
    const vg_places *places = &args->places;
    int first[3];
    float place[3];
    if ((places->depths.count > 0 &&
         *(const float *)hc_piece_at(&places->depths, element) == 0.0F) ||
        !vg_find_cell(&args->blocks, &places->array, element, first, place)) {
        return;
    }
    const vg_point point = {first[0], first[1], first[2]};
    const int crossed = vg_borders_crossed(vg_voxel_at(point));
    uint32_t rows[8];
    HC_ROLLED
    for (int block = 0, turn = 0; turn < 8 && (block || !turn); turn++) {
        const hc_key key = {(point.x >> 3) + (block & 1), (point.y >> 3) + (block >> 1 & 1),
                            (point.z >> 3) + (block >> 2)};
        rows[block] = vg_find_again(&args->blocks, key, last);
        block = (block - crossed) & crossed; /* counts up through its subsets, and back to 0 */
    }
    uint32_t least = VG_MAX_WEIGHT;
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const uint32_t row = rows[corner & crossed];
        const int voxel = vg_corner_voxel(vg_voxel_at(point), corner);
        const uint32_t weight = vg_weight_or_none(&args->blocks, row, voxel);
        least = HC_MIN(least, weight);
        if (weight > 0) {
            vg_add_corner(spot, row, voxel, corner, place);
        }
    }
    spot->corners = least < places->min_weight ? 0 : spot->corners;
}

HC_FN void vg_spot_voxel(const vg_read_args *args, uint32_t element, vg_last_blocks *last,
                         vg_spot *spot)
{
    const vg_places *places = &args->places;
    hc_key key;
    int voxel = (int)(element % VG_VOXELS);
    if (places->kind == VG_IN_BLOCKS) {
        key = *(const hc_key *)hc_piece_at(&places->array, element / VG_VOXELS);
    } else {
        const uint32_t *size = places->box.size;
        const int64_t at[3] = {(int64_t)places->box.first[0] + element % size[0],
                               (int64_t)places->box.first[1] + element / size[0] % size[1],
                               (int64_t)places->box.first[2] + element / size[0] / size[1]};
        const hc_key holder = {(int32_t)(at[0] >> 3), (int32_t)(at[1] >> 3), (int32_t)(at[2] >> 3)};
        const vg_point within = {(int)(at[0] & 7), (int)(at[1] & 7), (int)(at[2] & 7)};
        key = holder;
        voxel = vg_voxel_at(within);
    }
    const uint32_t row = vg_find_again(&args->blocks, key, last);
    if (vg_weight_or_none(&args->blocks, row, voxel) > 0) {
        const float on_it[3] = {0.0F, 0.0F, 0.0F};
        vg_add_corner(spot, row, voxel, 0, on_it);
    }
}

/* Called with a constant number of `terms`. */
HC_FN void vg_write_blend(vg_channel channel, const vg_blend *shared, int terms, int team,
                          float *__restrict__ output)
{
    vg_blend blend;
    HC_UNROLL
    for (int i = 0; i < terms; i++) {
        blend.sums[i] = shared->sums[i];
        blend.factors[i] = shared->factors[i];
    }
    VG_FOR_COMPONENTS (i, channel.size, team) {
        const float steps = vg_blended(&blend, terms, i) + (float)VG_HALF_SPAN;
        const float value = hc_min(channel.min + hc_max(steps, 0.0F) * channel.step, channel.max);
        output[i] = terms > 0 ? value : hc_float_from_bits(VG_NAN_BITS);
    }
}

HC_FN void vg_write_vectors(const vg_channel *channel, const vg_blend *blends, int count,
                            const hc_rows *output, uint32_t first)
{
    const int team = vg_team_for(HC_MIN(channel->size, 32));
    VG_FOR_ELEMENTS (i, count, team) {
        const vg_blend *blend = &blends[i];
        float *element = (float *)hc_piece_at(output, first + (uint32_t)i);
        if (blend->terms == 0) {
            vg_write_blend(*channel, blend, 0, team, element);
        } else if (blend->terms <= 2) {
            vg_write_blend(*channel, blend, 2, team, element);
        } else {
            vg_write_blend(*channel, blend, 8, team, element);
        }
    }
}

HC_FN void vg_read_places(const vg_read_args *args, uint32_t group)
{
    HC_SCRATCH vg_spot spots[VG_BLENDS];
    HC_SCRATCH vg_blend blends[VG_BLENDS];
    const uint32_t first = group * VG_BLENDS;
    const int count = (int)HC_MIN(args->count - first, (uint32_t)VG_BLENDS);
    vg_last_blocks last = HC_ZEROED;
    HC_FOR_ITEMS (i, count) {
        spots[i].corners = 0;
        if (args->places.kind == VG_AT_POINTS) {
            vg_spot_point(args, first + (uint32_t)i, &last, &spots[i]);
        } else {
            vg_spot_voxel(args, first + (uint32_t)i, &last, &spots[i]);
        }
    }
    HC_FOR_BITS (index, args->outputs.wanted) {
        const vg_channel *channel = &args->channels.items[index];
        const hc_rows *output = &args->outputs.items[index];
        if (channel->is_label) {
            HC_FOR_ITEMS (i, count) {
                *(uint16_t *)hc_piece_at(output, first + (uint32_t)i) =
                    vg_winner(vg_nearest_ballot(&args->blocks, channel, &spots[i]));
            }
            continue;
        }
        HC_FOR_ITEMS (i, count) {
            vg_make_blend(&args->blocks, channel, &spots[i], &blends[i]);
        }
        hc_barrier();
        vg_write_vectors(channel, blends, count, output, first);
        hc_barrier();
    }
}
HC_KERNEL(vg_read_places, vg_read_args)

#endif
