#include "tests/fuzz/maps.h"

#include "tests/store/crafted.h"

#include <math.h>
#include <slabvox.h>
#include <stdio.h>
#include <string.h>

static const svx_api *core(void)
{
    return svx_get_api(SVX_VERSION_MAJOR, SVX_VERSION_MINOR);
}

static const void *table(const char *name)
{
    return core()->get_table(name, SVX_VERSION_MAJOR, SVX_VERSION_MINOR);
}

/* NULL if the file is refused. A few bytes can describe many blocks, hence the limit. */
static svx_map *load(const char *path, uint64_t *digest)
{
    const svx_store_api *store = table(SVX_STORE_TABLE);
    const svx_map_desc desc = {.struct_size = sizeof desc,
                               .max_blocks = 2 * PARCEL_BLOCKS,
                               .device = SVX_DEVICE_CPU,
                               .threads = 1,
                               .max_simd = SVX_SIMD_BASELINE};
    svx_map *map = NULL;
    svx_error error;
    const svx_status status = store->load(path, &desc, &map, &error);
    g_assert_true(map ? status == SVX_OK && core()->get_digest(map, digest, NULL) == SVX_OK
                      : status == SVX_ERROR_FORMAT || status == SVX_ERROR_MEMORY);
    g_assert_true(map || strstr(error.message, path));
    return map;
}

static void check_mesh(svx_map *map)
{
    const svx_mesh_api *meshes = table(SVX_MESH_TABLE);
    const svx_mesh *mesh = NULL;
    svx_map_info info = {.struct_size = sizeof info};
    g_assert_true(core()->get_info(map, &info, NULL) == SVX_OK);
    const svx_mesh_desc desc = {sizeof desc, .channel_mask = (1U << info.channel_count) - 1};
    g_assert_true(meshes->extract(map, &desc, &mesh, NULL) == SVX_OK);
    const float *positions = mesh->positions.data;
    const float *normals = mesh->normals.data;
    for (size_t i = 0; i < 3 * mesh->positions.count; i++) {
        g_assert_true(isfinite(positions[i]) && isfinite(normals[i]));
    }
    const uint32_t *corners = mesh->triangles.data;
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        g_assert_true(corners[i] < mesh->positions.count);
    }
    core()->release(mesh);
}

bool parse_map(const char *path)
{
    const svx_store_api *store = table(SVX_STORE_TABLE);
    uint64_t digest = 0;
    svx_map *map = load(path, &digest);
    if (!map) {
        return false;
    }
    check_mesh(map);
    g_assert_true(store->save(map, path, NULL) == SVX_OK);
    core()->destroy_map(map);
    uint64_t saved_digest = 0;
    map = load(path, &saved_digest);
    g_assert_true(map && saved_digest == digest);
    core()->destroy_map(map);
    return true;
}

bool parse_map_blocks(const char *path)
{
    file_settings settings;
    g_autofree void *input = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(path, (char **)&input, &size, NULL));
    if (size < sizeof settings) {
        return false;
    }
    memcpy(&settings, input, sizeof settings);
    const size_t count = (size - sizeof settings) / sizeof(file_block);
    settings.blocks += count;
    g_autoptr(GByteArray) file =
        craft_file(settings, (const file_block *)((file_settings *)input + 1), count);
    (void)remove(path);
    g_assert_true(g_file_set_contents(path, (const char *)file->data, file->len, NULL));
    return parse_map(path);
}
