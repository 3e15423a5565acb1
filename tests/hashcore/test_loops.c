/* For-each, reductions, atomics on numbers, and warps. */
#include "tests/hashcore/rig.h"

static const hc_extent extents[] = {HC_EXTENT(1000),         HC_EXTENT(1),
                                    HC_EXTENT(33, 70),       HC_EXTENT(5, 1, 99),
                                    HC_EXTENT(7, 9, 11, 13), HC_EXTENT(1, 1, 1, 100),
                                    HC_EXTENT(10, 0, 10)};

/* Steps through an extent as nested loops would. */
static void advance(const hc_extent *extent, hc_index *index)
{
    index->flat++;
    for (int axis = 0; axis < HC_MAX_DIMENSIONS && ++index->at[axis] == extent->size[axis];
         axis++) {
        index->at[axis] = 0;
    }
}

static void for_each_visits_every_index_once(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(extents); i++) {
        const size_t count = hc_extent_count(&extents[i]);
        g_autofree uint32_t *out = g_new(uint32_t, count + 1);
        hc_buffer buffer = rig_zeros((count + 1) * sizeof *out);
        const probe_each_args args = {extents[i], buffer.data};
        assert_done(HC_LAUNCH_EACH(device, probe_index, &args));
        rig_take(out, &buffer);
        for (hc_index at = {{0}, 0}; at.flat < count; advance(&extents[i], &at)) {
            assert_int_equal(out[at.flat] - 1,
                             at.at[0] | at.at[1] << 10 | at.at[2] << 17 | at.at[3] << 24);
        }
        assert_int_equal(out[count], 0);
    }
}

static void a_range_too_large_to_launch_is_refused(void **state)
{
    (void)state;
    const probe_each_args args = {HC_EXTENT(1U << 16, 1U << 16, 1U << 16, 1U << 16), NULL};
    assert_false(HC_LAUNCH_EACH(device, probe_index, &args));
    assert_int_equal(device->error.status, HC_BAD_ARGUMENT);
}

static double expected_result(const probe_reduce_args *args, int result, double start)
{
    const hc_op op = args->reduction.ops[result];
    double total = start;
    for (hc_index at = {{0}, 0}; at.flat < hc_extent_count(&args->extent);
         advance(&args->extent, &at)) {
        const double value = probe_value(at, result, args->shift);
        if (at.flat % 3 != 0) {
            total = op == HC_SUM       ? total + value
                    : op == HC_MINIMUM ? fmin(total, value)
                                       : fmax(total, value);
        }
    }
    return total;
}

#define DEFINE_CHECK(suffix)                                                                       \
    static void check_##suffix(probe_reduce_args args, int count)                                  \
    {                                                                                              \
        hc_##suffix results[HC_MAX_RESULTS] = {0};                                                 \
        for (int i = 0; i < count; i++) {                                                          \
            args.reduction.ops[i] = (uint8_t)(i % 3);                                              \
            results[i] = hc_identity_##suffix(i % 3);                                              \
        }                                                                                          \
        hc_buffer buffer = rig_upload(results, sizeof results);                                    \
        args.reduction.results = buffer.data;                                                      \
        args.reduction.count = count;                                                              \
        assert_done(HC_LAUNCH_EACH(device, probe_##suffix, &args));                                \
        rig_take(results, &buffer);                                                                \
        for (int i = 0; i < HC_MAX_RESULTS; i++) {                                                 \
            const double start = (double)hc_identity_##suffix(i % 3);                              \
            assert_true((double)results[i] == (i < count ? expected_result(&args, i, start) : 0)); \
        }                                                                                          \
    }

DEFINE_CHECK(i32)
DEFINE_CHECK(i64)
DEFINE_CHECK(f32)
DEFINE_CHECK(f64)

/* Values that are all negative, mixed and all positive. */
static void reductions_match_a_plain_loop(void **state)
{
    (void)state;
    static const double shifts[] = {-300, -50, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(extents); i++) {
        for (size_t shift = 0; shift < G_N_ELEMENTS(shifts); shift++) {
            probe_reduce_args args = {.extent = extents[i], .shift = shifts[shift]};
            check_i32(args, 3);
            check_f32(args, 3);
            args.shift *= 1 << 30; /* past what the narrow types hold */
            check_i64(args, 3);
            check_f64(args, shift == 0 ? HC_MAX_RESULTS : (int)(i + shift));
        }
    }
}

static void warps_vote_and_exchange(void **state)
{
    (void)state;
    enum { COUNT = 300 }; /* ends in a part of a warp */
    uint32_t agrees[COUNT];
    hc_buffer buffer = rig_zeros(sizeof agrees);
    const probe_each_args args = {HC_EXTENT(COUNT), buffer.data};
    assert_done(HC_LAUNCH_EACH(device, probe_warp, &args));
    rig_take(agrees, &buffer);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(agrees[i], 1);
    }
}

static void quick_division_rounds_correctly(void **state)
{
    (void)state;
    uint32_t wrong = 0;
    hc_buffer count = rig_zeros(sizeof wrong);
    const probe_each_args args = {HC_EXTENT(1U << 23), count.data};
    assert_done(HC_LAUNCH_EACH(device, probe_division, &args));
    rig_take(&wrong, &count);
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(for_each_visits_every_index_once),
        cmocka_unit_test(a_range_too_large_to_launch_is_refused),
        cmocka_unit_test(reductions_match_a_plain_loop),
        cmocka_unit_test(warps_vote_and_exchange),
        cmocka_unit_test(quick_division_rounds_correctly),
    };
    return SUITE_RUN(argc, argv, tests, rig_setup, rig_teardown);
}
