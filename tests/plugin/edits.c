#include "tests/plugin/edits.h"

GPtrArray *room_views(uint32_t count)
{
    GPtrArray *views = views_of_tour("room", 80, 60, count);
    add_noise(views);
    return views;
}

void submit_some(svx_map *map, const GPtrArray *views, uint32_t first, uint32_t step)
{
    for (uint32_t i = first; i < views->len; i += step) {
        submit(map, frame_of(views->pdata[i]));
    }
}

svx_ticket remove_frame(svx_map *map, svx_frame frame)
{
    svx_ticket ticket = 0;
    assert_ok(edit_api->remove_frame(map, &frame, &ticket, &last_error));
    return ticket;
}

svx_ticket remove_cloud(svx_map *map, svx_cloud cloud)
{
    svx_ticket ticket = 0;
    assert_ok(edit_api->remove_cloud(map, &cloud, &ticket, &last_error));
    return ticket;
}

void merge(svx_map *map, svx_map *source, const double *pose)
{
    assert_ok(edit_api->merge(map, source, pose, NULL, &last_error));
}

void assert_exactness(svx_map *map, bool geometry, bool color)
{
    const svx_map_info info = info_of(map);
    assert_int_equal(info.geometry_exact, geometry);
    assert_int_equal(info.color_exact, color);
}

view *view_of_patch(double depth)
{
    scene_camera camera = tiny_camera();
    camera.fx = camera.fy = 400;
    camera.pose[3] = camera.pose[7] = 0.035;
    return view_of_wall(camera, depth);
}
