/* A scan: a folder of depth images or point clouds, with their poses and cameras. */
#ifndef HOST_SCAN_SCAN_H
#define HOST_SCAN_SCAN_H

#include "host/scan/cloud.h"
#include "host/scan/image.h"
#include "host/scan/intrinsics.h"
#include "host/scan/pose.h"
#include "host/scan/slice.h"

/* What the user says of a scan, in place of what its layout says or lacks. Zero changes nothing. */
typedef struct scan_overrides {
    const char *intrinsics;     /* --intrinsics: "fx,fy,cx,cy", or a file */
    const char *poses;          /* --poses: a trajectory file, or a folder of pose files */
    double depth_scale;         /* --depth-scale: depth units per metre */
    pose_convention convention; /* --invert-poses and --opengl-axes */
    bool track;                 /* --track: only a pose to start from is wanted, if there is one */
} scan_overrides;

typedef enum scan_kind { SCAN_DEPTH_IMAGES, SCAN_POINT_CLOUDS } scan_kind;

typedef enum skip_cause { SKIP_ABSENT, SKIP_TRACKING_LOST, SKIP_NO_POSE, SKIP_CAUSES } skip_cause;

typedef struct scan_frame {
    char *depth_path; /* the depth image, or the point cloud */
    char *color_path; /* NULL if the frame has no colour image */
    char *mask_path;  /* NULL if it has neither a mask nor a confidence image */
    char *pose_path;  /* the file that the pose came from; for a trajectory, with ":LINE" */
    double stamp; /* its time in seconds if the scan is_timed, or else its index in the folder */
    intrinsics camera;
    intrinsics color_camera; /* all zero if colour is pixel for pixel with depth */
    double pose[16];         /* sensor-to-world in the plugin's axes, row-major, metres */
    double stored_pose[16];  /* as the file has it */
} scan_frame;

/* Where the first frame's pose is from. In a scan that is opened for tracking, any later frame that
 * lacks a pose has that of the one before. Neither need have a pose_path. */
typedef enum scan_start { START_OWN_POSE, START_BORROWED_POSE, START_IDENTITY } scan_start;

typedef struct scan {
    GPtrArray *frames;  /* of scan_frame: at least one, in the order selected */
    const char *layout; /* its name, such as "TUM RGB-D" */
    scan_kind kind;
    double depth_scale; /* depth units per metre; may be changed between frames */
    bool has_color;     /* some frame has */
    bool is_timed;      /* every frame has a time of its own */
    scan_start start;
    char *trajectory_path; /* the file or folder that had all poses, or NULL */
    GHashTable *paths;     /* the set of all its files, those of frames not selected too */

    double voxel_size; /* metres: a default that suits the sensor */
    double max_range;  /* metres, likewise: of depth, or along a cloud's rays */
    double up[3];      /* the world's up, of unit length; zero if the layout does not tell */

    /* These four concern the whole folder, whichever frames are selected. */
    size_t usable_frames;
    double first_position[3];    /* metres: of the sensor, at the first frame with a pose */
    size_t skipped[SKIP_CAUSES]; /* frames */
    GPtrArray *assumptions;      /* of char: sentences, each with its full stop */

    bool stored_in_opengl_axes; /* the files are known to be, so --opengl-axes changes nothing */
    double sensor_to_posed[16]; /* for files that hold the poses of another part of the rig */
    double color_to_depth[16];  /* from camera to camera */
    uint8_t min_confidence;     /* a pixel whose mask has less is left out */
} scan;

/* Recognises the folder's layout, reads its cameras and poses, and selects from its usable frames.
 * Decodes no image, so it is cheap to repeat. `overrides` may be NULL. */
scan *scan_open(const char *folder, slice selection, const scan_overrides *overrides,
                GError **error);
void scan_free(scan *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scan, scan_free)

const scan_frame *scan_frame_at(const scan *source, size_t index);

/* Whether the file is one of the scan's, under whatever name. Takes NULL. */
bool scan_has_file(const scan *source, const char *path);

/* The pose that a frame would have if the scan were opened with `convention`. Reads no file. */
void scan_pose_under(const scan *source, const scan_frame *frame, pose_convention convention,
                     double pose[16]);

/* Zero if the folder's first pose is near zero; else whole blocks from zero, near that pose. */
void scan_choose_origin(const scan *source, double voxel_size, double origin[3]);

/* Words that follow a number of frames, such as "listed but absent". */
const char *skip_cause_text(skip_cause cause);

/* A frame's decoded files. Starts zeroed; reading into it again reuses its memory. */
typedef struct frame_images {
    image depth, color, mask;
    point_cloud cloud;
} frame_images;

/* Safe to call from several threads, each with its own `images`. */
bool scan_read_images(const scan *source, size_t index, frame_images *images, GError **error);
size_t frame_images_bytes(const frame_images *images);
void frame_images_clear(frame_images *images);

/* Intrinsics hold for one image size, so a resized frame would be fused in the wrong place. */
bool scan_check_size(const scan_frame *frame, image_size size, const scan_frame *other,
                     image_size other_size, GError **error);

/* A frame as the plugin takes it. Ranges and weighting are left at the plugin's defaults. */
typedef struct observation {
    scan_kind kind;
    svx_frame frame; /* for SCAN_DEPTH_IMAGES; else zero */
    svx_cloud cloud; /* for SCAN_POINT_CLOUDS; else zero */
} observation;

/* The result points into `images`. */
observation scan_describe_frame(const scan *source, size_t index, const frame_images *images);

#endif
