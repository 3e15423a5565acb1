#include "tests/distance/clearances.h"
#include "tests/plugin/voxels.h"

void clearances_free(clearances *found)
{
    g_free(found->distance);
    g_free(found->gradient);
    g_free(found->state);
    g_free(found);
}

static svx_memory memory_for(size_t count)
{
    return count % 2 ? last_memory() : SVX_MEMORY_HOST;
}

static svx_distance_arrays arrays_for(size_t count)
{
    const svx_memory memory = memory_for(count);
    const size_t padding = count % 2 * sizeof(float);
    return (svx_distance_arrays){
        .struct_size = sizeof(svx_distance_arrays),
        .distance = array_new(memory, SVX_FORMAT_F32, NULL, count, padding),
        .gradient = array_new(memory, SVX_FORMAT_F32X3, NULL, count, padding),
        .state = array_new(memory, SVX_FORMAT_U8, NULL, count, padding)};
}

static clearances *take(svx_distance_arrays arrays)
{
    const clearances found = {arrays.state.count, array_read(arrays.distance),
                              array_read(arrays.gradient), array_read(arrays.state)};
    array_free(arrays.distance);
    array_free(arrays.gradient);
    array_free(arrays.state);
    return g_memdup2(&found, sizeof found);
}

clearances *at_points(svx_map *map, const svx_distance_desc *desc, const vec3 *points, size_t count)
{
    const svx_distance_arrays arrays = arrays_for(count);
    const svx_array given = array_new(memory_for(count), SVX_FORMAT_F64X3, points, count, 0);
    assert_ok(distance_api->sample(map, desc, &given, &arrays, &last_error));
    array_free(given);
    return take(arrays);
}

clearances *in_box(svx_map *map, const svx_distance_desc *desc, svx_voxel_box box)
{
    const svx_distance_arrays arrays = arrays_for((size_t)box.size[0] * box.size[1] * box.size[2]);
    assert_ok(distance_api->read_box(map, desc, &box, &arrays, &last_error));
    return take(arrays);
}

clearances *in_slice(svx_map *map, const svx_distance_desc *desc, svx_slice slice)
{
    const svx_distance_arrays arrays = arrays_for((size_t)slice.width * slice.height);
    slice.struct_size = sizeof slice;
    assert_ok(distance_api->read_slice(map, desc, &slice, &arrays, &last_error));
    return take(arrays);
}

/* Two points, so that they are in host memory, which every map takes. */
double distance_at(svx_map *map, const svx_distance_desc *desc, vec3 point)
{
    g_autoptr(clearances) found = at_points(map, desc, (vec3[]){point, point}, 2);
    return found->distance[0];
}

int state_at(svx_map *map, vec3 point)
{
    uint8_t state = FILLER;
    const svx_array given = host_array(&point, SVX_FORMAT_F64X3, 1);
    const svx_distance_arrays arrays = {.struct_size = sizeof arrays,
                                        .state = host_array(&state, SVX_FORMAT_U8, 1)};
    assert_ok(distance_api->sample(map, NULL, &given, &arrays, &last_error));
    return state;
}

vec3 gradient_of(const clearances *found, size_t index)
{
    const float *gradient = found->gradient[index];
    return (vec3){gradient[0], gradient[1], gradient[2]};
}

void assert_clearances_equal(const clearances *a, const clearances *b)
{
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) {
        if (a->distance[i] != b->distance[i] || a->state[i] != b->state[i] ||
            vec3_length(vec3_sub(gradient_of(a, i), gradient_of(b, i))) != 0) {
            fail_msg("element %zu differs: %g m in state %d, and %g m in state %d", i,
                     (double)a->distance[i], a->state[i], (double)b->distance[i], b->state[i]);
        }
    }
}

svx_voxel_box box_around(svx_map *map, int margin)
{
    const svx_map_info info = info_of(map);
    svx_voxel_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double low = info.bounds.min[axis];
        box.first[axis] = (int32_t)lround((low - info.origin[axis]) / info.voxel_size) - margin;
        box.size[axis] =
            (uint32_t)(lround((info.bounds.max[axis] - low) / info.voxel_size) + 2 * margin);
    }
    return box;
}

vec3 voxel_in_box(svx_voxel_box box, size_t index)
{
    const size_t line = index / box.size[0];
    const size_t layer = line / box.size[1];
    return (vec3){box.first[0] + (double)(index % box.size[0]),
                  box.first[1] + (double)(line % box.size[1]), box.first[2] + (double)layer};
}

vec3 *random_points(svx_box within, size_t count, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    vec3 *points = g_new(vec3, count);
    for (size_t i = 0; i < count; i++) {
        points[i].x = g_rand_double_range(random, within.min[0], within.max[0]);
        points[i].y = g_rand_double_range(random, within.min[1], within.max[1]);
        points[i].z = g_rand_double_range(random, within.min[2], within.max[2]);
    }
    return points;
}

GArray *crossing_voxels(svx_map *map, uint32_t min_weight, bool with_negative)
{
    const svx_voxel_box box = box_around(map, 1);
    const size_t steps[] = {1, box.size[0], (size_t)box.size[0] * box.size[1]};
    const size_t count = steps[2] * box.size[2];
    const svx_voxel_arrays arrays = voxel_arrays_new(SVX_MEMORY_HOST, count, 0);
    assert_ok(field_api->read_box(map, &box, &arrays, &last_error));
    const float *distances = arrays.distance.data;
    const uint16_t *weights = arrays.weight.data;
    GArray *voxels = g_array_new(FALSE, FALSE, sizeof(vec3));
    for (size_t i = 0; i < count; i++) {
        bool counts = false;
        for (int way = 0; way < 6 && weights[i] >= MAX(min_weight, 1); way++) {
            const size_t next = way % 2 ? i + steps[way / 2] : i - steps[way / 2];
            counts |= (with_negative && distances[i] < 0) ||
                      (weights[next] >= MAX(min_weight, 1) &&
                       (distances[i] < 0) != (distances[next] < 0));
        }
        if (counts) {
            g_array_append_vals(voxels, (vec3[]){voxel_in_box(box, i)}, 1);
        }
    }
    voxel_arrays_free(arrays);
    return voxels;
}

double distance_to_nearest(const GArray *voxels, vec3 point)
{
    double least = INFINITY;
    for (guint i = 0; i < voxels->len; i++) {
        const vec3 way = vec3_sub(g_array_index(voxels, vec3, i), point);
        least = MIN(least, vec3_dot(way, way));
    }
    return sqrt(least);
}
