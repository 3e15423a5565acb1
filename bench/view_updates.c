#include "bench/view_updates.h"

#define WALL_VOXEL 0.01 /* metres */
#define WALL_DEPTH                                                                                 \
    1.955 /* metres: in the middle of a layer of blocks, so it takes only that one                 \
           */

enum { TILE_SIDE = 248, CORNER_SIDE = 32 }; /* voxels, and pixels */

bool time_changes(trial *run, GError **error)
{
    const svx_changes *changes = NULL;
    if (!TIME_CALL(run, error, changes->list, run->map, run->revision, run->place->memory,
                   &changes)) {
        return false;
    }
    run->revision = changes->revision;
    run->amount = (double)(changes->added.count + changes->changed.count);
    run->plugin->api->release(changes);
    return true;
}

static svx_pieces_desc pieces_desc(const trial *run)
{
    return (svx_pieces_desc){.struct_size = sizeof(svx_pieces_desc),
                             .min_weight = run->setup->job.options->min_weight,
                             .memory = run->place->memory,
                             .since = run->revision};
}

static bool time_pieces(trial *run, const svx_pieces_desc *desc, GError **error)
{
    const svx_pieces *pieces = NULL;
    if (!TIME_CALL(run, error, mesh->extract_pieces, run->map, desc, &pieces)) {
        return false;
    }
    run->revision = pieces->revision;
    run->amount = (double)pieces->pieces.count;
    run->plugin->api->release(pieces);
    return true;
}

bool time_changed_pieces(trial *run, GError **error)
{
    const svx_pieces_desc desc = pieces_desc(run);
    return time_pieces(run, &desc, error);
}

bool time_all_pieces(trial *run, GError **error)
{
    run->revision = 0;
    return time_changed_pieces(run, error);
}

int32_t count_triangles(void *context, const svx_pieces *part, double progress G_GNUC_UNUSED)
{
    tally *counted = context;
    counted->triangles += (double)part->triangles.count;
    counted->api->release(part);
    return 0;
}

bool time_stream(trial *run, GError **error)
{
    const svx_pieces_desc desc = pieces_desc(run);
    tally counted = {.api = run->plugin->api};
    const bool done =
        TIME_CALL(run, error, mesh->stream, run->map, &desc, count_triangles, &counted);
    run->amount = counted.triangles;
    return done;
}

bool time_points(trial *run, GError **error)
{
    const svx_mesh_desc desc = fusion_mesh_desc(&run->setup->job, run->place->memory);
    const svx_mesh *points = NULL;
    if (!TIME_CALL(run, error, mesh->extract_points, run->map, &desc, &points)) {
        return false;
    }
    run->amount = (double)points->positions.count;
    run->plugin->api->release(points);
    return true;
}

/* ---- A generated wall ---- */

/* Fuses the square that starts at voxel (x, y), seen with one pixel for each voxel. */
static bool observe_square(trial *run, uint32_t x, uint32_t y, uint32_t side, GError **error)
{
    size_t pixels = (size_t)side * side;
    g_autofree float *depth = g_new(float, pixels);
    for (size_t i = 0; i < pixels; i++) {
        depth[i] = (float)WALL_DEPTH;
    }
    double middle = (side - 1) / 2.0;
    const svx_frame frame = {
        .struct_size = sizeof frame,
        .depth = {.data = depth, .format = SVX_FORMAT_F32, .width = side, .height = side},
        .fx = WALL_DEPTH / WALL_VOXEL,
        .fy = WALL_DEPTH / WALL_VOXEL,
        .cx = middle,
        .cy = middle,
        .pose = {[0] = 1,
                 [3] = (x + middle) * WALL_VOXEL,
                 [5] = 1,
                 [7] = (y + middle) * WALL_VOXEL,
                 [10] = 1,
                 [15] = 1},
    };
    return PLAIN_CALL(run, error, api->integrate, run->map, &frame, NULL) &&
           PLAIN_CALL(run, error, api->flush, run->map);
}

static bool prepare_wall(trial *run, uint32_t tiles_a_side, GError **error)
{
    svx_map_desc desc = run->setup->job.map_desc;
    desc.flags = SVX_MAP_NO_COLOR;
    desc.voxel_size = WALL_VOXEL;
    desc.truncation = SVX_BLOCK_EDGE / 2.0;
    if (!fusion_create_map(&run->setup->job, &desc, &run->map, error)) {
        return false;
    }
    for (uint32_t i = 0; i < tiles_a_side * tiles_a_side; i++) {
        if (!observe_square(run, i % tiles_a_side * TILE_SIDE, i / tiles_a_side * TILE_SIDE,
                            TILE_SIDE, error)) {
            return false;
        }
    }
    return PLAIN_CALL(run, error, changes->get_revision, run->map, &run->revision);
}

bool prepare_small_wall(trial *run, GError **error)
{
    return prepare_wall(run, 1, error);
}

bool prepare_large_wall(trial *run, GError **error)
{
    return prepare_wall(run, 10, error);
}

bool observe_wall_corner(trial *run, GError **error)
{
    return observe_square(run, 0, 0, CORNER_SIDE, error);
}

bool time_corner_changes(trial *run, GError **error)
{
    return observe_wall_corner(run, error) && time_changes(run, error);
}

bool time_corner_pieces(trial *run, GError **error)
{
    svx_pieces_desc desc = pieces_desc(run);
    desc.min_weight = 1; /* the rest of the wall was seen only once */
    return observe_wall_corner(run, error) && time_pieces(run, &desc, error);
}
