/* The whole mesh as a stream of parts, under a limit on scratch memory. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/subjects.h"

typedef struct listener {
    svx_map *map;
    replica *viewer;
    void (*between)(struct listener *self); /* optional; runs after each part */
    uint32_t cancel_at;                     /* the number of a part, from 1 */
    uint32_t parts;
    uint64_t pieces;
    coord last_id;
    double progress;
    uint64_t largest_part; /* bytes */
    uint64_t most_held;    /* bytes of the device's memory */
} listener;

static uint64_t bytes_of(const svx_pieces *part)
{
    const svx_array arrays[] = {part->pieces, part->positions, part->normals, part->colors,
                                part->triangles};
    uint64_t bytes = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        bytes += arrays[i].count * format_size(arrays[i].format);
    }
    return bytes;
}

static int32_t take_part(void *context, const svx_pieces *part, double progress)
{
    listener *self = context;
    assert_between(progress, self->progress, 1);
    assert_true(self->parts == 0 || part->revision == self->viewer->revision);
    replica_apply(self->viewer, part);
    g_autofree svx_piece *pieces = array_read(part->pieces);
    for (size_t i = 0; i < part->pieces.count; i++, self->pieces++) {
        assert_true(self->pieces == 0 || compare_keys(&self->last_id, pieces[i].key) < 0);
        self->last_id = (coord){pieces[i].key[0], pieces[i].key[1], pieces[i].key[2]};
    }
    self->progress = progress;
    self->largest_part = MAX(self->largest_part, bytes_of(part));
    self->parts++;
    api->release(part);
    if (self->between) {
        self->between(self);
    }
    return self->parts == self->cancel_at ? -1 : 0;
}

static svx_status stream_to(listener *self, uint64_t scratch_bytes)
{
    const svx_pieces_desc desc =
        PIECES_DESC(.min_weight = self->viewer->min_weight, .memory = self->viewer->memory,
                    .scratch_bytes = scratch_bytes);
    return mesh_api->stream(self->map, &desc, take_part, self, &last_error);
}

/* Gives the number of parts. */
static uint32_t check_stream(svx_map *map, uint32_t min_weight, uint64_t scratch_bytes)
{
    uint32_t parts = 0;
    AUTO_PIECES expected = PIECES_OF(map, .min_weight = min_weight);
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        g_autoptr(replica) viewer = replica_new(min_weight, memory);
        listener heard = {map, .viewer = viewer};
        assert_ok(stream_to(&heard, scratch_bytes));
        assert_true(heard.progress == 1);
        assert_true(scratch_bytes == 0 || heard.largest_part <= scratch_bytes);
        assert_int_equal(heard.pieces, expected->pieces.count);
        assert_int_equal(viewer->revision, expected->revision);
        assert_replica_matches(viewer, map);
        parts = heard.parts;
    }
    return parts;
}

TEST(a_stream_has_every_piece_at_any_scratch_size)
{
    AUTO_MAP map = new_map_after_steps(40);
    assert_true(check_stream(map, 1, SVX_MIN_SCRATCH_BYTES) > 2);
    check_stream(map, 2, SVX_MIN_SCRATCH_BYTES + 12345);
    check_stream(map, 1, 0);
    check_stream(map, 0, UINT64_MAX);
    AUTO_MAP plain = new_two_walls(SVX_MAP_NO_COLOR);
    check_stream(plain, 2, SVX_MIN_SCRATCH_BYTES);
}

TEST(the_densest_blocks_fit_in_the_least_scratch)
{
    AUTO_MAP map = new_checkerboard(0, 2 * SVX_BLOCK_EDGE);
    assert_true(check_stream(map, 1, SVX_MIN_SCRATCH_BYTES) > 2);
}

TEST(a_map_without_surface_still_gives_a_part)
{
    AUTO_MAP empty = NEW_MAP();
    assert_true(check_stream(empty, 1, 0) > 0);
    AUTO_MAP map = new_two_walls(0);
    assert_true(check_stream(map, 3, SVX_MIN_SCRATCH_BYTES) > 0);
}

TEST(the_description_may_be_left_out)
{
    AUTO_MAP map = new_map_after_steps(5);
    g_autoptr(replica) viewer = replica_new(1, SVX_MEMORY_HOST);
    listener heard = {map, .viewer = viewer};
    assert_ok(mesh_api->stream(map, NULL, take_part, &heard, &last_error));
    assert_true(assert_replica_matches(viewer, map) > 0);
}

TEST(a_stream_stops_when_it_is_asked_to)
{
    AUTO_MAP map = new_two_walls(0);
    const uint32_t parts = check_stream(map, 1, SVX_MIN_SCRATCH_BYTES);
    const uint32_t stops[] = {1, parts / 2, parts};
    double progress = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        g_autoptr(replica) viewer = replica_new(1, last_memory());
        listener heard = {map, viewer, .cancel_at = stops[i]};
        assert_fails(stream_to(&heard, SVX_MIN_SCRATCH_BYTES), SVX_ERROR_CANCELED, "cancel|stop");
        assert_int_equal(heard.parts, stops[i]);
        assert_true(heard.progress > progress);
        progress = heard.progress;
    }
    assert_int_equal(check_stream(map, 1, SVX_MIN_SCRATCH_BYTES), parts);
}

static void note_memory(listener *self)
{
    self->most_held = MAX(self->most_held, bytes_in(self->map, last_memory()));
}

TEST(a_nearly_full_map_streams_within_its_scratch)
{
    enum { SCRATCH = 1 << 20, BYTES_A_BLOCK = 48 };
    g_autoptr(view) seen = view_of_wall(scene_camera_of_size(160, 120), 2.523);
    AUTO_MAP unlimited = NEW_MAP(.truncation = 2);
    const uint64_t blocks = fuse(unlimited, frame_of(seen)).blocks_new;
    AUTO_MAP map = NEW_MAP(.truncation = 2, .max_blocks = blocks * 10 / 9);
    fuse(map, frame_of(seen));

    g_autoptr(replica) viewer = replica_new(1, last_memory());
    listener heard = {map, viewer, .between = note_memory};
    api->release(blocks_of(map, NULL, last_memory())); /* gives a GPU's pool its reserve */
    const uint64_t before = bytes_in(map, last_memory());
    assert_ok(stream_to(&heard, SCRATCH));
    assert_true(heard.parts > 3);
    assert_in_range(heard.most_held, 1, before + SCRATCH + BYTES_A_BLOCK * blocks);
    assert_replica_matches(viewer, unlimited);
}

static void change_map(listener *self)
{
    for (uint32_t i = 0; i < 3; i++) {
        take_step(self->map, 1000 + 10 * self->parts + i, NULL);
    }
}

static void erase_map(listener *self)
{
    erase_within(self->map, NULL);
}

/* New blocks take the rows of those that are still to come. */
static void replace_map(listener *self)
{
    erase_map(self);
    change_map(self);
}

static void stream_again(listener *self)
{
    check_stream(self->map, 2, SVX_MIN_SCRATCH_BYTES);
}

TEST(a_viewer_catches_up_with_what_its_callback_did)
{
    void (*const actions[])(listener *) = {change_map, erase_map, replace_map, stream_again};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        AUTO_MAP map = new_map_after_steps(40);
        g_autoptr(replica) viewer = replica_new(1, i % 2 ? SVX_MEMORY_HOST : last_memory());
        listener heard = {map, viewer, .between = actions[i]};
        assert_ok(stream_to(&heard, SVX_MIN_SCRATCH_BYTES));
        assert_true(heard.parts > 1 && heard.progress == 1);
        replica_catch_up(viewer, map);
        assert_replica_matches(viewer, map);
    }
}

/* The two halves of a wall meet on a block border. */
static void submit_half_wall(svx_map *map, bool right)
{
    g_autoptr(view) wall = view_of_wall(vga_camera(), WALL_DEPTH);
    for (size_t i = 0; i < wall->pixels; i++) {
        wall->depth[i] *= (float)((i % 640 >= 318) == right);
    }
    submit(map, frame_of(wall));
}

static void add_right_half(listener *self)
{
    if (self->parts == 1) {
        submit_half_wall(self->map, true);
    }
}

TEST(blocks_that_came_and_went_during_a_stream_leave_no_trace)
{
    AUTO_MAP map = NEW_MAP();
    submit_half_wall(map, false);
    g_autoptr(replica) viewer = replica_new(1, SVX_MEMORY_HOST);
    listener heard = {map, viewer, .between = add_right_half};
    assert_ok(stream_to(&heard, SVX_MIN_SCRATCH_BYTES));
    AUTO_CHANGES meanwhile = changes_since(map, viewer->revision, SVX_MEMORY_HOST);
    assert_int_equal(meanwhile->changed.count, 0);
    assert_true(heard.parts > 1 && erase_keys(map, meanwhile->added) > 0);
    replica_catch_up(viewer, map);
    assert_replica_matches(viewer, map);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_has_every_piece_at_any_scratch_size),
        cmocka_unit_test(the_densest_blocks_fit_in_the_least_scratch),
        cmocka_unit_test(a_map_without_surface_still_gives_a_part),
        cmocka_unit_test(the_description_may_be_left_out),
        cmocka_unit_test(a_stream_stops_when_it_is_asked_to),
        cmocka_unit_test(a_nearly_full_map_streams_within_its_scratch),
        cmocka_unit_test(a_viewer_catches_up_with_what_its_callback_did),
        cmocka_unit_test(blocks_that_came_and_went_during_a_stream_leave_no_trace),
    };
    return RIG_RUN(argc, argv, tests);
}
