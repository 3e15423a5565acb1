#include "plugin/voxelgrid/query.h"

#include "plugin/voxelgrid/channels/upkeep.h"
#include "plugin/voxelgrid/distance/air.h"
#include "plugin/voxelgrid/query_kernels.h"

vg_filter vg_every_block(void)
{
    return (vg_filter){
        .range = {{-VG_MAX_KEY, -VG_MAX_KEY, -VG_MAX_KEY}, {VG_MAX_KEY, VG_MAX_KEY, VG_MAX_KEY}}};
}

static vg_survey_args survey_of(const vg_grid *grid, const vg_filter *filter)
{
    return (vg_survey_args){.extent = HC_EXTENT(grid->table.view.capacity),
                            .blocks = vg_grid_blocks(grid),
                            .filter = *filter};
}

bool vg_survey(vg_grid *grid, const vg_filter *filter, uint32_t *count, vg_key_range *extent)
{
    int32_t census[VG_CENSUS_RESULTS] = {0};
    vg_survey_args args = survey_of(grid, filter);
    args.reduction = vg_census_into(vg_grid_ask(grid));
    const bool done = args.reduction.results &&
                      HC_LAUNCH_EACH(grid->device, vg_take_census, &args) &&
                      vg_grid_answer(grid, census, sizeof census);
    *count = (uint32_t)census[VG_COUNT];
    *extent = vg_census_range(census);
    return done;
}

bool vg_unpack_keys(hc_device *device, const hc_pair *pairs, uint32_t count, hc_buffer *keys)
{
    if (!hc_allocate(device, keys, HC_DEVICE, count * sizeof(hc_key))) {
        return false;
    }
    const vg_unpack_args args = {HC_EXTENT(count), pairs, keys->data};
    return HC_LAUNCH_EACH(device, vg_unpack_found, &args);
}

bool vg_list(vg_grid *grid, const vg_filter *filter, hc_buffer *keys)
{
    hc_device *device = grid->device;
    hc_buffer found = {0};
    uint32_t count = 0;
    vg_key_range extent;
    *keys = (hc_buffer){0};
    bool done = vg_survey(grid, filter, &count, &extent) &&
                hc_allocate(device, &found, HC_DEVICE, count * sizeof(hc_pair));
    vg_survey_args collect = survey_of(grid, filter);
    collect.found = found.data;
    collect.found_count = done ? vg_grid_ask(grid) : NULL;
    done = collect.found_count && HC_LAUNCH_EACH(device, vg_collect_key, &collect) &&
           hc_sort(device, found.data, count) && vg_unpack_keys(device, found.data, count, keys) &&
           hc_finish(device);
    hc_release(device, &found);
    return done;
}

bool vg_look_up_blocks(vg_grid *grid, const hc_rows arrays[VG_LOOKUP_ARRAYS])
{
    hc_device *device = grid->device;
    const uint32_t keys = (uint32_t)arrays[VG_KEYS].count;
    vg_lookup_args args = {.extent = HC_EXTENT(keys), .blocks = vg_grid_blocks(grid)};
    hc_stand_ins stand_ins = {0};
    const bool launched =
        hc_reach_all(device, &stand_ins, arrays, args.arrays, VG_LOOKUP_ARRAYS, 1) &&
        (arrays[VG_FOUND].count > 0 ? HC_LAUNCH_EACH(device, vg_find_block, &args)
                                    : HC_LAUNCH(device, vg_read_blocks, &args, keys));
    return hc_stand_ins_finish(device, &stand_ins, launched);
}

bool vg_read_box(vg_grid *grid, const vg_voxel_box *box, const hc_rows arrays[VG_LOOKUP_ARRAYS])
{
    hc_device *device = grid->device;
    vg_lookup_args args = {
        .extent = vg_blocks_of_box(box), .blocks = vg_grid_blocks(grid), .box = *box};
    hc_stand_ins stand_ins = {0};
    const bool launched =
        hc_reach_all(device, &stand_ins, arrays, args.arrays, VG_LOOKUP_ARRAYS, 0) &&
        HC_LAUNCH(device, vg_read_box_part, &args, (uint32_t)hc_extent_count(&args.extent));
    return hc_stand_ins_finish(device, &stand_ins, launched);
}

bool vg_digest(vg_grid *grid, uint64_t *digest)
{
    const vg_digest_args args = {vg_grid_blocks(grid), vg_grid_ask(grid)};
    return args.digest &&
           HC_LAUNCH(grid->device, vg_digest_blocks, &args, args.blocks.table.capacity) &&
           vg_digest_channels(grid, args.digest) && vg_air_digest(grid, args.digest) &&
           vg_grid_answer(grid, digest, sizeof *digest);
}
