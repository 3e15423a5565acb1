/* What `slabvox fuse --preview` draws. */
#include "host/scan/scan.h"
#include "tests/host/command.h"
#include "tests/host/scans.h"

#include <math.h>
#include <unistd.h>

enum { WIDTH = 240, HEIGHT = 160 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(image, image_clear)

/* Reading checks the size. `option` may be NULL. */
static image draw(const char *scratch, const char *scan_path, uint32_t width, uint32_t height,
                  const char *option)
{
    const char *path = path_in(scratch, "preview.png");
    g_autofree char *size = g_strdup_printf("%ux%u", width, height);
    json_object_unref(fuse_report(
        WORDS(scan_path, "--voxel=0.02", "--preview", path, "--preview-size", size, option)));
    image picture = {0};
    assert_true(image_read_color(path, &(image){.width = width, .height = height}, &picture, NULL));
    return picture;
}

static const uint8_t *pixel_at(const image *picture, size_t x, size_t y)
{
    return picture->pixels + 3 * (y * picture->width + x);
}

/* Where the pixels of some kind lie. */
typedef struct region {
    double left, right, top, bottom; /* the margins, as shares of the picture's sides */
    double share;                    /* of all pixels */
    double mean_y;                   /* 0 at the top and 1 at the bottom */
} region;

typedef bool pixel_test(const uint8_t *rgb, const uint8_t *background);

static bool is_drawn(const uint8_t *rgb, const uint8_t *background)
{
    return memcmp(rgb, background, 3) != 0;
}

static bool is_sofa_blue(const uint8_t *rgb, const uint8_t *background G_GNUC_UNUSED)
{
    return rgb[2] > 90 && rgb[2] > 2 * rgb[0] && rgb[2] > 1.4 * rgb[1];
}

static bool is_floor_beige(const uint8_t *rgb, const uint8_t *background G_GNUC_UNUSED)
{
    return rgb[2] > 110 && rgb[0] > 1.2 * rgb[2] && rgb[1] > 1.1 * rgb[2];
}

static region find(const image *picture, pixel_test *test)
{
    region found = {1, 1, 1, 1, 0, 0};
    double width = picture->width;
    double height = picture->height;
    for (uint32_t y = 0; y < picture->height; y++) {
        for (uint32_t x = 0; x < picture->width; x++) {
            if (test(pixel_at(picture, x, y), picture->pixels)) {
                found.left = fmin(found.left, x / width);
                found.right = fmin(found.right, 1 - (x + 1) / width);
                found.top = fmin(found.top, y / height);
                found.bottom = fmin(found.bottom, 1 - (y + 1) / height);
                found.share += 1 / (width * height);
                found.mean_y += y / height / (width * height);
            }
        }
    }
    found.mean_y /= found.share;
    return found;
}

static void assert_framed(const image *picture)
{
    region drawn = find(picture, is_drawn);
    assert_between(fmin(fmin(drawn.left, drawn.right), fmin(drawn.top, drawn.bottom)), 0.01, 0.08);
    assert_near(drawn.left, drawn.right, 0.06);
    assert_near(drawn.top, drawn.bottom, 0.06);
}

static void the_sphere_is_a_red_disc_lit_from_above(void **state)
{
    g_auto(image) picture = draw(*state, suite_data_path("sphere"), WIDTH, HEIGHT, NULL);
    assert_framed(&picture);
    region disc = find(&picture, is_drawn);
    double diameter = (1 - disc.top - disc.bottom) * HEIGHT;
    assert_near(disc.share * WIDTH * HEIGHT / (G_PI * diameter * diameter / 4), 1, 0.05);
    const uint8_t *upper = pixel_at(&picture, WIDTH / 2, HEIGHT / 4);
    const uint8_t *lower = pixel_at(&picture, WIDTH / 2, HEIGHT * 7 / 8);
    assert_near(upper[0], 206, 25);
    assert_near(upper[1], 62, 10);
    assert_near(upper[2], 54, 10);
    assert_true(lower[0] < upper[0] - 20);
}

/* Most rows start with a pixel that the sphere covers only in part. */
static void edges_are_smooth(void **state)
{
    g_auto(image) picture = draw(*state, suite_data_path("sphere"), WIDTH, HEIGHT, NULL);
    unsigned blended_rows = 0;
    for (size_t y = 0; y < HEIGHT; y++) {
        size_t x = 0;
        while (x < WIDTH / 2 && !is_drawn(pixel_at(&picture, x, y), picture.pixels)) {
            x++;
        }
        blended_rows += pixel_at(&picture, x, y)[0] < 0.85 * pixel_at(&picture, x + 2, y)[0];
    }
    assert_between(blended_rows, HEIGHT / 3.0, HEIGHT);
}

static void a_map_without_colour_is_shaded_grey(void **state)
{
    assert_int_equal(unlink(path_in(copy_sphere(*state, 1), "frame-0.color.png")), 0);
    g_auto(image) picture = draw(*state, *state, WIDTH, HEIGHT, NULL);
    assert_framed(&picture);
    const uint8_t *middle = pixel_at(&picture, WIDTH / 2, HEIGHT / 2);
    assert_between(middle[0], 140, 240);
    assert_near(middle[2], middle[0], 20);
    assert_true(pixel_at(&picture, WIDTH / 2, HEIGHT * 3 / 4)[0] < middle[0] - 10);
}

static void the_room_fits_any_shape_of_picture(void **state)
{
    g_auto(image) wide = draw(*state, suite_data_path("room-noisy"), 500, 150, NULL);
    g_auto(image) tall = draw(*state, suite_data_path("room-noisy"), 150, 500, NULL);
    assert_framed(&wide);
    assert_framed(&tall);
}

/* Into a world far from zero whose axes are tilted, with y pointing mostly down. */
static void tilt(double pose[16], size_t position)
{
    static const double turn[16] = {0.8,  0.6,   0,    0, 0.48, -0.64, 0.6, 0,
                                    0.36, -0.48, -0.8, 0, 0,    0,     0,   1};
    pose_multiply(turn, pose, pose);
    move_to_survey_point(pose, position);
}

static void the_room_stands_upright_in_any_world(void **state)
{
    const char *room = suite_data_path("room-noisy");
    g_auto(image) level = draw(*state, room, WIDTH, HEIGHT, NULL);
    g_auto(image) tilted =
        draw(*state, copy_reposed(room, path_in(*state, "scan"), tilt), WIDTH, HEIGHT, NULL);
    region sofa = find(&tilted, is_sofa_blue);
    region ground = find(&tilted, is_floor_beige);
    assert_between(sofa.share, 0.02, 0.15);
    assert_between(ground.mean_y - sofa.mean_y, 0.1, 0.5);
    double difference = 0;
    for (size_t i = 0; i < image_bytes(&level); i++) {
        difference += abs(level.pixels[i] - tilted.pixels[i]);
    }
    assert_between(difference / (double)image_bytes(&level), 0, 6);
}

static void the_picture_is_the_same_on_any_device(void **state)
{
    const char *room = suite_data_path("room-noisy");
    g_auto(image) here = draw(*state, room, WIDTH, HEIGHT, "--threads=3");
    g_auto(image) on_cpu = draw(*state, room, WIDTH, HEIGHT, "--device=cpu");
    assert_memory_equal(here.pixels, on_cpu.pixels, image_bytes(&here));
}

static void the_picture_shows_only_what_has_the_weight(void **state)
{
    const char *room = suite_data_path("room-noisy");
    g_auto(image) once = draw(*state, room, WIDTH, HEIGHT, NULL);
    g_auto(image) twice = draw(*state, room, WIDTH, HEIGHT, "--min-weight=2");
    assert_framed(&twice);
    assert_true(find(&twice, is_drawn).share < find(&once, is_drawn).share);
}

static void the_kitchen_fills_the_picture(void **state)
{
    g_auto(image) picture = draw(*state, suite_scan_path("kitchen"), WIDTH, HEIGHT, "--frames=::4");
    assert_between(find(&picture, is_drawn).share, 0.3, 0.7);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_sphere_is_a_red_disc_lit_from_above),
        SCRATCH_TEST(edges_are_smooth),
        SCRATCH_TEST(a_map_without_colour_is_shaded_grey),
        SCRATCH_TEST(the_room_fits_any_shape_of_picture),
        SCRATCH_TEST(the_room_stands_upright_in_any_world),
        SCRATCH_TEST(the_picture_is_the_same_on_any_device),
        SCRATCH_TEST(the_picture_shows_only_what_has_the_weight),
        SCRATCH_TEST(the_kitchen_fills_the_picture),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
