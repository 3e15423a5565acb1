/* Batches long enough that the threads of one call meet on equal keys and on the same chains. */
#include "tests/plugin/hash_model.h"

enum { BATCH = 30000 };

/* In each batch, every thread meets every key, and in much the same order. */
static void race(model *self, uint32_t keys)
{
    for (uint32_t round = 0; round < (suite_uses_cuda() ? 2 : 6); round++) {
        const uint32_t first = round * keys / 2;
        model_do(self, round % 3 == 2 ? ACTIVATE : INSERT, ids_from(first, keys, BATCH / keys));
        model_do(self, READ, ids_from(first, keys, 1));
        model_do(self, ERASE, ids_from(first, keys * 3 / 4, BATCH / keys));
    }
    model_check(self);
}

TEST(equal_keys_keep_the_values_of_one_input)
{
    g_autoptr(model) self =
        NEW_MODEL(scattered_key, .value_bytes = {3, 40, 16}, .capacity = 2 * BATCH, .threads = 5);
    race(self, 1000);
}

TEST(equal_wide_keys_share_long_chains)
{
    g_autoptr(model) self = NEW_MODEL(late_key, .key_words = 8, .value_bytes = {12, 1},
                                      .capacity = 1000, .keys_per_bucket = 50, .threads = 5);
    race(self, 500);
}

TEST(equal_keys_arrive_while_the_hash_must_grow)
{
    g_autoptr(model) self = NEW_MODEL(axis_key, .value_bytes = {4, 6}, .capacity = 1, .threads = 5);
    race(self, BATCH / 3);
}

TEST(equal_keys_compete_for_the_last_rows)
{
    g_autoptr(model) self = NEW_MODEL(scattered_key, .key_words = 2, .value_bytes = {4, 6},
                                      .max_capacity = 700, .threads = 5);
    race(self, 1000);
}

/* Runs of 1 to 300 equal keys, which end anywhere in a warp or a group. */
static GArray *ids_in_runs(GRand *random, uint32_t limit)
{
    GArray *ids = ids_from(0, 0, 0);
    while (ids->len < BATCH / 3) {
        const uint32_t id = (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
        for (int left = g_rand_int_range(random, 1, id % 16 ? 8 : 301); left > 0; left--) {
            g_array_append_val(ids, id);
        }
    }
    return ids;
}

/* A run is answered as one, also while the hash grows and once it is full. */
TEST(runs_of_equal_keys_get_one_row_and_one_flag)
{
    for (uint32_t words = 2; words <= 4; words++) {
        g_autoptr(model) self = NEW_MODEL(late_key, .key_words = words, .value_bytes = {4},
                                          .capacity = 1, .max_capacity = 900, .threads = 5);
        for (int round = 0; round < 3; round++) {
            model_do(self, INSERT, ids_in_runs(self->random, 2000));
            model_do(self, READ, ids_in_runs(self->random, 2000));
            model_do(self, ACTIVATE, ids_in_runs(self->random, 2000));
            model_do(self, ERASE, ids_in_runs(self->random, 2000));
        }
        model_check(self);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_keys_keep_the_values_of_one_input),
        cmocka_unit_test(equal_wide_keys_share_long_chains),
        cmocka_unit_test(equal_keys_arrive_while_the_hash_must_grow),
        cmocka_unit_test(equal_keys_compete_for_the_last_rows),
        cmocka_unit_test(runs_of_equal_keys_get_one_row_and_one_flag),
    };
    return RIG_RUN(argc, argv, tests);
}
