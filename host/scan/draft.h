/* A scan while it is read: every frame that the folder has or lists, usable or not. */
#ifndef HOST_SCAN_DRAFT_H
#define HOST_SCAN_DRAFT_H

#include "host/scan/finder.h"
#include "host/scan/scan.h"

#define COLOR_ENDING "\\.(png|jpe?g)"

typedef struct draft_frame {
    scan_frame frame; /* its depth_path is NULL if the file is absent */
    double number;    /* from its name; NaN if that has none */
    double time;      /* seconds; NaN if unknown */
    bool has_pose;
    GError *damage; /* in a file of this frame alone, which matters only if it is selected */
    bool only_pose_is_damaged;
} draft_frame;

typedef struct scan_draft {
    const char *folder;
    const struct scan_layout *layout;
    scan_overrides given;
    finder *files;
    GPtrArray *frames;              /* of draft_frame, in order */
    scan *result;                   /* a layout sets depth_scale only if a file states it */
    bool color_shares_camera;       /* colour shows the same view as depth, in any size */
    const char *missing_intrinsics; /* where a default stands in for them: what was looked for */
} scan_draft;

/* `draft` starts zeroed. */
void draft_start(scan_draft *draft, const char *folder, const scan_overrides *given);
void draft_clear(scan_draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan_draft, draft_clear)

static inline draft_frame *draft_at(const scan_draft *draft, size_t index)
{
    return draft->frames->pdata[index];
}

static inline bool draft_frame_is_posed(const draft_frame *entry)
{
    return entry->has_pose && !pose_is_lost(entry->frame.stored_pose);
}

/* Within the scan's folder; NULL if absent. */
const char *draft_find(const scan_draft *draft, const char *relative);

/* Adds a sentence for the summary, unless it is there already. */
void draft_assume(scan_draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends a frame with the number in `name`. `depth_path` is NULL for one that is absent. */
draft_frame *draft_add(scan_draft *draft, const char *name, const char *depth_path);

typedef enum frame_part { PART_DEPTH, PART_COLOR, PART_MASK, PART_POSE, FRAME_PARTS } frame_part;

typedef struct file_pattern {
    const char *folder, *pattern; /* as for finder_match; zero for no files */
} file_pattern;

/* Makes a frame of the files that share a number, if any depth file matches. */
bool draft_add_numbered(scan_draft *draft, const file_pattern parts[FRAME_PARTS], GError **error);

/* Makes a frame of each depth image, and pairs colour with it by number or else in order. */
void draft_add_images(scan_draft *draft, file_pattern depth, file_pattern color);

/* From each frame's number to the draft_frame; NULL unless all have one, and no two the same. */
GHashTable *draft_index_by_number(const scan_draft *draft);

/* For layouts whose frames were listed with a pose file each. */
bool draft_read_pose_files(scan_draft *draft, GError **error);

void draft_set_camera(scan_draft *draft, const intrinsics *camera);

/* Gives every frame the intrinsics in a file. */
bool draft_read_camera(scan_draft *draft, const char *path, GError **error);

/* The file in which people usually keep intrinsics, which becomes an assumption; or NULL. */
const char *draft_find_usual_camera(scan_draft *draft);

/* A dataset's intrinsics, for want of a file. */
typedef struct default_camera {
    intrinsics camera; /* the images must have its size */
    const char *whose;
    const char *missing; /* the file */
} default_camera;

void draft_assume_camera(scan_draft *draft, const default_camera *usual);

/* Reads `path`, or assumes `usual` if that is NULL. */
bool draft_read_or_assume_camera(scan_draft *draft, const char *path, const default_camera *usual,
                                 GError **error);

/* Both fail, and name the flag that stands in for the file. A scan for tracking may lack poses. */
bool draft_lacks_intrinsics(const scan_draft *draft, const char *missing, GError **error);
bool draft_lacks_poses(const scan_draft *draft, const char *missing, GError **error);

/* Words to follow "Give --poses"; none for point clouds. */
const char *draft_tracking_hint(const scan_draft *draft);

#endif
