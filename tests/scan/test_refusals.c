/* A scan that cannot be read is refused with the file at fault, and what would mend it. */
#include "host/scan/scan_limits.h"
#include "tests/scan/scans.h"

#include <unistd.h>

static void an_unknown_folder_is_described(void **state)
{
    assert_scan_refused(*state, NULL, WORDS("It is empty", "depth.txt and groundtruth.txt"));
    const char *file = write_text(path_in(*state, "notes.txt"), "none");
    write_text(path_in(*state, "video.mp4"), "none");
    assert_scan_refused(*state, NULL, WORDS("It holds notes.txt, video.mp4", "--intrinsics"));
    assert_scan_refused(file, NULL, WORDS("notes.txt", "name the scan's folder"));
    generate(*state, "replica", 32, 1);
    assert_scan_refused(*state, NULL, WORDS("Did you mean", path_in(*state, "office0")));
}

static void a_missing_file_is_named_with_its_flag(void **state)
{
    static const char *const cases[][3] = {
        {"3dmatch", "camera-intrinsics.txt", "--intrinsics"},
        {"redwood", "camera_primesense.json", "--intrinsics"},
        {"tum", "groundtruth.txt", "--poses"},
        {"stray", "odometry.csv", "--poses"},
        {"scannet", "intrinsic/intrinsic_depth.txt", "--intrinsics"},
        {"ply", "poses.txt", "--poses"},
        {"kitti", "poses/00.txt", "--poses"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = generate(path_in(*state, cases[i][0]), cases[i][0], 32, 2);
        remove_file(folder, cases[i][1]);
        assert_scan_refused(folder, NULL, WORDS(cases[i][1], cases[i][2]));
    }
}

static void a_damaged_file_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"redwood", "color/00001.jpg"},
        {"scannet", "depth/5.png"},
        {"3dscanner", "conf_00001.png"},
        {"3dscanner", "frame_00001.json"},
        {"nerfstudio", "transforms.json"},
        {"ply", "scan_8.ply"},
        {"ply", "scan_9.ply"},
        {"kitti", "sequences/00/velodyne/000001.bin"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = generate(path_in(*state, cases[i][0]), cases[i][0], 12, 2);
        const char *path = path_in(folder, cases[i][1]);
        cut_in_half(path);
        cut_in_half(path);
        cut_in_half(path);
        assert_scan_refused(folder, NULL, WORDS(path));
    }
}

static void a_choice_is_left_to_the_user(void **state)
{
    const char *redwood = generate(path_in(*state, "redwood"), "redwood", 32, 1);
    move_file(redwood, "trajectory.log", "a.log");
    move_file(redwood, "odometry.log", "b.log");
    assert_scan_refused(redwood, NULL, WORDS("a.log or b.log?", "--poses"));
    const char *kitti = generate(path_in(*state, "kitti"), "kitti", 32, 1);
    write_text(path_in(kitti, "sequences/01/calib.txt"), "Tr:");
    assert_scan_refused(kitti, NULL, WORDS("2 sequences", "sequences/00"));
}

static void bad_overrides_are_refused(void **state)
{
    static const char *const cases[][2] = {{"525,525,320", "the four numbers"},
                                           {"525,525,319,5,239,5", "the four numbers"},
                                           {"525,nan,1,1", "the four numbers"},
                                           {"0,525,1,1", "the focal length is zero"},
                                           {"absent.txt", "absent.txt: No such file"}};
    const char *folder = generate(path_in(*state, "images"), "3dmatch", 32, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_scan_refused(folder, &(scan_overrides){.intrinsics = cases[i][0]},
                            WORDS("--intrinsics", cases[i][1]));
    }
    assert_scan_refused(generate(path_in(*state, "clouds"), "ply", 32, 1),
                        &(scan_overrides){.depth_scale = 1000},
                        WORDS("--depth-scale", "point clouds"));
}

static void faults_in_json_are_named(void **state)
{
    static const char *const cases[][3] = {
        {"\"frames\"", "\"views\"", "expected a list 'frames'"},
        {"\"depth_file_path\"", "\"other\"", "no entry has a 'depth_file_path'"},
        {"\"OPENCV\"", "\"EQUIRECTANGULAR\"", "'EQUIRECTANGULAR'"},
        {"\"k2\"", "\"k4\"", "'k4' needs"},
        {"\"cy\"", "\"other\"", "'cy' is missing"},
        {"\"fl_x\"", "\"other\"", "no intrinsics. Give --intrinsics"},
        {"\"w\": 64", "\"w\": \"64\"", "'w' is not a number"},
        {"\"w\": 64", "\"w\": -64", "is no image's size"},
        {"\"w\": 64,", "\"w\": 64", "transforms.json:3:"},
        {"0, 0, 0, 1]", "0, 0, 1]", "frame_00001.jpg: 'transform_matrix' must hold 16"},
        {"\"w\"", "/* \" */ \"w\"", "transforms.json:3: JSON has neither comments"},
        {"(?s).+", "[]", "expected a JSON object"},
    };
    const char *path = path_in(generate(*state, "nerfstudio", 32, 1), "transforms.json");
    g_autofree char *clean = read_text(path);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        replace_in_file(write_text(path, clean), cases[i][0], cases[i][1]);
        assert_scan_refused(*state, NULL, WORDS(cases[i][2]));
    }
}

static void write_repeated(const char *path, char character, size_t count)
{
    g_autofree char *repeated = g_strnfill(count, character);
    g_autofree char *text = g_strconcat("{\"frames\": [", repeated, NULL);
    write_text(path, text);
}

static void input_past_the_limits_is_refused(void **state)
{
    const char *json = path_in(*state, "json/transforms.json");
    write_repeated(json, '[', 1000000);
    assert_scan_refused(path_in(*state, "json"), NULL, WORDS(json, "nested too deeply"));
    write_repeated(json, ',', MAX_JSON_VALUES + 1);
    assert_scan_refused(path_in(*state, "json"), NULL, WORDS(json, "too many values"));
    assert_int_equal(truncate(json, MAX_JSON_BYTES + 1), 0);
    assert_scan_refused(path_in(*state, "json"), NULL, WORDS(json, "too large"));

    const char *list = path_in(*state, "tum/depth.txt");
    write_repeated(list, '\n', MAX_TABLE_LINES + 1);
    assert_scan_refused(path_in(*state, "tum"), NULL, WORDS(list, "too many lines"));
    assert_int_equal(truncate(list, MAX_TABLE_BYTES + 1), 0);
    assert_scan_refused(path_in(*state, "tum"), NULL, WORDS(list, "too large"));
}

/* The files are sparse, so they take no room. */
static void too_many_points_cost_no_memory(void **state)
{
    const char *header = "ply\nformat binary_little_endian 1.0\nelement vertex 67108865\n"
                         "property float x\nproperty float y\nproperty float z\nend_header\n";
    for (const char *const *name = WORDS("0.bin", "0.ply"); *name; name++) {
        const char *path = write_text(path_in(*state, *name), header);
        assert_int_equal(truncate(path, (SVX_MAX_CLOUD_POINTS + 1L) * 16), 0);
        point_cloud cloud = {0};
        g_autoptr(GError) error = NULL;
        assert_false(cloud_read(path, &cloud, &error));
        assert_contains(error->message, "67108865 points are too many");
        assert_int_equal(cloud.capacity, 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_unknown_folder_is_described),
        SCRATCH_TEST(a_missing_file_is_named_with_its_flag),
        SCRATCH_TEST(a_damaged_file_is_named),
        SCRATCH_TEST(a_choice_is_left_to_the_user),
        SCRATCH_TEST(bad_overrides_are_refused),
        SCRATCH_TEST(faults_in_json_are_named),
        SCRATCH_TEST(input_past_the_limits_is_refused),
        SCRATCH_TEST(too_many_points_cost_no_memory),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
