#include "hashcore/batch_kernels.h"

#include <glib.h>

enum { WRITING_GROUPS = 7 }; /* a processor; see writing_groups */

#define LAUNCH_BATCH(table, name, args, groups)                                                    \
    ((table)->view.key_words == HC_TAG_WORDS                                                       \
         ? HC_LAUNCH_AS((table)->device, name##_int3, args, groups)                                \
         : HC_LAUNCH_AS((table)->device, name##_any, args, groups))

static uint32_t groups_for(size_t keys)
{
    return hc_divide_up((uint32_t)keys, HC_GROUP_KEYS);
}

/* Groups differ in how long they take, so a GPU does best to start each by itself. */
static hc_groups single_groups(const hc_batch_args *args)
{
    const uint32_t count = groups_for(args->batch.keys.count);
    return (hc_groups){.limit = count, .at_once = count};
}

/* Writes all over a table that the cache cannot hold go faster when fewer are under way. */
static hc_groups writing_groups(const hc_table *table, const hc_batch_args *args)
{
    const hc_device *device = table->device;
    hc_groups groups = single_groups(args);
    if (table->view.bucket_count * sizeof(hc_slab) > device->cache_bytes) {
        groups.at_once = device->processors * WRITING_GROUPS;
    }
    return groups;
}

typedef bool (*batch_step)(hc_table *table, hc_batch_args *args);

/* Runs `step` with the batch within the kernels' reach. Outputs come back after a shortage too. */
static bool run_batch(hc_table *table, const hc_batch *batch, batch_step step)
{
    hc_device *device = table->device;
    hc_batch_args args = {.batch = *batch};
    hc_stand_ins stand_ins = {0};
    bool reached = hc_reach(device, &stand_ins, &args.batch.keys, HC_INPUT) &&
                   hc_reach(device, &stand_ins, &args.batch.rows, HC_OUTPUT) &&
                   hc_reach(device, &stand_ins, &args.batch.flags, HC_OUTPUT);
    for (int i = 0; reached && i < table->view.value_count; i++) {
        reached = hc_reach(device, &stand_ins, &args.batch.values[i], HC_INPUT);
    }
    /* A call that waits anyway may as well make sure. */
    args.may_run_short = device->target != HC_CUDA || stand_ins.count > 0;
    const bool done = reached && (batch->keys.count == 0 || step(table, &args));
    const bool has_output = done || args.is_retry;
    return hc_stand_ins_close(device, &stand_ins, has_output) && done;
}

static bool find(hc_table *table, hc_batch_args *args)
{
    args->table = table->view;
    return LAUNCH_BATCH(table, hc_find_keys, args, single_groups(args));
}

static bool erase(hc_table *table, hc_batch_args *args)
{
    table->counters_current = false;
    const bool allowed = hc_table_allow_erasing(table);
    args->table = table->view;
    return allowed && LAUNCH_BATCH(table, hc_erase_keys, args, writing_groups(table, args));
}

static bool launch_insert(hc_table *table, hc_batch_args *args)
{
    table->counters_current = false;
    table->most_keys += args->batch.keys.count;
    table->most_entries += args->batch.keys.count;
    args->table = table->view;
    return LAUNCH_BATCH(table, hc_insert_keys, args, writing_groups(table, args));
}

/* Whether `count` new keys are sure of rows, and as good as sure of slabs. */
static bool surely_fits(const hc_table *table, size_t count)
{
    const uint64_t capacity = table->view.capacity;
    return !table->exposed && table->desc.keys_per_bucket <= HC_KEYS_PER_BUCKET &&
           table->most_keys + count <= capacity &&
           table->most_entries + count <= capacity + capacity / HC_GAP_DIVISOR;
}

/* Replaces the bounds by the truth, mends an earlier shortage, and sweeps if gaps are worth it. */
static bool take_stock(hc_table *table)
{
    hc_table_counters counters;
    return hc_table_read_counters(table, &counters) &&
           (!counters.shortage ||
            hc_table_relieve(table, counters.shortage & HC_SHORT_OF_SLABS, 0)) &&
           (counters.erased <= table->view.capacity / HC_GAP_DIVISOR || hc_table_sweep(table));
}

bool hc_table_finish(hc_table *table)
{
    if (!take_stock(table) || !hc_finish(table->device)) {
        return false;
    }
    const bool lost_keys = table->lost_keys;
    table->lost_keys = false;
    return !lost_keys ||
           hc_fail(&table->device->error, HC_NO_MEMORY,
                   "keys of an earlier call collided so often that some got no row; insert them "
                   "again, or use another seed");
}

/* Inserts, and while some keys found no room, grows and tries those again. */
static bool insert_with_growth(hc_table *table, hc_batch_args *args)
{
    hc_table_counters counters;
    args->may_run_short = true;
    while (launch_insert(table, args) && hc_table_read_counters(table, &counters)) {
        if (!counters.shortage) {
            return true;
        }
        args->is_retry = true;
        const uint32_t doubling = MIN(table->view.capacity, (uint32_t)args->batch.keys.count);
        if (!hc_table_relieve(table, counters.shortage, doubling)) {
            /* With the shortage still on record, this only finds the twins of keys that got in. */
            (void)(launch_insert(table, args) && hc_table_clear_shortage(table));
            return false;
        }
    }
    return false;
}

static bool insert(hc_table *table, hc_batch_args *args)
{
    const size_t count = args->batch.keys.count;
    if ((args->may_run_short || !surely_fits(table, count)) && !take_stock(table)) {
        return false;
    }
    if (!args->may_run_short && surely_fits(table, count)) {
        table->unchecked = true;
        return launch_insert(table, args);
    }
    return insert_with_growth(table, args);
}

bool hc_table_insert(hc_table *table, const hc_batch *batch)
{
    return run_batch(table, batch, insert);
}

bool hc_table_find(hc_table *table, const hc_batch *batch)
{
    return run_batch(table, batch, find);
}

bool hc_table_erase(hc_table *table, const hc_batch *batch)
{
    return run_batch(table, batch, erase);
}

static bool transfer(hc_table *table, int buffer, hc_transfer_args args)
{
    hc_device *device = table->device;
    const hc_table_view *view = &table->view;
    const bool of_keys = buffer == HC_KEY_BUFFER;
    const size_t bytes =
        of_keys ? (size_t)view->key_words * sizeof(int32_t) : view->value_bytes[buffer];
    args.buffer = (hc_rows){of_keys ? (void *)view->keys : view->values[buffer], view->capacity,
                            bytes, bytes, HC_DEVICE};
    hc_stand_ins stand_ins = {0};
    const bool done =
        hc_reach(device, &stand_ins, &args.rows, HC_INPUT) &&
        hc_reach(device, &stand_ins, &args.elements, args.into_table ? HC_INPUT : HC_OUTPUT) &&
        HC_LAUNCH(device, hc_transfer_rows, &args, groups_for(args.rows.count));
    return hc_stand_ins_close(device, &stand_ins, done) && done;
}

bool hc_table_read(hc_table *table, int buffer, const hc_rows *rows, const hc_rows *elements)
{
    return transfer(table, buffer, (hc_transfer_args){.rows = *rows, .elements = *elements});
}

bool hc_table_write(hc_table *table, int buffer, const hc_rows *rows, const hc_rows *elements)
{
    return transfer(table, buffer,
                    (hc_transfer_args){.rows = *rows, .elements = *elements, .into_table = true});
}
