#include "bench/hash_trial.h"

#include "bench/hash_check.h"
#include "bench/timing.h"

enum { UNWRITTEN_BYTE = 0xEE }; /* makes neither a flag nor a row */

/* Keys are used as a window that churn slides along the array. Those next to it are absent. */
static size_t first_present(hash_operation operation, bool after_churn, size_t count)
{
    return after_churn || operation == HASH_CHURN ? CHURN_TURNOVERS * count : 0;
}

size_t trial_keys_needed(hash_operation operation, bool after_churn, size_t count)
{
    return first_present(operation, after_churn, count) +
           (operation == HASH_FIND_ABSENT ? 2 : 1) * count;
}

static size_t present_keys(const hash_trial *trial)
{
    return first_present(trial->operation, trial->after_churn, trial->keys.count);
}

static svx_hash_batch batch_of(const hash_trial *trial, size_t first, size_t count)
{
    return (svx_hash_batch){
        .struct_size = sizeof(svx_hash_batch),
        .keys = trial_array(trial, trial->keys.items + first, SVX_FORMAT_I32X3, count),
        .rows = trial_array(trial, trial->rows, SVX_FORMAT_U32, count),
        .flags = trial_array(trial, trial->flags, SVX_FORMAT_U8, count),
    };
}

static svx_status add_keys(const hash_trial *trial, size_t first, size_t count, svx_error *cause)
{
    const svx_hash_batch batch = batch_of(trial, first, count);
    if (!trial->values) {
        return trial->plugin->hash->activate(trial->hash, &batch, cause);
    }
    const char *first_value = trial->values + first % trial->keys.count * trial->value_bytes;
    const svx_array values = trial_array(trial, first_value, SVX_FORMAT_ROW, count);
    return trial->plugin->hash->insert(trial->hash, &batch, &values, cause);
}

static svx_status find_keys(const hash_trial *trial, size_t first, svx_error *cause)
{
    const svx_hash_batch batch = batch_of(trial, first, trial->keys.count);
    return trial->plugin->hash->find(trial->hash, &batch, cause);
}

static svx_status erase_keys(const hash_trial *trial, size_t first, size_t count, svx_error *cause)
{
    const svx_hash_batch batch = batch_of(trial, first, count);
    return trial->plugin->hash->erase(trial->hash, &batch, cause);
}

static svx_status churn(const hash_trial *trial, svx_error *cause)
{
    size_t count = trial->keys.count;
    size_t part = count / CHURN_PARTS;
    svx_status status = SVX_OK;
    for (size_t first = 0; status == SVX_OK && first < CHURN_TURNOVERS * count; first += part) {
        status = erase_keys(trial, first, part, cause);
        if (status == SVX_OK) {
            status = add_keys(trial, first + count, part, cause);
        }
    }
    return status;
}

static svx_status operate(const hash_trial *trial, const svx_u32_list **list, svx_error *cause)
{
    size_t count = trial->keys.count;
    switch (trial->operation) {
    case HASH_INSERT:
    case HASH_ACTIVATE:
        return add_keys(trial, 0, count, cause);
    case HASH_FIND:
        return find_keys(trial, present_keys(trial), cause);
    case HASH_FIND_ABSENT:
        return find_keys(trial, present_keys(trial) + count, cause);
    case HASH_ERASE:
        return erase_keys(trial, present_keys(trial), count, cause);
    case HASH_LIST:
        return trial->plugin->hash->list_rows(trial->hash, trial->place->memory, list, cause);
    default:
        return churn(trial, cause);
    }
}

static bool adds_keys(const hash_trial *trial)
{
    return trial->operation == HASH_INSERT || trial->operation == HASH_ACTIVATE;
}

static bool changes_table(const hash_trial *trial)
{
    return adds_keys(trial) || trial->operation == HASH_ERASE || trial->operation == HASH_CHURN;
}

/* Brings the table into the state that the operation starts from, and leaves the device idle. */
static bool reset_table(const hash_trial *trial, GError **error)
{
    const svx_hash_api *api = trial->plugin->hash;
    svx_error cause;
    return plugin_ok(api->clear(trial->hash, &cause), &cause, error) &&
           (adds_keys(trial) ||
            plugin_ok(add_keys(trial, 0, trial->keys.count, &cause), &cause, error)) &&
           (!trial->after_churn || plugin_ok(churn(trial, &cause), &cause, error)) &&
           plugin_ok(api->flush(trial->hash, &cause), &cause, error);
}

static bool time_operation(const void *context, double *ms, GError **error)
{
    const hash_trial *trial = context;
    device *place = trial->place;
    const svx_u32_list *list = NULL;
    svx_error cause;
    bool timed = (!changes_table(trial) || reset_table(trial, error)) &&
                 place->calls->start_stopwatch(place, error) &&
                 plugin_ok(operate(trial, &list, &cause), &cause, error) &&
                 place->calls->stop_stopwatch(place, ms, error);
    trial->plugin->api->release(list);
    return timed;
}

static bool check_answers(const hash_trial *trial, const svx_u32_list *list, GError **error)
{
    const hash_key *present = trial->keys.items + present_keys(trial);
    svx_error cause;
    switch (trial->operation) {
    case HASH_INSERT:
    case HASH_ACTIVATE:
        return check_flags(trial, trial->keys.distinct, error) && check_rows(trial, present, error);
    case HASH_FIND:
        return check_flags(trial, trial->keys.count, error) && check_rows(trial, present, error);
    case HASH_FIND_ABSENT:
        return check_flags(trial, 0, error) && check_no_rows(trial, error);
    case HASH_ERASE:
        return check_flags(trial, trial->keys.distinct, error);
    case HASH_LIST:
        return check_list(trial, list, error);
    default:
        return plugin_ok(find_keys(trial, present_keys(trial), &cause), &cause, error) &&
               check_flags(trial, trial->keys.count, error) && check_rows(trial, present, error);
    }
}

/* Runs the operation once more, into outputs that hold no earlier answer. */
static bool check_operation(const hash_trial *trial, GError **error)
{
    const device_calls *calls = trial->place->calls;
    size_t count = trial->keys.count;
    const svx_u32_list *list = NULL;
    svx_error cause;
    bool right = (!changes_table(trial) || reset_table(trial, error)) &&
                 calls->fill(trial->rows, UNWRITTEN_BYTE, count * sizeof *trial->rows, error) &&
                 calls->fill(trial->flags, UNWRITTEN_BYTE, count, error) &&
                 plugin_ok(operate(trial, &list, &cause), &cause, error) &&
                 check_answers(trial, list, error);
    trial->plugin->api->release(list);
    return right;
}

bool trial_run(const hash_trial *trial, unsigned repeats, hash_figures *figures, GError **error)
{
    *figures = (hash_figures){.keys = trial->keys.count};
    if (trial->operation == HASH_CHURN) {
        figures->keys *= 2 * CHURN_TURNOVERS; /* each key is erased, and another inserted */
    }
    if (!changes_table(trial) && !reset_table(trial, error)) {
        return false;
    }
    if (trial->operation != HASH_MEASURE_BYTES &&
        !(median_ms(time_operation, trial, repeats, &figures->ms, error) &&
          check_operation(trial, error))) {
        return false;
    }
    svx_hash_info info; /* asked for last, because that tidies the table */
    if (!plugin_hash_info(trial->plugin, trial->hash, &info, error)) {
        return false;
    }
    figures->table_bytes_per_key = (double)info.table_bytes / (double)trial->keys.distinct;
    return check_count("keys in the table", info.size,
                       trial->operation == HASH_ERASE ? 0 : trial->keys.distinct, error);
}
