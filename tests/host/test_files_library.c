/* What libslabvox_files refuses. The installed examples and Python test what it reads and writes.
 */
#include "slabvox_files.h"
#include "tests/support/programs.h"
#include "tests/support/suite.h"

#include <string.h>

static svx_error error;

#define assert_refused(call, cause)                                                                \
    (assert_int_equal(call, SVX_ERROR_ARGUMENT), assert_contains(error.message, cause))

static svx_scan *open_sphere(void)
{
    svx_scan *scan = NULL;
    assert_int_equal(svx_scan_open(suite_data_path("sphere"), NULL, &scan, &error), SVX_OK);
    return scan;
}

TEST(a_refusal_leaves_no_stale_pointer)
{
    svx_scan *scan = open_sphere();
    svx_scan *other = scan;
    const svx_scan_desc desc = {.struct_size = sizeof desc, .flags = 0x80};
    assert_refused(svx_scan_open(suite_data_path("sphere"), &desc, &other, &error), "flags");
    assert_null(other);
    other = scan;
    assert_refused(svx_scan_open(NULL, NULL, &other, &error), "NULL");
    assert_null(other);

    svx_scan_reader *reader = NULL;
    const svx_scan_frame *first = NULL;
    assert_int_equal(svx_scan_start(scan, 0, 1, 1, 1, &reader, &error), SVX_OK);
    assert_int_equal(svx_scan_next(reader, &first, &error), SVX_OK);
    assert_true(first && first->frame && !first->cloud);

    const svx_scan_frame *next = first;
    assert_refused(svx_scan_next(reader, &next, &error), "no frame is left");
    assert_null(next);
    next = first;
    assert_refused(svx_scan_read(scan, UINT64_MAX, &next, &error), "index");
    assert_null(next);
    svx_scan_reader *second = reader;
    assert_refused(svx_scan_start(scan, 0, 1, UINT64_MAX, 1, &second, &error), "those frames");
    assert_null(second);

    svx_scan_release(first);
    svx_scan_stop(reader);
    svx_scan_close(scan);
}

TEST(calls_without_a_status_take_null)
{
    double origin[3] = {1, 1, 1};
    assert_null(svx_scan_get_info(NULL));
    svx_scan_get_origin(NULL, 0.01, origin);
    assert_true(origin[0] == 1);

    svx_scan *scan = open_sphere();
    svx_scan_get_origin(scan, 0.01, NULL);
    svx_scan_get_origin(scan, 0.01, origin);
    assert_true(origin[0] == 0);
    svx_scan_close(scan);
}

TEST(the_default_voxel_size_has_an_origin)
{
    svx_scan *scan = open_sphere();
    double origin[3] = {1, 1, 1};
    svx_scan_get_origin(scan, 0, origin);
    assert_true(origin[0] == 0 && origin[1] == 0 && origin[2] == 0);
    svx_scan_close(scan);
}

static svx_mesh one_triangle(void)
{
    static float corners[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    static uint32_t triangle[3] = {0, 1, 2};
    static uint8_t colors[3][3];
    return (svx_mesh){.struct_size = sizeof(svx_mesh),
                      .positions = {corners, SVX_MEMORY_HOST, SVX_FORMAT_F32X3, 3, 0},
                      .normals = {corners, SVX_MEMORY_HOST, SVX_FORMAT_F32X3, 3, 0},
                      .colors = {colors, SVX_MEMORY_HOST, SVX_FORMAT_RGB8, 3, 0},
                      .triangles = {triangle, SVX_MEMORY_HOST, SVX_FORMAT_U32X3, 1, 0},
                      .channels = {{corners, SVX_MEMORY_HOST, SVX_FORMAT_F32, 3, sizeof(float)}}};
}

#define assert_mesh_refused(change, cause)                                                         \
    do {                                                                                           \
        svx_mesh changed = one_triangle();                                                         \
        changed.change;                                                                            \
        assert_refused(svx_mesh_write(path, &changed, NULL, 0, 0, &error), cause);                 \
    } while (0)

TEST(a_mesh_that_cannot_be_read_is_refused)
{
    const char *const names[] = {"mesh.ply", "mesh.glb"};
    uint32_t beyond[3] = {0, 1, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = path_in(*state, names[i]);
        assert_mesh_refused(struct_size = 0, "struct_size");
        assert_mesh_refused(positions.data = NULL, "positions");
        assert_mesh_refused(positions.format = SVX_FORMAT_F64X3, "positions");
        assert_mesh_refused(positions.memory = SVX_MEMORY_DEVICE, "GPU");
        assert_mesh_refused(normals.count = 0, "normals");
        assert_mesh_refused(normals.memory = SVX_MEMORY_DEVICE, "normals");
        assert_mesh_refused(colors.count = 2, "colors");
        assert_mesh_refused(triangles.stride = 16, "triangles");
        assert_mesh_refused(triangles.data = beyond, "vertex that the mesh does not have");

        const svx_mesh mesh = one_triangle();
        assert_refused(svx_mesh_write(path, &mesh, NULL, 0, 0x80, &error), "flags");
        assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
        assert_int_equal(svx_mesh_write(path, &mesh, NULL, 0, 0, &error), SVX_OK);
        assert_true(g_file_test(path, G_FILE_TEST_EXISTS));
    }
}

TEST(a_channel_must_suit_the_header_and_the_mesh)
{
    const char *path = path_in(*state, "mesh.ply");
    svx_mesh mesh = one_triangle();
    svx_channel channel = {"a\nend_header", SVX_CHANNEL_VECTOR, 1, 0, 1};
    assert_refused(svx_mesh_write(path, &mesh, &channel, 1, 0, &error), "name");
    memset(channel.name, 'a', sizeof channel.name);
    assert_refused(svx_mesh_write(path, &mesh, &channel, 1, 0, &error), "name");
    channel = (svx_channel){"heat", SVX_CHANNEL_VECTOR, 2, 0, 1};
    assert_refused(svx_mesh_write(path, &mesh, &channel, 1, 0, &error), "those channels");

    channel.size = 0; /* which stands for 1 */
    mesh.channels[0].stride = 0;
    assert_int_equal(svx_mesh_write(path, &mesh, &channel, 1, 0, &error), SVX_OK);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_contains(text, "property float heat\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_leaves_no_stale_pointer),
        cmocka_unit_test(calls_without_a_status_take_null),
        cmocka_unit_test(the_default_voxel_size_has_an_origin),
        SCRATCH_TEST(a_mesh_that_cannot_be_read_is_refused),
        SCRATCH_TEST(a_channel_must_suit_the_header_and_the_mesh),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
