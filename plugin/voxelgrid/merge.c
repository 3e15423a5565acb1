#include "plugin/voxelgrid/merge.h"

#include "plugin/voxelgrid/channels/merging.h"
#include "plugin/voxelgrid/deposit.h"
#include "plugin/voxelgrid/distance/air_parcel.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/parcel.h"
#include "plugin/voxelgrid/resample.h"

static bool check_settings(const vg_grid_desc *target, const vg_grid_desc *source, bool resamples,
                           hc_error *error)
{
    const double ratio = target->voxel_size / source->voxel_size;
    const double rounding = 1 + 1e-9;
    if (source->has_color && !target->has_color) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "the source has color, but the map was made with SVX_MAP_NO_COLOR");
    }
    if (source->records_air && !target->records_air) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "the source records free space, but the map was made without "
                       "SVX_MAP_FREE_SPACE");
    }
    if (!vg_check_matching(&target->channels, &source->channels, error)) {
        return false;
    }
    if (fmax(ratio, 1 / ratio) > VG_MAX_VOXEL_RATIO * rounding) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "voxel sizes of %g m and %g m differ by more than a factor of %d",
                       source->voxel_size, target->voxel_size, VG_MAX_VOXEL_RATIO);
    }
    return !resamples || 2 * ratio <= source->truncation * rounding ||
           hc_fail(error, HC_BAD_ARGUMENT,
                   "the source's truncation distance of %g m is less than two voxels of %g m, so "
                   "resampling would leave holes; use a smaller voxel size",
                   source->truncation * source->voxel_size, target->voxel_size);
}

/* ---- Reading the source ---- */

typedef struct contents {
    vg_grid *grid;
    hc_buffer keys, air;
    uint32_t inexact;
} contents;

/* The source's device is entered for one step at a time, within the target's. */
static bool leave_source(const contents *source, bool succeeded, hc_device *target)
{
    if (!succeeded) {
        target->error = source->grid->device->error;
    }
    hc_leave(source->grid->device);
    return succeeded;
}

static bool list_contents(contents *source)
{
    const vg_filter filter = vg_every_block();
    return vg_list(source->grid, &filter, &source->keys) &&
           vg_read_inexact(source->grid, &source->inexact) &&
           (!source->grid->desc.records_air || vg_air_pack(source->grid, &source->air));
}

static bool kernels_reach(const hc_device *device, const hc_device *other)
{
    const bool on_gpu = device->target == HC_CUDA;
    return on_gpu == (other->target == HC_CUDA) &&
           (!on_gpu || device->cuda_index == other->cuda_index);
}

static bool copy_across(vg_grid *copy, const contents *source)
{
    vg_shipment shipment;
    bool done = vg_shipment_start(copy, (uint32_t)(source->keys.bytes / sizeof(hc_key)), &shipment);
    while (done && vg_shipment_next(&shipment)) {
        done = hc_enter(source->grid->device) && vg_pack(source->grid, &source->keys, &shipment);
        done = leave_source(source, done, copy->device) && vg_unpack(copy, &shipment);
    }
    vg_shipment_clear(copy, &shipment);
    return done;
}

/* ---- Adding it ---- */

static bool add(vg_grid *target, const contents *source, const vg_placement *placement)
{
    const hc_rows keys = hc_packed_rows(&source->keys, sizeof(hc_key));
    uint32_t count = 0;
    uint32_t inexact = 0;
    if (!vg_read_inexact(target, &inexact) ||
        !vg_claim_blocks(target, &keys, placement, 0, &count)) {
        return false;
    }
    const vg_merge_args args = {vg_grid_blocks(target), vg_grid_blocks(source->grid), *placement,
                                ++target->revision};
    inexact |= placement->resamples
                   ? VG_ALL_INEXACT
                   : vg_matched_inexact(&target->desc.channels, &source->grid->desc.channels,
                                        source->inexact);
    return vg_write_inexact(target, inexact) &&
           vg_merge_channels(target, source->grid, placement, count) &&
           (placement->resamples ? HC_LAUNCH(target->device, vg_resample_block, &args, count) &&
                                       vg_free_inactive_rows(target)
                                 : HC_LAUNCH(target->device, vg_add_block, &args, count)) &&
           hc_finish(target->device);
}

/* Through a copy on the target's device, within the target's limits. */
static bool add_from_afar(vg_grid *target, const contents *source, const vg_placement *placement)
{
    vg_grid_desc desc = source->grid->desc;
    desc.may_page = target->desc.may_page;
    desc.budget_bytes = target->desc.budget_bytes;
    desc.max_host_bytes = target->desc.max_host_bytes;
    desc.initial_blocks = desc.max_blocks = 0;
    desc.records_air = false;
    vg_grid grid;
    contents copy = {.grid = &grid};
    const bool done = vg_grid_create(&grid, target->device, &desc) && copy_across(&grid, source) &&
                      vg_write_inexact(&grid, source->inexact) && list_contents(&copy) &&
                      add(target, &copy, placement);
    hc_release(target->device, &copy.keys);
    vg_grid_destroy(&grid);
    return done;
}

static bool add_with_air(vg_grid *target, const contents *source, const vg_placement *placement)
{
    const bool is_near = kernels_reach(target->device, source->grid->device);
    vg_air_merge air = {0};
    const bool done = vg_air_merge_start(target, &source->air, placement, &air) &&
                      (is_near ? add : add_from_afar)(target, source, placement) &&
                      vg_air_merge_finish(target, placement, &air);
    vg_air_merge_clear(target, &air);
    return done;
}

bool vg_merge(vg_grid *target, vg_grid *source, const double pose[16], bool *resamples)
{
    const vg_placement placement = vg_place(&target->desc, &source->desc, pose);
    *resamples = placement.resamples;
    if (!check_settings(&target->desc, &source->desc, placement.resamples,
                        &target->device->error)) {
        return false;
    }
    contents found = {.grid = source};
    const bool listed = hc_enter(source->device) && list_contents(&found);
    const bool done =
        leave_source(&found, listed, target->device) &&
        (found.keys.bytes + found.air.bytes == 0 || add_with_air(target, &found, &placement));
    (void)hc_enter(source->device);
    hc_release(source->device, &found.keys);
    hc_release(source->device, &found.air);
    hc_leave(source->device);
    return done;
}
