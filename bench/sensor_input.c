#include "bench/sensor_input.h"

#include "data/lidar.h"

#include <string.h>

static size_t pixels_of(const scene_camera *camera)
{
    return (size_t)camera->width * camera->height;
}

static svx_image image_of(const scene_camera *camera, svx_format format, const void *pixels)
{
    return (svx_image){pixels, SVX_MEMORY_HOST, format, camera->width, camera->height, 0};
}

static svx_image make_pixel_weights(const scene_camera *camera, bool as_mask)
{
    uint8_t *weights = g_malloc(pixels_of(camera));
    for (size_t i = 0; i < pixels_of(camera); i++) {
        bool in_middle =
            3 * (i % camera->width) / camera->width == 1 && 3 * i / pixels_of(camera) == 1;
        weights[i] = (uint8_t)(as_mask ? !in_middle : 1 + i % SVX_MAX_OBSERVATION_WEIGHT);
    }
    return image_of(camera, SVX_FORMAT_U8, weights);
}

static void add_color_camera(svx_frame *frame, const sensor *kind, const scene *world)
{
    scene_camera camera = scene_camera_of_size(kind->color_width, kind->color_height);
    svx_color_camera *own = &frame->color_camera;
    *own = (svx_color_camera){.fx = camera.fx, .fy = camera.fy, .cx = camera.cx, .cy = camera.cy};
    memcpy(own->pose, camera.pose, sizeof own->pose);
    own->pose[3] = kind->color_offset;
    memcpy(camera.pose, frame->pose, sizeof camera.pose);
    for (int row = 0; row < 3; row++) {
        camera.pose[4 * row + 3] += kind->color_offset * camera.pose[4 * row];
    }
    g_autofree float *depth = g_new(float, pixels_of(&camera));
    uint8_t *rgb = g_realloc_n((void *)frame->color.data, pixels_of(&camera), 3);
    scene_render(world, &camera, depth, rgb);
    frame->color = image_of(&camera, SVX_FORMAT_RGB8, rgb);
}

static svx_frame make_frame(const sensor *kind, uint32_t index, uint32_t count)
{
    const scene_tour *tour = kind->tour ? kind->tour : scene_find_tour("room");
    scene_camera camera = scene_camera_of_size(kind->width, kind->height);
    camera.lens = kind->lens;
    tour->place_camera(&camera, index, count);
    const size_t pixels = pixels_of(&camera);
    g_autofree float *depth = g_new(float, pixels);
    uint16_t *millimetres = g_new(uint16_t, pixels);
    uint8_t *rgb = g_malloc_n(pixels, 3);
    scene_render(&tour->world, &camera, depth, rgb);
    if (!(kind->flags & SENSOR_NO_NOISE)) {
        scene_add_noise(depth, pixels, index);
    }
    scene_depth_to_millimetres(depth, pixels, millimetres);

    svx_frame frame = {.struct_size = sizeof frame,
                       .depth = image_of(&camera, SVX_FORMAT_U16, millimetres),
                       .color = image_of(&camera, SVX_FORMAT_RGB8, rgb),
                       .lens = kind->lens,
                       .weighting = kind->weighting};
    frame.fx = frame.fy = camera.fx;
    frame.cx = camera.cx;
    frame.cy = camera.cy;
    memcpy(frame.pose, camera.pose, sizeof frame.pose);
    if (kind->color_width) {
        add_color_camera(&frame, kind, &tour->world);
    }
    if (kind->flags & SENSOR_MASK) {
        frame.mask = make_pixel_weights(&camera, true);
    }
    if (kind->flags & SENSOR_WEIGHTS) {
        frame.weight = make_pixel_weights(&camera, false);
    }
    return frame;
}

static svx_cloud make_cloud(const sensor *kind, uint32_t index)
{
    scene_lidar lidar = scene_street_lidar(index);
    lidar.columns = kind->width;
    lidar.beams = kind->height;
    const size_t count = (size_t)lidar.beams * lidar.columns;
    float *points = g_new(float, 3 * count);
    g_autofree uint8_t *rgb = g_malloc_n(count, 3);
    scene_lidar_scan(scene_street(), &lidar, points, rgb);
    if (kind->flags & SENSOR_SHUFFLED) {
        scene_lidar_shuffle(points, rgb, count, index);
    }
    svx_cloud cloud = {.struct_size = sizeof cloud,
                       .points = {points, SVX_MEMORY_HOST, SVX_FORMAT_F32X3, count, 0}};
    if (!(kind->flags & SENSOR_NO_COLOR)) {
        cloud.color =
            (svx_array){g_steal_pointer(&rgb), SVX_MEMORY_HOST, SVX_FORMAT_RGB8, count, 0};
    }
    memcpy(cloud.pose, lidar.pose, sizeof cloud.pose);
    return cloud;
}

typedef struct order {
    const sensor *kind;
    const sensor_input *input;
} order;

static void make_reading(void *item, void *context)
{
    const order *wanted = context;
    reading *made = item;
    uint32_t index = (uint32_t)(made - wanted->input->on_host);
    if (wanted->kind->flags & SENSOR_LIDAR) {
        made->cloud = make_cloud(wanted->kind, index);
    } else {
        made->frame = make_frame(wanted->kind, index, (uint32_t)wanted->input->count);
    }
}

/* ---- The buffers of a reading ---- */

typedef struct buffer {
    void **data;
    svx_memory *memory;
    size_t bytes;
} buffer;

enum { BUFFERS = 6 };

static buffer image_buffer(svx_image *view, size_t pixel_bytes)
{
    return (buffer){(void **)&view->data, &view->memory, pixel_bytes * view->width * view->height};
}

static buffer array_buffer(svx_array *view, size_t element_bytes)
{
    return (buffer){&view->data, &view->memory, element_bytes * view->count};
}

static buffer buffer_of(reading *item, int number)
{
    return (buffer[BUFFERS]){image_buffer(&item->frame.depth, sizeof(uint16_t)),
                             image_buffer(&item->frame.color, 3),
                             image_buffer(&item->frame.mask, 1),
                             image_buffer(&item->frame.weight, 1),
                             array_buffer(&item->cloud.points, 3 * sizeof(float)),
                             array_buffer(&item->cloud.color, 3)}[number];
}

static bool upload(sensor_input *input, buffer moved, GError **error)
{
    const device_calls *calls = input->place->calls;
    const void *on_host = *moved.data;
    if (!on_host || input->place->memory == SVX_MEMORY_HOST) {
        return true;
    }
    if (!calls->allocate(moved.bytes, moved.data, error)) {
        return false;
    }
    g_ptr_array_add(input->uploads, *moved.data);
    *moved.memory = input->place->memory;
    return calls->copy(*moved.data, on_host, moved.bytes, error);
}

bool sensor_input_make(sensor_input *input, const sensor *kind, size_t count, const device *place,
                       GError **error)
{
    *input = (sensor_input){count, g_new0(reading, count), .place = place,
                            .uploads = g_ptr_array_new_with_free_func(place->calls->release)};
    order wanted = {kind, input};
    GThreadPool *pool =
        g_thread_pool_new(make_reading, &wanted, (int)g_get_num_processors(), FALSE, NULL);
    for (size_t i = 0; i < count; i++) {
        g_thread_pool_push(pool, &input->on_host[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);

    input->resident = g_memdup2(input->on_host, count * sizeof(reading));
    for (size_t i = 0; i < count * BUFFERS; i++) {
        if (!upload(input, buffer_of(&input->resident[i / BUFFERS], (int)(i % BUFFERS)), error)) {
            return false;
        }
    }
    return true;
}

void sensor_input_clear(sensor_input *input)
{
    for (size_t i = 0; i < input->count * BUFFERS; i++) {
        g_free(*buffer_of(&input->on_host[i / BUFFERS], (int)(i % BUFFERS)).data);
    }
    g_clear_pointer(&input->uploads, g_ptr_array_unref);
    g_free(input->on_host);
    g_free(input->resident);
    *input = (sensor_input){0};
}
