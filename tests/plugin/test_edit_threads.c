/* Edits from several threads. cmocka may only be called from the main one, so workers count. */
#include "tests/plugin/edits.h"

#include <pthread.h>

enum { ROUNDS = 40 };

typedef struct editor {
    svx_map *map, *other;
    const view *seen;
    int mistakes;
} editor;

static void *merge_and_clear(void *argument)
{
    editor *self = argument;
    const svx_frame frame = frame_of(self->seen);
    for (int round = 0; round < ROUNDS; round++) {
        self->mistakes += api->integrate(self->map, &frame, NULL, NULL) != SVX_OK;
        self->mistakes += edit_api->merge(self->map, self->other, NULL, NULL, NULL) != SVX_OK;
        self->mistakes += edit_api->clear(self->map, NULL) != SVX_OK;
    }
    return NULL;
}

/* A merge that waited for this view while it held the other map would never end. */
static void *read_other_during_view(void *argument)
{
    editor *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        const svx_raw_view *raw = NULL;
        uint64_t digest = 0;
        self->mistakes += field_api->acquire_raw(self->map, &raw, NULL) != SVX_OK;
        self->mistakes += api->get_digest(self->other, &digest, NULL) != SVX_OK;
        api->release(raw);
    }
    return NULL;
}

TEST(two_maps_merge_into_each_other_while_views_are_held)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    AUTO_MAP first = NEW_MAP(.initial_blocks = 32);
    AUTO_MAP second = NEW_MAP(.initial_blocks = 32);
    editor editors[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        editors[i] = (editor){i % 2 ? first : second, i % 2 ? second : first, seen, 0};
        assert_int_equal(pthread_create(&threads[i], NULL,
                                        i < 2 ? merge_and_clear : read_other_during_view,
                                        &editors[i]),
                         0);
    }
    int mistakes = 0;
    for (int i = 0; i < 4; i++) {
        mistakes += pthread_join(threads[i], NULL) != 0;
        mistakes += editors[i].mistakes;
    }
    assert_int_equal(mistakes, 0);
    assert_int_equal(info_of(first).blocks + info_of(second).blocks, 0);
}

/* The kernels' own threads, for ThreadSanitizer. */
TEST(many_threads_page_remove_carve_and_merge_as_one_does)
{
    uint64_t digests[2];
    for (int many = 0; many < 2; many++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(3);
        const uint32_t threads = many ? 4 : 1;
        AUTO_MAP map = NEW_HISTORY_MAP(.threads = threads, .budget_bytes = 48 * BLOCK_BYTES);
        AUTO_MAP other = NEW_HISTORY_MAP(.threads = threads, .origin = {0.001});
        for (int i = 0; i < 24; i++) {
            g_autoptr(view) seen = random_patch(random);
            submit(i % 4 ? map : other, frame_of(seen));
            if (i % 4 == 1 && i < 12) {
                remove_frame(map, frame_of(seen));
            }
            if (i == 12) {
                assert_ok(edit_api->set_forgetting(map, 2, 1, &last_error));
            }
        }
        merge(map, other, NULL);
        assert_ok(edit_api->prune(map, 1, NULL, &last_error));
        assert_ok(api->flush(map, &last_error));
        digests[many] = digest_of(map);
    }
    assert_int_equal(digests[0], digests[1]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_maps_merge_into_each_other_while_views_are_held),
        cmocka_unit_test(many_threads_page_remove_carve_and_merge_as_one_does),
    };
    return RIG_RUN(argc, argv, tests);
}
