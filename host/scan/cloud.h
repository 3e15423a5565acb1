/* One sweep of a LiDAR, from a PLY file or from KITTI's .bin. */
#ifndef HOST_SCAN_CLOUD_H
#define HOST_SCAN_CLOUD_H

#include "host/scan/error.h"
#include "slabvox.h"

/* Starts zeroed. Reading into it again reuses its memory. */
typedef struct point_cloud {
    float (*points)[3]; /* metres, in the sensor's frame */
    uint8_t (*colors)[3];
    size_t count, capacity; /* points */
    bool has_color;
} point_cloud;

/* The file's ending tells its format. */
bool cloud_read(const char *path, point_cloud *cloud, GError **error);

/* Reads no more than a header. */
bool cloud_file_has_color(const char *path);

size_t cloud_bytes(const point_cloud *cloud);
void cloud_clear(point_cloud *cloud);

#endif
