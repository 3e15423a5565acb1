#include "host/scan/slice.h"

static bool parse_part(char *text, int64_t omitted, int64_t *value, GError **error)
{
    *value = omitted;
    if (*g_strstrip(text) &&
        !g_ascii_string_to_signed(text, 10, -INT64_MAX, INT64_MAX, value, NULL)) {
        return HOST_FAIL(error, "'%s' is not a whole number of at most 18 digits", text);
    }
    return true;
}

bool slice_parse(const char *text, slice *result, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    guint part_count = g_strv_length(parts);
    if (part_count < 2 || part_count > 3) {
        return HOST_FAIL(error, "'%s' is not START:STOP or START:STOP:STEP, such as :50 or ::5",
                         text);
    }
    result->step = 1;
    if (part_count == 3 && !parse_part(parts[2], 1, &result->step, error)) {
        return false;
    }
    if (result->step == 0) {
        return HOST_FAIL(error, "the step of '%s' is zero", text);
    }
    int64_t far_end = result->step > 0 ? INT64_MAX : -INT64_MAX;
    return parse_part(parts[0], -far_end, &result->start, error) &&
           parse_part(parts[1], far_end, &result->stop, error);
}

/* Going backwards, the ends lie from -1 to length - 1 instead of from 0 to length. */
static int64_t resolve_end(int64_t end, int64_t step, size_t length)
{
    int64_t lowest = step > 0 ? 0 : -1;
    int64_t from_front = end < 0 ? end + (int64_t)length : end;
    return CLAMP(from_front, lowest, lowest + (int64_t)length);
}

size_t slice_count(slice selection, size_t length)
{
    int64_t start = resolve_end(selection.start, selection.step, length);
    int64_t stop = resolve_end(selection.stop, selection.step, length);
    int64_t span = selection.step > 0 ? stop - start : start - stop;
    return span > 0 ? (size_t)((span - 1) / ABS(selection.step) + 1) : 0;
}

size_t slice_index(slice selection, size_t length, size_t nth)
{
    int64_t start = resolve_end(selection.start, selection.step, length);
    return (size_t)(start + (int64_t)nth * selection.step);
}

char *slice_format_rest(slice selection, size_t length, size_t nth)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu:", slice_index(selection, length, nth));
    if (ABS(selection.stop) != INT64_MAX) {
        g_string_append_printf(text, "%" G_GINT64_FORMAT, selection.stop);
    }
    if (selection.step != 1) {
        g_string_append_printf(text, ":%" G_GINT64_FORMAT, selection.step);
    }
    return g_string_free(text, FALSE);
}
