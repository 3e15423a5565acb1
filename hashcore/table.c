#include "hashcore/table.h"

#include "hashcore/host_memory.h"
#include "hashcore/table_kernels.h"

#include <glib.h>
#include <inttypes.h>

enum {
    GROWTH_DIVISOR = 4,
    /* Small tables grow by more than their divisor says. */
    SMALL_STEP_ROWS = 2048,
    SMALL_STEP_BYTES = 16 << 20,
    /* Host memory for a GPU comes at about 4 GB/s, so a larger step would stall the caller. */
    SMALL_STEPS_PER_SPILL = 2
};

static uint32_t buckets_for(const hc_table *table, uint64_t capacity)
{
    return hc_divide_up((uint32_t)capacity, table->desc.keys_per_bucket);
}

/* With 4.5 entries a bucket, the most that insertion allows at the default load, 8.7% of buckets
 * need a second slab; this leaves eight standard deviations above that. Fuller buckets get enough
 * for the worst case. Other kernels erase without sweeping, until every bucket has had a second. */
static uint32_t pool_slabs_for(const hc_table *table, uint32_t buckets, uint32_t capacity,
                               bool exposed)
{
    const double expected = 0.088 * buckets;
    const uint32_t swept = table->desc.keys_per_bucket > HC_KEYS_PER_BUCKET
                               ? (capacity + capacity / HC_GAP_DIVISOR) / HC_SLAB_ENTRIES + 1
                               : (uint32_t)(expected + 8 * sqrt(expected)) + HC_SLABS_PER_WORD;
    return swept + (exposed ? buckets : 0);
}

/* What a row may cost, with the table's own share: buckets can reach twice the number needed. */
static size_t row_bytes(const hc_table *table)
{
    size_t bytes = (size_t)(table->view.key_words + 1) * sizeof(int32_t) +
                   2 * sizeof(hc_slab) / table->desc.keys_per_bucket +
                   sizeof(hc_slab) / HC_SLAB_ENTRIES;
    for (int i = 0; i < table->view.value_count; i++) {
        bytes += table->view.value_bytes[i];
    }
    return bytes;
}

static uint32_t small_step(const hc_table *table)
{
    return (uint32_t)CLAMP(SMALL_STEP_BYTES / row_bytes(table), 1, SMALL_STEP_ROWS);
}

static bool spills(const hc_table *table, int buffer)
{
    return table->desc.spilling_buffers >> buffer & 1;
}

/* Reserves or grows the key and value buffers, those that spill only as far as `resident` rows. */
static bool size_buffers(hc_table *table, hc_region_step step, size_t rows, size_t resident)
{
    for (int i = 0; i < table->view.value_count; i++) {
        const size_t bytes = (spills(table, i) ? resident : rows) * table->view.value_bytes[i];
        if (!step(table->device, &table->values[i], bytes)) {
            return false;
        }
    }
    return step(table->device, &table->keys,
                rows * (size_t)table->view.key_words * sizeof(int32_t));
}

static bool grow_buffers(hc_table *table, size_t rows)
{
    hc_device *device = table->device;
    const size_t held = table->view.capacity;
    const size_t resident =
        table->desc.spilling_buffers ? MIN(rows, table->desc.resident_rows) : rows;
    /* A table that goes on in host memory leaves a GPU room for its keys and for results. */
    const size_t kept_free =
        table->desc.spilling_buffers && device->target == HC_CUDA ? resident / 3 : 0;
    const size_t in_host_memory = rows - (device->target == HC_CUDA ? MAX(held, resident) : held);
    bool grown =
        (resident <= held ||
         hc_can_spare(device, (resident - held + kept_free) * row_bytes(table))) &&
        (rows == resident || hc_host_can_spare(device, in_host_memory * row_bytes(table))) &&
        size_buffers(table, hc_region_grow, rows, resident);
    for (int i = 0; grown && i < table->view.value_count; i++) {
        grown = hc_region_spill(device, &table->values[i], rows * table->view.value_bytes[i]);
    }
    return grown;
}

static bool grow_pool(hc_table *table, uint32_t slabs)
{
    const bool grown = hc_slab_store_grow(table->device, &table->slabs, slabs);
    table->view.pool = table->slabs.pool;
    return grown;
}

static void fill_in_defaults(hc_table *table)
{
    hc_table_desc *desc = &table->desc;
    hc_table_view *view = &table->view;
    view->seed = hc_mix(desc->seed);
    view->key_words = desc->key_words ? desc->key_words : HC_TAG_WORDS;
    while (view->value_count < HC_MAX_VALUE_BUFFERS && desc->value_bytes[view->value_count]) {
        view->value_bytes[view->value_count] = desc->value_bytes[view->value_count];
        view->value_count++;
    }
    desc->keys_per_bucket = desc->keys_per_bucket ? desc->keys_per_bucket : HC_KEYS_PER_BUCKET;
    desc->limit_name = desc->limit_name ? desc->limit_name : "max_capacity";
    desc->growth_divisor = desc->growth_divisor ? desc->growth_divisor : GROWTH_DIVISOR;

    const hc_limit limit = table->device->memory_limit;
    const uint64_t fit = CLAMP(limit.bytes / row_bytes(table), 1, HC_MAX_ROWS);
    if (!desc->spilling_buffers && (desc->max_capacity == 0 || desc->max_capacity > fit)) {
        desc->max_capacity = fit;
        desc->limit_name = limit.name;
    }
    desc->capacity =
        desc->capacity ? desc->capacity : MIN(hc_table_step(table), desc->max_capacity);
}

bool hc_table_create(hc_table *table, hc_device *device, const hc_table_desc *desc)
{
    *table = (hc_table){.device = device, .desc = *desc, .counters_current = true};
    fill_in_defaults(table);
    const uint32_t most = (uint32_t)table->desc.max_capacity;
    const uint32_t max_buckets = 2 * buckets_for(table, most); /* they grow by whole multiples */
    /* Enough for every key to share one chain, with as much again for gaps. */
    const uint32_t max_slabs = MAX(2 * hc_divide_up(most, HC_SLAB_ENTRIES),
                                   pool_slabs_for(table, max_buckets, most, true));
    if (!size_buffers(table, hc_region_reserve, most, most) ||
        !hc_region_reserve(device, &table->heap, most * sizeof(uint32_t)) ||
        !hc_region_reserve(device, &table->buckets, max_buckets * sizeof(hc_slab)) ||
        !hc_slab_store_create(device, &table->slabs, max_slabs) ||
        !hc_mirror_create(device, &table->counters, sizeof(hc_table_counters))) {
        return false;
    }
    table->view.buckets = table->buckets.data;
    table->view.keys = table->keys.data;
    table->view.counters = table->counters.on_device.data;
    for (int i = 0; i < table->view.value_count; i++) {
        table->view.values[i] = table->values[i].data;
    }
    return hc_table_reserve(table, table->desc.capacity);
}

void hc_table_destroy(hc_table *table)
{
    hc_device *device = table->device;
    for (int i = 0; i < table->view.value_count; i++) {
        hc_region_free(device, &table->values[i]);
    }
    hc_region_free(device, &table->keys);
    hc_region_free(device, &table->heap);
    hc_region_free(device, &table->buckets);
    hc_slab_store_destroy(device, &table->slabs);
    hc_mirror_destroy(device, &table->counters);
}

static bool zero_counter(hc_table *table, uint32_t *counter)
{
    table->counters_current = false;
    return hc_zero(table->device, counter, sizeof *counter);
}

static bool empty_chains(hc_table *table)
{
    return hc_zero(table->device, table->view.buckets,
                   table->view.bucket_count * sizeof(hc_slab)) &&
           hc_slab_store_reset(table->device, &table->slabs);
}

/* Spreads the keys over `bucket_count` buckets, a multiple of their present number. Each chain then
 * splits without mixing with another, so the pool cannot run short on the way. */
static bool relink(hc_table *table, uint32_t bucket_count)
{
    hc_device *device = table->device;
    hc_buffer rows = {0};
    bool done = hc_region_grow(device, &table->buckets, bucket_count * sizeof(hc_slab)) &&
                hc_table_list_rows(table, &rows) && empty_chains(table) &&
                hc_table_clear_shortage(table) && /* at which relinking would give up */
                zero_counter(table, &table->view.counters->erased);
    if (done) {
        table->view.bucket_count = bucket_count;
        const hc_table_args args = {HC_EXTENT((uint32_t)(rows.bytes / sizeof(uint32_t))),
                                    table->view, rows.data};
        done = HC_LAUNCH_EACH(device, hc_relink_row, &args);
    }
    hc_release(device, &rows);
    return done;
}

bool hc_table_reserve(hc_table *table, uint64_t capacity)
{
    hc_device *device = table->device;
    hc_table_view *view = &table->view;
    if (capacity <= view->capacity) {
        return true;
    }
    if (capacity > table->desc.max_capacity) {
        return hc_fail(&device->error, HC_NO_MEMORY, "%s allows a capacity of at most %" PRIu64,
                       table->desc.limit_name, table->desc.max_capacity);
    }
    const uint32_t present = MAX(view->bucket_count, 1);
    const uint32_t buckets = hc_divide_up(buckets_for(table, capacity), present) * present;
    if (!grow_buffers(table, capacity) ||
        (view->heap && !hc_region_grow(device, &table->heap, capacity * sizeof(uint32_t))) ||
        !grow_pool(table, pool_slabs_for(table, buckets, (uint32_t)capacity, table->exposed)) ||
        (buckets != view->bucket_count && !relink(table, buckets))) {
        return false;
    }
    view->capacity = (uint32_t)capacity;
    return true;
}

uint32_t hc_table_step(const hc_table *table)
{
    const hc_table_desc *desc = &table->desc;
    const uint32_t capacity = table->view.capacity;
    const uint32_t step = MAX(capacity / desc->growth_divisor, small_step(table));
    if (!desc->spilling_buffers) {
        return step;
    }
    return capacity < desc->resident_rows ? MIN(step, desc->resident_rows - capacity)
                                          : SMALL_STEPS_PER_SPILL * small_step(table);
}

static bool add_rows_up_to(hc_table *table, uint32_t wanted)
{
    const uint64_t capacity = table->view.capacity;
    uint64_t step =
        CLAMP(table->desc.max_capacity - capacity, 1, MAX(hc_table_step(table), wanted));
    /* Near the end of the device's memory, a smaller step may still fit. */
    while (!hc_table_reserve(table, capacity + step)) {
        if (table->device->error.status != HC_NO_MEMORY || step <= small_step(table)) {
            return false;
        }
        step /= 2;
    }
    return true;
}

static bool add_rows(hc_table *table, uint32_t wanted)
{
    if (add_rows_up_to(table, wanted)) {
        return true;
    }
    hc_table_desc *desc = &table->desc;
    const hc_table_desc planned = *desc;
    if (!desc->spilling_buffers || table->view.capacity >= desc->resident_rows ||
        table->device->target != HC_CUDA || table->device->error.status != HC_NO_MEMORY) {
        return false;
    }
    desc->resident_rows = table->view.capacity;
    if (desc->resident_rows + desc->most_spilled_rows < desc->max_capacity) {
        desc->max_capacity = desc->resident_rows + desc->most_spilled_rows;
        desc->limit_name = desc->spill_limit_name;
    }
    const bool spilled = add_rows_up_to(table, wanted);
    *desc = spilled ? *desc : planned;
    return spilled;
}

bool hc_table_relieve(hc_table *table, uint32_t shortage, uint32_t rows)
{
    if (shortage & HC_STALLED) {
        return hc_fail(&table->device->error, HC_FAILED, "a thread stalled in the hash table");
    }
    table->counters_current = false;
    /* A pool that cannot grow has room for every key, once the gaps are closed. */
    return (!(shortage & HC_SHORT_OF_SLABS) ||
            grow_pool(table, 2 * hc_slab_store_size(&table->slabs))) &&
           (!(shortage & HC_SHORT_OF_ROWS) || add_rows(table, rows)) && hc_table_sweep(table) &&
           hc_table_clear_shortage(table);
}

bool hc_table_clear_shortage(hc_table *table)
{
    return zero_counter(table, &table->view.counters->shortage);
}

bool hc_table_clear(hc_table *table)
{
    hc_table_view *view = &table->view;
    view->stale_values = true;
    table->counters_current = table->unchecked = table->lost_keys = false;
    table->most_keys = table->most_entries = 0;
    return empty_chains(table) && hc_zero(table->device, view->counters, sizeof *view->counters) &&
           hc_zero(table->device, view->heap, view->heap ? view->capacity * sizeof(uint32_t) : 0);
}

bool hc_table_allow_erasing(hc_table *table)
{
    if (!hc_region_grow(table->device, &table->heap, table->view.capacity * sizeof(uint32_t))) {
        return false;
    }
    table->view.heap = table->heap.data;
    table->view.stale_values = true;
    return true;
}

bool hc_table_expose(hc_table *table)
{
    table->exposed = true;
    hc_table_counters counters;
    /* A kernel that ran short of slabs would do so again, however many rows the host reserves. */
    return hc_table_allow_erasing(table) &&
           grow_pool(table,
                     pool_slabs_for(table, table->view.bucket_count, table->view.capacity, true)) &&
           hc_table_read_counters(table, &counters) &&
           hc_table_relieve(table, counters.shortage & HC_SHORT_OF_SLABS, 0);
}

bool hc_table_sweep(hc_table *table)
{
    hc_table_counters counters;
    if (!hc_table_read_counters(table, &counters)) {
        return false;
    }
    table->most_entries = counters.size;
    const hc_table_args args = {HC_EXTENT(table->view.bucket_count), table->view, NULL};
    return counters.erased == 0 || (HC_LAUNCH_EACH(table->device, hc_sweep_bucket, &args) &&
                                    zero_counter(table, &table->view.counters->erased));
}

static bool fetch_counters(hc_table *table)
{
    hc_device *device = table->device;
    hc_table_counters *known = &table->known_counters;
    hc_table_counters *signals = table->counters.on_host.data;
    *signals = (hc_table_counters){0};
    const hc_send_args args = {table->view.counters, signals};
    return HC_LAUNCH(device, hc_send_counters, &args, 1) &&
           hc_await(device, &signals->size, &known->size) &&
           hc_await(device, &signals->erased, &known->erased) &&
           hc_await(device, &signals->shortage, &known->shortage);
}

bool hc_table_read_counters(hc_table *table, hc_table_counters *counters)
{
    if ((table->exposed || !table->counters_current) && !fetch_counters(table)) {
        return false;
    }
    table->counters_current = true;
    *counters = table->known_counters;
    table->lost_keys |= table->unchecked && counters->shortage;
    table->unchecked = false;
    table->most_keys = counters->size;
    table->most_entries = (uint64_t)counters->size + counters->erased;
    return true;
}
