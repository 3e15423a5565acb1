#include "host/scan/table.h"

#include "host/scan/text.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t"

enum { MAX_NUMBER_LENGTH = 127 };

/* ---- Numbers ---- */

static bool parse_any_number(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    if (end != text && *end == '#') { /* 1.#INF, -1.#IND and 1.#QNAN, from Microsoft's printf */
        *value = NAN;
        return g_str_has_prefix(end, "#IN") || g_str_has_prefix(end, "#QNAN");
    }
    return end != text && !*end && !strpbrk(text, "xX");
}

bool number_parse(const char *text, double *value)
{
    return parse_any_number(text, value) && isfinite(*value);
}

static bool parse_field(const char *field, double *value)
{
    const char *comma = strchr(field, ',');
    if (!comma) {
        return parse_any_number(field, value);
    }
    char copy[MAX_NUMBER_LENGTH + 1];
    if (g_strlcpy(copy, field, sizeof copy) > MAX_NUMBER_LENGTH) {
        return false;
    }
    copy[comma - field] = '.';
    return parse_any_number(copy, value);
}

/* In a file with both marks, one of them may be grouping thousands. */
static bool check_decimal_mark(table_row *row, const char *field, GError **error)
{
    if (strchr(field, ',')) {
        row->comma_line = row->line;
    } else if (strchr(field, '.')) {
        row->point_line = row->line;
    }
    return !row->comma_line || !row->point_line ||
           HOST_FAIL(error,
                     "'%.40s' is ambiguous, as line %u has a decimal comma and line %u a decimal "
                     "point; write 1.5 in place of 1,5",
                     field, row->comma_line, row->point_line);
}

static bool read_numbers(table_row *row, unsigned first, unsigned count, bool only_finite,
                         double *values, GError **error)
{
    for (unsigned i = 0; i < count; i++) {
        const char *field = first + i < row->cells.count ? row->cells.fields[first + i] : "";
        if (!*field) {
            return HOST_FAIL(error, "a number is missing in column %u", first + i + 1);
        }
        if (!parse_field(field, &values[i]) || (only_finite && !isfinite(values[i]))) {
            g_autofree char *shown = g_strescape(field, "\"");
            return HOST_FAIL(error, "'%.40s' is not a finite number", shown);
        }
        if (isfinite(values[i]) && !check_decimal_mark(row, field, error)) {
            return false;
        }
    }
    return true;
}

bool table_numbers(table_row *row, unsigned first, unsigned count, double *values, GError **error)
{
    return read_numbers(row, first, count, true, values, error);
}

bool table_any_numbers(table_row *row, unsigned first, unsigned count, double *values,
                       GError **error)
{
    return read_numbers(row, first, count, false, values, error);
}

/* ---- Lines ---- */

/* Spreadsheets write their errors with the same sign. */
static bool starts_comment(const char *text)
{
    if (*text != '#') {
        return false;
    }
    const size_t word = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const bool is_error = word > 0 && (text[1 + word] == '!' || text[1 + word] == '?');
    return !is_error && strncmp(text, "#N/A", 4) != 0;
}

/* The characters that end a field of this line. */
static const char *separators_of(const char *text)
{
    bool has_blank = false;
    bool has_separating_comma = false;
    for (const char *at = text; *at; at++) {
        if (*at == ';') {
            return BLANKS ";";
        }
        if (*at == ',') {
            has_separating_comma |=
                at == text || !g_ascii_isdigit(at[-1]) || !g_ascii_isdigit(at[1]);
        } else if (*at == ' ' || *at == '\t') {
            at += strspn(at, BLANKS) - 1;
            if (starts_comment(at + 1) || !at[1]) {
                break;
            }
            has_blank = true;
        }
    }
    return has_blank && !has_separating_comma ? BLANKS : BLANKS ",";
}

/* Cuts the field at `*text` off, and moves on to the next. */
static char *take_field(char **text, const char *separators)
{
    char *closing_quote = **text == '"' ? strchr(*text + 1, '"') : NULL;
    char *start = *text + (closing_quote != NULL);
    char *end = closing_quote ? closing_quote : start + strcspn(start, separators);
    char *next = end + (closing_quote != NULL);
    next += strspn(next, BLANKS);
    next += *next && strchr(separators, *next);
    *text = next + strspn(next, BLANKS);
    *end = '\0';
    return closing_quote ? g_strstrip(start) : start;
}

/* False if there are too many fields. */
static bool split(char *text, table_line *result)
{
    text += strspn(text, BLANKS);
    const char *separators = separators_of(text);
    result->count = 0;
    for (size_t column = 0; *text && !starts_comment(text); column++) {
        char *field = take_field(&text, separators);
        if (column < MAX_TABLE_COLUMNS) {
            result->fields[column] = field;
            result->count = *field ? (unsigned)column + 1 : result->count;
        } else if (*field) {
            return false;
        }
    }
    return true;
}

/* A field that merely starts like a number counts, or a mistyped first row would pass for a title.
 */
static bool is_title(const table_line *cells)
{
    for (unsigned i = 0; i < cells->count; i++) {
        const char *field = cells->fields[i];
        double value = 0;
        if (parse_field(field, &value) ||
            (i == 0 && g_ascii_isdigit(field[strspn(field, "+-.")]))) {
            return false;
        }
    }
    return true;
}

/* Names do not repeat, as the units below them do. A comment does not displace a real heading. */
static bool is_better_heading(const table_row *row, bool is_comment)
{
    for (unsigned i = 1; i < row->cells.count; i++) {
        if (*row->cells.fields[i] && g_str_equal(row->cells.fields[i], row->cells.fields[i - 1])) {
            return false;
        }
    }
    return !is_comment || row->heading_is_comment || row->heading.count == 0;
}

/* Sets the row's cells, which are none for a line that holds no data. */
static bool parse_line(table_row *row, char *text, bool above_data, GError **error)
{
    text += strspn(text, BLANKS);
    const bool is_comment = starts_comment(text);
    if (!split(above_data && is_comment ? text + strspn(text, "#") : text, &row->cells) &&
        !is_comment) {
        return HOST_FAIL(error, "more than %d columns", MAX_TABLE_COLUMNS);
    }
    if (above_data && row->cells.count > 0 && (is_comment || is_title(&row->cells))) {
        if (is_better_heading(row, is_comment)) {
            row->heading = row->cells;
            row->heading_is_comment = is_comment;
        }
        row->cells.count = 0;
    }
    return true;
}

bool table_read(const char *path, size_t max_bytes, table_visitor *visit, void *data,
                GError **error)
{
    g_autofree char *text = text_read(path, max_bytes, error);
    if (!text) {
        return false;
    }
    if (*text && text_line_of(text, text + strlen(text) - 1) > MAX_TABLE_LINES) {
        return HOST_FAIL(error, "%s: too many lines; the limit is %d", path, MAX_TABLE_LINES);
    }
    table_row row = {0};
    bool above_data = true;
    for (char *rest = text; rest;) {
        row.line++;
        if (!parse_line(&row, strsep(&rest, "\n"), above_data, error) ||
            (row.cells.count > 0 && !visit(&row, data, error))) {
            g_prefix_error(error, "%s:%u: ", path, row.line);
            return false;
        }
        above_data &= row.cells.count == 0;
    }
    return !above_data || HOST_FAIL(error, "%s: the file holds no numbers", path);
}

int table_column(const table_row *row, const char *names)
{
    for (const char *name = names; *name; name += *name == '|') {
        const size_t length = strcspn(name, "|");
        for (unsigned column = 0; column < row->heading.count; column++) {
            const char *heading = row->heading.fields[column];
            if (g_ascii_strncasecmp(heading, name, length) == 0 && !heading[length]) {
                return (int)column;
            }
        }
        name += length;
    }
    return -1;
}
