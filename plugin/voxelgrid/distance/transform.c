#include "plugin/voxelgrid/distance/transform.h"

#include "plugin/voxelgrid/distance/transform_kernels.h"

/* The transform takes a box of tiles at a time. */
#define MOST_SCRATCH_BYTES ((size_t)192 << 20)
enum {
    MOST_TILES_ALONG = 64,
    MOST_WASTE = 3,  /* the box may have this many times the tiles that are wanted, */
    SPARE_TILES = 16 /* and these */
};

static_assert(MOST_TILES_ALONG * VG_TILE_EDGE + 2 * (VG_MAX_RANGE + VG_EDGE) <= VG_MAX_LINE,
              "a line holds the box and all within range of it");

static vg_transform_args plan(const vg_distances *field, vg_key_range target)
{
    const int reach = vg_reach(&field->desc);
    const vg_key_range source =
        vg_range_overlap(vg_range_around(target, VG_TILE_EDGE, reach, VG_EDGE), field->bounds);
    const int first_word = HC_MIN(target.low[0], source.low[0] >> 2);
    const int last_word = HC_MAX(target.high[0], source.high[0] >> 2);
    return (vg_transform_args){
        .blocks = vg_grid_blocks(field->grid),
        .field = vg_distances_view(field),
        .sheets = {.words_size = {last_word - first_word + 1, vg_range_size(&source, 1) * VG_EDGE,
                                  vg_range_size(&source, 2) * VG_EDGE},
                   .first = {target.low[0] - first_word,
                             target.low[1] * VG_TILE_EDGE - source.low[1] * VG_EDGE},
                   .size = {vg_range_size(&target, 0), vg_range_size(&target, 1) * VG_TILE_EDGE},
                   .range = reach},
        .source = source,
        .target = target,
        .min_weight = field->desc.min_weight,
        .stamp = field->stamp};
}

static bool transform_box(hc_device *device, vg_transform_args *args)
{
    if (vg_range_volume(&args->source) == 0) {
        return true;
    }
    const uint32_t lines = (uint32_t)(args->sheets.size[0] * args->sheets.size[1]);
    vg_sheet_memory memory;
    const bool swept =
        vg_sheets_allocate(device, &args->sheets, &memory) &&
        HC_LAUNCH(device, vg_place_sites, args, (uint32_t)vg_range_volume(&args->source)) &&
        vg_sheets_sweep(device, &args->sheets) &&
        HC_LAUNCH(device, vg_sweep_along_z, args, lines / VG_LINES_PER_GROUP);
    vg_sheets_release(device, &memory);
    args->source =
        vg_range_overlap(args->source, vg_range_around(args->target, VG_TILE_EDGE, 0, VG_EDGE));
    return swept &&
           HC_LAUNCH(device, vg_sign_block, args, (uint32_t)vg_range_volume(&args->source));
}

/* The axis across which to halve a box with `count` wanted tiles, or -1. */
static int axis_to_cut(const vg_transform_args *args, size_t count)
{
    const vg_key_range *box = &args->target;
    int longest = 0;
    for (int axis = 1; axis < 3; axis++) {
        longest = vg_range_size(box, axis) > vg_range_size(box, longest) ? axis : longest;
    }
    if (vg_range_size(box, longest) > MOST_TILES_ALONG ||
        vg_range_volume(box) > MOST_WASTE * count + SPARE_TILES) {
        return longest;
    }
    if (count == 1 || vg_sheets_bytes(&args->sheets) <= MOST_SCRATCH_BYTES) {
        return -1;
    }
    return vg_range_size(box, 0) > 1 ? 0 : longest; /* cutting x repeats no sweep */
}

/* Moves the keys up to `middle` to the front, and returns their number. */
static size_t partition(hc_key *keys, size_t count, int axis, int middle)
{
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        const hc_key key = keys[i];
        if ((axis == 0 ? key.x : axis == 1 ? key.y : key.z) <= middle) {
            keys[i] = keys[lower];
            keys[lower++] = key;
        }
    }
    return lower;
}

static bool transform_tiles(const vg_distances *field, hc_key *keys, size_t count)
{
    vg_key_range box = vg_no_range();
    for (size_t i = 0; i < count; i++) {
        vg_range_include(&box, keys[i]);
    }
    vg_transform_args args = plan(field, box);
    const int axis = axis_to_cut(&args, count);
    if (axis < 0) {
        return transform_box(field->grid->device, &args);
    }
    const size_t lower = partition(keys, count, axis, (box.low[axis] + box.high[axis]) >> 1);
    return transform_tiles(field, keys, lower) &&
           transform_tiles(field, keys + lower, count - lower);
}

bool vg_transform(vg_distances *field, hc_key *keys, const hc_rows *reached)
{
    field->stamp = field->stamp % UINT32_MAX + 1; /* a new row has 0 */
    const vg_drop_far_args drop = {HC_EXTENT((uint32_t)reached->count), vg_distances_view(field),
                                   reached->data, field->stamp};
    return transform_tiles(field, keys, reached->count) &&
           HC_LAUNCH_EACH(field->grid->device, vg_drop_far_tile, &drop);
}
