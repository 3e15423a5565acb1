#include "tests/plugin/lenses.h"

const sample_lens sample_lenses[LENS_COUNT] = {
    {"tangential", {SVX_LENS_RADTAN, 0, {0.05, 0, 0.02, -0.03, 0.04}}, 0.82, 82},
    {"barrel", {SVX_LENS_RADTAN, 0, {-0.28, 0.07, 0.0002, 0.0001}}, 0.61, 82},
    {"pincushion", {SVX_LENS_RADTAN, 0, {0.5, 0.2}}, 0.6, 82},
    {"rational", {SVX_LENS_RADTAN, 0, {0.5, 0.1, 0.001, 0.002, 0.01, 0.8, 0.2, 0.02}}, 0.8, 82},
    {"fisheye", {SVX_LENS_FISHEYE, 0, {-0.02, 0.04, -0.03, 0.01}}, 0.55, 82},
    {"folding", {SVX_LENS_RADTAN, 0, {-1.0 / 3}}, 0.6, 45},
    {"folding fisheye", {SVX_LENS_FISHEYE, 0, {-1.0 / 3}}, 0.6, 180 / G_PI},
    {"fisheye of 200 degrees", {SVX_LENS_FISHEYE, 0, {0.01}}, 0.28, 82},
};

scene_camera camera_with(const sample_lens *glass, uint32_t width)
{
    scene_camera camera = zoomed_camera(width, width * 3 / 4, glass->focal * width);
    camera.fy *= 1.03;
    camera.cx += 1.3;
    camera.cy -= 2.1;
    camera.lens = glass->lens;
    return camera;
}

view *view_of_room(scene_camera camera, uint32_t place)
{
    const scene_tour *tour = scene_find_tour("room");
    tour->place_camera(&camera, place % LENS_COUNT, LENS_COUNT);
    return view_of(&tour->world, camera);
}

double degrees_off_axis(vec3 local)
{
    return atan2(hypot(local.x, local.y), local.z) * 180 / G_PI;
}
