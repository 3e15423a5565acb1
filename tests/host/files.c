#include "tests/host/files.h"

#include <png.h>
#include <sys/stat.h>
#include <turbojpeg.h>
#include <unistd.h>

const char *write_bytes(const char *path, const void *bytes, gssize size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, S_IRWXU), 0);
    assert_true(g_file_set_contents(path, bytes, size, NULL));
    return path;
}

const char *write_text(const char *path, const char *text)
{
    return write_bytes(path, text, -1);
}

const char *copy_file(const char *from, const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(from, &bytes, &size, NULL));
    return write_bytes(path, bytes, (gssize)size);
}

const char *write_png(const char *path, uint32_t width, uint32_t height, uint32_t format,
                      const void *pixels)
{
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = format};
    assert_true(png_image_write_to_file(&png, path, 0, pixels, 0, NULL));
    return path;
}

const char *write_jpeg(const char *path, int width, int height, const uint8_t *rgb)
{
    tjhandle encoder = tjInitCompress();
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    assert_int_equal(
        tjCompress2(encoder, rgb, width, 0, height, TJPF_RGB, &bytes, &size, TJSAMP_444, 100, 0),
        0);
    write_bytes(path, bytes, (gssize)size);
    tjFree(bytes);
    tjDestroy(encoder);
    return path;
}

void cut_in_half(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(truncate(path, status.st_size / 2), 0);
}

void assert_file_holds(const char *path, const char *text)
{
    g_autofree char *contents = NULL;
    assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    assert_string_equal(contents, text);
}

unsigned count_entries(const char *folder)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    assert_non_null(directory);
    unsigned count = 0;
    while (g_dir_read_name(directory)) {
        count++;
    }
    return count;
}

static GBytes *content_of(const char *path)
{
    char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

void assert_same_files(const char *a, const char *b)
{
    g_autoptr(GBytes) first = content_of(a);
    g_autoptr(GBytes) second = content_of(b);
    assert_true(g_bytes_equal(first, second));
}
