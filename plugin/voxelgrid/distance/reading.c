#include "plugin/voxelgrid/distance/reading_kernels.h"

static bool start_reading(vg_distances *field, vg_distance_desc desc, const hc_rows *arrays,
                          hc_stand_ins *stand_ins, vg_reading_args *args)
{
    const vg_grid *grid = field->grid;
    args->space = (vg_space){vg_grid_blocks(grid), grid->air.view, desc.min_weight};
    args->range = (float)(desc.range * grid->desc.voxel_size);
    return vg_distances_follow(field, desc) &&
           hc_reach_all(grid->device, stand_ins, arrays, args->arrays, VG_READ_ARRAYS, 1);
}

/* For cells that start in those blocks. States need nothing of the field. */
static bool make_current(vg_distances *field, vg_key_range blocks, vg_reading_args *args)
{
    const bool needed =
        args->arrays[VG_READ_DISTANCE].count + args->arrays[VG_READ_GRADIENT].count > 0;
    blocks = vg_range_around(blocks, VG_EDGE, 1, VG_EDGE);
    const bool current = !needed || vg_distances_refresh(field, &blocks);
    args->field = vg_distances_view(field);
    return current;
}

static bool bound_points(vg_grid *grid, vg_reading_args *args, vg_key_range *blocks)
{
    int32_t census[VG_CENSUS_RESULTS] = {0};
    args->reduction = vg_census_into(vg_grid_ask(grid));
    const bool done = args->reduction.results &&
                      HC_LAUNCH_EACH(grid->device, vg_bound_point, args) &&
                      vg_grid_answer(grid, census, sizeof census);
    *blocks = vg_census_range(census);
    return done;
}

bool vg_distances_at_points(vg_distances *field, vg_distance_desc desc,
                            const hc_rows arrays[VG_READ_ARRAYS])
{
    hc_device *device = field->grid->device;
    const uint32_t count = (uint32_t)arrays[VG_READ_POINTS].count;
    vg_reading_args args = {.extent = HC_EXTENT(count)};
    vg_key_range blocks = {0};
    hc_stand_ins stand_ins = {0};
    const bool launched = start_reading(field, desc, arrays, &stand_ins, &args) &&
                          (field->stale.count == 0 || bound_points(field->grid, &args, &blocks)) &&
                          make_current(field, blocks, &args) &&
                          HC_LAUNCH(device, vg_read_distance_points, &args,
                                    hc_divide_up(count, HC_CUDA_GROUP_THREADS));
    return hc_stand_ins_finish(device, &stand_ins, launched);
}

bool vg_distances_in_box(vg_distances *field, vg_distance_desc desc, const vg_voxel_box *box,
                         const hc_rows arrays[VG_READ_ARRAYS])
{
    hc_device *device = field->grid->device;
    vg_reading_args args = {.extent = vg_blocks_of_box(box), .box = *box};
    vg_key_range blocks;
    for (int axis = 0; axis < 3; axis++) {
        blocks.low[axis] = box->first[axis] >> 3;
        blocks.high[axis] = blocks.low[axis] + (int32_t)args.extent.size[axis] - 1;
    }
    hc_stand_ins stand_ins = {0};
    const bool launched =
        start_reading(field, desc, arrays, &stand_ins, &args) &&
        make_current(field, blocks, &args) &&
        HC_LAUNCH(device, vg_read_distance_block, &args, (uint32_t)hc_extent_count(&args.extent));
    return hc_stand_ins_finish(device, &stand_ins, launched);
}
