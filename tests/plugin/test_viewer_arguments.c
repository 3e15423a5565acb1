/* Bad calls to the slots that a viewer uses are refused, name the cause and change nothing. */
#include "tests/plugin/casts.h"
#include "tests/plugin/refusals.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/samples.h"

enum { COUNT = 16 * 16 }; /* the wall's pixels, and as many rays, points and voxels */

/* Good arguments for every slot, which a test spoils one at a time. */
typedef struct arguments {
    svx_map *map;
    svx_revision since;
    svx_memory memory;
    svx_mesh_desc mesh;
    svx_pieces_desc pieces;
    svx_camera camera;
    svx_rays rays;
    hits cast;
    samples sample;
    svx_voxel_box box;
    svx_voxel_arrays voxels;
} arguments;

static arguments good_arguments(void)
{
    static const vec3 zeros[COUNT];
    const samples taken = samples_new(zeros, COUNT, (placement){0});
    return (arguments){
        .map = map,
        .mesh = {.struct_size = sizeof(svx_mesh_desc)},
        .pieces = PIECES_DESC(),
        .camera = camera_of(wall->camera),
        .rays = {sizeof(svx_rays), .origins = taken.points, .directions = taken.points},
        .cast = hits_new(COUNT, (placement){0}),
        .sample = taken,
        .box = {.size = {8, 8, 4}},
        .voxels = voxel_arrays_new(SVX_MEMORY_HOST, COUNT, 0)};
}

static void arguments_clear(arguments *given)
{
    hits_clear(&given->cast);
    samples_clear(&given->sample);
    voxel_arrays_free(given->voxels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(arguments, arguments_clear)

/* ---- The slots ---- */

typedef svx_status (*slot)(const arguments *given);

static svx_status list_changes(const arguments *given)
{
    AUTO_CHANGES changes = NULL;
    return changes_api->list(given->map, given->since, given->memory, &changes, &last_error);
}

static svx_status extract_points(const arguments *given)
{
    AUTO_MESH points = NULL;
    return mesh_api->extract_points(given->map, &given->mesh, &points, &last_error);
}

static svx_status extract_pieces(const arguments *given)
{
    AUTO_PIECES pieces = NULL;
    return mesh_api->extract_pieces(given->map, &given->pieces, &pieces, &last_error);
}

static svx_status stream(const arguments *given)
{
    g_autoptr(GPtrArray) parts = parts_new();
    svx_status status = mesh_api->stream(given->map, &given->pieces, keep_part, parts, &last_error);
    assert_int_equal(parts->len > 0, status == SVX_OK);
    return status;
}

static svx_status list_in_view(const arguments *given)
{
    AUTO_LIST list = NULL;
    return view_api->list_blocks(given->map, &given->camera, given->memory, &list, &last_error);
}

static svx_status raycast(const arguments *given)
{
    return view_api->raycast(given->map, &given->camera, &given->cast, &last_error);
}

static svx_status cast_rays(const arguments *given)
{
    return view_api->cast_rays(given->map, &given->rays, &given->cast, &last_error);
}

static svx_status take_samples(const arguments *given)
{
    return field_api->sample(given->map, &given->sample, &last_error);
}

static svx_status read_box(const arguments *given)
{
    return field_api->read_box(given->map, &given->box, &given->voxels, &last_error);
}

/* ---- Ways to spoil a call ---- */

#define assert_bad(call, change, cause) assert_refused_after(good, change, call(&changed), cause)

TEST(revisions_from_the_future)
{
    g_auto(arguments) good = good_arguments();
    const svx_revision future[] = {revision_of(map) + 1, (UINT64_C(1) << 32) + 1, UINT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(future); i++) {
        assert_bad(list_changes, since = future[i], "since|revision");
        assert_bad(extract_pieces, pieces.since = future[i], "since|revision");
    }
}

TEST(descriptions_of_points_and_pieces)
{
    g_auto(arguments) good = good_arguments();
    assert_bad(extract_points, mesh.min_weight = 65536, "min_weight");
    assert_bad(extract_points, mesh.memory = SVX_MEMORY_PINNED + 1, "memory");
    assert_bad(extract_points, mesh.channel_mask = 1, "channel_mask");
    const slot calls[] = {extract_pieces, stream};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        assert_bad(calls[i], pieces.min_weight = 65536, "min_weight");
        assert_bad(calls[i], pieces.memory = SVX_MEMORY_PINNED + 1, "memory");
        assert_bad(calls[i], pieces.channel_mask = 1, "channel_mask");
    }
    assert_bad(stream, pieces.scratch_bytes = SVX_MIN_SCRATCH_BYTES - 1, "scratch_bytes");
}

TEST(cameras)
{
    g_auto(arguments) good = good_arguments();
    good.camera.min_depth = 0.5;
    const slot calls[] = {list_in_view, raycast};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        assert_bad(calls[i], camera.width = 0, "width");
        assert_bad(calls[i], camera.height = SVX_MAX_IMAGE_SIDE + 1, "height");
        assert_bad(calls[i], camera.fx = 0, "fx|focal");
        assert_bad(calls[i], camera.fy = 0, "fy|focal");
        assert_bad(calls[i], camera.fx = INFINITY, "fx|focal");
        assert_bad(calls[i], camera.cy = NAN, "cy");
        assert_bad(calls[i], camera.pose[3] = NAN, "pose.*finite");
        assert_bad(calls[i], camera.pose[0] = 2, "pose.*scaled");
        assert_bad(calls[i], camera.pose[5] = -1, "pose.*mirrored");
        assert_bad(calls[i], camera.pose[12] = 1, "pose.*transposed");
        assert_bad(calls[i], camera.min_depth = -1, "min_depth");
        assert_bad(calls[i], camera.min_depth = NAN, "min_depth");
        assert_bad(calls[i], camera.max_depth = 0.4, "max_depth");
        assert_bad(calls[i], camera.max_depth = NAN, "max_depth");
    }
}

TEST(rays)
{
    g_auto(arguments) good = good_arguments();
    assert_bad(cast_rays, rays.max_range = -1, "max_range");
    assert_bad(cast_rays, rays.max_range = NAN, "max_range");
}

TEST(weights_of_queries)
{
    g_auto(arguments) good = good_arguments();
    assert_bad(raycast, cast.min_weight = 65536, "min_weight");
    assert_bad(cast_rays, cast.min_weight = 65536, "min_weight");
    assert_bad(take_samples, sample.min_weight = 65536, "min_weight");
}

TEST(boxes_of_voxels)
{
    g_auto(arguments) good = good_arguments();

    /* Products of 2^31, and of 2^32 and 2^64, which wrap to zero. */
    const svx_voxel_box huge[] = {{.size = {1 << 11, 1 << 10, 1 << 10}},
                                  {.size = {1 << 16, 1, 1 << 16}},
                                  {.size = {1 << 22, 1 << 21, 1 << 21}},
                                  {.size = {UINT32_MAX, UINT32_MAX, UINT32_MAX}}};
    for (size_t i = 0; i < G_N_ELEMENTS(huge); i++) {
        assert_bad(read_box, box = huge[i], "box");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_A_MAP(revisions_from_the_future),
        ON_A_MAP(descriptions_of_points_and_pieces),
        ON_A_MAP(cameras),
        ON_A_MAP(rays),
        ON_A_MAP(weights_of_queries),
        ON_A_MAP(boxes_of_voxels),
    };
    return RIG_RUN(argc, argv, tests);
}
