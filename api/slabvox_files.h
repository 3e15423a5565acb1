/* libslabvox_files: the scan readers and mesh writers of the slabvox command, for other hosts. It
 * is linked in the ordinary way, and does not load the plugin.
 *
 * Structs, errors and versions are as in slabvox.h, but a host needs a library that is no older
 * than its header. A file that cannot be read or used is SVX_ERROR_FILE. */
#ifndef SLABVOX_FILES_H
#define SLABVOX_FILES_H

#include "slabvox.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The message of the calling thread's latest call that gave a status, of which an svx_error may
 * hold only the start. Valid until the next such call. */
const char *svx_files_get_message(void);

/* ---- Scans ---- */

/* A folder of depth images or point clouds. It never changes, so any threads may share it. */
typedef struct svx_scan svx_scan;

enum {
    SVX_SCAN_INVERT_POSES = 1, /* they are world-to-camera */
    SVX_SCAN_OPENGL_AXES = 2,  /* their camera has y up and looks along -z */
    SVX_SCAN_TRACK = 4         /* only a pose to start from is wanted, if there is one */
};

/* What is known better than the folder's layout tells: the options of `slabvox fuse`. */
typedef struct svx_scan_desc {
    uint32_t struct_size;
    uint32_t flags;         /* SVX_SCAN_* */
    const char *frames;     /* "START:STOP:STEP"; default: all */
    const char *intrinsics; /* "fx,fy,cx,cy", or a file */
    const char *poses;      /* a trajectory file, or a folder of pose files */
    double depth_scale;     /* depth units per metre */
} svx_scan_desc;

/* What is known of a frame without decoding it. */
typedef struct svx_scan_entry {
    const char *path;       /* of the depth image or the cloud */
    const char *color_path; /* or NULL */
    const char *mask_path;  /* or NULL */
    double stamp;           /* seconds if the scan is_timed; else its index in the folder */
    double pose[16];        /* sensor-to-world, row-major */
} svx_scan_entry;

typedef struct svx_scan_info {
    uint32_t struct_size;
    uint32_t has_clouds; /* 1; or 0 for depth images */
    uint32_t has_color;  /* 1 if any frame has */
    uint32_t is_timed;
    const char *layout; /* its name, such as "TUM RGB-D" */
    double voxel_size;  /* metres: one that suits the sensor */
    double max_range;   /* metres, likewise */
    double up[3];       /* the world's, of unit length; zero if the layout does not tell */
    uint64_t frame_count;
    const svx_scan_entry *frames;
    uint64_t assumption_count;
    const char *const *assumptions; /* sentences on what the files left open, or was skipped */
} svx_scan_info;

/* A decoded frame as the plugin takes it; one of the two is NULL. In a copy, set struct_size anew,
 * since a later library's may be larger. */
typedef struct svx_scan_frame {
    const svx_frame *frame;
    const svx_cloud *cloud;
} svx_scan_frame;

/* Reads cameras and poses, and decodes no image. */
svx_status svx_scan_open(const char *folder, const svx_scan_desc *desc, svx_scan **opened,
                         svx_error *error);

/* Takes NULL. Its frames and readers stay valid. */
void svx_scan_close(svx_scan *self);

/* Valid until the scan is closed. Gives NULL for NULL. */
const svx_scan_info *svx_scan_get_info(const svx_scan *self);

/* For an svx_map_desc with that voxel_size, which may be 0 as there: zero, unless the scan lies too
 * far from there for floats. Ignores NULL. */
void svx_scan_get_origin(const svx_scan *self, double voxel_size, double origin[3]);

/* Compares a few pairs of frames, in small maps on the CPU that it makes through `api`. If they do
 * not fit together, as with world-to-camera poses or a wrong depth scale, the status is
 * SVX_ERROR_FILE, and the message says what would mend them. A scan for tracking always passes. */
svx_status svx_scan_check_poses(const svx_scan *self, const svx_api *api, svx_error *error);

/* Decodes one frame on the calling thread. */
svx_status svx_scan_read(svx_scan *self, uint64_t index, const svx_scan_frame **frame,
                         svx_error *error);

/* Takes NULL. */
void svx_scan_release(const svx_scan_frame *frame);

/* Decodes frames on threads of its own, a bounded way ahead of one caller. */
typedef struct svx_scan_reader svx_scan_reader;

/* For `count` frames, from `first` in steps of `step`. `threads` of 0 means one a core. */
svx_status svx_scan_start(svx_scan *self, uint64_t first, int64_t step, uint64_t count,
                          uint32_t threads, svx_scan_reader **reader, svx_error *error);

/* After the last frame or a failure, the status is SVX_ERROR_ARGUMENT. */
svx_status svx_scan_next(svx_scan_reader *reader, const svx_scan_frame **frame, svx_error *error);

/* Takes NULL. */
void svx_scan_stop(svx_scan_reader *reader);

/* ---- Meshes ---- */

enum { SVX_MESH_AS_POINTS = 1 /* write the vertices alone, which only PLY can */ };

/* Writes a mesh in host memory as PLY or GLB, by the path's ending, whole or not at all. Its arrays
 * are as the plugin gives them, normals included. A PLY file gets the mesh's first `channel_count`
 * channels, which `channels` describes. */
svx_status svx_mesh_write(const char *path, const svx_mesh *mesh, const svx_channel *channels,
                          uint32_t channel_count, uint32_t flags, svx_error *error);

#ifdef __cplusplus
}
#endif

#endif
