/* Rows of fields in a text file, however a program, a spreadsheet or a person wrote them.
 *
 * - Blanks, commas or semicolons separate fields. Double quotes keep a field together.
 * - A comma between digits is a decimal comma, if something else separates that line's fields.
 * - A field that starts with '#' starts a comment. Empty lines are passed over.
 * - Lines of words above the first number are titles; the last that holds names is the
 *   heading.
 *
 * The locale has no effect. */
#ifndef HOST_SCAN_TABLE_H
#define HOST_SCAN_TABLE_H

#include "host/scan/error.h"
#include "host/scan/scan_limits.h"

typedef struct table_line {
    char *fields[MAX_TABLE_COLUMNS];
    unsigned count; /* up to the last field that is not empty */
} table_line;

typedef struct table_row {
    table_line cells;
    table_line heading; /* may have been a comment */
    bool heading_is_comment;
    unsigned line;                   /* from 1 */
    unsigned point_line, comma_line; /* where each decimal mark was last seen; 0 if never */
} table_row;

typedef bool table_visitor(table_row *row, void *data, GError **error);

/* Visits each row, and puts the file and the line before the visitor's error. A file without rows
 * is an error. */
bool table_read(const char *path, size_t max_bytes, table_visitor *visit, void *data,
                GError **error);

/* Read `count` fields from `first` on. The second also takes NaN and infinity. */
bool table_numbers(table_row *row, unsigned first, unsigned count, double *values, GError **error);
bool table_any_numbers(table_row *row, unsigned first, unsigned count, double *values,
                       GError **error);

/* The column whose heading is one of the `names`, which '|' separates, in any case; or -1. */
int table_column(const table_row *row, const char *names);

/* Reads a whole string as one finite decimal number. */
bool number_parse(const char *text, double *value);

#endif
