/* What a reader of one folder layout offers. To add one, list it in recognition.c. */
#ifndef HOST_SCAN_LAYOUT_H
#define HOST_SCAN_LAYOUT_H

#include "host/scan/draft.h"

typedef struct sensor_defaults {
    double voxel_size, max_range; /* metres */
} sensor_defaults;

/* Each as an initializer of sensor_defaults. */
#define KINECT_DEFAULTS 0.01, 5
#define RENDERED_DEFAULTS 0.01, 10
#define PHONE_DEFAULTS 0.02, 5 /* at 256x192, a pixel is 1 cm wide at 2 m */
#define LIDAR_DEFAULTS 0.1, 80

#define ARKIT_IMAGE_SIZE 1920, 1440
#define ARKIT_HIGH_CONFIDENCE 2

typedef bool layout_step(scan_draft *draft, GError **error);

typedef struct scan_layout {
    const char *name;
    const char *expected_files; /* for the message when no layout fits */
    scan_kind kind;
    sensor_defaults sensor;
    double depth_scale;         /* depth units per metre, unless a file states them */
    double up[3];               /* in the world of the layout's own poses; zero if unknown */
    bool up_is_certain;         /* even where the images are not upright */
    bool opengl_axes;           /* of its own poses */
    bool numbers_are_exact;     /* pose N, counted from 0 if it is not stamped, is frame N's */
    uint8_t min_confidence;     /* for frames with a mask */
    image_size calibrated_size; /* what intrinsics are for, if they do not suit the images */

    /* Adds every frame in order; adds none, and changes nothing, if the folder has another layout.
     */
    layout_step *list_frames;

    /* Each is left out if the user gives what it would read, and is NULL if list_frames reads it.
     */
    layout_step *read_cameras, *read_poses;
} scan_layout;

extern const scan_layout layout_3dmatch, layout_3dscanner, layout_icl, layout_images, layout_kitti,
    layout_nerfstudio, layout_ply, layout_redwood, layout_replica, layout_scannet, layout_stray,
    layout_tum;

/* Sets the draft's layout and lists its frames, or says what the folder holds and lacks. */
bool recognise_layout(scan_draft *draft, GError **error);

#endif
