/* Every slot is called with each of its arguments spoilt in turn. A fault that can be detected
 * gives a status and a cause, and changes nothing. */
#include "tests/abi/slots.h"

#if SLABVOX_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

static const slot *tested;
static argument_id spoilt;
static bool is_optional;
static uint64_t first_digest;
static unsigned calls, mistakes;

/* ---- One call ---- */

typedef enum verdict { ACCEPTED, REFUSED, FAILS, EITHER } verdict;

static void require(bool holds, const char *what, const svx_error *error, int line)
{
    if (!holds) {
        print_error("line %d, %s, %s: %s (status %d: %s)\n", line, tested->name,
                    arguments[spoilt].name, what, error->status, error->message);
        mistakes++;
    }
}

static bool may_fail_with(verdict expected, svx_status status)
{
    switch (expected) {
    case ACCEPTED:
        return status == SVX_ERROR_INEXACT; /* a sound frame, but not the one in the map */
    case REFUSED:
        return status == SVX_ERROR_ARGUMENT;
    default:
        return status != SVX_ERROR_DEVICE && status != SVX_ERROR_DEVICE_LOST;
    }
}

static bool leaves_stale_pointer(void)
{
    bool stale = false;
    for (argument_id id = 0; id < ARGUMENTS; id++) {
        stale |= arguments[id].kind == NEW_POINTER && uses[id] && id != spoilt &&
                 *(void **)passed[id] != NULL;
    }
    return stale;
}

/* Makes the call as the arguments stand, and then puts everything back. `cause` is a regular
 * expression. */
#define expect(expected, cause) expect_at(expected, cause, __LINE__)
static void expect_at(verdict expected, const char *cause, int line)
{
    static const outputs unwritten;
    const uint64_t frames = frames_taken();
    svx_error error = {-1, "not written"};
    const svx_status status = slot_call(tested, &error);
    calls++;
    require(status == error.status && (status == SVX_OK) == !error.message[0], "the error is off",
            &error, line);
    if (status == SVX_OK) {
        require(expected == ACCEPTED || expected == EITHER, "it was accepted", &error, line);
        slot_drop_products();
    } else {
        require(may_fail_with(expected, status), "wrong status", &error, line);
        require(expected == ACCEPTED || g_regex_match_simple(cause, error.message, 0, 0), cause,
                &error, line);
        require(!leaves_stale_pointer(), "a stale pointer is left", &error, line);
        require(memcmp((const char *)&written, (const char *)&unwritten, sizeof written) == 0,
                "it wrote output", &error, line);
    }
    if (content_digest() != first_digest || frames_taken() != frames) {
        require(status == SVX_OK, "it failed, but changed something", &error, line);
        restore_content();
    }
    arguments_reset();
}

/* Runs `spoil` for each argument of each slot. */
static void spoil_all(void (*spoil)(const argument *shape))
{
    first_digest = content_digest();
    calls = mistakes = 0;
    for (tested = slots; tested->call; tested++) {
        spoilt = MAP;
        expect(ACCEPTED, "");
        use taken[ARGUMENTS];
        memcpy(taken, uses, sizeof taken);
        for (spoilt = 0; spoilt < ARGUMENTS; spoilt++) {
            is_optional = taken[spoilt] == OPTIONAL;
            if (taken[spoilt]) {
                spoil(&arguments[spoilt]);
            }
        }
    }
    print_message("%u calls\n", calls);
    assert_int_equal(mistakes, 0);
}

#define SPOILING(name)                                                                             \
    static void spoil_##name(const argument *shape);                                               \
    TEST(name)                                                                                     \
    {                                                                                              \
        spoil_all(spoil_##name);                                                                   \
    }                                                                                              \
    static void spoil_##name(const argument *shape)

static void set_word(size_t offset, uint32_t value)
{
    memcpy((char *)passed[spoilt] + offset, &value, sizeof value);
}

/* ---- Pointers and structs ---- */

SPOILING(null_pointers)
{
    if (shape->kind != NUMBER) {
        passed[spoilt] = NULL;
        expect(is_optional ? ACCEPTED : REFUSED, "is NULL");
    }
}

SPOILING(misaligned_pointers)
{
    for (size_t offset = 1; shape->kind != NUMBER && offset < shape->alignment; offset *= 2) {
        if (shape->kind == HANDLE) {
            passed[spoilt] = (char *)passed[spoilt] + offset;
        } else {
            argument_move(spoilt, offset, shape->size);
        }
        expect(REFUSED, "is misaligned");
    }
}

SPOILING(handles_of_the_other_kind)
{
    if (shape->kind == HANDLE) {
        passed[spoilt] = passed[spoilt == HASH ? MAP : HASH];
        expect(REFUSED, "points to no (map|hash)");
    }
}

static void resize(size_t size, size_t claimed)
{
    argument_move(spoilt, 0, size);
    set_word(0, (uint32_t)claimed);
}

SPOILING(short_and_long_structs)
{
    if (shape->kind != SIZED_INPUT && shape->kind != SIZED_OUTPUT) {
        return;
    }
    const size_t sizes[] = {0, sizeof(uint32_t), shape->size - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        resize(MAX(sizes[i], sizeof(uint32_t)), sizes[i]);
        expect(REFUSED, "struct_size");
    }
    resize(shape->size, UINT32_MAX);
    expect(REFUSED, "struct_size");

    resize(shape->size + 8, shape->size + 8);
    expect(ACCEPTED, "");
    resize(shape->size + 8, shape->size + 8);
    set_word(shape->size + 4, 1);
    expect(shape->kind == SIZED_INPUT ? REFUSED : ACCEPTED, "struct_size");
}

/* ---- Numbers and text ---- */

static void set_number(uint64_t value)
{
    *(uint64_t *)passed[spoilt] = value;
}

SPOILING(zero_and_huge_numbers)
{
    if (shape->kind == NUMBER) {
        set_number(0);
        expect(EITHER, ".");
        set_number(UINT64_MAX - 1); /* one more is SVX_KEY_BUFFER */
        expect(FAILS, ".");
    }
    if (spoilt == MEMORY) {
        set_number(SVX_MEMORY_PINNED);
        expect(ACCEPTED, "");
        set_number(SVX_MEMORY_DEVICE);
        expect(suite_uses_cuda() ? ACCEPTED : REFUSED, "device memory");
    }
}

SPOILING(empty_and_huge_texts)
{
    enum { HUGE_TEXT = 100000 };
    if (shape->kind == TEXT) {
        set_word(0, 0);
        expect(REFUSED, "is empty");
        argument_move(spoilt, 0, HUGE_TEXT + 1);
        memset((char *)passed[spoilt] + strlen(shape->good), 'a', HUGE_TEXT - strlen(shape->good));
        expect(FAILS, "too long");
    }
}

static bool lies_within(size_t offset, size_t start, size_t size)
{
    return offset >= start && offset < start + size;
}

/* A wrong address or extent of memory cannot always be detected. */
static bool describes_memory(const argument *shape, size_t offset)
{
    bool found = (shape->channels_at && lies_within(offset, shape->channels_at, sizeof(void *))) ||
                 (shape->stream_at && lies_within(offset, shape->stream_at, sizeof(void *)));
    for (const view_field *view = shape->views; view->name; view++) {
        found |= lies_within(offset, view->offset,
                             view->traits & IS_IMAGE ? sizeof(svx_image) : sizeof(svx_array));
    }
    return found;
}

/* In the upper half of a double, these make zero, nearly the greatest of each sign, and NaN. */
SPOILING(zero_and_huge_fields)
{
    static const uint32_t values[] = {0, 0x7FEFFFFF, 0xFFEFFFFF, UINT32_MAX};
    if (shape->reserved_at) {
        set_word(shape->reserved_at, 1);
        expect(REFUSED, "reserved");
    }
    /* Hundreds of maps take long to make on a GPU, and the checks are the same. */
    if ((shape->kind != SIZED_INPUT && shape->kind != INPUT) ||
        (spoilt == MAP_DESC && suite_uses_cuda())) {
        return;
    }
    for (size_t offset = 0; offset < shape->size; offset += sizeof *values) {
        for (size_t i = 0; !describes_memory(shape, offset) && i < G_N_ELEMENTS(values); i++) {
            if (memcmp((const char *)shape->good + offset, &values[i], sizeof *values) != 0) {
                set_word(offset, values[i]);
                expect(EITHER, ".");
            }
        }
    }
}

/* ---- Views ---- */

#define expect_of_view(type, change, expected, cause)                                              \
    do {                                                                                           \
        g_autofree char *pattern = g_strdup_printf("(%s).*(%s)", view->name, cause);               \
        ((type *)((char *)passed[spoilt] + view->offset))->change;                                 \
        expect(expected, pattern);                                                                 \
    } while (0)

#define expect_of_array(change, expected, cause) expect_of_view(svx_array, change, expected, cause)
#define expect_of_image(change, expected, cause) expect_of_view(svx_image, change, expected, cause)

static size_t alignment_of(svx_format format)
{
    const bool has_bytes =
        format == SVX_FORMAT_U8 || format == SVX_FORMAT_RGB8 || format == SVX_FORMAT_ROW;
    return has_bytes ? 1 : format == SVX_FORMAT_U16 ? 2 : 4;
}

/* These fields begin arrays and images alike. */
static void spoil_address(const view_field *view, const svx_array *good)
{
    const size_t alignment = alignment_of(good->format);
    expect_of_array(data = NULL, view->traits & IS_OPTIONAL ? ACCEPTED : REFUSED, "NULL");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the last address that there is
    expect_of_array(data = (void *)(0 - alignment), REFUSED, "end of memory");
    if (alignment > 1) {
        expect_of_array(data = (char *)good->data + alignment / 2, REFUSED, "misaligned");
    }
    expect_of_array(format = 0, REFUSED, "format");
    expect_of_array(format = SVX_FORMAT_U64, REFUSED, "format");
    expect_of_array(format = UINT32_MAX, REFUSED, "format");
}

static void spoil_extent_of_array(const view_field *view, const svx_array *good)
{
    const bool leads = view->traits & SETS_COUNT;
    expect_of_array(count = 0, leads ? ACCEPTED : REFUSED, "count");
    expect_of_array(count = good->count - 1, leads ? ACCEPTED : REFUSED, "count");
    expect_of_array(count = UINT64_MAX, leads ? REFUSED : ACCEPTED, "count");
    expect_of_array(count = good->count + (UINT64_C(1) << 55), leads ? REFUSED : ACCEPTED, "count");
    expect_of_array(stride = UINT64_MAX - 63, REFUSED, "stride");
    if (good->format != SVX_FORMAT_U8) {
        expect_of_array(stride = 1, REFUSED, "stride");
    }
    if (alignment_of(good->format) > 1) {
        expect_of_array(stride = 13, REFUSED, "misaligned");
    }
}

static void spoil_extent_of_image(const view_field *view, const svx_image *good)
{
    expect_of_image(width = 0, REFUSED, "size");
    expect_of_image(height = 0, REFUSED, "size");
    expect_of_image(width = UINT32_MAX, REFUSED, "size");
    expect_of_image(height = SVX_MAX_IMAGE_SIDE + 1, REFUSED, "size");
    expect_of_image(row_stride = UINT64_MAX - 63, REFUSED, "stride");
    expect_of_image(row_stride = WIDTH - 4, REFUSED, "stride");
    if (alignment_of(good->format) > 1) {
        expect_of_image(row_stride = 4 * WIDTH + 2, REFUSED, "misaligned");
    }
}

SPOILING(bad_views)
{
    for (const view_field *view = shape->views; view->name; view++) {
        const void *good = (const char *)shape->good + view->offset;
        spoil_address(view, good);
        if (view->traits & IS_IMAGE) {
            spoil_extent_of_image(view, good);
        } else {
            spoil_extent_of_array(view, good);
        }
    }
}

static void *on_gpu; /* as large as any view; NULL on the CPU */

SPOILING(wrong_memory_spaces)
{
    for (const view_field *view = shape->views; view->name; view++) {
        expect_of_array(memory = SVX_MEMORY_PINNED + 1, REFUSED, "memory space");
        expect_of_array(memory = UINT32_MAX, REFUSED, "memory space");
        expect_of_array(memory = SVX_MEMORY_DEVICE, REFUSED, "device memory");
        expect_of_array(memory = SVX_MEMORY_PINNED, on_gpu ? REFUSED : ACCEPTED, "pinned memory");
        if (on_gpu) {
            expect_of_array(data = on_gpu, REFUSED, "host memory");
            ((svx_array *)((char *)passed[spoilt] + view->offset))->data = on_gpu;
            expect_of_array(memory = SVX_MEMORY_PINNED, REFUSED, "pinned memory");
        }
    }
}

/* ---- The rest ---- */

TEST(the_error_may_be_null_or_misaligned)
{
    uint32_t room[sizeof(svx_error) / sizeof(uint32_t) + 1];
    char *odd = (char *)room + 1;
    for (tested = slots; tested->call; tested++) {
        passed[MAP] = passed[HASH] = passed[NEW_MAP] = passed[NEW_HASH] = NULL;
        memset(room, 0, sizeof room);
        assert_int_equal(slot_call(tested, NULL), SVX_ERROR_ARGUMENT);
        assert_int_equal(slot_call(tested, (svx_error *)odd), SVX_ERROR_ARGUMENT);
        assert_contains(odd + offsetof(svx_error, message), "is NULL");
    }
    arguments_reset();
}

TEST(functions_and_streams_are_checked)
{
    svx_error error;
    assert_int_equal(plugin.mesh->stream(passed[MAP], NULL, NULL, NULL, &error),
                     SVX_ERROR_ARGUMENT);
    assert_contains(error.message, "take is NULL");
    const svx_map_desc desc = {sizeof desc, .cuda_stream = SVX_EVERY_STREAM};
    assert_int_equal(plugin.api->create_map(&desc, passed[NEW_MAP], &error), SVX_ERROR_ARGUMENT);
    assert_contains(error.message, "SVX_EVERY_STREAM");
    assert_int_equal(plugin.api->follow_stream(passed[MAP], SVX_EVERY_STREAM, &error), SVX_OK);
    assert_int_equal(plugin.api->precede_stream(passed[MAP], SVX_EVERY_STREAM, &error),
                     SVX_ERROR_ARGUMENT);
    assert_contains(error.message, "SVX_EVERY_STREAM");
}

TEST(slots_without_a_status_ignore_what_cannot_be_theirs)
{
    const uint64_t digest = content_digest();
    assert_null(plugin.api->get_table(NULL, SVX_VERSION_MAJOR, 0));
    assert_null(plugin.api->get_table("", SVX_VERSION_MAJOR, 0));
    assert_null(plugin.api->get_table(SVX_MESH_TABLE, 0, 0));
    assert_null(plugin.api->get_table(SVX_MESH_TABLE, UINT32_MAX, UINT32_MAX));
    void *const pointers[] = {NULL, (char *)passed[MAP] + 1, (char *)passed[HASH] + 4};
    for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++) {
        plugin.api->destroy_map(pointers[i]);
        plugin.api->release(pointers[i]);
        plugin.hash->destroy(pointers[i]);
    }
    plugin.api->destroy_map(passed[HASH]);
    plugin.hash->destroy(passed[MAP]);
    assert_int_equal(content_digest(), digest);
}

TEST(no_slot_is_left_out)
{
    for (size_t table_at = offsetof(svx_plugin, api); table_at < sizeof plugin;
         table_at += sizeof(void *)) {
        const uint32_t *size = NULL;
        memcpy((void *)&size, (const char *)&plugin + table_at, sizeof size);
        for (size_t at = offsetof(svx_api, get_table); at < *size; at += sizeof(void *)) {
            const slot *which = slots;
            while (which->name && (which->table_at != table_at || which->slot_at != at)) {
                which++;
            }
            if (!which->name) {
                fail_msg("slots.c lacks the slot at %zu of the table at %zu", at, table_at);
            }
        }
    }
}

static int open_with_gpu_memory(void **state)
{
#if SLABVOX_HAS_CUDA
    if (suite_uses_cuda()) {
        assert_int_equal(cudaMalloc(&on_gpu, sizeof written), cudaSuccess);
    }
#endif
    return arguments_open(state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_slot_is_left_out),
        cmocka_unit_test(null_pointers),
        cmocka_unit_test(misaligned_pointers),
        cmocka_unit_test(handles_of_the_other_kind),
        cmocka_unit_test(short_and_long_structs),
        cmocka_unit_test(zero_and_huge_numbers),
        cmocka_unit_test(empty_and_huge_texts),
        cmocka_unit_test(zero_and_huge_fields),
        cmocka_unit_test(bad_views),
        cmocka_unit_test(wrong_memory_spaces),
        cmocka_unit_test(the_error_may_be_null_or_misaligned),
        cmocka_unit_test(functions_and_streams_are_checked),
        cmocka_unit_test(slots_without_a_status_ignore_what_cannot_be_theirs),
    };
    return SUITE_RUN(argc, argv, tests, open_with_gpu_memory, arguments_close);
}
