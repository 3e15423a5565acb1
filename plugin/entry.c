/* The plugin's one symbol, and its tables. */
#include "plugin/result.h"
#include "plugin/slots.h"

#include <stdbool.h>
#include <string.h>

static bool offers(uint32_t major, uint32_t minor)
{
    return major == SVX_VERSION_MAJOR && minor <= SVX_VERSION_MINOR;
}

static const void *get_table(const char *name, uint32_t major, uint32_t minor)
{
    static const struct {
        const char *name;
        const void *table;
    } tables[] = {{SVX_CHANGES_TABLE, &changes_table}, {SVX_EDIT_TABLE, &edit_table},
                  {SVX_FIELD_TABLE, &field_table},     {SVX_HASH_TABLE, &hash_table},
                  {SVX_MESH_TABLE, &mesh_table},       {SVX_SENSOR_TABLE, &sensor_table},
                  {SVX_STORE_TABLE, &store_table},     {SVX_VIEW_TABLE, &view_table},
                  {SVX_TRACKER_TABLE, &tracker_table}, {SVX_DISTANCE_TABLE, &distance_table}};
    for (size_t i = 0; name && offers(major, minor) && i < sizeof tables / sizeof *tables; i++) {
        if (strcmp(name, tables[i].name) == 0) {
            return tables[i].table;
        }
    }
    return NULL;
}

static const svx_api core_table = {
    TABLE_HEAD(svx_api),
    .get_table = get_table,
    .create_map = slot_create_map,
    .destroy_map = slot_destroy_map,
    .release = result_release,
    .allocate = slot_allocate,
    .follow_stream = slot_follow_stream,
    .precede_stream = slot_precede_stream,
    .integrate = slot_integrate,
    .wait = slot_wait,
    .flush = slot_flush,
    .get_info = slot_get_info,
    .get_digest = slot_get_digest,
    .count_blocks = slot_count_blocks,
    .list_blocks = slot_list_blocks,
    .find_blocks = slot_find_blocks,
    .read_blocks = slot_read_blocks,
};

__attribute__((visibility("default"))) const svx_api *svx_get_api(uint32_t major, uint32_t minor)
{
    return offers(major, minor) ? &core_table : NULL;
}
