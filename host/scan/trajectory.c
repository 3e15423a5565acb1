#include "host/scan/trajectory.h"

#include "host/scan/file.h"
#include "host/scan/matrix_text.h"
#include "host/scan/pose.h"
#include "host/scan/transforms_json.h"

#include <math.h>

/* In length; more than any rounding, so the columns are wrong. */
#define MAX_QUATERNION_ERROR 0.05

static trajectory_pose *add_pose(trajectory *result, const char *path, unsigned line)
{
    trajectory_pose pose = {
        .matrix[15] = 1, .time = NAN, .number = NAN, .path = path, .line = line};
    g_array_append_val(result->poses, pose);
    return trajectory_at(result, result->poses->len - 1);
}

static bool check_matrix(const double matrix[16], GError **error)
{
    return pose_is_finite(matrix) || pose_is_lost(matrix) ||
           HOST_FAIL(error, "part of the pose is NaN or infinite");
}

/* ---- Text ---- */

typedef enum text_form {
    FORM_UNKNOWN,
    FORM_QUATERNIONS,
    FORM_ROWS,
    FORM_STACK,
    FORM_LOG
} text_form;

enum { POSITION = 0, QUATERNION = 3, TIME = 7, NUMBER = 8, QUANTITIES = 9 };

typedef struct text_reader {
    trajectory *result;
    text_form form;
    unsigned least_columns, most_columns; /* of the next row */
    int columns[QUANTITIES];              /* for quaternions; -1 where there is none */
    unsigned matrix_rows;                 /* still to come, of a matrix on several lines */
} text_reader;

static bool find_named_columns(text_reader *reader, const table_row *row)
{
    static const char *const names[QUANTITIES] = {
        "tx|x|px",    "ty|y|py",    "tz|z|pz",    "qx|q_x|q.x",
        "qy|q_y|q.y", "qz|q_z|q.z", "qw|q_w|q.w", "timestamp|time|stamp|t",
        "frame"};
    /* A comment may have other words beside the names. */
    bool found = !row->heading_is_comment || row->heading.count == row->cells.count;
    for (size_t i = 0; i < QUANTITIES; i++) {
        reader->columns[i] = table_column(row, names[i]);
        found &= reader->columns[i] >= 0 || i >= TIME;
    }
    return found;
}

static void find_frame_stamps(text_reader *reader, const table_row *row)
{
    const int times = table_column(row, FRAME_TIME_COLUMN);
    const int indices = table_column(row, FRAME_INDEX_COLUMN);
    const int column = times >= 0 ? times : indices;
    if (column >= 0 && row->cells.count > TIME && reader->columns[NUMBER] < 0 &&
        (reader->columns[TIME] < 0 || reader->columns[TIME] == column)) {
        reader->columns[TIME] = column;
        reader->result->stamps = times >= 0 ? STAMPS_FRAME_TIMES : STAMPS_FRAME_INDICES;
    }
}

static bool choose_form(text_reader *reader, const table_row *row, GError **error)
{
    const unsigned count = row->cells.count;
    reader->least_columns = reader->most_columns = count;
    if (find_named_columns(reader, row)) {
        reader->form = FORM_QUATERNIONS;
        reader->least_columns = 0;
        reader->most_columns = row->heading.count;
        find_frame_stamps(reader, row);
    } else if (count == 7 || count == 8) {
        const int w_column = reader->columns[QUATERNION + 3];
        if (w_column >= 0 && w_column < reader->columns[QUATERNION]) {
            return HOST_FAIL(error,
                             "the heading puts qw before qx, but does not name just the columns; "
                             "make it one word for each, such as 'time tx ty tz qw qx qy qz'");
        }
        reader->form = FORM_QUATERNIONS;
        for (int i = 0; i < TIME; i++) {
            reader->columns[i] = i + (count == 8);
        }
        reader->columns[TIME] = count == 8 ? 0 : -1;
        reader->columns[NUMBER] = -1;
        find_frame_stamps(reader, row);
    } else if (count == 12 || count == 16) {
        reader->form = FORM_ROWS;
    } else if (count == 3 || count == 4) {
        reader->form = count == 3 ? FORM_LOG : FORM_STACK;
    }
    return reader->form != FORM_UNKNOWN ||
           HOST_FAIL(error,
                     "%u columns; expected 'time tx ty tz qx qy qz qw', the 12 or 16 numbers of a "
                     "matrix, or 4x4 matrices",
                     count);
}

static bool read_quaternion_row(const text_reader *reader, table_row *row, GError **error)
{
    double values[QUANTITIES] = {[TIME] = NAN, [NUMBER] = NAN};
    for (size_t i = 0; i < QUANTITIES; i++) {
        if (reader->columns[i] >= 0 &&
            !(i < TIME ? table_any_numbers : table_numbers)(row, (unsigned)reader->columns[i], 1,
                                                            &values[i], error)) {
            return false;
        }
    }
    const double *q = values + QUATERNION;
    const double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (isfinite(length) && length != 0 && fabs(length - 1) > MAX_QUATERNION_ERROR) {
        return HOST_FAIL(error, "the quaternion has length %g; expected 'tx ty tz qx qy qz qw'",
                         length);
    }
    trajectory_pose *pose = add_pose(reader->result, reader->result->path, row->line);
    pose->time = values[TIME];
    pose->number = values[NUMBER];
    pose_from_quaternion(values + POSITION, q, pose->matrix);
    return check_matrix(pose->matrix, error);
}

static bool read_stacked_row(text_reader *reader, table_row *row, GError **error)
{
    trajectory *result = reader->result;
    if (reader->matrix_rows == 0) {
        add_pose(result, result->path, row->line);
        reader->matrix_rows = 4;
        if (reader->form == FORM_LOG) {
            reader->least_columns = reader->most_columns = 4;
            return table_numbers(row, 0, 3, (double[3]){0}, error);
        }
    }
    double *matrix = trajectory_at(result, result->poses->len - 1)->matrix;
    if (!table_any_numbers(row, 0, 4, matrix + 16 - 4 * reader->matrix_rows, error)) {
        return false;
    }
    if (--reader->matrix_rows > 0) {
        return true;
    }
    reader->least_columns = reader->most_columns = reader->form == FORM_LOG ? 3 : 4;
    return check_matrix(matrix, error);
}

static bool read_row(table_row *row, void *data, GError **error)
{
    text_reader *reader = data;
    const unsigned count = row->cells.count;
    if (reader->form == FORM_UNKNOWN && !choose_form(reader, row, error)) {
        return false;
    }
    if (count < reader->least_columns || count > reader->most_columns) {
        return HOST_FAIL(error, "expected %u columns, found %u", reader->most_columns, count);
    }
    if (reader->form == FORM_QUATERNIONS) {
        return read_quaternion_row(reader, row, error);
    }
    if (reader->form != FORM_ROWS) {
        return read_stacked_row(reader, row, error);
    }
    double *matrix = add_pose(reader->result, reader->result->path, row->line)->matrix;
    return table_any_numbers(row, 0, count, matrix, error) && check_matrix(matrix, error);
}

static bool read_text(trajectory *result, GError **error)
{
    text_reader reader = {.result = result};
    return table_read(result->path, MAX_TABLE_BYTES, read_row, &reader, error) &&
           (reader.matrix_rows == 0 ||
            HOST_FAIL(error, "%s:%u: the file ends within this matrix", result->path,
                      trajectory_at(result, result->poses->len - 1)->line));
}

/* ---- Other forms ---- */

static trajectory_pose *add_named_pose(trajectory *result, const char *path, const char *name)
{
    trajectory_pose *pose = add_pose(result, path, 0);
    pose->time = path_number(name);
    return pose;
}

/* Where some files are numbered, the others are something else, such as intrinsics. */
static bool read_folder(finder *files, trajectory *result, GError **error)
{
    g_autoptr(GPtrArray) numbered = finder_match(files, result->path, ".*[0-9].*\\.txt");
    g_autoptr(GPtrArray) all = finder_match(files, result->path, ".*\\.txt");
    const GPtrArray *paths = numbered->len > 0 ? numbered : all;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!matrix_text_read_pose(path, add_named_pose(result, path, path)->matrix, error)) {
            return false;
        }
    }
    return paths->len > 0 || HOST_FAIL(error, "%s: the folder holds no .txt files", result->path);
}

static bool read_entry(JsonObject *entry, const char *name, void *data, GError **error)
{
    trajectory *result = data;
    return json_pose(entry, "transform_matrix", add_named_pose(result, result->path, name)->matrix,
                     error);
}

static bool read_transforms(trajectory *result, GError **error)
{
    g_autoptr(JsonObject) root = json_read(result->path, error);
    result->opengl_axes = true;
    return root && transforms_visit(result->path, root, read_entry, result, error);
}

bool trajectory_read(finder *files, const char *path, trajectory *result, GError **error)
{
    result->path = path;
    result->poses = g_array_new(FALSE, FALSE, sizeof(trajectory_pose));
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return read_folder(files, result, error);
    }
    return path_has_extension(path, "json") ? read_transforms(result, error)
                                            : read_text(result, error);
}

void trajectory_clear(trajectory *poses)
{
    g_clear_pointer(&poses->poses, g_array_unref);
}
