/* The portability layer: launches, sort, scan, memory, streams and events. */
#include "tests/hashcore/rig.h"

#include "hashcore/backend.h"

#include <string.h>

static void check_group(const uint32_t *values, const probe_totals *totals)
{
    probe_totals expected = {.visits = 1};
    for (int i = 0; i < PROBE_GROUP_ITEMS; i++) {
        expected.scanned[i] = (uint32_t)expected.sum;
        expected.sum += values[i];
        expected.any |= values[i] % 100 == 0;
        expected.bits |= 1U << values[i] % 256 / 8;
    }
    expected.scan_total = (uint32_t)expected.sum;
    assert_memory_equal(totals, &expected, sizeof expected);
}

static void groups_run_once_each_up_to_a_count_on_the_device(void **state)
{
    (void)state;
    enum { LIMIT = 5000, COUNT = 4500 }; /* more than one launch holds thread blocks */
    static uint32_t values[LIMIT][PROBE_GROUP_ITEMS];
    static probe_totals totals[LIMIT];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < LIMIT * PROBE_GROUP_ITEMS; i++) {
        values[i / PROBE_GROUP_ITEMS][i % PROBE_GROUP_ITEMS] = g_rand_int(random);
    }
    hc_buffer input = rig_upload(values, sizeof values);
    hc_buffer count = rig_upload(&(uint32_t){COUNT}, sizeof(uint32_t));
    hc_buffer output = rig_zeros(sizeof totals);
    const probe_group_args args = {input.data, output.data};
    assert_done(HC_LAUNCH_COUNTED(device, probe_group, &args, count.data, LIMIT));
    rig_take(totals, &output);
    hc_release(device, &input);
    hc_release(device, &count);
    for (int group = 0; group < COUNT; group++) {
        check_group(values[group], &totals[group]);
    }
    for (int group = COUNT; group < LIMIT; group++) {
        assert_int_equal(totals[group].visits, 0);
    }
}

static void sort_keeps_values_with_their_keys(void **state)
{
    (void)state;
    enum { COUNT = 20001 };
    static hc_pair pairs[COUNT];
    for (uint64_t i = 0; i < COUNT; i++) {
        pairs[i] = (hc_pair){hc_mix(i), i};
    }
    hc_buffer buffer = rig_upload(pairs, sizeof pairs);
    assert_done(hc_sort(device, buffer.data, COUNT));
    rig_take(pairs, &buffer);
    for (int i = 0; i < COUNT; i++) {
        assert_true(i == 0 || pairs[i - 1].key < pairs[i].key);
        assert_int_equal(pairs[i].key, hc_mix(pairs[i].value));
    }
}

static void scan_sums_past_32_bits(void **state)
{
    (void)state;
    enum { COUNT = 20001 };
    static uint64_t values[COUNT];
    for (uint64_t i = 0; i < COUNT; i++) {
        values[i] = i << 20;
    }
    hc_buffer buffer = rig_upload(values, sizeof values);
    assert_done(hc_scan(device, buffer.data, COUNT));
    rig_take(values, &buffer);
    for (uint64_t i = 0; i < COUNT; i++) {
        assert_int_equal(values[i], (i * i - i) / 2 << 20);
    }
}

static void a_region_grows_in_place_with_zeros(void **state)
{
    (void)state;
    const size_t large = 5 << 20;
    hc_region region;
    assert_done(hc_region_reserve(device, &region, large));
    assert_done(hc_region_grow(device, &region, 6));
    char *start = region.data;
    assert_done(hc_copy(device, start, "voxel", 6));
    assert_done(hc_region_grow(device, &region, large));
    assert_false(hc_region_grow(device, &region, 2 * large));
    assert_int_equal(device->error.status, HC_NO_MEMORY);

    g_autofree char *seen = g_malloc(large);
    g_autofree char *expected = g_malloc0(large);
    memcpy(expected, "voxel", 6);
    assert_done(hc_copy(device, seen, start, large));
    assert_memory_equal(seen, expected, large);
    hc_region_free(device, &region);
}

static void an_impossible_allocation_leaves_the_device_usable(void **state)
{
    (void)state;
    hc_region region;
    assert_false(hc_region_reserve(device, &region, (size_t)1 << 60));
    assert_null(region.data);
    uint32_t word = 0;
    hc_buffer buffer = rig_upload(&(uint32_t){7}, sizeof word);
    rig_take(&word, &buffer);
    assert_int_equal(word, 7);
}

static void a_mirror_carries_data_both_ways(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    hc_mirror mirror;
    assert_done(hc_mirror_create(device, &mirror, COUNT * sizeof(uint32_t)));
    uint32_t *words = mirror.on_host.data;
    for (uint32_t i = 0; i < COUNT; i++) {
        words[i] += 5 * i;
    }
    const probe_each_args args = {HC_EXTENT(COUNT), mirror.on_device.data};
    assert_done(hc_mirror_upload(device, &mirror) && HC_LAUNCH_EACH(device, probe_index, &args));
    assert_done(hc_mirror_download(device, &mirror));
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_int_equal(words[i], 6 * i + 1);
    }
    hc_mirror_destroy(device, &mirror);
}

static void pinned_memory_of_the_hosts_takes_queued_copies(void **state)
{
    (void)state;
    enum { BYTES = 1 << 16 };
    g_autofree char *own = g_strnfill(BYTES, 'x');
    hc_buffer zeros = rig_zeros(BYTES);
    assert_done(hc_pin(device, own, BYTES));
    assert_int_equal(hc_pin(device, own, BYTES), !suite_uses_cuda()); /* a GPU knows it already */
    const hc_rows to = {own, 1, BYTES, BYTES, HC_PINNED};
    const hc_rows from = hc_packed_rows(&zeros, BYTES);
    assert_done(hc_queue_copy(device, &to, &from) && hc_unpin(device, own));
    assert_int_equal(own[0] | own[BYTES - 1], 0);
    hc_release(device, &zeros);
}

static hc_device *open_another(hc_device_desc desc)
{
    hc_error error;
    desc.target = device->target;
    hc_device *other = hc_open(&desc, &error);
    assert_non_null(other);
    assert_true(hc_enter(other));
    return other;
}

static void close_another(hc_device *other)
{
    hc_leave(other);
    hc_close(other);
}

static void the_pool_gives_back_what_is_above_its_threshold(void **state)
{
    (void)state;
    const size_t bytes = 100 << 20;
    const size_t thresholds[] = {1, 2 * bytes};
    for (int i = 0; i < 2; i++) {
        hc_device *other = open_another((hc_device_desc){.pool_keeps_bytes = thresholds[i]});
        hc_buffer buffer;
        assert_true(hc_allocate(other, &buffer, HC_DEVICE, bytes));
        assert_int_equal(other->device_bytes, bytes);
        hc_release(other, &buffer);
        assert_true(hc_finish(other));
        assert_int_equal(hc_pooled_bytes(other) >= bytes, suite_uses_cuda() && i == 1);
        close_another(other);
    }
}

static void events_order_and_time_two_streams(void **state)
{
    (void)state;
    enum { COUNT = 1 << 16, LAUNCHES = 20 };
    hc_device *urgent = open_another((hc_device_desc){.priority = 1000});
    assert_int_equal(urgent->priority > device->priority, suite_uses_cuda());
    hc_buffer words = rig_zeros(COUNT * sizeof(uint32_t));
    const probe_each_args args = {HC_EXTENT(COUNT), words.data};
    hc_event start = {0};
    hc_event end = {0};
    assert_done(hc_event_wait(device, &start) && hc_event_record(device, &start));
    for (int i = 0; i < LAUNCHES; i++) {
        assert_done(HC_LAUNCH_EACH(device, probe_index, &args));
    }
    assert_done(hc_event_record(device, &end));

    uint32_t last = 0;
    assert_true(hc_event_follow(urgent, &end) &&
                hc_copy(urgent, &last, &args.out[COUNT - 1], sizeof last));
    assert_int_equal(last, LAUNCHES * COUNT);
    double seconds = 0;
    assert_done(hc_event_elapsed(device, &start, &end, &seconds));
    assert_true(seconds > 0);
    hc_event_free(device, &start);
    hc_event_free(device, &end);
    hc_release(device, &words);
    close_another(urgent);
}

static void work_aside_follows_earlier_work_and_is_rejoined(void **state)
{
    (void)state;
    enum { COUNT = 1 << 18, LAUNCHES = 20, PHASES = 3 };
    hc_buffer words = rig_zeros(COUNT * sizeof(uint32_t));
    const probe_each_args args = {HC_EXTENT(COUNT), words.data};
    for (int phase = 0; phase < PHASES; phase++) {
        assert_done(phase == 1 ? hc_step_aside(device) : hc_rejoin(device));
        for (int i = 0; i < LAUNCHES; i++) {
            assert_done(HC_LAUNCH_EACH(device, probe_index, &args));
        }
        hc_step_back(device);
    }
    g_autofree uint32_t *sums = g_new(uint32_t, COUNT);
    rig_take(sums, &words);
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_int_equal(sums[i], PHASES * LAUNCHES * (i + 1));
    }
}

/* Rows at a random, odd place in `memory`, with no padding, a little or much. */
static hc_rows random_rows(GRand *random, const hc_buffer *memory)
{
    const size_t bytes = (size_t)g_rand_int_range(random, 1, g_rand_boolean(random) ? 20 : 5000);
    const size_t paddings[] = {0, 1, 2 * bytes};
    const size_t stride = bytes + paddings[g_rand_int_range(random, 0, 3)];
    const size_t offset = (size_t)g_rand_int_range(random, 0, 100);
    const int32_t most = (int32_t)MIN((memory->bytes - offset) / stride, 20000);
    return (hc_rows){(char *)memory->data + offset, (size_t)g_rand_int_range(random, 0, most),
                     bytes, stride, memory->space};
}

static void assert_rows_staged(const hc_rows *given, const hc_rows *staged)
{
    assert_true(given->count == 0 || staged->space == HC_DEVICE || !suite_uses_cuda());
    g_autofree char *found = g_malloc(given->count * given->bytes);
    const hc_rows packed = {found, given->count, given->bytes, given->bytes, HC_HOST};
    assert_done(hc_copy_rows(device, &packed, staged));
    for (size_t row = 0; row < given->count; row++) {
        assert_true(memcmp(found + row * given->bytes, (char *)given->data + row * given->stride,
                           given->bytes) == 0);
    }
}

enum { RANDOM_BYTES = 6 << 20 };

static hc_buffer random_memory(GRand *random, hc_space space)
{
    hc_buffer memory;
    assert_done(hc_allocate(device, &memory, space, RANDOM_BYTES));
    for (size_t word = 0; word < RANDOM_BYTES / sizeof(uint32_t); word++) {
        ((uint32_t *)memory.data)[word] = g_rand_int(random);
    }
    return memory;
}

static void stand_ins_carry_rows_of_any_shape_both_ways(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    hc_buffer source = random_memory(random, HC_HOST);
    hc_buffer target = random_memory(random, HC_HOST);
    for (int round = 0; round < 20; round++) {
        const hc_rows from = random_rows(random, &source);
        const ptrdiff_t offset = (char *)from.data - (char *)source.data;
        hc_rows reached[2] = {from, from};
        reached[1].data = (char *)target.data + offset;
        g_autofree char *expected = g_memdup2(target.data, target.bytes);
        for (size_t at = 0; at < from.count * from.stride; at += from.stride) {
            memcpy(expected + offset + at, (char *)from.data + at, from.bytes);
        }
        hc_stand_ins stand_ins = {0};
        assert_done(hc_reach(device, &stand_ins, &reached[0], HC_INPUT) &&
                    hc_reach(device, &stand_ins, &reached[1], HC_OUTPUT) &&
                    hc_queue_copy(device, &reached[1], &reached[0]) &&
                    hc_stand_ins_finish(device, &stand_ins, true));
        assert_true(memcmp(expected, target.data, target.bytes) == 0);
    }
    hc_release(device, &source);
    hc_release(device, &target);
}

static const hc_backend *real_backend;
static int refused_pins;

static void *allocate_but_never_pin(hc_device *asked, hc_space space, size_t bytes)
{
    if (space != HC_PINNED) {
        return real_backend->allocate(asked, space, bytes);
    }
    refused_pins++;
    hc_fail(&asked->error, HC_NO_MEMORY, "no memory can be pinned");
    return NULL;
}

/* On a device of its own, since the shared one keeps what it has pinned. */
static void stand_ins_work_without_pinned_memory(void **state)
{
    hc_device *shared = device;
    assert_int_equal(rig_setup(state), 0);
    real_backend = device->backend;
    static hc_backend refusing;
    refusing = *real_backend;
    refusing.allocate = allocate_but_never_pin;
    device->backend = &refusing;
    stand_ins_carry_rows_of_any_shape_both_ways(state);
    assert_int_equal(rig_teardown(state), 0);
    device = shared;
    assert_int_equal(refused_pins, suite_uses_cuda() ? 1 : 0);
}

static void staging_brings_rows_of_any_shape_and_space(void **state)
{
    (void)state;
    enum { PARTS = 3, CALLS = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    hc_buffer memories[2] = {random_memory(random, HC_HOST), random_memory(random, HC_PINNED)};
    for (int call = 0; call < CALLS; call++) {
        hc_rows given[PARTS];
        hc_rows staged[PARTS];
        for (int i = 0; i < PARTS; i++) {
            given[i] = staged[i] = random_rows(random, &memories[g_rand_boolean(random)]);
        }
        assert_done(hc_stage(device, staged, PARTS));
        for (int i = 0; i < PARTS; i++) {
            assert_rows_staged(&given[i], &staged[i]);
        }
    }
    hc_release(device, &memories[0]);
    hc_release(device, &memories[1]);
}

static void a_device_describes_itself(void **state)
{
    (void)state;
    assert_int_equal(device->warp_threads, suite_uses_cuda() ? 32 : 1);
    assert_int_equal(device->compute_capability >= 75, suite_uses_cuda());
    assert_true(device->processors > 0 && device->name[0] != 0);
    assert_in_range(device->memory_limit.bytes, 1, device->memory_bytes);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_run_once_each_up_to_a_count_on_the_device),
        cmocka_unit_test(sort_keeps_values_with_their_keys),
        cmocka_unit_test(scan_sums_past_32_bits),
        cmocka_unit_test(a_region_grows_in_place_with_zeros),
        cmocka_unit_test(an_impossible_allocation_leaves_the_device_usable),
        cmocka_unit_test(a_mirror_carries_data_both_ways),
        cmocka_unit_test(pinned_memory_of_the_hosts_takes_queued_copies),
        cmocka_unit_test(the_pool_gives_back_what_is_above_its_threshold),
        cmocka_unit_test(events_order_and_time_two_streams),
        cmocka_unit_test(work_aside_follows_earlier_work_and_is_rejoined),
        cmocka_unit_test(stand_ins_carry_rows_of_any_shape_both_ways),
        cmocka_unit_test(stand_ins_work_without_pinned_memory),
        cmocka_unit_test(staging_brings_rows_of_any_shape_and_space),
        cmocka_unit_test(a_device_describes_itself),
    };
    return SUITE_RUN(argc, argv, tests, rig_setup, rig_teardown);
}
