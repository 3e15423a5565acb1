#include "host/scan/matrix_text.h"

#include "host/scan/pose.h"

#include <math.h>

enum { MAX_NUMBERS = 16 };

typedef struct matrix {
    unsigned count, columns;
    double values[MAX_NUMBERS];  /* row-major */
    unsigned lines[MAX_NUMBERS]; /* where each value stood, from 1 */
} matrix;

static bool append_row(table_row *row, void *data, GError **error)
{
    matrix *m = data;
    const unsigned columns = row->cells.count;
    if (m->count + columns > MAX_NUMBERS) {
        return HOST_FAIL(error, "more than the %d numbers of a 4x4 matrix", MAX_NUMBERS);
    }
    if (!table_any_numbers(row, 0, columns, m->values + m->count, error)) {
        return false;
    }
    if (m->count > 0 && columns != m->columns) {
        return HOST_FAIL(error, "%u numbers, but line %u has %u", columns, m->lines[0], m->columns);
    }
    m->columns = columns;
    for (unsigned i = 0; i < columns; i++) {
        m->lines[m->count++] = row->line;
    }
    return true;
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

static bool check_finite(const char *path, const matrix *m, GError **error)
{
    for (unsigned i = 0; i < m->count; i++) {
        if (!isfinite(m->values[i])) {
            return HOST_FAIL(error, "%s:%u: '%g' is not a finite number", path, m->lines[i],
                             m->values[i]);
        }
    }
    return true;
}

bool matrix_text_read_pose(const char *path, double pose[16], GError **error)
{
    matrix m = {.values[15] = 1}; /* the last row, where the file leaves it out */
    if (!table_read(path, MAX_MATRIX_BYTES, append_row, &m, error)) {
        return false;
    }
    if (!has_shape(&m, 4, 4) && !has_shape(&m, 3, 4) && !has_shape(&m, 1, 16) &&
        !has_shape(&m, 1, 12)) {
        return fail_shape(path, &m, "a 4x4 pose", error);
    }
    pose_copy(m.values, pose);
    return pose_is_lost(pose) || check_finite(path, &m, error);
}

bool matrix_text_read_intrinsics(const char *path, intrinsics *camera, GError **error)
{
    matrix m = {0};
    if (!table_read(path, MAX_MATRIX_BYTES, append_row, &m, error) ||
        !check_finite(path, &m, error)) {
        return false;
    }
    unsigned misfit = 0;
    bool fits = false;
    if (has_shape(&m, 1, 4)) {
        fits = intrinsics_from_list(m.values, camera, error);
    } else if (has_shape(&m, 3, 3) || has_shape(&m, 1, 9) || has_shape(&m, 4, 4)) {
        fits = intrinsics_from_matrix(m.values, m.count == 9 ? 3 : 4, 1, camera, &misfit, error);
    } else {
        return fail_shape(path, &m, "a 3x3 camera matrix", error);
    }
    if (!fits) {
        g_prefix_error(error, "%s:%u: ", path, m.lines[misfit]);
    }
    return fits;
}
