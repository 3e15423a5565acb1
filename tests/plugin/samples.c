#include "tests/plugin/samples.h"

#include "tests/plugin/voxels.h"

samples samples_new(const vec3 *points, size_t count, placement place)
{
    const size_t gaps = place.gaps;
    return (samples){.struct_size = sizeof(samples),
                     .points = vectors_new(place.input, points, count, gaps),
                     .known = array_new(place.output, SVX_FORMAT_U8, NULL, count, gaps),
                     .distance = array_new(place.output, SVX_FORMAT_F32, NULL, count, 4 * gaps),
                     .gradient = array_new(place.output, SVX_FORMAT_F32X3, NULL, count, 4 * gaps),
                     .weight = array_new(place.output, SVX_FORMAT_F32, NULL, count, 8 * gaps),
                     .color = array_new(place.output, SVX_FORMAT_RGB8, NULL, count, gaps)};
}

void samples_clear(samples *taken)
{
    const svx_array arrays[] = {taken->points,   taken->known,  taken->distance,
                                taken->gradient, taken->weight, taken->color};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        array_free(arrays[i]);
    }
}

samples samples_of(svx_map *map, const vec3 *points, size_t count, uint32_t min_weight,
                   placement place)
{
    samples taken = samples_new(points, count, place);
    taken.min_weight = min_weight;
    assert_ok(field_api->sample(map, &taken, &last_error));
    return taken;
}

sample sample_at(const samples *taken, size_t index)
{
    const uint8_t known = ((const uint8_t *)taken->known.data)[index];
    sample one = {.point = vector_at(taken->points, index),
                  .known = known,
                  .distance = ((const float *)taken->distance.data)[index],
                  .weight = ((const float *)taken->weight.data)[index],
                  .gradient = vector_at(taken->gradient, index),
                  .rgb = (const uint8_t *)taken->color.data + 3 * index};
    assert_int_equal(known, !isnan(one.distance));
    if (!known) {
        assert_true(one.weight == 0 && vec3_length(one.gradient) == 0);
        assert_int_equal(one.rgb[0] | one.rgb[1] | one.rgb[2], 0);
    }
    return one;
}

void assert_samples_equal(const samples *a, const samples *b)
{
    assert_arrays_equal(a->known, b->known);
    assert_arrays_equal(a->distance, b->distance);
    assert_arrays_equal(a->gradient, b->gradient);
    assert_arrays_equal(a->weight, b->weight);
    assert_arrays_equal(a->color, b->color);
}

svx_voxel_arrays box_of(svx_map *map, svx_voxel_box box, placement place)
{
    size_t count = (size_t)box.size[0] * box.size[1] * box.size[2];
    svx_voxel_arrays voxels = voxel_arrays_new(place.output, count, place.gaps);
    assert_ok(field_api->read_box(map, &box, &voxels, &last_error));
    return voxels;
}
