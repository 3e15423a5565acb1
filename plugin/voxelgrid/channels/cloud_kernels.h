/* The kernel behind fusion.c for a cloud: reduce a block's rays to one observation of each voxel,
 * in a way that their order has no say in.
 *
 * A vector is their mean by share, as colour is, a few components at a time. A label is that of
 * over half of the shares, if there is one: then each of its bits has a majority too. Otherwise it
 * is still that of one of the rays. */
#ifndef VOXELGRID_CHANNELS_CLOUD_KERNELS_H
#define VOXELGRID_CHANNELS_CLOUD_KERNELS_H

#include "hashcore/reduce.h"
#include "plugin/voxelgrid/bundle.h"
#include "plugin/voxelgrid/channels/observe.h"

enum { VG_ROUND_COMPONENTS = 8, VG_LABEL_BITS = 16 };

typedef struct vg_trace_args {
    vg_observe_args common;
    hc_key anchor;
    const vg_cloud_ray *rays;
    const uint32_t *sorted_rays;
} vg_trace_args;

typedef struct vg_cloud_scratch {
    vg_observed observed;
    uint32_t shares[VG_VOXELS];
    vg_wide_sums sums[VG_ROUND_COMPONENTS]; /* raised by VG_HALF_SPAN */
    alignas(16) int16_t steps[VG_VOXELS][VG_ROUND_COMPONENTS];
} vg_cloud_scratch;

/* For a label, the sums' words hold the shares of each bit. */
HC_FN uint32_t *vg_plane(vg_cloud_scratch *scratch, int bit)
{
    return bit % 2 ? scratch->sums[bit / 2].high : scratch->sums[bit / 2].low;
}

/* And then the best ray's rank: whether it has the majority's bits, its share, and its tag. */
HC_FN int32_t *vg_ranks(vg_cloud_scratch *scratch)
{
    return (int32_t *)vg_plane(scratch, 0);
}

typedef enum vg_round_kind { VG_SUM_COMPONENTS, VG_SUM_BITS, VG_RANK_LABELS } vg_round_kind;

/* One pass along a block's rays. */
typedef struct vg_ray_round {
    vg_round_kind kind;
    vg_values values;
    vg_components given;
} vg_ray_round;

HC_FN void vg_count_ray(const vg_ray_round *round, const int16_t *steps, int voxel, uint32_t share,
                        vg_cloud_scratch *scratch)
{
    if (round->kind == VG_RANK_LABELS) {
        const uint32_t has_bits = steps[0] == scratch->steps[voxel][0];
        hc_atomic_i32(HC_MAXIMUM, &vg_ranks(scratch)[voxel],
                      (int32_t)(has_bits << 24 | share << 16 | vg_tag_of(steps[0])));
        return;
    }
    hc_scratch_add(&scratch->shares[voxel], share);
    if (round->kind == VG_SUM_BITS) {
        HC_FOR_BITS (bit, steps[0] + VG_HALF_SPAN) {
            hc_scratch_add(&vg_plane(scratch, bit)[voxel], share);
        }
        return;
    }
    for (int i = 0; i < round->given.count; i++) {
        vg_add_wide(&scratch->sums[i], voxel, share * (uint32_t)(steps[i] + VG_HALF_SPAN));
    }
}

HC_FN void vg_trace_bundle(const vg_ray_round *round, const uint32_t *points, vg_bundle *bundle,
                           uint32_t lanes, vg_cloud_scratch *scratch)
{
    const vg_components *given = &round->given;
    HC_ROLLED
    for (int layer = 0; lanes && layer < VG_EDGE; layer++) {
        vg_layer seen;
        uint32_t observers[4];
        const uint32_t unfinished = vg_cross_layer(bundle, 0.0F, &seen, observers);
        HC_UNROLL
        for (int i = 0; i < 4; i++) {
            HC_FOR_LANES_IN (lane, observers[i] & lanes) {
                vg_count_ray(round,
                             given->steps + (ptrdiff_t)points[lane] * given->stride + given->first,
                             seen.voxels[i][lane], (uint32_t)seen.shares[i][lane], scratch);
            }
        }
        lanes &= unfinished;
    }
}

/* Returns whether any of this thread's rays was cut off. */
HC_FN bool vg_trace_rays(const vg_trace_args *args, uint32_t row, const vg_ray_round *round,
                         vg_cloud_scratch *scratch)
{
    const vg_block_state *state = &args->common.blocks.states[row];
    const uint32_t count = round->values.steps ? state->marks : 0;
    int start[3];
    vg_corner_from(args->anchor, vg_key_at(&args->common.blocks, row), start);
    uint32_t states = 0;
    hc_barrier();
    HC_FOR_PACKETS (first, count) {
        const uint32_t *points = &args->sorted_rays[state->place + (uint32_t)first];
        uint32_t lanes = 0;
        HC_FOR_LANES_IN (lane, hc_lanes_below((uint64_t)first, count)) {
            states |= round->values.states[points[lane]];
            lanes |= hc_lane_bit(round->values.states[points[lane]] != VG_ABSENT, lane);
        }
        vg_bundle bundle = HC_ZEROED;
        vg_load_bundle(args->rays, points, lanes, start, &bundle);
        vg_trace_bundle(round, points, &bundle, lanes, scratch);
    }
    hc_barrier();
    return states & VG_CUT_OFF;
}

/* Sums the rays afresh, and lists the voxels that they reach. */
HC_FN bool vg_sum_round(const vg_trace_args *args, uint32_t row, const vg_ray_round *round,
                        vg_cloud_scratch *scratch)
{
    const int planes = round->kind == VG_SUM_BITS ? VG_LABEL_BITS : 2 * round->given.count;
    vg_start_list(&scratch->observed);
    for (int plane = 0; plane < planes; plane++) {
        HC_FOR_ITEMS (voxel, VG_VOXELS) {
            vg_plane(scratch, plane)[voxel] = 0;
        }
    }
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        scratch->shares[voxel] = 0;
    }
    const bool cut = vg_trace_rays(args, row, round, scratch);
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        if (scratch->shares[voxel] != 0) {
            scratch->observed.elements[vg_list_voxel(&scratch->observed, voxel)] = voxel;
        }
    }
    hc_barrier();
    return cut;
}

HC_FN void vg_elect_labels(const vg_trace_args *args, uint32_t row, vg_values values,
                           vg_cloud_scratch *scratch)
{
    const vg_ray_round bits = {VG_SUM_BITS, values, {values.steps, 1, 0, 1}};
    vg_sum_round(args, row, &bits, scratch);
    bool disputed = false;
    HC_FOR_ITEMS (i, scratch->observed.count) {
        const int voxel = scratch->observed.voxels[i];
        int label = 0;
        for (int bit = 0; bit < VG_LABEL_BITS; bit++) {
            const uint32_t shares = vg_plane(scratch, bit)[voxel];
            label |= (shares > scratch->shares[voxel] / 2) << bit;
            disputed |= (shares != 0) & (shares != scratch->shares[voxel]);
        }
        scratch->steps[voxel][0] = (int16_t)(HC_MIN(label, VG_NO_LABEL - 1) - VG_HALF_SPAN);
        vg_ranks(scratch)[voxel] = 0;
    }
    if (!hc_group_any(disputed)) {
        return;
    }
    const vg_ray_round ranks = {VG_RANK_LABELS, values, bits.given};
    vg_trace_rays(args, row, &ranks, scratch);
    HC_FOR_ITEMS (i, scratch->observed.count) {
        const int voxel = scratch->observed.voxels[i];
        const int label = VG_NO_LABEL - (vg_ranks(scratch)[voxel] & VG_TAG_BITS);
        scratch->steps[voxel][0] = (int16_t)(label - VG_HALF_SPAN);
    }
}

HC_FN void vg_observe_vector(const vg_trace_args *args, vg_part part, int index, vg_values values,
                             vg_cloud_scratch *scratch)
{
    const int size = part.channel->size;
    HC_ROLLED
    for (int first = 0; first < size; first += VG_ROUND_COMPONENTS) {
        const int count = HC_MIN(size - first, (int)VG_ROUND_COMPONENTS);
        const vg_ray_round round = {VG_SUM_COMPONENTS, values, {values.steps, size, first, count}};
        vg_note_cut(&args->common, 0, index, vg_sum_round(args, part.row, &round, scratch));
        HC_FOR_ITEMS (i, scratch->observed.count) {
            const int voxel = scratch->observed.voxels[i];
            const float per_share = 1.0F / (float)scratch->shares[voxel];
            for (int c = 0; c < count; c++) {
                scratch->steps[voxel][c] =
                    (int16_t)((int)vg_wide_mean(&scratch->sums[c], voxel, per_share) -
                              VG_HALF_SPAN);
            }
        }
        hc_barrier();
        const vg_components means = {&scratch->steps[0][0], VG_ROUND_COMPONENTS, first, count};
        vg_change_sums(part, args->common.change, &scratch->observed, means);
    }
}

HC_FN void vg_observe_cloud(const vg_trace_args *args, uint32_t group)
{
    HC_SCRATCH vg_cloud_scratch scratch;
    const vg_observe_args *common = &args->common;
    const vg_components reduced = {&scratch.steps[0][0], VG_ROUND_COMPONENTS, 0, 1};
    HC_ROLLED
    for (int i = 0; i < common->channels.count && vg_change_applies(common); i++) {
        const vg_part part = {&common->blocks, &common->channels.items[i],
                              common->blocks.work[group]};
        const vg_values values = vg_values_of(common, 0, i);
        if (!vg_takes_part(common, part.channel, &values)) {
            continue;
        }
        if (part.channel->is_label) {
            vg_elect_labels(args, part.row, values, &scratch);
        } else {
            vg_observe_vector(args, part, i, values, &scratch);
        }
        vg_change_counts(part, common->change, &scratch.observed, reduced);
    }
}
HC_KERNEL(vg_observe_cloud, vg_trace_args)

#endif
