#include "plugin/voxelgrid/merge.h"

#include "plugin/voxelgrid/channels/merging.h"
#include "plugin/voxelgrid/deposit.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/parcel.h"
#include "plugin/voxelgrid/resample.h"

#define LINED_UP 1e-4  /* voxels; survey coordinates are no more precise */
#define UNTURNED 1e-10 /* moves no voxel of a map by more than that */

/* ---- Placing the source ---- */

/* The true inverse, so that the two transforms agree for a rough pose. cglm has no doubles. */
static void invert(double from[3][4], double to[3][4])
{
    double determinant = 0;
    for (int i = 0; i < 9; i++) {
        const int row = i / 3;
        const int column = i % 3;
        const double *next = from[(column + 1) % 3];
        const double *last = from[(column + 2) % 3];
        to[row][column] =
            next[(row + 1) % 3] * last[(row + 2) % 3] - next[(row + 2) % 3] * last[(row + 1) % 3];
        determinant += row == 0 ? to[0][column] * from[column][0] : 0;
    }
    for (int row = 0; row < 3; row++) {
        to[row][3] = 0;
        for (int column = 0; column < 3; column++) {
            to[row][column] /= determinant;
            to[row][3] -= to[row][column] * from[column][3];
        }
    }
}

static vg_placement place(const vg_grid_desc *target, const vg_grid_desc *source,
                          const double pose[16])
{
    vg_placement placement = {.resamples = source->truncation != target->truncation};
    int32_t shift[3];
    for (int row = 0; row < 3; row++) {
        double *transform = placement.to_target[row];
        double metres = pose[4 * row + 3] - target->origin[row];
        for (int column = 0; column < 3; column++) {
            transform[column] = pose[4 * row + column] * (source->voxel_size / target->voxel_size);
            metres += pose[4 * row + column] * source->origin[column];
            placement.resamples |= fabs(transform[column] - (row == column)) > UNTURNED;
        }
        transform[3] = metres / target->voxel_size;
        const double blocks = round(transform[3] / VG_EDGE);
        placement.resamples |= fabs(transform[3] - blocks * VG_EDGE) > LINED_UP;
        shift[row] = vg_floor_of_double(blocks);
    }
    placement.shift = (hc_key){shift[0], shift[1], shift[2]};
    invert(placement.to_target, placement.to_source);
    return placement;
}

static bool check_settings(const vg_grid_desc *target, const vg_grid_desc *source, bool resamples,
                           hc_error *error)
{
    const double ratio = target->voxel_size / source->voxel_size;
    const double rounding = 1 + 1e-9;
    if (source->has_color && !target->has_color) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "the source has color, but the map was made with SVX_MAP_NO_COLOR");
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
    hc_buffer keys;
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
           vg_read_inexact(source->grid, &source->inexact);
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
    vg_grid grid;
    contents copy = {.grid = &grid};
    const bool done = vg_grid_create(&grid, target->device, &desc) && copy_across(&grid, source) &&
                      vg_write_inexact(&grid, source->inexact) && list_contents(&copy) &&
                      add(target, &copy, placement);
    hc_release(target->device, &copy.keys);
    vg_grid_destroy(&grid);
    return done;
}

bool vg_merge(vg_grid *target, vg_grid *source, const double pose[16], bool *resamples)
{
    const vg_placement placement = place(&target->desc, &source->desc, pose);
    *resamples = placement.resamples;
    if (!check_settings(&target->desc, &source->desc, placement.resamples,
                        &target->device->error)) {
        return false;
    }
    contents found = {.grid = source};
    const bool listed = hc_enter(source->device) && list_contents(&found);
    const bool done = leave_source(&found, listed, target->device) &&
                      (found.keys.bytes == 0 || (kernels_reach(target->device, source->device)
                                                     ? add
                                                     : add_from_afar)(target, &found, &placement));
    (void)hc_enter(source->device);
    hc_release(source->device, &found.keys);
    hc_leave(source->device);
    return done;
}
