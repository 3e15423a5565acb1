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
    svx_array keys;
} arguments;

static arguments good_arguments(void)
{
    static const vec3 zeros[COUNT];
    static coord keys[] = {{0, 0, 12}, {-1, 0, 12}};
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
        .voxels = voxel_arrays_new(SVX_MEMORY_HOST, COUNT, 0),
        .keys = host_array(keys, SVX_FORMAT_I32X3, G_N_ELEMENTS(keys))};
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

static svx_status erase_blocks(const arguments *given)
{
    return edit_api->erase_blocks(given->map, &given->keys, NULL, &last_error);
}

/* ---- Ways to spoil a call ---- */

#define assert_bad(call, change, cause) assert_refused_after(good, change, call(&changed), cause)
#define assert_bad_size(call, name)                                                                \
    assert_bad(call, name.struct_size = sizeof good.name - 8, "struct_size")
#define assert_bad_array(call, name, role, cause) check_array(call, &good, &good.name, role, cause)

typedef enum { SETS_COUNT, INPUT, OUTPUT } role;

/* `array` lies within `given`. */
static void check_array(slot call, arguments *given, svx_array *array, role use, const char *name)
{
    const svx_array sound = *array;
    const size_t size = format_size(sound.format);
    const bool has_alignment = size % 2 == 0;
    const struct {
        bool applies;
        svx_array spoilt;
        const char *cause;
    } cases[] = {
        {use != OUTPUT, {NULL, 0, sound.format, sound.count, 0}, "NULL"},
        {use != SETS_COUNT, {sound.data, 0, sound.format, sound.count - 1, 0}, "count"},
        {true, {sound.data, 0, SVX_FORMAT_U32X3, sound.count, 0}, "format"},
        {true, {sound.data, 0, 99, sound.count, 0}, "format"},
        {true, {sound.data, SVX_MEMORY_DEVICE, sound.format, sound.count, 0}, "memory|device|GPU"},
        {true, {sound.data, 3, sound.format, sound.count, 0}, "memory"},
        {true, {sound.data, 0, sound.format, sound.count, UINT64_MAX - 63}, "stride"},
        {size > 1, {sound.data, 0, sound.format, sound.count, size - 1}, "stride"},
        {has_alignment, {sound.data, 0, sound.format, sound.count, size + 1}, "align"},
        {has_alignment, {(char *)sound.data + 1, 0, sound.format, sound.count, 0}, "align"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (cases[i].applies) {
            g_autofree char *cause = g_strdup_printf("%s.*(%s)", name, cases[i].cause);
            *array = cases[i].spoilt;
            assert_refused(call(given), cause);
        }
    }
    *array = sound;
}

TEST(each_slot_takes_the_good_arguments_but_no_null_map)
{
    const slot reads[] = {list_changes, extract_points, extract_pieces, stream,  list_in_view,
                          raycast,      cast_rays,      take_samples,   read_box};
    g_auto(arguments) good = good_arguments();
    for (size_t i = 0; i < G_N_ELEMENTS(reads); i++) {
        assert_ok(reads[i](&good));
        assert_bad(reads[i], map = NULL, "map");
    }
    const svx_raw_view *raw = NULL;
    assert_bad(erase_blocks, map = NULL, "map");
    assert_refused(changes_api->get_revision(NULL, &good.since, &last_error), "map");
    assert_refused(field_api->acquire_raw(NULL, &raw, &last_error), "map");
    assert_null(raw);
}

TEST(other_null_pointers)
{
    g_auto(arguments) good = good_arguments();
    const svx_block_list *list = NULL;
    assert_refused(changes_api->get_revision(map, NULL, &last_error), "NULL");
    assert_refused(changes_api->list(map, 0, SVX_MEMORY_HOST, NULL, &last_error), "NULL");
    assert_refused(mesh_api->extract_points(map, NULL, NULL, &last_error), "NULL");
    assert_refused(mesh_api->extract_pieces(map, NULL, NULL, &last_error), "NULL");
    assert_refused(mesh_api->stream(map, NULL, NULL, NULL, &last_error), "take.*NULL");
    assert_refused(view_api->list_blocks(map, NULL, 0, &list, &last_error), "camera.*NULL");
    assert_refused(view_api->list_blocks(map, &good.camera, 0, NULL, &last_error), "list.*NULL");
    assert_refused(view_api->raycast(map, NULL, &good.cast, &last_error), "camera.*NULL");
    assert_refused(view_api->raycast(map, &good.camera, NULL, &last_error), "desc.*NULL");
    assert_refused(view_api->cast_rays(map, NULL, &good.cast, &last_error), "rays.*NULL");
    assert_refused(view_api->cast_rays(map, &good.rays, NULL, &last_error), "desc.*NULL");
    assert_refused(field_api->sample(map, NULL, &last_error), "desc.*NULL");
    assert_refused(field_api->read_box(map, NULL, &good.voxels, &last_error), "box.*NULL");
    assert_refused(field_api->read_box(map, &good.box, NULL, &last_error), "voxels.*NULL");
    assert_refused(field_api->acquire_raw(map, NULL, &last_error), "NULL");
    assert_refused(edit_api->erase_blocks(map, NULL, NULL, &last_error), "keys.*NULL");
    api->release(NULL);
    api->release(NULL);
    api->release(NULL);
}

TEST(revisions_from_the_future)
{
    g_auto(arguments) good = good_arguments();
    const svx_revision future[] = {revision_of(map) + 1, (UINT64_C(1) << 32) + 1, UINT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(future); i++) {
        assert_bad(list_changes, since = future[i], "since|revision");
        assert_bad(extract_pieces, pieces.since = future[i], "since|revision");
    }
}

TEST(memory_spaces_of_lists)
{
    g_auto(arguments) good = good_arguments();
    assert_bad(list_changes, memory = SVX_MEMORY_PINNED + 1, "memory");
    assert_bad(list_in_view, memory = SVX_MEMORY_PINNED + 1, "memory");
}

TEST(descriptions_of_points_and_pieces)
{
    g_auto(arguments) good = good_arguments();
    assert_bad_size(extract_points, mesh);
    assert_bad(extract_points, mesh.min_weight = 65536, "min_weight");
    assert_bad(extract_points, mesh.memory = SVX_MEMORY_PINNED + 1, "memory");
    assert_bad(extract_points, mesh.channel_mask = 1, "channel_mask");
    const slot calls[] = {extract_pieces, stream};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        assert_bad_size(calls[i], pieces);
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
        assert_bad_size(calls[i], camera);
        assert_bad(calls[i], camera.reserved = 1, "reserved");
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
    assert_bad_size(cast_rays, rays);
    assert_bad(cast_rays, rays.reserved = 1, "reserved");
    assert_bad(cast_rays, rays.max_range = -1, "max_range");
    assert_bad(cast_rays, rays.max_range = NAN, "max_range");
    assert_bad(cast_rays, rays.origins.count = UINT64_C(1) << 62, "origins");
    assert_bad_array(cast_rays, rays.origins, SETS_COUNT, "origins");
    assert_bad_array(cast_rays, rays.directions, INPUT, "directions");
}

TEST(outputs_of_rays)
{
    g_auto(arguments) good = good_arguments();
    g_auto(hits) unwritten = hits_new(COUNT, (placement){0});
    const slot calls[] = {raycast, cast_rays};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        assert_bad_size(calls[i], cast);
        assert_bad(calls[i], cast.min_weight = 65536, "min_weight");
        assert_bad_array(calls[i], cast.depth, OUTPUT, "depth");
        assert_bad_array(calls[i], cast.position, OUTPUT, "position");
        assert_bad_array(calls[i], cast.normal, OUTPUT, "normal");
        assert_bad_array(calls[i], cast.color, OUTPUT, "color");
    }
    assert_hits_equal(&good.cast, &unwritten);
}

TEST(point_queries)
{
    g_auto(arguments) good = good_arguments();
    assert_bad_size(take_samples, sample);
    assert_bad(take_samples, sample.min_weight = 65536, "min_weight");
    assert_bad(take_samples, sample.points.count = UINT64_C(1) << 62, "points");
    assert_bad_array(take_samples, sample.points, SETS_COUNT, "points");
    assert_bad_array(take_samples, sample.known, OUTPUT, "known");
    assert_bad_array(take_samples, sample.distance, OUTPUT, "distance");
    assert_bad_array(take_samples, sample.gradient, OUTPUT, "gradient");
    assert_bad_array(take_samples, sample.weight, OUTPUT, "weight");
    assert_bad_array(take_samples, sample.color, OUTPUT, "color");
}

TEST(boxes_of_voxels)
{
    g_auto(arguments) good = good_arguments();
    assert_bad_size(read_box, voxels);
    assert_bad(read_box, voxels.reserved = 1, "reserved");
    assert_bad_array(read_box, voxels.distance, OUTPUT, "distance");
    assert_bad_array(read_box, voxels.weight, OUTPUT, "weight");
    assert_bad_array(read_box, voxels.color, OUTPUT, "color");

    /* Products of 2^31, and of 2^32 and 2^64, which wrap to zero. */
    const svx_voxel_box huge[] = {{.size = {1 << 11, 1 << 10, 1 << 10}},
                                  {.size = {1 << 16, 1, 1 << 16}},
                                  {.size = {1 << 22, 1 << 21, 1 << 21}},
                                  {.size = {UINT32_MAX, UINT32_MAX, UINT32_MAX}}};
    for (size_t i = 0; i < G_N_ELEMENTS(huge); i++) {
        assert_bad(read_box, box = huge[i], "box");
    }
}

TEST(keys_to_erase)
{
    g_auto(arguments) good = good_arguments();
    assert_bad_array(erase_blocks, keys, SETS_COUNT, "keys");
    assert_bad(erase_blocks, keys.count = UINT64_C(1) << 62, "keys");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_A_MAP(each_slot_takes_the_good_arguments_but_no_null_map),
        ON_A_MAP(other_null_pointers),
        ON_A_MAP(revisions_from_the_future),
        ON_A_MAP(memory_spaces_of_lists),
        ON_A_MAP(descriptions_of_points_and_pieces),
        ON_A_MAP(cameras),
        ON_A_MAP(rays),
        ON_A_MAP(outputs_of_rays),
        ON_A_MAP(point_queries),
        ON_A_MAP(boxes_of_voxels),
        ON_A_MAP(keys_to_erase),
    };
    return RIG_RUN(argc, argv, tests);
}
