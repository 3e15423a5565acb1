/* The hash table of the ABI: argument checks around hashcore/table.h. */
#include "hashcore/table.h"
#include "plugin/arguments.h"
#include "plugin/result.h"
#include "plugin/slots.h"

#include <glib.h>

static_assert(SVX_MAX_KEY_WORDS == HC_MAX_KEY_WORDS &&
                  SVX_MAX_VALUE_BUFFERS == HC_MAX_VALUE_BUFFERS &&
                  SVX_MAX_HASH_ROWS == HC_MAX_ROWS && SVX_NO_ROW == HC_NONE,
              "the header states the table's limits");

struct svx_hash {
    handle base;
    hc_table table;
};

static bool create_table(handle *base, const void *desc)
{
    return hc_table_create(&((svx_hash *)base)->table, base->device, desc);
}

static void destroy_table(handle *base)
{
    hc_table_destroy(&((svx_hash *)base)->table);
}

static const handle_kind hash_kind = {"hash", sizeof(svx_hash), create_table, destroy_table};

static bool begin(svx_hash *hash)
{
    return handle_begin((handle *)hash, &hash_kind);
}

static svx_status end(svx_hash *hash, bool succeeded, svx_error *error)
{
    return handle_end((handle *)hash, &hash_kind, succeeded, error);
}

static hc_error *error_of(svx_hash *hash)
{
    return &hash->base.device->error;
}

/* ---- Life ---- */

static bool check_desc(hc_error *error, const svx_hash_desc *desc, hc_table_desc *table)
{
    *table = (hc_table_desc){.key_words = (int)desc->key_words,
                             .capacity = desc->capacity,
                             .max_capacity = desc->max_capacity,
                             .seed = desc->seed,
                             .keys_per_bucket = desc->keys_per_bucket};
    for (int i = 0; i < SVX_MAX_VALUE_BUFFERS; i++) {
        if (!check_at_most(error, desc->value_bytes[i], SVX_MAX_VALUE_BYTES, "value_bytes")) {
            return false;
        }
        if (i > 0 && desc->value_bytes[i] && !desc->value_bytes[i - 1]) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "value_bytes[%d] is set, but a zero before it ends the list", i);
        }
        table->value_bytes[i] = (uint32_t)desc->value_bytes[i];
    }
    return check_at_most(error, desc->key_words, SVX_MAX_KEY_WORDS, "key_words") &&
           check_at_most(error, desc->keys_per_bucket, SVX_MAX_HASH_ROWS, "keys_per_bucket") &&
           check_at_most(error, desc->max_capacity, SVX_MAX_HASH_ROWS, "max_capacity") &&
           check_at_most(error, desc->capacity,
                         desc->max_capacity ? desc->max_capacity : SVX_MAX_HASH_ROWS, "capacity") &&
           check_at_most(error, desc->reserved, 0, "reserved");
}

static svx_status create(const svx_hash_desc *desc, svx_hash **hash, svx_error *error)
{
    static const svx_hash_desc defaults = {.struct_size = sizeof defaults};
    hc_error cause = {0};
    hc_table_desc table;
    if (!CHECK_POINTER(&cause, hash, "hash")) {
        return report_status(&cause, error);
    }
    desc = desc ? desc : &defaults;
    const bool valid = CHECK_INPUT_STRUCT(&cause, desc, "desc") && check_desc(&cause, desc, &table);
    *hash =
        valid ? (svx_hash *)handle_open(&hash_kind, DEVICE_CHOICE_OF(desc), &table, &cause) : NULL;
    return report_status(*hash ? NULL : &cause, error);
}

static void destroy(svx_hash *hash)
{
    handle_destroy((handle *)hash, &hash_kind);
}

static svx_status allocate(svx_hash *hash, svx_memory memory, uint64_t bytes,
                           const svx_buffer **buffer, svx_error *error)
{
    SET_OUTPUT(buffer, NULL);
    return end(hash, begin(hash) && result_allocate(&hash->base, memory, bytes, buffer), error);
}

static svx_status follow_stream(svx_hash *hash, void *cuda_stream, svx_error *error)
{
    return end(hash, begin(hash) && handle_follow(&hash->base, cuda_stream), error);
}

static svx_status precede_stream(svx_hash *hash, void *cuda_stream, svx_error *error)
{
    return end(hash, begin(hash) && handle_precede(&hash->base, cuda_stream), error);
}

static svx_status clear(svx_hash *hash, svx_error *error)
{
    return end(hash, begin(hash) && hc_table_clear(&hash->table), error);
}

static svx_status reserve(svx_hash *hash, uint64_t capacity, svx_error *error)
{
    return end(hash,
               begin(hash) && hc_table_reserve(&hash->table, capacity) &&
                   hc_finish(hash->base.device),
               error);
}

static svx_status flush(svx_hash *hash, svx_error *error)
{
    return end(hash, begin(hash) && hc_table_finish(&hash->table), error);
}

/* ---- Batches ---- */

/* An array of `count` rows of a buffer. */
static bool check_elements(svx_hash *hash, int buffer, const svx_array *array, uint64_t count,
                           const char *name, hc_rows *rows)
{
    const hc_table_view *view = &hash->table.view;
    element_type type = {FORMAT_BIT(SVX_FORMAT_ROW), 0, 1};
    if (buffer == HC_KEY_BUFFER) {
        type.formats |= view->key_words == 3 ? FORMAT_BIT(SVX_FORMAT_I32X3) : 0;
        type.bytes = (size_t)view->key_words * sizeof(int32_t);
        type.alignment = sizeof(int32_t);
    } else {
        type.bytes = view->value_bytes[buffer];
    }
    return check_array_of(hash->base.device, array, type, count, name, rows);
}

static bool check_batch(svx_hash *hash, const svx_hash_batch *given, hc_batch *batch)
{
    hc_device *device = hash->base.device;
    *batch = (hc_batch){0};
    if (!CHECK_INPUT_STRUCT(&device->error, given, "batch")) {
        return false;
    }
    const uint64_t count = given->keys.count;
    return check_at_most(&device->error, given->reserved, 0, "reserved") &&
           check_at_most(&device->error, count, SVX_MAX_HASH_ROWS, "keys.count") &&
           check_elements(hash, HC_KEY_BUFFER, &given->keys, count, "keys", &batch->keys) &&
           (!given->rows.data ||
            check_array(device, &given->rows, SVX_FORMAT_U32, count, "rows", &batch->rows)) &&
           (!given->flags.data ||
            check_array(device, &given->flags, SVX_FORMAT_U8, count, "flags", &batch->flags));
}

static bool check_values(svx_hash *hash, const svx_array *values, hc_batch *batch)
{
    bool valid = true;
    for (int i = 0; valid && i < hash->table.view.value_count; i++) {
        char name[32];
        (void)g_snprintf(name, sizeof name, "values[%d]", i);
        valid = CHECK_POINTER(error_of(hash), values, "values") &&
                check_elements(hash, i, &values[i], batch->keys.count, name, &batch->values[i]);
    }
    return valid;
}

static svx_status insert(svx_hash *hash, const svx_hash_batch *given, const svx_array *values,
                         svx_error *error)
{
    hc_batch batch;
    const bool done = begin(hash) && check_batch(hash, given, &batch) &&
                      check_values(hash, values, &batch) && hc_table_insert(&hash->table, &batch);
    return end(hash, done, error);
}

static svx_status run_batch(svx_hash *hash, const svx_hash_batch *given,
                            bool (*operation)(hc_table *table, const hc_batch *batch),
                            svx_error *error)
{
    hc_batch batch;
    return end(hash,
               begin(hash) && check_batch(hash, given, &batch) && operation(&hash->table, &batch),
               error);
}

static svx_status activate(svx_hash *hash, const svx_hash_batch *batch, svx_error *error)
{
    return run_batch(hash, batch, hc_table_insert, error);
}

static svx_status find(svx_hash *hash, const svx_hash_batch *batch, svx_error *error)
{
    return run_batch(hash, batch, hc_table_find, error);
}

static svx_status erase(svx_hash *hash, const svx_hash_batch *batch, svx_error *error)
{
    return run_batch(hash, batch, hc_table_erase, error);
}

/* ---- Rows ---- */

static bool transfer(svx_hash *hash, uint32_t buffer, const svx_array *rows,
                     const svx_array *elements, bool writing)
{
    hc_error *error = error_of(hash);
    const int buffers = hash->table.view.value_count;
    if (buffer == SVX_KEY_BUFFER && writing) {
        return hc_fail(error, HC_BAD_ARGUMENT, "the key buffer cannot be written");
    }
    if (buffer != SVX_KEY_BUFFER && buffer >= (uint32_t)buffers) {
        return hc_fail(error, HC_BAD_ARGUMENT, "there is no value buffer %u: the hash has %d",
                       buffer, buffers);
    }
    const int chosen = buffer == SVX_KEY_BUFFER ? HC_KEY_BUFFER : (int)buffer;
    hc_rows picks;
    hc_rows data;
    return CHECK_POINTER(error, rows, "rows") &&
           check_at_most(error, rows->count, SVX_MAX_HASH_ROWS, "rows.count") &&
           check_array(hash->base.device, rows, SVX_FORMAT_U32, rows->count, "rows", &picks) &&
           check_elements(hash, chosen, elements, rows->count, "elements", &data) &&
           (writing ? hc_table_write : hc_table_read)(&hash->table, chosen, &picks, &data);
}

static svx_status read_rows(svx_hash *hash, uint32_t buffer, const svx_array *rows,
                            const svx_array *elements, svx_error *error)
{
    return end(hash, begin(hash) && transfer(hash, buffer, rows, elements, false), error);
}

static svx_status write_rows(svx_hash *hash, uint32_t buffer, const svx_array *rows,
                             const svx_array *elements, svx_error *error)
{
    return end(hash, begin(hash) && transfer(hash, buffer, rows, elements, true), error);
}

/* ---- What the hash holds ---- */

static svx_status make_list(svx_hash *hash, svx_memory memory, const svx_u32_list **list,
                            bool (*fill)(hc_table *table, hc_buffer *items), svx_error *error)
{
    SET_OUTPUT(list, NULL);
    if (!begin(hash) || !CHECK_POINTER(error_of(hash), list, "list")) {
        return end(hash, false, error);
    }
    hc_buffer arrays[RESULT_ARRAYS] = {0};
    const bool filled =
        check_memory(hash->base.device, memory, "the list") && fill(&hash->table, &arrays[0]);
    result *made = result_make(&hash->base, filled, arrays, memory);
    if (made) {
        made->numbers = (svx_u32_list){.struct_size = sizeof made->numbers,
                                       .items = result_view(made, 0, SVX_FORMAT_U32)};
        *list = &made->numbers;
    }
    return end(hash, made != NULL, error);
}

static svx_status list_rows(svx_hash *hash, svx_memory memory, const svx_u32_list **list,
                            svx_error *error)
{
    return make_list(hash, memory, list, hc_table_list_rows, error);
}

static svx_status list_bucket_sizes(svx_hash *hash, svx_memory memory, const svx_u32_list **list,
                                    svx_error *error)
{
    return make_list(hash, memory, list, hc_table_list_bucket_sizes, error);
}

static bool describe(svx_hash *hash, svx_hash_info *given)
{
    hc_table_census census;
    if (!CHECK_OUTPUT_STRUCT(error_of(hash), given, "info") || !hc_table_finish(&hash->table) ||
        !hc_table_take_census(&hash->table, &census)) {
        return false;
    }
    svx_hash_info info = {.size = census.size,
                          .capacity = census.capacity,
                          .buckets = census.buckets,
                          .load_factor = census.load_factor,
                          .pool_slabs = census.pool_slabs,
                          .taken_slabs = census.taken_slabs,
                          .table_bytes = census.bytes,
                          .keys = hash->table.view.keys};
    for (int i = 0; i < hash->table.view.value_count; i++) {
        info.values[i] = hash->table.view.values[i];
    }
    FILL_IN_DEVICE(&info, &hash->base);
    write_struct(given, &info, sizeof info);
    return true;
}

static svx_status get_info(svx_hash *hash, svx_hash_info *info, svx_error *error)
{
    return end(hash, begin(hash) && describe(hash, info), error);
}

static bool expose(svx_hash *hash, uint32_t layout_version, void *view, uint64_t view_bytes)
{
    if (layout_version != HC_LAYOUT_VERSION || view_bytes != sizeof(hc_table_view)) {
        return hc_fail(error_of(hash), HC_BAD_ARGUMENT,
                       "the plugin has layout version %d with a view of %zu bytes; compile the "
                       "kernels with its hashcore/slab_hash.h",
                       HC_LAYOUT_VERSION, sizeof(hc_table_view));
    }
    if (!CHECK_POINTER(error_of(hash), view, "view") || !hc_table_expose(&hash->table) ||
        !hc_finish(hash->base.device)) {
        return false;
    }
    memcpy(view, &hash->table.view, sizeof(hc_table_view));
    return true;
}

static svx_status get_kernel_view(svx_hash *hash, uint32_t layout_version, void *view,
                                  uint64_t view_bytes, svx_error *error)
{
    return end(hash, begin(hash) && expose(hash, layout_version, view, view_bytes), error);
}

const svx_hash_api hash_table = {
    TABLE_HEAD(svx_hash_api),
    .create = create,
    .destroy = destroy,
    .allocate = allocate,
    .follow_stream = follow_stream,
    .precede_stream = precede_stream,
    .insert = insert,
    .activate = activate,
    .find = find,
    .erase = erase,
    .read_rows = read_rows,
    .write_rows = write_rows,
    .list_rows = list_rows,
    .list_bucket_sizes = list_bucket_sizes,
    .clear = clear,
    .reserve = reserve,
    .flush = flush,
    .get_info = get_info,
    .get_kernel_view = get_kernel_view,
};
