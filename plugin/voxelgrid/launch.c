#include "plugin/voxelgrid/launch.h"

#include "plugin/voxelgrid/carve.h"
#include "plugin/voxelgrid/channels/fusion.h"
#include "plugin/voxelgrid/channels/upkeep.h"
#include "plugin/voxelgrid/conclude.h"
#include "plugin/voxelgrid/lone_frame.h"
#include "plugin/voxelgrid/pager.h"
#include "plugin/voxelgrid/withdraw.h"

/* In a batch of several frames the blocks differ in their work, so a GPU's group gets few. */
enum { BATCH_ROUNDS = 8 };

typedef struct plan {
    const vg_grid *grid;
    const vg_ring *ring;
    const vg_launch *launch;
    vg_claims claims;
    vg_batch batch;
    vg_step_of_batch step;
    hc_groups work; /* one for each touched block */
} plan;

static bool touch_frames(const plan *job, uint32_t patches_per_frame)
{
    hc_device *device = job->grid->device;
    vg_touch_args args = {job->claims, job->batch, VG_PATCH_HEIGHT, patches_per_frame};
    const vg_preparation *postponed = job->launch->postponed;
    if (postponed) {
        const vg_lone_frame_args both = {postponed->args, job->claims, job->step.tally};
        return HC_LAUNCH(device, vg_prepare_and_touch, &both, postponed->tiles);
    }
    while (2 * job->batch.size * args.patches <= device->busy_groups &&
           args.patch_height > VG_CELL_SIDE) {
        args.patch_height /= 2;
        args.patches *= 2;
    }
    const uint32_t patches = job->batch.size * args.patches;
    return job->launch->all_plain ? HC_LAUNCH(device, vg_touch_plain, &args, patches)
                                  : HC_LAUNCH(device, vg_touch, &args, patches);
}

static vg_cloud_args cloud_args(const plan *job)
{
    const vg_cloud *cloud = job->launch->cloud;
    return (vg_cloud_args){.extent = HC_EXTENT(cloud->points),
                           .claims = job->claims,
                           .sensor = cloud->sensor,
                           .rays = cloud->rays.data,
                           .visits = cloud->visits.data,
                           .sorted_rays = cloud->sorted.data,
                           .step = job->step,
                           .has_color = cloud->has_color,
                           .full_weight_range = cloud->full_weight_range};
}

static bool touch_cloud(const plan *job)
{
    hc_device *device = job->grid->device;
    const vg_cloud_args args = cloud_args(job);
    const uint32_t rays_per_group = vg_rays_per_group(device->target == HC_CUDA);
    return HC_LAUNCH(device, vg_touch_rays, &args,
                     hc_divide_up(job->launch->cloud->points, rays_per_group)) &&
           HC_LAUNCH(device, vg_allot_stretches, &args,
                     hc_divide_up(job->work.limit, VG_PAGE_ROWS)) &&
           HC_LAUNCH_EACH(device, vg_sort_ray, &args);
}

static bool page_in(const plan *job)
{
    const vg_page_args args = {job->claims.blocks, job->step.revision};
    return !vg_grid_is_paged(job->grid) ||
           HC_LAUNCH_AS(job->grid->device, vg_page_in, &args, job->work);
}

static bool carve(const plan *job)
{
    hc_device *device = job->grid->device;
    const vg_blocks *blocks = &job->claims.blocks;
    const vg_carve_args args = {HC_EXTENT(blocks->table.capacity), *blocks,
                                &job->batch.frames[job->batch.first_slot], job->launch->max_depth,
                                job->step};
    return HC_LAUNCH_EACH(device, vg_list_in_view, &args) &&
           HC_LAUNCH_COUNTED(device, vg_carve, &args, &blocks->counters->in_view,
                             blocks->table.capacity) &&
           vg_carve_channels(job->grid, job->step.revision);
}

static bool change_channels(const plan *job, vg_change change)
{
    const vg_cloud *cloud = job->launch->cloud;
    const vg_channel_batch batch = {.batch = job->batch,
                                    .cloud = cloud,
                                    .values = cloud ? cloud->values.data : job->ring->values.data,
                                    .slot_bytes = cloud ? 0 : job->ring->value_bytes,
                                    .with_values = job->launch->with_values,
                                    .work = job->work};
    return vg_change_channels(job->grid, &batch, change);
}

static bool fuse(const plan *job)
{
    hc_device *device = job->grid->device;
    if (job->launch->cloud) {
        const vg_cloud_args args = cloud_args(job);
        return HC_LAUNCH_AS(device, vg_fuse_cloud, &args, job->work);
    }
    const vg_fuse_args args = {job->claims.blocks, job->batch, job->step};
    if (job->grid->desc.carves && !carve(job)) {
        return false;
    }
    return job->grid->desc.max_weight ? HC_LAUNCH_AS(device, vg_fuse_capped, &args, job->work)
           : job->launch->all_plain   ? HC_LAUNCH_AS(device, vg_fuse_plain, &args, job->work)
                                      : HC_LAUNCH_AS(device, vg_fuse, &args, job->work);
}

static bool withdraw(plan *job, vg_pass pass)
{
    hc_device *device = job->grid->device;
    job->step.pass = pass;
    if (job->launch->cloud) {
        const vg_cloud_args args = cloud_args(job);
        return HC_LAUNCH_AS(device, vg_withdraw_cloud, &args, job->work);
    }
    const vg_fuse_args args = {job->claims.blocks, job->batch, job->step};
    return HC_LAUNCH_AS(device, vg_withdraw_frames, &args, job->work);
}

static bool change_voxels(plan *job)
{
    const vg_action action = job->launch->action;
    if (!page_in(job)) {
        return false;
    }
    if (action == VG_REMOVE) {
        return withdraw(job, VG_SUBTRACT) && change_channels(job, VG_TRY_TAKING) &&
               change_channels(job, VG_TAKE) && withdraw(job, VG_UNDO_MISFIT);
    }
    return action == VG_FUSE ? change_channels(job, VG_ADD) && fuse(job)
                             : change_channels(job, VG_PUT_BACK) && withdraw(job, VG_UNDO);
}

bool vg_launch_batch(vg_grid *grid, const vg_ring *ring, const vg_launch *launch)
{
    const vg_blocks blocks = vg_grid_blocks(grid);
    const vg_batch batch = {.frames = ring->frames.data,
                            .tallies = ring->tallies.data,
                            .slots = ring->slots,
                            .first_slot = vg_ring_slot(ring, launch->first),
                            .size = launch->size};
    const uint32_t most_blocks = launch->cloud ? launch->cloud->most_visits : UINT32_MAX;
    plan job = {.grid = grid,
                .ring = ring,
                .launch = launch,
                .claims = {blocks, launch->roll, launch->roll_limit},
                .batch = batch,
                .step = {.revision = launch->revision, .tally = &batch.tallies[batch.first_slot]},
                .work = {HC_MIN(blocks.table.capacity, most_blocks), &blocks.counters->work_count,
                         launch->size > 1 ? BATCH_ROUNDS * grid->device->busy_groups : 0}};
    vg_receipt *receipts = ring->receipts.data;
    for (uint32_t i = 0; i < batch.size; i++) {
        receipts[vg_batch_slot(&batch, i)] = (vg_receipt){0};
    }
    const vg_conclude_args conclude = {batch, receipts, blocks.counters, blocks.table.counters};
    return (launch->cloud ? touch_cloud(&job) : touch_frames(&job, ring->patches_per_slot)) &&
           (launch->roll || change_voxels(&job)) &&
           HC_LAUNCH(grid->device, vg_conclude, &conclude, 1);
}
