#include "host/cli/trajectory_file.h"

#include "host/scan/file.h"
#include "host/scan/scan_limits.h"
#include "host/scan/trajectory.h"

#include <sys/stat.h>

#define TITLE "# Slabvox trajectory: camera-to-world, in metres\n"

static void append_number(GString *text, const char *format, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, format, value + 0.0));
}

static void append_line(GString *text, const scan *source, double stamp, const double sensor[16])
{
    double pose[16]; /* of the part of the rig whose poses the layout takes */
    pose_invert(source->sensor_to_posed, pose);
    pose_multiply(sensor, pose, pose);
    double numbers[7] = {pose[3], pose[7], pose[11]};
    pose_to_quaternion(pose, numbers + 3);
    append_number(text, source->is_timed ? "%.6f" : "%.0f", stamp);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        append_number(g_string_append_c(text, ' '), "%.12f", numbers[i]);
    }
    g_string_append_c(text, '\n');
}

char *trajectory_file_text(const fusion *job, size_t count)
{
    const scan *source = job->source;
    GString *text = g_string_new(TITLE);
    g_string_append_printf(text, "# %s tx ty tz qx qy qz qw\n",
                           source->is_timed ? FRAME_TIME_COLUMN : FRAME_INDEX_COLUMN);
    for (size_t i = 0; i < count; i++) {
        const svx_tracking *found = &course_at(job->fed, i)->found;
        if (found->state != SVX_TRACK_LOST) {
            append_line(text, source, scan_frame_at(source, i)->stamp, found->pose);
        }
    }
    return g_string_free(text, FALSE);
}

bool trajectory_file_check(const char *path, char **earlier, GError **error)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return true;
    }
    size_t size = 0;
    return (file_read(path, MAX_TABLE_BYTES, earlier, &size, NULL) && strlen(*earlier) == size &&
            g_str_has_prefix(*earlier, TITLE)) ||
           HOST_FAIL(error,
                     "--trajectory writes a file, and will not replace %s, which it did not write. "
                     "To read poses from that, use --poses",
                     path);
}
