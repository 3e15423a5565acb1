/* --slice: a map from above, with the distance to whatever stands within a band of heights. */
#ifndef HOST_CLI_FLOOR_PLAN_H
#define HOST_CLI_FLOOR_PLAN_H

#include "host/cli/floor_plan_options.h"
#include "host/cli/fusion.h"
#include "host/cli/report.h"

typedef struct floor_plan {
    svx_slice slice;   /* its plane is the floor; x is the picture's right, y its top, and z up */
    double cell;       /* metres */
    double range;      /* metres */
    bool has_floor;    /* or else the lowest surface stands in for it */
    bool is_cropped;   /* the map is wider than a slice can be */
    bool knows_air;    /* the map records free space */
    uint32_t zoom;     /* pixels along a cell's side */
    uint64_t cells[3]; /* once it is drawn: how many have each SVX_STATE_* */
} floor_plan;

/* Finds the floor in the map's `mesh`, which is not empty, and fits the plan around that. */
void floor_plan_lay_out(const fusion *job, const svx_mesh *mesh, const floor_plan_options *options,
                        floor_plan *plan);

/* Fills `picture`, which starts zeroed, with the plan at its top left and a key below. */
bool floor_plan_draw(const fusion *job, svx_map *map, floor_plan *plan, image *picture,
                     GError **error);

/* Both say what the picture shows, and where it lies in the world. */
JsonObject *floor_plan_to_json(const floor_plan *plan);
void floor_plan_print(const floor_plan *plan);

#endif
