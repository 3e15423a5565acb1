/* The generator's room, with each layout's traps, is read as it truly is and fuses to its surface.
 */
#include "tests/scan/meshes.h"

#define VOXEL 0.03 /* metres */

enum { FRAMES = 4, COLOR_TOLERANCE = 24, COLOR_STEP = 31 };

typedef struct layout_case {
    const char *layout; /* the generator's name for it */
    const char *name;
    size_t width;       /* pixels */
    const char *within; /* the scan's folder within the generator's */
    vec3 up;            /* as the reader gives it; where that is zero, the world is the scene's */
    size_t skipped[SKIP_CAUSES];
    bool lacks_color;
    const char *assumption;
} layout_case;

static const layout_case cases[] = {
    {"3dmatch", "7-Scenes/3DMatch", 160, .assumption = "1000 units"},
    {"7scenes", "7-Scenes/3DMatch", 640, .assumption = "585,585,320,240"},
    {"redwood", "Redwood/Open3D", 160, .assumption = "trajectory.log is used, not odometry.log"},
    {"tum", "TUM RGB-D", 640, .up = {0, 0, 1}, .skipped = {1, 0, 1}, .assumption = "interpolated"},
    {"icl", "ICL-NUIM", 640, .up = {0, 1, 0}, .skipped = {0, 0, 1}, .assumption = "481.2,-480,"},
    {"replica",
     "Replica",
     240,
     "office0",
     {0, 0, 1},
     {FRAMES},
     .assumption = "frame 0 and onwards"},
    {"scannet", "ScanNet", 160, .up = {0, 0, 1}, .skipped = {0, 1}, .assumption = "for 1296x968"},
    {"3dscanner", "3d Scanner App", 128, .up = {0, 1, 0}, .assumption = "OpenGL axes"},
    {"stray", "Stray Scanner", 0, .up = {0, 1, 0}, .lacks_color = true, .assumption = "confidence"},
    {"nerfstudio", "nerfstudio", 160, .assumption = "scaled to depth's 160x120"},
    {"nerfstudio-fisheye", "nerfstudio", 160, .assumption = "COLMAP"},
    {"kitti",
     "KITTI odometry",
     240,
     "sequences/00",
     {0, -1, 0},
     .lacks_color = true,
     .assumption = "camera 0"},
    {"ply", "PLY scans", 240, .assumption = "in order"},
};

static const scene *room(void)
{
    return &scene_find_tour("room")->world;
}

/* Each layout's world is the scene's, turned about x. */
static vec3 into_scene(vec3 up, vec3 point)
{
    return vec3_length(up) == 0
               ? point
               : (vec3){point.x, vec3_dot(up, point), up.y * point.z - up.z * point.y};
}

static bool same_color(const uint8_t *truth, const double *color)
{
    return fabs(truth[0] - color[0]) + fabs(truth[1] - color[1]) + fabs(truth[2] - color[2]) <
           3 * COLOR_TOLERANCE;
}

/* Looks at the nearest surface from just above it. */
static void true_color(vec3 point, uint8_t *rgb)
{
    const double step = 1e-4;
    const double here = scene_distance(room(), point);
    const vec3 normal =
        vec3_unit((vec3){scene_distance(room(), vec3_add(point, (vec3){step, 0, 0})) - here,
                         scene_distance(room(), vec3_add(point, (vec3){0, step, 0})) - here,
                         scene_distance(room(), vec3_add(point, (vec3){0, 0, step})) - here});
    const vec3 eye = vec3_add(point, vec3_scale(normal, 0.01 - here));
    const double pose[16] = {1, 0, 0, eye.x, 0, 1, 0, eye.y, 0, 0, 1, eye.z, 0, 0, 0, 1};
    scene_trace(room(), pose, vec3_scale(normal, -1), rgb);
}

/* The described camera must show the true colours, which a mistake of two pixels would not. */
static void assert_color_is_true(const svx_frame *frame, vec3 up)
{
    const svx_color_camera *own = &frame->color_camera;
    const svx_image *color = &frame->color;
    scene_camera camera = {
        .fx = frame->fx, .fy = frame->fy, .cx = frame->cx, .cy = frame->cy, .lens = frame->lens};
    double to_scene[16] = {1, 0, 0, 0, 0, up.y, up.z, 0, 0, -up.z, up.y, 0, 0, 0, 0, 1};
    pose_multiply(vec3_length(up) == 0 ? pose_identity : to_scene, frame->pose, camera.pose);
    if (own->fx != 0) {
        scene_camera other = {
            .fx = own->fx, .fy = own->fy, .cx = own->cx, .cy = own->cy, .lens = own->lens};
        pose_multiply(camera.pose, own->pose, other.pose);
        camera = other;
    }
    const size_t pixels = (size_t)color->width * color->height;
    double wrong = 0;
    for (size_t i = 0; i < pixels; i += COLOR_STEP) {
        const size_t row = i / color->width;
        const lens_point at = {((double)(i % color->width) - camera.cx) / camera.fx,
                               ((double)row - camera.cy) / camera.fy};
        const uint8_t *pixel = (const uint8_t *)color->data + 3 * i;
        uint8_t truth[3];
        vec3 ray;
        assert_true(lens_find_ray(&camera.lens, at, &ray));
        scene_trace(room(), camera.pose, ray, truth);
        wrong += !same_color(truth, (double[]){pixel[0], pixel[1], pixel[2]});
    }
    assert_between(wrong, 0, 0.001 * (double)pixels / COLOR_STEP);
}

/* Depth is rounded to a millimetre, so half a pixel's mistake in the intrinsics shows. */
static void assert_frames_are_true(const scan *source, vec3 up)
{
    g_auto(frame_images) images = {0};
    for (size_t frame = 0; frame < source->frames->len; frame++) {
        assert_true(scan_read_images(source, frame, &images, NULL));
        const observation seen = scan_describe_frame(source, frame, &images);
        g_autoptr(GArray) points = frame_points(source, &seen);
        for (guint i = 0; i < points->len; i++) {
            const vec3 point = into_scene(up, g_array_index(points, vec3, i));
            assert_near(scene_distance(room(), point), 0, 0.0008);
        }
        assert_color_is_true(&seen.frame, up);
    }
}

static void assert_mesh_is_true(const fused_mesh *mesh, const layout_case *given)
{
    double on_surface = 0;
    double colored = 0;
    double well_colored = 0;
    for (size_t i = 0; i < mesh->count; i++) {
        const vec3 point = into_scene(given->up, vertex_position(mesh, i));
        const double *color = mesh->vertices[i].color;
        uint8_t truth[3];
        true_color(point, truth);
        on_surface += fabs(scene_distance(room(), point)) < VOXEL / 2;
        if (color[0] != color[1] || color[1] != color[2]) { /* nothing in the room is grey */
            colored++;
            well_colored += same_color(truth, color);
        }
    }
    assert_between(json_object_get_double_member(mesh->report, "area"), 10, 45);
    assert_between(on_surface / (double)mesh->count, 0.96, 1);
    if (given->lacks_color) {
        assert_near(colored, 0, 0);
    } else {
        assert_between(colored / (double)mesh->count, 0.4, 1);
        assert_between(well_colored / colored, 0.95, 1);
    }
}

static void assert_reads_and_fuses(const char *scratch, const layout_case *given)
{
    const char *written =
        generate(path_in(scratch, "scan"), given->layout, (unsigned)given->width, FRAMES);
    const char *folder = given->within ? path_in(written, given->within) : written;
    g_autoptr(scan) source = open_scan(folder, NULL);
    assert_string_equal(source->layout, given->name);
    assert_int_equal(source->frames->len, FRAMES);
    assert_skipped(source, given->skipped[0], given->skipped[1], given->skipped[2]);
    assert_assumes(source, given->assumption);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(source->up[axis], vec3_at(given->up, axis), 0);
    }
    assert_frames_are_true(source, given->up);

    g_auto(fused_mesh) mesh = fuse_mesh(scratch, folder, WORDS("--voxel", G_STRINGIFY(VOXEL)));
    assert_int_equal(count_of(mesh.report, "skipped"),
                     given->skipped[0] + given->skipped[1] + given->skipped[2]);
    assert_mesh_is_true(&mesh, given);
}

/* cmocka gives a test one state, which here is first its case and then its folder. */
static const layout_case *current;

static int choose_case(void **state)
{
    current = *state;
    return scratch_folder_setup(state);
}

static void reads_and_fuses(void **state)
{
    assert_reads_and_fuses(*state, current);
}

static void any_folder_of_images_fuses_with_flags(void **state)
{
    const char *folder = generate(path_in(*state, "scan"), "images", 160, FRAMES);
    assert_fuse_fails(WORDS(folder), FAILED, WORDS("4 frames", "--intrinsics", "--poses"));
    g_auto(fused_mesh) mesh =
        fuse_mesh(*state, folder,
                  WORDS("--voxel", G_STRINGIFY(VOXEL), "--intrinsics",
                        path_in(folder, "camera.txt"), "--poses", path_in(folder, "path.txt")));
    assert_mesh_is_true(&mesh, &(layout_case){.layout = "images"});
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[1 + G_N_ELEMENTS(cases)] = {
        SCRATCH_TEST(any_folder_of_images_fuses_with_flags)};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        tests[1 + i] = (struct CMUnitTest){cases[i].layout, reads_and_fuses, choose_case,
                                           scratch_folder_teardown, (void *)&cases[i]};
    }
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
