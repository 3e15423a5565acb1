#include "plugin/voxelgrid/distance/air.h"
#include "plugin/voxelgrid/distance/air_parcel_kernels.h"

static_assert(sizeof(vg_packed_air) == 1036, "as docs/files.md says");

static bool pack_listed(hc_device *device, vg_air_pack_args *args, uint32_t count,
                        hc_buffer *packed)
{
    if (!hc_sort(device, args->order, count) ||
        !hc_allocate(device, packed, HC_HOST, count * sizeof(vg_packed_air))) {
        return false;
    }
    hc_stand_ins stand_ins = {0};
    hc_rows tiles = hc_packed_rows(packed, sizeof(vg_packed_air));
    const bool reached = hc_reach(device, &stand_ins, &tiles, HC_OUTPUT);
    args->packed = tiles.data;
    return hc_stand_ins_finish(device, &stand_ins,
                               reached && HC_LAUNCH(device, vg_pack_air_tile, args, count));
}

bool vg_air_pack(vg_grid *grid, hc_buffer *packed)
{
    hc_device *device = grid->device;
    const uint32_t rows = grid->air.view.capacity;
    hc_buffer order;
    *packed = (hc_buffer){0};
    if (!hc_allocate(device, &order, HC_DEVICE, rows * sizeof(hc_pair))) {
        return false;
    }
    vg_air_pack_args args = {grid->air.view, order.data, vg_grid_ask(grid), NULL};
    uint32_t count = 0;
    const bool done = args.count && HC_LAUNCH(device, vg_list_air_tile, &args, rows) &&
                      vg_grid_answer(grid, &count, sizeof count) &&
                      pack_listed(device, &args, count, packed);
    hc_release(device, &order);
    return done;
}

static bool is_in_range(int32_t word)
{
    return word >= -VG_MAX_TILE_KEY - 1 && word <= VG_MAX_TILE_KEY;
}

static bool check_packed(const vg_packed_air *tiles, size_t count, uint64_t *last_key,
                         hc_error *error)
{
    static const vg_air_tile nothing;
    for (const vg_packed_air *air = tiles; air < tiles + count; air++) {
        const hc_key key = air->key;
        if (!is_in_range(key.x) || !is_in_range(key.y) || !is_in_range(key.z) ||
            vg_pack_key(key.x, key.y, key.z) <= *last_key ||
            memcmp(&air->tile, &nothing, sizeof nothing) == 0) {
            return hc_fail(error, HC_BAD_FORMAT,
                           "a tile of its free space is empty, out of range or out of order");
        }
        *last_key = vg_pack_key(key.x, key.y, key.z);
    }
    return true;
}

bool vg_air_unpack(hc_table *air, const hc_buffer *packed, uint64_t *last_key)
{
    vg_packed_air *tiles = packed->data;
    const size_t count = packed->bytes / sizeof *tiles;
    const hc_batch batch = {
        .keys = {&tiles->key, count, sizeof tiles->key, sizeof *tiles, HC_HOST},
        .values = {{&tiles->tile, count, sizeof tiles->tile, sizeof *tiles, HC_HOST}}};
    return check_packed(tiles, count, last_key, &air->device->error) &&
           hc_table_insert(air, &batch);
}

static bool launch_claims(hc_device *device, const vg_marks *marks)
{
    return HC_LAUNCH_EACH(device, vg_claim_air_for, (const vg_air_merge_args *)marks);
}

bool vg_air_merge_start(vg_grid *target, const hc_buffer *packed, const vg_placement *placement,
                        vg_air_merge *merge)
{
    if (packed->bytes == 0) {
        return true;
    }
    if (!vg_air_create(&merge->source, target->device) ||
        !vg_air_unpack(&merge->source, packed, &(uint64_t){0})) {
        return false;
    }
    vg_air_merge_args args = {.extent =
                                  HC_EXTENT((uint32_t)(packed->bytes / sizeof(vg_packed_air))),
                              .source = merge->source.view,
                              .placement = *placement};
    return vg_mark_air(target, launch_claims, &args.marks, &merge->marks);
}

bool vg_air_merge_finish(vg_grid *target, const vg_placement *placement, const vg_air_merge *merge)
{
    const vg_air_merge_args args = {.marks = {.air = target->air.view},
                                    .reached = merge->marks.data,
                                    .blocks = vg_grid_blocks(target),
                                    .source = merge->source.view,
                                    .placement = *placement};
    return merge->marks.bytes == 0 ||
           (HC_LAUNCH(target->device, vg_merge_air_tile, &args,
                      (uint32_t)(merge->marks.bytes / sizeof(vg_tile_marks))) &&
            hc_finish(target->device));
}

void vg_air_merge_clear(vg_grid *target, vg_air_merge *merge)
{
    if (merge->source.device) {
        hc_table_destroy(&merge->source);
    }
    hc_release(target->device, &merge->marks);
}
