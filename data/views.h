/* What the layouts share: views of the scene as files, and poses in each form of text. */
#ifndef DATA_VIEWS_H
#define DATA_VIEWS_H

#include "data/writer.h"

typedef struct rigid {
    double m[16]; /* row-major */
} rigid;

/* Turns about y by `angle` radians, then moves by `shift`. */
rigid rigid_of(vec3 shift, double angle);
rigid rigid_product(const double left[16], const double right[16]);

/* A sensor's pose in the scene, as the layout's world has it. */
rigid world_pose(const scan_writer *writer, const double pose[16]);
rigid world_pose_in_opengl_axes(const scan_writer *writer, const double pose[16]);

/* tx, ty, tz, qx, qy, qz, qw. */
void append_quaternion_pose(GString *text, rigid pose, const char *separator, const char *end);

/* The pinhole matrix, row by row, within a square of `side`. */
void append_camera_matrix(GString *text, const scene_camera *camera, int side, int columns,
                          const char *separator, const char *end);

/* The tour's camera for a frame, with the writer's image size. */
scene_camera view_camera(const scan_writer *writer, uint32_t frame);

/* The same view in an image of another size. */
scene_camera view_resized(const scene_camera *camera, uint32_t width, uint32_t height);

typedef struct view_files {
    const char *depth, *color; /* NULL to leave out */
    const char *confidence;    /* if given, a band of the depth is wrong and rated below 2 */
    double depth_scale;        /* units per metre; default 1000 */
    uint16_t no_depth;         /* if not zero, marks a band of the depth as invalid */
} view_files;

void view_write(scan_writer *writer, const scene_camera *camera, uint32_t frame, view_files files);

#endif
