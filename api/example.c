/* A whole host: loads the plugin, fuses one frame of a wall and extracts its mesh.
 *
 *     cc api/example.c -ldl -o example && ./example build/lib/libslabvox.so
 */
#include "slabvox_loader.h"

enum { WIDTH = 640, HEIGHT = 480 };
static uint16_t millimetres[WIDTH * HEIGHT];

static svx_frame see_wall(void)
{
    const svx_image depth = {millimetres, SVX_MEMORY_HOST, SVX_FORMAT_U16, WIDTH, HEIGHT, 0};
    svx_frame frame;

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        millimetres[i] = 1003;
    }
    memset(&frame, 0, sizeof frame); /* zero selects the defaults */
    frame.struct_size = sizeof frame;
    frame.depth = depth;
    frame.fx = frame.fy = 525;
    frame.cx = 319.5;
    frame.cy = 239.5;
    frame.pose[0] = frame.pose[5] = frame.pose[10] = frame.pose[15] = 1;
    return frame;
}

int main(int argc, char **argv)
{
    const svx_frame frame = see_wall();
    const svx_mesh *mesh = NULL;
    svx_map *map = NULL;
    svx_plugin plugin;
    svx_error error;

    if (svx_load(argc > 1 ? argv[1] : NULL, &plugin, &error) != SVX_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    if (plugin.api->create_map(NULL, &map, &error) == SVX_OK &&
        plugin.api->integrate(map, &frame, NULL, &error) == SVX_OK &&
        plugin.api->flush(map, &error) == SVX_OK &&
        plugin.mesh->extract(map, NULL, &mesh, &error) == SVX_OK) {
        const float *first_vertex = (const float *)mesh->positions.data;
        printf("%llu triangles, %.3f m away\n", (unsigned long long)mesh->triangles.count,
               mesh->positions.count ? first_vertex[2] : 0.0);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    plugin.api->release(mesh);
    plugin.api->destroy_map(map);
    svx_unload(&plugin);
    return error.status != SVX_OK;
}
