/* The slots of the store table. */
#include "plugin/voxelgrid/store.h"

#include "plugin/arguments.h"
#include "plugin/channel.h"
#include "plugin/slots.h"

static_assert(SVX_FILE_FORMAT == VG_FILE_FORMAT, "the header states the format");

static bool check_path(hc_error *error, const char *path)
{
    return CHECK_POINTER(error, path, "path") &&
           (path[0] || hc_fail(error, HC_BAD_ARGUMENT, "path is empty"));
}

static svx_status save(svx_map *map, const char *path, svx_error *error)
{
    const bool done = map_begin(map) && check_path(map_error(map), path) && map_settle(map) &&
                      vg_save(&map->grid, path);
    return map_end(map, done, error);
}

static bool adopt(hc_error *error, double *wanted, double stored, const char *name)
{
    if (*wanted != 0 && *wanted != stored) {
        return hc_fail(error, HC_BAD_ARGUMENT, "%s is %.12g, but the file's is %.12g", name,
                       *wanted, stored);
    }
    *wanted = stored;
    return true;
}

static bool adopt_channels(hc_error *error, const vg_channel_set *stored, svx_map_desc *desc)
{
    vg_channel_set wanted;
    if (!check_declared_channels(error, desc, &wanted)) {
        return false;
    }
    if (wanted.count > 0 && wanted.count != stored->count) {
        return hc_fail(error, HC_BAD_ARGUMENT, "channel_count is %u, but the file's is %u",
                       wanted.count, stored->count);
    }
    for (uint32_t i = 0; i < wanted.count; i++) {
        const vg_channel_desc *ours = &wanted.items[i];
        const vg_channel_desc *theirs = &stored->items[i];
        if (strcmp(ours->name, theirs->name) != 0 || ours->kind != theirs->kind ||
            ours->size != theirs->size || ours->min != theirs->min || ours->max != theirs->max) {
            return hc_fail(error, HC_BAD_ARGUMENT, "channels[%u] differs from the file's, %s", i,
                           theirs->name);
        }
    }
    desc->channel_count = stored->count;
    memcpy(desc->channels, stored->items, sizeof desc->channels);
    return true;
}

/* Puts a file's settings into a host's descriptor. */
static bool adopt_settings(hc_error *error, const vg_stored_grid *stored, svx_map_desc *desc)
{
    const vg_grid_desc *settings = &stored->settings;
    svx_map_desc alone = {.struct_size = sizeof alone,
                          .flags = map_flags(settings) & ~(uint32_t)SVX_MAP_NO_PAGING,
                          .voxel_size = settings->voxel_size,
                          .truncation = settings->truncation,
                          .max_weight = settings->max_weight,
                          .origin = VG_ORIGIN_OF(settings)};
    if (!map_check_desc(error, &alone)) {
        return vg_blame_file(stored, error);
    }
    const uint32_t differing =
        desc->flags & ~alone.flags & (SVX_MAP_NO_COLOR | SVX_MAP_CARVE | SVX_MAP_FREE_SPACE);
    if (differing) {
        return hc_fail(error, HC_BAD_ARGUMENT, "flags has %s, but the file has not",
                       differing & SVX_MAP_CARVE        ? "SVX_MAP_CARVE"
                       : differing & SVX_MAP_FREE_SPACE ? "SVX_MAP_FREE_SPACE"
                                                        : "SVX_MAP_NO_COLOR");
    }
    double max_weight =
        desc->max_weight == VG_MAX_WEIGHT && !alone.max_weight ? 0 : desc->max_weight;
    desc->flags |= alone.flags;
    desc->max_weight = alone.max_weight;
    bool agrees = adopt(error, &desc->voxel_size, alone.voxel_size, "voxel_size") &&
                  adopt(error, &desc->truncation, alone.truncation, "truncation") &&
                  adopt(error, &max_weight, alone.max_weight, "max_weight");
    for (int axis = 0; agrees && axis < 3; axis++) {
        agrees = adopt(error, &desc->origin[axis], alone.origin[axis], "a coordinate of origin");
    }
    return agrees && adopt_channels(error, &settings->channels, desc);
}

static svx_status fill(svx_map **map, vg_stored_grid *stored, svx_error *error)
{
    (*map)->file_format = stored->format;
    const svx_status status =
        map_end(*map, map_begin(*map) && vg_load(&(*map)->grid, stored), error);
    if (status != SVX_OK) {
        slot_destroy_map(*map);
        *map = NULL;
    }
    return status;
}

static svx_status load(const char *path, const svx_map_desc *given, svx_map **map, svx_error *error)
{
    SET_OUTPUT(map, NULL);
    hc_error cause = {0};
    svx_map_desc desc;
    if (!CHECK_POINTER(&cause, map, "map") || !check_path(&cause, path) ||
        !map_copy_desc(&cause, given, &desc)) {
        return report_status(&cause, error);
    }
    vg_stored_grid stored;
    const fenv_t hosts_modes = hc_use_default_modes();
    if (vg_open_stored(path, &stored, &cause) && adopt_settings(&cause, &stored, &desc)) {
        *map = map_open(&cause, desc);
    }
    (void)fesetenv(&hosts_modes);
    const svx_status status = *map ? fill(map, &stored, error) : report_status(&cause, error);
    vg_reader_close(&stored.reader);
    return status;
}

const svx_store_api store_table = {
    TABLE_HEAD(svx_store_api),
    .save = save,
    .load = load,
};
