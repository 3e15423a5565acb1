#include "tests/plugin/outputs.h"

#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/samples.h"
#include "tests/plugin/subjects.h"

enum { POINTS = 1001 };

typedef struct outputs {
    const svx_changes *changes;
    const svx_pieces *pieces;
    GPtrArray *parts;
    const svx_mesh *points;
    const svx_block_list *in_view;
    hits image, picked;
    samples taken;
    svx_voxel_arrays box;
} outputs;

static outputs outputs_of(followed_map *followed, uint32_t number)
{
    svx_map *map = followed->map;
    const placement place = followed->place;
    const uint32_t min_weight = number % 5 == 4 ? 2 : 1;
    g_autoptr(GRand) random = g_rand_new_with_seed(number);
    g_autofree vec3 *points = g_new(vec3, POINTS);
    g_autofree ray *rays = g_new(ray, POINTS);
    for (size_t i = 0; i < POINTS; i++) {
        points[i] = random_point(random, HISTORY_REACH);
        rays[i] = (ray){points[i], random_point(random, 3)};
    }
    svx_camera camera = camera_of(history_camera(number));
    camera.max_depth = 1.1;
    const svx_pieces_desc desc = PIECES_DESC(.min_weight = min_weight, .memory = place.output,
                                             .scratch_bytes = SVX_MIN_SCRATCH_BYTES);
    outputs all = {.parts = parts_new()};
    all.changes = changes_since(map, followed->since, place.output);
    all.pieces = PIECES_OF(map, .memory = place.output, .since = followed->since);
    assert_ok(mesh_api->stream(map, &desc, keep_part, all.parts, &last_error));
    all.points = points_of(map, min_weight, place.output);
    all.in_view = blocks_in_view(map, camera, place.output);
    all.image = raycast_with(map, camera, min_weight, place);
    all.picked = CAST(map, rays, POINTS, .min_weight = min_weight, .place = place);
    all.taken = samples_of(map, points, POINTS, min_weight, place);
    all.box = box_of(map, (svx_voxel_box){{-13, -9, -4}, {27, 18, 11}}, place);
    followed->since = all.changes->revision;
    return all;
}

static void outputs_clear(outputs *all)
{
    api->release(all->changes);
    api->release(all->pieces);
    g_ptr_array_unref(all->parts);
    api->release(all->points);
    api->release(all->in_view);
    hits_clear(&all->image);
    hits_clear(&all->picked);
    samples_clear(&all->taken);
    voxel_arrays_free(all->box);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outputs, outputs_clear)

void assert_outputs_equal(followed_map *a, followed_map *b, uint32_t number)
{
    g_auto(outputs) first = outputs_of(a, number);
    g_auto(outputs) second = outputs_of(b, number);
    assert_arrays_equal(first.changes->removed, second.changes->removed);
    assert_arrays_equal(first.changes->added, second.changes->added);
    assert_arrays_equal(first.changes->changed, second.changes->changed);
    assert_pieces_equal(first.pieces, second.pieces);
    assert_meshes_equal(first.points, second.points);
    assert_arrays_equal(first.in_view->keys, second.in_view->keys);
    assert_hits_equal(&first.image, &second.image);
    assert_hits_equal(&first.picked, &second.picked);
    assert_samples_equal(&first.taken, &second.taken);
    assert_voxel_arrays_equal(first.box, second.box);

    /* Devices may cut a stream into parts at different places. */
    g_autoptr(replica) streamed = replica_new(first.image.min_weight, SVX_MEMORY_HOST);
    replica_apply_parts(streamed, first.parts);
    assert_replica_matches(streamed, b->map);
}
