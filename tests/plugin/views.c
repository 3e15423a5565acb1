#include "tests/plugin/views.h"

#include "tests/plugin/buffers.h"

#include <string.h>

const uint8_t wall_color[3] = {255, 120, 31};

void view_free(view *seen)
{
    g_free(seen->depth);
    g_free(seen->rgb);
    g_free(seen);
}

scene_camera vga_camera(void)
{
    return scene_camera_of_size(640, 480);
}

scene_camera camera_at(scene_camera camera, vec3 eye, vec3 target)
{
    scene_camera_look_at(&camera, eye, target);
    return camera;
}

scene_camera zoomed_camera(uint32_t width, uint32_t height, double focal)
{
    scene_camera camera = scene_camera_of_size(width, height);
    camera.fx = camera.fy = focal;
    return camera;
}

scene_camera tiny_camera(void)
{
    return zoomed_camera(16, 16, 160);
}

static view *view_new(scene_camera camera)
{
    size_t pixels = (size_t)camera.width * camera.height;
    view seen = {camera, pixels, g_new(float, pixels), g_malloc_n(pixels, 3)};
    return g_memdup2(&seen, sizeof seen);
}

view *view_of(const scene *world, scene_camera camera)
{
    view *seen = view_new(camera);
    scene_render(world, &camera, seen->depth, seen->rgb);
    return seen;
}

view *view_of_wall(scene_camera camera, double depth)
{
    view *seen = view_new(camera);
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] = (float)depth;
        memcpy(seen->rgb + 3 * i, wall_color, 3);
    }
    return seen;
}

GPtrArray *views_of_tour(const char *name, uint32_t width, uint32_t height, uint32_t frames)
{
    const scene_tour *tour = scene_find_tour(name);
    scene_camera camera = scene_camera_of_size(width, height);
    GPtrArray *views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    for (uint32_t frame = 0; frame < frames; frame++) {
        tour->place_camera(&camera, frame, frames);
        g_ptr_array_add(views, view_of(&tour->world, camera));
    }
    return views;
}

void add_noise(GPtrArray *views)
{
    for (uint32_t i = 0; i < views->len; i++) {
        view *seen = views->pdata[i];
        scene_add_noise(seen->depth, seen->pixels, i);
    }
}

svx_frame frame_of(const view *seen)
{
    const scene_camera *camera = &seen->camera;
    svx_frame frame = {
        .struct_size = sizeof frame,
        .depth = {seen->depth, SVX_MEMORY_HOST, SVX_FORMAT_F32, camera->width, camera->height, 0},
        .color = {seen->rgb, SVX_MEMORY_HOST, SVX_FORMAT_RGB8, camera->width, camera->height, 0},
        .fx = camera->fx,
        .fy = camera->fy,
        .cx = camera->cx,
        .cy = camera->cy,
        .lens = camera->lens};
    memcpy(frame.pose, camera->pose, sizeof frame.pose);
    return frame;
}

svx_frame without_color(svx_frame frame)
{
    frame.color = (svx_image){0};
    return frame;
}

vec3 in_camera(const scene_camera *camera, vec3 point)
{
    const double *m = camera->pose;
    vec3 offset = vec3_sub(point, vec3_move(m, (vec3){0}));
    return (vec3){vec3_dot(offset, (vec3){m[0], m[4], m[8]}),
                  vec3_dot(offset, (vec3){m[1], m[5], m[9]}),
                  vec3_dot(offset, (vec3){m[2], m[6], m[10]})};
}

lens_point pixel_of(const scene_camera *camera, vec3 local)
{
    lens_point seen = lens_project(&camera->lens, local);
    return (lens_point){camera->fx * seen.x + camera->cx, camera->fy * seen.y + camera->cy};
}

svx_frame frame_of_pair(const view *depth, const view *color)
{
    const scene_camera *own = &color->camera;
    svx_frame frame = frame_of(depth);
    frame.color = frame_of(color).color;
    frame.color_camera =
        (svx_color_camera){own->fx, own->fy, own->cx, own->cy, own->lens, {[15] = 1}};
    const vec3 eye = in_camera(&depth->camera, vec3_move(own->pose, (vec3){0}));
    for (int column = 0; column < 4; column++) {
        vec3 tip = vec3_move(own->pose, (vec3){column == 0, column == 1, column == 2});
        vec3 entries = column < 3 ? vec3_sub(in_camera(&depth->camera, tip), eye) : eye;
        for (int row = 0; row < 3; row++) {
            frame.color_camera.pose[4 * row + column] = vec3_at(entries, row);
        }
    }
    return frame;
}

svx_image bytes_over(const view *seen, const uint8_t *bytes)
{
    return (svx_image){
        bytes, SVX_MEMORY_HOST, SVX_FORMAT_U8, seen->camera.width, seen->camera.height, 0};
}

view *view_upside_down(const view *seen)
{
    const size_t width = seen->camera.width;
    const size_t last_row = seen->camera.height - 1;
    view *flipped = view_new(seen->camera);
    flipped->camera.fy = -seen->camera.fy;
    flipped->camera.cy = (double)last_row - seen->camera.cy;
    for (size_t row = 0; row <= last_row; row++) {
        size_t from = (last_row - row) * width;
        memcpy(flipped->depth + row * width, seen->depth + from, width * sizeof(float));
        memcpy(flipped->rgb + 3 * row * width, seen->rgb + 3 * from, 3 * width);
    }
    return flipped;
}

svx_camera camera_of(scene_camera camera)
{
    svx_camera same = {.struct_size = sizeof same,
                       .width = camera.width,
                       .height = camera.height,
                       .fx = camera.fx,
                       .fy = camera.fy,
                       .cx = camera.cx,
                       .cy = camera.cy};
    memcpy(same.pose, camera.pose, sizeof same.pose);
    return same;
}

void submit_wall(svx_map *map, scene_camera camera, double depth)
{
    g_autoptr(view) seen = view_of_wall(camera, depth);
    bool has_color = !(info_of(map).flags & SVX_MAP_NO_COLOR);
    submit(map, has_color ? frame_of(seen) : without_color(frame_of(seen)));
}

void submit_all(svx_map *map, const GPtrArray *views)
{
    for (uint32_t i = 0; i < views->len; i++) {
        submit(map, frame_of(views->pdata[i]));
    }
}

static svx_image depth_in_layout(const view *seen, layout form)
{
    svx_image shape = frame_of(seen).depth;
    shape.memory = form.depth_memory;
    if (form.depth_format != SVX_FORMAT_U16) {
        return image_new(shape, seen->depth, form.padding * sizeof(float));
    }
    g_autofree uint16_t *units = g_new(uint16_t, seen->pixels);
    for (size_t i = 0; i < seen->pixels; i++) {
        units[i] = (uint16_t)lroundf(seen->depth[i] * U16_DEPTH_SCALE);
    }
    shape.format = SVX_FORMAT_U16;
    return image_new(shape, units, form.padding * sizeof(uint16_t));
}

static svx_image color_in_layout(const view *seen, layout form)
{
    svx_image shape = frame_of(seen).color;
    shape.memory = form.color_memory;
    shape.format = form.color_format ? form.color_format : SVX_FORMAT_RGB8;
    g_autofree uint8_t *pixels = colors_as(shape.format, seen->rgb, seen->pixels);
    return image_new(shape, pixels, form.padding);
}

void submit_as(svx_map *map, const view *seen, layout form)
{
    svx_frame frame = frame_of(seen);
    frame.depth = depth_in_layout(seen, form);
    frame.color = color_in_layout(seen, form);
    frame.depth_scale = form.depth_format == SVX_FORMAT_U16 ? U16_DEPTH_SCALE : 0;
    submit(map, frame);
    image_free(frame.depth);
    image_free(frame.color);
}

svx_frame frame_copy(svx_frame frame, uint32_t placing)
{
    svx_image *images[] = {&frame.depth, &frame.color, &frame.mask, &frame.weight};
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        svx_image *image = images[i];
        if (image->data) {
            image->memory = placing >> i & 1 ? last_memory() : SVX_MEMORY_HOST;
            *image = image_new(*image, image->data, placing & PADDED ? 4 + 3 * i : 0);
        }
    }
    return frame;
}

void frame_free(svx_frame copy)
{
    const svx_image images[] = {copy.depth, copy.color, copy.mask, copy.weight};
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        if (images[i].data) {
            image_free(images[i]);
        }
    }
}

svx_ticket submit_copy(svx_map *map, svx_frame frame, uint32_t placing)
{
    svx_frame copy = frame_copy(frame, placing);
    svx_ticket ticket = submit(map, copy);
    frame_free(copy);
    return ticket;
}
