#include "host/viewer/pick.h"

#include "host/cli/origin.h"
#include "host/cli/report.h"

#include <math.h>

static svx_array one(void *element, svx_format format)
{
    return (svx_array){.data = element, .format = format, .count = 1};
}

bool pick_find(const fusion *job, svx_map *map, ray sight, pick *found, GError **error)
{
    *found = (pick){0};
    float depth = 0;
    const svx_rays rays = {.struct_size = sizeof rays,
                           .origins = one(sight.origin.raw, SVX_FORMAT_F32X3),
                           .directions = one(sight.direction.raw, SVX_FORMAT_F32X3)};
    const svx_cast_desc desc = {.struct_size = sizeof desc,
                                .min_weight = job->options->min_weight,
                                .depth = one(&depth, SVX_FORMAT_F32),
                                .position = one(found->position.raw, SVX_FORMAT_F32X3)};
    svx_error cause;
    if (!plugin_ok(job->plugin.view->cast_rays(map, &rays, &desc, &cause), &cause, error)) {
        return false;
    }
    found->hit = depth > 0;
    for (int axis = 0; axis < 3; axis++) {
        double voxel = round(found->position.raw[axis] / job->map_desc.voxel_size);
        found->voxel[axis] = (int32_t)voxel;
        found->block[axis] = (int32_t)floor(voxel / SVX_BLOCK_EDGE);
        int64_t key = origin_key(&job->map_desc, axis);
        found->in_world.position[axis] = job->map_desc.origin[axis] + found->position.raw[axis];
        found->in_world.voxel[axis] = SVX_BLOCK_EDGE * key + found->voxel[axis];
        found->in_world.block[axis] = key + found->block[axis];
    }
    return true;
}

bool pick_read(const fusion *job, svx_map *map, pick *found, GError **error)
{
    const svx_voxel_box box = {{found->voxel[0], found->voxel[1], found->voxel[2]}, {1, 1, 1}};
    const svx_voxel_arrays voxels = {.struct_size = sizeof voxels,
                                     .distance = one(&found->distance, SVX_FORMAT_F32),
                                     .weight = one(&found->weight, SVX_FORMAT_U16),
                                     .color = one(found->color, SVX_FORMAT_RGB8)};
    svx_error cause;
    return !found->hit ||
           plugin_ok(job->plugin.field->read_box(map, &box, &voxels, &cause), &cause, error);
}

JsonObject *pick_to_json(const pick *found)
{
    JsonArray *voxel = json_array_new();
    JsonArray *block = json_array_new();
    JsonArray *color = json_array_new();
    for (int i = 0; i < 3; i++) {
        json_array_add_int_element(voxel, found->in_world.voxel[i]);
        json_array_add_int_element(block, found->in_world.block[i]);
        json_array_add_int_element(color, found->color[i]);
    }
    JsonObject *object = json_object_new();
    json_object_set_array_member(object, "position", triple_to_json(found->in_world.position));
    json_object_set_array_member(object, "voxel", voxel);
    json_object_set_array_member(object, "block", block);
    json_object_set_double_member(object, "distance", found->distance);
    json_object_set_int_member(object, "weight", found->weight);
    json_object_set_array_member(object, "color", color);
    return object;
}
