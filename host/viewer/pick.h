/* The voxel under a click. */
#ifndef HOST_VIEWER_PICK_H
#define HOST_VIEWER_PICK_H

#include "host/cli/fusion.h"

#include <cglm/types-struct.h>
#include <json-glib/json-glib.h>

typedef struct ray {
    vec3s origin;    /* metres from the map's origin */
    vec3s direction; /* zero: the ray hits nothing */
} ray;

typedef struct pick {
    bool hit;                   /* the rest means nothing without */
    vec3s position;             /* metres from the map's origin: where the ray met the surface */
    int32_t voxel[3], block[3]; /* the nearest voxel to that */
    struct {
        double position[3];
        int64_t voxel[3], block[3];
    } in_world;     /* the same, counted from the world's zero as in the files */
    float distance; /* metres */
    uint16_t weight;
    uint8_t color[3];
} pick;

/* Finds the voxel, and then reads what it holds now. Reading does nothing without a hit. */
bool pick_find(const fusion *job, svx_map *map, ray sight, pick *found, GError **error);
bool pick_read(const fusion *job, svx_map *map, pick *found, GError **error);

JsonObject *pick_to_json(const pick *found);

#endif
