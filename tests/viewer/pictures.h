/* Pictures, and measuring the things of one colour in them. */
#ifndef TESTS_VIEWER_PICTURES_H
#define TESTS_VIEWER_PICTURES_H

#include "tests/host/command.h"

typedef struct rgb {
    uint8_t red, green, blue;
} rgb;

typedef struct picture {
    int width, height;
    rgb *pixels; /* row by row from the top */
} picture;

/* Pictures last until pictures_free_all. */
picture picture_make(int width, int height);
picture picture_read(const char *png_path);
void pictures_free_all(void);

rgb pixel_at(picture image, int x, int y);

/* The pixels of one kind. */
typedef struct patch {
    int count;
    double x, y;                  /* their middle */
    int left, right, top, bottom; /* their outermost columns and rows */
} patch;

patch find_patch(picture image, bool (*belongs)(rgb));
patch find_difference(picture a, picture b);

#define assert_same_picture(a, b) assert_int_equal(find_difference(a, b).count, 0)

bool is_drawn(rgb color); /* anything but the background */
bool is_sphere_red(rgb color);
bool is_grey(rgb color); /* drawn, with hardly any hue */
bool is_text_white(rgb color);
bool is_error_red(rgb color);
bool is_block_blue(rgb color);
bool is_highlight_orange(rgb color);
bool is_path_green(rgb color);
bool is_frustum_yellow(rgb color);
bool is_marker_pink(rgb color);

/* What the normals view shows there: right, up and back in the first view, if that were level. */
typedef struct direction {
    double x, y, z;
} direction;

direction normal_at(picture image, double x, double y);

#endif
