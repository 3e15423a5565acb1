/* The loader trusts nothing in a file. */
#include "tests/store/saving.h"

#include <math.h>
#include <string.h>

static svx_status load_bytes(const char *folder, const GByteArray *file)
{
    return TRY_LOAD(write_file(path_in(folder, "map.svx"), file), .threads = 1);
}

static svx_status load_crafted(const char *folder, file_settings settings, const file_block *blocks,
                               size_t count)
{
    g_autoptr(GByteArray) file = craft_file(settings, blocks, count);
    return load_bytes(folder, file);
}

#define assert_damaged(call, cause)                                                                \
    assert_fails(call, SVX_ERROR_FORMAT, "map.svx is damaged.*" cause)

/* ---- Accidents ---- */

static void a_file_cut_anywhere_is_refused(void **state)
{
    g_autoptr(GByteArray) file = sound_file(1);
    assert_ok(load_bytes(*state, file));
    while (g_byte_array_set_size(file, file->len - 1)->len > 0) {
        assert_damaged(load_bytes(*state, file), "cut short");
    }
    assert_fails(load_bytes(*state, file), SVX_ERROR_FORMAT, "is empty");
}

/* Some bits of a zstd frame mean nothing. */
static void a_flipped_bit_is_refused_or_harmless(void **state)
{
    const char *path = path_in(*state, "map.svx");
    g_autoptr(GByteArray) sound = sound_file(1);
    g_autoptr(GByteArray) file = sound_file(1);
    for (guint i = 0; i < file->len; i++) {
        file->data[i] ^= (guint8)(1 << i % 8);
        const svx_status status = load_bytes(*state, file);
        if (status == SVX_OK) {
            AUTO_MAP map = LOAD(path, .threads = 1);
            assert_file_equals(save_map(map, path), sound);
        } else {
            assert_fails(status, SVX_ERROR_FORMAT, "map.svx");
        }
        file->data[i] = sound->data[i];
    }
}

static void other_files_are_named_for_what_they_are(void **state)
{
    assert_fails(TRY_LOAD(suite_data_path("room/frame-000000.depth.png"), .threads = 1),
                 SVX_ERROR_FORMAT, "is not a Slabvox map");
    g_autoptr(GByteArray) file = sound_file(1);
    file->data[FORMAT_OFFSET] = SVX_FILE_FORMAT + 1;
    assert_fails(load_bytes(*state, file), SVX_ERROR_FORMAT, "later release");
    file->data[FORMAT_OFFSET] = 0;
    assert_fails(load_bytes(*state, file), SVX_ERROR_FORMAT, "format 0");
    g_byte_array_remove_index(file, 4); /* the carriage return */
    assert_damaged(load_bytes(*state, file), "copied as text");
}

/* ---- Files whose checksums are right ---- */

/* Both load a sound file of two blocks after a change: to its settings, or to its second block. */
#define LOAD_WITH_SETTINGS(change)                                                                 \
    (settings = sound_settings(2), settings.change, load_crafted(*state, settings, blocks, 2))
#define LOAD_WITH_BLOCK(change)                                                                    \
    (changed[0] = blocks[0], changed[1] = blocks[1], changed[1].change,                            \
     load_crafted(*state, sound_settings(2), changed, 2))

static void settings_are_checked(void **state)
{
    g_autofree file_block *blocks = sound_blocks(2);
    file_settings settings;
    assert_ok(LOAD_WITH_SETTINGS(max_weight = 3));
    assert_damaged(LOAD_WITH_SETTINGS(max_weight = 2), "sums");
    assert_damaged(LOAD_WITH_SETTINGS(max_weight = 65536), "max_weight");
    assert_damaged(LOAD_WITH_SETTINGS(flags |= 64), "settings");
    assert_damaged(LOAD_WITH_SETTINGS(flags |= FILE_FREE_SPACE), "cut short");
    assert_damaged(LOAD_WITH_SETTINGS(voxel_size = 0), "settings");
    assert_damaged(LOAD_WITH_SETTINGS(voxel_size = -1), "voxel_size");
    assert_damaged(LOAD_WITH_SETTINGS(voxel_size = NAN), "voxel_size");
    assert_damaged(LOAD_WITH_SETTINGS(truncation = 0), "settings");
    assert_damaged(LOAD_WITH_SETTINGS(truncation = 33), "truncation");
    assert_damaged(LOAD_WITH_SETTINGS(origin[2] = INFINITY), "origin");
    assert_damaged(LOAD_WITH_SETTINGS(blocks = 0), "goes on after");
    assert_damaged(LOAD_WITH_SETTINGS(blocks = 1), "fails its checks");
    assert_damaged(LOAD_WITH_SETTINGS(blocks = 3), "fails its checks");
    assert_damaged(LOAD_WITH_SETTINGS(blocks += 1ULL << 32), "cut short");
}

static void keys_are_checked(void **state)
{
    g_autofree file_block *blocks = sound_blocks(2);
    file_block changed[2];
    assert_ok(LOAD_WITH_BLOCK(key[2] = SVX_MAX_BLOCK_KEY));
    for (int axis = 0; axis < 3; axis++) {
        assert_damaged(LOAD_WITH_BLOCK(key[axis] = SVX_MAX_BLOCK_KEY + 1), "out of range");
        assert_damaged(LOAD_WITH_BLOCK(key[axis] = -SVX_MAX_BLOCK_KEY - 1), "out of range");
        assert_damaged(LOAD_WITH_BLOCK(key[axis] = -SVX_MAX_BLOCK_KEY), "out of order");
    }
    assert_damaged(LOAD_WITH_BLOCK(key[0] = blocks[0].key[0]), "repeat");
}

/* With one thread, the last block comes in a shipment of its own. */
static void a_key_may_not_repeat_in_a_later_record(void **state)
{
    enum { COUNT = 2 * PARCEL_BLOCKS + 1 };
    g_autofree file_block *blocks = sound_blocks(COUNT);
    blocks[COUNT - 1] = blocks[COUNT - 2];
    assert_damaged(load_crafted(*state, sound_settings(COUNT), blocks, COUNT), "repeat");
}

static void voxels_are_checked(void **state)
{
    g_autofree file_block *blocks = sound_blocks(2);
    file_block changed[2];
    assert_ok(LOAD_WITH_BLOCK(voxels[0].tsdf = -2 * TRUNCATION_UNITS));
    assert_ok(LOAD_WITH_BLOCK(voxels[0].color = COLOR_SUMS(255, 255, 255, 1)));
    assert_damaged(LOAD_WITH_BLOCK(voxels[0].tsdf = 2 * TRUNCATION_UNITS + 1), "sums");
    assert_damaged(LOAD_WITH_BLOCK(voxels[0].tsdf = -2 * TRUNCATION_UNITS - 1), "sums");
    assert_damaged(LOAD_WITH_BLOCK(voxels[1].tsdf = INT32_MIN), "sums");
    assert_damaged(LOAD_WITH_BLOCK(voxels[1].weight = 0), "sums");
    assert_damaged(LOAD_WITH_BLOCK(voxels[0].color = COLOR_SUMS(256, 0, 0, 1)), "sums");
    assert_damaged(LOAD_WITH_BLOCK(voxels[0].color = COLOR_SUMS(0, 256, 0, 1)), "sums");
    assert_damaged(LOAD_WITH_BLOCK(voxels[0].color = COLOR_SUMS(0, 0, 1, 0)), "sums");

    file_settings settings;
    blocks[1].voxels[0].color = COLOR_SUMS(0, 0, 0, 4);
    assert_damaged(LOAD_WITH_SETTINGS(max_weight = 3), "sums");
    memset(blocks[1].voxels, 0, sizeof blocks[1].voxels);
    assert_damaged(load_crafted(*state, sound_settings(2), blocks, 2), "no weight");
}

static void records_are_checked(void **state)
{
    g_autofree file_block *block = sound_blocks(1);
    g_autoptr(GByteArray) parcel = craft_parcel(FILE_COLOR, block, 1);
    g_autoptr(GByteArray) file = craft_file(sound_settings(1), NULL, 0);
    const guint start = file->len;
    craft_record(file, parcel->data, parcel->len, false);
    assert_damaged(load_bytes(*state, file), "fails its checks");

    craft_record(g_byte_array_set_size(file, start), parcel->data, parcel->len, true);
    assert_ok(load_bytes(*state, file));
    const uint32_t skippable_frame[2] = {0x184D2A50, 0};
    g_byte_array_append(file, (const guint8 *)skippable_frame, sizeof skippable_frame);
    assert_damaged(load_bytes(*state, file), "goes on after");

    const uint32_t lengths[] = {file->len - start - 4, 0, UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        memcpy(file->data + start, &lengths[i], sizeof lengths[i]);
        assert_fails(load_bytes(*state, file), SVX_ERROR_FORMAT,
                     lengths[i] == UINT32_MAX ? "too long" : "fails its checks");
    }
}

typedef struct file_air {
    uint16_t counts[512];
    int32_t key[3];
} file_air;

static svx_status load_air(const char *folder, uint64_t count, file_air first, file_air second)
{
    file_settings settings = sound_settings(0);
    settings.flags |= FILE_FREE_SPACE;
    g_autoptr(GByteArray) file = craft_file(settings, NULL, 0);
    craft_record(file, &count, sizeof count, true);
    craft_record(file, (file_air[]){first, second}, 2 * sizeof first, true);
    return load_bytes(folder, file);
}

static void free_space_is_as_documented_and_checked(void **state)
{
    const file_air first = {{[1 + 8 * 2 + 64 * 3] = 7}, {-1, 0, 0}};
    const file_air second = {{UINT16_MAX}, {-32768, 0, 32767}};
    assert_ok(load_air(*state, 2, first, second));
    AUTO_MAP map = LOAD(path_in(*state, "map.svx"), .threads = 1);
    uint8_t states[6];
    const svx_distance_arrays arrays = {sizeof arrays,
                                        .state = {states, .format = SVX_FORMAT_U8, .count = 6}};
    const svx_distance_desc desc = {sizeof desc, .min_weight = 7};
    const svx_voxel_box line = {{-29, 8, 15}, {6, 1, 1}};
    assert_ok(distance_api->read_box(map, &desc, &line, &arrays, &last_error));
    assert_memory_equal(states, ((uint8_t[]){0, 1, 1, 1, 1, 0}), sizeof states);

    assert_damaged(load_air(*state, 2, second, first), "free space");
    assert_damaged(load_air(*state, 2, first, first), "free space");
    assert_damaged(load_air(*state, 2, first, (file_air){{0}, {0, 0, 1}}), "free space");
    assert_damaged(load_air(*state, 2, first, (file_air){{1}, {0, 0, 32768}}), "free space");
    assert_damaged(load_air(*state, 0, first, second), "goes on after");
    assert_damaged(load_air(*state, UINT64_MAX, first, second), "fails its checks");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_file_cut_anywhere_is_refused),
        SCRATCH_TEST(a_flipped_bit_is_refused_or_harmless),
        SCRATCH_TEST(other_files_are_named_for_what_they_are),
        SCRATCH_TEST(settings_are_checked),
        SCRATCH_TEST(keys_are_checked),
        SCRATCH_TEST(a_key_may_not_repeat_in_a_later_record),
        SCRATCH_TEST(voxels_are_checked),
        SCRATCH_TEST(records_are_checked),
        SCRATCH_TEST(free_space_is_as_documented_and_checked),
    };
    return RIG_RUN(argc, argv, tests);
}
