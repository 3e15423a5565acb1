/* Uses libpng's full interface: the simplified one would apply a file's gamma to depth values. */
#include "host/scan/image_codec.h"

#include <png.h>
#include <string.h>

typedef struct unread_bytes {
    const uint8_t *next;
    size_t count;
} unread_bytes;

static void read_bytes(png_structp png, png_bytep destination, size_t count)
{
    unread_bytes *unread = png_get_io_ptr(png);
    if (count > unread->count) {
        png_error(png, "the file is cut short");
    }
    memcpy(destination, unread->next, count);
    unread->next += count;
    unread->count -= count;
}

static void on_error(png_structp png, png_const_charp message)
{
    g_set_error(png_get_error_ptr(png), HOST_ERROR, 0, "damaged PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png G_GNUC_UNUSED, png_const_charp message G_GNUC_UNUSED)
{
    /* Warnings concern metadata, which nothing here reads. */
}

static bool convert_to_depth(png_structp png, png_infop info, GError **error)
{
    int bits = png_get_bit_depth(png, info);
    bool grey = png_get_color_type(png, info) == PNG_COLOR_TYPE_GRAY;
    if (bits != 16 || !grey) {
        return HOST_FAIL(error, "depth must be a 16-bit grey PNG, but this one is %d-bit %s", bits,
                         grey ? "grey" : "colour or has alpha");
    }
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN) {
        png_set_swap(png);
    }
    return true;
}

static void convert_to_rgb(png_structp png)
{
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_strip_alpha(png);
    png_set_gray_to_rgb(png);
}

static bool read_pixels(png_structp png, png_infop info, const image_job *job, GError **error)
{
    image *result = job->result;
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* skip all metadata */
#ifdef PNG_IGNORE_ADLER32
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* 10% of the time; CRCs still apply */
#endif
    png_read_info(png, info);
    if (result->format == SVX_FORMAT_RGB8) {
        convert_to_rgb(png);
    } else if (!convert_to_depth(png, info, error)) {
        return false;
    }
    if (!image_job_allocate(job, png_get_image_width(png, info), png_get_image_height(png, info),
                            error)) {
        return false;
    }
    if (job->only_size) {
        return true;
    }
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < result->height; row++) {
            png_read_row(png, result->pixels + row * row_bytes, NULL);
        }
    }
    png_read_end(png, NULL);
    return true;
}

static bool catch_errors(png_structp png, png_infop info, const image_job *job, GError **error)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_error_fn(png, error, on_error, on_warning);
    return read_pixels(png, info, job, error);
}

bool image_decode_png(const image_job *job, GError **error)
{
    unread_bytes unread = {job->file, job->file_size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &unread, read_bytes);
    bool decoded = info ? catch_errors(png, info, job, error)
                        : HOST_FAIL(error, "out of memory for the PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    return decoded;
}
