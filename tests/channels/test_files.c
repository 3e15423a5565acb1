/* Channels in map files. */
#include "tests/channels/paint.h"
#include "tests/store/saving.h"

static void a_loaded_map_goes_on_as_if_nothing_had_happened(void **state)
{
    g_autoptr(GPtrArray) views = speckled_views(4);
    AUTO_MAP whole = PAINTED_MAP();
    AUTO_MAP plainest = PAINTED_MAP(PLAINEST);
    paint_views(whole, views, 0, 2);
    paint_views(plainest, views, 0, 2);
    const char *path = save_map(whole, path_in(*state, "map.svx"));
    assert_same_files(path, save_map(plainest, path_in(*state, "plainest.svx")));

    AUTO_MAP map = LOAD(path, .threads = 1, .budget_bytes = 120 * PAINTED_BLOCK_BYTES);
    const svx_map_info infos[] = {info_of(map), info_of(whole)};
    assert_memory_equal(infos[0].channels, infos[1].channels, sizeof infos->channels);
    assert_int_equal(exact_channels(map), exact_channels(whole));
    paint_views(map, views, 1, 2);
    paint_views(whole, views, 1, 2);
    assert_int_equal(digest_of(map), digest_of(whole));
}

static void channels_named_for_loading_must_be_the_files(void **state)
{
    AUTO_MAP map = CHANNEL_MAP(&paints[RED], 1);
    const char *path = save_map(map, path_in(*state, "map.svx"));
    assert_ok(TRY_LOAD(path, .channel_count = 1, .channels = {paints[RED]}));
    assert_refused(TRY_LOAD(path, .channel_count = 1, .channels = {{"red", .max = 1}}), "differs");
    assert_refused(TRY_LOAD(path, .channel_count = 2, .channels = {paints[RED], paints[TINT]}),
                   "the file's is 1");
}

static void features_come_back_to_within_their_precision(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    const uint32_t sizes[] = {64, SVX_MAX_CHANNEL_SIZE - 1, SVX_MAX_CHANNEL_SIZE};
    for (size_t trial = 0; trial < G_N_ELEMENTS(sizes); trial++) {
        AUTO_MAP map = MAP_OF_CHANNEL(0, "feature", .size = sizes[trial], .min = -3, .max = 5);
        float feature[SVX_MAX_CHANNEL_SIZE];
        double means[SVX_MAX_CHANNEL_SIZE] = {0};
        for (int frame = 0; frame < 2; frame++) {
            for (uint32_t i = 0; i < sizes[trial]; i++) {
                feature[i] = (float)g_rand_double_range(random, -3, 5);
                means[i] += feature[i] / 2.0;
            }
            send_patch(api->integrate, map, SVX_FORMAT_F32, feature);
        }
        AUTO_MAP loaded = LOAD(save_map(map, path_in(*state, "map.svx")), .threads = 2);
        read_patch(loaded, SVX_FORMAT_F32, feature);
        for (uint32_t i = 0; i < sizes[trial]; i++) {
            assert_near(feature[i], means[i], 0.55 * 8 / 65534);
        }
    }
}

static void large_blocks_are_saved_one_to_a_record(void **state)
{
    const svx_channel wide = {"wide", .size = SVX_MAX_CHANNEL_SIZE, .max = 1};
    AUTO_MAP map = CHANNEL_MAP(&wide, 1, .threads = 16);
    submit_wall(map, zoomed_camera(40, 30, 60), WALL_DEPTH);
    g_autoptr(GByteArray) file = read_file(save_map(map, path_in(*state, "map.svx")));
    uint64_t records = 0;
    for (uint32_t at = FORMAT_OFFSET + 4, length = 0; at < file->len; at += 4 + length, records++) {
        memcpy(&length, file->data + at, sizeof length);
    }
    assert_true(records > 32); /* more than are in memory at a time */
    assert_int_equal(records, 2 + info_of(map).blocks);
    AUTO_MAP loaded = LOAD(path_in(*state, "map.svx"), .threads = 1);
    assert_int_equal(digest_of(loaded), digest_of(map));
}

/* ---- Files written as docs/files.md says, with one block ---- */

typedef struct content {
    uint32_t format, count, inexact;
    svx_channel channels[SVX_MAX_CHANNELS];
    struct {
        uint32_t ballots[SVX_BLOCK_VOXELS][4];
        int32_t counts[SVX_BLOCK_VOXELS], sums[SVX_BLOCK_VOXELS][2];
    } words;
} content;

#define VOTES(label, votes) ((uint32_t)(votes) << 16 | (65535 - (label)))

static const content sound = {
    .format = 2,
    .count = 2,
    .inexact = 2,
    .channels = {{"label", SVX_CHANNEL_LABEL, 1, 0, 0}, {"pair", SVX_CHANNEL_VECTOR, 2, 0, 10}},
    .words = {.ballots = {[511] = {VOTES(4, 2), VOTES(6, 1)}},
              .counts = {[511] = 3},
              .sums = {[511] = {3 * 32767, 0}}}};

static const char *write_content(const char *folder, const content *given)
{
    g_autofree file_block *block = sound_blocks(1);
    file_settings settings = sound_settings(1);
    settings.flags |= FILE_CHANNELS;
    settings.max_weight = 5;
    g_autoptr(GByteArray) file = craft_file(settings, NULL, 0);
    file->data[FORMAT_OFFSET] = (guint8)given->format;
    g_autoptr(GByteArray) list = g_byte_array_new();
    g_byte_array_append(list, (const guint8 *)(uint32_t[]){given->count, given->inexact}, 8);
    g_byte_array_append(list, (const guint8 *)given->channels, sizeof given->channels);
    craft_record(file, list->data, list->len, true);
    g_autoptr(GByteArray) parcel = craft_parcel(FILE_COLOR, block, 1);
    g_byte_array_set_size(parcel, parcel->len - (guint)sizeof block->key);
    g_byte_array_append(parcel, (const guint8 *)&given->words, sizeof given->words);
    g_byte_array_append(parcel, (const guint8 *)block->key, sizeof block->key);
    craft_record(file, parcel->data, parcel->len, true);
    return write_file(path_in(folder, "map.svx"), file);
}

static void the_format_is_as_documented(void **state)
{
    const char *path = write_content(*state, &sound);
    AUTO_MAP map = LOAD(path, .threads = 1);
    assert_int_equal(exact_channels(map), 1);
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    g_autoptr(readout) read = readout_of_voxels(map, list->keys);
    assert_int_equal(((uint16_t *)read->arrays[0].data)[511], 4);
    assert_near(((float *)read->arrays[1].data)[2 * 511], 10, 1e-5);
    assert_near(((float *)read->arrays[1].data)[2 * 511 + 1], 5, 1e-5);
    assert_same_files(path, save_map(map, path_in(*state, "again.svx")));
}

static void assert_damaged_content(const char *folder, const content *given, const char *cause)
{
    g_autofree char *pattern = g_strconcat("map.svx is damaged.*", cause, NULL);
    assert_fails(TRY_LOAD(write_content(folder, given), .threads = 1), SVX_ERROR_FORMAT, pattern);
}

#define assert_damaged_by(change, cause)                                                           \
    (changed = sound, changed.change, assert_damaged_content(*state, &changed, cause))

static void the_list_of_channels_is_checked(void **state)
{
    content changed;
    assert_damaged_by(format = 1, "settings");
    assert_damaged_by(count = 0, "list of channels");
    assert_damaged_by(count = 1, "list of channels");
    assert_damaged_by(count = 3, "name of channel 2");
    assert_damaged_by(count = UINT32_MAX, "at most 8");
    assert_damaged_by(inexact = 4, "list of channels");
    assert_damaged_by(channels[0].name[31] = 'x', "list of channels");
    assert_damaged_by(channels[0].size = 0, "list of channels");
    assert_damaged_by(channels[1].size = UINT32_MAX, "size");
    assert_damaged_by(channels[1].size = 3, "fails its checks");
    assert_damaged_by(channels[1].kind = 2, "kind");
    assert_damaged_by(channels[1].min = NAN, "runs from");
}

static void sums_and_ballots_are_checked(void **state)
{
    content changed;
    assert_damaged_by(words.counts[511] = 2, "sums");
    assert_damaged_by(words.counts[511] = 6, "sums");
    assert_damaged_by(words.counts[0] = -1, "sums");
    assert_damaged_by(words.sums[511][1] = INT32_MIN, "sums");
    assert_damaged_by(words.sums[7][1] = 1, "sums");
    assert_damaged_by(words.ballots[511][0] = VOTES(4, 5), "sums");
    assert_damaged_by(words.ballots[511][0] = VOTES(7, 1), "sums");
    assert_damaged_by(words.ballots[511][1] = VOTES(4, 1), "sums");
    assert_damaged_by(words.ballots[511][2] = VOTES(8, 0), "sums");
    assert_damaged_by(words.ballots[511][2] = VOTES(SVX_NO_LABEL, 1), "sums");
    assert_damaged_by(words.ballots[511][3] = VOTES(8, 1), "sums");

    g_autoptr(GByteArray) file = read_file(write_content(*state, &sound));
    while (file->len > 20) {
        const char *path =
            write_file(path_in(*state, "cut.svx"), g_byte_array_set_size(file, file->len - 9));
        assert_fails(TRY_LOAD(path, .threads = 1), SVX_ERROR_FORMAT, "cut short");
    }
}

/* The file and these figures must never change. */
static void format_2_opens(void **state G_GNUC_UNUSED)
{
    AUTO_MAP map = LOAD(suite_data_path("formats/2.svx"), .threads = 1);
    assert_int_equal(info_of(map).file_format, 2);
    assert_int_equal(exact_channels(map), ALL_PAINTS);
    const svx_map_info info = info_of(map);
    assert_string_equal(info.channels[FEATURE].name, "feature");
    assert_voxels_match(map, 0.51);
    assert_int_equal(digest_of(map), 0x38E723D02625C582);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_loaded_map_goes_on_as_if_nothing_had_happened),
        SCRATCH_TEST(channels_named_for_loading_must_be_the_files),
        SCRATCH_TEST(features_come_back_to_within_their_precision),
        SCRATCH_TEST(large_blocks_are_saved_one_to_a_record),
        SCRATCH_TEST(the_format_is_as_documented),
        SCRATCH_TEST(the_list_of_channels_is_checked),
        SCRATCH_TEST(sums_and_ballots_are_checked),
        SCRATCH_TEST(format_2_opens),
    };
    return RIG_RUN(argc, argv, tests);
}
