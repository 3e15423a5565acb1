/* One sweep of a LiDAR, from a PLY file or from KITTI's .bin. */
#ifndef HOST_SCAN_CLOUD_H
#define HOST_SCAN_CLOUD_H

#include "host/scan/error.h"
#include "slabvox.h"

/* Starts zeroed. Reading into it again reuses its memory. */
typedef struct point_cloud {
    float (*points)[3];   /* metres, in the sensor's frame */
    float (*channels)[3]; /* colours in the file's units, while its white level is unknown */
    uint8_t (*colors)[3];
    size_t count, capacity; /* points */
    bool has_color;
} point_cloud;

#endif
