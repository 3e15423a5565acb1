/* Real scans, from the folder that SLABVOX_SCANS names. */
#include "tests/scan/meshes.h"

/* The cells, a voxel wide, that hold a vertex. */
typedef struct occupancy {
    GHashTable *cells;
    double side; /* metres */
} occupancy;

static void *cell_key(const occupancy *grid, vec3 point, int neighbour)
{
    size_t key = 0;
    for (int axis = 0; axis < 3; axis++, neighbour /= 3) {
        const int64_t cell = (int64_t)floor(vec3_at(point, axis) / grid->side) + neighbour % 3 - 1;
        key = key * 1000003 + (size_t)cell;
    }
    return GSIZE_TO_POINTER(key); /* NOLINT(performance-no-int-to-ptr) */
}

enum { NEIGHBOURS = 27, ITSELF = 13 };

static occupancy occupy(const fused_mesh *mesh)
{
    occupancy grid = {g_hash_table_new(NULL, NULL),
                      json_object_get_double_member(mesh->report, "voxel")};
    for (size_t i = 0; i < mesh->count; i++) {
        g_hash_table_add(grid.cells, cell_key(&grid, vertex_position(mesh, i), ITSELF));
    }
    return grid;
}

/* The share of a frame's points that have a vertex in their own cell or the next. */
static double share_on(const occupancy *grid, const scan *source, size_t frame)
{
    g_auto(frame_images) images = {0};
    assert_true(scan_read_images(source, frame, &images, NULL));
    const observation seen = scan_describe_frame(source, frame, &images);
    g_autoptr(GArray) points = frame_points(source, &seen);
    double near = 0;
    for (guint i = 0; i < points->len; i++) {
        bool found = false;
        for (int neighbour = 0; !found && neighbour < NEIGHBOURS; neighbour++) {
            found = g_hash_table_contains(
                grid->cells, cell_key(grid, g_array_index(points, vec3, i), neighbour));
        }
        near += found;
    }
    return near / points->len;
}

typedef struct real_scan {
    const char *folder, *layout;
    const char *voxel;  /* the option; NULL for the default */
    const char *poses;  /* within the folder; NULL for its own */
    const char *frames; /* a slice */
    size_t count, absent;
    double least_on_all;   /* the share of each frame's points on the mesh of all */
    double least_on_first; /* and of the second frame's on the mesh of the first */
} real_scan;

static double least_share(const char *scratch, const real_scan *given, const char *fused,
                          const scan *source, size_t first, size_t end)
{
    const char *folder = suite_scan_path(given->folder);
    g_auto(fused_mesh) mesh =
        fuse_mesh(scratch, folder,
                  WORDS("--frames", fused, given->poses ? "--poses" : given->voxel,
                        given->poses ? path_in(folder, given->poses) : NULL));
    const occupancy grid = occupy(&mesh);
    double least = 1;
    for (size_t frame = first; frame < end; frame++) {
        least = fmin(least, share_on(&grid, source, frame));
    }
    g_hash_table_unref(grid.cells);
    return least;
}

/* Frames with wrong poses would each lie on a surface of their own, so one must also lie on what
 * another saw. */
static void assert_frames_lie_on_result(const char *scratch, const real_scan *given)
{
    const char *folder = suite_scan_path(given->folder);
    const scan_overrides overrides = {.poses = given->poses ? path_in(folder, given->poses) : NULL};
    slice selection;
    assert_true(slice_parse(given->frames, &selection, NULL));
    g_autoptr(scan) source = scan_open(folder, selection, &overrides, NULL);
    assert_non_null(source);
    assert_string_equal(source->layout, given->layout);
    assert_int_equal(source->frames->len, given->count);
    assert_skipped(source, given->absent, 0, 0);
    const double on_all = least_share(scratch, given, given->frames, source, 0, given->count);
    const double on_first = least_share(scratch, given, ":1", source, 1, 2);
    assert_between(on_all, given->least_on_all, 1);
    assert_between(on_first, given->least_on_first, 1);
}

static void seven_scenes_kitchen(void **state)
{
    assert_frames_lie_on_result(*state, &(real_scan){"kitchen", "7-Scenes/3DMatch", "--voxel=0.02",
                                                     NULL, ":50:5", 10, 0, 0.92, 0.9});
}

static void sun3d_with_its_rough_poses(void **state)
{
    assert_frames_lie_on_result(*state, &(real_scan){"sun3d_3dmatch", "7-Scenes/3DMatch",
                                                     "--voxel=0.04", NULL, ":", 2, 0, 0.9, 0.25});
}

static void redwood_living_room(void **state)
{
    assert_frames_lie_on_result(*state, &(real_scan){"redwood_livingroom", "Redwood/Open3D", NULL,
                                                     NULL, ":", 5, 0, 0.97, 0.95});
}

static void tum_freiburg1(void **state)
{
    assert_frames_lie_on_result(
        *state, &(real_scan){"tum_freiburg1_rpy", "TUM RGB-D", NULL, NULL, ":", 2, 720, 0.97, 0.6});
}

static void iphone_chair(void **state)
{
    assert_frames_lie_on_result(*state, &(real_scan){"iphone_3dscannerapp_chair", "3d Scanner App",
                                                     NULL, NULL, ":", 5, 0, 0.97, 0.8});
}

static void lidar_pair(void **state)
{
    assert_frames_lie_on_result(*state, &(real_scan){"lidar_ply_pair", "PLY scans", NULL,
                                                     "T_target_source.txt", ":", 2, 0, 0.9, 0.75});
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(seven_scenes_kitchen), SCRATCH_TEST(sun3d_with_its_rough_poses),
        SCRATCH_TEST(redwood_living_room),  SCRATCH_TEST(tum_freiburg1),
        SCRATCH_TEST(iphone_chair),         SCRATCH_TEST(lidar_pair),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
