/* Calls from several threads. cmocka may only be called from the main one, so workers count. */
#include "tests/plugin/casts.h"
#include "tests/plugin/hashes.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/subjects.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define VOXEL 0.04 /* metres */

enum { WRITERS = 3, FRAMES = 24 };

typedef struct worker {
    void *(*run)(void *self);
    svx_map *map;
    const GPtrArray *views;
    uint32_t number;
    int mistakes;
    uint64_t result;
    svx_hash *hash;
    struct signals *shared;
    void *kept; /* what it gathers or works with */
} worker;

typedef struct signals {
    atomic_uint turns; /* calls that writers have begun */
    atomic_bool done;
} signals;

static pthread_t start(worker *one)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, one->run, one), 0);
    return thread;
}

static void finish(pthread_t thread, const worker *one)
{
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(one->mistakes, 0);
}

static void run_together(worker *workers, size_t count)
{
    g_autofree pthread_t *threads = g_new(pthread_t, count);
    for (size_t i = 0; i < count; i++) {
        threads[i] = start(&workers[i]);
    }
    int mistakes = 0;
    for (size_t i = 0; i < count; i++) {
        mistakes += pthread_join(threads[i], NULL) != 0;
        mistakes += workers[i].mistakes;
    }
    assert_int_equal(mistakes, 0);
}

/* Its result has a bit set for each of its tickets. */
static void *write_share(void *argument)
{
    worker *self = argument;
    for (uint32_t i = self->number; i < FRAMES; i += WRITERS) {
        svx_frame frame = frame_of(self->views->pdata[i]);
        svx_ticket ticket = 0;
        self->mistakes += api->integrate(self->map, &frame, &ticket, NULL) != SVX_OK;
        self->result |= UINT64_C(1) << ticket % 64;
        if (i % 2) {
            self->mistakes += api->wait(self->map, ticket, NULL, NULL) != SVX_OK;
        }
    }
    return NULL;
}

static void *read_like_a_viewer(void *argument)
{
    worker *self = argument;
    uint64_t blocks_before = 0;
    for (int round = 0; round < 8; round++) {
        const svx_mesh *mesh = NULL;
        const svx_block_list *list = NULL;
        svx_map_info info = {.struct_size = sizeof info};
        self->mistakes += mesh_api->extract(self->map, NULL, &mesh, NULL) != SVX_OK;
        self->mistakes += api->list_blocks(self->map, NULL, SVX_MEMORY_HOST, &list, NULL) != SVX_OK;
        self->mistakes += api->get_info(self->map, &info, NULL) != SVX_OK;
        self->mistakes +=
            !list || list->keys.count < blocks_before || list->keys.count > info.blocks;
        blocks_before = info.blocks;
        api->release(mesh);
        api->release(list);
    }
    return NULL;
}

TEST(writers_and_viewers_share_a_map)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 80, 60, FRAMES);
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .initial_blocks = 16, .threads = 3);
    worker workers[] = {{read_like_a_viewer, .map = map},
                        {write_share, map, views, .number = 0},
                        {write_share, map, views, .number = 1},
                        {write_share, map, views, .number = 2},
                        {read_like_a_viewer, .map = map}};
    run_together(workers, G_N_ELEMENTS(workers));
    uint64_t tickets = workers[1].result | workers[2].result | workers[3].result;
    assert_int_equal(tickets, ((UINT64_C(1) << FRAMES) - 1) << 1);

    AUTO_MAP expected = NEW_MAP(.voxel_size = VOXEL);
    submit_all(expected, views);
    assert_maps_equal(map, expected);
}

/* Its result is its map's digest. */
static void *fuse_own_map(void *argument)
{
    worker *self = argument;
    svx_map_desc desc = {
        .struct_size = sizeof desc, .voxel_size = VOXEL, .device = tested_device()};
    self->mistakes += api->create_map(&desc, &self->map, NULL) != SVX_OK;
    write_share(self);
    self->mistakes += api->get_digest(self->map, &self->result, NULL) != SVX_OK;
    api->destroy_map(self->map);
    return NULL;
}

TEST(maps_on_different_threads_are_independent)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 80, 60, FRAMES);
    worker workers[WRITERS];
    for (uint32_t i = 0; i < WRITERS; i++) {
        workers[i] = (worker){fuse_own_map, .views = views, .number = i};
    }
    run_together(workers, WRITERS);
    for (uint32_t i = 0; i < WRITERS; i++) {
        worker alone = {fuse_own_map, .views = views, .number = i};
        run_together(&alone, 1);
        assert_int_equal(workers[i].result, alone.result);
    }
}

static void *destroy_map(void *argument)
{
    worker *self = argument;
    api->destroy_map(self->map);
    return NULL;
}

/* Passes unless it crashes, hangs or trips a sanitizer. */
TEST(results_are_released_while_their_map_is_destroyed_with_frames_queued)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 80, 60, 3);
    for (int round = 0; round < 10; round++) {
        worker destroyer = {destroy_map, .map = NEW_MAP(.voxel_size = VOXEL)};
        submit_all(destroyer.map, views);
        const svx_mesh *mesh = mesh_of(destroyer.map);
        const svx_block_list *list = blocks_of(destroyer.map, NULL, SVX_MEMORY_HOST);
        submit_all(destroyer.map, views);
        pthread_t thread = start(&destroyer);
        api->release(mesh);
        api->release(list);
        finish(thread, &destroyer);
    }
}

/* ---- A live map ---- */

static GPtrArray *new_patches(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    GPtrArray *views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    for (int i = 0; i < 60; i++) {
        g_ptr_array_add(views, random_patch(random));
    }
    return views;
}

/* Now and then it erases every fifth block. */
static void *fuse_and_erase(void *argument)
{
    worker *self = argument;
    for (uint32_t i = 0; i < self->views->len; i++) {
        svx_frame frame = frame_of(self->views->pdata[i]);
        self->mistakes += api->integrate(self->map, &frame, NULL, NULL) != SVX_OK;
        AUTO_LIST list = NULL;
        if (i % 4 == 3 && api->list_blocks(self->map, NULL, 0, &list, NULL) == SVX_OK) {
            svx_array keys = list->keys;
            keys.count /= 5;
            keys.stride = 5 * sizeof(coord);
            self->mistakes += edit_api->erase_blocks(self->map, &keys, NULL, NULL) != SVX_OK;
        }
    }
    atomic_store(&self->shared->done, true);
    return NULL;
}

/* True until a round has begun after the writer was done. `last` starts as false. */
static bool goes_on(const worker *self, bool *last)
{
    bool was_last = *last;
    *last = atomic_load(&self->shared->done);
    return !was_last;
}

/* Its result is the number of blocks that the changes add up to. */
static void *follow_changes(void *argument)
{
    worker *self = argument;
    svx_revision since = 0;
    for (bool last = false; goes_on(self, &last);) {
        AUTO_CHANGES changes = NULL;
        if (changes_api->list(self->map, since, last_memory(), &changes, NULL) != SVX_OK) {
            self->mistakes++;
            break;
        }
        self->result += changes->added.count - changes->removed.count;
        since = changes->revision;
    }
    return NULL;
}

/* Streams the mesh, then follows its pieces, and keeps all that it gets. */
static void *follow_pieces(void *argument)
{
    worker *self = argument;
    GPtrArray *parts = self->kept;
    svx_pieces_desc desc = PIECES_DESC(.scratch_bytes = SVX_MIN_SCRATCH_BYTES);
    self->mistakes += mesh_api->stream(self->map, &desc, keep_part, parts, NULL) != SVX_OK;
    desc.scratch_bytes = 0;
    for (bool last = false; !self->mistakes && goes_on(self, &last);) {
        AUTO_PIECES pieces = NULL;
        desc.since = ((const svx_pieces *)parts->pdata[parts->len - 1])->revision;
        self->mistakes += mesh_api->extract_pieces(self->map, &desc, &pieces, NULL) != SVX_OK;
        if (pieces && pieces->revision != desc.since) {
            keep_part(parts, g_steal_pointer(&pieces), 1);
        }
    }
    return NULL;
}

static void *keep_raycasting(void *argument)
{
    worker *self = argument;
    const svx_camera camera = camera_of(history_camera(0));
    for (bool last = false; goes_on(self, &last);) {
        self->mistakes += view_api->raycast(self->map, &camera, self->kept, NULL) != SVX_OK;
    }
    return NULL;
}

/* Reads the weights twice, with calls in between that a writer could slip past. */
static void *keep_holding_views(void *argument)
{
    worker *self = argument;
    for (bool last = false; goes_on(self, &last);) {
        AUTO_RAW raw = NULL;
        if (field_api->acquire_raw(self->map, &raw, NULL) != SVX_OK) {
            self->mistakes++;
            break;
        }
        svx_revision revision = 0;
        g_autofree void *before = array_read(raw->weight);
        self->mistakes += changes_api->get_revision(self->map, &revision, NULL) != SVX_OK;
        g_autofree void *after = array_read(raw->weight);
        self->mistakes += revision != raw->revision;
        self->mistakes += memcmp(before, after, raw->weight.count * sizeof(uint16_t)) != 0;
    }
    return NULL;
}

/* Two threads hold views in turn, which must not keep the writer out for ever. */
TEST(viewers_follow_a_map_that_is_fused_and_erased)
{
    g_autoptr(GPtrArray) views = new_patches();
    AUTO_MAP map = NEW_HISTORY_MAP(.initial_blocks = 16, .threads = 3);
    AUTO_MAP expected = NEW_HISTORY_MAP();
    submit_all(map, views); /* so that the stream has several parts */
    submit_all(expected, views);
    const scene_camera camera = history_camera(0);
    g_auto(hits) image =
        hits_new((size_t)camera.width * camera.height, (placement){.output = last_memory()});
    g_autoptr(GPtrArray) parts = parts_new();
    signals shared = {0};
    worker workers[] = {{follow_changes, map, .shared = &shared},
                        {follow_pieces, map, .shared = &shared, .kept = parts},
                        {keep_raycasting, map, .shared = &shared, .kept = &image},
                        {keep_holding_views, map, .shared = &shared},
                        {keep_holding_views, map, .shared = &shared},
                        {fuse_and_erase, map, views, .shared = &shared}};
    run_together(workers, G_N_ELEMENTS(workers));

    run_together(&(worker){fuse_and_erase, expected, views, .shared = &shared}, 1);
    assert_maps_equal(map, expected);
    assert_int_equal(workers[0].result, info_of(expected).blocks);
    g_autoptr(replica) viewer = replica_new(1, SVX_MEMORY_HOST);
    replica_apply_parts(viewer, parts);
    assert_true(assert_replica_matches(viewer, expected) > 1000);
    g_auto(hits) expected_image = raycast_of(expected, camera);
    assert_hits_equal(&image, &expected_image);
}

/* ---- Raw views and writers ---- */

static void await_turn_after(signals *shared, unsigned turns)
{
    while (atomic_load(&shared->turns) <= turns && !atomic_load(&shared->done)) {
        g_usleep(50);
    }
}

/* Erases the keys that it was given, or else fuses its first view. */
static void *write_once(void *argument)
{
    worker *self = argument;
    const svx_frame frame = frame_of(self->views->pdata[0]);
    atomic_fetch_add(&self->shared->turns, 1);
    svx_status status = self->kept ? edit_api->erase_blocks(self->map, self->kept, NULL, NULL)
                                   : api->integrate(self->map, &frame, NULL, NULL);
    self->mistakes += status != SVX_OK || api->flush(self->map, NULL) != SVX_OK;
    atomic_store(&self->shared->done, true);
    return NULL;
}

static void *release_view(void *argument)
{
    const worker *self = argument;
    api->release(self->kept);
    return NULL;
}

static void check_writer_waits(bool erases)
{
    g_autoptr(GPtrArray) views = new_patches();
    AUTO_MAP map = new_map_after_steps(5);
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    svx_array keys = list->keys;
    const uint64_t digest = digest_of(map);
    signals shared = {0};
    worker writer = {write_once, map, views, .shared = &shared, .kept = erases ? &keys : NULL};
    worker releaser = {release_view, .kept = (void *)raw_view_of(map)};
    pthread_t thread = start(&writer);
    await_turn_after(&shared, 0);
    for (int round = 0; round < 20; round++) {
        g_usleep(500); /* gives a writer that does not wait its chance */
        assert_int_equal(digest_of(map), digest);
    }
    assert_false(atomic_load(&shared.done));
    api->release(raw_view_of(map)); /* a holder must not queue behind its own writer */

    run_together(&releaser, 1);
    finish(thread, &writer);
    assert_int_not_equal(digest_of(map), digest);
    submit_all(map, views); /* this thread holds no view any more */
}

TEST(writers_wait_for_a_view_that_any_thread_may_release)
{
    check_writer_waits(false);
    check_writer_waits(true);
}

/* ---- Fairness ---- */

/* Gives up in the end, so that a thread that starves fails its test and does not hang. */
static void *fuse_without_pause(void *argument)
{
    const unsigned most_frames = suite_uses_cuda() ? 100000 : 5000;
    worker *self = argument;
    const svx_frame frame = frame_of(self->views->pdata[0]);
    while (!atomic_load(&self->shared->done) &&
           atomic_fetch_add(&self->shared->turns, 1) < most_frames) {
        self->mistakes += api->integrate(self->map, &frame, NULL, NULL) != SVX_OK;
    }
    atomic_store(&self->shared->done, true);
    return NULL;
}

/* Threads started later inherit it. Under SCHED_BATCH a thread that wakes does not displace the one
 * that woke it, which on a busy machine would make any lock look fair. It is only an aid, so a
 * system may refuse it. */
static void set_scheduling(int policy)
{
    (void)pthread_setschedparam(pthread_self(), policy, &(struct sched_param){0});
}

/* Taking turns, the reader is done after about five frames a round. */
TEST(threads_that_fuse_without_pause_starve_no_other)
{
    enum { ROUNDS = 40 };
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 1);
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .batch_frames = 1, .threads = 1);
    signals shared = {0};
    set_scheduling(SCHED_BATCH);
    worker writers[WRITERS];
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        writers[i] = (worker){fuse_without_pause, map, views, .shared = &shared};
        threads[i] = start(&writers[i]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        await_turn_after(&shared, atomic_load(&shared.turns));
        info_of(map);
    }
    const bool writers_ran_out = atomic_exchange(&shared.done, true);
    for (int i = 0; i < WRITERS; i++) {
        finish(threads[i], &writers[i]);
    }
    set_scheduling(SCHED_OTHER);
    assert_false(writers_ran_out);
}

/* ---- Hashes ---- */

enum { HASH_ROUNDS = 10, HASH_KEYS = 500 };

/* Runs a slot on consecutive one-word keys, and returns how many got flag 1. */
static uint64_t count_flags(worker *self, batch_slot slot, uint32_t first_key)
{
    uint32_t keys[HASH_KEYS];
    uint8_t flags[HASH_KEYS] = {0};
    for (uint32_t i = 0; i < HASH_KEYS; i++) {
        keys[i] = first_key + i;
    }
    const svx_hash_batch batch = {.struct_size = sizeof batch,
                                  .keys = host_array(keys, SVX_FORMAT_ROW, HASH_KEYS),
                                  .flags = host_array(flags, SVX_FORMAT_U8, HASH_KEYS)};
    self->mistakes += slot(self->hash, &batch, NULL) != SVX_OK;
    uint64_t count = 0;
    for (uint32_t i = 0; i < HASH_KEYS; i++) {
        count += flags[i];
    }
    return count;
}

/* Adds the keys that all workers add, and its result counts those that it was first with. In
 * between, it adds and erases keys of its own. */
static void *share_a_hash(void *argument)
{
    worker *self = argument;
    const uint32_t own_keys = (HASH_ROUNDS + self->number) * HASH_KEYS;
    for (uint32_t round = 0; round < HASH_ROUNDS; round++) {
        const svx_u32_list *list = NULL;
        self->result += count_flags(self, hash_api->activate, round * HASH_KEYS);
        self->mistakes += count_flags(self, hash_api->activate, own_keys) != HASH_KEYS;
        self->mistakes += hash_api->list_rows(self->hash, SVX_MEMORY_HOST, &list, NULL) != SVX_OK;
        self->mistakes += !list || list->items.count % HASH_KEYS != 0; /* only whole batches */
        self->mistakes += count_flags(self, hash_api->erase, own_keys) != HASH_KEYS;
        self->mistakes += count_flags(self, hash_api->find, round * HASH_KEYS) != HASH_KEYS;
        api->release(list);
    }
    return NULL;
}

TEST(calls_on_one_hash_take_turns)
{
    AUTO_HASH hash = NEW_HASH(.key_words = 1, .capacity = 1, .threads = 3);
    worker workers[WRITERS];
    for (uint32_t i = 0; i < WRITERS; i++) {
        workers[i] = (worker){share_a_hash, .number = i, .hash = hash};
    }
    run_together(workers, WRITERS);
    assert_int_equal(workers[0].result + workers[1].result + workers[2].result,
                     HASH_ROUNDS * HASH_KEYS);
    assert_int_equal(hash_info_of(hash).size, HASH_ROUNDS * HASH_KEYS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writers_and_viewers_share_a_map),
        cmocka_unit_test(maps_on_different_threads_are_independent),
        cmocka_unit_test(results_are_released_while_their_map_is_destroyed_with_frames_queued),
        cmocka_unit_test(calls_on_one_hash_take_turns),
        cmocka_unit_test(viewers_follow_a_map_that_is_fused_and_erased),
        cmocka_unit_test(writers_wait_for_a_view_that_any_thread_may_release),
        cmocka_unit_test(threads_that_fuse_without_pause_starve_no_other),
    };
    return RIG_RUN(argc, argv, tests);
}
