/* A call on a hash with a bad argument is refused, names the cause and changes nothing. */
#include "tests/plugin/hash_model.h"

enum { KEYS = 4 };

static model *subject; /* no test may change it */
static svx_hash *hash;

/* Good arguments in host memory. Half of the keys are in the hash, so that any change shows. */
static call *good;
static svx_hash_batch batch;
static svx_array values[2];

static int make_hash(void **state G_GNUC_UNUSED)
{
    subject = NEW_MODEL(scattered_key, .key_words = 4, .value_bytes = {4, 6});
    subject->memory = SVX_MEMORY_HOST;
    hash = subject->hash;
    model_do(subject, INSERT, ids_from(0, KEYS, 1));
    good = call_new(subject, INSERT, ids_from(KEYS / 2, KEYS, 1));
    batch = (svx_hash_batch){sizeof batch, 0, good->keys.view, good->rows.view, good->flags.view};
    values[0] = good->values[0].view;
    values[1] = good->values[1].view;
    return 0;
}

static int check_hash_is_unchanged(void **state G_GNUC_UNUSED)
{
    model_check(subject);
    call_free(good);
    model_free(subject);
    return 0;
}

#define assert_bad_desc(change, cause)                                                             \
    assert_refused_after(desc, change, hash_api->create(&changed, &made, &last_error), cause)

TEST(descriptions)
{
    svx_hash_desc desc = {.struct_size = sizeof desc, .device = tested_device()};
    svx_hash *made = NULL;
    assert_bad_desc(key_words = SVX_MAX_KEY_WORDS + 1, "key_words");
    assert_bad_desc(value_bytes[0] = SVX_MAX_VALUE_BYTES + 1, "value_bytes");
    assert_bad_desc(value_bytes[0] = UINT64_C(1) << 32, "value_bytes");
    assert_bad_desc(device = 3, "device");
    assert_bad_desc(threads = SVX_MAX_THREADS + 1, "threads");
    assert_bad_desc(max_simd = 4, "simd");
    assert_null(made);
}

static bool is_refusal(svx_status status)
{
    return status == SVX_ERROR_ARGUMENT || status == SVX_ERROR_MEMORY;
}

TEST(impossible_capacities)
{
    const uint64_t capacities[] = {SVX_MAX_HASH_ROWS + 1, (UINT64_C(1) << 32) + 1, UINT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(capacities); i++) {
        const svx_hash_desc desc = {
            .struct_size = sizeof desc, .device = tested_device(), .capacity = capacities[i]};
        svx_hash *made = NULL;
        assert_true(is_refusal(hash_api->create(&desc, &made, NULL)));
        assert_null(made);
        assert_true(is_refusal(hash_api->reserve(hash, capacities[i], NULL)));
    }
}

TEST(defaults_and_empty_batches_are_allowed)
{
    AUTO_HASH made = NULL;
    assert_ok(hash_api->create(NULL, &made, &last_error));
    const svx_hash_batch empty = {sizeof empty, .keys.format = SVX_FORMAT_I32X3};
    assert_ok(hash_api->insert(made, &empty, NULL, &last_error));
    assert_ok(hash_api->erase(made, &empty, &last_error));
    assert_ok(hash_api->flush(made, &last_error));
    assert_int_equal(hash_info_of(made).size, 0);
    assert_int_equal(hash_info_of(made).device, suite_has_gpu() ? SVX_DEVICE_CUDA : SVX_DEVICE_CPU);
    assert_int_equal(subject->info.device, tested_device());
}

static svx_status insert_good_values(svx_hash *into, const svx_hash_batch *keys, svx_error *error)
{
    return hash_api->insert(into, keys, values, error);
}

#define assert_bad_batch(change, cause)                                                            \
    assert_refused_after(batch, change, slot(hash, &changed, &last_error), cause)

static void check_batches(batch_slot slot)
{
    assert_bad_batch(keys.format = SVX_FORMAT_I32X3, "keys.*format"); /* these have four words */
    assert_bad_batch(keys.stride = 12, "keys.*stride");
    assert_bad_batch(keys.stride = 18, "keys.*(stride|align|multiple)");
    assert_bad_batch(rows.format = SVX_FORMAT_F32, "rows.*format");
    assert_bad_batch(flags.format = SVX_FORMAT_U32, "flags.*format");
}

TEST(batches)
{
    check_batches(insert_good_values);
    check_batches(hash_api->activate);
    check_batches(hash_api->find);
    check_batches(hash_api->erase);
}

#define assert_bad_values(change, cause)                                                           \
    assert_refused_after(                                                                          \
        values[1], change,                                                                         \
        hash_api->insert(hash, &batch, (svx_array[]){values[0], changed}, &last_error), cause)

TEST(inserted_values)
{
    assert_bad_values(format = SVX_FORMAT_U8, "values.*format");
    assert_bad_values(stride = 5, "values.*stride");
}

#define assert_bad_rows(change, cause)                                                             \
    assert_refused_after(rows, change, slot(hash, 1, &changed, &elements, &last_error), cause)
#define assert_bad_elements(change, cause)                                                         \
    assert_refused_after(elements, change, slot(hash, 1, &rows, &changed, &last_error), cause)

static void check_row_copies(__typeof__(hash_api->read_rows) slot)
{
    uint32_t in_use[] = {model_row(subject, 0), model_row(subject, 1)};
    svx_array rows = host_array(in_use, SVX_FORMAT_U32, 2);
    svx_array elements = values[1];
    assert_refused(slot(hash, 2, &rows, &elements, &last_error), "buffer");
    assert_refused(slot(hash, SVX_KEY_BUFFER - 1, &rows, &elements, &last_error), "buffer");
    assert_bad_rows(format = SVX_FORMAT_U16, "rows.*format");
    assert_bad_elements(format = SVX_FORMAT_U8, "elements.*format");
    assert_bad_elements(stride = 4, "elements.*stride");
}

TEST(row_copies)
{
    check_row_copies(hash_api->read_rows);
    check_row_copies(hash_api->write_rows);
    uint32_t row = model_row(subject, 0);
    const svx_array rows = host_array(&row, SVX_FORMAT_U32, 1);
    assert_refused(hash_api->write_rows(hash, SVX_KEY_BUFFER, &rows, &batch.keys, &last_error),
                   "buffer|key");
}

TEST(another_layout_of_the_kernel_view)
{
    uint64_t view[128];
    assert_refused(hash_api->get_kernel_view(hash, UINT32_MAX, view, sizeof view, &last_error),
                   "layout");
}

#define ON_A_HASH(test) cmocka_unit_test_setup_teardown(test, make_hash, check_hash_is_unchanged)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_A_HASH(descriptions),
        ON_A_HASH(impossible_capacities),
        ON_A_HASH(defaults_and_empty_batches_are_allowed),
        ON_A_HASH(batches),
        ON_A_HASH(inserted_values),
        ON_A_HASH(row_copies),
        ON_A_HASH(another_layout_of_the_kernel_view),
    };
    return RIG_RUN(argc, argv, tests);
}
