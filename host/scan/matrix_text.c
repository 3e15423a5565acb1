#include "host/scan/matrix_text.h"

#include "host/scan/file.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t"
#define DELIMITERS ",;"

enum { MAX_FILE_BYTES = 1 << 20, MAX_NUMBERS = 16 };

typedef struct matrix {
    unsigned count, columns;
    double values[MAX_NUMBERS];  /* row-major */
    unsigned lines[MAX_NUMBERS]; /* where each value stood, from 1 */
} matrix;

bool number_parse(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value) && !strpbrk(text, "xX");
}

static bool append_number(matrix *m, const char *word, size_t length, unsigned line, GError **error)
{
    g_autofree char *text = g_strndup(word, length);
    double value = 0;
    if (!number_parse(text, &value)) {
        g_autofree char *shown = g_strescape(text, "\"");
        return HOST_FAIL(error, "'%.40s' is not a finite number", shown);
    }
    if (m->count == MAX_NUMBERS) {
        return HOST_FAIL(error, "more than the %d numbers of a 4x4 matrix", MAX_NUMBERS);
    }
    m->lines[m->count] = line;
    m->values[m->count++] = value;
    return true;
}

/* A row that mixes commas with other separators, as "1,5 2,5" does, could be read in two ways. */
static bool append_row(matrix *m, const char *text, unsigned line, GError **error)
{
    bool split_by_comma = false;
    bool split_otherwise = false;
    text += strspn(text, BLANKS);
    while (text[strspn(text, BLANKS DELIMITERS)]) {
        size_t length = strcspn(text, BLANKS DELIMITERS);
        if (length == 0) {
            return HOST_FAIL(error, "a number is missing before a '%c'", *text);
        }
        if (!append_number(m, text, length, line, error)) {
            return false;
        }
        text += length;
        text += strspn(text, BLANKS);
        if (*text == ',') {
            split_by_comma = true;
        } else if (*text) {
            split_otherwise = true;
        }
        if (split_by_comma && split_otherwise) {
            return HOST_FAIL(error, "commas are mixed with other separators; if they are decimal "
                                    "commas, write 1.5 in place of 1,5");
        }
        text += strspn(text, DELIMITERS) > 0;
        text += strspn(text, BLANKS);
    }
    return true;
}

static bool append_line(matrix *m, char *text, unsigned line, GError **error)
{
    unsigned count_before = m->count;
    text[strcspn(text, "#")] = '\0';
    if (!append_row(m, text, line, error)) {
        return false;
    }
    unsigned columns = m->count - count_before;
    if (count_before == 0) {
        m->columns = columns;
    } else if (columns != 0 && columns != m->columns) {
        return HOST_FAIL(error, "%u numbers, but line %u has %u", columns, m->lines[0], m->columns);
    }
    return true;
}

static bool read_matrix(const char *path, matrix *m, GError **error)
{
    g_autofree char *contents = NULL;
    size_t size = 0;
    if (!file_read(path, MAX_FILE_BYTES, &contents, &size, error)) {
        return false;
    }
    if (strlen(contents) != size) {
        return HOST_FAIL(error, "%s: not plain text; if it is UTF-16, save it as UTF-8", path);
    }
    char *text = contents;
    if (g_str_has_prefix(text, BYTE_ORDER_MARK)) {
        text += strlen(BYTE_ORDER_MARK);
    }
    for (unsigned line = 1; *text; line++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (g_str_has_prefix(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        if (!append_line(m, text, line, error)) {
            g_prefix_error(error, "%s:%u: ", path, line);
            return false;
        }
        text = next;
    }
    return m->count > 0 || HOST_FAIL(error, "%s: the file holds no numbers", path);
}

static bool has_shape(const matrix *m, unsigned rows, unsigned columns)
{
    return m->columns == columns && m->count == rows * columns;
}

static bool fail_shape(const char *path, const matrix *m, const char *wanted, GError **error)
{
    return HOST_FAIL(error, "%s:%u: expected %s, found %ux%u numbers", path, m->lines[m->count - 1],
                     wanted, m->count / m->columns, m->columns);
}

bool matrix_text_read_pose(const char *path, double pose[16], GError **error)
{
    matrix m = {.values[15] = 1}; /* the last row, where the file leaves it out */
    if (!read_matrix(path, &m, error)) {
        return false;
    }
    if (!has_shape(&m, 4, 4) && !has_shape(&m, 3, 4) && !has_shape(&m, 1, 16)) {
        return fail_shape(path, &m, "a 4x4 pose", error);
    }
    memcpy(pose, m.values, sizeof m.values);
    return true;
}

bool matrix_text_read_intrinsics(const char *path, intrinsics *camera, GError **error)
{
    matrix m = {0};
    if (!read_matrix(path, &m, error)) {
        return false;
    }
    if (!has_shape(&m, 3, 3) && !has_shape(&m, 1, 9) && !has_shape(&m, 4, 4)) {
        return fail_shape(path, &m, "a 3x3 camera matrix", error);
    }
    size_t side = m.count == 9 ? 3 : 4;
    *camera = (intrinsics){
        .fx = m.values[0], .fy = m.values[side + 1], .cx = m.values[2], .cy = m.values[side + 2]};
    const double pinhole[3][3] = {
        {camera->fx, 0, camera->cx}, {0, camera->fy, camera->cy}, {0, 0, 1}};
    for (size_t row = 0; row < 3; row++) {
        for (size_t column = 0; column < 3; column++) {
            size_t at = row * side + column;
            if (m.values[at] != pinhole[row][column]) {
                return HOST_FAIL(error,
                                 "%s:%u: %g does not fit the rows 'fx 0 cx', '0 fy cy', '0 0 1'; "
                                 "is the matrix transposed or skewed?",
                                 path, m.lines[at], m.values[at]);
            }
            if (row == column && m.values[at] == 0) {
                return HOST_FAIL(error, "%s:%u: the focal length is zero", path, m.lines[at]);
            }
        }
    }
    return true;
}
