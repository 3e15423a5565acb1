#include "host/scan/cloud.h"

#include "host/scan/file.h"
#include "host/scan/ply_points.h"

#include <inttypes.h>
#include <string.h>

enum { KITTI_POINT_BYTES = 16, POINTS_AT_A_TIME = 256 };

size_t cloud_bytes(const point_cloud *cloud)
{
    return cloud->count * (sizeof *cloud->points + sizeof *cloud->colors);
}

void cloud_clear(point_cloud *cloud)
{
    g_free(cloud->points);
    g_free(cloud->colors);
    *cloud = (point_cloud){0};
}

static bool fail_memory(const char *path, uint64_t count, GError **error)
{
    return HOST_FAIL(error, "%s: out of memory for %" PRIu64 " points", path, count);
}

static bool make_room(const char *path, uint64_t count, point_cloud *cloud, GError **error)
{
    if (count > SVX_MAX_CLOUD_POINTS) {
        return HOST_FAIL(error, "%s: %" PRIu64 " points are too many; the limit is %d", path, count,
                         SVX_MAX_CLOUD_POINTS);
    }
    const size_t capacity = MAX(count, 1); /* an empty cloud needs an address too */
    if (capacity > cloud->capacity) {
        cloud_clear(cloud);
        cloud->points = g_try_malloc_n(capacity, sizeof *cloud->points);
        cloud->colors = g_try_malloc_n(capacity, sizeof *cloud->colors);
        if (!cloud->points || !cloud->colors) {
            return fail_memory(path, count, error);
        }
        cloud->capacity = capacity;
    }
    cloud->count = count;
    cloud->has_color = false;
    return true;
}

/* Little-endian floats x, y, z and reflectance, without a header. */
static bool read_kitti(const char *path, point_cloud *cloud, GError **error)
{
    G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
    g_autoptr(GMappedFile) file = file_map(path, error);
    if (!file) {
        return false;
    }
    const size_t size = g_mapped_file_get_length(file);
    if (size % KITTI_POINT_BYTES != 0) {
        return HOST_FAIL(error,
                         "%s: cut short, or no KITTI scan: %zu bytes is not a multiple of %d", path,
                         size, KITTI_POINT_BYTES);
    }
    if (!make_room(path, size / KITTI_POINT_BYTES, cloud, error)) {
        return false;
    }
    const char *bytes = g_mapped_file_get_contents(file);
    for (size_t i = 0; i < cloud->count; i++) {
        memcpy(cloud->points[i], bytes + i * KITTI_POINT_BYTES, sizeof cloud->points[i]);
    }
    return true;
}

/* `channels` gets three values a point, unless it is NULL. */
static bool read_vertices(ply_reader *reader, point_cloud *cloud, float *channels, GError **error)
{
    for (size_t first = 0; first < cloud->count; first += POINTS_AT_A_TIME) {
        cloud_point points[POINTS_AT_A_TIME];
        const size_t count = MIN(POINTS_AT_A_TIME, cloud->count - first);
        if (!ply_reader_next(reader, points, count, error)) {
            return false;
        }
        for (size_t i = 0; i < 3 * count; i++) {
            cloud->points[first + i / 3][i % 3] = (float)points[i / 3].position[i % 3];
            if (channels) {
                channels[3 * first + i] = (float)points[i / 3].color[i % 3];
            }
        }
    }
    return true;
}

static bool read_ply(const char *path, point_cloud *cloud, GError **error)
{
    g_autoptr(ply_reader) reader = ply_reader_open(path, error);
    if (!reader || !make_room(path, ply_reader_info(reader).count, cloud, error)) {
        return false;
    }
    if (!ply_reader_info(reader).has_color || cloud->count == 0) {
        return read_vertices(reader, cloud, NULL, error);
    }
    /* What value stands for white is known only after the last point. */
    g_autofree float *channels = g_try_new0(float, 3 * cloud->count);
    if (!channels) {
        return fail_memory(path, cloud->count, error);
    }
    if (!read_vertices(reader, cloud, channels, error)) {
        return false;
    }
    const double scale = UINT8_MAX / ply_reader_info(reader).white;
    for (size_t i = 0; i < 3 * cloud->count; i++) {
        cloud->colors[i / 3][i % 3] = (uint8_t)MIN(channels[i] * scale + 0.5, UINT8_MAX);
    }
    cloud->has_color = true;
    return true;
}

bool cloud_read(const char *path, point_cloud *cloud, GError **error)
{
    return path_has_extension(path, "bin") ? read_kitti(path, cloud, error)
                                           : read_ply(path, cloud, error);
}

bool cloud_file_has_color(const char *path)
{
    g_autoptr(ply_reader) reader =
        path_has_extension(path, "ply") ? ply_reader_open(path, NULL) : NULL;
    return reader && ply_reader_info(reader).has_color;
}
