/* Sound maps, saved and loaded, and the places where they can and cannot be put. */
#include "tests/plugin/views.h"
#include "tests/plugin/voxels.h"
#include "tests/store/saving.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOM .voxel_size = 0.05

static GPtrArray *room_views(void)
{
    return views_of_tour("room", 64, 48, 8);
}

static svx_map *new_wall_map(void)
{
    svx_map *map = NEW_MAP(.threads = 1);
    submit_wall(map, tiny_camera(), WALL_DEPTH);
    return map;
}

/* ---- What a file holds ---- */

static void fusing_goes_on_after_loading_on_any_device(void **state)
{
    g_autoptr(GPtrArray) views = room_views();
    AUTO_MAP whole = NEW_MAP(ROOM, PLAINEST);
    submit_all(whole, views);
    const svx_device devices[] = {tested_device(), SVX_DEVICE_CPU};
    for (int saver = 0; saver <= suite_uses_cuda(); saver++) {
        AUTO_MAP half = NEW_MAP(ROOM, .device = devices[saver]);
        for (guint i = 0; i < views->len / 2; i++) {
            submit(half, frame_of(views->pdata[i]));
        }
        const char *path = save_map(half, path_in(*state, "half.svx"));
        AUTO_MAP loaded = LOAD(path, .device = devices[1 - saver]);
        for (guint i = views->len / 2; i < views->len; i++) {
            submit(loaded, frame_of(views->pdata[i]));
        }
        assert_maps_equal(loaded, whole);
        assert_int_equal(info_of(loaded).frames_fused, views->len / 2);
    }
}

static void equal_maps_give_equal_bytes(void **state)
{
    const char *path = path_in(*state, "room.svx");
    g_autoptr(GPtrArray) views = room_views();
    AUTO_MAP plain = NEW_MAP(ROOM, PLAINEST);
    submit_all(plain, views);
    g_autoptr(GByteArray) expected = read_file(save_map(plain, path));
    const uint64_t blocks = info_of(plain).blocks;
    assert_true(blocks > PARCEL_BLOCKS);

    svx_map *others[] = {NEW_MAP(ROOM, .threads = 3, .initial_blocks = 4 * blocks),
                         NEW_MAP(ROOM, .budget_bytes = blocks * 2 / 3 * BLOCK_BYTES)};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        AUTO_MAP map = others[i];
        for (guint left = views->len; left > 0; left--) {
            submit(map, frame_of(views->pdata[left - 1]));
        }
        assert_file_equals(save_map(map, path), expected);
        assert_int_equal(info_of(map).paged_bytes > 0, i == 1);
    }
}

static void every_setting_survives(void **state)
{
    for (uint32_t flags = 0; flags <= (SVX_MAP_NO_COLOR | SVX_MAP_CARVE); flags++) {
        AUTO_MAP map = NEW_MAP(.flags = flags | SVX_MAP_NO_PAGING, .voxel_size = 0.03,
                               .truncation = 2.5, .max_weight = 9 * flags, .origin = {1, -2, 0.3});
        submit_wall(map, tiny_camera(), WALL_DEPTH);
        AUTO_MAP loaded = LOAD(save_map(map, path_in(*state, "map.svx")), .threads = 1);
        const svx_map_info info = info_of(loaded);
        assert_int_equal(info.flags, flags);
        assert_int_equal(info.max_weight, 9 * flags);
        assert_near(info.voxel_size, 0.03, 0);
        assert_near(info.truncation, 2.5, 0);
        assert_memory_equal(info.origin, ((double[]){1, -2, 0.3}), sizeof info.origin);
        assert_maps_equal(loaded, map);
    }
}

static void each_kind_of_exactness_survives(void **state)
{
    const char *path = path_in(*state, "map.svx");
    for (uint32_t inexact = 0; inexact < 4; inexact++) {
        file_settings settings = sound_settings(0);
        settings.flags |= inexact * FILE_INEXACT_GEOMETRY;
        g_autoptr(GByteArray) file = craft_file(settings, NULL, 0);
        AUTO_MAP map = LOAD(write_file(path, file), .threads = 1);
        assert_int_equal(info_of(map).geometry_exact, !(settings.flags & FILE_INEXACT_GEOMETRY));
        assert_int_equal(info_of(map).color_exact, !(settings.flags & FILE_INEXACT_COLOR));
        assert_file_equals(save_map(map, path_in(*state, "again.svx")), file);
    }
}

/* A map with one thread moves 512 blocks at a time. */
static void any_number_of_blocks_is_saved_as_documented(void **state)
{
    const size_t counts[] = {0, 1, 256, 257, 512, 3100};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autoptr(GByteArray) file = sound_file(counts[i]);
        const char *path = write_file(path_in(*state, "map.svx"), file);
        AUTO_MAP map = LOAD(path, .threads = i % 2 ? 3 : 1);
        assert_int_equal(info_of(map).blocks, counts[i]);
        assert_file_equals(save_map(map, path_in(*state, "again.svx")), file);
    }
}

/* The file and these figures must never change. */
static void format_1_opens(void **state G_GNUC_UNUSED)
{
    AUTO_MAP map = LOAD(suite_data_path("formats/1.svx"), .threads = 1);
    const svx_map_info info = info_of(map);
    assert_int_equal(info.flags, 0);
    assert_int_equal(info.max_weight, 100);
    assert_near(info.voxel_size, 0.0625, 0);
    assert_near(info.truncation, 2, 0);
    assert_memory_equal(info.origin, ((double[]){500000, 5000000, -100.5}), sizeof info.origin);
    assert_true(info.geometry_exact && info.color_exact);
    assert_int_equal(info.blocks, 8);
    assert_int_equal(digest_of(map), 0x6EAA287912191AFE);

    g_autoptr(snapshot) copy = snapshot_of(map);
    const voxel outside = snapshot_find(copy, (coord){-2, -4, 0});
    const voxel inside = snapshot_find(copy, (coord){-3, 1, -1});
    assert_near(outside.distance, 0.0443491, 1e-6);
    assert_int_equal(outside.weight, 2);
    assert_memory_equal(outside.rgb, ((uint8_t[]){206, 62, 54}), 3);
    assert_near(inside.distance, -0.0989029, 1e-6);
    assert_int_equal(inside.weight, 2);
    assert_memory_equal(inside.rgb, ((uint8_t[]){206, 62, 54}), 3);
    assert_int_equal(snapshot_find(copy, (coord){0, -1, 4}).weight, 0);
}

/* ---- The host's descriptor ---- */

static void limits_hold_for_a_loaded_map(void **state)
{
    enum { BLOCKS = 600 };
    g_autoptr(GByteArray) file = sound_file(BLOCKS);
    const char *path = write_file(path_in(*state, "map.svx"), file);
    AUTO_MAP full = LOAD(path, .max_blocks = BLOCKS);
    AUTO_MAP paged = LOAD(path, .budget_bytes = 100 * BLOCK_BYTES);
    assert_true(info_of(paged).paged_bytes >= (BLOCKS - 100) * BLOCK_BYTES);
    assert_maps_equal(paged, full);
    assert_fails(TRY_LOAD(path, .max_blocks = BLOCKS - 1), SVX_ERROR_MEMORY,
                 "600 blocks.*max_blocks.*599");
    assert_fails(TRY_LOAD(path, .flags = SVX_MAP_NO_PAGING, .budget_bytes = 100 * BLOCK_BYTES),
                 SVX_ERROR_MEMORY, "600 blocks.*budget.*100");
}

static void settings_of_the_host_must_agree(void **state)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02, .origin = {0, 7, 0});
    const char *path = save_map(map, path_in(*state, "map.svx"));
    assert_ok(TRY_LOAD(path, .voxel_size = 0.02, .truncation = 4, .max_weight = UINT16_MAX,
                       .origin = {0, 7, 0}));
    assert_refused(TRY_LOAD(path, .voxel_size = 0.01), "voxel_size is 0.01.*0.02");
    assert_refused(TRY_LOAD(path, .voxel_size = NAN), "voxel_size");
    assert_refused(TRY_LOAD(path, .truncation = 3), "truncation");
    assert_refused(TRY_LOAD(path, .max_weight = 5), "max_weight");
    assert_refused(TRY_LOAD(path, .origin = {0, 7, 1}), "origin");
    assert_refused(TRY_LOAD(path, .flags = SVX_MAP_NO_COLOR), "SVX_MAP_NO_COLOR");
    assert_refused(TRY_LOAD(path, .flags = SVX_MAP_CARVE), "SVX_MAP_CARVE");
    assert_refused(TRY_LOAD(path, .flags = 64), "flags");
    assert_refused(store_api->load(path, NULL, NULL, &last_error), "map");
    assert_refused(store_api->save(NULL, path, &last_error), "map");
}

/* ---- Paths ---- */

static void assert_path_fails(svx_map *map, const char *path, svx_status status, const char *cause)
{
    assert_fails(store_api->save(map, path, &last_error), status, cause);
    assert_fails(TRY_LOAD(path, .threads = 1), status, cause);
}

static void only_regular_files_are_used(void **state)
{
    AUTO_MAP map = new_wall_map();
    const char *fifo = path_in(*state, "fifo");
    const char *loop = path_in(*state, "loop");
    assert_int_equal(mkfifo(fifo, S_IRWXU), 0);
    assert_int_equal(symlink("loop", loop), 0);
    g_autofree char *long_name = g_strnfill(5000, 'a');
    assert_path_fails(map, NULL, SVX_ERROR_ARGUMENT, "path");
    assert_path_fails(map, "", SVX_ERROR_ARGUMENT, "path is empty");
    assert_path_fails(map, *state, SVX_ERROR_FILE, "is a folder");
    assert_path_fails(map, fifo, SVX_ERROR_FILE, "fifo: it is not a regular file");
    assert_path_fails(map, loop, SVX_ERROR_FILE, "loop: too many levels");
    assert_path_fails(map, path_in(*state, "no/map.svx"), SVX_ERROR_FILE, "map.svx: no such");
    assert_path_fails(map, path_in(*state, long_name), SVX_ERROR_FILE, "too long");
    assert_int_equal(count_entries(*state), 2);
}

static void saving_keeps_links_and_permissions(void **state)
{
    AUTO_MAP map = new_wall_map();
    const char *link = path_in(*state, "link.svx");
    const char *target = path_in(*state, "target.svx");
    assert_int_equal(symlink("target.svx", link), 0);
    g_autoptr(GByteArray) saved = read_file(save_map(map, link));
    assert_file_equals(target, saved);

    assert_int_equal(chmod(write_text(target, "earlier"), 0604), 0);
    save_map(map, link);
    assert_file_equals(target, saved);
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    struct stat status;
    assert_int_equal(stat(target, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0604);
    assert_int_equal(count_entries(*state), 2);
}

static void a_read_only_file_is_not_replaced(void **state)
{
    enum { NOBODY = 65534 };
    AUTO_MAP map = new_wall_map();
    const char *path = write_text(path_in(*state, "map.svx"), "earlier");
    assert_int_equal(chmod(*state, 0755) | chmod(path, 0444), 0);
    const uid_t user = getuid();
    if (user == 0 && setresuid(NOBODY, 0, 0) != 0) { /* root may write anything */
        skip();
    }
    const svx_status status = store_api->save(map, path, &last_error);
    assert_int_equal(setresuid(user, user, user), 0);
    assert_fails(status, SVX_ERROR_FILE, "permission denied");
    assert_file_holds(path, "earlier");
}

static svx_status save_within(svx_map *map, const char *path, rlim_t bytes)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    const svx_status status = store_api->save(map, path, &last_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return status;
}

static void a_limit_on_file_size_does_not_kill_the_host(void **state)
{
    AUTO_MAP map = new_wall_map();
    const char *path = path_in(*state, "map.svx");
    g_autoptr(GByteArray) saved = read_file(save_map(map, path));
    write_text(path, "earlier");
    assert_fails(save_within(map, path, saved->len - 1), SVX_ERROR_FILE, "ulimit -f");
    assert_file_holds(path, "earlier");
    assert_int_equal(count_entries(*state), 1);
    assert_ok(save_within(map, path, saved->len));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(fusing_goes_on_after_loading_on_any_device),
        SCRATCH_TEST(equal_maps_give_equal_bytes),
        SCRATCH_TEST(every_setting_survives),
        SCRATCH_TEST(each_kind_of_exactness_survives),
        SCRATCH_TEST(any_number_of_blocks_is_saved_as_documented),
        cmocka_unit_test(format_1_opens),
        SCRATCH_TEST(limits_hold_for_a_loaded_map),
        SCRATCH_TEST(settings_of_the_host_must_agree),
        SCRATCH_TEST(only_regular_files_are_used),
        SCRATCH_TEST(saving_keeps_links_and_permissions),
        SCRATCH_TEST(a_read_only_file_is_not_replaced),
        SCRATCH_TEST(a_limit_on_file_size_does_not_kill_the_host),
    };
    return RIG_RUN(argc, argv, tests);
}
