#include "host/scan/image.h"

#include "host/scan/file.h"
#include "host/scan/image_codec.h"

#include <string.h>

/* The largest image as uncompressed 16-bit RGBA, with a byte a pixel to spare. */
#define MAX_FILE_BYTES ((size_t)SVX_MAX_IMAGE_SIDE * SVX_MAX_IMAGE_SIDE * 9)

size_t image_bytes(const image *picture)
{
    static const uint8_t pixel_bytes[] = {
        [SVX_FORMAT_U8] = 1, [SVX_FORMAT_U16] = 2, [SVX_FORMAT_RGB8] = 3};
    return (size_t)picture->width * picture->height * pixel_bytes[picture->format];
}

image_size image_size_of(const image *picture)
{
    return (image_size){picture->width, picture->height};
}

svx_image image_view(const image *picture)
{
    return (svx_image){.data = picture->pixels,
                       .format = picture->format,
                       .width = picture->width,
                       .height = picture->height};
}

void image_clear(image *picture)
{
    g_free(picture->pixels);
    *picture = (image){0};
}

bool image_job_allocate(const image_job *job, uint32_t width, uint32_t height, GError **error)
{
    if (width > SVX_MAX_IMAGE_SIDE || height > SVX_MAX_IMAGE_SIDE) {
        return HOST_FAIL(error, "%ux%u pixels is too large; the limit is %d a side", width, height,
                         SVX_MAX_IMAGE_SIDE);
    }
    if (job->size_of && (width != job->size_of->width || height != job->size_of->height)) {
        return HOST_FAIL(error, "%ux%u pixels, but its depth image has %ux%u", width, height,
                         job->size_of->width, job->size_of->height);
    }
    image *result = job->result;
    result->width = width;
    result->height = height;
    if (job->only_size) {
        return true;
    }
    size_t bytes = image_bytes(result);
    if (bytes > result->capacity) {
        g_free(result->pixels);
        result->pixels = g_try_malloc(bytes);
        result->capacity = result->pixels ? bytes : 0;
    }
    return result->pixels || HOST_FAIL(error, "out of memory for %ux%u pixels", width, height);
}

static bool decode(const image_job *job, GError **error)
{
    const char *start = (const char *)job->file;
    if (strncmp(start, "\x89PNG", 4) == 0) {
        return image_decode_png(job, error);
    }
    if (job->result->format == SVX_FORMAT_U16) {
        return HOST_FAIL(error, "not a PNG file; depth must be a 16-bit grey PNG");
    }
    if (strncmp(start, "\xFF\xD8", 2) == 0) {
        return image_decode_jpeg(job, error);
    }
    return HOST_FAIL(error, "neither a PNG nor a JPEG file");
}

static bool read_image(const char *path, image_job job, GError **error)
{
    g_autofree char *contents = NULL;
    if (!file_read(path, MAX_FILE_BYTES, &contents, &job.file_size, error)) {
        return false;
    }
    job.file = (const uint8_t *)contents;
    if (!decode(&job, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    return true;
}

bool image_read_depth(const char *path, image *depth, GError **error)
{
    depth->format = SVX_FORMAT_U16;
    return read_image(path, (image_job){.result = depth}, error);
}

bool image_read_color(const char *path, const image *depth, image *color, GError **error)
{
    color->format = SVX_FORMAT_RGB8;
    return read_image(path, (image_job){.size_of = depth, .result = color}, error);
}

bool image_read_size(const char *path, image_size *size, GError **error)
{
    image header = {.format = SVX_FORMAT_RGB8};
    const bool read = read_image(path, (image_job){.result = &header, .only_size = true}, error);
    *size = image_size_of(&header);
    return read;
}

/* The pixel of a side of `to` pixels in which the centre of pixel `at` of `from` falls. */
static size_t nearest_pixel(size_t at, size_t from, size_t to)
{
    return (2 * at + 1) * to / (2 * from);
}

bool image_read_mask(const char *path, const image *depth, uint8_t threshold, image *mask,
                     GError **error)
{
    image file = {0};
    mask->format = SVX_FORMAT_U8;
    const bool read =
        image_read_color(path, NULL, &file, error) &&
        image_job_allocate(&(image_job){.result = mask}, depth->width, depth->height, error);
    for (size_t y = 0; read && y < mask->height; y++) {
        const uint8_t *row =
            file.pixels + 3 * nearest_pixel(y, mask->height, file.height) * file.width;
        for (size_t x = 0; x < mask->width; x++) {
            mask->pixels[y * mask->width + x] =
                row[3 * nearest_pixel(x, mask->width, file.width)] >= threshold;
        }
    }
    image_clear(&file);
    return read;
}
