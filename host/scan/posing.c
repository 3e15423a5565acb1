#include "host/scan/posing.h"

#include "host/scan/layout.h"
#include "host/scan/stamps.h"
#include "host/scan/trajectory.h"

#include <math.h>
#include <string.h>

#define MAX_GAP 0.2     /* seconds between two poses that are interpolated */
#define MAX_OFFSET 0.02 /* seconds from a pose that is taken as it is */

static void give_pose(draft_frame *entry, const trajectory_pose *pose)
{
    entry->has_pose = true;
    pose_copy(pose->matrix, entry->frame.stored_pose);
    g_free(entry->frame.pose_path);
    entry->frame.pose_path =
        pose->line ? g_strdup_printf("%s:%u", pose->path, pose->line) : g_strdup(pose->path);
}

/* ---- By time ---- */

typedef struct bracket {
    const trajectory_pose *before, *after; /* the same for no interpolation; NULL for no pose */
} bracket;

static int compare_times(const void *left, const void *right)
{
    const trajectory_pose *a = left;
    const trajectory_pose *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

static bracket find_bracket(const GArray *by_time, double time)
{
    const trajectory_pose *poses = &g_array_index(by_time, trajectory_pose, 0);
    size_t low = 0;
    size_t high = by_time->len - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(poses[middle].time <= time ? &low : &high) = middle;
    }
    const trajectory_pose *before = &poses[low];
    const trajectory_pose *after = &poses[high];
    if (before->time < time && time < after->time && after->time - before->time <= MAX_GAP) {
        return (bracket){before, after};
    }
    const trajectory_pose *nearest = time - before->time <= after->time - time ? before : after;
    return fabs(nearest->time - time) <= MAX_OFFSET ? (bracket){nearest, nearest} : (bracket){0};
}

/* It is the camera that moves in a straight line, so inverted poses are turned round meanwhile. */
static void interpolate(draft_frame *entry, bracket around, bool inverted)
{
    const pose_convention turned = {.inverted = inverted};
    const double fraction =
        (entry->time - around.before->time) / (around.after->time - around.before->time);
    double *pose = entry->frame.stored_pose;
    double after[16];
    pose_convert(around.before->matrix, turned, pose);
    pose_convert(around.after->matrix, turned, after);
    pose_interpolate(pose, after, fraction, pose);
    pose_convert(pose, turned, pose);
}

static guint count_by_time(const scan_draft *draft, const GArray *by_time)
{
    guint count = 0;
    for (guint i = 0; by_time->len > 0 && i < draft->frames->len; i++) {
        count += find_bracket(by_time, draft_at(draft, i)->time).before != NULL;
    }
    return count;
}

static void pair_by_time(scan_draft *draft, const GArray *by_time)
{
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        const bracket around = find_bracket(by_time, entry->time);
        if (!around.before) {
            continue;
        }
        give_pose(entry, pose_is_lost(around.after->matrix) ? around.after : around.before);
        if (around.before != around.after && !pose_is_lost(entry->frame.stored_pose)) {
            interpolate(entry, around, draft->given.convention.inverted);
        }
    }
}

static GArray *sort_by_time(const trajectory *poses)
{
    GArray *by_time = g_array_new(FALSE, FALSE, sizeof(trajectory_pose));
    for (guint i = 0; i < poses->poses->len; i++) {
        if (isfinite(trajectory_at(poses, i)->time)) {
            g_array_append_vals(by_time, trajectory_at(poses, i), 1);
        }
    }
    g_array_sort(by_time, compare_times);
    return by_time;
}

/* ---- By number ---- */

static bool is_stamped(const trajectory *poses)
{
    return !isnan(trajectory_at(poses, 0)->time) || !isnan(trajectory_at(poses, 0)->number);
}

/* Times that are all whole are frame numbers. */
static void number_by_times(const trajectory *poses)
{
    for (guint i = 0; i < poses->poses->len; i++) {
        const trajectory_pose *pose = trajectory_at(poses, i);
        if (!isnan(pose->number) || pose->time != floor(pose->time)) {
            return;
        }
    }
    for (guint i = 0; i < poses->poses->len; i++) {
        trajectory_at(poses, i)->number = trajectory_at(poses, i)->time;
    }
}

/* Poses without stamps count from 0, unless the frames' numbers only fit a count from 1. Frames
 * beyond the last pose leave that open, unless one has the number 0. */
static void number_by_place(const scan_draft *draft, const trajectory *poses)
{
    double lowest = INFINITY;
    double highest = 0;
    for (guint i = 0; i < draft->frames->len; i++) {
        lowest = fmin(lowest, draft_at(draft, i)->number);
        highest = fmax(highest, draft_at(draft, i)->number);
    }
    const guint count = poses->poses->len;
    const bool from_zero = draft->layout->numbers_are_exact || lowest == 0 || highest < count;
    for (guint i = 0; (from_zero || highest == count) && i < count; i++) {
        trajectory_at(poses, i)->number = i + !from_zero;
    }
}

static draft_frame *frame_of(GHashTable *index, const trajectory_pose *pose)
{
    return index && isfinite(pose->number) ? g_hash_table_lookup(index, &pose->number) : NULL;
}

static guint count_by_number(GHashTable *index, const trajectory *poses)
{
    guint count = 0;
    for (guint i = 0; i < poses->poses->len; i++) {
        count += frame_of(index, trajectory_at(poses, i)) != NULL;
    }
    return count;
}

static bool pair_by_number(scan_draft *draft, GHashTable *index, const trajectory *poses,
                           GError **error)
{
    for (guint i = 0; i < poses->poses->len; i++) {
        const trajectory_pose *pose = trajectory_at(poses, i);
        draft_frame *entry = frame_of(index, pose);
        if (!entry) {
            draft->result->skipped[SKIP_ABSENT]++;
            continue;
        }
        const bool repeated = entry->has_pose;
        give_pose(entry, pose);
        if (repeated) {
            return HOST_FAIL(error, "%s: a second pose for frame %.0f", entry->frame.pose_path,
                             pose->number);
        }
    }
    return true;
}

/* ---- By name ---- */

static char *stem_of(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return g_ascii_strdown(name, dot ? dot - name : -1);
}

/* A file named T_a_b holds what takes the points of frame b into frame a, which is then the world.
 */
static bool pair_by_name(scan_draft *draft, const trajectory *poses)
{
    g_autofree char *name = stem_of(poses->path);
    if (poses->poses->len != 1 || !g_str_has_prefix(name, "t_")) {
        return false;
    }
    const char *both = name + strlen("t_");
    draft_frame *fixed = NULL;
    draft_frame *moved = NULL;
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        g_autofree char *stem = stem_of(entry->frame.depth_path ? entry->frame.depth_path : "");
        g_autofree char *as_first = g_strconcat(stem, "_", NULL);
        g_autofree char *as_second = g_strconcat("_", stem, NULL);
        fixed = *stem && g_str_has_prefix(both, as_first) ? entry : fixed;
        moved = *stem && g_str_has_suffix(both, as_second) ? entry : moved;
    }
    if (!fixed || !moved || fixed == moved) {
        return false;
    }
    give_pose(moved, trajectory_at(poses, 0));
    give_pose(fixed, trajectory_at(poses, 0));
    pose_copy(pose_identity, fixed->frame.stored_pose);
    draft_assume(draft, "%s takes %s into the frame of %s, which is the world.",
                 path_name(poses->path), path_name(moved->frame.depth_path),
                 path_name(fixed->frame.depth_path));
    return true;
}

/* ---- By stamp ---- */

static bool pair_by_stamp(scan_draft *draft, const trajectory *poses, GError **error)
{
    g_autoptr(GPtrArray) stamped = draft_stamped_frames(draft);
    const bool timed = poses->stamps == STAMPS_FRAME_TIMES;
    const char *what = timed ? "time" : "index";
    for (guint i = 0; i < poses->poses->len; i++) {
        const trajectory_pose *pose = trajectory_at(poses, i);
        draft_frame *entry = (timed ? stamped_at_time : stamped_at_index)(stamped, pose->time);
        if (!entry || (timed && !draft->result->is_timed)) {
            return HOST_FAIL(
                error,
                "%s:%u: none of the %u frames of %s has the %s %.16g. If the poses are "
                "not of just these frames, name their first column 'timestamp'",
                pose->path, pose->line, stamped->len, draft->folder, what, pose->time);
        }
        if (entry->has_pose) {
            return HOST_FAIL(error, "%s:%u: a second pose for the %s %.16g", pose->path, pose->line,
                             what, pose->time);
        }
        give_pose(entry, pose);
    }
    draft_assume(draft, "Each pose of %s belongs to the frame with its %s.", path_name(poses->path),
                 what);
    return true;
}

/* ---- Choosing ---- */

/* Tracking needs one pose, which goes to whichever frame is selected first. */
static bool pair_with_start(scan_draft *draft, const trajectory *poses)
{
    if (!draft->given.track || poses->poses->len != 1) {
        return false;
    }
    for (guint i = 0; i < draft->frames->len; i++) {
        give_pose(draft_at(draft, i), trajectory_at(poses, 0));
    }
    return true;
}

static bool pair(scan_draft *draft, const trajectory *poses, GError **error)
{
    g_autofree char *name = g_path_get_basename(poses->path);
    const guint frames = draft->frames->len;
    const bool as_many = poses->poses->len == frames;
    const bool stamped = is_stamped(poses);
    if (stamped) {
        number_by_times(poses);
    } else if (!as_many || draft->layout->numbers_are_exact) {
        number_by_place(draft, poses);
    }
    g_autoptr(GHashTable) index = draft_index_by_number(draft);
    g_autoptr(GArray) by_time = sort_by_time(poses);
    const guint numbered = count_by_number(index, poses);
    const guint timed = count_by_time(draft, by_time);

    /* One side may count from 0 and the other from 1. */
    const bool shifted = !draft->layout->numbers_are_exact && numbered + 1 == frames &&
                         fabs(trajectory_at(poses, 0)->number - draft_at(draft, 0)->number) == 1;
    if (as_many &&
        (2 * MAX(numbered, timed) < frames + (frames > 2) || (shifted && timed < frames))) {
        for (guint i = 0; i < frames; i++) {
            give_pose(draft_at(draft, i), trajectory_at(poses, i));
        }
        draft_assume(draft, "The poses of %s pair with the frames in order.", name);
        return true;
    }
    if (timed > numbered) {
        pair_by_time(draft, by_time);
        draft_assume(draft, "The poses of %s are interpolated at the frames' times.", name);
        return true;
    }
    /* Where most of both sides are left over, the few that match do so by chance. */
    if (numbered == 0 || (!stamped && 2 * numbered < MIN(frames, poses->poses->len))) {
        return HOST_FAIL(error,
                         "%s: its %u poses match the %u frames of %s neither in time, nor in "
                         "number, nor in count. Give --poses with a pose for each frame",
                         poses->path, poses->poses->len, frames, draft->folder);
    }
    if (stamped) {
        draft_assume(draft, "The poses of %s pair with the frames by number.", name);
    } else {
        draft_assume(draft, "The poses of %s are those of frame %.0f and onwards.", name,
                     trajectory_at(poses, 0)->number);
    }
    return pair_by_number(draft, index, poses, error);
}

bool draft_read_trajectory(scan_draft *draft, const char *path, GError **error)
{
    g_auto(trajectory) poses = {0};
    if (!trajectory_read(draft->files, path, &poses, error)) {
        return false;
    }
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_at(draft, i)->has_pose = false;
    }
    draft->result->stored_in_opengl_axes = poses.opengl_axes;
    draft->result->trajectory_path = g_strdup(path);
    if (poses.stamps != STAMPS_LOOSE) {
        return pair_by_stamp(draft, &poses, error);
    }
    return pair_by_name(draft, &poses) || pair_with_start(draft, &poses) ||
           pair(draft, &poses, error);
}

bool draft_find_trajectory(scan_draft *draft, const char *const *names, GError **error)
{
    const char *path = finder_find_any(draft->files, draft->folder, names);
    return path ? draft_read_trajectory(draft, path, error)
                : draft_lacks_poses(draft, names[0], error);
}

bool draft_find_usual_trajectory(scan_draft *draft, GError **error)
{
    return draft_find_trajectory(draft,
                                 NAMES("poses.txt", "poses.csv", "trajectory.txt", "trajectory.log",
                                       "traj.txt", "poses", "pose"),
                                 error);
}
