/* The forms of a trajectory, and which of its poses each frame gets. */
#include "tests/scan/scans.h"

#define ONE_POINT                                                                                  \
    "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"                \
    "property float z\nend_header\n1 2 3\n"

/* A row of a matrix that only moves along x. */
#define AT(x) "1 0 0 " #x " 0 1 0 0 0 0 1 0\n"

static const char *folder_of(const char *scratch, const char *const *stems)
{
    static unsigned made;
    g_autofree char *name = g_strdup_printf("scan%u", made++);
    for (; *stems; stems++) {
        g_autofree char *file = g_strconcat(name, "/", *stems, ".ply", NULL);
        write_text(path_in(scratch, file), ONE_POINT);
    }
    return path_in(scratch, name);
}

static scan *open_with(const char *scratch, const char *const *stems, const char *poses)
{
    return open_scan(folder_of(scratch, stems),
                     &(scan_overrides){.poses = write_text(path_in(scratch, "path.txt"), poses)});
}

/* `expected` has each frame's x, such as "1 2.5". */
static void assert_positions(const scan *source, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < source->frames->len; i++) {
        g_string_append_printf(found, "%s%g", i ? " " : "", scan_frame_at(source, i)->pose[3]);
    }
    assert_string_equal(found->str, expected);
}

static const double quarter_turn[16] = {0, -1, 0, 1.5, 1, 0, 0, 2, 0, 0, 1, -3, 0, 0, 0, 1};

static void every_form_gives_the_same_poses(void **state)
{
    static const char *const texts[] = {
        "0 0 0 0 0 0 1\n1.5 2 -3 0 0 0.7071 0.7071\n",
        "1 1.5 2 -3 0 0 -0.7071 -0.7071\n0 0 0 0 0 0 0 1\n",
        "17.25 0 0 0 0 0 0 1\n17.5 1.5 2 -3 0 0 0.7071 0.7071\n",
        "# time qw qx qy qz tx ty tz\n0 1 0 0 0 0 0 0\n1 0.7071 0 0 0.7071 1.5 2 -3\n",
        "t;qw;qx;qy;qz;x;y;z\ns;;;;;m;m;m\n0;1;0;0;0;0;0;0\n1;0,7071;0;0;0,7071;1,5;2;-3\n",
        "t,q_w,q_x,q_y,q_z,x,y,z\n0,1,0,0,0,0,0,0\n1,0.7071,0,0,0.7071,1.5,2,-3\n",
        "Frame,QW,QX,QY,QZ,X,Y,Z,note\n1,0.7071,0,0,0.7071,1.5,2,-3,b\n0,1,0,0,0,0,0,0,\n",
        "1 0 0 0 0 1 0 0 0 0 1 0\n0 -1 0 1.5 1 0 0 2 0 0 1 -3\n",
        "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1\n0 -1 0 1.5 1 0 0 2 0 0 1 -3 0 0 0 1\n",
        "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n\n0 -1 0 1.5\n1 0 0 2\n0 0 1 -3\n0 0 0 1\n",
        "0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n1 1 2\n0 -1 0 1.5\n1 0 0 2\n0 0 1 -3\n0 0 0 1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(scan) source = open_with(*state, WORDS("0", "1"), texts[i]);
        assert_same_pose(scan_frame_at(source, 0)->pose, pose_identity);
        assert_same_pose(scan_frame_at(source, 1)->pose, quarter_turn);
    }
}

static void a_folder_of_pose_files_pairs_by_number(void **state)
{
    write_text(path_in(*state, "poses/frame-09.pose.txt"), AT(9));
    write_text(path_in(*state, "poses/10.TXT"), AT(10));
    write_text(path_in(*state, "poses/12.txt"), "-1.#INF -1.#IND nan inf 0 0 0 0 0 0 0 0");
    write_text(path_in(*state, "poses/intrinsics.txt"), "1 1 0 0");
    g_autoptr(scan) source = open_scan(folder_of(*state, WORDS("9", "10", "11", "12")),
                                       &(scan_overrides){.poses = path_in(*state, "poses")});
    assert_positions(source, "9 10");
    assert_skipped(source, 0, 1, 1);
}

static void unstamped_poses_pair_in_order_or_by_number(void **state)
{
    const char *poses = AT(0) AT(1) AT(2) AT(3);
    g_autoptr(scan) as_many = open_with(*state, WORDS("a9", "a10", "b1", "c1"), poses);
    assert_positions(as_many, "0 1 2 3");
    assert_true(g_str_has_suffix(scan_frame_at(as_many, 1)->depth_path, "a10.ply"));
    assert_true(g_str_has_suffix(scan_frame_at(as_many, 1)->pose_path, "path.txt:2"));
    g_autoptr(scan) some = open_with(*state, WORDS("1", "3"), poses);
    assert_positions(some, "1 3");
    assert_skipped(some, 2, 0, 0);
    g_autoptr(scan) from_one = open_with(*state, WORDS("1", "4"), poses);
    assert_positions(from_one, "0 3");
    assert_assumes(from_one, "frame 1 and onwards");
    g_autoptr(scan) longer = open_with(*state, WORDS("0", "2", "7"), poses);
    assert_positions(longer, "0 2");
    assert_skipped(longer, 2, 0, 1);
}

static void as_many_poses_may_be_numbered_from_one(void **state)
{
    const char *poses = "1 1 0 0 0 0 0 1\n2 2 0 0 0 0 0 1\n3 3 0 0 0 0 0 1\n";
    g_autoptr(scan) as_many = open_with(*state, WORDS("0", "1", "2"), poses);
    assert_positions(as_many, "1 2 3");
    g_autoptr(scan) one_more = open_with(*state, WORDS("0", "1", "2", "3"), poses);
    assert_positions(one_more, "1 2 3");
    assert_skipped(one_more, 0, 0, 1);
}

static void poses_are_interpolated_but_not_across_gaps(void **state)
{
    g_autoptr(scan) source =
        open_with(*state, WORDS("9.90", "9.99", "10.025", "10.50", "11.05", "11.21", "11.30"),
                  "10.1 4 0 0 0 0 -0.7071 -0.7071\n10.0 0 0 0 0 0 0 1\n"
                  "11.0 0 0 0 0 0 0 0\n11.1 8 0 0 0 0 0 1\n11.2 9 0 0 0 0 0 1\n");
    assert_positions(source, "0 1 9");
    assert_skipped(source, 0, 1, 3);
    assert_near(scan_frame_at(source, 1)->pose[4], sin(G_PI / 8), 1e-6);
}

/* Interpolating the stored translations would cut the corner by kilometres. */
static void inverted_poses_are_interpolated_as_the_sensor_moves(void **state)
{
    const char *poses =
        write_text(path_in(*state, "path.txt"),
                   "10.0 -500000 0 0 0 0 0 1\n10.1 0 500002 0 0 0 -0.7071 0.7071\n");
    g_autoptr(scan) source =
        open_scan(folder_of(*state, WORDS("10.05")),
                  &(scan_overrides){.poses = poses, .convention.inverted = true});
    assert_near(source->first_position[0], 500001, 1e-4);
    assert_near(source->first_position[1], 0, 1e-4);
}

static void one_transform_joins_the_two_scans_that_it_names(void **state)
{
    const char *folder = folder_of(*state, WORDS("source", "target", "mesh"));
    const char *poses = write_text(path_in(*state, "T_target_source.txt"), AT(5));
    g_autoptr(scan) forward = open_scan(folder, &(scan_overrides){.poses = poses});
    assert_positions(forward, "5 0");
    assert_skipped(forward, 0, 0, 1);
    poses = write_text(path_in(*state, "T_source_target.txt"), AT(5));
    g_autoptr(scan) backward = open_scan(folder, &(scan_overrides){.poses = poses});
    assert_positions(backward, "0 5");
}

static void a_bad_trajectory_is_refused_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"1 2 3 4 5\n", "path.txt:1: 5 columns"},
        {AT(0) "\n1 0 0\n", "path.txt:3: expected 12 columns, found 3"},
        {AT(0) AT(nan), "path.txt:2: part of the pose is NaN"},
        {AT(0) AT(1m), "path.txt:2: '1m'"},
        {"5 0 0 0 1 1.5 2 3\n", "path.txt:1: the quaternion has length"},
        {"5,0,0,0,0,0,0,1\n#DIV/0!,0,0,0,0,0,0,1\n", "path.txt:2: '#DIV/0!'"},
        {"# t[s] tx ty tz qw qx qy qz (world)\n5 0 0 0 1 0 0 0\n",
         "path.txt:2: the heading puts qw"},
        {"#N/A,0,0,0,0,0,0,1\n", "path.txt:1: '#N/A'"},
        {"nan 0 0 0 0 0 0 1\n", "path.txt:1: 'nan'"},
        {"t,x,y,z,qx,qy,qz,qw\n5,0,5,0,0,0,0,0,1\n", "path.txt:2: expected 8 columns, found 9"},
        {"t,x,y,z,qx,qy,qz,qw\n5,0,,0,0,0,0,1\n", "path.txt:2: a number is missing in column 3"},
        {"0 0 1\n1 0 0 0\n0 1 0 0\n", "path.txt:1: the file ends within this matrix"},
        {"0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n1 1 2\n", "path.txt:5: expected 4 columns, found 3"},
        {"5 0 0 0 0 0 0 1\n5 1 0 0 0 0 0 1\n", "path.txt:2: a second pose for frame 5"},
        {AT(0) AT(1) AT(2), "its 3 poses match the 2 frames"},
        {"0.5 0 0 0 0 0 0 1\n", "its 1 poses match the 2 frames"},
        {"5 0 0 0 0 0 0 0\n6 0 0 0 0 0 0 0\n", "2 with tracking lost"},
    };
    const char *folder = folder_of(*state, WORDS("5", "6"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *poses = write_text(path_in(*state, "path.txt"), cases[i][0]);
        assert_scan_refused(folder, &(scan_overrides){.poses = poses}, WORDS(cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_form_gives_the_same_poses),
        SCRATCH_TEST(a_folder_of_pose_files_pairs_by_number),
        SCRATCH_TEST(unstamped_poses_pair_in_order_or_by_number),
        SCRATCH_TEST(as_many_poses_may_be_numbered_from_one),
        SCRATCH_TEST(poses_are_interpolated_but_not_across_gaps),
        SCRATCH_TEST(inverted_poses_are_interpolated_as_the_sensor_moves),
        SCRATCH_TEST(one_transform_joins_the_two_scans_that_it_names),
        SCRATCH_TEST(a_bad_trajectory_is_refused_with_its_line),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
