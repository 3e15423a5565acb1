#include "tests/channels/paint.h"

#include <math.h>

const svx_channel paints[PAINTS] = {
    [CLASS] = {"class", .kind = SVX_CHANNEL_LABEL},
    [RED] = {"red", .max = 255},
    [TINT] = {"tint", .size = 3, .max = 255},
    [FEATURE] = {"feature", .size = FEATURE_SIZE, .min = -2, .max = 1},
};

static const svx_format input_formats[PAINTS] = {SVX_FORMAT_U16, SVX_FORMAT_U8, SVX_FORMAT_U16,
                                                 SVX_FORMAT_F32};

uint16_t class_of(uint8_t red)
{
    static const uint16_t classes[] = {700, 0, SVX_NO_LABEL - 1, 9};
    return classes[red % G_N_ELEMENTS(classes)];
}

/* A level of colour moves it by no more than one over this. */
enum { FEATURE_LEVELS = 255 };

static double feature_of(const uint8_t *rgb, uint32_t component)
{
    const double slope = (component % 2 ? -1.0 : 1.0) * (component + 1) / FEATURE_SIZE;
    return slope * rgb[component % 3] / FEATURE_LEVELS - 0.5;
}

static uint32_t size_of(const svx_channel *channel)
{
    return MAX(channel->size, 1);
}

svx_map *channel_map(svx_map_desc desc, const svx_channel *channels, uint32_t count)
{
    desc.channel_count = count;
    for (uint32_t i = 0; i < count; i++) {
        desc.channels[i] = channels[i];
    }
    return new_map(desc);
}

uint32_t exact_channels(svx_map *map)
{
    const svx_map_info info = info_of(map);
    uint32_t bits = 0;
    for (uint32_t i = 0; i < SVX_MAX_CHANNELS; i++) {
        bits |= info.channel_exact[i] << i;
    }
    return bits;
}

/* No level is zero, so that black means no colour. */
static void speckle(uint8_t *rgb, size_t count, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < 3 * count; i++) {
        rgb[i] = (uint8_t)(rgb[i] / 2 + g_rand_int_range(random, 1, 128));
    }
}

GPtrArray *speckled_views(uint32_t count)
{
    GPtrArray *views = room_views(count);
    for (uint32_t i = 0; i < count; i++) {
        const view *seen = views->pdata[i];
        speckle(seen->rgb, seen->pixels, i);
    }
    return views;
}

sweep *speckled_sweep(uint32_t number)
{
    sweep *swept = sweep_of_room(48, number);
    speckle(swept->rgb, swept->count, number);
    return swept;
}

/* ---- Input ---- */

/* For g_free. */
static void *values_from(int channel, const uint8_t *rgb, size_t count)
{
    const uint32_t size = size_of(&paints[channel]);
    void *values = g_malloc(count * size * format_size(input_formats[channel]));
    for (size_t i = 0; i < count * size; i++) {
        const uint8_t *color = rgb + 3 * (i / size);
        if (channel == FEATURE) {
            ((float *)values)[i] = (float)feature_of(color, (uint32_t)(i % size));
        } else if (channel == RED) {
            ((uint8_t *)values)[i] = color[0];
        } else {
            ((uint16_t *)values)[i] = channel == CLASS ? class_of(color[0]) : color[i % size];
        }
    }
    return values;
}

/* An image's rows are placed as elements. */
static paint *paint_rows(const uint8_t *rgb, uint32_t width, size_t rows, uint32_t which,
                         placement place)
{
    paint *made = g_new0(paint, 1);
    for (int i = 0; i < PAINTS; i++) {
        const size_t bytes = format_size(input_formats[i]);
        const placed_array shape = {{NULL, place.input, input_formats[i], rows, 0},
                                    (size_t)width * size_of(&paints[i]) * bytes,
                                    place.gaps * bytes};
        if (which >> i & 1) {
            g_autofree void *values = values_from(i, rgb, width * rows);
            made->placed[i] = placed_new(shape, values, place.gaps * bytes);
        }
        const svx_array *array = &made->placed[i].view;
        made->arrays[i] = *array;
        made->images[i] = (svx_image){array->data, array->memory,  array->format,
                                      width,       (uint32_t)rows, array->stride};
    }
    return made;
}

paint *paint_frame(svx_frame *frame, uint32_t which, placement place)
{
    paint *made =
        paint_rows(frame->color.data, frame->color.width, frame->color.height, which, place);
    frame->channels = made->images;
    return made;
}

paint *paint_cloud(svx_cloud *cloud, uint32_t which, placement place)
{
    paint *made = paint_rows(cloud->color.data, 1, cloud->points.count, which, place);
    cloud->channels = made->arrays;
    return made;
}

void paint_free(paint *made)
{
    for (int i = 0; i < PAINTS; i++) {
        placed_free(made->placed[i]);
    }
    g_free(made);
}

svx_ticket send_frame(__typeof__(api->integrate) slot, svx_map *map, svx_frame frame)
{
    g_autoptr(paint) made = paint_frame(&frame, ALL_PAINTS, (placement){0});
    svx_ticket ticket = 0;
    assert_ok(slot(map, &frame, &ticket, &last_error));
    return ticket;
}

svx_ticket send_cloud(__typeof__(edit_api->remove_cloud) slot, svx_map *map, svx_cloud cloud)
{
    g_autoptr(paint) made = paint_cloud(&cloud, ALL_PAINTS, (placement){0});
    svx_ticket ticket = 0;
    assert_ok(slot(map, &cloud, &ticket, &last_error));
    return ticket;
}

void paint_views(svx_map *map, const GPtrArray *views, uint32_t first, uint32_t step)
{
    for (uint32_t i = first; i < views->len; i += step) {
        send_frame(api->integrate, map, frame_of(views->pdata[i]));
    }
}

/* ---- Output ---- */

readout *readout_new(svx_map *map, size_t count, placement place)
{
    readout *read = g_new0(readout, 1);
    read->info = info_of(map);
    for (uint32_t i = 0; i < read->info.channel_count; i++) {
        const svx_channel *channel = &read->info.channels[i];
        const svx_format format =
            channel->kind == SVX_CHANNEL_LABEL ? SVX_FORMAT_U16 : SVX_FORMAT_F32;
        const placed_array shape = {
            {NULL, place.output, format, count, 0}, channel->size * format_size(format), 0};
        read->placed[i] = placed_new(shape, NULL, place.gaps * format_size(format));
        read->arrays[i] = read->placed[i].view;
    }
    return read;
}

void readout_free(readout *read)
{
    for (uint32_t i = 0; i < read->info.channel_count; i++) {
        placed_free(read->placed[i]);
    }
    g_free(read);
}

void assert_readouts_equal(const readout *a, const readout *b)
{
    for (uint32_t i = 0; i < a->info.channel_count; i++) {
        g_autofree void *first = placed_read(a->placed[i]);
        g_autofree void *second = placed_read(b->placed[i]);
        assert_int_equal(a->arrays[i].count, b->arrays[i].count);
        assert_true(memcmp(first, second, a->arrays[i].count * a->placed[i].element_bytes) == 0);
    }
}

readout *readout_of_voxels(svx_map *map, svx_array keys)
{
    readout *read = readout_new(map, keys.count * SVX_BLOCK_VOXELS, (placement){0});
    const svx_voxel_arrays voxels = {sizeof voxels, .channels = read->arrays};
    assert_ok(api->read_blocks(map, &keys, &voxels, &last_error));
    return read;
}

static bool element_matches(const svx_array channels[PAINTS], size_t index, const uint8_t *rgb,
                            double tolerance)
{
    const bool missing = (rgb[0] | rgb[1] | rgb[2]) == 0;
    const uint16_t label = ((const uint16_t *)channels[CLASS].data)[index];
    bool matches = missing ? label == SVX_NO_LABEL
                           : label == class_of(0) || label == class_of(1) || label == class_of(2) ||
                                 label == class_of(3);
    for (int channel = RED; channel < PAINTS; channel++) {
        const uint32_t size = size_of(&paints[channel]);
        for (uint32_t i = 0; i < size; i++) {
            const double found = ((const float *)channels[channel].data)[index * size + i];
            const double error =
                channel == FEATURE ? (found - feature_of(rgb, i)) * FEATURE_LEVELS : found - rgb[i];
            matches &= missing ? isnan(found) != 0 : fabs(error) <= tolerance;
        }
    }
    return matches;
}

size_t assert_paints_match(const svx_array channels[PAINTS], const uint8_t *rgb, size_t count,
                           double tolerance)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++, rgb += 3) {
        if (!element_matches(channels, i, rgb, tolerance)) {
            fail_msg("element %zu has colour %d %d %d, but red %g and class %d", i, rgb[0], rgb[1],
                     rgb[2], (double)((const float *)channels[RED].data)[i],
                     ((const uint16_t *)channels[CLASS].data)[i]);
        }
        present += rgb[0] != 0;
    }
    return present;
}

void assert_voxels_match(svx_map *map, double tolerance)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autoptr(readout) read = readout_of_voxels(map, copy->keys);
    assert_true(assert_paints_match(read->arrays, copy->voxels.color.data, copy->count, tolerance) >
                100);
}

/* ---- A patch of one value ---- */

svx_ticket send_patch(__typeof__(api->integrate) slot, svx_map *map, svx_format format,
                      const void *value)
{
    g_autoptr(view) patch = view_of_patch(WALL_DEPTH);
    svx_frame frame = without_color(frame_of(patch));
    frame.channels = &(svx_image){value, SVX_MEMORY_HOST, format, 1, 1, 0};
    svx_ticket ticket = 0;
    assert_ok(slot(map, &frame, &ticket, &last_error));
    return ticket;
}

void read_patch(svx_map *map, svx_format format, void *value)
{
    const svx_array output = host_array(value, format, 1);
    const svx_sample_desc desc = {
        sizeof desc, .points = host_array((float[]){0.035F, 0.035F, 1.003F}, SVX_FORMAT_F32X3, 1),
        .channels = &output};
    assert_ok(field_api->sample(map, &desc, &last_error));
}
