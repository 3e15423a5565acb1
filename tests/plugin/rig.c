#include "tests/plugin/rig.h"

#include <slabvox_loader.h>

const svx_api *api;
const svx_sensor_api *sensor_api;
const svx_mesh_api *mesh_api;
const svx_changes_api *changes_api;
const svx_view_api *view_api;
const svx_field_api *field_api;
const svx_edit_api *edit_api;
const svx_store_api *store_api;
const svx_hash_api *hash_api;
const svx_tracker_api *tracker_api;
const svx_distance_api *distance_api;
svx_error last_error;

static svx_plugin plugin;
static svx_map *lasting_map;

int rig_load(void **state G_GNUC_UNUSED)
{
    assert_ok(svx_load(suite_plugin_path(), &plugin, &last_error));
    api = plugin.api;
    sensor_api = plugin.sensor;
    mesh_api = plugin.mesh;
    changes_api = plugin.changes;
    view_api = plugin.view;
    field_api = plugin.field;
    edit_api = plugin.edit;
    store_api = plugin.store;
    hash_api = plugin.hash;
    tracker_api = plugin.tracker;
    distance_api = plugin.distance;
    lasting_map = NEW_MAP(.threads = 1);
    return 0;
}

int rig_unload(void **state G_GNUC_UNUSED)
{
    if (plugin.api) {
        plugin.api->destroy_map(g_steal_pointer(&lasting_map));
    }
    svx_unload(&plugin);
    return 0;
}

void rig_assert_status(svx_status status, svx_status expected, const char *cause, const char *file,
                       int line)
{
    if (status != expected || last_error.status != expected ||
        !g_regex_match_simple(cause, last_error.message, G_REGEX_CASELESS, 0)) {
        print_error("expected status %d with /%s/; got %d, and in the error %d with \"%s\"\n",
                    expected, cause, status, last_error.status, last_error.message);
        _fail(file, line);
    }
    last_error = (svx_error){-1, "not written"}; /* so that a call that leaves it alone fails */
}

svx_device tested_device(void)
{
    return suite_uses_cuda() ? SVX_DEVICE_CUDA : SVX_DEVICE_CPU;
}

svx_map *new_map(svx_map_desc desc)
{
    svx_map *map = NULL;
    if (desc.device == SVX_DEVICE_AUTO) {
        desc.device = tested_device();
    }
    assert_ok(api->create_map(&desc, &map, &last_error));
    return map;
}

svx_ticket submit(svx_map *map, svx_frame frame)
{
    svx_ticket ticket = 0;
    assert_ok(api->integrate(map, &frame, &ticket, &last_error));
    return ticket;
}

svx_frame_report report_of(svx_map *map, svx_ticket ticket)
{
    svx_frame_report report = {.struct_size = sizeof report};
    assert_ok(api->wait(map, ticket, &report, &last_error));
    return report;
}

svx_frame_report fuse(svx_map *map, svx_frame frame)
{
    return report_of(map, submit(map, frame));
}

svx_ticket submit_cloud(svx_map *map, svx_cloud cloud)
{
    svx_ticket ticket = 0;
    assert_ok(sensor_api->integrate_cloud(map, &cloud, &ticket, &last_error));
    return ticket;
}

svx_frame_report fuse_cloud(svx_map *map, svx_cloud cloud)
{
    return report_of(map, submit_cloud(map, cloud));
}

void assert_pixels(svx_pixel_counts counts, svx_pixel_counts expected)
{
    assert_int_equal(counts.used, expected.used);
    assert_int_equal(counts.invalid, expected.invalid);
    assert_int_equal(counts.too_near, expected.too_near);
    assert_int_equal(counts.too_far, expected.too_far);
    assert_int_equal(counts.flying, expected.flying);
}

void assert_reports_equal(svx_frame_report report, svx_frame_report expected)
{
    assert_pixels(report.pixels, expected.pixels);
    assert_int_equal(report.blocks_touched, expected.blocks_touched);
    assert_int_equal(report.blocks_new, expected.blocks_new);
}

svx_agreement compare_frame(svx_map *map, svx_frame frame, uint32_t min_weight)
{
    svx_agreement found = {.struct_size = sizeof found};
    assert_ok(sensor_api->compare_frame(map, &frame, min_weight, &found, &last_error));
    return found;
}

svx_agreement compare_cloud(svx_map *map, svx_cloud cloud, uint32_t min_weight)
{
    svx_agreement found = {.struct_size = sizeof found};
    assert_ok(sensor_api->compare_cloud(map, &cloud, min_weight, &found, &last_error));
    return found;
}

uint64_t digest_of(svx_map *map)
{
    uint64_t digest = 0;
    assert_ok(api->get_digest(map, &digest, &last_error));
    return digest;
}

svx_map_info info_of(svx_map *map)
{
    svx_map_info info = {.struct_size = sizeof info};
    assert_ok(api->get_info(map, &info, &last_error));
    return info;
}

uint64_t bytes_in(svx_map *map, svx_memory memory)
{
    svx_map_info info = info_of(map);
    return memory == SVX_MEMORY_HOST ? info.host_bytes : info.device_bytes;
}

svx_revision revision_of(svx_map *map)
{
    svx_revision revision = UINT64_MAX;
    assert_ok(changes_api->get_revision(map, &revision, &last_error));
    return revision;
}

const svx_mesh *mesh_of(svx_map *map)
{
    const svx_mesh *mesh = NULL;
    assert_ok(mesh_api->extract(map, NULL, &mesh, &last_error));
    return mesh;
}

static const svx_mesh *extract_with(__typeof__(mesh_api->extract) slot, svx_map *map,
                                    uint32_t min_weight, svx_memory memory)
{
    svx_mesh_desc desc = {.struct_size = sizeof desc, .min_weight = min_weight, .memory = memory};
    const svx_mesh *mesh = NULL;
    assert_ok(slot(map, &desc, &mesh, &last_error));
    return mesh;
}

const svx_mesh *mesh_with(svx_map *map, uint32_t min_weight, svx_memory memory)
{
    return extract_with(mesh_api->extract, map, min_weight, memory);
}

const svx_mesh *points_of(svx_map *map, uint32_t min_weight, svx_memory memory)
{
    return extract_with(mesh_api->extract_points, map, min_weight, memory);
}

const svx_block_list *blocks_of(svx_map *map, const svx_box *box, svx_memory memory)
{
    const svx_block_list *list = NULL;
    assert_ok(api->list_blocks(map, box, memory, &list, &last_error));
    return list;
}

const svx_block_list *blocks_in_view(svx_map *map, svx_camera camera, svx_memory memory)
{
    const svx_block_list *list = NULL;
    assert_ok(view_api->list_blocks(map, &camera, memory, &list, &last_error));
    return list;
}

const svx_changes *changes_since(svx_map *map, svx_revision since, svx_memory memory)
{
    const svx_changes *changes = NULL;
    assert_ok(changes_api->list(map, since, memory, &changes, &last_error));
    return changes;
}

const svx_raw_view *raw_view_of(svx_map *map)
{
    const svx_raw_view *raw = NULL;
    assert_ok(field_api->acquire_raw(map, &raw, &last_error));
    return raw;
}

const svx_pieces *pieces_of(svx_map *map, svx_pieces_desc desc)
{
    const svx_pieces *pieces = NULL;
    assert_ok(mesh_api->extract_pieces(map, &desc, &pieces, &last_error));
    return pieces;
}

uint64_t erase_keys(svx_map *map, svx_array keys)
{
    uint64_t erased = UINT64_MAX;
    assert_ok(edit_api->erase_blocks(map, &keys, &erased, &last_error));
    return erased;
}

void destroy_map_at(svx_map **map)
{
    api->destroy_map(*map);
}

void release_at(const void *variable)
{
    const void *result = NULL;
    memcpy((void *)&result, variable, sizeof result);
    api->release(result);
}
