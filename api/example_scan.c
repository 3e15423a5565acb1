/* A host that reads files: fuses a scan folder as `slabvox fuse` does, prints the map's digest and,
 * if a second argument names a file, writes the mesh there. It compiles as C and as C++.
 *
 *     cc example_scan.c $(pkg-config --cflags --libs slabvox slabvox-files) -o fuse
 */
#include "slabvox_files.h"
#include "slabvox_loader.h"

static int create_map(const svx_plugin *plugin, const svx_scan *scan, svx_map **map,
                      svx_error *error)
{
    const svx_scan_info *info = svx_scan_get_info(scan);
    svx_map_desc desc;

    memset(&desc, 0, sizeof desc);
    desc.struct_size = sizeof desc;
    desc.flags = info->has_color ? 0 : SVX_MAP_NO_COLOR;
    desc.voxel_size = info->voxel_size;
    svx_scan_get_origin(scan, desc.voxel_size, desc.origin);
    return plugin->api->create_map(&desc, map, error) == SVX_OK;
}

static int fuse(const svx_plugin *plugin, svx_scan *scan, svx_map *map, svx_error *error)
{
    const svx_scan_info *info = svx_scan_get_info(scan);

    for (uint64_t i = 0; i < info->frame_count; i++) {
        const svx_scan_frame *next = NULL;
        svx_status status = svx_scan_read(scan, i, &next, error);
        if (status == SVX_OK) {
            status = next->cloud ? plugin->sensor->integrate_cloud(map, next->cloud, NULL, error)
                                 : plugin->api->integrate(map, next->frame, NULL, error);
        }
        svx_scan_release(next);
        if (status != SVX_OK) {
            return 0;
        }
    }
    return plugin->api->flush(map, error) == SVX_OK;
}

static int write_mesh(const svx_plugin *plugin, svx_map *map, const char *path, svx_error *error)
{
    const svx_mesh *mesh = NULL;
    const int written = plugin->mesh->extract(map, NULL, &mesh, error) == SVX_OK &&
                        svx_mesh_write(path, mesh, NULL, 0, 0, error) == SVX_OK;
    plugin->api->release(mesh);
    return written;
}

int main(int argc, char **argv)
{
    svx_scan *scan = NULL;
    svx_map *map = NULL;
    uint64_t digest = 0;
    svx_plugin plugin;
    svx_error error;
    int done;

    if (argc < 2) {
        (void)fprintf(stderr, "Usage: %s SCAN [MESH]\n", argv[0]);
        return 2;
    }
    if (svx_load(NULL, &plugin, &error) != SVX_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    done = svx_scan_open(argv[1], NULL, &scan, &error) == SVX_OK &&
           create_map(&plugin, scan, &map, &error) && fuse(&plugin, scan, map, &error) &&
           plugin.api->get_digest(map, &digest, &error) == SVX_OK &&
           (argc < 3 || write_mesh(&plugin, map, argv[2], &error));
    if (done) {
        printf("%016llx\n", (unsigned long long)digest);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    plugin.api->destroy_map(map);
    svx_scan_close(scan);
    svx_unload(&plugin);
    return !done;
}
