/* Labels go by vote, and are never averaged. */
#include "tests/channels/paint.h"

#define LABEL_MAP(cap) MAP_OF_CHANNEL(cap, "label", .kind = SVX_CHANNEL_LABEL)

static void vote(svx_map *map, uint16_t label, int times)
{
    for (int i = 0; i < times; i++) {
        send_patch(api->integrate, map, SVX_FORMAT_U16, &label);
    }
}

static svx_status take_back(svx_map *map, uint16_t label, svx_frame_report *report)
{
    return api->wait(map, send_patch(edit_api->remove_frame, map, SVX_FORMAT_U16, &label), report,
                     &last_error);
}

static uint16_t winner(svx_map *map)
{
    uint16_t label = FILLER;
    read_patch(map, SVX_FORMAT_U16, &label);
    return label;
}

static const svx_mesh *labelled_mesh(svx_map *map)
{
    const svx_mesh *mesh = NULL;
    const svx_mesh_desc desc = {sizeof desc, .channel_mask = 1};
    assert_ok(mesh_api->extract(map, &desc, &mesh, &last_error));
    assert_true(mesh->positions.count > 1000);
    assert_int_equal(mesh->channels[0].count, mesh->positions.count);
    return mesh;
}

static size_t count_label(svx_array labels, uint16_t label)
{
    size_t count = 0;
    for (size_t i = 0; i < labels.count; i++) {
        count += ((const uint16_t *)labels.data)[i] == label;
    }
    return count;
}

TEST(a_wall_labelled_3_seven_times_and_9_three_times_is_3)
{
    AUTO_MAP map = LABEL_MAP(0);
    g_autoptr(view) wall = view_of_wall(vga_camera(), WALL_DEPTH);
    g_autofree uint8_t *labels = g_malloc(wall->pixels);
    svx_frame frame = frame_of(wall);
    const svx_image image = bytes_over(wall, labels);
    frame.channels = &image;
    for (const char *label = "9333933339"; *label; label++) {
        memset(labels, *label - '0', wall->pixels);
        submit(map, frame);
    }
    AUTO_MESH mesh = labelled_mesh(map);
    assert_int_equal(count_label(mesh->channels[0], 3), mesh->positions.count);
    assert_int_equal(winner(map), 3);

    const svx_camera camera = camera_of(zoomed_camera(40, 30, 50));
    g_autoptr(readout) hits = readout_new(map, 40 * 30, (placement){0});
    const svx_cast_desc desc = {sizeof desc, .channels = hits->arrays};
    assert_ok(view_api->raycast(map, &camera, &desc, &last_error));
    assert_int_equal(count_label(hits->arrays[0], 3), 40 * 30);
}

TEST(a_border_between_labels_has_none_between_them)
{
    AUTO_MAP map = LABEL_MAP(0);
    g_autoptr(view) wall = view_of_wall(zoomed_camera(80, 60, 131), WALL_DEPTH);
    svx_frame frame = frame_of(wall);
    frame.channels = &(svx_image){(uint8_t[]){3, 255}, .format = SVX_FORMAT_U8, 2, 1};
    submit(map, frame);
    AUTO_MAP turned = LABEL_MAP(0);
    merge(turned, map, (double[]){0.8, -0.6, 0, 0, 0.6, 0.8, 0, 0, 0, 0, 1, 0.004, 0, 0, 0, 1});
    for (int i = 0; i < 2; i++) {
        AUTO_MESH mesh = labelled_mesh(i ? turned : map);
        assert_int_equal(count_label(mesh->channels[0], 3) + count_label(mesh->channels[0], 255),
                         mesh->positions.count);
        for (size_t vertex = 0; vertex < mesh->positions.count; vertex++) {
            const vec3 at = vector_at(mesh->positions, vertex);
            const double x = i ? 0.8 * at.x + 0.6 * at.y : at.x;
            const uint16_t label = ((const uint16_t *)mesh->channels[0].data)[vertex];
            assert_true(fabs(x) < 0.02 || label == (x < 0 ? 3 : 255));
        }
    }
}

TEST(of_equals_the_lowest_wins_and_no_label_is_no_vote)
{
    AUTO_MAP map = LABEL_MAP(0);
    vote(map, SVX_NO_LABEL, 3);
    assert_int_equal(winner(map), SVX_NO_LABEL);
    vote(map, SVX_NO_LABEL - 1, 1);
    assert_int_equal(winner(map), SVX_NO_LABEL - 1);
    vote(map, 0, 1);
    vote(map, 7, 1);
    assert_int_equal(winner(map), 0);
    vote(map, 7, 1);
    assert_int_equal(winner(map), 7);
    assert_ok(take_back(map, 7, NULL));
    assert_int_equal(winner(map), 0);
    assert_fails(take_back(map, 8, NULL), SVX_ERROR_INEXACT, "never fused");
    assert_int_equal(exact_channels(map), 1);
}

TEST(a_fifth_label_ends_exactness_and_removal_then_leaves_the_votes)
{
    AUTO_MAP map = LABEL_MAP(0);
    for (uint16_t label = 4; label > 0; label--) {
        vote(map, label, 1);
    }
    assert_int_equal(exact_channels(map), 1);
    vote(map, 5, 1);
    assert_int_equal(exact_channels(map), 0);
    assert_int_equal(winner(map), 1);

    svx_frame_report report = {.struct_size = sizeof report};
    for (uint16_t label = 1; label <= 5; label++) {
        assert_int_equal(winner(map), 1);
        assert_ok(take_back(map, label, &report));
        assert_contains(report.warning, "left as they are: label");
    }
    vote(map, 6, 1); /* what was left has gone with its blocks */
    assert_int_equal(winner(map), 6);
    assert_ok(edit_api->clear(map, &last_error));
    assert_int_equal(exact_channels(map), 1);
}

TEST(a_majority_wins_among_any_number_of_labels_and_maps)
{
    enum { VOTES = 41, WINNER = 500 };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    AUTO_MAP map = LABEL_MAP(0);
    AUTO_MAP other = LABEL_MAP(0);
    for (int trial = 0; trial < 30; trial++) {
        int left = VOTES / 2 + 1;
        for (int i = VOTES; i > 0; i--) { /* the first trials put them all first, and all last */
            const bool wins = trial == 0   ? left > 0
                              : trial == 1 ? left == i
                                           : g_rand_int_range(random, 0, i) < left;
            const int rival = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, 12);
            vote(trial % 3 == 2 && i % 2 ? other : map, (uint16_t)(wins ? WINNER : rival), 1);
            left -= wins;
        }
        merge(map, other, NULL);
        assert_int_equal(winner(map), WINNER);
        assert_ok(edit_api->clear(map, &last_error));
        assert_ok(edit_api->clear(other, &last_error));
    }
}

TEST(under_a_cap_a_label_follows_a_change)
{
    AUTO_MAP map = LABEL_MAP(10);
    vote(map, 3, 10);
    assert_int_equal(exact_channels(map), 1);
    vote(map, 3, 30);
    vote(map, 9, 5);
    assert_int_equal(winner(map), 3);
    vote(map, 9, 1);
    assert_int_equal(winner(map), 9);
    assert_int_equal(exact_channels(map), 0);
}

TEST(under_a_cap_the_commonest_label_wins_without_a_majority)
{
    AUTO_MAP map = LABEL_MAP(30);
    const uint16_t labels[] = {9, 1, 9, 2, 3};
    for (int i = 0; i < 200; i++) {
        vote(map, labels[i % 5], 1);
        assert_true(i < 20 || winner(map) == 9);
    }
}

TEST(decay_lowers_the_votes_and_keeps_the_winner)
{
    AUTO_MAP map = LABEL_MAP(0);
    vote(map, 9, 7);
    vote(map, 3, 6);
    assert_ok(edit_api->decay(map, 0.5, &last_error)); /* to 4 and 2 */
    vote(map, 3, 1);
    assert_int_equal(winner(map), 9);
    vote(map, 3, 1);
    assert_int_equal(winner(map), 3);
}

TEST(a_cloud_is_one_vote_for_the_label_of_most_of_its_rays)
{
    enum { POINTS = 7 * 9 * 9 };
    vec3 points[POINTS];
    uint16_t labels[POINTS];
    for (int i = 0; i < POINTS; i++) { /* the bits of the rivals have majorities among them */
        const int column = i / 7 % 9;
        const int row = i / 63;
        points[i] = (vec3){0.01 * column, 0.01 * row, WALL_DEPTH};
        labels[i] = (uint16_t[]){1, 40001, 40001, 3, 40001, 6, 40001}[i % 7];
    }
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, points, POINTS);
    svx_cloud cloud = cloud_of(swept);
    const svx_array array = host_array(labels, SVX_FORMAT_U16, POINTS);
    cloud.channels = &array;
    AUTO_MAP map = LABEL_MAP(0);
    submit_cloud(map, cloud);
    assert_int_equal(winner(map), 40001);
    assert_int_equal(exact_channels(map), 1);
    vote(map, 2, 1);
    assert_int_equal(winner(map), 2);

    for (int i = 0; i < POINTS; i++) { /* no majority, and no ray has the bits of one */
        labels[i] = (uint16_t[]){3, 5, 6, 3, 5, 6, SVX_NO_LABEL}[i % 7];
    }
    assert_ok(edit_api->clear(map, &last_error));
    submit_cloud(map, cloud);
    assert_int_equal(winner(map), 3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_labelled_3_seven_times_and_9_three_times_is_3),
        cmocka_unit_test(a_border_between_labels_has_none_between_them),
        cmocka_unit_test(of_equals_the_lowest_wins_and_no_label_is_no_vote),
        cmocka_unit_test(a_fifth_label_ends_exactness_and_removal_then_leaves_the_votes),
        cmocka_unit_test(a_majority_wins_among_any_number_of_labels_and_maps),
        cmocka_unit_test(under_a_cap_a_label_follows_a_change),
        cmocka_unit_test(under_a_cap_the_commonest_label_wins_without_a_majority),
        cmocka_unit_test(decay_lowers_the_votes_and_keeps_the_winner),
        cmocka_unit_test(a_cloud_is_one_vote_for_the_label_of_most_of_its_rays),
    };
    return RIG_RUN(argc, argv, tests);
}
