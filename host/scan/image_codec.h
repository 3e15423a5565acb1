/* Between image.c and the decoders. Messages here leave out the path; image.c adds it. */
#ifndef HOST_SCAN_IMAGE_CODEC_H
#define HOST_SCAN_IMAGE_CODEC_H

#include "host/scan/image.h"

typedef struct image_job {
    const uint8_t *file;
    size_t file_size;     /* bytes */
    const image *size_of; /* an image whose size the result must have, or NULL */
    image *result;        /* its format says what is wanted */
    bool only_size;
} image_job;

/* Checks the size that a header announces, and only then makes room for the pixels. */
bool image_job_allocate(const image_job *job, uint32_t width, uint32_t height, GError **error);

bool image_decode_png(const image_job *job, GError **error);
bool image_decode_jpeg(const image_job *job, GError **error);

#endif
