/* In place of fusing, for a batch that is to be removed.
 *
 * The first pass subtracts, in arithmetic that wraps, and reports sums that no frames could have
 * given. Only then does the second pass have work: it adds all back. */
#ifndef VOXELGRID_WITHDRAW_H
#define VOXELGRID_WITHDRAW_H

#include "plugin/voxelgrid/cloud_fuse.h"
#include "plugin/voxelgrid/fuse.h"

/* Returns whether this pass changes voxels. */
HC_FN bool vg_pass_applies(const vg_blocks *blocks, vg_pass pass)
{
    return !blocks->table.counters->shortage &&
           (pass != VG_UNDO_MISFIT || blocks->counters->misfit);
}

HC_FN bool vg_withdraws_color(const vg_blocks *blocks)
{
    return blocks->color && !(blocks->counters->inexact & VG_INEXACT_COLOR);
}

/* These two judge this thread's voxels, from which `gains` have been subtracted. */
HC_FN bool vg_geometry_misfits(const vg_blocks *blocks, uint32_t row, const vg_gains *gains,
                               bool *has_weight)
{
    uint32_t misfits = blocks->counters->inexact & VG_INEXACT_GEOMETRY;
    uint32_t weights = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const uint32_t weight = blocks->weight[row].voxels[hc_slot_item(slot)];
        misfits |= vg_weight_overflows(weight, gains, slot) |
                   !vg_is_sound_geometry(blocks->tsdf[row].voxels[hc_slot_item(slot)], weight);
        weights |= weight;
    }
    *has_weight = weights;
    return misfits;
}

HC_FN bool vg_color_misfits(const vg_blocks *blocks, uint32_t row, const vg_gains *gains)
{
    const uint32_t most = VG_MAX_COLOR_COUNT * VG_MAX_PRIMARY; /* a sum that wrapped was beyond */
    uint32_t misfits = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const uint64_t color = blocks->color[row].voxels[hc_slot_item(slot)];
        const uint64_t gain = vg_color_gain(gains, slot);
        misfits |= vg_color_overflows(color, gains, slot) | !vg_is_sound_color(color) |
                   (vg_color_count(color) > blocks->weight[row].voxels[hc_slot_item(slot)]) |
                   (vg_color_sum(color, 0) + vg_color_sum(gain, 0) > most) |
                   (vg_color_sum(color, 1) + vg_color_sum(gain, 1) > most) |
                   (vg_color_sum(color, 2) + vg_color_sum(gain, 2) > most);
    }
    return misfits;
}

HC_FN void vg_withdraw_gains(const vg_blocks *blocks, uint32_t row, const vg_gains *gains,
                             bool observed, const vg_step_of_batch *step)
{
    if (!hc_group_any(observed)) {
        return;
    }
    const int sign = step->pass == VG_SUBTRACT ? -1 : 1;
    bool misfits = false;
    if (vg_withdraws_color(blocks)) {
        vg_add_gains(blocks, row, true, gains, sign);
        misfits = sign < 0 && vg_color_misfits(blocks, row, gains);
    } else {
        vg_add_gains(blocks, row, false, gains, sign);
    }
    if (sign > 0) {
        return;
    }
    bool has_weight = false;
    misfits |= vg_geometry_misfits(blocks, row, gains, &has_weight);
    if (misfits) {
        hc_atomic_store(&blocks->counters->misfit, VG_MISFIT);
    }
    /* A block that was not active has only the weight that wrapped. */
    if (blocks->states[row].active && vg_conclude_change(blocks, row, has_weight, step->revision)) {
        hc_atomic_add(&step->tally->figures[VG_BLOCKS_EMPTIED], 1);
    }
}

/* Both kernels have passed a barrier since they read the marks, if they did. */
HC_FN void vg_end_pass(const vg_blocks *blocks, uint32_t row, vg_pass pass)
{
    if (hc_is_leader() && pass != VG_SUBTRACT) {
        blocks->states[row].marks = 0;
    }
}

HC_FN void vg_withdraw_frames(const vg_fuse_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[group];
    if (vg_pass_applies(blocks, args->step.pass)) {
        const vg_needs needs = {true, false};
        vg_gains gains;
        vg_expect_block(blocks, row);
        const uint32_t observers =
            vg_gather(args, vg_key_at(blocks, row), blocks->states[row].marks, needs, &gains);
        vg_withdraw_gains(blocks, row, &gains, observers != 0, &args->step);
    }
    vg_end_pass(blocks, row, args->step.pass);
}
HC_KERNEL(vg_withdraw_frames, vg_fuse_args)

HC_FN void vg_withdraw_cloud(const vg_cloud_args *args, uint32_t group)
{
    HC_SCRATCH vg_cloud_sums sums;
    const vg_blocks *blocks = &args->claims.blocks;
    const uint32_t row = blocks->work[group];
    if (vg_pass_applies(blocks, args->step.pass)) {
        const uint32_t rays = blocks->states[row].marks;
        vg_gains gains;
        const bool observed = args->has_color
                                  ? vg_gather_rays(args, row, rays, true, &sums, &gains)
                                  : vg_gather_rays(args, row, rays, false, &sums, &gains);
        vg_withdraw_gains(blocks, row, &gains, observed, &args->step);
    }
    vg_end_pass(blocks, row, args->step.pass);
}
HC_KERNEL(vg_withdraw_cloud, vg_cloud_args)

#endif
