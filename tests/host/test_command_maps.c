/* Saved maps on the command line: continuing, removing from, merging, describing and exporting. */
#include "tests/host/command.h"
#include "tests/host/scans.h"

#include <glib/gstdio.h>

#define COARSE "--voxel=0.02"

enum { BLOCK_BYTES = 14 * 512 };

static const char *digest_in(JsonObject *report)
{
    return json_object_get_string_member(report, "digest");
}

/* Fuses some frames of the sphere into FOLDER/NAME, and returns that path. */
static const char *save_sphere(const char *folder, const char *name, const char *frames,
                               const char *option)
{
    const char *map = path_in(folder, name);
    fuse_digest(WORDS(suite_data_path("sphere"), frames, "--save", map, option));
    return map;
}

static void assert_every_route_agrees(const char *folder, const char *scan, const char *voxel)
{
    const char *whole = path_in(folder, "whole.svx");
    g_autoptr(JsonObject) plain = fuse_report(WORDS(scan, voxel, "--frames=:16", "--save", whole));

    const char *shards[4];
    for (int i = 0; i < 4; i++) {
        g_autofree char *name = g_strdup_printf("%d.svx", i);
        g_autofree char *frames = g_strdup_printf("--frames=%d:16:4", i);
        shards[i] = path_in(folder, name);
        fuse_digest(WORDS(scan, voxel, frames, "--save", shards[i]));
    }
    assert_string_equal(
        command_digest("merge", WORDS(shards[0], shards[1], shards[2], shards[3], "-o", shards[2])),
        digest_in(plain));
    assert_same_files(shards[2], whole);

    const char *map = path_in(folder, "map.svx");
    const char *half = fuse_digest(WORDS(scan, voxel, "--frames=:8", "--save", map));
    assert_string_not_equal(half, digest_in(plain));
    fuse_digest(WORDS(scan, "--frames=8:16", "--load", map, "--save", map));
    assert_same_files(map, whole);

    g_autoptr(JsonObject) less =
        fuse_report(WORDS(scan, "--frames=8:16", "--load", map, "--remove"));
    assert_string_equal(digest_in(less), half);
    assert_int_equal(count_of(less, "removed"), 8);
    assert_int_equal(count_of(less, "frames"), 0);
}

static void every_route_gives_one_digest(void **state)
{
    assert_every_route_agrees(*state, suite_data_path("sphere"), COARSE);
}

static void every_route_gives_one_digest_of_the_kitchen(void **state)
{
    assert_every_route_agrees(*state, suite_scan_path("kitchen"), "--voxel=0.04");
}

static void half_the_memory_gives_the_same_map(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("room");
    g_autoptr(JsonObject) plain = fuse_report(WORDS(scan, "--voxel=0.04"));
    const size_t half = count_of(plain, "blocks") / 2 * BLOCK_BYTES;
    g_autofree char *budget = g_strdup_printf("--budget=%zu", half);
    g_autoptr(JsonObject) paged = fuse_report(WORDS(scan, "--voxel=0.04", budget));
    assert_string_equal(digest_in(paged), digest_in(plain));
    assert_int_equal(count_of(plain, "paged_bytes"), 0);
    assert_true(count_of(paged, "paged_bytes") >= half);
    assert_int_equal(count_of(paged, "budget_bytes"), half);
}

static void sizes_have_binary_and_decimal_units(void **state)
{
    static const struct {
        const char *text;
        size_t bytes;
    } sizes[] = {{"64M", 64 << 20},  {"64MB", 64000000},      {"0.25GiB", 1 << 28},
                 {"9000k", 9216000}, {"0.0001TB", 100000000}, {"5000000B", 5000000}};
    const char *map = save_sphere(*state, "map.svx", "--frames=:1", COARSE);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(JsonObject) info = command_report("info", WORDS(map, "--budget", sizes[i].text));
        assert_int_equal(count_of(info, "budget_bytes"),
                         sizes[i].bytes / BLOCK_BYTES * BLOCK_BYTES);
    }
}

static void a_loaded_map_keeps_its_settings(void **state)
{
    const char *scan = suite_data_path("sphere");
    const char *map = path_in(*state, "map.svx");
    fuse_digest(WORDS(scan, COARSE, "--truncation=3", "--max-weight=2", "--frames=:4", "--carve",
                      "--save", map));
    g_autoptr(JsonObject) continued = fuse_report(WORDS(scan, "--frames=4:", "--load", map));
    assert_string_equal(digest_in(continued), fuse_digest(WORDS(scan, COARSE, "--truncation=3",
                                                                "--max-weight=2", "--carve")));
    assert_int_equal(count_of(continued, "max_weight"), 2);
    assert_true(json_object_get_boolean_member(continued, "carve"));
    assert_fuse_fails(WORDS(scan, "--load", map, "--voxel=0.01"), FAILED,
                      WORDS("--voxel", map, "0.02"));
    assert_fuse_fails(WORDS(scan, "--load", map, "--truncation=4"), FAILED, WORDS("--truncation"));
    assert_fuse_fails(WORDS(scan, "--load", map, "--remove"), FAILED, WORDS("exact"));

    save_sphere(*state, "map.svx", "--frames=:4", COARSE);
    fuse_digest(WORDS(scan, COARSE, "--frames=:1", "--load", map, "--save", map, "--carve",
                      "--max-weight=7"));
    g_autoptr(JsonObject) changed = command_report("info", WORDS(map));
    assert_int_equal(count_of(changed, "max_weight"), 7);
    assert_true(json_object_get_boolean_member(changed, "carve"));
}

static void poses_must_be_within_reach_of_the_loaded_origin(void **state)
{
    const char *near = copy_sphere(path_in(*state, "near"), 2);
    const char *far = copy_reposed(near, path_in(*state, "far"), move_to_survey_point);
    const char *map = path_in(*state, "map.svx");
    fuse_digest(WORDS(far, COARSE, "--frames=:1", "--save", map));
    assert_string_equal(fuse_digest(WORDS(far, "--frames=1:", "--load", map)),
                        fuse_digest(WORDS(far, COARSE)));
    assert_fuse_fails(WORDS(near, "--load", map), FAILED, WORDS("loaded map's world"));
}

static void colour_joins_a_map_without_it(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), 2);
    assert_int_equal(g_unlink(path_in(scan, "frame-0.color.png")), 0);
    const char *plain = path_in(*state, "plain.svx");
    const char *colored = path_in(*state, "colored.svx");
    const char *both = fuse_digest(WORDS(scan, COARSE));
    fuse_digest(WORDS(scan, COARSE, "--frames=:1", "--save", plain));
    fuse_digest(WORDS(scan, COARSE, "--frames=1:", "--save", colored));
    assert_string_equal(fuse_digest(WORDS(scan, "--frames=1:", "--load", plain)), both);
    const char *sum = path_in(*state, "sum.svx");
    assert_string_equal(command_digest("merge", WORDS(plain, colored, "-o", sum)), both);
    assert_string_equal(command_digest("merge", WORDS(colored, plain, "-o", sum)), both);

    /* The same frame, now with colour, leaves the map empty; and that is saved. */
    fuse_digest(WORDS(suite_data_path("sphere"), "--frames=:1", "--load", plain, "--remove",
                      "--save", plain));
    g_autoptr(JsonObject) emptied = command_report("info", WORDS(plain));
    assert_int_equal(count_of(emptied, "blocks"), 0);
    assert_command_fails("export", WORDS(plain, "--mesh", path_in(*state, "a.ply")), FAILED,
                         WORDS("no surface"));
}

static void a_refused_removal_writes_nothing(void **state)
{
    const char *scan = suite_data_path("sphere");
    const char *map = save_sphere(*state, "map.svx", "--frames=:3", COARSE);
    const char *before = command_digest("info", WORDS(map));
    assert_fuse_fails(WORDS(scan, "--frames=2:9", "--load", map, "--remove", "--save", map), FAILED,
                      WORDS(".depth.png", "can be removed only"));
    assert_string_equal(command_digest("info", WORDS(map)), before);
    assert_int_equal(count_entries(*state), 1);
    assert_fuse_fails(WORDS(scan, "--load", map, "--remove", "--carve"), MISUSED, WORDS("exact"));
    assert_fuse_fails(WORDS(scan, "--load", map, "--remove", "--max-weight=9"), MISUSED,
                      WORDS("exact"));
}

static void inexact_colour_is_mentioned_once(void **state)
{
    const char *map = save_sphere(*state, "map.svx", "--frames=:", "--voxel=0.05");
    for (int doubling = 0; doubling < 4; doubling++) {
        g_auto(program_result) merged =
            run_json("bin/slabvox", "merge", WORDS(map, map, map, map, "-o", map));
        assert_int_equal(merged.status, 0);
        assert_contains(merged.err, "is named again");
    }
    g_auto(program_result) result =
        run_fuse(NULL, WORDS(suite_data_path("sphere"), "--frames=:3", "--load", map, "--remove"));
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "Removed 3 frames");
    assert_contains(result.err, "colour is inexact");
    assert_string_equal(strchr(result.err, '\n'), "\n");
}

static void point_clouds_are_removed_but_do_not_carve(void **state)
{
    const char *scan = write_room_sweeps(path_in(*state, "scan"), NULL);
    const char *map = path_in(*state, "map.svx");
    fuse_digest(WORDS(scan, "--voxel=0.1", "--save", map));
    assert_string_equal(fuse_digest(WORDS(scan, "--frames=2:", "--load", map, "--remove")),
                        fuse_digest(WORDS(scan, "--frames=:2", "--voxel=0.1")));
    assert_fuse_fails(WORDS(scan, "--carve"), MISUSED, WORDS("--carve", "point clouds"));
}

static void merging_says_when_it_resamples(void **state)
{
    const char *coarse = save_sphere(*state, "coarse.svx", "--frames=:2", "--voxel=0.03");
    const char *fine = save_sphere(*state, "fine.svx", "--frames=2:4", COARSE);
    const char *sum = path_in(*state, "sum.svx");
    g_auto(program_result) result =
        run_json("bin/slabvox", "merge", WORDS(coarse, fine, "-o", sum));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "fine.svx was resampled, since its voxel size");
    g_autoptr(JsonObject) info = command_report("info", WORDS(sum));
    assert_near(json_object_get_double_member(info, "voxel"), 0.03, 1e-12);
    assert_false(json_object_get_boolean_member(info, "geometry_exact"));
}

static void move_along_x(double pose[16], size_t position G_GNUC_UNUSED)
{
    pose[3] += 2000;
}

static void origins_whole_blocks_apart_merge_exactly(void **state)
{
    const char *near = save_sphere(*state, "near.svx", "--frames=:2", COARSE);
    const char *scan =
        copy_reposed(copy_sphere(path_in(*state, "near"), 2), path_in(*state, "far"), move_along_x);
    const char *far = path_in(*state, "far.svx");
    g_autoptr(JsonObject) part = fuse_report(WORDS(scan, COARSE, "--save", far));
    g_autoptr(JsonObject) sum = command_report("merge", WORDS(near, far, "-o", near));
    assert_near(triple_of(part, "origin").x, 2000, 1e-9);
    assert_true(json_object_get_boolean_member(sum, "geometry_exact"));
    assert_near(triple_of(json_object_get_object_member(sum, "bounds"), "max").x, 2000, 1);
}

static void export_and_info_agree_with_fuse(void **state)
{
    const char *map = path_in(*state, "map.svx");
    const char *files[2][3] = {
        {path_in(*state, "a.glb"), path_in(*state, "a.ply"), path_in(*state, "a.csv")},
        {path_in(*state, "b.glb"), path_in(*state, "b.ply"), path_in(*state, "b.csv")}};
    const char *preview = path_in(*state, "b.png");
    g_autoptr(JsonObject) fused =
        fuse_report(WORDS(suite_data_path("room"), "--voxel=0.04", "--min-weight=2", "--save", map,
                          "--mesh", files[0][0], "--points", files[0][1], "--blocks", files[0][2]));
    g_autoptr(JsonObject) exported = command_report(
        "export", WORDS(map, "--min-weight=2", "--mesh", files[1][0], "--points", files[1][1],
                        "--blocks", files[1][2], "--preview", preview, "--preview-size=90x60"));
    for (int i = 0; i < 3; i++) {
        assert_same_files(files[0][i], files[1][i]);
    }
    assert_string_equal(digest_in(exported), digest_in(fused));
    assert_near(triple_of(exported, "up").y, 1, 1e-3);
    assert_true(g_file_test(preview, G_FILE_TEST_EXISTS));

    g_autoptr(JsonObject) info = command_report("info", WORDS(map));
    GStatBuf status;
    assert_int_equal(g_stat(map, &status), 0);
    assert_string_equal(digest_in(info), digest_in(fused));
    assert_int_equal(count_of(info, "file_bytes"), status.st_size);
    assert_int_equal(count_of(info, "format"), SVX_FILE_FORMAT);
}

/* The kitchen's world is that of a camera that looked down at it. */
static void up_is_found_in_a_tilted_kitchen(void **state)
{
    const char *map = path_in(*state, "map.svx");
    g_autoptr(JsonObject) fused = fuse_report(
        WORDS(suite_scan_path("kitchen"), "--voxel=0.04", "--frames=::8", "--save", map));
    g_autoptr(JsonObject) exported = command_report("export", WORDS(map));
    assert_between(vec3_dot(triple_of(fused, "up"), triple_of(exported, "up")), 0.99, 1.01);
}

static void a_file_that_is_no_whole_map_is_named(void **state)
{
    const char *good = save_sphere(*state, "good.svx", "--frames=:1", COARSE);
    const char *cut = copy_file(good, path_in(*state, "cut.svx"));
    const char *text = write_text(path_in(*state, "text.svx"), "no map, whatever its name says");
    const char *out = path_in(*state, "out.svx");
    cut_in_half(cut);
    for (const char *const *bad = WORDS(cut, text, path_in(*state, "absent.svx")); *bad; bad++) {
        assert_command_fails("info", WORDS(*bad), FAILED, WORDS(*bad));
        assert_command_fails("export", WORDS(*bad), FAILED, WORDS(*bad));
        assert_command_fails("merge", WORDS(good, *bad, "-o", out), FAILED, WORDS(*bad));
        assert_fuse_fails(WORDS(suite_data_path("sphere"), "--load", *bad, "--save", out), FAILED,
                          WORDS(*bad));
    }
    assert_false(g_file_test(out, G_FILE_TEST_EXISTS));
    assert_command_fails("info", WORDS(good, cut), MISUSED, WORDS("one input"));
    assert_command_fails("merge", WORDS(good), MISUSED, WORDS("-o"));
    assert_command_fails("merge", WORDS("-o", out), MISUSED, WORDS("a saved map"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_route_gives_one_digest),
        SCRATCH_TEST(every_route_gives_one_digest_of_the_kitchen),
        cmocka_unit_test(half_the_memory_gives_the_same_map),
        SCRATCH_TEST(sizes_have_binary_and_decimal_units),
        SCRATCH_TEST(a_loaded_map_keeps_its_settings),
        SCRATCH_TEST(poses_must_be_within_reach_of_the_loaded_origin),
        SCRATCH_TEST(colour_joins_a_map_without_it),
        SCRATCH_TEST(a_refused_removal_writes_nothing),
        SCRATCH_TEST(inexact_colour_is_mentioned_once),
        SCRATCH_TEST(point_clouds_are_removed_but_do_not_carve),
        SCRATCH_TEST(merging_says_when_it_resamples),
        SCRATCH_TEST(origins_whole_blocks_apart_merge_exactly),
        SCRATCH_TEST(export_and_info_agree_with_fuse),
        SCRATCH_TEST(up_is_found_in_a_tilted_kitchen),
        SCRATCH_TEST(a_file_that_is_no_whole_map_is_named),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
