#include "tests/viewer/pictures.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

static GSList *all_pixels;

picture picture_make(int width, int height)
{
    picture image = {width, height, g_new(rgb, (size_t)(width * height))};
    all_pixels = g_slist_prepend(all_pixels, image.pixels);
    return image;
}

picture picture_read(const char *png_path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&png, png_path));
    picture image = picture_make((int)png.width, (int)png.height);
    png.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&png, NULL, image.pixels, 0, NULL));
    return image;
}

void pictures_free_all(void)
{
    g_clear_slist(&all_pixels, g_free);
}

rgb pixel_at(picture image, int x, int y)
{
    assert_true(x >= 0 && x < image.width && y >= 0 && y < image.height);
    return image.pixels[y * image.width + x];
}

static void add_to_patch(patch *found, int x, int y)
{
    if (found->count++ == 0) {
        found->left = found->right = x;
        found->top = y;
    }
    found->x += (x - found->x) / found->count;
    found->y += (y - found->y) / found->count;
    found->left = MIN(found->left, x);
    found->right = MAX(found->right, x);
    found->bottom = y;
}

patch find_patch(picture image, bool (*belongs)(rgb))
{
    patch found = {0};
    for (int i = 0; i < image.width * image.height; i++) {
        if (belongs(image.pixels[i])) {
            add_to_patch(&found, i % image.width, i / image.width);
        }
    }
    return found;
}

patch find_difference(picture a, picture b)
{
    assert_int_equal(a.width, b.width);
    assert_int_equal(a.height, b.height);
    patch found = {0};
    for (int i = 0; i < a.width * a.height; i++) {
        if (memcmp(&a.pixels[i], &b.pixels[i], sizeof(rgb)) != 0) {
            add_to_patch(&found, i % a.width, i / a.width);
        }
    }
    return found;
}

static bool is_about(rgb color, rgb wanted, int tolerance)
{
    return abs(color.red - wanted.red) <= tolerance &&
           abs(color.green - wanted.green) <= tolerance &&
           abs(color.blue - wanted.blue) <= tolerance;
}

bool is_drawn(rgb color)
{
    return !is_about(color, (rgb){46, 51, 61}, 0);
}

bool is_sphere_red(rgb color)
{
    return color.red > 100 && color.red > 2.5 * color.green && abs(color.green - color.blue) < 15;
}

bool is_grey(rgb color)
{
    return is_drawn(color) && is_about(color, (rgb){color.green, color.green, color.green}, 16);
}

bool is_text_white(rgb color)
{
    return is_about(color, (rgb){237, 240, 245}, 40);
}

bool is_error_red(rgb color)
{
    return is_about(color, (rgb){255, 123, 114}, 25);
}

bool is_block_blue(rgb color)
{
    return color.blue > color.green + 20 && color.green > color.red + 10;
}

bool is_highlight_orange(rgb color)
{
    return color.red > color.green + 25 && color.green > color.blue + 25;
}

bool is_path_green(rgb color)
{
    return is_about(color, (rgb){51, 230, 115}, 10);
}

bool is_frustum_yellow(rgb color)
{
    return is_about(color, (rgb){255, 230, 51}, 10);
}

bool is_marker_pink(rgb color)
{
    return is_about(color, (rgb){255, 51, 230}, 40);
}

direction normal_at(picture image, double x, double y)
{
    enum { REACH = 4, PIXELS = (2 * REACH + 1) * (2 * REACH + 1) }; /* evens out the mesh's bumps */
    direction mean = {0};
    for (int row = -REACH; row <= REACH; row++) {
        for (int column = -REACH; column <= REACH; column++) {
            rgb color = pixel_at(image, (int)x + column, (int)y + row);
            mean.x += (color.red / 127.5 - 1) / PIXELS;
            mean.y += (color.green / 127.5 - 1) / PIXELS;
            mean.z += (color.blue / 127.5 - 1) / PIXELS;
        }
    }
    return mean;
}
