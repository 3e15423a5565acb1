#include "data/writer.h"

#include <errno.h>
#include <png.h>
#include <turbojpeg.h>

enum { JPEG_QUALITY = 95 };

const char *named(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(name);
}

static void fail_on(scan_writer *writer, const char *path, const char *cause)
{
    if (!writer->error) {
        writer->error = g_error_new(G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, cause);
    }
}

void writer_bytes(scan_writer *writer, const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(writer->folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        fail_on(writer, folder, g_strerror(errno));
    }
    if (!writer->error) {
        g_file_set_contents(path, bytes, (gssize)size, &writer->error);
    }
}

/* ---- Text ---- */

GString *writer_text(scan_writer *writer, const char *name)
{
    if (!writer->texts) {
        writer->texts = g_hash_table_new(g_str_hash, g_str_equal);
    }
    if (!g_hash_table_contains(writer->texts, name)) {
        g_hash_table_insert(writer->texts, (char *)name, g_string_new(NULL));
    }
    return g_hash_table_lookup(writer->texts, name);
}

void append_numbers(GString *text, const double *numbers, int count, int columns,
                    const char *separator, const char *end)
{
    for (int i = 0; i < count; i++) {
        /* Adding zero turns -0 into 0, so that rounding errors do not show in the text. */
        double rounded = round(numbers[i] * 1e9) / 1e9 + 0.0;
        g_string_append_printf(text, "%.9f%s", rounded, (i + 1) % columns ? separator : end);
    }
}

static void write_text(void *name, void *text, void *writer)
{
    writer_bytes(writer, name, ((GString *)text)->str, ((GString *)text)->len);
    g_string_free(text, TRUE);
}

void writer_finish(scan_writer *writer)
{
    if (writer->texts) {
        g_hash_table_foreach(writer->texts, write_text, writer);
        g_clear_pointer(&writer->texts, g_hash_table_unref);
    }
}

/* ---- Images ---- */

static void append_png_bytes(png_structp png, png_bytep bytes, size_t count)
{
    g_byte_array_append(png_get_io_ptr(png), bytes, (guint)count);
}

/* libpng's simplified interface would add a gamma chunk, which means nothing for depth. */
static bool encode_png(GByteArray *file, const scene_camera *camera, svx_format format,
                       const void *pixels)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        png_destroy_write_struct(&png, NULL);
        return false;
    }
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_write_struct(&png, &info);
        return false;
    }
    png_set_write_fn(png, file, append_png_bytes, NULL);
    png_set_IHDR(png, info, camera->width, camera->height, format == SVX_FORMAT_U16 ? 16 : 8,
                 format == SVX_FORMAT_RGB8 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
#if G_BYTE_ORDER == G_LITTLE_ENDIAN
    png_set_swap(png);
#endif
    for (size_t row = 0; row < camera->height; row++) {
        png_write_row(png, (png_const_bytep)pixels + row * png_get_rowbytes(png, info));
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return true;
}

static bool encode_jpeg(GByteArray *file, const scene_camera *camera, const uint8_t *rgb)
{
    tjhandle encoder = tjInitCompress();
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    const bool encoded = tjCompress2(encoder, rgb, (int)camera->width, 0, (int)camera->height,
                                     TJPF_RGB, &bytes, &size, TJSAMP_444, JPEG_QUALITY, 0) == 0;
    g_byte_array_append(file, bytes, encoded ? (guint)size : 0);
    tjFree(bytes);
    tjDestroy(encoder);
    return encoded;
}

void writer_image(scan_writer *writer, const char *name, const scene_camera *camera,
                  svx_format format, const void *pixels)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    if (!(g_str_has_suffix(name, ".jpg") ? encode_jpeg(file, camera, pixels)
                                         : encode_png(file, camera, format, pixels))) {
        fail_on(writer, name, "the image cannot be encoded");
    }
    writer_bytes(writer, name, file->data, file->len);
}
