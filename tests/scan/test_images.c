#include "host/scan/image.h"
#include "tests/host/files.h"

#include <png.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 13, HEIGHT = 7, PIXELS = WIDTH * HEIGHT };

static const image depth_size = {.width = WIDTH, .height = HEIGHT};

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(image, image_clear)

/* Enough distinct bytes for an image of any format. */
static const void *pattern(void)
{
    static uint16_t values[SVX_MAX_IMAGE_SIDE + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        values[i] = (uint16_t)(i * 2741);
    }
    return values;
}

static bool read_as(svx_format format, const char *path, image *result, GError **error)
{
    return format == SVX_FORMAT_U16 ? image_read_depth(path, result, error)
                                    : image_read_color(path, &depth_size, result, error);
}

/* Returns how much memory was taken for pixels. */
static size_t assert_refused(svx_format format, const char *path, const char *message)
{
    g_auto(image) result = {0};
    g_autoptr(GError) error = NULL;
    assert_false(read_as(format, path, &result, &error));
    assert_contains(error->message, path);
    assert_contains(error->message, message);
    return result.capacity;
}

static void depth_values_ignore_gamma_and_interlacing(void **state)
{
    const char *path = path_in(*state, "depth.png");
    const uint16_t *values = pattern();
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, WIDTH, HEIGHT, 16, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_ADAM7, 0, 0);
    png_set_gAMA(png, info, 0.45);
    png_write_info(png, info);
    for (int row = 0, rows = png_set_interlace_handling(png) * HEIGHT; row < rows; row++) {
        png_write_row(png, (png_const_bytep)&values[row % HEIGHT * WIDTH]);
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);

    g_auto(image) depth = {0};
    assert_true(image_read_depth(path, &depth, NULL));
    assert_int_equal(depth.width, WIDTH);
    assert_int_equal(depth.height, HEIGHT);
    for (size_t i = 0; i < PIXELS; i++) {
        assert_int_equal(((const uint16_t *)depth.pixels)[i], GUINT16_FROM_BE(values[i]));
    }
}

static void any_png_becomes_rgb(void **state)
{
    static const uint32_t formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                       PNG_FORMAT_RGBA};
    const uint8_t *bytes = pattern();
    g_auto(image) color = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const char *path =
            write_png(path_in(*state, "color.png"), WIDTH, HEIGHT, formats[i], bytes);
        assert_true(image_read_color(path, &depth_size, &color, NULL));
        for (size_t at = 0; at < 3 * PIXELS; at++) {
            size_t channel = formats[i] & PNG_FORMAT_FLAG_COLOR ? at % 3 : 0;
            assert_int_equal(color.pixels[at],
                             bytes[at / 3 * PNG_IMAGE_PIXEL_SIZE(formats[i]) + channel]);
        }
    }
}

static void jpeg_is_known_by_content(void **state)
{
    const uint8_t *bytes = pattern();
    g_auto(image) color = {0};
    assert_true(image_read_color(write_jpeg(path_in(*state, "color.png"), WIDTH, HEIGHT, bytes),
                                 &depth_size, &color, NULL));
    for (size_t at = 0; at < 3 * PIXELS; at++) {
        assert_near(color.pixels[at], bytes[at], 4);
    }
}

static void assert_every_cut_refused(svx_format format, const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    for (off_t size = status.st_size - 1; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        assert_refused(format, path, ": ");
    }
}

static void a_file_cut_anywhere_is_refused(void **state)
{
    const char *path = path_in(*state, "image");
    assert_every_cut_refused(SVX_FORMAT_U16,
                             write_png(path, WIDTH, HEIGHT, PNG_FORMAT_LINEAR_Y, pattern()));
    assert_every_cut_refused(SVX_FORMAT_RGB8, write_jpeg(path, WIDTH, HEIGHT, pattern()));
}

static void a_flipped_bit_never_changes_depth(void **state)
{
    const char *path =
        write_png(path_in(*state, "depth.png"), WIDTH, HEIGHT, PNG_FORMAT_LINEAR_Y, pattern());
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_auto(image) depth = {0};
    for (size_t at = 0; at < size; at++) {
        bytes[at] ^= 4;
        assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
        bytes[at] ^= 4;
        if (image_read_depth(path, &depth, NULL)) { /* the bit was in metadata */
            assert_memory_equal(depth.pixels, pattern(), 2 * PIXELS);
        }
    }
}

static void wrong_kinds_and_sizes_cost_no_memory(void **state)
{
    const char *path = path_in(*state, "image");
    size_t spent = 0;
    write_png(path, WIDTH, HEIGHT, PNG_FORMAT_GRAY, pattern());
    spent += assert_refused(SVX_FORMAT_U16, path, "8-bit grey");
    write_png(path, WIDTH, HEIGHT, PNG_FORMAT_LINEAR_RGB, pattern());
    spent += assert_refused(SVX_FORMAT_U16, path, "16-bit colour");
    write_png(path, SVX_MAX_IMAGE_SIDE + 1, 1, PNG_FORMAT_LINEAR_Y, pattern());
    spent += assert_refused(SVX_FORMAT_U16, path, "8193x1 pixels is too large");
    write_jpeg(path, WIDTH, HEIGHT + 1, pattern());
    spent += assert_refused(SVX_FORMAT_RGB8, path, "13x8 pixels, but its depth image has 13x7");
    spent += assert_refused(SVX_FORMAT_U16, path, "not a PNG");
    spent += assert_refused(SVX_FORMAT_RGB8, write_text(path, "GIF89a"), "neither");
    assert_int_equal(spent, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(depth_values_ignore_gamma_and_interlacing),
        SCRATCH_TEST(any_png_becomes_rgb),
        SCRATCH_TEST(jpeg_is_known_by_content),
        SCRATCH_TEST(a_file_cut_anywhere_is_refused),
        SCRATCH_TEST(a_flipped_bit_never_changes_depth),
        SCRATCH_TEST(wrong_kinds_and_sizes_cost_no_memory),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
