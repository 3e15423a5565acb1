/* Depth, colour and mask images from PNG and JPEG files, told apart by content. */
#ifndef HOST_SCAN_IMAGE_H
#define HOST_SCAN_IMAGE_H

#include "host/scan/intrinsics.h"

/* Starts zeroed. Reading into it again reuses its memory. */
typedef struct image {
    uint8_t *pixels;        /* unpadded rows */
    size_t capacity;        /* bytes */
    svx_format format;      /* SVX_FORMAT_U16, SVX_FORMAT_RGB8 or SVX_FORMAT_U8 */
    uint32_t width, height; /* pixels */
} image;

/* Takes a 16-bit grey PNG. */
bool image_read_depth(const char *path, image *depth, GError **error);

/* Takes a JPEG or any kind of PNG, of the same size as `depth` unless that is NULL. */
bool image_read_color(const char *path, const image *depth, image *color, GError **error);

/* Takes an image of any kind and size. Gives one of the size of `depth` that holds 1 where the
 * file's grey value is at least `threshold`, and 0 elsewhere. */
bool image_read_mask(const char *path, const image *depth, uint8_t threshold, image *mask,
                     GError **error);

/* Decodes no more than the header. */
bool image_read_size(const char *path, image_size *size, GError **error);

image_size image_size_of(const image *picture);
size_t image_bytes(const image *picture);
svx_image image_view(const image *picture);
void image_clear(image *picture);

#endif
