#include "tests/plugin/refusals.h"

svx_map *map;
view *wall;

static uint64_t first_digest;

int make_map(void **state G_GNUC_UNUSED)
{
    map = NEW_MAP();
    wall = view_of_wall(tiny_camera(), WALL_DEPTH);
    submit(map, frame_of(wall));
    first_digest = digest_of(map);
    return 0;
}

int check_map_is_unchanged(void **state G_GNUC_UNUSED)
{
    assert_int_equal(digest_of(map), first_digest);
    assert_int_equal(submit(map, frame_of(wall)), 2);
    view_free(wall);
    api->destroy_map(map);
    return 0;
}
