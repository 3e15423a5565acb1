/* Real scans, from the folder that SLABVOX_SCANS names, tracked from their first pose. */
#include "host/scan/frame_stream.h"
#include "tests/tracking/tracks.h"

/* Returns the root mean square distance from the scan's own positions, in metres. */
static double error_on(const char *name, double voxel_size)
{
    g_autoptr(scan) source = scan_open(suite_scan_path(name), SLICE_ALL, NULL, NULL);
    assert_non_null(source);
    AUTO_MAP map = NEW_MAP(.voxel_size = voxel_size, .flags = SVX_MAP_NO_COLOR);
    g_autoptr(frame_stream) stream = frame_stream_start(source, 0, NULL);
    svx_tracking found;
    double squared = 0;
    for (uint32_t i = 0; i < source->frames->len; i++) {
        observation seen;
        assert_true(frame_stream_next(stream, &seen, NULL));
        svx_frame frame = without_color(seen.frame);
        frame.max_depth = 4;
        found = track_and_fuse(map, i == 0 ? frame : guessed_at(frame, found.pose), NULL);
        assert_int_equal(found.state, i == 0 ? SVX_TRACK_STARTED : SVX_TRACK_GOOD);
        squared += pow(metres_between(found.pose, frame.pose), 2);
    }
    return sqrt(squared / source->frames->len);
}

TEST(the_kitchen_stays_within_six_centimetres)
{
    assert_between(error_on("kitchen", 0.02), 0, 0.06);
}

TEST(short_scans_of_other_sensors_are_followed)
{
    assert_between(error_on("redwood_livingroom", 0.01), 0, 0.004);
    assert_between(error_on("tum_freiburg1_rpy", 0.01), 0, 0.015);
    assert_between(error_on("iphone_3dscannerapp_chair", 0.01), 0, 0.03);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kitchen_stays_within_six_centimetres),
        cmocka_unit_test(short_scans_of_other_sensors_are_followed),
    };
    return RIG_RUN(argc, argv, tests);
}
