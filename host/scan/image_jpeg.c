#include "host/scan/image_codec.h"

#include <turbojpeg.h>

static bool fail_damaged(tjhandle decoder, GError **error)
{
    return HOST_FAIL(error, "damaged JPEG: %s", tjGetErrorStr2(decoder));
}

static bool decode(tjhandle decoder, const image_job *job, GError **error)
{
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int color_space = 0;
    if (tjDecompressHeader3(decoder, job->file, job->file_size, &width, &height, &subsampling,
                            &color_space) != 0) {
        return fail_damaged(decoder, error);
    }
    if (width <= 0 || height <= 0) {
        return HOST_FAIL(error, "damaged JPEG: it ends before its image starts");
    }
    if (!image_job_allocate(job, (uint32_t)width, (uint32_t)height, error)) {
        return false;
    }
    if (job->only_size) {
        return true;
    }
    /* To libjpeg a cut file is only worth a warning, and the rest of the picture is grey. */
    int flags = TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS;
    if (tjDecompress2(decoder, job->file, job->file_size, job->result->pixels, width, 0, height,
                      TJPF_RGB, flags) != 0) {
        return fail_damaged(decoder, error);
    }
    return true;
}

bool image_decode_jpeg(const image_job *job, GError **error)
{
    tjhandle decoder = tjInitDecompress();
    if (!decoder) {
        return HOST_FAIL(error, "out of memory for the JPEG decoder");
    }
    bool decoded = decode(decoder, job, error);
    tjDestroy(decoder);
    return decoded;
}
